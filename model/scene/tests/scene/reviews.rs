//! Pictures of what LLVM's passes do to real functions.

use std::collections::BTreeSet;
use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_compare::{self as compare, ChangeKind, Strictness};
use cfgscope_diagram::{Item, NodeKind, Panels, export};
use cfgscope_ir::{BlockId, Function, Module};
use cfgscope_scene::{Options, REVIEW_ROOM, Scene};
use cfgscope_testing::llvm;
use cfgscope_trace::Progress;

use crate::changes::{pixels, smallest_text};

const PASSES: [&str; 6] =
    ["loop-simplify", "jump-threading", "gvn", "reassociate", "lower-switch", "sink"];
const FUNCTIONS: usize = 56;
/// Of each pass's changes, so many small ones and so many others are drawn.
const DRAWN: [usize; 2] = [24, 1];
/// A change that touches no more blocks than this has to fit the height too.
const SMALL: usize = 8;

/// Every few of SQLite's functions of 30 to 300 blocks, as a module.
fn functions() -> String {
    let text = llvm::read(&llvm::shared("large/sqlite3.ll.xz"));
    let module = Module::parse(&text);
    let sized = module
        .definitions()
        .filter(|it| it.outline().is_some_and(|it| (30..=300).contains(&it.blocks)));
    let flags = Vec::from_iter(sized.map(|global| format!("--func={}", global.name.raw())));
    let flags = flags.iter().step_by(flags.len() / FUNCTIONS).map(String::as_str);
    llvm::run("llvm-extract-22", &Vec::from_iter(flags.chain(["-S"])), &text).expect("functions")
}

#[test]
#[ignore = "needs LLVM 22 and the shared folder"]
fn real_changes_fit_a_pull_request_and_leave_nothing_out() {
    let text = functions();
    let (before, mut small, mut fitting, mut all) = (Module::parse(&text), 0, 0, 0);
    for pass in PASSES {
        let after = Module::parse(&llvm::opt(&[&format!("-passes={pass}")], &text).unwrap());
        let changed =
            before.bodies().zip(after.bodies()).filter_map(|(old, new)| scene_of(old, new));
        let (pass, earlier) = (pass.split('<').next().unwrap(), all);
        let mut left = DRAWN;
        for scene in changed {
            let touched = touched(&scene);
            let quota = &mut left[usize::from(touched.len() > SMALL)];
            let Some(rest) = quota.checked_sub(1) else { continue };
            *quota = rest;
            let panels = scene.changes(0, 1, &Options::default(), REVIEW_ROOM);
            check_whole(&scene, &panels, &touched);
            let (svg, touched) = (export::panels(&panels), touched.len());
            let name = scene.trace().input().name().raw().into_owned();
            let [width, height] = pixels(&svg);
            assert!(width <= 900.0 && smallest_text(&svg) >= 9.0, "{pass} on {name}: {width}");
            all += 1;
            small += usize::from(touched <= SMALL);
            fitting += usize::from(touched <= SMALL && height <= 2000.0);
            if let Some(folder) = std::env::var_os("CFGSCOPE_PICTURES") {
                let file = format!("{pass}-{touched}-{name}.svg");
                std::fs::write(std::path::Path::new(&folder).join(file), svg).unwrap();
            }
        }
        assert!(all > earlier, "{pass} changed nothing");
    }
    println!("{all} changes; {fitting} of the {small} small ones are at most 2,000 px tall");
    assert!(small >= 100 && fitting * 10 >= small * 9);
}

fn scene_of(old: Function, new: Function) -> Option<Scene> {
    let versions = [("before".to_owned(), old), ("after".to_owned(), new)];
    let trace = compare::timeline(versions, Strictness::Exact, &Progress::default())?;
    let changes = compare::changes_at(trace.step(1))?;
    changes.iter().any(|change| change.block.is_some()).then(|| Scene::new(Arc::new(trace)))
}

/// The blocks that the comparison's own list of changes is about.
fn touched(scene: &Scene) -> BTreeSet<BlockId> {
    let (old, new) = (scene.trace().input(), scene.trace().output());
    let mut touched = BTreeSet::new();
    for change in compare::changes_at(scene.trace().step(1)).expect("a comparison").iter() {
        let (subject, function) = match (change.kind, change.before, change.after) {
            (ChangeKind::BlockMerged, Some(gone), _) | (_, Some(gone), None) => (gone, old),
            (_, _, Some(subject)) => (subject, new),
            (_, None, None) => continue,
        };
        if change.block.is_some() {
            touched.extend(subject.block(function));
        }
    }
    touched
}

fn check_whole(scene: &Scene, panels: &Panels, touched: &BTreeSet<BlockId>) {
    let (old, new) = (scene.trace().input(), scene.trace().output());
    let diagrams = || panels.pictures.iter().map(|picture| picture.diagram());
    let block_of = |item: Item| match item.subject() {
        Some(Subject::Block(block)) => Some(block),
        _ => None,
    };
    let marked = diagrams().flat_map(|it| &it.nodes).filter(|node| node.tone.is_some());
    let marked: BTreeSet<BlockId> = marked.filter_map(|node| block_of(node.item)).collect();
    let edges = diagrams().flat_map(|diagram| {
        let ends = |it: &cfgscope_diagram::Edge| {
            [it.from, it.to].map(|end| block_of(diagram.nodes[end].item))
        };
        diagram.edges.iter().filter(|edge| edge.tone.is_some()).map(ends)
    });
    let edges: BTreeSet<_> = edges.collect();
    assert!(touched.is_subset(&marked), "{}: {:?}", panels.title, touched.difference(&marked));
    let pairs = |function: &Function| -> BTreeSet<_> {
        function
            .blocks()
            .flat_map(|it| it.successors().iter().map(|&to| [Some(it.id), Some(to)]))
            .collect()
    };
    for edge in pairs(old).symmetric_difference(&pairs(new)) {
        assert!(edges.contains(edge), "{}: {edge:?}", panels.title);
    }
    for diagram in diagrams().filter(|diagram| diagram.nodes[0].kind != NodeKind::Card) {
        let present = diagram.nodes.iter().map(|node| match node.kind {
            NodeKind::Block | NodeKind::Scaffold => 1,
            NodeKind::Fold => node.body.folded().len(),
            _ => 0,
        });
        assert_eq!(present.sum::<usize>(), new.block_count(), "{}", panels.title);
    }
}
