//! The states of a function, with each block followed from one to the next.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::index::Heading;
use crate::{Block, Function, MachineCode};

/// One state of a function.
#[derive(Clone, Debug)]
pub struct Version {
    pub function: Function,
    /// For each block, a number that it keeps while passes give it other names.
    pub identities: Vec<usize>,
    /// The passes that then left it as it was.
    pub unchanged_by: Vec<String>,
    heading: Heading,
}

impl Version {
    /// Where it first appears in the text.
    pub fn line(&self) -> usize {
        self.heading.line
    }

    /// The pass that its banner names. Empty if it has none.
    pub fn pass(&self) -> &str {
        &self.heading.pass
    }

    /// The passes after which it was printed.
    pub fn finished_passes(&self) -> impl Iterator<Item = &str> {
        let own = Some(self.pass()).filter(|pass| !self.heading.is_before && !pass.is_empty());
        own.into_iter().chain(self.unchanged_by.iter().map(String::as_str))
    }

    pub fn title(&self) -> String {
        match (self.pass(), self.heading.is_before) {
            ("", _) => "Machine IR".into(),
            (pass, true) => format!("Before {pass}"),
            (pass, false) => format!("After {pass}"),
        }
    }
}

impl MachineCode {
    /// Dumps that show the same blocks, edges and instructions are one version.
    pub fn timeline(&self, function: &str) -> Vec<Version> {
        let (mut versions, mut known) = (Vec::<Version>::new(), 0);
        for dump in self.dumps(function) {
            let function = Function::parse(&dump.text, dump.form);
            let unchanged_by = dump.unchanged_by.clone();
            if let Some(last) =
                versions.last_mut().filter(|it| it.function.blocks == function.blocks)
            {
                last.unchanged_by
                    .extend(dump.heading.finished_pass().into_iter().chain(unchanged_by));
                continue;
            }
            let inherited = match versions.last() {
                Some(last) => follow(last, &function),
                None => vec![None; function.blocks.len()],
            };
            let mut fresh = || {
                known += 1;
                known - 1
            };
            let identities =
                inherited.into_iter().map(|it| it.unwrap_or_else(&mut fresh)).collect();
            versions.push(Version {
                function,
                identities,
                unchanged_by,
                heading: dump.heading.clone(),
            });
        }
        versions
    }

    /// The function's last state.
    pub fn last(&self, function: &str) -> Option<Function> {
        self.dumps(function).last().map(|dump| Function::parse(&dump.text, dump.form))
    }
}

/// The identity that each block had in the earlier version. The surest signs are tried first.
fn follow(earlier: &Version, later: &Function) -> Vec<Option<usize>> {
    fn code(block: &Block) -> Vec<&str> {
        block.insts.iter().map(|inst| inst.opcode.as_str()).collect()
    }
    let mut pairing = Pairing {
        earlier: earlier.function.blocks.iter().map(Some).collect(),
        later: &later.blocks,
        partners: vec![None; later.blocks.len()],
    };
    pairing.pair_by(|it| Some((it.ir_block.as_deref(), it.number, code(it))));
    pairing.pair_by(|it| Some((it.ir_block.as_deref(), code(it))));
    pairing.pair_by(|it| Some((it.ir_block.as_deref(), it.number)));
    pairing.pair_by(|it| it.ir_block.as_deref());
    pairing.partners.into_iter().map(|it| Some(earlier.identities[it?])).collect()
}

struct Pairing<'a> {
    /// Those that are still unpaired.
    earlier: Vec<Option<&'a Block>>,
    later: &'a [Block],
    partners: Vec<Option<usize>>,
}

impl<'a> Pairing<'a> {
    fn pair_by<K: Eq + Hash>(&mut self, key: impl Fn(&'a Block) -> Option<K>) {
        let mut free: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        for (position, block) in self.earlier.iter().enumerate() {
            if let Some(key) = block.and_then(&key) {
                free.entry(key).or_default().push_back(position);
            }
        }
        for (block, partner) in self.later.iter().zip(&mut self.partners) {
            if partner.is_none()
                && let Some(found) = key(block).and_then(|key| free.get_mut(&key)?.pop_front())
            {
                (*partner, self.earlier[found]) = (Some(found), None);
            }
        }
    }
}
