//! The reference graph, and why a symbol is emitted.

use std::fmt::Write;

use cfgscope_ir::Module;
use cfgscope_symbols::{Follow, Side, SymbolGraph};
use cfgscope_testing::llvm;
use cfgscope_testing::modules::sample;

/// What each symbol of the chain is, and how it is reached.
fn chain(graph: &SymbolGraph, query: &str) -> String {
    let why = graph.why(graph.find(query)[0]);
    let links = why.chain().iter().map(|link| match link.via {
        Some(via) => format!(" -{}-> {}", via.name(), link.symbol.role()),
        None => link.symbol.short_name.clone(),
    });
    links.collect()
}

const TAIL: &str = "deleting destructor -call-> function -call-> function";

#[test]
fn the_msvc_chain_starts_at_the_constructor() {
    let graph = SymbolGraph::of(&sample("vtable-chain.ll"));
    let expected =
        format!("Buffer::Buffer -address-> alias -alias-> vtable -vtable-> alias -alias-> {TAIL}");
    assert_eq!(chain(&graph, "recycle"), expected);
    assert_eq!(graph.why(graph.find("recycle")[0]).to_string().lines().count(), 7);
}

#[test]
fn the_device_chain_starts_at_the_kernel() {
    let expected =
        format!("paint -call-> function -call-> function -address-> vtable -vtable-> {TAIL}");
    assert_eq!(chain(&SymbolGraph::of(&sample("vtable-device.ll")), "recycle"), expected);
}

#[test]
fn a_comdat_keeps_all_its_members() {
    let graph = SymbolGraph::of(&Module::parse(
        "$root = comdat any\n$pair = comdat any\n$dead = comdat any
         @root = weak_odr global i32 0, comdat
         @guard = linkonce_odr global ptr @second, comdat($root)
         @pair = linkonce_odr global i32 0, comdat
         define linkonce_odr void @second() comdat($pair) { ret void }
         @dead = linkonce_odr global i32 0, comdat",
    ));
    assert_eq!(
        chain(&graph, "pair"),
        "root -comdat-> variable -initializer-> function -comdat-> variable"
    );
    assert_eq!(chain(&graph, "dead"), "");
}

fn compiled(source: &str, flags: &str) -> std::sync::Arc<Module> {
    let command = format!("{flags} -w -O0 -S -emit-llvm -o - -");
    Module::parse(
        &llvm::run("clang-22", &command.split(' ').collect::<Vec<_>>(), source).expect("IR"),
    )
}

#[test]
#[ignore = "needs clang-22"]
fn the_itanium_chain_is_found_even_if_the_destructor_is_a_root() {
    let inline = llvm::read(&llvm::samples().join("vtable-chain.cpp"));
    let outline = inline.replace("~Buffer() {}", "~Buffer();") + "Buffer::~Buffer() {}";
    for source in [inline, outline] {
        let graph = SymbolGraph::of(&compiled(&source, "-xc++ --target=x86_64-linux-gnu"));
        assert_eq!(
            chain(&graph, "recycle"),
            format!("Buffer::Buffer -address-> vtable -vtable-> {TAIL}")
        );
    }
}

#[test]
#[ignore = "needs clang-22"]
fn overloads_pair_across_abis_under_hip() {
    let source = "#define BOTH __attribute__((host, device))
        namespace n { struct S {}; enum E {}; template <class T> struct Box {}; }
        BOTH void both(const n::S &, n::E, unsigned long long, char *const *, int (*)(float)) {}
        BOTH void both(n::Box<n::Box<n::S>>) {}
        template <class T> BOTH T generic(T value) { return value; }
        BOTH void both() { generic(1); generic(n::S()); }
        extern \"C\" BOTH void plain() {}
        void apart(int) {}
        __attribute__((device)) void apart(float) {}";
    let flags = "-xhip -nogpuinc -nogpulib --offload-arch=gfx900 --target=x86_64-pc-windows-msvc";
    let [host, device] =
        ["host", "device"].map(|side| compiled(source, &format!("{flags} --cuda-{side}-only")));
    let graph = SymbolGraph::paired(&host, &device).expect("a pair");
    let functions: Vec<_> = graph.symbols().iter().filter(|it| it.side.is_some()).collect();
    assert_eq!(functions.len(), 14);
    for function in functions {
        assert_eq!(
            function.side == Some(Side::Both),
            function.short_name != "apart",
            "{}",
            function.demangled
        );
    }
}

#[test]
fn functions_are_marked_host_device_or_both() {
    let (host, device) = (sample("vtable-host.ll"), sample("vtable-device.ll"));
    assert!(SymbolGraph::paired(&host, &host).is_none());
    let graph = SymbolGraph::paired(&device, &host).expect("a pair");
    let sides =
        |query| graph.find(query).iter().filter_map(|id| graph[*id].side).collect::<Vec<_>>();
    assert_eq!([sides("preview"), sides("paint")], [[Side::Host], [Side::Device]]);
    assert_eq!([sides("recycle"), sides("Brush::operator delete")], [[Side::Both; 2]; 2]);
    assert_eq!(sides("_ZN5BrushD0Ev"), [Side::Both]);
    assert_eq!(graph[graph.find("paint")[0]].partner, Some(graph.find("__device_stub__paint")[0]));
}

#[test]
fn calls_alone_miss_what_a_vtable_keeps_alive() {
    let graph = SymbolGraph::of(&sample("vtable-chain.ll"));
    let recycle = graph.find("recycle")[0];
    assert_eq!(
        [Follow::Calls, Follow::All].map(|it| graph.reach(it).wave_of(recycle)),
        [None, Some(6)]
    );
    assert!(
        graph.is_missed_by_calls(recycle)
            && !graph.is_missed_by_calls(graph.find("Buffer::Buffer")[0])
    );
}

#[test]
fn a_symbol_answers_to_any_of_its_names() {
    let graph = SymbolGraph::of(&sample("vtable-chain.ll"));
    let found = graph.find("??3Buffer@@SAXPEAX@Z");
    let names =
        ["@\"??3Buffer@@SAXPEAX@Z\"", "Buffer::operator delete", "Buffer::operator delete(void*)"];
    for query in names.into_iter().chain([graph[found[0]].demangled.as_str()]) {
        assert_eq!(graph.find(query), found, "{query}");
    }
    assert!(graph.find("cycle").is_empty() && graph.find("").is_empty());
    assert_eq!(graph.find("@0").len(), 1);
}

#[test]
fn every_kind_of_mention_counts_and_the_rest_is_dead() {
    let graph = SymbolGraph::of(&Module::parse(
        "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
         define internal void @start() personality ptr @handler { ret void }
         declare i32 @handler(...)
         define internal void @unused() { call void @helper()
           ret void }
         define internal void @helper() { ret void }",
    ));
    assert_eq!(
        chain(&graph, "handler"),
        "llvm.global_ctors -initializer-> function -personality-> function"
    );
    assert_eq!(
        graph.why(graph.find("helper")[0]).to_string(),
        "Nothing keeps helper alive: it is not a root, and only unused refers to it, which no root reaches either."
    );
}

#[test]
fn a_long_chain_has_a_small_neighborhood() {
    let mut text = "@g0 = global ptr @g1\n".to_owned();
    (1..20_000).for_each(|n| _ = writeln!(text, "@g{n} = internal global ptr @g{}", n + 1));
    let graph = SymbolGraph::of(&Module::parse(&text));
    let middle = graph.find("g10000")[0];
    assert_eq!(graph.why(middle).chain().len(), 10_001);
    let near = graph.neighborhood(Some(middle), 20);
    assert!(near.len() == 20 && near.iter().all(|id| id.index().abs_diff(middle.index()) < 20));
}
