//! The instructions behind one pointer's type, as marks and a table.

use cfgscope_analysis::prose;
use cfgscope_annotations::{Annotations, Mark, Row, Table, Tone};
use cfgscope_ir::GlobalId;
use rustc_hash::FxHashSet;

use super::facts::{Access, Site};
use super::shape::Node;
use super::solution::Basis;
use super::{Inference, MAX_TYPE_SIZE, Mode, dxil};

const MAX_ROWS: usize = 40;

impl Inference {
    pub(super) fn evidence(&self, node: Node, here: GlobalId) -> Annotations {
        let local = |site: Site| site.inst.filter(|_| site.global == here);
        let (mut marks, mut rows, mut row_count) = (Vec::new(), Vec::new(), 0);
        for (source, passages) in self.sources(node) {
            let passages = passages.into_iter().filter_map(local);
            marks.extend(passages.map(|inst| Mark::new(inst, Tone::Evidence)));
            for access in self.testifying(source) {
                let inst = local(access.site);
                row_count += 1;
                if inst.is_none() && rows.len() >= MAX_ROWS {
                    continue;
                }
                let clause = self.clause(access, Node::UNKNOWN, Some(here));
                let row = Row::new([clause.as_str()]).tone(Tone::Evidence);
                rows.extend(
                    (rows.len() < MAX_ROWS).then(|| Row { subject: inst.map(Into::into), ..row }),
                );
                marks.extend(inst.map(|inst| {
                    Mark::new(inst, Tone::Evidence).detail(format!("Evidence: {clause}."))
                }));
            }
        }
        if row_count == 0 {
            rows.push(Row::new(["none"]));
        } else if row_count > rows.len() {
            rows.push(Row::new([format!(
                "and {}",
                prose::count(row_count - rows.len(), "more access")
            )]));
        }
        let title =
            format!("Evidence that {} is {}", self.name(node, Some(here)), self.type_of(node));
        Annotations { marks, tables: vec![Table::new(title, &[], rows)], ..Annotations::default() }
    }

    /// The accesses of `node` that its mode takes into account.
    fn testifying(&self, node: Node) -> impl Iterator<Item = &Access> {
        let basis = self.solution.conclusion(node).basis;
        let accesses =
            self.facts.accesses_of(node).filter(move |(id, access)| match (self.mode, basis) {
                (_, Basis::Through(deciding)) => *id == deciding,
                (_, Basis::NoEvidence) => false,
                (Mode::Dxil, _) => dxil::counts(access),
                (Mode::Flow, _) => true,
            });
        accesses.map(|(_, access)| access)
    }

    /// `node` and the nodes that its type comes from, each with the links that bring it its own.
    fn sources(&self, node: Node) -> Vec<(Node, Vec<Site>)> {
        let mut sources = Vec::new();
        let mut queue = vec![node];
        let mut seen = FxHashSet::from_iter([node]);
        while let Some(&node) = queue.get(sources.len()).filter(|_| sources.len() < MAX_TYPE_SIZE) {
            let conclusion = self.solution.conclusion(node);
            let (links, mut next) = match conclusion.basis {
                Basis::Agreed(witness) => ([witness.via, None], Vec::new()),
                Basis::Conflict(one, other) => ([one.via, other.via], Vec::new()),
                Basis::ReturnsDiffer(one, other) => ([None, None], vec![one, other]),
                _ => ([None, None], Vec::new()),
            };
            next.extend(links.iter().flatten().map(|link| link.other_end(node)));
            next.extend(conclusion.parts());
            queue.extend(next.into_iter().filter(|next| seen.insert(*next)));
            sources.push((node, links.iter().flatten().map(|link| link.site).collect()));
        }
        sources
    }
}
