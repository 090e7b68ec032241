//! A view as a file.

use std::path::Path;
use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_diagram::{Picture, Theme, export as files};
use cfgscope_scene::{Options, Scene, Sequence};

use super::{PreparedView, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// The view's step.
    Step,
    /// An earlier step beside the view's. Of two runs, the view's step in each.
    BeforeAfter {
        before: usize,
    },
    Filmstrip,
    Animation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Svg,
    Png,
    Html,
    Dot,
}

impl Format {
    pub(crate) const ALL: [Self; 4] = [Self::Svg, Self::Png, Self::Html, Self::Dot];

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Html => "html",
            Self::Dot => "dot",
        }
    }

    pub(crate) fn of(path: &Path) -> Option<Self> {
        Self::ALL.into_iter().find(|format| {
            path.extension().is_some_and(|it| it.eq_ignore_ascii_case(format.extension()))
        })
    }

    /// Why this format cannot hold that form, if it cannot.
    pub(crate) fn refusal(self, form: Form) -> Option<&'static str> {
        match (self, form) {
            (Self::Png, Form::Animation) => {
                Some("A PNG cannot hold an animation: export .svg or .html")
            }
            (Self::Dot, Form::BeforeAfter { .. } | Form::Filmstrip | Form::Animation) => {
                Some("A .dot file holds a single step: export .svg, .png or .html")
            }
            _ => None,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ExportError {
    /// See [`Format::refusal`].
    #[error("{0}")]
    Unsuitable(&'static str),
    #[error("this picture cannot be read at {}x{}: give --fit a larger size", .0.width, .0.height)]
    NoRoom(kurbo::Size),
    #[error(transparent)]
    Raster(#[from] files::PngError),
}

pub(crate) struct Exported {
    pub bytes: Vec<u8>,
    /// What the format could not keep.
    pub note: Option<String>,
}

/// What to say of the PNG of this SVG, if its text will be hard to read.
pub(crate) fn png_note(svg: &str) -> Option<String> {
    const READABLE_SCALE: f32 = 0.75;
    let scale = files::png_scale(svg);
    (scale < READABLE_SCALE).then(|| {
        format!(
            "To fit a PNG, this picture is drawn at {}% of its size. Export an SVG, or focus on a part.",
            (scale * 100.0).ceil()
        )
    })
}

/// `selection` is for the overlays that follow one, such as dominators.
pub(crate) fn export(
    prepared: &PreparedView,
    view: &View,
    selection: Option<Subject>,
    theme: Theme,
    form: Form,
    format: Format,
) -> Result<Exported, ExportError> {
    if let Some(refusal) = format.refusal(form) {
        return Err(ExportError::Unsuitable(refusal));
    }
    let exporter = Exporter { prepared, view, selection, theme };
    let mut note = None;
    let bytes = match (format, form) {
        (Format::Svg, _) => exporter.svg(form).into(),
        (Format::Png, _) => {
            let svg = exporter.svg(form);
            note = png_note(&svg);
            files::png(&svg)?
        }
        (Format::Dot, _) => files::dot(&exporter.picture(view.step)).into(),
        (Format::Html, Form::BeforeAfter { before }) => {
            files::html(&exporter.pair(before), 0).into()
        }
        (Format::Html, Form::Filmstrip) => {
            files::html(&exporter.frames(Sequence::Filmstrip), 0).into()
        }
        (Format::Html, _) => files::html(&exporter.frames(Sequence::Html), 0).into(),
    };
    Ok(Exported { bytes, note })
}

/// Everything that the pictures of one export have in common.
struct Exporter<'a> {
    prepared: &'a PreparedView,
    view: &'a View,
    selection: Option<Subject>,
    theme: Theme,
}

impl Exporter<'_> {
    fn svg(&self, form: Form) -> String {
        match form {
            Form::Step => files::svg(&self.still(self.view.step)),
            Form::BeforeAfter { before } => {
                let [left, right] = self.pair(before);
                files::side_by_side(&left, &right)
            }
            Form::Filmstrip => files::filmstrip(&self.frames(Sequence::Filmstrip)),
            Form::Animation => files::animation(&self.frames(Sequence::Animation)),
        }
    }

    fn options(&self, scene: &Scene, step: usize) -> Options {
        let step = step.min(scene.trace().last_index());
        let tables = self.view.appearance.overlays.iter().any(|overlay| overlay.has_tables());
        Options {
            tables,
            source: self.view.appearance.source.clone(),
            ..self.prepared.options(scene, step, &self.view.appearance, self.theme, self.selection)
        }
    }

    fn picture(&self, step: usize) -> Arc<Picture> {
        match self.prepared.scene() {
            Some(scene) => scene.picture(step, &self.options(scene, step)),
            None => self.prepared.picture(step, &self.view.appearance, self.theme),
        }
    }

    fn still(&self, step: usize) -> Arc<Picture> {
        match self.prepared.scene() {
            Some(scene) => scene.still(step, &self.options(scene, step)),
            None => self.picture(step),
        }
    }

    fn pair(&self, before: usize) -> [Arc<Picture>; 2] {
        let after = self.view.step.min(self.prepared.last_step());
        match (self.prepared.scene(), &self.prepared.rival) {
            (Some(_), Some(rival)) => {
                [self.still(after), rival.scene.still(after, &self.options(&rival.scene, after))]
            }
            (Some(scene), None) => {
                let side = |step, index: usize| {
                    scene.before_after(before, after, &self.options(scene, step))[index].clone()
                };
                [side(before, 0), side(after, 1)]
            }
            (None, _) => [before, after].map(|step| self.picture(step)),
        }
    }

    fn frames(&self, sequence: Sequence) -> Vec<Arc<Picture>> {
        let steps = match self.prepared.scene() {
            Some(scene) => scene.steps_for(sequence, &self.options(scene, 0)),
            None => (0..=self.prepared.last_step()).take(sequence.limits().0).collect(),
        };
        steps.into_iter().map(|step| self.picture(step)).collect()
    }
}
