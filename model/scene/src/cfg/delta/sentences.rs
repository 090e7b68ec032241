//! What a panel shows, in a sentence on its blocks and edges and one on its instructions.

use cfgscope_analysis::prose::list;
use cfgscope_annotations::Tone;
use cfgscope_basics::count;
use cfgscope_ir::{BlockId, Inst, Opcode};

use super::Delta;
use super::difference::{ChangedBlock, Event, Fate};
use super::panel::Share;

/// The most clauses in a sentence.
const CLAUSES: usize = 3;

impl Delta<'_> {
    /// Such as "Of 67 blocks, 2 are new and 3 changed."
    pub(super) fn summary(&self) -> String {
        let difference = &self.difference;
        if difference.is_empty() {
            return "Nothing changed, unless in names, order or debug information.".into();
        }
        let blocks = |tone| difference.blocks.iter().filter(|it| it.fate.tone() == tone).count();
        let words =
            [(Tone::Added, "added"), (Tone::Removed, "removed"), (Tone::Changed, "changed")];
        let counts =
            words.into_iter().map(|(tone, word)| (blocks(tone), word)).filter(|it| it.0 > 0);
        let counts = counts.enumerate().map(|(at, (number, word))| match at {
            0 => format!("{} {word}", count(number, "block")),
            _ => format!("{number} {word}"),
        });
        let counts =
            if difference.blocks.is_empty() { "No block changed".into() } else { list(counts) };
        let [before, after] = [&difference.before, &difference.after].map(|it| it.block_count());
        let mut summary = match before == after {
            true => format!("{counts}, of {after}."),
            false => format!("{counts}: from {} to {after}.", count(before, "block")),
        };
        if let outside @ 1.. =
            difference.blocks.iter().filter(|it| !self.is_in_focus(it.id)).count()
        {
            summary += &format!(" The focus leaves out {outside} of them.");
        }
        summary
    }

    pub(super) fn sentences(&self, share: &Share) -> String {
        let blocks = Vec::from_iter(share.blocks.iter().map(|&it| &self.difference.blocks[it]));
        if blocks.is_empty() {
            let from = share.links.first().map(|&it| self.graph.links[it].edge.from);
            return from.map_or_else(String::new, |it| {
                format!("More edges from {}.", self.difference.name(it))
            });
        }
        let mut shape = self.block_clauses(&blocks);
        shape.extend(self.edge_clauses(share));
        let mut code = self.move_clauses(&blocks);
        code.extend(self.line_clause(&blocks));
        let sentences =
            [shape, code].into_iter().filter(|clauses| !clauses.is_empty()).map(sentence);
        sentences.collect::<Vec<_>>().join(" ")
    }

    fn names(&self, blocks: impl IntoIterator<Item = BlockId>) -> String {
        let mut blocks = Vec::from_iter(blocks);
        blocks.dedup();
        match blocks.len() {
            ..=4 => list(blocks.into_iter().map(|block| self.difference.name(block))),
            many => count(many, "block"),
        }
    }

    fn block_clauses(&self, blocks: &[&ChangedBlock]) -> Vec<String> {
        let name = |block| self.difference.name(block);
        // What is said of one block, and of several.
        let predicates = blocks.iter().filter_map(|block| {
            let both = |one: &str, many: &str| (one.to_owned(), many.to_owned());
            let predicate = match block.fate {
                Fate::Edited => return None,
                Fate::Added => self.role(block.id),
                Fate::Removed if self.was_empty(block) => {
                    both("only branched on, and is gone", "only branched on, and are gone")
                }
                Fate::Removed if self.is_bypassed(block.id) => {
                    both("is bypassed, and gone", "are bypassed, and gone")
                }
                Fate::Removed => both("is gone", "are gone"),
                Fate::CloneOf(other) => {
                    both(&format!("is a clone of {}", name(other)), "are clones")
                }
                Fate::SplitFrom(other) => {
                    both(&format!("is split from {}", name(other)), "are split off")
                }
                Fate::MergedInto(other) => {
                    let into = format!("merged into {}", name(other));
                    (format!("is {into}"), format!("are {into}"))
                }
            };
            Some((predicate.1, (block.id, predicate.0)))
        });
        let clause = |(many, members): (String, Vec<(BlockId, String)>)| match &members[..] {
            [(block, one)] => format!("{} {one}", name(*block)),
            _ => format!("{} {many}", self.names(members.iter().map(|it| it.0))),
        };
        grouped(predicates).into_iter().map(clause).collect()
    }

    /// Whether an edge that led to it now leads to where it led.
    fn is_bypassed(&self, block: BlockId) -> bool {
        let graph = &self.graph;
        let mut siblings = graph.links_to(block).flat_map(|link| graph.links_from(link.edge.from));
        siblings
            .any(|it| it.was == Some(block) && graph.links_from(block).any(|old| old.to == it.to))
    }

    fn was_empty(&self, block: &ChangedBlock) -> bool {
        matches!(&block.rows[..], [only] if only.inst.successors().len() == 1 && only.inst.operands.is_empty())
    }

    /// What a new block is for, as far as the graph tells.
    fn role(&self, block: BlockId) -> (String, String) {
        let (graph, cycles) = (&self.graph, &self.graph.cycles);
        let sources = Vec::from_iter(graph.links_to(block).map(|link| link.edge.from));
        let ([link], false) = (&Vec::from_iter(graph.links_from(block))[..], sources.is_empty())
        else {
            return ("is new".into(), "are new".into());
        };
        let header = |inside| cycles.innermost(inside).map(|it| cycles.all()[it.index()].header());
        let of_loop = |role: &str, header| {
            let name = self.difference.name(header);
            (
                format!("is a new {role} of the loop at {name}"),
                format!("are new {role}s of the loop at {name}"),
            )
        };
        let is_only_entry =
            graph.links_to(link.to).filter(|it| !it.is_gone() && !graph.is_back(it)).count() == 1;
        let has_left = |&source: &BlockId| {
            cycles.innermost(source).is_some_and(|it| !cycles.contains(it, block))
        };
        match header(sources[0]) {
            _ if graph.is_back(link) && !sources.iter().all(has_left) => of_loop("latch", link.to),
            _ if header(link.to) == Some(link.to) && is_only_entry && !graph.is_back(link) => {
                of_loop("preheader", link.to)
            }
            Some(header) if sources.iter().all(has_left) => of_loop("exit", header),
            _ => {
                let (from, to) = (self.names(sources), self.difference.name(link.to));
                (format!("is new, on the way from {from} to {to}"), "are new".into())
            }
        }
    }

    /// The changed edges that no new or lost block explains.
    fn edge_clauses(&self, share: &Share) -> Vec<String> {
        let is_kept = |block| self.difference.fate(block).is_none_or(|fate| fate == Fate::Edited);
        let name = |block| self.difference.name(block);
        let links = || share.links.iter().map(|&index| &self.graph.links[index]);
        let is_reshaped =
            |from| self.graph.links_from(from).any(|link| link.tone.is_some() && !is_kept(link.to));
        let predicates = links()
            .filter(|it| is_kept(it.edge.from) && !is_reshaped(it.edge.from))
            .filter_map(|link| {
                let is_replaced =
                    || links().any(|it| it.edge.from == link.edge.from && it.was == Some(link.to));
                let to = name(link.to);
                let words = match (link.tone?, link.was) {
                    (Tone::Removed, _) if is_replaced() => return None,
                    (Tone::Removed, _) => ("no longer lead", format!("to {to}")),
                    (Tone::Added, _) => ("now lead", format!("to {to}")),
                    (_, Some(was)) => ("now lead", format!("to {to} instead of {}", name(was))),
                    (_, None) => ("take", "its edges on other conditions".into()),
                };
                Some((words, link.edge.from))
            });
        let clause = |((verb, rest), mut sources): ((&str, String), Vec<BlockId>)| {
            sources.dedup();
            match sources.len() {
                1 => format!("{} {verb}s {rest}", name(sources[0])),
                _ => format!(
                    "{} {verb} {}",
                    self.names(sources),
                    rest.replace("its edges", "their edges")
                ),
            }
        };
        grouped(predicates).into_iter().map(clause).collect()
    }

    fn move_clauses(&self, blocks: &[&ChangedBlock]) -> Vec<String> {
        let arrivals = blocks.iter().flat_map(|block| {
            block.rows.iter().filter_map(|row| match row.event {
                Event::CameFrom(from) if !self.difference.is_straight_on(from, block.id) => {
                    Some((block.id, (from, &*row.inst)))
                }
                _ => None,
            })
        });
        let cycles = &self.graph.cycles;
        let clause = |(to, moved): (BlockId, Vec<(BlockId, &Inst)>)| {
            let what = instructions(moved.iter().map(|it| it.1));
            let mut sources = Vec::from_iter(moved.iter().map(|it| it.0));
            sources.sort_unstable();
            let has_left =
                |&from: &BlockId| cycles.innermost(from).is_some_and(|it| !cycles.contains(it, to));
            let way = if sources.iter().all(has_left) { "out of a loop, " } else { "" };
            match sources.iter().all(|&from| from == to) {
                true => format!("{what} moved within {}", self.difference.name(to)),
                false => format!(
                    "{what} moved {way}from {} to {}",
                    self.names(sources),
                    self.difference.name(to)
                ),
            }
        };
        grouped(arrivals).into_iter().map(clause).collect()
    }

    /// Counts what happened in the blocks that were there and still are. Branches have been told.
    fn line_clause(&self, blocks: &[&ChangedBlock]) -> Option<String> {
        let rows = blocks.iter().filter(|block| block.fate == Fate::Edited).flat_map(|block| {
            block.rows.iter().filter_map(|row| {
                let verb = match (row.event, &row.was) {
                    (Event::Added | Event::Removed, _) if row.inst.opcode == Opcode::Br => {
                        return None;
                    }
                    (Event::Added, _) => "added",
                    (Event::Removed, _) => "removed",
                    (Event::WentTo(_), _) | (_, None) => return None,
                    (_, Some(was)) if was.successors() != row.inst.successors() => return None,
                    (_, Some(_)) => "changed",
                };
                Some((verb, (block.id, &*row.inst)))
            })
        });
        let mut groups = grouped(rows);
        groups.sort_by_key(|(verb, _)| {
            ["removed", "added", "changed"].iter().position(|it| it == verb)
        });
        let mut places = Vec::from_iter(groups.iter().flat_map(|it| &it.1).map(|it| it.0));
        places.sort_by_key(|&block| self.difference.position(block));
        let counts = groups
            .iter()
            .map(|(verb, rows)| format!("{} {verb}", instructions(rows.iter().map(|it| it.1))));
        (!groups.is_empty())
            .then(|| format!("{} in {}", Vec::from_iter(counts).join(", "), self.names(places)))
    }
}

/// `2 loads` or `2 loads and 1 phi`, and `7 instructions` if they are of more kinds.
fn instructions<'a>(insts: impl Iterator<Item = &'a Inst>) -> String {
    let noun = |inst: &Inst| match inst.opcode {
        Opcode::Br => "branch",
        Opcode::Unknown => "instruction",
        opcode => opcode.word(),
    };
    let kinds = grouped(insts.map(|inst| (noun(inst), ())));
    match kinds.len() {
        ..=2 => list(kinds.iter().map(|(noun, all)| count(all.len(), noun))),
        _ => count(kinds.iter().map(|it| it.1.len()).sum(), "instruction"),
    }
}

fn sentence(mut clauses: Vec<String>) -> String {
    if clauses.len() > CLAUSES {
        clauses.truncate(CLAUSES);
        clauses.push("and more".into());
    }
    clauses.join("; ") + "."
}

/// Values by key, with the keys in the order in which they first come. There are few keys.
fn grouped<K: PartialEq, V>(pairs: impl Iterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|group| group.0 == key) {
            Some(group) => group.1.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}
