//! The words for the steps within one region.

use cfgscope_analysis::prose;
use cfgscope_ir::{BlockId, Function, Type, Value, ValueId};
use cfgscope_trace::Narration;

use super::condition::Speller;
use super::narrate::edges;
use super::{Act, Wire, agree, locals};
use crate::structurize::region::{Decision, Link, Plan};

pub(super) fn act(function: &Function, plan: &Plan, act: &Act) -> Narration {
    let narrator = Narrator { function, plan };
    let (title, sentences) = match act {
        Act::Order if plan.order_today.is_some() => {
            ("Reconstruction: order the nodes as in 2017", narrator.order())
        }
        Act::Order => ("Order the nodes", narrator.order()),
        Act::Classify if plan.mistakes().next().is_some() => {
            ("Reconstruction: a false back edge", narrator.classify())
        }
        Act::Classify => ("Classify the edges", narrator.classify()),
        Act::Predicates { inversions } => {
            ("Collect the predicates", narrator.predicates(inversions))
        }
        Act::Wire { wire, .. } => return narrator.wire(*wire),
        Act::Conditions { conditions, phis } => {
            ("Build the conditions", narrator.conditions(conditions, phis))
        }
        Act::Phis { blocks, waiting, phis } => {
            ("Rebuild the PHIs", narrator.phis(blocks, waiting, phis))
        }
        Act::Ssa { values, phis } => ("Rebuild SSA", narrator.ssa(values, phis)),
        Act::Tidy { flipped, removed, folded } => {
            ("Tidy up", narrator.tidy(flipped, removed, folded))
        }
    };
    Narration::new(title, sentences.join(" "))
}

struct Narrator<'a> {
    function: &'a Function,
    plan: &'a Plan,
}

impl Narrator<'_> {
    fn name(&self, block: BlockId) -> String {
        self.function.show_block(block)
    }

    fn node(&self, position: usize) -> String {
        self.name(self.plan.block(position))
    }

    /// A block, or the finished region that it stands for.
    fn whole(&self, block: BlockId) -> String {
        let is_region = self.plan.subregion_entries.contains(&block);
        format!("{}{}", if is_region { "the region at " } else { "" }, self.name(block))
    }

    fn names(&self, blocks: &[BlockId]) -> String {
        prose::blocks(self.function, blocks.iter().copied())
    }

    fn order(&self) -> Vec<String> {
        let nodes = &self.plan.nodes;
        let entries: Vec<_> = nodes.iter().map(|node| node.entry).collect();
        let mut sentences = vec![format!(
            "The region from {} up to {} has {}: {}.",
            self.node(0),
            self.name(self.plan.exit),
            if nodes.len() == 1 {
                "one node".to_owned()
            } else {
                format!("{} nodes, in this order", nodes.len())
            },
            self.names(&entries),
        )];
        let inner: Vec<_> =
            nodes.iter().filter(|it| it.subregion.is_some()).map(|it| it.entry).collect();
        if !inner.is_empty() {
            let stand =
                agree(inner.len(), "stands for a whole region", "each stand for a whole region");
            sentences.push(format!("{} {stand} that is finished already.", self.names(&inner)));
        }
        let first_difference =
            |today: &Vec<_>| std::iter::zip(today, &entries).position(|(a, b)| a != b);
        match self.plan.order_today.as_ref().map(|today| (today, first_difference(today))) {
            Some((today, Some(position))) => sentences.push(format!(
                "This is reverse postorder with a repair: on leaving a loop, its remaining nodes are \
                 pulled forward, but not those of deeper loops. It puts {} where today's order has {}.",
                self.node(position),
                self.name(today[position]),
            )),
            Some(_) => sentences.push("Here the order of 2017 is the same as today's.".to_owned()),
            None if nodes.len() == 1 => {}
            None => sentences.push(
                "Each comes after the nodes that can lead to it, leaving loops aside, and a branch's \
                 false side comes before its true side."
                    .to_owned(),
            ),
        }
        sentences
    }

    fn classify(&self) -> Vec<String> {
        let (function, plan) = (self.function, self.plan);
        let mut sentences =
            vec!["An edge to the same or an earlier node counts as a back edge.".to_owned()];
        let genuine = plan.back_links().filter(|link| !link.is_mistaken);
        if let Some(link) = genuine.clone().next() {
            sentences.push(format!(
                "That finds {}, so {} heads a loop that ends with {}.",
                edges(function, genuine.map(|link| plan.ends(link))),
                self.node(link.to),
                self.node(plan.loop_end(link.to).unwrap_or(link.from)),
            ));
        }
        if let Some(link) = plan.mistakes().next() {
            sentences.push(format!(
                "But the rule is only right if the order is. It also takes {} for {}, which closes no \
                 loop: {} has merely been placed after {}.",
                edges(function, plan.mistakes().map(|link| plan.ends(link))),
                agree(plan.mistakes().count(), "one", "back edges, the first of"),
                self.node(link.from),
                self.node(link.to),
            ));
        } else if sentences.len() == 1 {
            sentences.push(
                "Here every edge runs forwards, so the region has no loop to wire.".to_owned(),
            );
        }
        sentences
    }

    fn predicates(&self, inversions: &[ValueId]) -> Vec<String> {
        let plan = self.plan;
        let mut sentences = vec![
            "The old branches are about to go, so each edge records at its source when it is taken."
                .to_owned(),
        ];
        let links = plan.notes[..plan.nodes.len()].iter().flat_map(|notes| &notes.forward_links);
        let is_recorded = |link: &&Link| {
            let records = plan.records(Decision::Enter(link.to));
            records.iter().any(|record| record.at == link.from && record.test == link.test)
        };
        if let Some(link) =
            links.filter(|link| link.test.value.as_local().is_some()).find(is_recorded)
        {
            let test = Speller::new(self.function, &[]).test(&link.test);
            let (from, to) = (self.node(link.from), self.node(link.to));
            sentences.push(format!("For example, {from} records: go to {to} if {test}."));
        }
        if plan.back_links().next().is_some() {
            sentences.push("A back edge records the opposite: when to leave the loop.".to_owned());
        }
        let shortcut = (0..plan.nodes.len()).find_map(|node| {
            let mut records =
                plan.records(Decision::Enter(node)).iter().filter(|it| it.is_shortcut);
            let other = records.clone().find(|record| record.test.value == Value::FALSE)?;
            let branch =
                records.find(|it| plan.nodes[it.at].successors.contains(&plan.block(other.at)))?;
            Some((node, branch.at, other.at))
        });
        if let Some((node, branch, other)) = shortcut {
            let is_only_way = plan.records(Decision::Enter(node)).iter().all(|it| it.is_shortcut);
            let [node, branch, other] = [node, branch, other].map(|it| self.node(it));
            sentences.push(if is_only_way {
                format!("{node} is an else arm and needs no condition: it runs if {branch} ran and {other} did not.")
            } else {
                format!("The edge from {branch} to {node} needs no condition: it is taken if {branch} ran and {other} did not.")
            });
        }
        if !inversions.is_empty() {
            sentences.push(format!(
                "{} {} the opposite of a condition, for a record that needs it.",
                locals(self.function, inversions),
                agree(inversions.len(), "holds", "each hold"),
            ));
        }
        sentences
    }

    fn wire(&self, wire: Wire) -> Narration {
        match wire {
            Wire::Follow { tail, node, witness } => {
                let (node, witness) = (self.node(node), self.whole(self.plan.block(witness)));
                let text = format!(
                    "{node} needs no branch: {witness} has certainly run by now, and always leads on \
                     to it. So {node} simply follows {}.",
                    self.whole(tail),
                );
                Narration::new(format!("Go straight on to {node}"), text)
            }
            Wire::OpenArm { branch, subregion, node, join, was_there } => {
                let doubt = match self.plan.records(Decision::Enter(node)) {
                    [] => "no forward edge leads to it, so it will never be entered",
                    _ => "does not always run",
                };
                let (node, is_exit) = (self.node(node), join == self.plan.exit);
                let title = match (subregion, is_exit) {
                    (_, false) => format!("Insert {} to skip {node}", self.name(join)),
                    (Some(_), true) => {
                        format!("Insert {} to branch around {node}", self.name(branch))
                    }
                    (None, true) => format!("Branch around {node}"),
                };
                let choice = format!("either enters it or skips to {}", self.next(join));
                let branching = self.branching(branch, subregion, &choice, was_there);
                Narration::new(
                    title,
                    format!("{node} is next in the order, but {doubt}. {branching}"),
                )
            }
            Wire::CloseArm { tail, first, join } => {
                let text = format!(
                    "No further node belongs in the arm that starts at {}. So {} now leads only to {}, \
                     where the arm meets the edge that skips it.",
                    self.node(first),
                    self.whole(tail),
                    self.name(join),
                );
                Narration::new(format!("Close the arm of {}", self.node(first)), text)
            }
            Wire::CloseLoop { latch, subregion, header, next, was_there } => {
                let header = self.node(header);
                let choice = format!(
                    "goes back to {header} on false, and on true leaves for {}",
                    self.next(next)
                );
                let text = format!(
                    "Every node of the loop has its place, and one branch at the bottom stands for all \
                     its back edges and exits. {}",
                    self.branching(latch, subregion, &choice, was_there),
                );
                Narration::new(format!("Wire the loop at {header}"), text)
            }
            Wire::Leave { tail } => {
                let (tail, exit) = (self.whole(tail), self.name(self.plan.exit));
                Narration::new(
                    "Leave the region",
                    format!("No node remains, so {tail} jumps to the region's exit, {exit}."),
                )
            }
        }
    }

    fn next(&self, block: BlockId) -> String {
        let role = if block == self.plan.exit { "the region's exit," } else { "the new block" };
        format!("{role} {}", self.name(block))
    }

    fn branching(
        &self,
        block: BlockId,
        subregion: Option<BlockId>,
        choice: &str,
        was_there: bool,
    ) -> String {
        let (block, later) =
            (self.name(block), "Its condition is poison until all the wiring is done.");
        match subregion {
            _ if was_there => format!("{block} already {choice}, so its branch stays."),
            Some(entry) => format!(
                "The finished region at {} cannot take a branch, so it is followed by {block}, which {choice}. {later}",
                self.name(entry),
            ),
            None => format!("So {block} gets a branch that {choice}. {later}"),
        }
    }

    fn conditions(&self, conditions: &[(BlockId, Value)], phis: &[ValueId]) -> Vec<String> {
        let tests = conditions.iter().map(|(block, condition)| {
            format!(
                "{} tests {}",
                self.name(*block),
                self.function.show_value(condition, &Type::BOOL)
            )
        });
        let mut sentences = vec![format!(
            "Each new branch asks what the last record on the way to it said: {}.",
            prose::list(tests)
        )];
        if !phis.is_empty() {
            sentences.push(format!(
                "Where paths with different records meet, a PHI remembers the answer: {}. A path \
                 without a record means {}.",
                locals(self.function, phis),
                match self.plan.back_links().next() {
                    Some(_) => "false for entering a node, and true for leaving the loop",
                    None => "false",
                },
            ));
        }
        sentences
    }

    fn phis(&self, blocks: &[BlockId], waiting: &[BlockId], phis: &[ValueId]) -> Vec<String> {
        let mut sentences = Vec::new();
        if !blocks.is_empty() {
            sentences.push(format!(
                "The PHIs of {} still named edges that are gone, and now have an entry for each new one.",
                self.names(blocks),
            ));
        }
        if !phis.is_empty() {
            sentences.push(format!(
                "{} {} the old edges' values through the Flow blocks. Poison marks a path on which the \
                 value is never read.",
                locals(self.function, phis),
                agree(phis.len(), "carries", "carry"),
            ));
        }
        if !waiting.is_empty() {
            sentences.push(format!(
                "The PHIs of {} have so many entries that they are rewritten only once, with an outer region.",
                self.names(waiting),
            ));
        }
        sentences
    }

    fn ssa(&self, values: &[ValueId], phis: &[ValueId]) -> Vec<String> {
        let [it, its, dominates] = match values.len() {
            1 => ["it", "its", "it no longer dominates"],
            _ => ["them", "their", "they no longer dominate"],
        };
        let carriers = if phis.is_empty() {
            "PHIs that exist already".to_owned()
        } else {
            locals(self.function, phis)
        };
        vec![format!(
            "A new edge skips the definition of {}, so {dominates} all {its} uses. Those now read {it} \
             through {carriers}, with poison on the paths that skip. No run takes such a path to a use.",
            locals(self.function, values),
        )]
    }

    fn tidy(&self, flipped: &[ValueId], removed: &[ValueId], folded: &[ValueId]) -> Vec<String> {
        let sentence = |values: &[ValueId], singular, plural| {
            let predicate = agree(values.len(), singular, plural);
            (!values.is_empty()).then(|| format!("{} {predicate}.", locals(self.function, values)))
        };
        let sentences = [
            sentence(
                flipped,
                "was used only by its inversion, so it now makes the opposite comparison itself",
                "were used only by their inversions, so they now make the opposite comparisons themselves",
            ),
            sentence(removed, "was not needed after all", "were not needed after all"),
            sentence(
                folded,
                "had only one value left, and is replaced by it",
                "each had only one value left, and are replaced by it",
            ),
        ];
        sentences.into_iter().flatten().collect()
    }
}
