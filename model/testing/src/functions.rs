//! Functions to test with.

use cfgscope_ir::{Function, Module, Name, Place, print_module};
use fastrand::Rng;

use crate::llvm;

/// The function `@f`, or else the first one.
pub fn function(text: &str) -> Function {
    let module = Module::parse(text);
    let named = module.global(&Name::named("f")).and_then(|global| module.body(global.id));
    named.or_else(|| module.bodies().next()).expect("a function")
}

pub fn first_function(text: &str) -> Function {
    Module::parse(text).bodies().next().expect("a function")
}

pub fn bodies(text: &str) -> Vec<Function> {
    Module::parse(text).bodies().collect()
}

pub fn sample(name: &str) -> Function {
    function(&llvm::read(&llvm::samples().join(name)))
}

/// A module with each function's blocks in another order, and all names swapped round or dropped.
pub fn scrambled(text: &str, seed: u64) -> String {
    let (module, mut rng) = (Module::parse(text), Rng::with_seed(seed));
    let scramble = |mut function: Function| {
        let mut blocks: Vec<_> = function.blocks().map(|block| block.id).collect();
        let values = function.insts().map(|(_, inst)| inst.id);
        let values: Vec<_> = values.filter(|id| function.value(*id).name.is_some()).collect();
        let block_names = blocks.iter().map(|id| function.block(*id).name.clone());
        let value_names = values.iter().filter_map(|id| function.value(*id).name.clone());
        let mut names: [Vec<_>; 2] = [block_names.collect(), value_names.collect()];
        for names in &mut names {
            rng.shuffle(names);
            if seed % 2 == 1 {
                names.fill_with(|| function.fresh_number());
            }
        }
        // A blockaddress names its block in text.
        for (id, name) in blocks.iter().zip(&names[0]).filter(|_| !text.contains("blockaddress")) {
            function.block_mut(*id).name = name.clone();
        }
        for (id, name) in values.iter().zip(&names[1]) {
            function.value_mut(*id).name = Some(name.clone());
        }
        rng.shuffle(&mut blocks[1..]);
        blocks.iter().for_each(|id| function.place_block(*id, Place::Last));
        function
    };
    print_module(&module, &module.bodies().map(scramble).collect::<Vec<_>>())
}
