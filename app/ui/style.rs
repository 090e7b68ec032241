//! Dresses egui in the scene's colours.

use cfgscope_diagram::{Ink, Theme};
use eframe::egui::{
    self, Color32, CornerRadius, FontFamily, FontId, Frame, Margin, Stroke, TextStyle, vec2,
};

use super::paint::color;

pub(super) const CODE_SIZE: f32 = 12.0;

pub(super) fn install(context: &egui::Context) {
    // The proportional font has no arrows, so the monospace one backs it up.
    let mut fonts = egui::FontDefinitions::default();
    let monospace =
        fonts.families.get(&FontFamily::Monospace).and_then(|names| names.first().cloned());
    fonts.families.entry(FontFamily::Proportional).or_default().splice(1..1, monospace);
    context.set_fonts(fonts);
    context.style_mut_of(egui::Theme::Light, |style| apply(style, Theme::Light));
    context.style_mut_of(egui::Theme::Dark, |style| apply(style, Theme::Dark));
}

pub(super) fn ink(theme: Theme, ink: Ink) -> Color32 {
    color(theme.ink(ink))
}

/// The surface, shaded towards the text's colour.
pub(super) fn shade(theme: Theme, amount: f64) -> Color32 {
    color(theme.surface().mix(theme.ink(Ink::Muted), amount))
}

pub(super) fn accent_wash(theme: Theme) -> Color32 {
    color(theme.surface().mix(theme.selection(), 0.17))
}

/// A toolbar or the timeline.
pub(super) fn bar(theme: Theme) -> Frame {
    Frame::new().fill(color(theme.surface())).inner_margin(Margin::symmetric(10, 7))
}

/// Something that floats over the canvas, or stands on the start page.
pub(super) fn card(theme: Theme) -> Frame {
    bar(theme).stroke(Stroke::new(1.0, shade(theme, 0.25))).corner_radius(7)
}

/// A part of a side panel.
pub(super) fn section() -> Frame {
    Frame::new().inner_margin(Margin::symmetric(12, 10))
}

fn apply(style: &mut egui::Style, theme: Theme) {
    style.text_styles.extend([
        (TextStyle::Small, FontId::proportional(11.5)),
        (TextStyle::Body, FontId::proportional(14.0)),
        (TextStyle::Button, FontId::proportional(14.0)),
        (TextStyle::Heading, FontId::proportional(19.0)),
        (TextStyle::Monospace, FontId::monospace(CODE_SIZE)),
    ]);
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.35;
    style.spacing.item_spacing = vec2(7.0, 5.0);
    style.spacing.button_padding = vec2(9.0, 4.0);
    style.spacing.interact_size.y = 24.0;
    style.spacing.tooltip_width = 560.0;
    // It would take a jump into a list that has just grown for a pull past its end, and undo it.
    style.spacing.scroll.kinetic.rubber_band = false;

    let (visuals, text, line) =
        (&mut style.visuals, ink(theme, Ink::Plain), Stroke::new(1.0, shade(theme, 0.22)));
    // The proportional font is a light one, and needs some weight to be read on white.
    if theme == Theme::Light {
        visuals.text_options.color_transfer_function =
            egui::epaint::FontColorTransferFunction::Gamma(0.72);
    }
    visuals.panel_fill = color(theme.surface());
    visuals.window_fill = color(theme.surface());
    visuals.window_stroke = line;
    visuals.window_corner_radius = CornerRadius::same(9);
    visuals.extreme_bg_color = color(theme.background());
    visuals.weak_text_color = Some(ink(theme, Ink::Muted));
    visuals.hyperlink_color = color(theme.selection());
    visuals.selection.bg_fill = accent_wash(theme);
    visuals.selection.stroke = Stroke::new(1.0, color(theme.selection()));
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke = line;
    widgets.noninteractive.fg_stroke.color = text;
    for (widget, amount) in [
        (&mut widgets.inactive, 0.12),
        (&mut widgets.hovered, 0.2),
        (&mut widgets.active, 0.3),
        (&mut widgets.open, 0.2),
    ] {
        (widget.bg_fill, widget.weak_bg_fill) = (shade(theme, amount + 0.08), shade(theme, amount));
        widget.fg_stroke.color = text;
        widget.corner_radius = CornerRadius::same(5);
        widget.expansion = 0.0;
    }
}
