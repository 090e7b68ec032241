//! The list of overlays: analyses that can be drawn on any function, at any step. A new overlay is
//! a function, and one entry here.

use cfgscope_analysis::{explain_mask_calls, label_mask_calls};
use cfgscope_annotations::{Annotations, Subject};
use cfgscope_ir::{BlockId, Function};
use cfgscope_symbols::captures;

use crate::pointers::{self, Mode};
use crate::structurize::overlays;
use crate::{Activity, divergence, findings};

struct Description {
    name: &'static str,
    title: &'static str,
    topic: Topic,
    shows: Shows,
    /// How to tell in which function it has most to show, if that is not simply the busiest.
    activity: Option<Activity>,
    annotate: Annotate,
}

/// Overlays on one topic stand together in a menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Exceptions,
    ControlFlow,
    Memory,
}

/// What an overlay draws besides marks.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shows {
    MarksOnly,
    Boxes,
    Tables,
}

macro_rules! overlays {
    ($($variant:ident: $description:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Overlay {
            $($variant,)*
        }

        impl Overlay {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            fn description(self) -> Description {
                match self {
                    $(Self::$variant => $description,)*
                }
            }
        }
    };
}

overlays! {
    Findings: Description::new("findings", "Findings", Topic::Exceptions, |function, _| {
        cfgscope_check::annotate(&findings(function))
    }),
    States: Description::new("states", "EH state numbers", Topic::Exceptions, |function, _| {
        cfgscope_unwind::tables::annotate(function)
    })
    .showing(Shows::Tables),
    Structure: control_flow("structure", "Nested if and loop boxes", |it, _| overlays::structure(it))
        .showing(Shows::Boxes),
    Regions: control_flow("regions", "Regions", |it, _| overlays::regions(it)).showing(Shows::Boxes),
    Loops: control_flow("loops", "Loops and cycles", |it, _| overlays::loops(it))
        .showing(Shows::Boxes),
    BackEdges: control_flow("backedges", "Back edges", |it, _| overlays::back_edges(it)),
    Dominators: control_flow("dominators", "Dominators of the selection", |it, selection| {
        overlays::dominators(it, block(it, selection))
    }),
    PostDominators: control_flow("postdominators", "Post-dominators of the selection", |it, selection| {
        overlays::post_dominators(it, block(it, selection))
    }),
    Order: control_flow("order", "Node order", |it, _| overlays::order(it)),
    Divergence: control_flow("divergence", "Divergence on a GPU", divergence::annotate)
        .showing(Shows::Tables),
    ExecMask: control_flow("exec-mask", "AMDGPU's mask calls", |it, selection| {
        let mut annotations = label_mask_calls(it);
        annotations.merge(selection.map(|chosen| explain_mask_calls(it, chosen)).unwrap_or_default());
        annotations
    }),
    Pointers: pointer_types("pointers", "Pointer types (DXIL rules)", |it, selection| {
        pointers::annotate(it, Mode::Dxil, selection)
    }),
    PointerFlow: pointer_types("pointers-flow", "Pointer types (flow)", |it, selection| {
        pointers::annotate(it, Mode::Flow, selection)
    }),
    PointerDifferences: pointer_types("pointers-diff", "Where the pointer modes differ", pointers::differences),
    Captures: Description {
        activity: Some(captures::activity),
        ..Description::new("captures", "Block captures", Topic::Memory, |it, _| captures::annotate(it))
    },
}

type Annotate = fn(&Function, Option<Subject>) -> Annotations;

impl Description {
    fn new(name: &'static str, title: &'static str, topic: Topic, annotate: Annotate) -> Self {
        Self { name, title, topic, shows: Shows::MarksOnly, activity: None, annotate }
    }

    fn showing(self, shows: Shows) -> Self {
        Self { shows, ..self }
    }
}

fn control_flow(name: &'static str, title: &'static str, annotate: Annotate) -> Description {
    Description::new(name, title, Topic::ControlFlow, annotate)
}

fn pointer_types(name: &'static str, title: &'static str, annotate: Annotate) -> Description {
    let description = Description::new(name, title, Topic::Memory, annotate);
    Description { activity: Some(pointers::activity), ..description.showing(Shows::Tables) }
}

fn block(function: &Function, selection: Option<Subject>) -> Option<BlockId> {
    selection?.block(function)
}

impl Overlay {
    /// As on the command line and in saved views.
    pub fn name(self) -> &'static str {
        self.description().name
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|overlay| overlay.name() == name)
    }

    /// As in a menu.
    pub fn title(self) -> &'static str {
        self.description().title
    }

    pub fn topic(self) -> Topic {
        self.description().topic
    }

    /// Boxes of two overlays could cross, so only one of these is drawn at a time.
    pub fn draws_boxes(self) -> bool {
        self.description().shows == Shows::Boxes
    }

    /// Whether it says part of what it has to say in tables, which an export then needs.
    pub fn has_tables(self) -> bool {
        self.description().shows == Shows::Tables
    }

    pub fn activity(self) -> Option<Activity> {
        self.description().activity
    }

    /// Works on any function, valid or not. The selection may be from another step.
    pub fn annotate(self, function: &Function, selection: Option<Subject>) -> Annotations {
        (self.description().annotate)(function, selection)
    }
}
