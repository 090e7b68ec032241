//! The export dialog, with a preview of the file that it would write.

use cfgscope_annotations::Tone;
use cfgscope_diagram::Theme;
use cfgscope_diagram::export::Sight;
use cfgscope_scene::REVIEW_ROOM;
use eframe::egui::{DragValue, Ui};
use kurbo::Size;

use super::Dialog;
use super::path::{path_row, warn_if_replaced};
use super::preview::{Preview, Rendered};
use crate::state::{Error, Job, Message, Session, Split};
use crate::ui::{Panels, widgets};
use crate::view::{self, Colors, ExportOptions, FIT_SIDES, Form, Format, Notice, markdown};

/// Room for a picture as wide as a pull request shows one.
const WIDTH: f32 = 930.0;

pub(crate) struct Draft {
    choices: Choices,
    /// What the canvases showed when the dialog opened.
    sights: Vec<Sight>,
    path: String,
    rendering: Job<Choices, Rendered>,
    preview: Option<Result<Preview, Error>>,
}

#[derive(Clone, Copy, PartialEq)]
struct Choices {
    form: Form,
    colors: Colors,
    is_fitted: bool,
    width: u32,
}

impl Draft {
    fn options(&self) -> ExportOptions {
        let Choices { form, colors, is_fitted, width } = self.choices;
        let is_fitted = is_fitted || matches!(form, Form::Changes { .. });
        let fit = (is_fitted && form != Form::Seen).then(|| Size::new(width.into(), f64::INFINITY));
        ExportOptions { form, colors, fit, sights: self.sights.clone() }
    }
}

impl Panels<'_> {
    pub(in crate::ui) fn ask_for_export(&mut self, session: &Session) {
        let previous = session.view.step.saturating_sub(1);
        let mut changes = change_forms(session).into_iter().map(|(form, _)| form);
        let is_since_input = matches!(session.split, Split::Input | Split::AllChanges);
        let first = if is_since_input { changes.next_back() } else { changes.next() };
        let form = first.unwrap_or(match session.split {
            Split::Input | Split::Rival => Form::BeforeAfter { before: 0 },
            Split::PreviousStep => Form::BeforeAfter { before: previous },
            _ => Form::Step,
        });
        let panes = session.drawn.iter().flat_map(|drawn| &drawn.panes);
        let sights = panes.zip(&session.navigation.cameras).map(|(pane, camera)| Sight {
            picture: pane.picture.clone(),
            visible: camera.visible(),
            zoom: camera.pose.zoom,
        });
        let (colors, width) = (Colors::Fixed(self.theme), REVIEW_ROOM.width as u32);
        let draft = Draft {
            choices: Choices { form, colors, is_fitted: false, width },
            sights: sights.collect(),
            path: self.suggested_path("svg"),
            rendering: Job::default(),
            preview: None,
        };
        self.drafts.dialog = Some(Dialog::Export(Box::new(draft)));
    }

    pub(super) fn export_dialog(&mut self, ui: &mut Ui, draft: &mut Draft) {
        let Some(session) = &self.state.session else { return ui.close() };
        ui.set_width(WIDTH.min(ui.ctx().content_rect().width() - 60.0));
        ui.heading("Export a picture");
        if self.state.player.is_some() {
            ui.horizontal(|ui| {
                let format = Format::of(&widgets::typed_path(&draft.path));
                if (draft.choices.form, format) == (Form::Step, Some(Format::Html)) {
                    ui.label(
                        "The file will have the whole lesson, with every page's text and pictures.",
                    );
                } else {
                    ui.label("A picture has none of the lesson's text.");
                    self.export_lesson_button(ui);
                }
            });
        }
        ui.horizontal_wrapped(|ui| forms(ui, session, &mut draft.choices.form));
        ui.horizontal_wrapped(|ui| {
            formats(ui, draft);
            ui.separator();
            looks(ui, &mut draft.choices);
        });
        self.render(ui, session, draft);
        Preview::show(draft.preview.as_ref(), ui, self.theme);
        if self.source_checkbox(ui, session) {
            draft.rendering = Job::default();
        }
        let path = widgets::typed_path(&draft.path);
        if let Some(Ok(preview)) = &draft.preview {
            preview.remark(ui, Format::of(&path));
        }
        let is_entered = path_row(ui, self.state.host(), &mut draft.path, true);
        let path = widgets::typed_path(&draft.path);
        let path = if path.extension().is_some() { path } else { path.with_extension("svg") };
        warn_if_replaced(ui, self.state.host(), &path);
        let copy_buttons = |this: &mut Self, ui: &mut Ui| {
            let Some(Ok(Preview { rendered, .. })) = &draft.preview else { return };
            let [as_picture, as_text, as_markdown] =
                ["Copy as image", "Copy SVG", "Copy as Markdown"].map(|it| ui.button(it).clicked());
            let text = if as_markdown {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                ui.ctx().copy_text(markdown::figure(&name, &rendered.description, &rendered.patch));
                format!("Copied. It links to {name}, so save the picture too.")
            } else if as_picture || as_text {
                match as_picture {
                    true => ui.ctx().copy_image(rendered.picture.clone()),
                    false => ui.ctx().copy_text(rendered.svg.clone()),
                }
                ui.close();
                "Copied to the clipboard.".into()
            } else {
                return;
            };
            this.send(Message::Tell(Notice { tone: Tone::Added, text }));
        };
        if self.confirm(ui, "Save picture", is_entered, copy_buttons) {
            self.send(Message::Export { path, options: draft.options() });
        }
    }

    fn render(&mut self, ui: &Ui, session: &Session, draft: &mut Draft) {
        // A width that is being dragged would start a drawing for each pixel.
        let is_stale =
            draft.rendering.key() != Some(&draft.choices) && ui.ctx().dragged_id().is_none();
        if let Some(prepared) = session.prepared().cloned().filter(|_| is_stale) {
            let (view, selection) = (session.view.clone(), session.selected_subject());
            let (options, density) = (draft.options(), ui.ctx().pixels_per_point());
            draft.preview = None;
            draft.rendering.start(draft.choices, &self.state.workers, move |_| {
                let file = view::export(&prepared, &view, selection, &options, Format::Svg)?;
                Ok(Rendered::new(file, view::patch(&prepared, &view, options.form), density)?)
            });
        }
        if let Some(result) = draft.rendering.poll() {
            draft.preview = Some(result.map(|rendered| Preview::new(rendered, ui.ctx())));
        }
    }
}

/// The pictures of changes that would show something, the nearest first.
fn change_forms(session: &Session) -> Vec<(Form, &'static str)> {
    let trace = session.prepared().filter(|it| it.rival.is_none()).and_then(|it| it.trace());
    let Some(trace) = trace else { return Vec::new() };
    let step = session.view.step.min(trace.last_index());
    let own = (trace.step(step).changes_ir)
        .then(|| (Form::Changes { since: step.saturating_sub(1) }, "Changes"));
    let has_earlier = trace.steps()[..step].iter().any(|it| it.changes_ir);
    own.into_iter()
        .chain(has_earlier.then_some((Form::Changes { since: 0 }, "All changes so far")))
        .collect()
}

fn forms(ui: &mut Ui, session: &Session, chosen: &mut Form) {
    let step = session.view.step;
    let mut forms = change_forms(session);
    forms.extend([(Form::Step, "This step"), (Form::Seen, "What I see now")]);
    if session.prepared().is_some_and(|prepared| prepared.rival.is_some()) {
        forms.push((Form::BeforeAfter { before: 0 }, "Both runs"));
    } else if step > 0 {
        forms.push((Form::BeforeAfter { before: step - 1 }, "Before and after"));
        forms.extend((step > 1).then_some((Form::BeforeAfter { before: 0 }, "Since the input")));
    }
    forms.extend([(Form::Filmstrip, "Filmstrip"), (Form::Animation, "Animation")]);
    for (form, title) in forms {
        ui.selectable_value(chosen, form, title);
    }
}

fn formats(ui: &mut Ui, draft: &mut Draft) {
    let path = widgets::typed_path(&draft.path);
    for format in Format::ALL {
        let is_chosen = Format::of(&path) == Some(format);
        let refusal = format.refusal(draft.choices.form);
        let button = ui
            .add_enabled_ui(refusal.is_none(), |ui| {
                ui.selectable_label(is_chosen, format.extension().to_uppercase())
            })
            .inner;
        if button.on_disabled_hover_text(refusal.unwrap_or_default()).clicked() {
            draft.path = path.with_extension(format.extension()).display().to_string();
        } else if is_chosen && refusal.is_some() {
            draft.path = path.with_extension("svg").display().to_string();
        }
    }
}

fn looks(ui: &mut Ui, choices: &mut Choices) {
    ui.selectable_value(&mut choices.colors, Colors::Fixed(Theme::Light), "Light");
    ui.selectable_value(&mut choices.colors, Colors::Fixed(Theme::Dark), "Dark");
    ui.selectable_value(&mut choices.colors, Colors::Auto, "The reader's theme")
        .on_hover_text("One SVG or page that is light or dark, as each reader prefers");
    if choices.form == Form::Seen {
        return;
    }
    ui.separator();
    let is_changes = matches!(choices.form, Form::Changes { .. });
    let label = match is_changes {
        true => ui.label("Width"),
        false => ui.checkbox(&mut choices.is_fitted, "Fit to a width"),
    };
    let width = DragValue::new(&mut choices.width).range(FIT_SIDES).speed(5.0).suffix(" px");
    ui.add_enabled(is_changes || choices.is_fitted, width.update_while_editing(false))
        .labelled_by(label.id);
}
