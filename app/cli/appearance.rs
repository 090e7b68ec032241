//! The flags that say how an export is drawn.

use cfgscope_analysis::Coloring;
use cfgscope_annotations::Subject;
use cfgscope_diagram::{Style, Theme};
use cfgscope_ir::{BlockId, Function};
use cfgscope_passes::{Activity, Overlay};
use cfgscope_trace::Step;
use clap::Args;
use kurbo::Size;

use super::args::one_of;
use super::{printable, tell};
use crate::view::{
    Appearance, Colors, FIT_SIDES, Focus, Mark, NamedFold, NamedIn, Names, Note, Pick,
    PreparedView, View,
};

const COLORS: [Colors; 3] = [Colors::Fixed(Theme::Light), Colors::Fixed(Theme::Dark), Colors::Auto];

#[derive(Args)]
#[command(next_help_heading = "Look")]
pub(super) struct AppearanceArgs {
    /// An analysis to draw on the graph. Give it again for more
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = one_of(Overlay::ALL, Overlay::name))]
    overlay: Vec<Overlay>,

    /// The block or value that the dominator and pointer overlays are about
    #[arg(long, value_name = "NAME")]
    select: Option<String>,

    /// How edges are routed [default: lanes]
    #[arg(long, value_parser = one_of(&[Style::Lanes, Style::Curved], style_name))]
    layout: Option<Style>,

    /// The colours; auto follows each reader's setting, in an SVG or a page [default: light]
    #[arg(long, value_name = "T", value_parser = one_of(&COLORS, colors_name))]
    pub(super) theme: Option<Colors>,

    /// Show only each block's header, PHIs, pad and terminator
    #[arg(long)]
    compact: bool,

    /// Fit the picture in so many pixels, with no text under 9, by showing less where need be
    #[arg(long, value_name = "WIDTH[xHEIGHT]", value_parser = parse_size)]
    pub(super) fit: Option<Size>,

    /// Draw the funclet, loop or region around a block as one node: funclet:BLOCK, loop:BLOCK or region:BLOCK
    #[arg(long, value_name = "KIND:BLOCK")]
    fold: Vec<String>,

    /// Show only this block's neighbourhood
    #[arg(long, value_name = "BLOCK")]
    focus: Option<String>,

    /// How many edges the neighbourhood reaches
    #[arg(long, value_name = "N", default_value_t = 2, requires = "focus")]
    radius: usize,

    /// Put a note beside a block. Give it again for more
    #[arg(long, value_name = "BLOCK=TEXT")]
    note: Vec<String>,
}

/// A flag names something that the step lacks.
#[derive(Debug, thiserror::Error)]
pub(super) enum AppearanceError {
    #[error("cannot fold `{0}`: write funclet:BLOCK, loop:BLOCK or region:BLOCK")]
    FoldKind(String),
    #[error("cannot fold `{spec}`: the block is in no {sought}")]
    NothingToFold { spec: String, sought: String },
    #[error("this step has no {sought} `{name}`. Its first blocks are: {first_blocks}")]
    Absent { sought: &'static str, name: String, first_blocks: String },
    #[error("`--select` takes a block or a local value, and `{0}` is a global")]
    Global(String),
    #[error("write --note BLOCK=TEXT")]
    NoteForm,
    #[error("cannot add the note: no step has a block `{0}`")]
    NothingToNote(String),
}

impl AppearanceArgs {
    /// How to tell in which function the overlays have most to show, if that is not simply the busiest.
    pub(super) fn activity(&self) -> Option<Activity> {
        self.overlay.iter().find_map(|overlay| overlay.activity())
    }

    /// Adds these flags to the view's own appearance, and gives the selection.
    pub(super) fn apply(
        &self,
        view: &mut View,
        prepared: &PreparedView,
    ) -> Result<Option<Subject>, AppearanceError> {
        let appearance = &mut view.appearance;
        appearance.overlays.extend(&self.overlay);
        if appearance.overlays.iter().filter(|overlay| overlay.draws_boxes()).count() > 1 {
            tell("note", "The boxes of two overlays could cross, so only one overlay's are drawn.");
        }
        appearance.style = self.layout.unwrap_or(appearance.style);
        appearance.compact |= self.compact;
        for spec in &self.note {
            appearance.add_mark(Mark::Note(note(appearance, prepared, view.step, spec)?));
        }
        let Some(trace) = prepared.trace() else {
            if self.focus.is_some() || self.select.is_some() || !self.fold.is_empty() {
                tell("note", "--focus, --fold and --select do nothing in this view.");
            }
            return Ok(None);
        };
        let (names, step) = (prepared.names(trace, view.step), trace.step(view.step));
        let function = &step.function;
        for spec in &self.fold {
            appearance.folds.push(fold(names, step, spec)?);
        }
        if let Some(name) = &self.focus {
            let (version, radius) = (NamedIn::Latest, self.radius);
            let elsewhere = || {
                let mut spellings = [name, name.trim_start_matches('%')].into_iter();
                let block = spellings.find(|it| names.block_anywhere(it, version).is_some())?;
                Some(Focus { block: block.into(), version, radius })
            };
            let here = find_block(function, name, "block").map(|id| Focus::on(names, id, radius));
            appearance.focus = Some(here.or_else(|error| elsewhere().ok_or(error))?);
        }
        self.select.as_ref().map(|name| find_subject(function, name)).transpose()
    }
}

fn fold(names: Names<'_>, step: &Step, spec: &str) -> Result<NamedFold, AppearanceError> {
    let function = &step.function;
    let (kind, name) = spec.split_once(':').unwrap_or(("", spec));
    let block = find_block(function, name, "block")?;
    let innermost = |overlay: Overlay| {
        let annotations = overlay.annotate(function, None);
        let index = annotations.groups.iter().position(|group| group.blocks.contains(&block))?;
        Some(NamedFold::of_group(names, &annotations, index))
    };
    let funclet = || {
        let coloring = Coloring::at(step);
        let head = *coloring.colors(block).iter().find(|head| function.entry() != Some(**head))?;
        Some(NamedFold::of_funclet(names, head))
    };
    let (fold, sought) = match kind {
        "funclet" => (funclet(), kind),
        "loop" => (innermost(Overlay::Loops), kind),
        "region" => (innermost(Overlay::Regions), kind),
        "" => (
            funclet().or_else(|| innermost(Overlay::Loops)).or_else(|| innermost(Overlay::Regions)),
            "funclet, loop or region",
        ),
        _ => {
            return Err(AppearanceError::FoldKind(spec.into()));
        }
    };
    fold.ok_or_else(|| AppearanceError::NothingToFold { spec: spec.into(), sought: sought.into() })
}

/// `sought` is what the error says is missing.
fn find_block(
    function: &Function,
    name: &str,
    sought: &'static str,
) -> Result<BlockId, AppearanceError> {
    function.block_named(name).or_else(|| function.block_named(name.strip_prefix('%')?)).ok_or_else(
        || {
            let some: Vec<_> = function.blocks().take(8).map(|block| block.name.raw()).collect();
            AppearanceError::Absent { sought, name: name.into(), first_blocks: some.join(", ") }
        },
    )
}

fn find_subject(function: &Function, name: &str) -> Result<Subject, AppearanceError> {
    if name.starts_with('@') {
        return Err(AppearanceError::Global(name.into()));
    }
    let value = Pick::Value(format!("%{}", name.trim_start_matches('%'))).find(function);
    let block = || find_block(function, name, "value or block").map(Subject::Block);
    value.map_or_else(block, Ok)
}

fn parse_size(text: &str) -> Result<Size, String> {
    let side =
        |text: &str| text.trim().parse().ok().filter(|it| FIT_SIDES.contains(it)).map(f64::from);
    let sides = match text.split_once(['x', 'X', '×']) {
        Some((width, height)) => side(width).zip(side(height)),
        None => side(text).map(|width| (width, f64::INFINITY)),
    };
    sides.map(Size::from).ok_or_else(|| {
        format!(
            "expected a size such as 1280x900 or a width such as 900, with sides of {} to {}",
            FIT_SIDES.start(),
            FIT_SIDES.end()
        )
    })
}

/// A block's name can hold `=` too, so the first one that follows a name divides the two.
fn note(
    appearance: &Appearance,
    prepared: &PreparedView,
    step: usize,
    spec: &str,
) -> Result<Note, AppearanceError> {
    let (name, _) = spec.split_once('=').ok_or(AppearanceError::NoteForm)?;
    let missing = || AppearanceError::NothingToNote(printable(name));
    let trace = prepared.trace().ok_or_else(missing)?;
    // A block that is gone, or yet to come, has its note wherever it is drawn.
    let steps = (0..=step).rev().chain(step + 1..=trace.last_index());
    let mut places = steps.flat_map(|step| spec.match_indices('=').map(move |(at, _)| (step, at)));
    let found = places.find_map(|(step, at)| {
        let (function, name) = (&trace.step(step).function, &spec[..at]);
        let block =
            function.block_named(name).or_else(|| function.block_named(name.strip_prefix('%')?))?;
        let note = appearance.note_on(prepared.names(trace, step), block.into())?;
        Some(Note { text: spec[at + 1..].to_owned(), ..note })
    });
    Some(found.ok_or_else(missing)?)
        .filter(|note| !note.text.trim().is_empty())
        .ok_or(AppearanceError::NoteForm)
}

fn style_name(style: Style) -> &'static str {
    if style == Style::Curved { "curved" } else { "lanes" }
}

fn colors_name(colors: Colors) -> &'static str {
    match colors {
        Colors::Fixed(Theme::Light) => "light",
        Colors::Fixed(Theme::Dark) => "dark",
        Colors::Auto => "auto",
    }
}
