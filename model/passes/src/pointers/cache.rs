//! Keeps whole-module work with its module, since an overlay is asked again at every step and selection.

use std::sync::{Arc, OnceLock};

use cfgscope_basics::Recent;
use cfgscope_ir::{Function, GlobalId, Inst, Module, Name, Param};

use super::facts::Facts;
use super::{Inference, Mode};

#[derive(Default)]
struct Kept {
    as_parsed: Arc<Solved>,
    snapshots: Recent<(Arc<Fingerprint>, Arc<Solved>)>,
}

#[derive(Default)]
struct Solved {
    facts: OnceLock<Arc<Facts>>,
    by_mode: [OnceLock<Arc<Inference>>; Mode::ALL.len()],
}

/// All of a body that inference looks at. Most steps of a pass leave it as it is.
#[derive(PartialEq)]
struct Fingerprint {
    global: GlobalId,
    params: Vec<Param>,
    insts: Vec<(Arc<Inst>, Option<Name>)>,
}

pub(super) fn of_module(module: &Arc<Module>, mode: Mode) -> Arc<Inference> {
    module.memo.get::<Kept>().as_parsed.solve(module, mode, || Facts::of(module))
}

/// The inference for the function's module, with the function in place of its body there.
pub(super) fn of_snapshot(function: &Function, mode: Mode) -> Arc<Inference> {
    let (module, fingerprint) = (function.module(), Arc::new(Fingerprint::of(function)));
    let kept = module.memo.get::<Kept>();
    let unsolved = || match module.body(fingerprint.global) {
        Some(parsed) if Fingerprint::of(&parsed) == *fingerprint => kept.as_parsed.clone(),
        _ => Arc::default(),
    };
    let (_, solved) = kept
        .snapshots
        .get(|(other, _)| *other == fingerprint, || (fingerprint.clone(), unsolved()));
    let as_parsed = kept.as_parsed.facts.get_or_init(|| Arc::new(Facts::of(module)));
    solved.solve(module, mode, || as_parsed.with_body(function))
}

impl Solved {
    fn solve(&self, module: &Module, mode: Mode, read: impl FnOnce() -> Facts) -> Arc<Inference> {
        let facts = self.facts.get_or_init(|| Arc::new(read()));
        self.by_mode[mode as usize]
            .get_or_init(|| Arc::new(Inference::new(module, facts.clone(), mode)))
            .clone()
    }
}

impl Fingerprint {
    fn of(function: &Function) -> Self {
        let matters = |inst: &&Arc<Inst>| {
            let mut operands = inst.operands.iter();
            inst.ty.is_pointer()
                || operands.any(|it| it.ty.is_pointer() || it.value.as_constant().is_some())
        };
        let insts = function.insts().map(|(_, inst)| inst).filter(matters);
        Self {
            global: function.global().id,
            params: function.params().to_vec(),
            insts: insts.map(|inst| (inst.clone(), function.value(inst.id).name.clone())).collect(),
        }
    }
}
