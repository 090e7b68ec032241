//! The picture of an exercise. It shows what the learner has found and nothing more, and as much
//! code as can be read.

use std::sync::Arc;

use cfgscope_analysis::input_trace;
use cfgscope_annotations::{Annotations, Mark, Subject, Tone};
use cfgscope_basics::count;
use cfgscope_diagram::measure::{chip_width, is_readable};
use cfgscope_diagram::{
    Body, Chip, Diagram, Edge, EdgeKind, Hold, Ink, Item, Layout, Line, Node, NodeKind, Picture,
    Style, Text, Theme, layout_with_holds, text,
};
use cfgscope_ir::{Block, BlockId, Function, Inst, Opcode, Type};
use cfgscope_practice::Board;
use cfgscope_scene::{Detail, HandlerRow, Options, Room, Scene};
use cfgscope_trace::{Outcome, Step, Trace};
use kurbo::{Rect, Shape};

/// In other pictures it has the colour of the funclet that it returns to.
static CATCHRET: EdgeKind = EdgeKind::bold("catchret", Ink::Muted);

/// With more blocks than this, nothing fits a screen, and nothing is tried.
const FITTING_LIMIT: usize = 48;
const CHIP_COLUMNS: usize = 16;
const HOVER_LINES: usize = 16;

#[derive(Clone)]
pub(crate) struct BoardView {
    pub board: Board,
    /// The function at the start, whose arrangement is kept, and before the last right move.
    /// `None` if moves do not edit it.
    pub history: Option<[Function; 2]>,
    /// The key to the colours. Empty if they are not funclets'.
    pub funclets: Arc<[HandlerRow]>,
    /// Besides the board's own.
    pub marks: Vec<Mark>,
    /// Whether the briefest picture keeps the PHIs, and not the pads and catchrets.
    pub is_about_phis: bool,
    /// Rises from one picture to the next.
    pub position: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Brevity {
    Code,
    Compact,
    /// Only what the rules speak of.
    Gist,
    /// The same, wrapped into columns.
    Packed,
}

impl BoardView {
    /// The rows that give a function's funclets their colours.
    pub(crate) fn key_to(function: &Function) -> Arc<[HandlerRow]> {
        Scene::new(Arc::new(input_trace(function))).handler_rows(0).into()
    }

    /// What a funclet is called on a block, which is short and says nothing of its kind.
    pub(crate) fn chip(row: &HandlerRow) -> Chip {
        let name = if row.kind.is_none() { &row.label } else { &row.block };
        Chip::new(&text::shorten(name, CHIP_COLUMNS), row.ink)
    }

    /// The fullest picture that can be read in the room. If there is none, one to move around in.
    pub(crate) fn picture(&self, theme: Theme, room: Room) -> Picture {
        let scene = self.scene();
        let draw = |brevity| self.arranged(self.diagram(&scene, brevity, room), theme);
        let is_small = self.board.function.block_count() <= FITTING_LIMIT;
        let all = [Brevity::Code, Brevity::Compact, Brevity::Gist, Brevity::Packed];
        let mut pictures = all.into_iter().filter(|_| is_small).map(draw);
        let fitting = pictures.find(|it| is_readable(it.bounds().size(), room.size()));
        fitting.unwrap_or_else(|| draw(Brevity::Gist))
    }

    /// Its last step is the board, marked with what the last move changed.
    fn scene(&self) -> Scene {
        let now = &self.board.function;
        let first = input_trace(self.history.as_ref().map_or(now, |it| &it[0])).step(0).clone();
        let later = self.history.iter().flat_map(|[_, before]| [before, now]).map(|function| {
            Step { function: function.clone(), changes_ir: true, reason: first.reason.clone() }
        });
        let later = Vec::from_iter(later);
        Scene::new(Arc::new(Trace::new(first, later, Outcome::Finished)))
    }

    fn diagram(&self, scene: &Scene, brevity: Brevity, room: Room) -> Diagram {
        let marks = self.board.marks.iter().chain(&self.marks).cloned().collect();
        let options = Options {
            annotations: Arc::new(Annotations { marks, ..Annotations::default() }),
            compact: brevity != Brevity::Code,
            detail: Detail {
                room: (brevity == Brevity::Packed).then_some(room),
                ..Detail::default()
            },
            ..Options::default()
        };
        let drawn = scene.picture(usize::MAX, &options);
        let Diagram { mut nodes, mut edges, packing, .. } = drawn.diagram().clone();
        // The same room on every block keeps the layout still, and tells nothing.
        let chips = self.funclets.iter().map(Self::chip).chain([Chip::new("#10", Ink::Plain)]);
        let chip_room = chips.map(|chip| chip_width(&chip)).fold(0.0, f64::max);
        for node in &mut nodes {
            let Item::Subject(Subject::Block(block)) = node.item else { continue };
            self.recolor(node, block);
            (node.hints.family, node.hints.chips) = (Some(0), vec![chip_room]);
            if let Some((_, blocks)) = self.board.regions.iter().find(|it| it.0 == block) {
                let line = Text::new(&format!("region of {}", count(*blocks, "block")), Ink::Muted);
                (node.kind, node.body) =
                    (NodeKind::Fold, Arc::new(Body::new(vec![Line::new(line)])));
            } else if matches!(brevity, Brevity::Gist | Brevity::Packed) {
                self.abridge(node, self.board.function.block(block));
            }
        }
        for edge in edges.iter_mut().filter(|edge| edge.ink.is_some()) {
            (edge.kind, edge.ink) = (&CATCHRET, None);
        }
        Diagram { nodes, edges, packing, position: self.position, ..Diagram::default() }
    }

    /// Puts the learner's colours in place of the true ones.
    fn recolor(&self, node: &mut Node, block: BlockId) {
        let heads = self.board.colors.colors(block);
        let rows = || self.funclets.iter().filter(|row| heads.contains(&row.head));
        let family = |row: &HandlerRow| if let Ink::Family(it) = row.ink { Some(it) } else { None };
        node.families = match self.funclets.is_empty() {
            true => heads.iter().map(|_| 0).collect(),
            false => rows().filter_map(family).collect(),
        };
        let marks = node.chips.iter().filter(|chip| matches!(chip.ink, Ink::Tone(_))).cloned();
        node.chips = rows().map(Self::chip).chain(marks).collect();
        node.detail = None;
    }

    /// The rest is shown on hover.
    fn abridge(&self, node: &mut Node, block: &Block) {
        let function = &self.board.function;
        let is_of_phi = |line: &&Line| match line.item.and_then(Item::subject) {
            Some(Subject::Value(id)) => block.phis().any(|phi| phi.id == id),
            subject => matches!(subject, Some(Subject::PhiEntry { .. })),
        };
        let catchret = block.terminator().filter(|it| it.opcode == Opcode::CatchRet);
        node.body = Arc::new(Body::new(match self.is_about_phis {
            true => node.body.lines().iter().filter(is_of_phi).cloned().collect(),
            false => block.pad().into_iter().chain(catchret).map(|it| gist(function, it)).collect(),
        }));
        let code = block.insts.iter().filter(|inst| !inst.is_debug());
        let last = code.rev().take(HOVER_LINES).map(|inst| function.show_inst(inst));
        let mut lines = Vec::from_iter(last.map(|line| text::shorten(&line, 160).into_owned()));
        lines.reverse();
        node.detail = (!lines.is_empty()).then(|| lines.join("\n").into());
    }

    /// On a shuffled board, only the edges that have been marked look like back edges.
    fn arranged(&self, mut diagram: Diagram, theme: Theme) -> Picture {
        if !self.board.is_shuffled {
            return Picture::new(diagram, theme, Style::Lanes);
        }
        // A label would stand at the wrong end of an edge that is turned round.
        diagram.edges.iter_mut().for_each(|edge| edge.chips.retain(|chip| chip.ink != Ink::Muted));
        let mut layout = in_listed_order(&diagram);
        for (route, edge) in layout.edges.iter_mut().zip(&diagram.edges) {
            let is_marked =
                |mark: &Mark| mark.tone == Tone::Focus && edge.item == mark.subject.into();
            route.is_back = self.board.marks.iter().any(is_marked);
        }
        diagram.packing = None;
        Picture::arranged(diagram, theme, |_| Arc::new(layout))
    }
}

/// Places the nodes as if every edge ran down their list.
fn in_listed_order(diagram: &Diagram) -> Layout {
    let mut downward = diagram.clone();
    for edge in &mut downward.edges {
        (edge.from, edge.to) = (edge.from.min(edge.to), edge.from.max(edge.to));
    }
    for (index, node) in downward.nodes.iter_mut().enumerate() {
        let is_entered = downward.edges.iter().any(|it| it.to == index && it.from < index);
        node.hints.hangs_from = Vec::from_iter((index > 0 && !is_entered).then_some(0));
        node.hints.anchor = None;
    }
    let downward = downward.graph();
    let packed = (diagram.packing.as_ref())
        .and_then(|packing| Some(packing.routed(&diagram.graph(), packing.places(&downward)?)));
    if let Some(layout) = packed.filter(|layout| !is_tangled(diagram, layout)) {
        return layout;
    }
    // A lane is for edges to one block, and an edge that is turned round leads to another.
    let hold = |edge: &Edge| if edge.from > edge.to { Hold::Alone } else { Hold::Firm };
    let holds = Vec::from_iter(diagram.edges.iter().map(hold));
    let mut layout = layout_with_holds(&downward, &holds, Style::Lanes);
    for (route, _) in layout.edges.iter_mut().zip(holds).filter(|it| it.1 == Hold::Alone) {
        route.path = route.path.reverse_subpaths();
    }
    layout
}

/// Whether edges to different nodes share a stretch, as packed ones do where a way round is long.
fn is_tangled(diagram: &Diagram, layout: &Layout) -> bool {
    let stretches = diagram.edges.iter().zip(&layout.edges).flat_map(|(edge, route)| {
        let lines = route.path.segments().filter_map(|it| it.as_line());
        lines.map(|line| (edge.to, line.bounding_box()))
    });
    let stretches = Vec::from_iter(stretches);
    let lies_on = |a: Rect, b: Rect| a.overlaps(b) && a.intersect(b).size().max_side() > 0.0;
    stretches.iter().any(|a| stretches.iter().any(|b| a.0 != b.0 && lies_on(a.1, b.1)))
}

/// Such as `%cp = catchpad within %cs`, or `catchret from %cp`.
fn gist(function: &Function, inst: &Inst) -> Line {
    let (text, link) = match inst.opcode {
        Opcode::CatchRet => (Text::default(), " from "),
        _ => (
            Text::new(&function.show_local(inst.id), Ink::Value).with(" = ", Ink::Muted),
            " within ",
        ),
    };
    let token = inst.operand(0).map(|it| function.show_value(it, &Type::Token)).unwrap_or_default();
    let text = text.with(inst.opcode.word(), Ink::Keyword).with(link, Ink::Muted);
    Line::new(text.with(&token, Ink::Value)).with_item(Subject::Value(inst.id).into())
}
