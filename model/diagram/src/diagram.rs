//! What to draw, before it has a place: titled nodes, kinded edges and clusters.

use std::sync::Arc;

use cfgscope_annotations::{Mask, Subject, Table, Tone};
use cfgscope_layout::{Anchor, Packing};
use kurbo::Size;
use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::{Body, Ink, Text};

/// A list that seldom has more than one member. A diagram is made for every step, and most of that
/// time would go to allocating these.
pub type Few<T> = SmallVec<[T; 1]>;

/// The identity of anything drawn. Things with equal items in two pictures move into each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    /// Part of a function.
    Subject(Subject),
    /// A position in [`cfgscope_scene::Options::folds`].
    Fold(usize),
    /// A part of a function's outline: its first block's index, and how many around it start there.
    Part { head: usize, rank: usize },
    /// A position in [`cfgscope_scene::Options::callouts`].
    Callout(usize),
    /// A position in [`cfgscope_scene::Options::gone_notes`].
    GoneNote(usize),
    /// The card that lists a function's arguments.
    Signature,
    /// A node or line of any other diagram, numbered by its maker.
    Node(usize),
    /// An edge of any other diagram, numbered by its maker.
    Link(usize),
    /// Something on the right side of two pictures that are drawn as one.
    Twin(u64),
}

impl From<Subject> for Item {
    fn from(subject: Subject) -> Self {
        Self::Subject(subject)
    }
}

impl Item {
    pub fn subject(self) -> Option<Subject> {
        match self {
            Self::Subject(subject) => Some(subject),
            _ => None,
        }
    }
}

/// A graph to draw. The first node goes at the top.
#[derive(Clone, Debug, Default)]
pub struct Diagram {
    /// What the whole thing is, such as a function's name.
    pub title: String,
    /// Which moment of it this is, such as a step's title.
    pub caption: String,
    pub narration: String,
    /// What an exported picture says under its caption, if not the narration's first two sentences.
    pub gist: Option<String>,
    /// Where this stands in a sequence. Going to an earlier one plays the animation backwards.
    pub position: usize,
    /// What a camera should keep in view, the main thing first.
    pub subjects: Vec<Item>,
    pub nodes: Vec<Node>,
    /// A node's outgoing edges go left to right in this order.
    pub edges: Vec<Edge>,
    /// A parent comes before its children.
    pub clusters: Vec<Cluster>,
    /// What each cluster stands for. Empty if they are only boxes.
    pub boxed: Vec<Item>,
    /// With this, the layout wraps to a room, whatever its style.
    pub packing: Option<Packing>,
    /// The names of the colours that nodes can have. The legend lists those in use.
    pub families: Vec<Family>,
    /// Drawn under the graph in exports.
    pub tables: Vec<Table>,
}

impl Diagram {
    pub fn gist(&self) -> &str {
        self.gist.as_deref().unwrap_or_else(|| crate::prose::first_sentences(&self.narration, 2))
    }
}

/// A named colour, such as a funclet's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Family {
    /// For programs that read an export.
    pub name: String,
    /// For people.
    pub label: String,
}

impl Family {
    /// The description may be empty.
    pub fn described(name: &str, description: &str) -> Self {
        let label = match description {
            "" => name.to_owned(),
            _ => format!("{name} ({description})"),
        };
        Self { name: name.to_owned(), label }
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub item: Item,
    pub kind: NodeKind,
    pub title: SmolStr,
    /// Positions in [`Diagram::families`]. With several, the header is striped.
    pub families: Few<usize>,
    pub chips: Few<Chip>,
    /// Shown after the chips.
    pub mask: Option<Mask>,
    pub body: Arc<Body>,
    pub tone: Option<Tone>,
    /// Shown on hover.
    pub detail: Option<Arc<str>>,
    /// A position in [`Diagram::clusters`]: the innermost box around this node.
    pub cluster: Option<usize>,
    pub hints: Hints,
}

/// What keeps a node in place from one step to the next.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub anchor: Option<Anchor>,
    pub family: Option<usize>,
    /// The widths of the most chips that the node will have.
    pub chips: Vec<f64>,
    /// Nodes to be laid out below, as if an edge came from each.
    pub hangs_from: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NodeKind {
    #[default]
    Block,
    /// A block that a pass added to steer control, such as a Flow block.
    Scaffold,
    /// Several blocks as one.
    Fold,
    /// Information that is not part of the graph.
    Card,
    /// A user's note.
    Callout,
    /// Something referred to but not shown or not defined.
    Absent,
    /// Something that has just been removed.
    Gone,
}

impl Node {
    pub fn new(item: Item, title: impl Into<SmolStr>) -> Self {
        Self::with_body(item, title.into(), Arc::default())
    }

    pub fn with_body(item: Item, title: SmolStr, body: Arc<Body>) -> Self {
        Self {
            item,
            kind: NodeKind::Block,
            title,
            families: Few::new(),
            chips: Few::new(),
            mask: None,
            body,
            tone: None,
            detail: None,
            cluster: None,
            hints: Hints::default(),
        }
    }

    pub fn with_lines(self, lines: Vec<Line>) -> Self {
        Self { body: Arc::new(Body::new(lines)), ..self }
    }

    /// Scaffolding is square, so that its colour is not the only cue.
    pub(crate) fn radius(&self) -> f64 {
        if self.kind == NodeKind::Scaffold { 0.0 } else { crate::measure::RADIUS }
    }

    /// The colour that stands for it. `None` if it has none of its own.
    pub(crate) fn ink(&self) -> Option<Ink> {
        let family = self.families.first().filter(|_| self.kind != NodeKind::Scaffold);
        family.map(|&family| Ink::Family(family))
    }

    pub(crate) fn opacity(&self) -> f64 {
        match (self.kind, self.tone) {
            (_, Some(Tone::Ghost)) => 0.5,
            // A reviewer still has to read it.
            (NodeKind::Gone, _) => 0.7,
            _ => 1.0,
        }
    }

    /// The tone of the ring around the node. Quiet tones show in chips alone.
    pub(crate) fn ring(&self) -> Option<Tone> {
        self.tone.filter(|&tone| crate::tone_sign(tone).is_some())
    }

    /// From too far to read them, the ring speaks for the lines too.
    pub(crate) fn distant_ring(&self) -> Option<Tone> {
        self.ring().or(self.body.tone)
    }
}

/// A short label. It is solid in a family's ink, tinted in a tone's, and bare text otherwise.
#[derive(Clone, Debug, PartialEq)]
pub struct Chip {
    pub text: SmolStr,
    pub ink: Ink,
}

impl Chip {
    const LIMIT: usize = 60;

    pub fn new(text: &str, ink: Ink) -> Self {
        Self { text: crate::text::shorten(text, Self::LIMIT).into(), ink }
    }
}

/// A line of a node's body.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub text: Arc<Text>,
    pub item: Option<Item>,
    /// A removed line is struck through.
    pub tone: Option<Tone>,
    /// Shown after the text.
    pub chips: Vec<Chip>,
    /// Shown on hover.
    pub detail: Option<Arc<str>>,
    /// The whole instruction, shown on hover before the detail.
    pub source: Option<Arc<str>>,
    pub flow: Flow,
    /// Room to keep for chips that will come.
    pub chip_room: f64,
}

/// How a line relates to the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flow {
    #[default]
    Start,
    /// More of the same instruction, indented on a row of its own.
    Continuation,
    /// More of the same instruction, on the same row if all its neighbours fit there too.
    Inline,
}

impl Line {
    pub fn new(text: Text) -> Self {
        // The default line would allocate a text of its own.
        Self {
            text: Arc::new(text),
            item: None,
            tone: None,
            chips: Vec::new(),
            detail: None,
            source: None,
            flow: Flow::Start,
            chip_room: 0.0,
        }
    }

    pub fn with_item(self, item: Item) -> Self {
        Self { item: Some(item), ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub item: Item,
    /// A position in [`Diagram::nodes`].
    pub from: usize,
    /// A position in [`Diagram::nodes`].
    pub to: usize,
    pub kind: &'static EdgeKind,
    /// Overrides the kind's ink.
    pub ink: Option<Ink>,
    /// Stacked beside the edge's start.
    pub chips: Few<Chip>,
    /// Shown below the chips. It is the token too, if the edge has one.
    pub mask: Option<Mask>,
    pub tone: Option<Tone>,
    /// Shown on hover.
    pub detail: Option<Arc<str>>,
    /// On arriving at this picture, a token of this ink travels along the edge.
    pub token: Option<Ink>,
    /// Room to keep for chips that will come.
    pub room: Size,
}

impl Edge {
    pub fn new(item: Item, from: usize, to: usize, kind: &'static EdgeKind) -> Self {
        Self {
            item,
            from,
            to,
            kind,
            ink: None,
            chips: Few::new(),
            mask: None,
            tone: None,
            detail: None,
            token: None,
            room: Size::ZERO,
        }
    }
}

/// How one kind of edge is named and stroked. Make each a `static`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EdgeKind {
    /// The SVG's `data-kind`, and the legend's word for it.
    pub name: &'static str,
    pub ink: Ink,
    pub width: f64,
    /// The lengths of a dash and of a gap.
    pub dash: Option<[f64; 2]>,
}

impl EdgeKind {
    pub const fn solid(name: &'static str, ink: Ink) -> Self {
        Self { name, ink, width: 1.4, dash: None }
    }

    pub const fn bold(name: &'static str, ink: Ink) -> Self {
        Self { width: 2.6, ..Self::solid(name, ink) }
    }

    pub const fn dashed(name: &'static str, ink: Ink) -> Self {
        Self { dash: Some([6.0, 4.0]), ..Self::solid(name, ink) }
    }

    pub const fn dotted(name: &'static str, ink: Ink) -> Self {
        Self { name, ink, width: 1.8, dash: Some([2.0, 3.0]) }
    }

    /// Whether edges of this kind are part of the graph, and not remarks on it.
    pub(crate) fn is_real(&self) -> bool {
        self.name != LEADER.name && self.name != GONE.name
    }
}

/// Ties a card or a callout to what it is about.
pub static LEADER: EdgeKind = EdgeKind { width: 1.2, ..EdgeKind::dotted("leader", Ink::Muted) };
pub static GONE: EdgeKind =
    EdgeKind { width: 1.2, ..EdgeKind::dotted("gone", Ink::Tone(Tone::Removed)) };
/// Replaces a plain stroke on an edge that closes a cycle.
pub(crate) static BACK: EdgeKind =
    EdgeKind { name: "back edge", ink: Ink::Back, width: 1.9, dash: Some([14.0, 3.0]) };

/// A titled box around nodes and other clusters.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cluster {
    pub title: String,
    /// A position in [`Diagram::clusters`].
    pub parent: Option<usize>,
    pub ink: Ink,
}

impl Cluster {
    pub fn heading(&self) -> std::borrow::Cow<'_, str> {
        crate::text::shorten(&self.title, Chip::LIMIT)
    }
}
