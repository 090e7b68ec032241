//! The list of overlays: analyses that can be drawn on any function, at any step.

use cfgscope_analysis as analysis;
use cfgscope_annotations::{Annotations, Subject};
use cfgscope_check as check;
use cfgscope_ir::Function;
use cfgscope_symbols::captures;

use crate::{pointers, structurize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Overlay {
    Findings,
    States,
    Structure,
    Regions,
    Loops,
    BackEdges,
    Dominators,
    PostDominators,
    Order,
    Pointers,
    PointerFlow,
    PointerDifferences,
    Captures,
}

impl Overlay {
    pub const ALL: &[Self] = &[
        Self::Findings,
        Self::States,
        Self::Structure,
        Self::Regions,
        Self::Loops,
        Self::BackEdges,
        Self::Dominators,
        Self::PostDominators,
        Self::Order,
        Self::Pointers,
        Self::PointerFlow,
        Self::PointerDifferences,
        Self::Captures,
    ];

    /// As on the command line and in saved views.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// As in a menu.
    pub fn title(self) -> &'static str {
        self.words().1
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|overlay| overlay.name() == name)
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Findings => ("findings", "Findings"),
            Self::States => ("states", "EH state numbers"),
            Self::Structure => ("structure", "Nested if and loop boxes"),
            Self::Regions => ("regions", "Regions"),
            Self::Loops => ("loops", "Loops and cycles"),
            Self::BackEdges => ("backedges", "Back edges"),
            Self::Dominators => ("dominators", "Dominators of the selection"),
            Self::PostDominators => ("postdominators", "Post-dominators of the selection"),
            Self::Order => ("order", "Node order"),
            Self::Pointers => ("pointers", "Pointer types (DXIL rules)"),
            Self::PointerFlow => ("pointers-flow", "Pointer types (flow)"),
            Self::PointerDifferences => ("pointers-diff", "Where the pointer modes differ"),
            Self::Captures => ("captures", "Block captures"),
        }
    }

    /// Boxes of two overlays could cross, so only one of these is drawn at a time.
    pub fn draws_boxes(self) -> bool {
        matches!(self, Self::Structure | Self::Regions | Self::Loops)
    }

    /// Works on any function, valid or not. The selection may be from another step.
    pub fn annotate(self, function: &Function, selection: Option<Subject>) -> Annotations {
        use structurize::overlays;
        let block = || selection?.block(function);
        match self {
            Self::Findings => check::annotate(&crate::findings(function)),
            Self::States => analysis::states::annotate(function),
            Self::Structure => overlays::structure(function),
            Self::Regions => overlays::regions(function),
            Self::Loops => overlays::loops(function),
            Self::BackEdges => overlays::back_edges(function),
            Self::Dominators => overlays::dominators(function, block()),
            Self::PostDominators => overlays::post_dominators(function, block()),
            Self::Order => overlays::order(function),
            Self::Pointers => pointers::annotate(function, pointers::Mode::Dxil, selection),
            Self::PointerFlow => pointers::annotate(function, pointers::Mode::Flow, selection),
            Self::PointerDifferences => pointers::differences(function, selection),
            Self::Captures => captures::annotate(function),
        }
    }
}
