//! Control-flow analyses as annotations. They work on any function, broken or mid-pass too.

use cfgscope_analysis::{Cfg, Cycle, Cycles, Dominators, Regions, prose};
use cfgscope_annotations::{Annotations, Group, Mark, Row, Table, Tone};
use cfgscope_ir::{BlockId, Edge, Function};

use super::order::NodeGraph;
use super::shape::{Part, Shape, Shapes};

/// Nested if and loop boxes, around whatever has those shapes.
pub(crate) fn structure(function: &Function) -> Annotations {
    let shapes = Shapes::of(&Cfg::of(function)).all;
    let group_of = |shape: usize| shapes.len() - 1 - shape;
    let mut groups: Vec<_> =
        shapes.iter().rev().map(|shape| shape_group(function, shape)).collect();
    for (index, shape) in shapes.iter().enumerate() {
        for part in &shape.parts {
            match *part {
                Part::Block(block) => groups[group_of(index)].blocks.push(block),
                Part::Shape(inner) => groups[group_of(inner)].parent = Some(group_of(index)),
            }
        }
    }
    Annotations { groups, ..Annotations::default() }
}

fn shape_group(function: &Function, shape: &Shape) -> Group {
    let (word, clause, tone) =
        if shape.is_loop { ("loop", " while", Tone::Note) } else { ("if", "", Tone::Info) };
    let branch =
        function.block(shape.branch).terminator().filter(|it| it.opcode == cfgscope_ir::Opcode::Br);
    let label = match branch.and_then(|branch| branch.operands.first()) {
        Some(condition) => {
            let not = if shape.slot == 0 { "" } else { "not " };
            format!("{word}{clause} {not}{}", function.show_value(&condition.value, &condition.ty))
        }
        None => word.to_owned(),
    };
    Group { label, tone, parent: None, blocks: Vec::new() }
}

/// Every region but the top one, which is the whole function.
pub(crate) fn regions(function: &Function) -> Annotations {
    let regions = Regions::of(&Cfg::of(function));
    let (mut groups, mut rows) = (Vec::new(), Vec::new());
    for region in regions.all() {
        let Some(exit) = region.exit else { continue };
        let (from, to) = (function.show_block(region.entry), function.show_block(exit));
        let parent = region.parent.and_then(|parent| parent.index().checked_sub(1));
        let (label, blocks) = (format!("region {from} → {to}"), region.own_blocks.clone());
        groups.push(Group { label, tone: Tone::Info, parent, blocks });
        rows.push(Row::new([region.depth.to_string(), from, to]).about(region.entry));
    }
    let table =
        listing("Regions", &["Depth", "Entry", "Exit"], rows, "None but the whole function.");
    Annotations { marks: Vec::new(), groups, tables: vec![table] }
}

pub(crate) fn loops(function: &Function) -> Annotations {
    let cycles = Cycles::abridged(&Cfg::of(function));
    let (mut annotations, mut rows) = (Annotations::default(), Vec::new());
    for cycle in cycles.all() {
        let (kind, tone) = if cycle.is_reducible() {
            ("loop", Tone::Note)
        } else {
            ("irreducible cycle", Tone::Warning)
        };
        let name = format!("{kind} {}", function.show_block(cycle.header()));
        annotations.groups.push(Group {
            label: format!("{name}, depth {}", cycle.depth),
            tone,
            parent: cycle.parent.map(|parent| parent.index()),
            blocks: cycle.own_blocks.clone(),
        });
        annotations.marks.extend(cycle_marks(&cycles, cycle, &name));
        let (entries, exits) = (&cycle.entries, &cycle.exit_blocks);
        let lists = [
            block_list(function, entries, cycles.is_cut(entries)),
            block_list(function, &cycle.latches(), false),
            block_list(function, exits, cycles.is_cut(exits)),
        ];
        let row =
            Row::new(std::iter::once(cycle.depth.to_string()).chain(lists)).about(cycle.header());
        rows.push(if cycle.is_reducible() { row } else { row.tone(tone) });
    }
    let columns = ["Depth", "Entered at", "Latches", "Leaves to"];
    annotations.tables.push(listing("Loops and cycles", &columns, rows, "None."));
    annotations
}

/// The end of a list that is cut gives no count.
fn block_list(function: &Function, blocks: &[BlockId], is_cut: bool) -> String {
    const SHOWN_IF_CUT: usize = 5;
    let names = blocks.iter().map(|block| function.show_block(*block));
    if is_cut {
        prose::list(names.take(SHOWN_IF_CUT).chain(["others".to_owned()]))
    } else {
        prose::list(names)
    }
}

fn cycle_marks(cycles: &Cycles, cycle: &Cycle, name: &str) -> Vec<Mark> {
    let mark = |block, tone, label, role: &str| {
        Mark::new(block, tone).label(label).detail(format!("{role} the {name}."))
    };
    let mut marks = vec![mark(cycle.header(), Tone::Note, "header", "The header of")];
    if !cycle.is_reducible() {
        let least = if cycles.is_cut(&cycle.entries) { "at least " } else { "" };
        let role = format!("One of {least}{} ways into", cycle.entries.len());
        marks.extend(cycle.entries.iter().map(|entry| mark(*entry, Tone::Warning, "entry", &role)));
    }
    let latch = |block| mark(block, Tone::Info, "latch", "Branches back to the header of");
    marks.extend(cycle.latches().into_iter().map(latch));
    marks
}

/// The edges from inside a cycle to its header.
pub(crate) fn back_edges(function: &Function) -> Annotations {
    let cycles = Cycles::abridged(&Cfg::of(function));
    let (mut marks, mut rows) = (Vec::new(), Vec::new());
    for cycle in cycles.all() {
        let header = function.show_block(cycle.header());
        let (tone, detail) = match cycle.is_reducible() {
            true => (Tone::Focus, format!("It repeats the loop at {header}.")),
            false => (
                Tone::Warning,
                format!(
                    "It closes an irreducible cycle, in which {header} is only one of the entries."
                ),
            ),
        };
        for &edge @ Edge { from, .. } in &cycle.back_edges {
            marks.push(Mark::new(edge, tone).label("back edge").detail(detail.as_str()));
            rows.push(Row::new([function.show_block(from), header.clone()]).about(edge));
        }
    }
    Annotations {
        marks,
        groups: Vec::new(),
        tables: vec![listing("Back edges", &["From", "To"], rows, "None.")],
    }
}

/// Numbers the blocks in the order in which the structurizer would take them as they are: each
/// region's nodes in turn, with a subregion's in its place.
pub(crate) fn order(function: &Function) -> Annotations {
    let regions = Regions::of(&Cfg::of(function));
    let nodes_of = |region| NodeGraph::of(function, &regions, region).order().into_iter().rev();
    let mut pending: Vec<_> = regions.all().first().into_iter().flat_map(nodes_of).collect();
    let (mut marks, mut rows) = (Vec::new(), Vec::new());
    while let Some(node) = pending.pop() {
        if let Some(subregion) = node.subregion {
            pending.extend(nodes_of(&regions[subregion]));
        } else {
            let number = rows.len() + 1;
            marks.push(Mark::new(node.entry, Tone::Info).label(format!("#{number}")));
            rows.push(
                Row::new([number.to_string(), function.show_block(node.entry)]).about(node.entry),
            );
        }
    }
    Annotations {
        marks,
        groups: Vec::new(),
        tables: vec![Table::new("Node order", &["#", "Block"], rows)],
    }
}

pub(crate) fn dominators(function: &Function, selection: Option<BlockId>) -> Annotations {
    let words = TreeWords { title: "Dominators", prefix: "", paths: ["from the entry to", ""] };
    tree(function, &Dominators::of(&Cfg::of(function)), selection, &words)
}

pub(crate) fn post_dominators(function: &Function, selection: Option<BlockId>) -> Annotations {
    let words =
        TreeWords { title: "Post-dominators", prefix: "post-", paths: ["from", " to an exit"] };
    tree(function, &Dominators::post(&Cfg::of(function)), selection, &words)
}

struct TreeWords {
    title: &'static str,
    prefix: &'static str,
    /// What comes before and after a block's name in describing the paths that count.
    paths: [&'static str; 2],
}

/// The selection's ancestors and descendants or, without one, each block's parent.
fn tree(
    function: &Function,
    tree: &Dominators,
    selection: Option<BlockId>,
    words: &TreeWords,
) -> Annotations {
    let TreeWords { title, prefix, paths: [before, after] } = words;
    let name = |block| function.show_block(block);
    let Some(selected) = selection else {
        let links = tree.preorder().iter().filter_map(|block| Some((*block, tree.parent(*block)?)));
        let short = if prefix.is_empty() { "idom" } else { "ipdom" };
        let marks = links.map(|(block, parent)| {
            Mark::new(block, Tone::Info).label(format!("{short} {}", name(parent)))
        });
        let hint = Table::new(
            *title,
            &[],
            [Row::new([format!("Select a block to see all its {prefix}dominators.")])],
        );
        return Annotations { marks: marks.collect(), groups: Vec::new(), tables: vec![hint] };
    };
    let (mut marks, mut rows) = (vec![Mark::new(selected, Tone::Focus)], Vec::new());
    let detail = format!("Every path {before} {}{after} passes here.", name(selected));
    for (distance, block) in tree.ancestors(selected).enumerate().skip(1) {
        let label = format!("{}{prefix}dominator", if distance == 1 { "immediate " } else { "" });
        rows.push(Row::new([name(block), label.clone()]).about(block).tone(Tone::Evidence));
        marks.push(Mark::new(block, Tone::Evidence).label(label).detail(detail.as_str()));
    }
    let below =
        tree.preorder().iter().filter(|it| **it != selected && tree.dominates(selected, **it));
    marks.extend(
        below.map(|block| Mark::new(*block, Tone::Info).label(format!("{prefix}dominated"))),
    );
    let none = if tree.is_reachable(selected) {
        "None but the block itself."
    } else {
        "No path from the entry leads here."
    };
    let table = listing(&format!("{title} of {}", name(selected)), &[], rows, none);
    Annotations { marks, groups: Vec::new(), tables: vec![table] }
}

/// A table that says so if it is empty.
fn listing(title: &str, columns: &[&str], rows: Vec<Row>, if_empty: &str) -> Table {
    if rows.is_empty() {
        Table::new(title, &[], [Row::new([if_empty])])
    } else {
        Table::new(title, columns, rows)
    }
}
