//! Pictures, frames and exports, checked from outside the crate.

mod browser;
mod changes;
mod exports;
mod frames;
mod masks;
mod motion;
mod names;
mod outline;
mod pictures;
mod reviews;
mod scaffold;
mod sweep;

use std::sync::Arc;

use cfgscope_analysis::input_trace;
use cfgscope_annotations::Subject;
use cfgscope_diagram::{Item, Node, Picture};
use cfgscope_ir::{Function, Module};
use cfgscope_passes::Pass;
use cfgscope_scene::Scene;
use cfgscope_trace::Progress;

/// `%join` is in two funclets, so it is cloned, a catchret is retargeted and its PHI is pruned.
const SHARED_JOIN: &str = r#"
define void @f(i32 %n) personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @"?work@Pool@@SAXH@Z"(i32 noundef signext %n) #0 to label %done unwind label %dispatch, !dbg !7
dispatch:
  %switch = catchswitch within none [label %outer] unwind to caller
outer:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  invoke void @g() [ "funclet"(token %pad) ] to label %back unwind label %nested
back:
  catchret from %pad to label %join
nested:
  %switch2 = catchswitch within %pad [label %inner] unwind to caller
inner:
  %pad2 = catchpad within %switch2 [ptr null, i32 64, ptr null]
  catchret from %pad2 to label %join
join:
  %code = phi i32 [ 1, %back ], [ %n, %inner ]
  store volatile i32 %code, ptr null, align 4
  unreachable
done:
  ret void
}
declare i32 @__CxxFrameHandler3(...)
declare void @g()
declare void @"?work@Pool@@SAXH@Z"(i32)
attributes #0 = { cold }
!7 = !{}
"#;

fn parse(text: &str) -> Function {
    Module::parse(text).bodies().next().expect("a function")
}

fn still(text: &str) -> Scene {
    Scene::new(Arc::new(input_trace(&parse(text))))
}

fn traced(function: &Function, pass: Pass) -> Scene {
    Scene::new(Arc::new(pass.trace(function, &Default::default(), &Progress::default())))
}

fn shared_join() -> Scene {
    traced(&parse(SHARED_JOIN), Pass::Funclets)
}

/// The first step whose kind has this word in it.
fn step_of(scene: &Scene, word: &str) -> usize {
    scene.trace().steps().iter().position(|step| step.reason.kind().contains(word)).expect(word)
}

fn node<'a>(picture: &'a Picture, title: &str) -> &'a Node {
    picture.diagram().nodes.iter().find(|node| node.title == title).expect(title)
}

fn texts(node: &Node) -> Vec<&str> {
    node.body.lines().iter().map(|line| line.text.as_str()).collect()
}

fn block(scene: &Scene, name: &str) -> cfgscope_ir::BlockId {
    scene.trace().input().block_named(name).expect(name)
}

fn argument(scene: &Scene) -> Item {
    Subject::Value(scene.trace().input().params()[0].id).into()
}

fn with_class<'a>(svg: &'a roxmltree::Document<'a>, class: &str) -> Vec<roxmltree::Node<'a, 'a>> {
    svg.descendants().filter(|node| node.attribute("class") == Some(class)).collect()
}
