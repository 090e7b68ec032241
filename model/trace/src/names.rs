//! Names for new blocks and values, made unique as LLVM does it.

use cfgscope_ir::{Function, Name};
use rustc_hash::{FxBuildHasher, FxHashSet};

pub(super) struct Names {
    taken: FxHashSet<Name>,
    /// One counter serves the whole function, and every clash advances it.
    clashes: usize,
}

impl Names {
    pub(super) fn of(function: &Function) -> Self {
        let params = function.params().iter().map(|param| param.id);
        let values = params.chain(function.insts().map(|(_, inst)| inst.id));
        let values = values.filter_map(|id| function.value(id).name.clone());
        // Growing would read every name again.
        let room = function.block_id_limit() + function.value_id_limit();
        let mut taken = FxHashSet::with_capacity_and_hasher(room, FxBuildHasher);
        taken.extend(function.blocks().map(|block| block.name.clone()).chain(values));
        Self { taken, clashes: 0 }
    }

    /// `wanted`, with a number after it if it is taken. An empty name gives a fresh number.
    pub(super) fn claim(&mut self, wanted: &str, function: &mut Function) -> Name {
        if wanted.is_empty() {
            return function.fresh_number();
        }
        let mut name = Name::named(wanted);
        while !self.taken.insert(name.clone()) {
            self.clashes += 1;
            name = Name::named(&format!("{wanted}{}", self.clashes));
        }
        name
    }

    pub(super) fn release(&mut self, name: &Name) {
        self.taken.remove(name);
    }
}
