//! The pictures and listings of a trace.

mod abridge;
mod body;
mod builder;
mod caption;
mod code;
mod delta;
mod detail;
mod diff;
mod edges;
mod episode;
mod excerpt;
mod fit;
mod focus;
mod following;
mod funclets;
mod listing;
mod marks;
mod nodes;
mod options;
mod orphans;
mod outline;
mod palette;
mod reach;
mod reference;
mod sequence;
mod shared_layout;
mod source;
mod union;
mod words;

use std::sync::{Arc, OnceLock};

use cfgscope_analysis::Parts;
use cfgscope_basics::Recent;
use cfgscope_diagram::{Diagram, Panels, Picture};
use cfgscope_ir::Function;
use cfgscope_layout::{Graph, Hold, Layout, Style, layout_with_holds};
use cfgscope_trace::{Step, Trace};

use self::code::CodeCache;
pub use self::delta::REVIEW_ROOM;
pub use self::detail::{Detail, Level, Room};
use self::episode::Episode;
pub use self::excerpt::SourceText;
pub use self::funclets::HandlerRow;
pub use self::listing::{Listing, Row};
use self::marks::Reserve;
pub use self::options::{Callout, Changes, Focus, Fold, GoneNote, Options};
use self::palette::Palette;
use self::reference::Reference;
pub use self::sequence::Sequence;
use self::shared_layout::SharedLayout;
pub use self::source::{FileLines, Holder, LineCode, SourceMap};
pub use self::words::highlight;

/// Makes the pictures of one trace, and keeps what they share. Any thread may use it.
pub struct Scene {
    trace: Arc<Trace>,
    label: Option<&'static str>,
    has_masks: OnceLock<bool>,
    palette: Palette,
    source_maps: Recent<(Function, Arc<SourceMap>)>,
    code: CodeCache,
    fits: Recent<Arc<fit::KnownFit>>,
    outlines: Recent<(usize, Arc<Parts>)>,
    reference: OnceLock<Reference>,
    reserves: Recent<Arc<Reserve>>,
    layouts: Recent<(Arc<LayoutInput>, Arc<Layout>)>,
    shared_layouts: Recent<Arc<SharedLayout>>,
    pictures: Recent<(usize, Options, Arc<Picture>)>,
    panels: Recent<(delta::Request, Panels)>,
}

/// A graph, the holds of its edges, and a style.
type LayoutInput = (Graph, Vec<Hold>, Style);

impl Scene {
    pub fn new(trace: Arc<Trace>) -> Self {
        let (reserves, layouts, shared_layouts, pictures) = Default::default();
        Self {
            palette: Palette::of(&trace),
            trace,
            label: None,
            has_masks: OnceLock::new(),
            source_maps: Recent::default(),
            panels: Recent::default(),
            code: CodeCache::default(),
            fits: Recent::default(),
            outlines: Recent::default(),
            reference: OnceLock::new(),
            reserves,
            layouts,
            shared_layouts,
            pictures,
        }
    }

    /// Starts every caption with a label, to tell this run from another.
    pub fn labelled(self, label: &'static str) -> Self {
        Self { label: Some(label), pictures: Recent::default(), ..self }
    }

    pub fn trace(&self) -> &Arc<Trace> {
        &self.trace
    }

    /// Whether it plays a wave. The masks then tell each step, so no block is opened to do that.
    pub fn has_masks(&self) -> bool {
        let find = || self.trace.step(0).facts().marks.iter().any(|mark| mark.mask.is_some());
        *self.has_masks.get_or_init(find)
    }

    /// The picture of a step, or of the last one if there are fewer. The same inputs give the same `Arc`.
    pub fn picture(&self, step: usize, options: &Options) -> Arc<Picture> {
        let step = step.min(self.trace.last_index());
        let draw = || self.draw(step, options, Episode::at(&self.trace, step));
        let make = || (step, options.clone(), Arc::new(draw()));
        self.pictures.get(|known| known.0 == step && known.1 == *options, make).2
    }

    /// A step's picture for showing by itself, which keeps no place for blocks that it lacks.
    pub fn still(&self, step: usize, options: &Options) -> Arc<Picture> {
        let step = step.min(self.trace.last_index());
        // Blocks come and go as a focus or an outline follows the steps.
        let is_partial = options.focus.is_some() || options.detail.room.is_some();
        match Episode::at(&self.trace, step) {
            Some(episode) if is_partial || !episode.is_filled_at(step) => {
                Arc::new(self.draw(step, options, None))
            }
            _ => self.picture(step, options),
        }
    }

    /// Two steps, each marked with how it differs from the other.
    pub fn before_after(
        &self,
        before: usize,
        after: usize,
        options: &Options,
    ) -> [Arc<Picture>; 2] {
        [(before, Changes::Until(after)), (after, Changes::Since(before))]
            .map(|(step, changes)| self.still(step, &Options { changes, ..options.clone() }))
    }

    pub fn listing(&self, step: usize) -> Listing {
        let step = step.min(self.trace.last_index());
        Listing::new(&self.baseline(step), &self.trace.step(step).function)
    }

    /// What a step's own changes are marked against.
    fn baseline(&self, step: usize) -> Function {
        let Step { reason, function, .. } = self.trace.step(step);
        let before = || self.trace.step(step.saturating_sub(1)).function.clone();
        reason.baseline(function).unwrap_or_else(before)
    }

    fn draw(&self, step: usize, options: &Options, episode: Option<Episode>) -> Picture {
        let mut diagram = self.anchored_diagram(step, options);
        let shared = episode.and_then(|episode| self.layout_in(&episode, options, &diagram));
        diagram.packing.take_if(|_| shared.is_some());
        Picture::arranged(diagram, options.theme, |graph| match shared {
            Some(layout) => Arc::new(layout),
            None if options.style == Style::Lanes && graph == self.reference().graph => {
                self.reference().layout.clone()
            }
            None => self.layout_of(graph, Vec::new(), options.style),
        })
    }

    fn reference(&self) -> &Reference {
        self.reference.get_or_init(|| Reference::of(self))
    }

    fn anchored_diagram(&self, step: usize, options: &Options) -> Diagram {
        let reserve = self.reserves.get(
            |known| known.steps.contains(&step),
            || Arc::new(Reserve::around(&self.trace, step)),
        );
        self.diagram(step, options, &self.reference().anchors, &reserve)
    }

    fn layout_of(&self, graph: Graph, holds: Vec<Hold>, style: Style) -> Arc<Layout> {
        let input = Arc::new((graph, holds, style));
        let make = || (input.clone(), Arc::new(layout_with_holds(&input.0, &input.1, style)));
        self.layouts.get(|known| known.0 == input, make).1
    }
}
