//! What a selected Flow block, guard block or `i1` PHI stands for.

use std::collections::BTreeSet;

use cfgscope_annotations::{Annotations, Mark, Row, Subject, Table, Tone};
use cfgscope_ir::BlockId;

use super::condition::{Condition, Speller};
use super::{Ledger, Route};
use crate::structurize::editor::Test;
use crate::structurize::region::{Decision, Plan, Skeleton};

const MOST_BRANCHES: usize = 12;

pub(super) fn selection(
    speller: &Speller<'_>,
    ledger: &Ledger,
    selection: Subject,
) -> Option<Annotations> {
    let block = selection.block(speller.function)?;
    if let Some(routes) = ledger.guards.get(&block) {
        return Some(guard(speller, block, routes));
    }
    let flag = match selection {
        Subject::Value(phi) | Subject::PhiEntry { phi, .. } => ledger.flags.get_key_value(&phi),
        _ => None,
    };
    let plan = flag.map(|(_, (plan, _))| plan).or(ledger.flow_blocks.get(&block))?;
    let explainer = Explainer { speller, plan, skeleton: plan.skeleton.get()? };
    let (name, (rows, involved)) = match flag {
        Some((phi, (_, decision))) => {
            (speller.function.show_local(*phi), explainer.flag(*decision)?)
        }
        None => (explainer.name(block), explainer.flow_block(block)?),
    };
    let mut annotations = explainer.original_branches(&involved);
    annotations.tables.insert(0, Table::new(format!("What {name} stands for"), &[], rows));
    Some(annotations)
}

fn guard(speller: &Speller<'_>, block: BlockId, routes: &[Route]) -> Annotations {
    let name = |block| speller.function.show_block(block);
    let rows = routes.iter().map(|Route { from, to, test }| {
        let when =
            if *test == Test::TRUE { String::new() } else { format!(" if {}", speller.test(test)) };
        Row::new([format!("from {}, go to {}{when}", name(*from), name(*to))]).about(*from)
    });
    let marks = routes.iter().map(|route| Mark::new(route.from, Tone::Evidence)).collect();
    let table =
        Table::new(format!("What {} stands for", name(block)), &[], abridged(rows.collect()));
    Annotations { marks, groups: Vec::new(), tables: vec![table] }
}

fn abridged(mut rows: Vec<Row>) -> Vec<Row> {
    if let more @ 1.. = rows.len().saturating_sub(MOST_BRANCHES) {
        rows.truncate(MOST_BRANCHES);
        let mut cells = vec![String::new(); rows[0].cells.len() - 1];
        cells.push(format!("and {more} more"));
        rows.push(Row::new(cells));
    }
    rows
}

/// Rows, and the nodes whose original branches they are made of.
type Explanation = (Vec<Row>, BTreeSet<usize>);

struct Explainer<'a> {
    speller: &'a Speller<'a>,
    plan: &'a Plan,
    skeleton: &'a Skeleton,
}

impl Explainer<'_> {
    fn name(&self, block: BlockId) -> String {
        self.speller.function.show_block(block)
    }

    fn flag(&self, decision: Decision) -> Option<Explanation> {
        let &(_, point) = self.skeleton.branches.iter().find(|(it, _)| *it == decision)?;
        let (mut rows, involved) = self.decision(decision, point);
        let branch = self.skeleton.points[point].block;
        let meaning = match decision {
            Decision::Enter(_) => "true enters",
            Decision::Leave(_) => "true leaves the loop",
        };
        rows.push(
            Row::new([format!(
                "carries this choice to the branch in {}, where {meaning}",
                self.name(branch)
            )])
            .about(branch),
        );
        Some((rows, involved))
    }

    /// A Flow block makes a decision, or ends the arm or loop of one, or both.
    fn flow_block(&self, block: BlockId) -> Option<Explanation> {
        let Skeleton { points, arms, branches, .. } = self.skeleton;
        let point = points.iter().position(|point| point.block == block)?;
        let decision_at =
            |point: usize| branches.iter().find(|(_, at)| *at == point).map(|it| it.0);
        if let Some(decision) = decision_at(point) {
            return Some(self.decision(decision, point));
        }
        let start =
            arms.iter().find(|arm| arm.join == block).map_or(point, |arm| arm.points.start) - 1;
        let decision = decision_at(start)?;
        let (target, when, involved) = self.condition(decision, start);
        let ends = match decision {
            Decision::Enter(_) => {
                format!("ends the arm of {}, which {}", self.name(target), clause("runs", &when))
            }
            Decision::Leave(_) => format!(
                "follows the loop at {}, which {}",
                self.name(target),
                clause("repeats", &when)
            ),
        };
        let mut rows = vec![Row::new([ends]).about(target).tone(Tone::Focus)];
        if let [next] = *self.speller.function.block(block).successors() {
            rows.push(Row::new([format!("always go on to {}", self.name(next))]).about(next));
        }
        Some((rows, involved))
    }

    fn decision(&self, decision: Decision, point: usize) -> Explanation {
        let (target, when, involved) = self.condition(decision, point);
        let (verb, other_slot) = match decision {
            Decision::Enter(_) => ("go to", 1),
            Decision::Leave(_) => ("go back to", 0),
        };
        let text = clause(&format!("{verb} {}", self.name(target)), &when);
        let mut rows = vec![Row::new([text]).about(target).tone(Tone::Focus)];
        // Early in the wiring, the branch may still be to come.
        let (function, branch) = (self.speller.function, self.skeleton.points[point].block);
        if function.contains(branch)
            && let targets @ [_, _] = function.block(branch).successors()
        {
            let other = targets[other_slot];
            rows.push(Row::new([format!("otherwise go to {}", self.name(other))]).about(other));
        }
        (rows, involved)
    }

    /// The block that a decision is about, and when control goes there from `point`.
    fn condition(&self, decision: Decision, point: usize) -> (BlockId, String, BTreeSet<usize>) {
        let (node, links) = match decision {
            Decision::Enter(node) => (node, &self.plan.notes[node].forward_links),
            Decision::Leave(header) => (header, &self.plan.notes[header].back_links),
        };
        let has_run = |node: usize| self.skeleton.dominates(self.skeleton.node_points[node], point);
        let (condition, involved) = Condition::of(self.plan, links, has_run);
        (self.plan.block(node), self.speller.condition(&condition), involved)
    }

    fn original_branches(&self, involved: &BTreeSet<usize>) -> Annotations {
        let (mut marks, mut rows) = (Vec::new(), Vec::new());
        for &position in involved {
            let (node, condition) =
                (&self.plan.nodes[position], &self.plan.notes[position].condition);
            let (Some(condition), &[if_true, if_false]) = (condition, &node.successors[..]) else {
                continue;
            };
            let test = self.speller.test(&Test::for_slot(condition, 0));
            let mut went =
                format!("to {} if {test}, else to {}", self.name(if_true), self.name(if_false));
            went.extend(self.speller.fate(condition).map(|fate| format!(" ({fate})")));
            let detail = format!("{} used to go {went}.", self.name(node.entry));
            marks.push(
                Mark::new(node.entry, Tone::Evidence).label("original branch").detail(detail),
            );
            marks.extend(condition.as_local().map(|value| Mark::new(value, Tone::Evidence)));
            rows.push(
                Row::new([self.name(node.entry), went]).about(node.entry).tone(Tone::Evidence),
            );
        }
        let rows = abridged(rows);
        let table =
            (!rows.is_empty()).then(|| Table::new("Original branches", &["Block", "Went"], rows));
        Annotations { marks, tables: Vec::from_iter(table), ..Annotations::default() }
    }
}

/// `runs if %a`, but `never runs`.
fn clause(action: &str, when: &str) -> String {
    if when.starts_with("if") { format!("{action} {when}") } else { format!("{when} {action}") }
}
