//! Block literals: each variable, the field that captures it, and the reads of that field.

use cfgscope_annotations::{Subject, Tone};
use cfgscope_diagram::{
    Chip, Cluster, Diagram, Edge, EdgeKind, Family, Ink, Item, LEADER, Line, Node, NodeKind, Text,
    text,
};
use cfgscope_ir::Function;
use cfgscope_symbols::captures::{
    self, ARRAY_NOTE, Capture, CaptureKind, Field, Literal, Proposal, Use,
};

use crate::title::title;

const COLUMNS: usize = 44;
/// How many instructions a node lists.
const LISTED: usize = 4;

static INVOKE: EdgeKind = EdgeKind::dotted("invoke", Ink::Edge);
static READ: EdgeKind = EdgeKind::solid("read", Ink::Edge);
/// By [`family`].
static FILLS: [EdgeKind; 4] = [
    EdgeKind::bold("copy", Ink::Family(0)),
    EdgeKind::solid("copy of a pointer", Ink::Family(1)),
    EdgeKind::dashed("address", Ink::Family(2)),
    EdgeKind::dotted("other", Ink::Family(3)),
];
const FAMILIES: [(&str, &str); 4] = [
    ("copied", "a snapshot"),
    ("pointer copied", "the pointee is shared"),
    ("by reference", "the variable is shared"),
    ("unknown", ""),
];

/// Draws `literals`, which are some or all of those that `function` makes. The lines that are
/// instructions of `function` carry their subjects.
pub fn captures_diagram(function: &Function, literals: &[Literal]) -> Diagram {
    let family = |(name, description): (&str, &str)| Family::described(name, description);
    let mut drawing = Drawing(Diagram {
        title: title(function.name()),
        caption: "Block captures".to_owned(),
        narration: narration(literals),
        families: FAMILIES.map(family).into(),
        ..Diagram::default()
    });
    literals.iter().for_each(|literal| drawing.literal(literal));
    if literals.is_empty() {
        drawing.card("No blocks", prose_lines(&absence(function)));
    }
    drawing.0
}

fn absence(function: &Function) -> String {
    let makers = captures::makers(function.module()).take(LISTED);
    let names: Vec<_> = makers.map(|maker| title(maker.name())).collect();
    let others = if names.is_empty() { "" } else { " Some that do: " };
    format!("This function makes no OpenCL or C block.{others}{}", names.join(", "))
}

fn narration(literals: &[Literal]) -> String {
    match literals {
        [] => String::new(),
        [literal] if literal.captures.is_empty() => "This block captures nothing, so its literal is only a header.".to_owned(),
        _ => "A block expression builds a struct, the literal, with a field for each variable that it uses. \
              Its body is a separate function, which is passed the literal and reads the fields."
            .to_owned(),
    }
}

fn family(capture: &Capture) -> usize {
    match capture.kind {
        CaptureKind::Copied => 0,
        CaptureKind::PointerCopied => 1,
        CaptureKind::ByReference => 2,
        _ => 3,
    }
}

struct Drawing(Diagram);

impl Drawing {
    fn literal(&mut self, literal: &Literal) {
        let title =
            format!("{} literal {}, {} bytes", literal.language.name(), literal.name, literal.size);
        let fields = self.cluster(title, Ink::Label);
        let body = self.cluster(format!("body @{}", literal.invoke), Ink::Muted);

        let names = literal.language.header().iter();
        let header = names
            .zip(&literal.header)
            .map(|(name, field)| field_line(field, &format!("{name:10}")));
        let header = self.node("header", header.collect(), Some(fields));
        let entry = self.node("invoke function", prose_lines("is passed the literal"), Some(body));
        let expression = self.node("^{ … }", prose_lines("the block expression"), None);
        self.edge(expression, header, &INVOKE);
        self.edge(header, entry, &INVOKE);

        literal.captures.iter().for_each(|capture| self.capture(capture, fields, body));
        if let Some(proposal) = &literal.proposal {
            let note = self.card("An array is copied", prose_lines(ARRAY_NOTE));
            self.0.nodes[note].tone = Some(Tone::Warning);

            let card = self.card("Arrays by reference", proposal_lines(literal, proposal));
            self.0.nodes[card].chips.push(Chip::new("proposal", Ink::Tone(Tone::Note)));
            self.edge(note, card, &LEADER);
        }
    }

    fn capture(&mut self, capture: &Capture, fields: usize, body: usize) {
        let (name, family) = (capture.name(), family(capture));
        let mut lines = instruction_lines(capture.fill.as_slice(), true);
        if !capture.later_writes.is_empty() {
            lines.push(Line::new(Text::new(
                "later, unseen by the block:",
                Ink::Tone(Tone::Warning),
            )));
            lines.extend(instruction_lines(&capture.later_writes, true));
        }
        let variable = self.node(&name, lines, None);

        let Field { index, ty, offset, .. } = &capture.field;
        let line =
            Text::new(&ty.to_string(), Ink::Type).with(&format!(" at byte {offset}"), Ink::Muted);
        let field = self.node(
            &format!("field {index}"),
            vec![Line::new(line.truncated(COLUMNS))],
            Some(fields),
        );
        let node = &mut self.0.nodes[field];
        node.families.push(family);
        node.chips.push(Chip::new(&capture.label(), Ink::Family(family)));
        node.detail = Some(capture.explanation().into());
        node.tone = capture.is_copied_array().then_some(Tone::Warning);
        self.edge(variable, field, &FILLS[family]);

        if !capture.reads.is_empty() {
            let reads = self.node(
                &format!("uses of {name}"),
                instruction_lines(&capture.reads, false),
                Some(body),
            );
            self.edge(field, reads, &READ);
        }
    }

    fn cluster(&mut self, title: String, ink: Ink) -> usize {
        self.0.clusters.push(Cluster { title, parent: None, ink });
        self.0.clusters.len() - 1
    }

    fn node(&mut self, title: &str, lines: Vec<Line>, cluster: Option<usize>) -> usize {
        let position = self.0.nodes.len();
        let node = Node::new(Item::Node(position), text::shorten(title, COLUMNS)).with_lines(lines);
        self.0.nodes.push(Node { cluster, ..node });
        position
    }

    fn card(&mut self, title: &str, lines: Vec<Line>) -> usize {
        let position = self.node(title, lines, None);
        self.0.nodes[position].kind = NodeKind::Card;
        position
    }

    fn edge(&mut self, from: usize, to: usize, kind: &'static EdgeKind) {
        self.0.edges.push(Edge::new(Item::Link(self.0.edges.len()), from, to, kind));
    }
}

fn prose_lines(prose: &str) -> Vec<Line> {
    text::wrap(prose, COLUMNS).iter().map(|line| Line::new(Text::new(line, Ink::Plain))).collect()
}

fn field_line(field: &Field, name: &str) -> Line {
    let text = Text::new(&format!("{} ", field.index), Ink::Muted).with(name, Ink::Plain);
    Line::new(text.with(&format!(" {}", field.ty), Ink::Type).truncated(COLUMNS))
}

fn proposal_lines(literal: &Literal, proposal: &Proposal) -> Vec<Line> {
    let width = literal
        .captures
        .iter()
        .map(|capture| text::columns(&capture.name()))
        .max()
        .unwrap_or(0)
        .min(16);
    let fields = proposal.fields.iter().map(|(position, field)| {
        let capture = &literal.captures[*position];
        let mut line = field_line(field, &format!("{:width$}", capture.name()));
        line.chips
            .extend(capture.is_copied_array().then(|| Chip::new("by reference", Ink::Family(2))));
        line
    });
    let sizes = format!(
        "Not what clang does. The literal would have {} bytes, and later writes would be seen.",
        proposal.size
    );
    fields.chain(prose_lines(&sizes)).collect()
}

/// Instructions in a few words each. Hover shows them in full.
fn instruction_lines(uses: &[Use], are_selectable: bool) -> Vec<Line> {
    let line = |it: &Use| Line {
        item: are_selectable.then_some(Subject::Value(it.inst).into()),
        detail: Some(it.text.as_str().into()),
        ..Line::new(Text::new(&it.gist, Ink::Plain).truncated(COLUMNS))
    };
    let more = (uses.len() > LISTED)
        .then(|| Line::new(Text::new(&format!("and {} more", uses.len() - LISTED), Ink::Muted)));
    uses.iter().take(LISTED).map(line).chain(more).collect()
}
