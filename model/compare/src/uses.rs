//! What a function uses of the rest of its module, where that has changed.

use cfgscope_analysis::prose;
use cfgscope_annotations::Subject;
use cfgscope_ir::{Block, Function, Inst, Name, Opcode, Operand, Value};
use rustc_hash::FxHashSet;

use super::globals::Altered;
use super::pairs::Matching;
use super::side::code;
use super::{Change, ChangeKind, Vocabulary};

/// The first mention of a global that has changed, or that leads to one.
struct Use<'a> {
    /// `None` in the `define` line.
    place: Option<(&'a Block, &'a Inst)>,
    global: &'a Name,
    altered: &'a Altered,
}

pub(super) fn changes(
    vocabularies: &[Vocabulary; 2],
    after: &Function,
    matching: &Matching,
) -> Vec<Change> {
    let change = |Use { place, global, altered }| {
        let (used, news) = (prose::global(global), &altered.message);
        let message = match *global == altered.name {
            true => format!("It uses {used}. {news}"),
            false => {
                format!("It uses {used}, which leads to {}. {news}", prose::global(&altered.name))
            }
        };
        let inst = place.map(|(_, inst)| inst.id);
        Change {
            kind: ChangeKind::GlobalChanged,
            message,
            block: place.map(|(block, _)| block.name.clone()),
            before: inst.and_then(|id| matching.values.before(id)).map(Subject::from),
            after: inst.map(Subject::from),
        }
    };
    let globals = uses(vocabularies, after).into_iter().map(change);
    layout_change(vocabularies, after).into_iter().chain(globals).collect()
}

/// A global that the later version uses, and that now holds or does something else.
pub fn altered_global(vocabularies: &[Vocabulary; 2], after: &Function) -> Option<String> {
    let mut altered = uses(vocabularies, after).into_iter().map(|it| it.altered);
    altered.find(|it| it.is_material).map(|it| prose::global(&it.name))
}

fn uses<'a>(vocabularies: &'a [Vocabulary; 2], function: &'a Function) -> Vec<Use<'a>> {
    let (globals, header) = (Vocabulary::globals(vocabularies), function.header());
    if globals.altered.is_empty() {
        return Vec::new();
    }
    let (mut uses, mut seen) = (Vec::new(), FxHashSet::default());
    let mut visit = |place, operand: &'a Operand| {
        for global in names(operand) {
            if let Some(altered) = globals.cause(global).filter(|_| seen.insert(global)) {
                uses.push(Use { place, global, altered });
            }
        }
    };
    header.personality.iter().chain(&header.data).for_each(|operand| visit(None, operand));
    for block in function.blocks() {
        for inst in code(block) {
            inst.operands.iter().for_each(|operand| visit(Some((&**block, inst)), operand));
        }
    }
    uses
}

/// The globals in an operand, however deep.
pub(super) fn names(operand: &Operand) -> impl Iterator<Item = &Name> {
    operand.value.nested().filter_map(|value| match value {
        Value::Global(name) => Some(name),
        _ => None,
    })
}

fn layout_change(vocabularies: &[Vocabulary; 2], after: &Function) -> Option<Change> {
    let [old, new] = vocabularies.each_ref().map(|it| it.module().data_layout());
    let touches_memory = |opcode| {
        use Opcode::*;
        matches!(
            opcode,
            Alloca
                | Load
                | Store
                | GetElementPtr
                | PtrToInt
                | IntToPtr
                | BitCast
                | AtomicRmw
                | CmpXchg
        )
    };
    let applies = !old.is_empty()
        && !new.is_empty()
        && memory_rules(old) != memory_rules(new)
        && after.insts().any(|(_, inst)| touches_memory(inst.opcode));
    applies.then(|| Change {
        kind: ChangeKind::LayoutChanged,
        message: format!("It depends on the data layout, and `{old}` became `{new}`."),
        block: None,
        before: None,
        after: None,
    })
}

/// A data layout without its default byte order, mangling, native widths and stack alignment.
fn memory_rules(layout: &str) -> FxHashSet<&str> {
    layout.split('-').filter(|rule| !rule.starts_with(['e', 'm', 'n', 'S'])).collect()
}
