//! What handlers are called and coloured, and which lines of source they come from.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cfgscope_analysis::{HandlerKind, Handlers, SourceLine, input_trace, names, prose};
use cfgscope_diagram::{Ink, Theme, legend};
use cfgscope_ir::{Function, Module};
use cfgscope_scene::{Options, Scene, SourceMap};
use cfgscope_testing::{eh, llvm};

use crate::{SHARED_JOIN, block, node, parse, still};

const FUNCLETS: &str = include_str!("fixtures/funclets.ll");
const LANDING: &str = include_str!("fixtures/landing.ll");

/// Each handler as `block: label`, and ` in parent` if it has one.
fn labels(function: &Function) -> Vec<String> {
    let name = |block| function.block(block).name.raw().into_owned();
    let describe = |it: &cfgscope_analysis::Handler| {
        let parent = it.parent.map(|parent| format!(" in {}", name(parent))).unwrap_or_default();
        format!("{}: {}{parent}", name(it.block), it.label)
    };
    Handlers::of(function).all().iter().map(describe).collect()
}

fn function(text: &str, part: &str) -> Function {
    Module::parse(text).bodies().find(|it| it.name().as_str().contains(part)).expect(part)
}

#[test]
fn funclets_are_named_from_their_arguments_and_calls() {
    let expected = [
        "lock: ~Lock",
        "inlined: ~String",
        "plain: cleanup: Mutex::unlock",
        "switch: dispatch",
        "timeout: catch (Timeout &)",
        "fatal: terminate in timeout",
        "text: catch (const char *)",
        "vector: catch (std::vector<int>)",
        "all: catch (...)",
    ];
    assert_eq!(labels(&parse(FUNCLETS)), expected);
    let seh = ["finally: __finally", "switch: dispatch", "except: __except"];
    assert_eq!(labels(&function(FUNCLETS, "seh")), seh);
}

#[test]
fn a_catch_clause_lies_behind_its_selector_test() {
    let function = parse(LANDING);
    let expected = [
        "unlock: ~Lock",
        "test: dispatch",
        "timeout: catch (Timeout)",
        "leave: end of catch in timeout",
        "number: catch (int)",
        "all: catch (...)",
        "fatal: terminate",
    ];
    assert_eq!(labels(&function), expected);
    let handlers = Handlers::of(&function);
    let owner = |name| Some(handlers.owner(function.block_named(name).unwrap())?.label.as_str());
    assert_eq!(owner("first"), Some("~Lock"));
    assert_eq!(owner("logged"), Some("catch (Timeout)"));
    assert_eq!([owner("retry"), owner("done")], [None, None]);
}

#[test]
fn rusts_handlers_are_named_too() {
    let expected = ["cleanup: drop(Vec<String>)", "caught: catch_unwind", "terminate: terminate"];
    assert_eq!(labels(&function(LANDING, "rust")), expected);
}

#[test]
fn names_that_came_demangled_are_understood() {
    let text = LANDING.replace("@_ZTI7Timeout", r#"@"typeinfo for Timeout""#);
    let text = text.replace("@_ZN4LockD2Ev", r#"@"Lock::~Lock()""#);
    assert_eq!(labels(&parse(&text)), labels(&parse(LANDING)));
}

#[test]
fn handlers_form_a_tree_however_the_edges_are_bent() {
    let mut random = fastrand::Rng::with_seed(2);
    for text in [LANDING, FUNCLETS].repeat(300) {
        let mut function = parse(text);
        let blocks = Vec::from_iter(function.block_ids());
        for _ in 0..random.usize(1..6) {
            let [from, to] = [(); 2].map(|()| blocks[random.usize(..blocks.len())]);
            let last = Arc::make_mut(function.block_mut(from).insts.last_mut().unwrap());
            random.choice(last.targets.iter_mut()).into_iter().for_each(|target| *target = to);
        }
        let handlers = Handlers::of(&function);
        for (index, handler) in handlers.all().iter().enumerate() {
            let is_earlier = |parent| handlers.all()[..index].iter().any(|it| it.block == parent);
            assert!(
                handler.parent.is_none_or(is_earlier) && !handler.label.is_empty(),
                "{function}"
            );
        }
        Scene::new(Arc::new(input_trace(&function))).source_map(0);
    }
}

#[test]
fn a_landingpads_handlers_are_tinted_but_stay_in_the_entrys_funclet() {
    let picture = still(LANDING).picture(0, &Options::default());
    let [body, handler] = ["done", "logged"].map(|name| node(&picture, name));
    assert_ne!(body.families, handler.families);
    assert_eq!((body.chips.len(), handler.chips[0].text.as_str()), (0, "catch (Timeout)"));
    assert_eq!(picture.diagram().families[handler.families[0]].name, "entry");
    assert!(legend(&[&picture]).iter().any(|entry| entry.label == "~Lock"));
}

#[test]
fn namesakes_are_told_apart_by_their_blocks() {
    let picture = still(SHARED_JOIN).picture(0, &Options::default());
    let chip = |name| node(&picture, name).chips[0].text.clone();
    assert_eq!(
        ["done", "back", "inner"].map(chip),
        ["body", "catch (...) %outer", "catch (...) %inner"]
    );
}

#[test]
fn neighbours_never_share_a_colour() {
    // Many cleanups that all unwind to one more.
    let pads = (0..40).map(|n| {
        format!(
            "b{n}:\n invoke void @g() to label %b{} unwind label %c{n}\n\
             c{n}:\n %p{n} = cleanuppad within none []\n cleanupret from %p{n} unwind label %last\n",
            n + 1
        )
    });
    let fan = format!(
        "define void @f() personality ptr @__CxxFrameHandler3 {{\n{}b40:\n ret void\n\
         last:\n %p = cleanuppad within none []\n cleanupret from %p unwind to caller\n}}",
        String::from_iter(pads)
    );
    for function in Module::parse(&eh::module(0..60)).bodies().chain([parse(&fan), parse(LANDING)])
    {
        let picture = Scene::new(Arc::new(input_trace(&function))).picture(0, &Options::default());
        let nodes = &picture.diagram().nodes;
        for edge in &picture.diagram().edges {
            let (&[from], &[to]) = (&nodes[edge.from].families[..], &nodes[edge.to].families[..])
            else {
                continue;
            };
            let [a, b] = [from, to].map(|family| Theme::Light.ink(Ink::Family(family)));
            assert!(from == to || a != b, "{function}");
        }
    }
}

#[test]
fn a_long_name_keeps_its_member() {
    let map = "std::map<int, std::vector<std::pair<int, int> > >::insert";
    for (name, limit, short) in [
        (map, 60, map),
        (map, 40, "std::map<int, std::vector<…> >::insert"),
        (map, 20, "std::map<…>::insert"),
        (
            "std::__detail::_BracketMatcher<char, true>::_M_apply",
            31,
            "…::_BracketMatcher<…>::_M_apply",
        ),
        ("std::__detail::_BracketMatcher<char, true>::_M_apply", 21, "…Matcher<…>::_M_apply"),
        ("a::Widget::draw_everything", 8, "draw_ev…"),
        ("std::operator<<<char, std::char_traits<char> >", 20, "std::operator<<<…>"),
        ("std::unique_ptr<Widget, Deleter>::operator->", 30, "std::unique_ptr<…>::operator->"),
        ("<alloc::vec::Vec<u8, Global> as Drop>::drop", 36, "<alloc::vec::Vec<…> as Drop>::drop"),
    ] {
        assert_eq!(names::shorten(name, limit), short);
    }
    let mut random = fastrand::Rng::with_seed(1);
    let parts = ["<", ">", "::", "a", "é", "(", ")", "operator", "->", "…", " "];
    for _ in 0..5000 {
        let name: String = (0..random.usize(..14)).filter_map(|_| random.choice(parts)).collect();
        let limit = random.usize(1..20);
        assert!(names::shorten(&name, limit).chars().count() <= limit, "{name} in {limit}");
    }
}

#[test]
fn narration_drops_attributes_and_mangling_unless_they_are_the_point() {
    let call = r#"`tail call void @"?lock@Mutex@@QEAAXXZ"(ptr noundef nonnull align 8 dereferenceable(8) %m) #3, !dbg !7` moved."#;
    assert_eq!(prose::brief(call), "`tail call void @Mutex::lock(ptr %m)` moved.");
    assert_eq!(prose::brief("It calls @_ZN4Pool4takeEv."), "It calls @Pool::take.");
    for exact in [
        "`store i32 0, ptr %p, align 4` became `store i32 0, ptr %p, align 8`.",
        "`call void @_ZN1AD1Ev(ptr %p)` became `call void @_ZN1AD2Ev(ptr %p)`.",
    ] {
        assert_eq!(prose::brief(exact), exact);
    }
}

#[test]
fn a_finding_names_a_funclet_without_debug_information() {
    let function = parse(FUNCLETS);
    let [lock, inlined] = ["lock", "inlined"].map(|name| function.block_named(name).unwrap());
    assert_eq!(prose::plain_funclet(&function, lock), "the `~Lock` funclet %lock");
    assert_eq!(prose::plain_funclet(&function, inlined), "the cleanup funclet %inlined");
    assert_eq!(prose::funclet(&function, inlined), "the `~String` funclet %inlined");
}

#[test]
fn lines_and_blocks_lead_to_each_other() {
    let scene = still(FUNCLETS);
    let (map, function) = (scene.source_map(0), scene.trace().input());
    let lines = SourceMap::lines_of(function, block(&scene, "inlined").into());
    assert_eq!(Vec::from_iter(lines.iter().map(SourceLine::to_string)), ["a.cpp:12", "string.h:3"]);
    assert_eq!(map.code_at(&lines[1]).unwrap().insts[0].0, block(&scene, "inlined"));
    let holders = &map.code_at(&lines[0]).unwrap().holders;
    assert_eq!(Vec::from_iter(holders.iter().map(|it| &*it.label)), ["function body", "~String"]);
    assert_eq!(map.extent().unwrap().1, 10..=14);
}

const TARGETS: [&str; 3] = [
    "--target=x86_64-pc-windows-msvc",
    "--target=x86_64-linux-gnu",
    "--target=wasm32 -fwasm-exceptions",
];

fn clang(name: &str, flags: &str) -> String {
    let source = llvm::read(&llvm::shared("cases/programs").join(name));
    let language = if name.ends_with(".c") { "-x c" } else { "-x c++ -std=c++20" };
    let command = format!("{language} {flags} -o - -");
    llvm::run("clang-22", &Vec::from_iter(command.split_whitespace()), &source).expect("output")
}

#[test]
#[ignore = "needs clang-22 and the shared files"]
fn labels_agree_with_clangs_syntax_tree() {
    let tree =
        clang("server.cpp", "-fsyntax-only -Xclang -ast-dump -Xclang -ast-dump-filter=serve");
    let lines: Vec<&str> = tree.lines().collect();
    let type_in =
        |line: &str| Some(line.split('\'').nth(1)?.replace("const ", "").replace(" &", ""));
    let catches = lines.windows(2).filter(|pair| pair[0].contains("CXXCatchStmt"));
    let caught = catches.map(|pair| type_in(pair[1]).unwrap_or("...".into()));
    let mut clauses: Vec<String> = caught.map(|ty| format!("catch ({ty})")).collect();
    clauses.sort();
    let destroyed =
        lines.iter().filter(|line| line.contains("VarDecl") && line.contains("destroyed"));
    let destructors: BTreeSet<_> =
        destroyed.map(|it| format!("~{}", type_in(it).unwrap())).collect();
    assert_eq!((clauses.len(), destructors.len()), (6, 5));

    for target in TARGETS {
        for flags in ["-O0", "-O2", "-O2 -fno-discard-value-names", "-O2 -gline-tables-only"] {
            let text = clang("server.cpp", &format!("{target} {flags} -S -emit-llvm"));
            let handlers = Handlers::of(&function(&text, "serve"));
            let named = |kind| {
                let labels = handlers.all().iter().filter(move |it| it.kind == kind);
                labels.flat_map(|it| it.label.split(", ")).map(|it| it.replace(" &", ""))
            };
            let mut found: Vec<String> = named(HandlerKind::Catch).collect();
            found.sort();
            if flags != "-O0" {
                // `~Txn` has a clause of its own, which may be inlined.
                found.dedup_by(|a, b| a == b && a == "catch (...)");
            }
            assert_eq!(found, clauses, "{target} {flags}");
            let found: BTreeSet<_> =
                named(HandlerKind::Cleanup).filter(|it| it.starts_with('~')).collect();
            assert!(found.is_subset(&destructors), "{target} {flags}: {found:?}");
            // An inlined destructor leaves its name only in debug information.
            if flags == "-O0" || flags.contains("-g") {
                assert_eq!(found, destructors, "{target} {flags}");
            }
        }
    }
    let tree = clang("seh.c", &format!("{} -fsyntax-only -Xclang -ast-dump", TARGETS[0]));
    let module = Module::parse(&clang("seh.c", &format!("{} -S -emit-llvm", TARGETS[0])));
    let handlers = Handlers::of(&module.bodies().next().unwrap());
    let guarded = tree.split(" deref ").next().unwrap();
    for (label, statement) in [("__except", "SEHExceptStmt"), ("__finally", "SEHFinallyStmt")] {
        let found = handlers.all().iter().filter(|it| it.label == label).count();
        assert_eq!(found, guarded.matches(statement).count());
    }
}

#[test]
#[ignore = "needs clang-22"]
fn clauses_keep_their_names_and_lines_however_they_are_compiled() {
    let source = "void f(); void g(int) noexcept; struct Copied { Copied(const Copied &); };
        void merged() { try { f(); }
          catch (int) { g(1); }
          catch (long) { g(2); }
          catch (...) { g(3); } }
        void copies() noexcept { try { f(); } catch (Copied) { g(4); } }";
    let handlers = |level: &str, name: &str| {
        let flags =
            format!("-x c++ {} {level} -gline-tables-only -S -emit-llvm -o - -", TARGETS[1]);
        let text = llvm::run("clang-22", &Vec::from_iter(flags.split(' ')), source).unwrap();
        let mut all = Handlers::of(&function(&text, name)).all().to_vec();
        all.retain(|it| it.kind != HandlerKind::Dispatch);
        all
    };
    let lines = handlers("-O0", "merged").into_iter().map(|it| it.source.unwrap().line);
    assert_eq!(Vec::from_iter(lines), [3, 4, 5]);
    for level in ["-O0", "-O2"] {
        for (name, expected) in [
            ("merged", &["catch (...)", "catch (int)", "catch (long)"][..]),
            ("copies", &["catch (Copied)", "terminate"]),
        ] {
            let all = handlers(level, name);
            let labels = BTreeSet::from_iter(all.iter().flat_map(|it| it.label.split(", ")));
            assert_eq!(Vec::from_iter(labels), expected, "{level}");
        }
    }
}

#[test]
#[ignore = "needs clang-22, opt-22 and the shared files"]
fn source_lines_agree_with_what_opt_prints() {
    for flags in TARGETS.iter().flat_map(|it| [format!("{it} -O0"), format!("{it} -O2")]) {
        let text = clang("server.cpp", &format!("{flags} -gline-tables-only -S -emit-llvm"));
        let printed = llvm::run("opt-22", &["-S"], &text).expect("a module");
        let locations = printed.lines().filter_map(|line| {
            let (_, fields) = line.split_once("!DILocation(line: ")?;
            let field = |rest: &str| rest.split([',', ')']).next().map(str::to_owned);
            let caller = fields.split_once("inlinedAt: ").and_then(|it| field(it.1));
            Some((line.split(' ').next()?, (field(fields)?.parse::<u32>().ok()?, caller)))
        });
        let locations: BTreeMap<_, _> = locations.collect();
        let chain = |node: &str| {
            let links =
                std::iter::successors(locations.get(node), |it| locations.get(it.1.as_deref()?));
            links.map(|it| it.0).filter(|line| *line > 0).collect::<Vec<_>>()
        };
        let function = function(&printed, "serve");
        let scene = Scene::new(Arc::new(input_trace(&function)));
        let (mut expected, handlers) = (BTreeSet::new(), scene.handlers(0));
        for (block, inst) in function.insts() {
            let shown = function.show_inst(inst);
            let node = shown.split_once("!dbg ").and_then(|it| it.1.split(',').next());
            let lines = node.map(chain).unwrap_or_default();
            expected.extend(lines.iter().map(|line| (*line, block, inst.id)));
            if let Some(handler) =
                handlers.headed_by(block).filter(|_| inst.opcode.is_funclet_pad())
                && let Some(line) = lines.first()
            {
                assert_eq!(handler.source.as_ref().map(|it| it.line), Some(*line), "{shown}");
            }
        }
        let map = scene.source_map(0);
        let lines = map.files.iter().flat_map(|file| &file.lines);
        let found = lines.flat_map(|(line, code)| code.insts.iter().map(|it| (*line, it.0, it.1)));
        assert!(expected.len() > 250, "{flags}");
        assert_eq!(BTreeSet::from_iter(found), expected, "{flags}");
    }
}
