//! A view as a file.

use std::path::Path;
use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_diagram::export::{self as files, Sight};
use cfgscope_diagram::{Picture, Theme, twins};
use cfgscope_scene::{Changes, Options, REVIEW_ROOM, Scene, Sequence};
use kurbo::Size;

use super::drawing::{Arrangement, Drawing, Frames};
use super::{LAST_STEP, PreparedView, Rival, View};

/// The pixels that an export can be fitted to, on each side.
pub(crate) const FIT_SIDES: std::ops::RangeInclusive<u32> = 200..=100_000;
/// The bytes that GitHub takes in an image.
const UPLOAD_LIMIT: usize = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// The view's step.
    Step,
    /// What changed between an earlier step and the view's, as one picture.
    Changes {
        since: usize,
    },
    /// What the window shows, as it shows it.
    Seen,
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
            (Self::Html | Self::Dot, Form::Seen) => {
                Some("What you see is exported as .svg or .png")
            }
            (Self::Dot, _) if form != Form::Step => {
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
    #[error("this picture cannot be read at {}: fit it to a larger size", spelled(*.0))]
    NoRoom(Size),
    #[error(transparent)]
    Raster(#[from] files::PngError),
}

fn spelled(Size { width, height }: Size) -> String {
    if height.is_finite() { format!("{width}x{height}") } else { format!("a width of {width}") }
}

/// The colours of an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Colors {
    Fixed(Theme),
    /// Light or dark, as the reader prefers. A format that cannot choose is light.
    Auto,
}

/// What to make of a view.
#[derive(Clone, Debug)]
pub(crate) struct ExportOptions {
    pub form: Form,
    pub colors: Colors,
    /// The most pixels. The height may be infinite.
    pub fit: Option<Size>,
    /// What the canvases show, for [`Form::Seen`].
    pub sights: Vec<Sight>,
}

impl From<Form> for ExportOptions {
    fn from(form: Form) -> Self {
        Self { form, colors: Colors::Fixed(Theme::Light), fit: None, sights: Vec::new() }
    }
}

pub(crate) struct Exported {
    pub bytes: Vec<u8>,
    /// What the format could not keep, and what will trouble a reader.
    pub notes: Vec<String>,
    /// What it shows, in words.
    pub description: String,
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
    options: &ExportOptions,
    format: Format,
) -> Result<Exported, ExportError> {
    if let Some(refusal) = format.refusal(options.form) {
        return Err(ExportError::Unsuitable(refusal));
    }
    let theme = if let Colors::Fixed(theme) = options.colors { theme } else { Theme::Light };
    let exporter = Exporter { prepared, view, selection, theme };
    let mut notes = Vec::new();
    let drawing = exporter.drawing(options, format, &mut notes)?;
    let mut text = drawing.text(format);
    match (options.colors, format) {
        (Colors::Fixed(_), _) => {}
        (Colors::Auto, Format::Svg | Format::Html) => {
            text = files::following_scheme(&text, &drawing.in_theme(Theme::Dark).text(format));
        }
        (Colors::Auto, Format::Png | Format::Dot) => {
            notes.push(
                "Only an SVG or a page can follow the reader's theme, so this is light.".into(),
            );
        }
    }
    if matches!(format, Format::Svg | Format::Png) {
        notes.extend(size_note(&text, options));
    }
    notes.extend((format == Format::Png).then(|| png_note(&text)).flatten());
    let bytes = if format == Format::Png { files::png(&text)? } else { text.into_bytes() };
    if bytes.len() > UPLOAD_LIMIT {
        notes.push(format!(
            "This file has {:.1} MB, and GitHub takes at most 10 MB. Fit it to a size, or focus on a part.",
            bytes.len() as f64 / 1e6
        ));
    }
    Ok(Exported { bytes, notes, description: drawing.description() })
}

/// What to say of a picture that is larger than was asked for, or than a pull request can show.
fn size_note(svg: &str, options: &ExportOptions) -> Option<String> {
    let size @ Size { width, height } = files::size_of(svg);
    let is_changes = matches!(options.form, Form::Changes { .. });
    let trouble = match options.fit.or(is_changes.then_some(REVIEW_ROOM)) {
        Some(limit) if size.max(limit) == limit => return None,
        Some(_) => {
            "It is larger than it should be, to show every change at a size that can be read."
        }
        None if options.form == Form::Seen || files::reads_at(svg, REVIEW_ROOM.width) => {
            return None;
        }
        None => {
            "At the 900 px of a pull request its text is too small to read: fit it to that width, or export only the changes."
        }
    };
    Some(format!("This picture is {width} × {height} px. {trouble}"))
}

/// The IR diff that goes with an export. It is empty if there is none.
pub(crate) fn patch(prepared: &PreparedView, view: &View, form: Form) -> String {
    let (from, to) = match form {
        Form::Step | Form::Seen => (view.step.saturating_sub(1), view.step),
        Form::Changes { since: from } | Form::BeforeAfter { before: from } => (from, view.step),
        Form::Filmstrip | Form::Animation => (0, LAST_STEP),
    };
    prepared.scene().map_or_else(String::new, |scene| scene.patch(from, to))
}

/// Everything that the pictures of one export have in common.
pub(super) struct Exporter<'a> {
    pub prepared: &'a PreparedView,
    pub view: &'a View,
    pub selection: Option<Subject>,
    pub theme: Theme,
}

impl Exporter<'_> {
    fn drawing(
        &self,
        options: &ExportOptions,
        format: Format,
        notes: &mut Vec<String>,
    ) -> Result<Drawing, ExportError> {
        let (steps, arrangement) = match (options.form, format) {
            (Form::Seen, _) => return Ok(Drawing::Sights(options.sights.clone(), self.theme)),
            (Form::Changes { since }, _) => return self.changes(since, options.fit),
            (Form::Step | Form::BeforeAfter { .. }, _) if self.twin().is_some() => match format {
                Format::Svg | Format::Png => (vec![self.view.step; 2], Arrangement::Pair),
                Format::Html => (self.steps(Sequence::Html), Arrangement::Film),
                Format::Dot => (vec![self.view.step], Arrangement::Film),
            },
            (Form::BeforeAfter { before }, _) => (vec![before, self.view.step], Arrangement::Pair),
            (Form::Filmstrip, _) => (self.steps(Sequence::Filmstrip), Arrangement::Strip(None)),
            (Form::Step | Form::Animation, Format::Html) => {
                (self.steps(Sequence::Html), Arrangement::Film)
            }
            (Form::Animation, _) => (self.steps(Sequence::Animation), Arrangement::Film),
            (Form::Step, _) => (vec![self.view.step], Arrangement::Single),
        };
        let mut frames = match (options.fit, arrangement) {
            (Some(limit), _) => self.fitted(&steps, arrangement, format, limit, notes)?,
            (None, Arrangement::Pair) => Frames::new(self.pair(steps[0]).into(), arrangement),
            (None, Arrangement::Single) if let Some(scene) = self.prepared.scene() => Frames::new(
                vec![scene.still(steps[0], &self.options(scene, steps[0]))],
                arrangement,
            ),
            (None, _) if self.prepared.scene().is_none() => {
                Frames::new(steps.iter().map(|&step| self.picture(step)).collect(), arrangement)
            }
            (None, _) => {
                let pictures = |scene: &Scene| {
                    steps
                        .iter()
                        .map(|&step| scene.picture(step, &self.options(scene, step)))
                        .collect()
                };
                Frames::new(self.frames(pictures), arrangement)
            }
        };
        frames.opening = self.opening(&frames, options.form);
        Ok(Drawing::Frames(frames))
    }

    /// The second run, if every frame has it beside the first.
    pub(super) fn twin(&self) -> Option<&Rival> {
        self.prepared.rival.as_ref().filter(|_| self.prepared.mode.exports_both_runs())
    }

    /// The pictures that `draw` makes of the scene, each with its twin's if there is one.
    pub(super) fn frames(&self, draw: impl Fn(&Scene) -> Vec<Arc<Picture>>) -> Vec<Arc<Picture>> {
        let own = self.prepared.scene().map(&draw).unwrap_or_default();
        let Some(twin) = self.twin() else { return own };
        let pairs = own.into_iter().zip(draw(&twin.scene)).map(<[_; 2]>::from);
        twins(&Vec::from_iter(pairs), twin.titles)
    }

    fn changes(&self, since: usize, fit: Option<Size>) -> Result<Drawing, ExportError> {
        let scene = self
            .prepared
            .scene()
            .ok_or(ExportError::Unsuitable("Only a function's blocks have changes to draw"))?;
        let height =
            fit.map(|it| it.height).filter(|it| it.is_finite()).unwrap_or(REVIEW_ROOM.height);
        let room = Size::new(fit.unwrap_or(REVIEW_ROOM).width, height);
        let options = self.prepared.change_options(
            scene,
            [since, self.view.step],
            &self.view.appearance,
            self.theme,
            self.selection,
        );
        Ok(Drawing::Panels(scene.changes(since, self.view.step, &options, room)))
    }

    /// A page opens on the view's step or, from the input, on the first change.
    fn opening(&self, frames: &Frames, form: Form) -> usize {
        let first_change =
            || self.prepared.trace()?.steps().iter().position(|step| step.changes_ir);
        let chosen = Some(self.view.step).filter(|&step| step > 0 && form == Form::Step);
        let step = chosen.or_else(first_change).unwrap_or(0);
        frames.pictures.iter().position(|it| it.diagram().position >= step).unwrap_or(0)
    }

    pub(super) fn options(&self, scene: &Scene, step: usize) -> Options {
        let step = step.min(scene.trace().last_index());
        let tables = scene.has_masks()
            || self.view.appearance.overlays.iter().any(|overlay| overlay.has_tables());
        Options {
            tables,
            source: self.view.appearance.source.clone(),
            ..self.prepared.options(scene, step, &self.view.appearance, self.theme, self.selection)
        }
    }

    pub(super) fn picture(&self, step: usize) -> Arc<Picture> {
        crate::host::give_way();
        match self.prepared.scene() {
            Some(scene) => scene.picture(step, &self.options(scene, step)),
            None => self.prepared.picture(step, &self.view.appearance, self.theme),
        }
    }

    /// Each side's scene, step and options. Of two runs, the sides are the view's step in each.
    pub(super) fn sides(&self, before: usize) -> Option<[(&Scene, usize, Options); 2]> {
        let (scene, after) =
            (self.prepared.scene()?, self.view.step.min(self.prepared.last_step()));
        Some(match &self.prepared.rival {
            Some(rival) => [scene, &rival.scene].map(|it| (it, after, self.options(it, after))),
            None => [(before, Changes::Until(after)), (after, Changes::Since(before))].map(
                |(step, changes)| (scene, step, Options { changes, ..self.options(scene, step) }),
            ),
        })
    }

    fn pair(&self, before: usize) -> [Arc<Picture>; 2] {
        match self.sides(before) {
            Some(sides) => sides.map(|(scene, step, options)| scene.still(step, &options)),
            None => [before, self.view.step].map(|step| self.picture(step)),
        }
    }

    fn steps(&self, sequence: Sequence) -> Vec<usize> {
        match self.twin().map(|twin| &twin.scene).or(self.prepared.scene()) {
            Some(scene) => scene.steps_for(sequence, &self.options(scene, 0)),
            None => (0..=self.prepared.last_step()).take(sequence.limits().0).collect(),
        }
    }
}
