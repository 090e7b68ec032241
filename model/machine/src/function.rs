//! One dump of a function: its blocks, their edges and their funclets.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Inst;
use crate::index::Form;
use crate::inst::{block_numbers, leading_number, split_outside_brackets};

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// In layout order.
    pub blocks: Vec<Block>,
    /// Whether the dump ends early.
    pub is_cut: bool,
    /// Whether some successors were not listed, and come from the instructions.
    pub has_inferred_edges: bool,
    positions: FxHashMap<u32, usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// The `N` of `bb.N`.
    pub number: u32,
    /// The raw name or number of the IR block that it came from.
    pub ir_block: Option<String>,
    /// Such as `landing-pad` and `align 16`.
    pub flags: Vec<String>,
    pub live_ins: String,
    /// By number. A damaged dump may lack some of these blocks.
    pub successors: Vec<u32>,
    pub insts: Vec<Inst>,
}

/// How control takes an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Branch,
    /// From a block that can also unwind.
    Normal,
    Unwind,
    /// With the number of the first block of the funclet that it returns to, where that is given.
    CatchRet(Option<u32>),
}

impl Function {
    pub(crate) fn parse(text: &str, form: Form) -> Self {
        let mut function = Self { is_cut: form == Form::Cut, ..Self::default() };
        let mut listed = FxHashSet::default();
        for line in text.lines().map(without_slot_index) {
            let (code, count) = (line.trim(), function.blocks.len());
            if let Some(block) = Block::parse_label(code) {
                function.positions.entry(block.number).or_insert(count);
                function.blocks.push(block);
                continue;
            }
            let Some(block) = function.blocks.last_mut() else { continue };
            // What follows a cut dump may be anything, such as a stack trace.
            let is_stray = form == Form::Cut && !line.starts_with([' ', '\t']);
            if let Some(list) = code.strip_prefix("successors:") {
                block.successors.extend(block_numbers(list.split(';').next().unwrap_or(list)));
                listed.insert(count - 1);
            } else if let Some(list) = code.strip_prefix("liveins:") {
                block.live_ins = list.trim().into();
            } else if !is_stray && !code.is_empty() && !code.starts_with([';', '#', '}']) {
                block.insts.push(Inst::parse(code));
            }
        }
        if form == Form::Simplified {
            (0..function.blocks.len())
                .filter(|position| !listed.contains(position))
                .for_each(|position| function.infer_successors(position));
        }
        function
    }

    fn infer_successors(&mut self, position: usize) {
        let next = self.blocks.get(position + 1).map(|block| block.number);
        let block = &mut self.blocks[position];
        let branches = block.insts.iter().filter(|inst| !inst.opcode.ends_with("PHI"));
        let next = next.filter(|_| !block.insts.last().is_some_and(Inst::is_barrier));
        let mut seen = FxHashSet::default();
        let all = branches.flat_map(Inst::targets).chain(next);
        block.successors = all.filter(|number| seen.insert(*number)).collect();
        self.has_inferred_edges |= !block.successors.is_empty();
    }

    /// Where `bb.N` is in [`Self::blocks`].
    pub fn position(&self, number: u32) -> Option<usize> {
        self.positions.get(&number).copied()
    }

    /// Each successor of a block, by number.
    pub fn exits(&self, block: &Block) -> Vec<(u32, Exit)> {
        let is_pad = |number: u32| self.position(number).is_some_and(|it| self.blocks[it].is_pad());
        let can_unwind = block.successors.iter().any(|number| is_pad(*number));
        let catchret = block.insts.iter().rfind(|inst| inst.opcode == "CATCHRET");
        let operand = |index: usize| catchret.and_then(|inst| inst.targets().nth(index));
        let exit = |number: u32| match () {
            // On 32-bit x86, the block that restores the stack after a catch is marked as a pad.
            () if operand(0) == Some(number) => Exit::CatchRet(operand(1)),
            () if is_pad(number) => Exit::Unwind,
            () if can_unwind => Exit::Normal,
            () => Exit::Branch,
        };
        block.successors.iter().map(|&number| (number, exit(number))).collect()
    }

    /// For each block, the position of the first block of its funclet. That of the body is 0.
    pub fn funclets(&self) -> Vec<usize> {
        let mut heads: Vec<Option<usize>> = (self.blocks.iter().enumerate())
            .map(|(position, it)| (position == 0 || it.starts_funclet()).then_some(position))
            .collect();
        let mut waiting = Vec::from_iter(heads.iter().flatten().copied().rev());
        while let Some(from) = waiting.pop() {
            for (number, exit) in self.exits(&self.blocks[from]) {
                let Some(to) = self.position(number).filter(|to| heads[*to].is_none()) else {
                    continue;
                };
                heads[to] = match exit {
                    Exit::Branch | Exit::Normal => heads[from],
                    // A pad that is no funclet, such as an `__except` body, is part of the body.
                    Exit::Unwind => Some(0),
                    Exit::CatchRet(parent) => {
                        let parent = parent.and_then(|it| self.position(it));
                        Some(parent.filter(|it| self.blocks[*it].starts_funclet()).unwrap_or(0))
                    }
                };
                waiting.push(to);
            }
        }
        heads.into_iter().map(|head| head.unwrap_or(0)).collect()
    }
}

impl Block {
    /// Reads `bb.3.catch (landing-pad, align 16):` or `bb.3 (%ir-block.63):`.
    fn parse_label(line: &str) -> Option<Self> {
        let (number, rest) = leading_number(line.strip_prefix("bb.")?)?;
        let rest = rest.split(';').next()?.trim_end().trim_end_matches(':');
        let (name, flags) = rest.rsplit_once(" (").unwrap_or((rest, ""));
        let mut block = Self { number, ..Self::default() };
        block.ir_block = name.strip_prefix('.').map(|name| name.trim_matches('"').into());
        let mut flags = flags.strip_suffix(')').unwrap_or(flags);
        while !flags.is_empty() {
            let (flag, rest) = split_outside_brackets(flags, ", ").unwrap_or((flags, ""));
            match flag.strip_prefix("%ir-block.") {
                Some(name) => block.ir_block = Some(name.trim_matches('"').into()),
                None => block.flags.push(flag.into()),
            }
            flags = rest;
        }
        Some(block)
    }

    pub fn name(&self) -> String {
        format!("bb.{}", self.number)
    }

    pub fn is_pad(&self) -> bool {
        self.flags.iter().any(|flag| flag == "landing-pad")
    }

    pub fn starts_funclet(&self) -> bool {
        self.flags.iter().any(|flag| flag == "ehfunclet-entry")
    }
}

pub(crate) fn starts_block(line: &str) -> bool {
    Block::parse_label(without_slot_index(line).trim()).is_some()
}

/// Around register allocation, a line starts with its place in the function, such as `16B`.
fn without_slot_index(line: &str) -> &str {
    let rest = leading_number(line.trim_start()).and_then(|(_, rest)| rest.strip_prefix('B'));
    rest.filter(|rest| rest.starts_with([' ', '\t'])).unwrap_or(line)
}
