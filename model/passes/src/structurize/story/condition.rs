//! Says when an original edge is taken, in terms of the original branches.

use std::collections::BTreeSet;

use cfgscope_ir::{BlockId, Function, Type, Value, ValueId};
use rustc_hash::FxHashMap;

use super::Rewrite;
use crate::structurize::editor::Test;
use crate::structurize::region::{Link, Plan};

/// The most alternatives that a condition spells out, and the most parts in each.
const MOST_WAYS: usize = 4;
const MOST_PARTS: usize = 5;
/// More alternatives than this are not worth trying to simplify.
const MOST_TO_SIMPLIFY: usize = 32;

/// Spells conditions as they read at one step: a comparison that has been flipped since the
/// condition was noted now means the opposite.
pub(super) struct Speller<'a> {
    pub function: &'a Function,
    rewrites: FxHashMap<ValueId, &'a Rewrite>,
}

impl<'a> Speller<'a> {
    pub(super) fn new(function: &'a Function, rewrites: &'a [(ValueId, Rewrite)]) -> Self {
        Self { function, rewrites: rewrites.iter().map(|(id, rewrite)| (*id, rewrite)).collect() }
    }

    fn rewrite(&self, value: &Value) -> Option<&Rewrite> {
        self.rewrites.get(&value.as_local()?).copied()
    }

    /// Says what has become of a condition, if it is not as it was.
    pub(super) fn fate(&self, condition: &Value) -> Option<String> {
        let show = |value| self.function.show_value(value, &Type::BOOL);
        Some(match self.rewrite(condition)? {
            Rewrite::Flipped => format!("{} has since been flipped", show(condition)),
            Rewrite::FoldedInto(new) => format!("{} has become {}", show(condition), show(new)),
        })
    }

    /// `%a`, `not %a`, `true` or `false`.
    pub(super) fn test(&self, test: &Test) -> String {
        let is_flipped = matches!(self.rewrite(&test.value), Some(Rewrite::Flipped));
        let not = if test.is_negated == is_flipped { "" } else { "not " };
        format!("{not}{}", self.function.show_value(&test.value, &Type::BOOL))
    }

    /// `if %a and not %b`, `always` or `never`.
    pub(super) fn condition(&self, condition: &Condition) -> String {
        let part = |part: &Part| match part {
            Part::Holds(test) => self.test(test),
            Part::Ran(block) => format!("{} ran", self.function.show_block(*block)),
        };
        let way = |way: &Vec<Part>| way.iter().map(part).collect::<Vec<_>>().join(" and ");
        let mut ways: Vec<_> = condition.ways.iter().take(MOST_WAYS).map(way).collect();
        if let more @ 1.. = condition.ways.len() - ways.len() {
            ways.push(format!("one of {} other ways is taken", more + 1));
            ways.remove(MOST_WAYS - 1);
        }
        match &ways[..] {
            [] => "never".to_owned(),
            [only] if only.is_empty() => "always".to_owned(),
            _ => format!("if {}", ways.join(", or if ")),
        }
    }
}

#[derive(Clone, PartialEq)]
enum Part {
    Holds(Test),
    /// Stands for a condition that is too long to spell out.
    Ran(BlockId),
}

/// Holds if all parts of any one way do.
#[derive(Clone, Default)]
pub(super) struct Condition {
    ways: Vec<Vec<Part>>,
}

impl Condition {
    /// When one of `links` is taken, given that the nodes which `have_run` have. Also gives the
    /// nodes whose branches take part in that.
    pub(super) fn of(
        plan: &Plan,
        links: &[Link],
        have_run: impl Fn(usize) -> bool,
    ) -> (Self, BTreeSet<usize>) {
        let mut involved = BTreeSet::new();
        let mut pending: Vec<_> = links.iter().collect();
        while let Some(Link { from, .. }) = pending.pop() {
            if involved.insert(*from) && !have_run(*from) {
                pending.extend(&plan.notes[*from].forward_links);
            }
        }
        let mut runs = vec![Self::default(); plan.nodes.len()];
        for &node in &involved {
            let when = Self::any(&plan.notes[node].forward_links, &runs);
            let is_short =
                when.ways.len() <= MOST_WAYS && when.ways.iter().all(|it| it.len() < MOST_PARTS);
            runs[node] = match (have_run(node), is_short) {
                (true, _) => Self { ways: vec![Vec::new()] },
                (false, true) => when,
                (false, false) => Self { ways: vec![vec![Part::Ran(plan.block(node))]] },
            };
        }
        (Self::any(links, &runs), involved)
    }

    /// When one of `links` is taken, given when each node `runs`.
    fn any(links: &[Link], runs: &[Self]) -> Self {
        let mut ways = Vec::new();
        for link in links.iter().filter(|link| link.test != Test::FALSE) {
            let (part, opposite) =
                (Part::Holds(link.test.clone()), Part::Holds(link.test.opposite()));
            for way in runs[link.from].ways.iter().filter(|way| !way.contains(&opposite)) {
                let is_news = link.test != Test::TRUE && !way.contains(&part);
                ways.push(way.iter().cloned().chain(is_news.then(|| part.clone())).collect());
            }
        }
        let mut condition = Self { ways };
        while condition.ways.len() <= MOST_TO_SIMPLIFY && condition.simplify().is_some() {}
        condition
    }

    /// Drops a way that another covers, or a part that cannot matter: `a or (not a and b)` is
    /// `a or b`. `None` if there is neither.
    fn simplify(&mut self) -> Option<()> {
        let count = self.ways.len();
        let mut pairs =
            (0..count).flat_map(|a| (0..count).map(move |b| (a, b))).filter(|(a, b)| a != b);
        pairs.find_map(|(general, special)| {
            let extra: Vec<_> =
                self.ways[general].iter().filter(|it| !self.ways[special].contains(it)).collect();
            match extra[..] {
                [] => _ = self.ways.remove(special),
                [Part::Holds(test)] => {
                    let opposite = Part::Holds(test.opposite());
                    let position = self.ways[special].iter().position(|part| *part == opposite)?;
                    self.ways[special].remove(position);
                }
                _ => return None,
            }
            Some(())
        })
    }
}
