//! Functions with tangled loops that need no preparation, so that every block is the puzzle's own.

use cfgscope_analysis::{Cfg, Cycles, Regions};
use cfgscope_ir::Function;
use cfgscope_passes::structurize::in_orders;
use fastrand::Rng;

use super::{Level, below, chance, shuffle};

const PRELUDE: &str = "\
target triple = \"amdgcn-amd-amdhsa\"

declare i1 @ask()
declare void @work()

define void @practice() {
";

/// How far ahead a forward edge may lead.
const REACH: usize = 3;

/// What a level asks for.
struct Demands {
    /// Besides the entry and the exit.
    blocks: usize,
    loops: usize,
    back_edges: usize,
    /// The fewest nodes in the largest region.
    nodes: usize,
    most_regions: usize,
}

fn demands(level: Level) -> Demands {
    match level {
        Level::Easy => Demands { blocks: 4, loops: 1, back_edges: 1, nodes: 4, most_regions: 1 },
        Level::Medium => Demands { blocks: 6, loops: 1, back_edges: 2, nodes: 5, most_regions: 2 },
        Level::Hard => Demands { blocks: 10, loops: 2, back_edges: 3, nodes: 6, most_regions: 3 },
    }
}

pub(super) fn draw(rng: &mut Rng, level: Level) -> Option<String> {
    let count = demands(level).blocks;
    let graph = Vec::from_iter((0..count).map(|block| successors(rng, block, count)));
    let is_entered = |block: usize| graph[..block].iter().any(|it| it.contains(&block));
    let back_edges = (0..count).filter(|&block| graph[block].iter().any(|to| *to <= block));
    if !(1..count).all(is_entered) || back_edges.count() != demands(level).back_edges {
        return None;
    }

    // Neither the names nor the layout may tell the order.
    let mut names = Vec::from_iter(('a'..).take(count).map(String::from));
    shuffle(rng, &mut names);
    names.push("done".to_owned());
    let mut blocks = Vec::from_iter(graph.iter().zip(&names).map(|(successors, name)| {
        let labels = Vec::from_iter(successors.iter().map(|to| format!("label %{}", names[*to])));
        let code = match successors.len() {
            1 => "call void @work()\n  br".to_owned(),
            _ => format!("%{name}.if = call i1 @ask()\n  br i1 %{name}.if,"),
        };
        format!("{name}:\n  {code} {}\n\n", labels.join(", "))
    }));
    blocks.sort();
    let (first, blocks) = (&names[0], blocks.concat());
    Some(format!("{PRELUDE}entry:\n  br label %{first}\n\n{blocks}done:\n  ret void\n}}\n"))
}

/// One of them lies ahead, so every block reaches the exit, which is block `count`.
fn successors(rng: &mut Rng, block: usize, count: usize) -> Vec<usize> {
    let ahead = |rng: &mut Rng| count.min(block + 1 + below(rng, REACH));
    let first = if chance(rng, 60) { block + 1 } else { ahead(rng) };
    let second = match below(rng, 10) {
        0..3 if block > 0 => below(rng, block),
        0..8 => ahead(rng),
        _ => first,
    };
    let mut both = vec![first, second];
    both.dedup();
    shuffle(rng, &mut both);
    both
}

pub(super) fn suits(function: &Function, level: Level) -> bool {
    let (cfg, demands) = (Cfg::of(function), demands(level));
    let cycles = Cycles::of(&cfg);
    let is_prepared = cycles.all().iter().all(|it| it.is_reducible() && it.exit_blocks.len() == 1);
    if !is_prepared || cycles.all().len() < demands.loops {
        return false;
    }
    let regions = Regions::of(&cfg);
    let inner = regions.all().iter().filter(|region| region.exit.is_some());
    let sizes = Vec::from_iter(inner.map(|it| it.own_blocks.len() + it.children.len()));
    sizes.len() <= demands.most_regions
        && sizes.iter().any(|size| *size >= demands.nodes)
        && needs_flow_block(function)
}

/// A plain ring, for one, is structured already, and the pass would have nothing to show.
fn needs_flow_block(function: &Function) -> bool {
    in_orders(function, &[]).is_ok_and(|wired| wired.block_count() > function.block_count())
}
