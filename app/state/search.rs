//! Search over the blocks, values and text of the step on screen.

use std::sync::Arc;

use cfgscope_analysis::HandlerKind;
use cfgscope_annotations::Subject;
use cfgscope_diagram::{Diagram, Item};
use cfgscope_ir::{Function, demangle};
use cfgscope_scene::HandlerRow;
use rustc_hash::FxHashSet;

use super::{DrawnStep, Job, Workers};

#[derive(Default)]
pub(crate) struct Search {
    pub text: String,
    /// Handlers and blocks first, then definitions, then any other line, each in layout order.
    pub matches: Vec<Match>,
    /// The match that was last gone to.
    pub current: Option<usize>,
    /// Moves through the matches that wait until those are of the text and the step.
    strides: Vec<isize>,
    job: Job<(String, Arc<DrawnStep>), Vec<Match>>,
}

pub(crate) struct Match {
    pub item: Item,
    pub text: String,
}

impl Search {
    pub(super) fn set_text(&mut self, text: String) {
        (self.text, self.current, self.strides) = (text, None, Vec::new());
    }

    pub(super) fn step(&mut self, stride: isize) {
        self.strides.push(stride);
    }

    pub(super) fn choose(&mut self, index: usize) -> Option<Item> {
        let item = self.matches.get(index)?.item;
        self.current = Some(index);
        Some(item)
    }

    /// Makes the moves that were asked for, once [`Self::work`] has caught up. Gives where they end.
    pub(super) fn arrive(&mut self) -> Option<Item> {
        if self.job.is_running() || self.strides.is_empty() {
            return None;
        }
        let (strides, count) = (std::mem::take(&mut self.strides), self.matches.len() as isize);
        let moved = |at: Option<usize>, stride: isize| {
            at.map_or(
                Some(0),
                |at| Some((at as isize + stride).checked_rem_euclid(count)? as usize),
            )
        };
        self.choose(strides.into_iter().fold(self.current, moved)?)
    }

    pub(super) fn work(&mut self, drawn: Option<&Arc<DrawnStep>>, workers: &Workers) {
        if let Some(matches) = self.job.poll() {
            self.matches = matches.unwrap_or_default();
        }
        let Some(drawn) = drawn.filter(|_| !self.text.trim().is_empty()) else {
            (self.matches, self.job) = Default::default();
            return;
        };
        let is_same_step = |old: &DrawnStep| {
            Arc::ptr_eq(&old.request.prepared, &drawn.request.prepared)
                && old.request.step == drawn.request.step
        };
        if !self.job.is_running()
            && !self.job.key().is_some_and(|(text, old)| *text == self.text && is_same_step(old))
        {
            let (query, drawn) = (self.text.trim().to_lowercase(), drawn.clone());
            self.job.start((self.text.clone(), drawn.clone()), workers, move |_| {
                let diagram = drawn.picture().diagram();
                let Some(function) = drawn.function() else {
                    return Ok(in_diagram(diagram, &query));
                };
                let named = on_line(function, &drawn, &query).chain(among_handlers(&drawn, &query));
                Ok(in_function(function, diagram, &query, named))
            });
        }
    }

    #[cfg(test)]
    pub(super) fn is_running(&self) -> bool {
        self.job.is_running()
    }
}

/// For `server.cpp:63` or `:63`, the first instruction of that line in each block.
fn on_line(function: &Function, drawn: &DrawnStep, query: &str) -> impl Iterator<Item = Match> {
    let place = query.rsplit_once(':').and_then(|(name, line)| Some((name, line.parse().ok()?)));
    let files = drawn.source.iter().flat_map(|source| &source.map.files);
    let codes = files.filter_map(move |file| {
        let (name, line) = place?;
        let tail = format!("/{}", name.replace('\\', "/").trim_start_matches(['.', '/']));
        let path = format!("/{}/{}", file.file.directory, file.file.name).replace('\\', "/");
        let is_named = name.is_empty() || path.to_lowercase().ends_with(&tail);
        file.lines.get(&line).filter(|_| is_named)
    });
    codes.flat_map(|code| code.insts.chunk_by(|a, b| a.0 == b.0)).filter_map(|run| {
        let (block, id) = run[0];
        let inst = &function.block(block).insts[function.block(block).position(id)?];
        let text = format!("{}: {}", function.show_block(block), function.show_inst(inst));
        Some(Match { item: Subject::Value(id).into(), text })
    })
}

/// A handler's name counts from the start of a word, so that a letter or two do not find them all.
fn among_handlers(drawn: &DrawnStep, query: &str) -> impl Iterator<Item = Match> {
    let is_named = move |row: &&HandlerRow| {
        let label = row.label.to_lowercase();
        let starts_word = |at: usize| !label[..at].ends_with(char::is_alphanumeric);
        row.kind.is_some_and(|kind| kind != HandlerKind::Dispatch)
            && label.match_indices(query).any(|(at, _)| starts_word(at))
    };
    drawn.funclets.iter().filter(is_named).map(|row| {
        let line = row.source.as_ref().map(|it| format!(" · {it}")).unwrap_or_default();
        let text = format!("{} {}{line}", row.label, row.block);
        Match { item: Subject::Block(row.head).into(), text }
    })
}

/// What is `named` by its line or as a handler comes after what has the query as its whole name.
fn in_function(
    function: &Function,
    diagram: &Diagram,
    query: &str,
    named: impl Iterator<Item = Match>,
) -> Vec<Match> {
    let has = |text: &str| text.to_lowercase().contains(query);
    // The graph abridges its lines, and what it shows must be found too.
    let lines = diagram.nodes.iter().flat_map(|node| node.body.lines());
    let shown: FxHashSet<Item> =
        lines.filter(|line| has(line.text.as_str())).filter_map(|line| line.item).collect();
    // Lower ranks come first. A name that is the whole query beats one that only holds it.
    let rank = |name: &str, base: u8| {
        has(name).then(|| {
            base - u8::from(name[1..].eq_ignore_ascii_case(query.trim_start_matches('%'))) * 2
        })
    };
    let mut found: Vec<(u8, Subject, String)> = Vec::new();
    for block in function.blocks() {
        let name = function.show_block(block.id);
        found.extend(rank(&name, 2).map(|rank| (rank, block.id.into(), name)));
        for inst in &block.insts {
            let line = function.show_inst(inst);
            let defines = || {
                function
                    .value(inst.id)
                    .name
                    .as_ref()
                    .and_then(|_| rank(&function.show_local(inst.id), 3))
            };
            let calls = || {
                inst.callee_name()
                    .and_then(|name| demangle(name.as_str()))
                    .is_some_and(|name| has(&name))
            };
            if has(&line) || shown.contains(&Subject::Value(inst.id).into()) || calls() {
                found.push((defines().unwrap_or(4), inst.id.into(), line));
            }
        }
    }
    let found = found.into_iter().map(|(rank, it, text)| (rank, Match { item: it.into(), text }));
    let mut found = Vec::from_iter(named.map(|it| (2, it)).chain(found));
    found.sort_by_key(|(rank, _)| *rank);
    let mut seen = FxHashSet::default();
    found.into_iter().map(|(_, it)| it).filter(|it| seen.insert(it.item)).collect()
}

fn in_diagram(diagram: &Diagram, query: &str) -> Vec<Match> {
    let nodes = diagram.nodes.iter().filter(|node| node.title.to_lowercase().contains(query));
    nodes.map(|node| Match { item: node.item, text: node.title.to_string() }).collect()
}
