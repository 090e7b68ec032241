//! A saved view: the IR itself and how it was shown, in one file.

mod marks;
mod show;

use std::sync::Arc;

use cfgscope_diagram::Style;
use cfgscope_ir::Name;
use cfgscope_passes::Overlay;
use cfgscope_scene as scene;
use serde::{Deserialize, Serialize};

use self::marks::{Focus, GoneNote, Level, Note, OtherFunction, Part, SavedFold, Source};
use self::show::{Show, named};
use super::{Error, is_default, without_folders};
use crate::document::Document;
use crate::view::{Appearance, Mode, NamedIn, Pick, Split, View, WindowExtras};

const VERSION: u32 = 1;

/// These types mirror those of [`crate::view`], so that those are free to change.
///
/// A file must have `version`, `name` and `ir`. A lesson's page has none of them, so that pages can
/// share their IR.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "View")]
pub(crate) struct SavedView {
    #[serde(default, skip_serializing_if = "is_default")]
    version: Option<u32>,
    /// The file that the IR came from.
    #[serde(default, skip_serializing_if = "is_default")]
    name: Option<String>,
    /// As IR spells it, without the `@`.
    #[serde(default, skip_serializing_if = "is_default")]
    function: Option<String>,
    show: Show,
    #[serde(default)]
    step: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    overlays: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    curved: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    compact: bool,
    /// A view with none is from before there were levels, and its camera looks at the full code.
    #[serde(default)]
    level: Option<Level>,
    #[serde(default, skip_serializing_if = "is_default")]
    parts: Vec<Part>,
    #[serde(default, skip_serializing_if = "is_default")]
    folds: Vec<SavedFold>,
    #[serde(default, skip_serializing_if = "is_default")]
    focus: Option<Focus>,
    #[serde(default, skip_serializing_if = "is_default")]
    notes: Vec<Note>,
    #[serde(default, skip_serializing_if = "is_default")]
    gone_notes: Vec<GoneNote>,
    #[serde(default, skip_serializing_if = "is_default")]
    other_functions: Vec<OtherFunction>,
    #[serde(default, skip_serializing_if = "is_default")]
    selection: Option<Pick>,
    #[serde(default, skip_serializing_if = "is_default")]
    split: Option<Split>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub camera: Option<Camera>,
    /// Where `before` is our result and `ir` is LLVM's: its version and command.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) checked_against: Option<String>,
    /// Only if the user asked for it.
    #[serde(default, skip_serializing_if = "is_default")]
    source: Option<Source>,
    /// The earlier module of a comparison.
    #[serde(default, skip_serializing_if = "is_default")]
    before: Option<String>,
    /// A module, or a whole pass log.
    #[serde(default, skip_serializing_if = "is_default")]
    ir: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Camera {
    pub x: f64,
    pub y: f64,
    pub zoom: f64,
}

/// The text that gives the document again or, of a comparison, its later side.
pub(super) fn text_of(document: &Document) -> &str {
    (document.machine_text().or(document.log().map(|log| log.text())))
        .unwrap_or_else(|| document.source().module.source())
}

impl SavedView {
    pub(crate) fn new(
        document: &Document,
        view: &View,
        extras: WindowExtras,
        camera: Option<Camera>,
    ) -> Self {
        Self {
            version: Some(VERSION),
            name: Some(without_folders(document.name()).to_owned()),
            camera,
            before: document.companion().map(|before| before.module.source().to_owned()),
            ir: Some(text_of(document).to_owned()),
            ..Self::without_ir(document, view, extras)
        }
    }

    pub(super) fn without_ir(document: &Document, view: &View, extras: WindowExtras) -> Self {
        let Appearance {
            overlays,
            style,
            compact,
            level,
            parts,
            folds,
            focus,
            notes,
            gone_notes,
            source,
        } = view.appearance.clone();
        let other = |(name, appearance): (Name, Appearance)| OtherFunction {
            function: name.to_string(),
            parts: appearance.parts.into_iter().map(Part::of).collect(),
            folds: appearance.folds.into_iter().map(SavedFold::of).collect(),
            focus: appearance.focus.map(Focus::of),
            notes: appearance.notes.into_iter().map(Note::of).collect(),
            gone_notes: appearance.gone_notes.into_iter().map(GoneNote::of).collect(),
        };
        Self {
            version: None,
            name: None,
            function: view.function.as_ref().map(Name::to_string),
            show: Show::of(&view.mode),
            step: view.step,
            overlays: overlays.iter().map(|overlay| overlay.name().to_owned()).collect(),
            curved: style == Style::Curved,
            compact,
            level: Some(Level::of(level)),
            parts: parts.into_iter().map(Part::of).collect(),
            folds: folds.into_iter().map(SavedFold::of).collect(),
            focus: focus.map(Focus::of),
            notes: notes.into_iter().map(Note::of).collect(),
            gone_notes: gone_notes.into_iter().map(GoneNote::of).collect(),
            other_functions: extras
                .other_appearances
                .into_iter()
                .filter(|(_, appearance)| appearance.marks().next().is_some())
                .map(other)
                .collect(),
            selection: extras.selection,
            split: extras.split,
            camera: None,
            checked_against: document.checked_against().map(Into::into),
            source: source.as_deref().map(Source::of),
            before: None,
            ir: None,
        }
    }

    pub(crate) fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let view: Self = super::from_text(name, text, VERSION)?;
        let lacks = [
            ("version", view.version.is_none()),
            ("name", view.name.is_none()),
            ("ir", view.ir.is_none()),
        ];
        match lacks.into_iter().find(|(_, is_missing)| *is_missing) {
            Some((field, _)) => Err(Error::Incomplete { name: name.into(), field }),
            None => Ok(view),
        }
    }

    pub(crate) fn to_text(&self) -> Result<String, Error> {
        super::to_text(self)
    }

    pub(super) fn mode(&self) -> Result<Mode, Error> {
        self.show.clone().mode()
    }

    pub(super) fn has_ir(&self) -> bool {
        self.ir.is_some() || self.before.is_some()
    }

    pub(crate) fn restore(mut self) -> Result<(Arc<Document>, View, WindowExtras), Error> {
        let (name, ir) = (self.name.take().unwrap_or_default(), self.ir.take().unwrap_or_default());
        let read = |text| Document::from_text(name.clone(), text);
        let document = match (self.before.take(), &self.checked_against) {
            (Some(ours), Some(llvm)) => Document::of_llvm_check(&name, ours, llvm, ir),
            (Some(before), None) => Document::pair(&read(before)?, &read(ir)?),
            (None, _) => read(ir)?,
        };
        let (view, extras) = self.into_view()?;
        Ok((Arc::new(document), view, extras))
    }

    pub(super) fn into_view(self) -> Result<(View, WindowExtras), Error> {
        let version = if matches!(self.show, Show::Changes | Show::Since { .. }) {
            NamedIn::Step(self.step)
        } else {
            NamedIn::Latest
        };
        let marked = |folds: Vec<SavedFold>,
                      focus: Option<Focus>,
                      notes: Vec<Note>,
                      gone: Vec<GoneNote>| Appearance {
            folds: folds.into_iter().map(|fold| fold.restore(version)).collect(),
            focus: focus.map(|focus| focus.restore(version)),
            notes: notes.into_iter().map(|note| note.restore(version)).collect(),
            gone_notes: gone.into_iter().map(GoneNote::restore).collect(),
            ..Appearance::default()
        };
        let overlay = |name: &String| named("overlay", Overlay::ALL, name, Overlay::name);
        let appearance = Appearance {
            overlays: self.overlays.iter().map(overlay).collect::<Result<_, _>>()?,
            style: if self.curved { Style::Curved } else { Style::Lanes },
            compact: self.compact,
            level: self.level.map_or(self.camera.map(|_| scene::Level::Code), Level::restore),
            parts: self.parts.into_iter().map(Part::restore).collect(),
            source: self.source.map(Source::restore),
            ..marked(self.folds, self.focus, self.notes, self.gone_notes)
        };
        let name = |spelling: String| Name::from_spelling(spelling.into());
        let other = |it: OtherFunction| {
            let parts = it.parts.into_iter().map(Part::restore).collect();
            (
                name(it.function),
                Appearance { parts, ..marked(it.folds, it.focus, it.notes, it.gone_notes) },
            )
        };
        let other_appearances = self.other_functions.into_iter().map(other).collect();
        let extras =
            WindowExtras { selection: self.selection, split: self.split, other_appearances };
        let (function, mode) = (self.function.map(name), self.show.mode()?);
        Ok((View { function, mode, step: self.step, appearance }, extras))
    }
}
