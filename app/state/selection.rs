//! What there is to say about the selected block, edge or value.

use cfgscope_analysis::{Coloring, explain_colors};
use cfgscope_annotations::{Annotations, Mark, Row, Subject, Table};
use cfgscope_ir::{BlockId, Edge, Function};
use cfgscope_trace::{Step, Trace};

use super::drawn::DrawRequest;
use crate::view::{Focus, NamedFold, Names, Note};

/// How many of the steps that concern the selection are listed.
const HISTORY_LIMIT: usize = 200;
/// How many edges around a block a first focus reaches.
const FOCUS_RADIUS: usize = 2;

pub(crate) struct Details {
    pub title: String,
    /// A focus on its block, if the step has that.
    pub focus: Option<Focus>,
    /// The note on it, which may be empty.
    pub note: Option<Note>,
    pub tables: Vec<Table>,
    /// The steps that concern it, with their titles.
    pub history: Vec<(usize, String)>,
    /// The funclets, loops and regions around it, innermost first.
    pub folds: Vec<NamedFold>,
}

/// The details, and the marks that show them on the graph. `overlays` gives the foldable groups.
pub(super) fn describe(
    DrawRequest { prepared, step, appearance, is_selection_given, .. }: &DrawRequest,
    trace: &Trace,
    selection: Subject,
    overlays: &Annotations,
) -> (Details, Vec<Mark>) {
    let (names, step) = (prepared.names(trace, *step), trace.step(*step));
    let (function, reason) = (&step.function, &step.reason);
    let radius = appearance.focus.as_ref().map_or(FOCUS_RADIUS, |focus| focus.radius);
    let block = selection.block(function);
    let mut about = reason.explain(function, selection);
    if let (Subject::Block(_), Some(block)) = (selection, block)
        && has_funclets(function)
    {
        let mut colors = explain_colors(function, block, &Coloring::at(step));
        // Where a lesson points at one block, its paths would look like more of the same.
        if *is_selection_given {
            colors.marks.clear();
        }
        about.merge(colors);
    }
    about.tables.extend(
        block
            .into_iter()
            .flat_map(|_| links(function, selection))
            .filter(|table| !table.rows.is_empty()),
    );
    let concerns =
        |step: &Step| step.subjects().into_iter().any(|subject| is_part_of(subject, selection));
    let history =
        trace.steps().iter().enumerate().filter(|(_, step)| concerns(step)).take(HISTORY_LIMIT);
    let details = Details {
        title: title(function, selection).unwrap_or_else(|| "Not in this step".into()),
        focus: block.map(|block| Focus::on(names, block, radius)),
        note: appearance.note_on(names, selection),
        tables: about.tables,
        history: history.map(|(index, step)| (index, step.narration().title)).collect(),
        folds: block.map(|block| folds_around(names, step, block, overlays)).unwrap_or_default(),
    };
    (details, about.marks)
}

fn has_funclets(function: &Function) -> bool {
    function.global().outline().is_some_and(|outline| outline.funclets > 0)
}

fn is_part_of(subject: Subject, selection: Subject) -> bool {
    match (subject, selection) {
        (Subject::Edge(edge), Subject::Block(block)) => edge.from == block,
        (Subject::PhiEntry { phi, .. }, Subject::Value(value)) => phi == value,
        _ => subject == selection,
    }
}

fn title(function: &Function, selection: Subject) -> Option<String> {
    let block = function.show_block(selection.block(function)?);
    Some(match selection {
        Subject::Block(_) => format!("Block {block}"),
        Subject::Edge(edge) => {
            format!("Edge {block} → {}", function.show_block(function.target(edge)?))
        }
        Subject::Value(id) | Subject::PhiEntry { phi: id, .. } => match function.value(id).name {
            Some(_) => format!("Value {}", function.show_local(id)),
            None => format!("Instruction in {block}"),
        },
    })
}

/// Rows that lead away from the selection: along edges, or to uses.
fn links(function: &Function, selection: Subject) -> Vec<Table> {
    let row = |block: BlockId| Row::new([function.show_block(block)]).about(block);
    match selection {
        Subject::Block(id) => {
            let sources = function
                .blocks()
                .filter(|block| block.successors().contains(&id))
                .map(|block| row(block.id));
            let targets = function.block(id).successors().iter().copied().map(row);
            vec![Table::new("Comes from", &[], sources), Table::new("Goes to", &[], targets)]
        }
        Subject::Edge(edge @ Edge { from, .. }) => {
            vec![Table::new(
                "Ends",
                &[],
                [Some(from), function.target(edge)].into_iter().flatten().map(row),
            )]
        }
        Subject::Value(id) | Subject::PhiEntry { phi: id, .. } => {
            let users = function.insts().filter(|(_, inst)| inst.locals().any(|used| used == id));
            let rows = users.map(|(block, inst)| {
                Row::new([function.show_block(block), function.show_inst(inst)]).about(inst.id)
            });
            vec![Table::new("Uses", &[], rows)]
        }
    }
}

fn folds_around(
    names: Names<'_>,
    step: &Step,
    block: BlockId,
    overlays: &Annotations,
) -> Vec<NamedFold> {
    const LEVELS: usize = 4;
    let innermost = overlays.groups.iter().position(|group| group.blocks.contains(&block));
    let groups =
        std::iter::successors(innermost, |index| overlays.groups[*index].parent).take(LEVELS);
    let mut folds = Vec::from_iter(groups.map(|index| NamedFold::of_group(names, overlays, index)));
    if has_funclets(&step.function) {
        let coloring = Coloring::at(step);
        let heads = coloring.colors(block).iter().take(LEVELS);
        folds.extend(heads.map(|head| NamedFold::of_funclet(names, *head)));
    }
    folds.retain(|fold| fold.blocks.len() > 1);
    folds
}
