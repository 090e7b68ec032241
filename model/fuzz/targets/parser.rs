//! Any text parses and prints, and each problem has a place in it.

#![no_main]

use cfgscope_ir::{Module, demangle, has_path, print_module};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let module = Module::parse(&String::from_utf8_lossy(bytes));
    let bodies: Vec<_> = module.bodies().collect();
    for problem in module.problems().iter().chain(bodies.iter().flat_map(|body| body.problems())) {
        assert!(module.source().get(problem.span.range()).is_some(), "{problem:?} is outside the text");
        module.locate(problem.span);
    }
    for body in &bodies {
        demangle(body.name().as_str());
        has_path(body.name().as_str(), "f");
        body.insts().for_each(|(_, inst)| drop(body.show_inst(inst)));
    }
    print_module(&module, &bodies);
});
