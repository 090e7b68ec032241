//! The calls with which AMDGPU's back end switches threads off and on, and which belong together.

use std::collections::BTreeMap;

use cfgscope_annotations::{Annotations, Mark, Row, Subject, Table, Tone};
use cfgscope_ir::{BlockId, Function, Inst, Opcode, ValueId};
use rustc_hash::FxHashMap;

use crate::prose;

/// In the order in which a wave meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MaskRole {
    If,
    Else,
    Break,
    Loop,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaskCall {
    pub role: MaskRole,
    pub block: BlockId,
    pub call: ValueId,
}

/// One if or loop: the calls that hand a mask of threads on to each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MaskedConstruct {
    /// By role.
    pub calls: Vec<MaskCall>,
}

impl MaskRole {
    fn of(inst: &Inst) -> Option<Self> {
        let name = inst.callee_name()?.as_str().strip_prefix("llvm.amdgcn.")?;
        let mut words = name.split('.');
        match (words.next()?, words.next()) {
            ("if", Some("break")) => Some(Self::Break),
            ("if", _) => Some(Self::If),
            ("else", _) => Some(Self::Else),
            ("loop", _) => Some(Self::Loop),
            ("end", Some("cf")) => Some(Self::End),
            _ => None,
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::If => "if",
            Self::Else => "else",
            Self::Break => "break",
            Self::Loop => "loop",
            Self::End => "end",
        }
    }

    /// Which argument is a mask that another call made.
    fn mask_argument(self) -> Option<usize> {
        match self {
            Self::If => None,
            Self::Break => Some(1),
            Self::Else | Self::Loop | Self::End => Some(0),
        }
    }
}

impl MaskedConstruct {
    /// In the order of their first calls.
    pub fn all(function: &Function) -> Vec<Self> {
        let calls = function.insts().filter_map(|(block, inst)| {
            Some((MaskCall { role: MaskRole::of(inst)?, block, call: inst.id }, inst))
        });
        let calls = Vec::from_iter(calls);
        if calls.is_empty() {
            return Vec::new();
        }
        let insts = FxHashMap::from_iter(function.insts().map(|(_, inst)| (inst.id, inst)));
        let mut links = FxHashMap::<ValueId, Vec<ValueId>>::default();
        let mut users = Vec::from_iter(calls.iter().map(|(call, _)| call.call));
        // Masks travel through `extractvalue` and PHIs.
        while let Some(user) = users.pop() {
            for source in insts.get(&user).map_or_else(Vec::new, |inst| masks_read_by(inst)) {
                let is_carrier = insts.get(&source).is_some_and(|it| it.call().is_none());
                if is_carrier && !links.contains_key(&source) {
                    users.push(source);
                }
                links.entry(source).or_default().push(user);
                links.entry(user).or_default().push(source);
            }
        }
        let mut ungrouped = BTreeMap::from_iter(calls.iter().map(|(call, _)| (call.call, *call)));
        let mut all = Vec::new();
        for (first, _) in &calls {
            let (mut calls, mut reached) = (Vec::new(), vec![first.call]);
            while let Some(value) = reached.pop() {
                calls.extend(ungrouped.remove(&value));
                reached.extend(links.remove(&value).unwrap_or_default());
            }
            calls.sort_by_key(|call| (call.role, call.call));
            all.extend((!calls.is_empty()).then_some(Self { calls }));
        }
        all
    }

    pub fn is_loop(&self) -> bool {
        self.calls.iter().any(|call| matches!(call.role, MaskRole::Break | MaskRole::Loop))
    }

    /// `None` if no call of that role is in sight, as in a fragment.
    fn places(&self, function: &Function, role: MaskRole) -> Option<String> {
        let mut calls = self.calls.iter().filter(|call| call.role == role).peekable();
        calls.peek()?;
        Some(prose::blocks(function, calls.map(|call| call.block)))
    }

    fn explain(&self, function: &Function, role: MaskRole) -> String {
        let at = |role, before: &str, after: &str| {
            self.places(function, role).map(|blocks| format!("{before}{blocks}{after}"))
        };
        let (deed, partner) = match role {
            MaskRole::If => (
                "Switches off the threads whose condition is false, and saves which they are. The wave skips the arm if none is left.",
                at(MaskRole::Else, " They get their turn at ", ".")
                    .or_else(|| at(MaskRole::End, " They wait until ", ".")),
            ),
            MaskRole::Else => (
                "Swaps the threads: those that ran the first arm are switched off, and those that waited are switched on.",
                at(MaskRole::End, " All join again at ", "."),
            ),
            MaskRole::Break => (
                "Adds the threads that leave the loop this time round to those that have left.",
                at(MaskRole::End, " They wait until ", "."),
            ),
            MaskRole::Loop => (
                "Switches off the threads that have left. It is true once all have, and until then the wave goes round again.",
                at(MaskRole::End, " All join again at ", "."),
            ),
            MaskRole::End => (
                "Switches the waiting threads on again.",
                at(MaskRole::Loop, " They left the loop at ", ".")
                    .or_else(|| at(MaskRole::Else, " They have waited since ", "."))
                    .or_else(|| at(MaskRole::If, " They have waited since ", ".")),
            ),
        };
        deed.to_owned() + &partner.unwrap_or_default()
    }
}

fn masks_read_by(inst: &Inst) -> Vec<ValueId> {
    if matches!(inst.opcode, Opcode::Phi | Opcode::ExtractValue) {
        return inst.locals().collect();
    }
    let mask = MaskRole::of(inst).and_then(|role| inst.arguments().get(role.mask_argument()?));
    mask.and_then(|mask| mask.value.as_local()).into_iter().collect()
}

/// Gives the calls of one construct one number, as in `if 2`, `else 2` and `end 2`.
pub fn label_mask_calls(function: &Function) -> Annotations {
    let mut marks = Vec::new();
    for (construct, number) in MaskedConstruct::all(function).iter().zip(1..) {
        for calls in construct.calls.chunk_by(|one, next| one.role == next.role) {
            let role = calls[0].role;
            let (label, detail) =
                (format!("{} {number}", role.word()), construct.explain(function, role));
            let mark =
                |it: &MaskCall| Mark::new(it.call, Tone::Note).label(&label).detail(&*detail);
            marks.extend(calls.iter().map(mark));
        }
    }
    Annotations { marks, ..Annotations::default() }
}

/// The partners of the selected call, or of the calls in the selected block, and what each does.
pub fn explain_mask_calls(function: &Function, selection: Subject) -> Annotations {
    const MAX_ROWS: usize = 12;
    let is_selected = |it: &MaskCall| [it.call.into(), it.block.into()].contains(&selection);
    let mut annotations = Annotations::default();
    for (construct, number) in MaskedConstruct::all(function).iter().zip(1..) {
        if !construct.calls.iter().any(is_selected) || annotations.tables.len() == MAX_ROWS {
            continue;
        }
        let row = |it: &MaskCall| {
            let place = format!("{} in {}", it.role.word(), function.show_block(it.block));
            Row::new([format!("{place}: {}", construct.explain(function, it.role))]).about(it.call)
        };
        let kind = if construct.is_loop() { "loop" } else { "if" };
        let rows = construct.calls.iter().take(MAX_ROWS).map(row);
        annotations.tables.push(Table::new(format!("The threads in {kind} {number}"), &[], rows));
        annotations
            .marks
            .extend(construct.calls.iter().map(|it| Mark::new(it.call, Tone::Evidence)));
    }
    annotations
}
