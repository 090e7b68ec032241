//! Offsets into types that the text does not define, as in the dump of one function. They are made
//! up, which does no harm as long as no pass has put the true ones to use.

use std::collections::{BTreeMap, BTreeSet};

use cfgscope_analysis::{DataLayout, Guess};
use cfgscope_compare::hash;
use cfgscope_ir::{ConstantKind, Detail, Function, Opcode, Operand, Type, Value};

/// How a function gets at memory.
#[derive(Default)]
struct Habits {
    /// How often it computes each offset that is made up.
    guessed: BTreeMap<u64, usize>,
    /// Stands for each other offset, each type that it loads or stores, and each intrinsic on memory.
    others: BTreeSet<u64>,
}

/// Stands for what a getelementptr adds, apart from the values of its variable indices.
pub(super) fn key(element: &Type, indices: &[Operand]) -> u64 {
    let constant = |it: &Operand| if let Value::Int(index) = it.value { Some(index) } else { None };
    hash((element, indices.iter().map(constant).collect::<Vec<_>>()))
}

/// Those that have been added or folded away, or all if memory is reached in some new way.
pub(super) fn doubtful(functions: [&Function; 2]) -> BTreeSet<u64> {
    let [old, new] = functions.map(Habits::of);
    let is_novel = !new.others.is_subset(&old.others);
    let is_doubtful = |key: &u64| {
        is_novel || old.guessed.get(key).is_none_or(|count| new.guessed.get(key) < Some(count))
    };
    old.guessed.keys().chain(new.guessed.keys()).copied().filter(is_doubtful).collect()
}

impl Habits {
    fn of(function: &Function) -> Self {
        let (layout, mut this) =
            (DataLayout::new(function.module(), "", Guess::Ample), Self::default());
        for (_, inst) in function.insts() {
            match (inst.opcode, &inst.detail, inst.callee_name()) {
                (Opcode::GetElementPtr, Detail::Element(element), _) => {
                    this.add(&layout, element, &inst.operands)
                }
                (Opcode::Load, ..) => this.others.extend([hash(&inst.ty)]),
                (Opcode::Store, ..) => this.others.extend([hash(&inst.operands[0].ty)]),
                (.., Some(name))
                    if ["llvm.mem", "llvm.masked"]
                        .iter()
                        .any(|it| name.as_str().starts_with(it)) =>
                {
                    this.others.insert(hash((name, key(&Type::Void, inst.arguments()))));
                }
                _ => {}
            }
            for constant in inst.operands.iter().filter_map(|it| it.value.as_constant()) {
                if let ConstantKind::ElementPointer(element) = &constant.kind {
                    this.add(&layout, element, &constant.operands);
                }
            }
        }
        this
    }

    fn add(&mut self, layout: &DataLayout<'_>, element: &Type, operands: &[Operand]) {
        let indices = operands.get(1..).unwrap_or_default();
        if layout.scalar_count(element) != u64::MAX {
            self.others.insert(key(element, indices));
        } else if indices.iter().any(|it| it.value != Value::Int(0)) {
            *self.guessed.entry(key(element, indices)).or_default() += 1;
        }
    }
}
