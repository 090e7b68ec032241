//! Spellings of a function in which only what matters to a comparison is left.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};

use cfgscope_ir::{
    Block, BlockId, Function, Inst, Opcode, Piece, TokenKind, Value, ValueId, tokens,
};

/// The function up to value names, and the order of PHIs and of their entries. LLVM adds PHIs in
/// hash order, so the order of neighbouring slots, reloads and stores does not count either.
pub(crate) fn text(function: &Function) -> String {
    let mut lines = lines(function);
    let params = function.params().iter().map(|param| (param.id, hash(param.id)));
    let mut names: HashMap<_, _> =
        lines.iter().map(|it| (it.id, hash((it.place, &it.text)))).chain(params).collect();
    // What has no fixed place is known by its operands, and a slot by its users. Refine the names
    // until that tells no more apart.
    let mut distinct = 0;
    loop {
        let mut next = names.clone();
        for line in lines.iter().filter(|line| line.floats) {
            next.insert(line.id, hash((names[&line.id], line.operand_names(&names))));
        }
        for (line, slot) in lines.iter().filter_map(|line| Some((line, line.slot?))) {
            next.insert(slot, next[&slot].wrapping_add(names[&line.id]));
        }
        names = next;
        let count = HashSet::<&u64>::from_iter(names.values()).len();
        if std::mem::replace(&mut distinct, count) == count {
            break;
        }
    }
    lines.sort_by_key(|line| (line.place, !line.floats, names[&line.id]));
    let show = |it: &Line| format!("{:?} {} {:x?}\n", it.place, it.text, it.operand_names(&names));
    graph(function) + &lines.iter().map(show).collect::<String>()
}

/// Each block's name, pad and terminator, with its successors.
pub(crate) fn graph(function: &Function) -> String {
    let numbers = block_numbers(function);
    let line = |block: &Block| {
        // The number that LLVM adds to a taken name depends on its hash order too.
        let name = block.name.as_str().trim_end_matches(char::is_numeric);
        let [pad, end] = [block.pad(), block.terminator()].map(|inst| inst.map(|it| it.opcode));
        let successors: Vec<_> = block.successors().iter().map(|to| numbers[to]).collect();
        format!("{name} {pad:?} {end:?} {successors:?}\n")
    };
    function.blocks().map(|block| line(block)).collect()
}

struct Line {
    id: ValueId,
    /// The block's number, and how many instructions with a fixed place come before this one.
    place: (usize, usize),
    floats: bool,
    /// Everything but the locals.
    text: String,
    locals: Vec<ValueId>,
    /// The slot that this loads from or stores to.
    slot: Option<ValueId>,
}

impl Line {
    fn operand_names(&self, names: &HashMap<ValueId, u64>) -> Vec<u64> {
        self.locals.iter().map(|id| names[id]).collect()
    }
}

fn lines(function: &Function) -> Vec<Line> {
    let numbers = block_numbers(function);
    let is_slot = |id: &ValueId| {
        function.value(*id).name.as_ref().is_some_and(|it| it.as_str().contains(".wineh.spillslot"))
    };
    let mut lines = Vec::new();
    for (number, block) in function.blocks().enumerate() {
        let (mut fixed, mut stored) = (0, HashSet::new());
        for inst in block.insts.iter().filter(|inst| inst.opcode != Opcode::DebugRecord) {
            let (mut text, locals) = spell(function, &numbers, inst);
            let slot = locals.last().copied().filter(is_slot);
            if inst.opcode == Opcode::Store {
                stored.extend(slot);
            } else if slot.is_some_and(|slot| stored.contains(&slot)) {
                text += " after a store";
            }
            let floats = inst.is_phi() || slot.is_some() || is_slot(&inst.id);
            lines.push(Line { id: inst.id, place: (number, fixed), floats, text, locals, slot });
            fixed += usize::from(!floats);
        }
    }
    lines
}

fn spell(
    function: &Function,
    numbers: &HashMap<BlockId, usize>,
    inst: &Inst,
) -> (String, Vec<ValueId>) {
    let show = |value: &Value, ty| match value {
        Value::Local(_) => "local".to_owned(),
        _ => function.show_value(value, ty),
    };
    if inst.is_phi() {
        let entries =
            BTreeMap::from_iter(inst.incoming().map(|(from, value)| (numbers[&from], value)));
        let shown =
            Vec::from_iter(entries.iter().map(|(from, value)| (from, show(value, &inst.ty))));
        let locals = entries.values().filter_map(|value| value.as_local()).collect();
        return (format!("phi {} {shown:?}", inst.ty), locals);
    }
    let pieces = inst.pieces().into_iter().map(|piece| match piece {
        Piece::Text(text) => text.to_owned(),
        Piece::Operand(index) => show(&inst.operands[index].value, &inst.operands[index].ty),
        Piece::Target(index) => numbers[&inst.targets[index]].to_string(),
    });
    // Attribute groups and metadata are renumbered, and a missing alignment is filled in.
    let text: String = pieces.collect();
    let is_numbered = |kind| matches!(kind, TokenKind::AttributeGroup | TokenKind::Metadata);
    let words = Vec::from_iter(
        tokens(&text).map(|it| if is_numbered(it.kind) { "#" } else { &text[it.range()] }),
    );
    (words.join(" ").split(" , align ").take(1).collect(), inst.locals().collect())
}

fn block_numbers(function: &Function) -> HashMap<BlockId, usize> {
    function.blocks().enumerate().map(|(number, block)| (block.id, number)).collect()
}

fn hash(value: impl Hash) -> u64 {
    std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new().hash_one(value)
}
