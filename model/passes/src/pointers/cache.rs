//! Keeps whole-module work, since an overlay is asked again at every step and selection.

use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use cfgscope_ir::{Function, GlobalId, Inst, Module, Name, Param};

use super::facts::Facts;
use super::{Inference, Mode};

/// How many modules are kept, and how many snapshots of each.
const KEPT: usize = 4;

static MODULES: Recent<Weak<Module>, Kept> = Recent(Mutex::new(Vec::new()));

#[derive(Default)]
struct Kept {
    as_parsed: Arc<Solved>,
    snapshots: Recent<Fingerprint, OnceLock<Arc<Solved>>>,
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
    kept(module).as_parsed.solve(module, mode, || Facts::of(module))
}

/// The inference for the function's module, with the function in place of its body there.
pub(super) fn of_snapshot(function: &Function, mode: Mode) -> Arc<Inference> {
    let (module, fingerprint) = (function.module(), Fingerprint::of(function));
    let kept = kept(module);
    let snapshot = kept.snapshots.get(|other| *other == fingerprint, || Fingerprint::of(function));
    let solved = snapshot.get_or_init(|| match module.body(fingerprint.global) {
        Some(parsed) if Fingerprint::of(&parsed) == fingerprint => kept.as_parsed.clone(),
        _ => Arc::default(),
    });
    let as_parsed = kept.as_parsed.facts.get_or_init(|| Arc::new(Facts::of(module)));
    solved.solve(module, mode, || as_parsed.with_body(function))
}

fn kept(module: &Arc<Module>) -> Arc<Kept> {
    MODULES
        .0
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .retain(|(module, _)| module.strong_count() > 0);
    MODULES.get(|other| other.as_ptr() == Arc::as_ptr(module), || Arc::downgrade(module))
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

/// The values used most recently, the latest last. They are filled in outside the lock.
struct Recent<Key, Value>(Mutex<Vec<(Key, Arc<Value>)>>);

impl<Key, Value> Default for Recent<Key, Value> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<Key, Value: Default> Recent<Key, Value> {
    fn get(&self, is_key: impl Fn(&Key) -> bool, new_key: impl FnOnce() -> Key) -> Arc<Value> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (key, value) = match entries.iter().position(|(key, _)| is_key(key)) {
            Some(position) => entries.remove(position),
            None => (new_key(), Arc::default()),
        };
        if entries.len() == KEPT {
            entries.remove(0);
        }
        entries.push((key, value.clone()));
        value
    }
}
