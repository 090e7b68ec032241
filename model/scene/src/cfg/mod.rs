//! The pictures and listings of a trace.

mod abridge;
mod body;
mod builder;
mod caption;
mod code;
mod diff;
mod edges;
mod excerpt;
mod focus;
mod funclets;
mod listing;
mod marks;
mod nodes;
mod options;
mod orphans;
mod palette;
mod reach;
mod reference;
mod sequence;
mod source;
mod words;

use std::sync::{Arc, OnceLock};

use cfgscope_analysis::{Funclet, funclet_tree};
use cfgscope_basics::Recent;
use cfgscope_diagram::{Ink, Picture};
use cfgscope_ir::Function;
use cfgscope_layout::{Graph, Layout, Style, layout};
use cfgscope_trace::{Step, Trace};

use self::code::CodeCache;
pub use self::excerpt::SourceText;
use self::funclets::Funclets;
pub use self::funclets::HandlerRow;
pub use self::listing::{Listing, Row};
use self::marks::Reserve;
pub use self::options::{Callout, Changes, Focus, Fold, GoneNote, Options};
use self::palette::Palette;
use self::reference::Reference;
pub use self::sequence::Sequence;
pub use self::source::{FileLines, Holder, LineCode, SourceMap};
pub use self::words::highlight;

/// Makes the pictures of one trace, and keeps what they share. Any thread may use it.
pub struct Scene {
    trace: Arc<Trace>,
    label: Option<&'static str>,
    palette: Palette,
    source_maps: Recent<(Function, Arc<SourceMap>)>,
    code: CodeCache,
    reference: OnceLock<Reference>,
    reserves: Recent<Arc<Reserve>>,
    layouts: Recent<(Arc<Graph>, Style, Arc<Layout>)>,
    pictures: Recent<(usize, Options, Arc<Picture>)>,
}

impl Scene {
    pub fn new(trace: Arc<Trace>) -> Self {
        let (reserves, layouts, pictures) = Default::default();
        Self {
            palette: Palette::of(&trace),
            trace,
            label: None,
            source_maps: Recent::default(),
            code: CodeCache::default(),
            reference: OnceLock::new(),
            reserves,
            layouts,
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

    /// The picture of a step, or of the last one if there are fewer. The same inputs give the same `Arc`.
    pub fn picture(&self, step: usize, options: &Options) -> Arc<Picture> {
        let step = step.min(self.trace.last_index());
        let make = || (step, options.clone(), Arc::new(self.draw(step, options)));
        self.pictures.get(|known| known.0 == step && known.1 == *options, make).2
    }

    /// Two steps, each marked with how it differs from the other.
    pub fn before_after(
        &self,
        before: usize,
        after: usize,
        options: &Options,
    ) -> [Arc<Picture>; 2] {
        [(before, Changes::Until(after)), (after, Changes::Since(before))]
            .map(|(step, changes)| self.picture(step, &Options { changes, ..options.clone() }))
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

    /// A step's funclet tree, with the ink of each funclet.
    pub fn funclets(&self, step: usize) -> Vec<(Funclet, Ink)> {
        let function = &self.trace.step(step).function;
        let tree = funclet_tree(function);
        let heads = tree.iter().map(|funclet| function.block(funclet.head));
        let funclets = Funclets::of(function, heads, &self.palette);
        let ink = |head| funclets.number(head).map_or(Ink::Muted, Ink::Family);
        tree.into_iter().map(|funclet| (funclet, ink(funclet.head))).collect()
    }

    fn draw(&self, step: usize, options: &Options) -> Picture {
        let reference = self.reference.get_or_init(|| Reference::of(self));
        let reserve = self.reserves.get(
            |known| known.steps.contains(&step),
            || Arc::new(Reserve::around(&self.trace, step)),
        );
        let diagram = self.diagram(step, options, &reference.anchors, &reserve);
        Picture::arranged(diagram, options.theme, |graph| {
            if options.style == Style::Lanes && graph == reference.graph {
                return reference.layout.clone();
            }
            let (graph, style) = (Arc::new(graph), options.style);
            let make = || (graph.clone(), style, Arc::new(layout(&graph, style)));
            self.layouts.get(|known| known.1 == style && known.0 == graph, make).2
        })
    }
}
