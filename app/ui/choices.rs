//! The possible answers to a question, as buttons.

use cfgscope_annotations::Tone;
use cfgscope_diagram::{Ink, Item, text};
use eframe::egui::{Button, RichText, Stroke, StrokeKind, Ui, vec2};

use super::paint::color;
use super::{Panels, style};
use crate::state::{Choices, Message};

const LABEL_COLUMNS: usize = 42;

impl Panels<'_> {
    /// `look` gives each one's label, and a tone if it has been tried.
    pub(super) fn choice_list(
        &mut self,
        ui: &mut Ui,
        choices: &Choices,
        look: impl Fn(Item) -> (String, Option<Tone>),
    ) {
        ui.horizontal_wrapped(|ui| {
            let spacing = ui.spacing_mut();
            (spacing.item_spacing, spacing.button_padding) = (vec2(4.0, 3.0), vec2(5.0, 1.0));
            spacing.interact_size.y = 18.0;
            for &item in choices.items() {
                let (label, tone) = look(item);
                let title = RichText::new(text::shorten(&label, LABEL_COLUMNS)).monospace();
                self.choice_button(ui, choices, item, title, tone);
            }
        });
    }

    pub(super) fn choice_button(
        &mut self,
        ui: &mut Ui,
        choices: &Choices,
        item: Item,
        title: RichText,
        tone: Option<Tone>,
    ) {
        let ink = style::ink(self.theme, tone.map_or(Ink::Plain, Ink::Tone));
        let is_pointed = choices.pointed() == Some(item);
        let response = ui.add(Button::new(title.color(ink)).selected(is_pointed));
        if is_pointed {
            let ring = Stroke::new(1.5, color(self.theme.selection()));
            ui.painter().rect_stroke(response.rect, 5, ring, StrokeKind::Inside);
        }
        if response.clicked() {
            self.send(Message::Choose(item));
        }
    }
}
