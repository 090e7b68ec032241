//! Turns each switch into a binary search of two-way branches.

use cfgscope_ir::{BlockId, Inst, IntPredicate, Opcode, Operand, Place, Type, Value};

use super::{Editor, Halt, Preparation};

pub(super) fn lower(editor: &mut Editor<'_, '_>) -> Result<(), Halt> {
    let switches = editor.recorder.function().blocks().filter_map(|block| {
        let switch = block.terminator().filter(|inst| inst.opcode == Opcode::Switch)?;
        Some((block.id, switch.clone()))
    });
    let switches = switches.collect();
    super::mend_each(editor, switches, |editor, (block, switch)| {
        lower_one(editor, block, &switch)
    })?;
    // Cases that cover every value leave the default behind.
    super::remove_unreachable(editor)
}

fn lower_one(
    editor: &mut Editor<'_, '_>,
    block: BlockId,
    switch: &Inst,
) -> Result<Preparation, Halt> {
    let (subject, default) = (switch.operands[0].clone(), switch.targets[0]);
    let values = switch.operands[1..].iter().map(|operand| &operand.value);
    let mut cases: Vec<_> = values.zip(switch.targets[1..].iter().copied()).collect();
    cases.retain(|(_, target)| *target != default);

    let mut search =
        Search { editor, subject: subject.clone(), default, tests: Vec::new(), last: block };
    let first = match (&subject.ty, ranges(&cases)) {
        (Type::Int(bits @ 2..=128), Some(ranges)) => {
            let lowest = i128::MIN >> (128 - bits);
            search.tree(&ranges, lowest, !lowest)
        }
        _ => search.chain(&cases),
    };
    let tests = search.tests;
    editor.jump(block, first);
    for &test in &tests {
        editor.recorder.check_limits()?;
        for target in editor.successors(test).to_vec() {
            editor.incoming.copy(editor.recorder, target, block, test);
        }
    }
    switch.targets.iter().for_each(|target| editor.incoming.invalidate(*target));
    for &target in &switch.targets {
        editor.recorder.check_limits()?;
        editor.incoming.write_unless_wide(editor.recorder, target);
    }
    Ok(Preparation::LowerSwitch { block, subject, cases: switch.targets.len() - 1, tests })
}

/// Consecutive case values that share a target.
#[derive(Clone, Copy)]
struct CaseRange {
    low: i128,
    high: i128,
    target: BlockId,
}

/// In signed order. `None` if a value is not a plain number.
fn ranges(cases: &[(&Value, BlockId)]) -> Option<Vec<CaseRange>> {
    let single = |&(value, target): &(&Value, BlockId)| match *value {
        Value::Int(number) => Some(CaseRange { low: number, high: number, target }),
        _ => None,
    };
    let mut ranges: Vec<_> = cases.iter().map(single).collect::<Option<_>>()?;
    ranges.sort_by_key(|range| range.low);
    ranges.dedup_by(|next, kept| {
        let continues = next.target == kept.target && kept.high.checked_add(1) == Some(next.low);
        kept.high = if continues { next.high } else { kept.high };
        continues
    });
    Some(ranges)
}

struct Search<'a, 'e, 'p> {
    editor: &'a mut Editor<'e, 'p>,
    subject: Operand,
    default: BlockId,
    tests: Vec<BlockId>,
    last: BlockId,
}

impl Search<'_, '_, '_> {
    /// The block that tells `ranges` apart, given that the subject lies in `lowest..=highest`.
    fn tree(&mut self, ranges: &[CaseRange], lowest: i128, highest: i128) -> BlockId {
        match *ranges {
            [] => self.default,
            [only] if (only.low, only.high) == (lowest, highest) => only.target,
            [only] => self.leaf(only, lowest, highest),
            _ => {
                let (below, above) = ranges.split_at(ranges.len() / 2);
                let (block, pivot) = (self.add_block("NodeBlock"), above[0].low);
                let targets = [
                    self.tree(below, lowest, pivot.saturating_sub(1)),
                    self.tree(above, pivot, highest),
                ];
                self.branch(
                    block,
                    "Pivot",
                    self.compare(IntPredicate::Slt, Value::Int(pivot)),
                    targets,
                )
            }
        }
    }

    fn leaf(&mut self, range: CaseRange, lowest: i128, highest: i128) -> BlockId {
        let (block, CaseRange { low, high, target }) = (self.add_block("LeafBlock"), range);
        let compare = match () {
            () if low == high => self.compare(IntPredicate::Eq, Value::Int(low)),
            () if low == lowest => self.compare(IntPredicate::Sle, Value::Int(high)),
            () if high == highest => self.compare(IntPredicate::Sge, Value::Int(low)),
            () => {
                let ty = &self.subject.ty;
                let stem =
                    self.subject.value.as_local().map(|id| self.editor.derived_name(id, ".off"));
                let shift = Inst::binary(Opcode::Sub, self.subject.clone(), Value::Int(low));
                let offset = self.editor.recorder.append(block, &stem.unwrap_or_default(), shift);
                Inst::icmp(
                    IntPredicate::Ule,
                    Operand::new(ty.clone(), offset),
                    Value::int(ty, high.wrapping_sub(low)),
                )
            }
        };
        self.branch(block, "SwitchLeaf", compare, [target, self.default])
    }

    /// Tests one case after another, for values that are not sorted.
    fn chain(&mut self, cases: &[(&Value, BlockId)]) -> BlockId {
        let mut blocks: Vec<_> = cases.iter().map(|_| self.add_block("LeafBlock")).collect();
        blocks.push(self.default);
        for (&(value, target), pair) in cases.iter().zip(blocks.windows(2)) {
            self.branch(
                pair[0],
                "SwitchLeaf",
                self.compare(IntPredicate::Eq, value.clone()),
                [target, pair[1]],
            );
        }
        blocks[0]
    }

    fn add_block(&mut self, name: &str) -> BlockId {
        self.last = self.editor.recorder.add_block(name, Place::After(self.last));
        self.tests.push(self.last);
        self.last
    }

    fn compare(&self, predicate: IntPredicate, value: Value) -> Inst {
        Inst::icmp(predicate, self.subject.clone(), value)
    }

    fn branch(&mut self, block: BlockId, name: &str, compare: Inst, to: [BlockId; 2]) -> BlockId {
        let condition = self.editor.recorder.append(block, name, compare);
        self.editor.end_with(block, Inst::branch(condition.into(), to[0], to[1]));
        block
    }
}
