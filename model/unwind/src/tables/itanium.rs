//! The language-specific data of a function with landingpads: call sites, actions and types.

use std::collections::BTreeMap;

use cfgscope_analysis::{Cfg, prose, type_name};
use cfgscope_annotations::{Row, Table};
use cfgscope_ir::{BlockId, Clause, Flags, Function, Inst, Name, Opcode, Value};
use rustc_hash::FxHashMap;

use crate::code::tested_type;
use crate::landing::allowed_types;
use crate::site;

/// Actions and types are numbered from 1, as in llc's comments.
#[derive(Clone, Debug, Default)]
pub struct Lsda {
    /// In layout order.
    pub call_sites: Vec<CallSite>,
    pub actions: Vec<ActionRecord>,
    /// `None` takes every type.
    pub types: Vec<Option<Name>>,
    /// The types that each exception specification allows, by its selector.
    filters: BTreeMap<isize, Vec<isize>>,
}

#[derive(Clone, Copy, Debug)]
pub struct CallSite {
    pub block: BlockId,
    pub pad: BlockId,
    /// `None` if the pad only cleans up.
    pub action: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct ActionRecord {
    /// A type's number, 0 for a cleanup, or less for an exception specification.
    pub selector: isize,
    pub next: Option<usize>,
    /// The first landingpad that has it.
    pad: BlockId,
}

impl Lsda {
    pub fn of(function: &Function) -> Self {
        let (mut lsda, mut chains) = (Self::default(), Vec::new());
        let reached = Cfg::of(function).postorder();
        for &block in reached.iter().rev() {
            let pad = function.block(block).pad().filter(|it| it.opcode == Opcode::LandingPad);
            chains.extend(pad.map(|pad| (lsda.selectors(pad), block)));
            for ty in function.block(block).insts.iter().filter_map(|inst| tested_type(inst)) {
                lsda.type_number(ty);
            }
        }
        // Chains that end alike share their records.
        chains.sort_by(|a, b| a.0.cmp(&b.0));
        let (mut records, mut firsts) = (FxHashMap::default(), FxHashMap::default());
        for (selectors, pad) in chains {
            let first = selectors.into_iter().fold(None, |next, selector| {
                Some(*records.entry((selector, next)).or_insert_with(|| {
                    lsda.actions.push(ActionRecord { selector, next, pad });
                    lsda.actions.len()
                }))
            });
            firsts.insert(pad, first);
        }
        let reached = rustc_hash::FxHashSet::from_iter(reached);
        let sites = function.block_ids().filter(|it| reached.contains(it)).filter_map(|block| {
            let pad = function.block(block).terminator()?.unwind_target()?;
            Some(CallSite { block, pad, action: *firsts.get(&pad)? })
        });
        Self { call_sites: sites.collect(), ..lsda }
    }

    /// From the last clause to the first.
    fn selectors(&mut self, pad: &Inst) -> Vec<isize> {
        let clauses = Vec::from_iter(pad.clauses().zip(&pad.operands));
        let cleanup = (pad.has_flag(Flags::CLEANUP) && !clauses.is_empty()).then_some(0);
        let selectors = clauses.into_iter().rev().map(|(clause, operand)| match clause {
            Clause::Catch => self.type_number(&operand.value),
            Clause::Filter => {
                let types = allowed_types(&operand.value).map(|ty| self.type_number(ty)).collect();
                self.filter_number(types)
            }
        });
        cleanup.into_iter().chain(selectors).collect()
    }

    fn type_number(&mut self, descriptor: &Value) -> isize {
        let name = descriptor.as_global();
        let index = self.types.iter().position(|it| it.as_ref() == name).unwrap_or_else(|| {
            self.types.push(name.cloned());
            self.types.len() - 1
        });
        index as isize + 1
    }

    /// The lists lie one after another, each ended by a zero, and one may be the end of another.
    fn filter_number(&mut self, types: Vec<isize>) -> isize {
        let end = |(selector, list): (&isize, &Vec<isize>)| selector - list.len() as isize;
        let shared = self.filters.iter().rev().find(|(_, list)| list.ends_with(&types)).map(end);
        let selector = match shared {
            Some(end) => end + types.len() as isize,
            None => self.filters.iter().map(end).min().unwrap_or(0) - 1,
        };
        self.filters.insert(selector, types);
        selector
    }

    fn type_name(&self, number: isize) -> String {
        let descriptor = self.types[number as usize - 1].clone().map(Value::Global);
        descriptor.as_ref().and_then(type_name).unwrap_or_else(|| "...".into())
    }

    pub(super) fn tables(&self, function: &Function) -> Vec<Table> {
        let show = |block| function.show_block(block);
        let sites = self.call_sites.iter().filter_map(|it| {
            let invoke = function.block(it.block).terminator()?;
            let action = it.action.map_or("cleanup".into(), |action| action.to_string());
            Some(
                Row::new([show(it.block), site::callee(invoke), show(it.pad), action])
                    .about(invoke.id),
            )
        });
        let actions = self.actions.iter().zip(1..).map(|(record, number): (_, usize)| {
            let meaning = match (record.selector, self.filters.get(&record.selector)) {
                (0, _) => "cleanup".into(),
                (_, Some(types)) => {
                    format!("allow {}", prose::list(types.iter().map(|it| self.type_name(*it))))
                }
                (ty, None) => format!("catch ({})", self.type_name(ty)),
            };
            let next = record.next.map_or("none".into(), |next| next.to_string());
            Row::new([number.to_string(), record.selector.to_string(), meaning, next])
                .about(record.pad)
        });
        let types = (1..=self.types.len() as isize)
            .map(|it| Row::new([it.to_string(), self.type_name(it)]));
        vec![
            Table::new("Call sites", &["Block", "Calls", "Landing pad", "Action"], sites),
            Table::new("Actions", &["Action", "Selector", "Meaning", "Next"], actions),
            Table::new("Types", &["Selector", "Type"], types),
        ]
    }
}
