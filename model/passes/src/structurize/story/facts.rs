//! The pass's state at a step: the current region, its order and its records.

use cfgscope_annotations::{Annotations, Group, Mark, Row, Table, Tone};
use cfgscope_ir::{BlockId, Edge, Function};
use rustc_hash::FxHashSet;

use super::condition::Speller;
use super::{Act, Preparation};
use crate::structurize::region::{Decision, Link, Plan};

pub(super) fn preparation(preparation: &Preparation) -> Annotations {
    let (blocks, label) = match preparation {
        Preparation::FixIrreducible { entries, .. } => (&entries[..], "was an entry"),
        Preparation::UnifyLoopExits { exits, .. } => (&exits[..], "was an exit block"),
        Preparation::KeepLoopExits { exits, .. } => (&exits[..], "exit block"),
        Preparation::UnifyExits { returns, .. } => (&returns[..], "returned"),
        Preparation::LowerSwitch { .. } | Preparation::OpenEndlessLoop { .. } => (&[][..], ""),
    };
    let marks = blocks.iter().map(|block| Mark::new(*block, Tone::Evidence).label(label)).collect();
    Annotations { marks, ..Annotations::default() }
}

pub(super) fn region(speller: &Speller<'_>, plan: &Plan, act: &Act) -> Annotations {
    let function = speller.function;
    let number = |(position, block): (usize, BlockId)| {
        Mark::new(block, Tone::Info).label(format!("#{}", position + 1))
    };
    let mut marks: Vec<_> =
        plan.nodes.iter().map(|node| node.entry).enumerate().map(number).collect();
    marks.push(Mark::new(plan.exit, Tone::Info).label("exit"));
    let mut tables = vec![order_table(function, plan, act)];
    match act {
        Act::Order => {}
        Act::Classify => {
            marks.extend(plan.back_links().flat_map(|link| back_edge_marks(function, plan, link)));
            tables.extend(back_edge_table(function, plan));
        }
        Act::Predicates { .. } => {
            let links = plan.notes[..plan.nodes.len()].iter().flat_map(|it| &it.forward_links);
            for link in links.filter(|link| link.test.value.as_local().is_some()) {
                let mark = |edge| Mark::new(edge, Tone::Evidence).label(speller.test(&link.test));
                marks.extend(edges(function, plan, link).map(mark));
            }
            tables.extend(record_table(speller, plan));
        }
        _ => tables.extend(record_table(speller, plan)),
    }
    Annotations { marks, groups: groups(function, plan), tables }
}

fn order_table(function: &Function, plan: &Plan, act: &Act) -> Table {
    let rows = plan.nodes.iter().enumerate().map(|(position, node)| {
        let kind = if node.subregion.is_some() { " (region)" } else { "" };
        let mut cells = vec![(position + 1).to_string(), function.show_block(node.entry) + kind];
        let today = plan.order_today.as_ref().map(|order| order[position]);
        cells.extend(today.map(|block| function.show_block(block)));
        let tone = match act {
            Act::Wire { wired, .. } if position + 1 == *wired => Tone::Focus,
            Act::Wire { wired, .. } if position >= *wired => Tone::Ghost,
            _ if today.is_some_and(|block| block != node.entry) => Tone::Warning,
            _ => Tone::Info,
        };
        Row::new(cells).about(node.entry).tone(tone)
    });
    match plan.order_today {
        Some(_) => Table::new("Node order (reconstruction)", &["#", "In 2017", "Today"], rows),
        None => Table::new("Node order", &["#", "Node"], rows),
    }
}

/// The edges of a link that is still as in the input.
fn edges<'a>(function: &'a Function, plan: &'a Plan, link: &'a Link) -> impl Iterator<Item = Edge> {
    let slots = move |&from| {
        (0..function.block(from).successors().len()).map(move |slot| Edge { from, slot })
    };
    let leaving = plan.notes[link.from].exiting.iter().flat_map(slots);
    leaving.filter(move |edge| function.target(*edge) == Some(plan.block(link.to)))
}

fn verdict(link: &Link) -> (&'static str, Tone) {
    if link.is_mistaken {
        ("taken for a back edge", Tone::Error)
    } else {
        ("back edge", Tone::Focus)
    }
}

fn back_edge_marks<'a>(
    function: &'a Function,
    plan: &'a Plan,
    link: &'a Link,
) -> impl Iterator<Item = Mark> {
    let (label, tone) = verdict(link);
    let detail =
        format!("It leads from node {} to node {} of the order.", link.from + 1, link.to + 1);
    edges(function, plan, link)
        .map(move |edge| Mark::new(edge, tone).label(label).detail(detail.as_str()))
}

fn back_edge_table(function: &Function, plan: &Plan) -> Option<Table> {
    plan.back_links().next()?;
    let rows = plan.back_links().map(|link| {
        let ((from, to), (label, tone)) = (plan.ends(link), verdict(link));
        let edge = format!("{} → {}", function.show_block(from), function.show_block(to));
        Row::new([edge, label.to_owned()]).about(from).tone(tone)
    });
    Some(Table::new("Back edges", &[], rows))
}

fn record_table(speller: &Speller<'_>, plan: &Plan) -> Option<Table> {
    plan.decisions().next()?;
    let name = |position| speller.function.show_block(plan.block(position));
    let rows = plan.decisions().flat_map(|decision| {
        plan.records(decision).iter().map(move |record| {
            let question = match decision {
                Decision::Enter(node) => format!("go to {}", name(node)),
                Decision::Leave(header) => format!("leave loop {}", name(header)),
            };
            let answer =
                speller.test(&record.test) + if record.is_shortcut { " (else)" } else { "" };
            Row::new([question, name(record.at), answer]).about(plan.block(record.at))
        })
    });
    Some(Table::new("Predicates", &["Whether to", "Recorded at", "Value"], rows))
}

/// A box around the region as it now is, and one around each of its finished subregions.
fn groups(function: &Function, plan: &Plan) -> Vec<Group> {
    let label = format!(
        "region {} → {}",
        function.show_block(plan.entry()),
        function.show_block(plan.exit)
    );
    let wired = plan.skeleton.get().into_iter().flat_map(|skeleton| &skeleton.points);
    let flow_blocks = wired.filter(|point| point.node.is_none()).map(|point| point.block);
    let own_nodes =
        plan.nodes.iter().filter(|node| node.subregion.is_none()).map(|node| node.entry);
    let blocks: Vec<_> = own_nodes.chain(flow_blocks.filter(|it| function.contains(*it))).collect();

    let entries = plan.nodes.iter().map(|node| node.entry);
    let mut seen: FxHashSet<_> = entries.chain(blocks.iter().copied()).chain([plan.exit]).collect();
    let mut groups = vec![Group { label, tone: Tone::Note, parent: None, blocks }];
    for node in plan.nodes.iter().filter(|node| node.subregion.is_some()) {
        let (mut blocks, mut searched) = (vec![node.entry], 0);
        while let Some(&block) = blocks.get(searched) {
            blocks.extend(function.block(block).successors().iter().filter(|it| seen.insert(**it)));
            searched += 1;
        }
        groups.push(Group {
            label: "finished".to_owned(),
            tone: Tone::Info,
            parent: Some(0),
            blocks,
        });
    }
    groups
}
