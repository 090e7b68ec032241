//! The overlay that shows where a GPU's threads part and join, and why.

use std::collections::BTreeMap;

use cfgscope_analysis::{Cause, Divergence, prose};
use cfgscope_annotations::{Annotations, Mark, Row, Subject, Table, Tone};
use cfgscope_ir::{BlockId, Function, ValueId};

/// A longer chain is shown by its two ends.
const MOST_LINKS: usize = 24;

pub(crate) fn annotate(function: &Function, selection: Option<Subject>) -> Annotations {
    let Some(divergence) = Divergence::of(function) else {
        return remark(
            "Divergence",
            "Nothing says that this function is for a GPU: it has no such target triple, calling convention or intrinsic.",
        );
    };
    let view = View { function, divergence };
    let mut annotations = selection.and_then(|it| view.selected(it)).unwrap_or_default();
    annotations
        .marks
        .extend(view.value_marks().chain(view.branch_marks()).chain(view.join_marks()));
    annotations.merge(view.branch_table());
    annotations
}

fn remark(title: &str, sentence: impl Into<String>) -> Annotations {
    let table = Table::new(title, &[], [Row::new([sentence])]);
    Annotations { tables: vec![table], ..Annotations::default() }
}

struct View<'a> {
    function: &'a Function,
    divergence: Divergence,
}

impl View<'_> {
    fn detail(&self, value: ValueId, cause: Cause) -> String {
        format!("Divergent: {}.", self.divergence.describe(self.function, (value, cause)))
    }

    /// Most values are divergent through their operands, which needs no label.
    fn value_marks(&self) -> impl Iterator<Item = Mark> {
        self.divergence.values().iter().filter_map(|&value| {
            let cause = self.divergence.cause(value)?;
            let mark = Mark::new(value, Tone::Divergent).detail(self.detail(value, cause));
            let is_plain = matches!(cause, Cause::Operand(_) | Cause::Stored(_));
            Some(if is_plain { mark } else { mark.label(cause.label()) })
        })
    }

    fn branch_marks(&self) -> Vec<Mark> {
        let mut marks = Vec::new();
        for block in self.function.blocks() {
            let Some(branch) = block.terminator() else { continue };
            let cause = self.divergence.cause(branch.id);
            if let Some(cause) = cause.filter(|_| self.divergence.is_divergent_branch(block.id)) {
                let detail = self.detail(branch.id, cause);
                marks.push(Mark::new(branch.id, Tone::Divergent).detail(detail.as_str()));
                marks.push(Mark::new(block.id, Tone::Divergent).label("divergent").detail(detail));
            } else if block.successors().len() > 1 {
                let detail = "All threads that are here together go the same way.";
                marks.push(Mark::new(branch.id, Tone::Info).label("uniform").detail(detail));
            }
        }
        let detail = "Some threads can leave the loop here while others go round again.";
        let exits = self.divergence.loop_exits().iter();
        marks.extend(
            exits.map(|it| Mark::new(*it, Tone::Divergent).label("divergent exit").detail(detail)),
        );
        marks
    }

    fn join_marks(&self) -> impl Iterator<Item = Mark> {
        let mut joins: BTreeMap<BlockId, Vec<BlockId>> = BTreeMap::new();
        for &branch in self.divergence.branches() {
            if let Some(join) = self.divergence.rejoin(branch) {
                joins.entry(join).or_default().push(branch);
            }
        }
        joins.into_iter().map(|(join, branches)| {
            let label = match branches[..] {
                [only] => format!("joins {}", self.function.show_block(only)),
                _ => format!("joins {} branches", branches.len()),
            };
            let branches = prose::blocks(self.function, branches);
            let detail = format!("The threads that parted in {branches} are together again here.");
            Mark::new(join, Tone::Info).label(label).detail(detail)
        })
    }

    fn branch_table(&self) -> Annotations {
        let title = format!("Divergent branches ({})", self.divergence.target().name());
        let row = |&block: &BlockId| {
            let join = self.divergence.rejoin(block).map(|it| self.function.show_block(it));
            Row::new([self.function.show_block(block), join.unwrap_or_else(|| "nowhere".into())])
                .about(block)
        };
        match self.divergence.branches() {
            [] => remark(&title, "None. The threads of a wave stay together."),
            branches => {
                let table = Table::new(title, &["Part in", "Join at"], branches.iter().map(row));
                Annotations { tables: vec![table], ..Annotations::default() }
            }
        }
    }

    /// `None` if the selection is not in this version of the function.
    fn selected(&self, subject: Subject) -> Option<Annotations> {
        let (function, divergence) = (self.function, &self.divergence);
        let block = subject.block(function)?;
        let value = match subject {
            Subject::Value(value) | Subject::PhiEntry { phi: value, .. } => Some(value),
            Subject::Block(_) | Subject::Edge(_) => divergence.branch(block),
        };
        if let Some(value) = value.filter(|it| divergence.is_divergent(*it)) {
            let title = format!("Why {} is divergent", divergence.name(function, value));
            return Some(self.chain(
                title,
                value,
                Some(block).filter(|it| divergence.branch(*it) == Some(value)),
            ));
        }
        if let Some(value) = value.filter(|it| function.value(*it).name.is_some()) {
            let sentence = "Uniform: all threads that are here together have the same value.";
            return Some(remark(&function.show_local(value), sentence));
        }
        let name = function.show_block(block);
        if let Some(branch) = divergence.decider(block) {
            let title = format!("Why only some threads may reach {name}");
            return Some(self.chain(title, branch.inst, Some(branch.block)));
        }
        let joined = divergence.branches().iter().find(|it| divergence.rejoin(**it) == Some(block));
        Some(match joined.and_then(|it| Some((*it, divergence.branch(*it)?))) {
            Some((from, branch)) => {
                self.chain(format!("Why threads join at {name}"), branch, Some(from))
            }
            None => remark(&name, "The threads of a wave come here together, and leave together."),
        })
    }

    /// `parted_in` is the block that `start` ends, if it is a branch.
    fn chain(&self, title: String, start: ValueId, parted_in: Option<BlockId>) -> Annotations {
        let links = Vec::from_iter(self.divergence.chain(start));
        let hidden = MOST_LINKS / 2..links.len().saturating_sub(MOST_LINKS / 2);
        let (mut marks, mut rows) = (Vec::new(), Vec::new());
        for (place, &(value, cause)) in links.iter().enumerate() {
            let (number, tone) = (place + 1, if place == 0 { Tone::Focus } else { Tone::Evidence });
            marks.push(Mark::new(value, tone).label(format!("why {number}")));
            if !hidden.contains(&place) {
                let words = self.divergence.describe(self.function, (value, cause));
                rows.push(Row::new([number.to_string(), words]).about(value));
            } else if place == hidden.start {
                rows.push(Row::new(["…".to_owned(), format!("{} more", hidden.len())]));
            }
        }
        let join = parted_in.and_then(|block| self.divergence.rejoin(block));
        marks.extend(join.map(|join| Mark::new(join, Tone::Evidence)));
        Annotations { marks, tables: vec![Table::new(title, &[], rows)], ..Annotations::default() }
    }
}
