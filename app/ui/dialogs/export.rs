//! The export dialog, with a preview of the file that it would write.

use cfgscope_annotations::Tone;
use cfgscope_diagram::export::raster;
use eframe::egui::{ColorImage, Frame, Image, TextureHandle, TextureOptions, Ui, vec2};

use super::Dialog;
use super::path::{path_row, warn_if_replaced};
use crate::state::{Error, Job, Message, Session, Split};
use crate::ui::{Panels, style, widgets};
use crate::view::{self, ExportError, Form, Format, Notice};

const PREVIEW: [f32; 2] = [720.0, 420.0];
/// The longest side, in pixels, of the preview and of a copied picture.
const PICTURE_SIDE: u32 = 2000;
/// The ratio of sides past which the preview is only a sliver.
const SLENDER: f32 = 8.0;

pub(crate) struct Draft {
    form: Form,
    path: String,
    rendering: Job<Form, Rendered>,
    preview: Option<Result<(Rendered, TextureHandle), Error>>,
}

struct Rendered {
    svg: String,
    png_note: Option<String>,
    picture: ColorImage,
}

impl Panels<'_> {
    pub(in crate::ui) fn ask_for_export(&mut self, session: &Session) {
        let form = match session.split {
            Split::Input | Split::Rival => Form::BeforeAfter { before: 0 },
            Split::PreviousStep => {
                Form::BeforeAfter { before: session.view.step.saturating_sub(1) }
            }
            _ => Form::Step,
        };
        let draft = Draft {
            form,
            path: self.suggested_path("svg"),
            rendering: Job::default(),
            preview: None,
        };
        self.drafts.dialog = Some(Dialog::Export(Box::new(draft)));
    }

    pub(super) fn export_dialog(&mut self, ui: &mut Ui, draft: &mut Draft) {
        let Some(session) = &self.state.session else { return ui.close() };
        ui.set_width(PREVIEW[0].min(ui.ctx().content_rect().width() - 60.0));
        ui.heading("Export a picture");
        ui.horizontal_wrapped(|ui| choices(ui, session, draft));
        self.render(ui, session, draft);
        self.preview(ui, draft);
        if self.source_checkbox(ui, session) {
            draft.rendering = Job::default();
        }
        if let Some(Ok((rendered, texture))) = &draft.preview {
            let is_png = Format::of(&widgets::typed_path(&draft.path)) == Some(Format::Png);
            if let Some(note) = rendered.png_note.as_ref().filter(|_| is_png) {
                ui.weak(note);
            } else if !(SLENDER.recip()..SLENDER).contains(&texture.aspect_ratio()) {
                ui.weak("A picture this long is hard to read. Focus on a block, or fold some, to export a part.");
            }
        }
        let is_entered = path_row(ui, self.state.host(), &mut draft.path, true);
        let path = widgets::typed_path(&draft.path);
        let path = if path.extension().is_some() { path } else { path.with_extension("svg") };
        warn_if_replaced(ui, self.state.host(), &path);
        let copy_buttons = |this: &mut Self, ui: &mut Ui| {
            let Some(Ok((rendered, _))) = &draft.preview else { return };
            let (as_picture, as_text) =
                (ui.button("Copy as image").clicked(), ui.button("Copy SVG").clicked());
            if as_picture {
                ui.ctx().copy_image(rendered.picture.clone());
            } else if as_text {
                ui.ctx().copy_text(rendered.svg.clone());
            }
            if as_picture || as_text {
                this.send(Message::Tell(Notice {
                    tone: Tone::Added,
                    text: "Copied to the clipboard.".into(),
                }));
                ui.close();
            }
        };
        if self.confirm(ui, "Save picture", is_entered, copy_buttons) {
            self.send(Message::Export { path, form: draft.form });
        }
    }

    fn render(&mut self, ui: &Ui, session: &Session, draft: &mut Draft) {
        if let Some(prepared) =
            session.prepared().cloned().filter(|_| draft.rendering.key() != Some(&draft.form))
        {
            let (view, selection, theme, form) =
                (session.view.clone(), session.selected_subject(), self.theme, draft.form);
            draft.preview = None;
            draft.rendering.start(form, &self.state.workers, move |_| {
                let file = view::export(&prepared, &view, selection, theme, form, Format::Svg)?;
                let svg = String::from_utf8_lossy(&file.bytes).into_owned();
                let pixels = raster(&svg, PICTURE_SIDE).map_err(ExportError::from)?;
                let size = [pixels.width, pixels.height].map(|side| side as usize);
                Ok(Rendered {
                    png_note: view::png_note(&svg),
                    svg,
                    picture: ColorImage::from_rgba_premultiplied(size, &pixels.rgba),
                })
            });
        }
        if let Some(result) = draft.rendering.poll() {
            let smooth =
                TextureOptions::LINEAR.with_mipmap_mode(Some(eframe::egui::TextureFilter::Linear));
            draft.preview = Some(result.map(|rendered| {
                let texture = ui.ctx().load_texture("preview", rendered.picture.clone(), smooth);
                (rendered, texture)
            }));
        }
    }

    fn preview(&mut self, ui: &mut Ui, draft: &Draft) {
        let size = vec2(
            ui.available_width() - 12.0,
            PREVIEW[1].min(ui.ctx().content_rect().height() - 270.0),
        );
        Frame::new().fill(style::shade(self.theme, 0.15)).corner_radius(6).inner_margin(6).show(
            ui,
            |ui| {
                ui.add_sized(size, |ui: &mut Ui| match &draft.preview {
                    Some(Ok((_, texture))) => {
                        ui.add(Image::new(texture).max_size(size).alt_text("Preview"))
                    }
                    Some(Err(error)) => ui.label(error.to_string()),
                    None => ui.weak("Drawing the preview…"),
                });
            },
        );
    }
}

fn choices(ui: &mut Ui, session: &Session, draft: &mut Draft) {
    let step = session.view.step;
    ui.selectable_value(&mut draft.form, Form::Step, "This step");
    if session.prepared().is_some_and(|prepared| prepared.rival.is_some()) {
        ui.selectable_value(&mut draft.form, Form::BeforeAfter { before: 0 }, "Both runs");
    } else if step > 0 {
        ui.selectable_value(
            &mut draft.form,
            Form::BeforeAfter { before: step - 1 },
            "Before and after",
        );
        if step > 1 {
            ui.selectable_value(
                &mut draft.form,
                Form::BeforeAfter { before: 0 },
                "Since the input",
            );
        }
    }
    ui.selectable_value(&mut draft.form, Form::Filmstrip, "Filmstrip");
    ui.selectable_value(&mut draft.form, Form::Animation, "Animation");
    ui.separator();
    let path = widgets::typed_path(&draft.path);
    for format in Format::ALL {
        let (is_chosen, refusal) = (Format::of(&path) == Some(format), format.refusal(draft.form));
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
