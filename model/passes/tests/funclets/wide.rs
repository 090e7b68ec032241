//! Functions in which many steps change one long block or one wide PHI.

use cfgscope_passes::{Options, Pass};
use cfgscope_trace::{Outcome, Progress};

use crate::{bodies, errors, trace};

const PRELUDE: &str = "@sink = global i32 0\ndeclare void @g()\ndeclare void @safe() nounwind\n\
                       declare i32 @__CxxFrameHandler3(...)\n";
const CLEANUP: &str = "%pad = cleanuppad within none []";

/// Each line has one kind of edit: the block `%aN`, which leads on to `%aM`, its entry in a PHI at
/// `%join`, and what follows that PHI.
const SHAPES: [[&str; 3]; 5] = [
    ["br i1 false, label %join, label %aM", "[ %vN, %aN ]", ""],
    ["%sN = add i32 N, 1\nbr i1 %c, label %join, label %aM", "[ %sN, %aN ]", ""],
    ["br i1 %c, label %bN, label %aM\nbN:\nbr label %cN\ncN:\nbr label %join", "[ %vN, %cN ]", ""],
    ["invoke void @safe() to label %aM unwind label %join", "[ %vN, %aN ]", CLEANUP],
    [
        "invoke void @g() to label %aM unwind label %sN\n\
         sN:\n%pN = phi i32 [ %vN, %aN ]\n%tN = catchswitch within none [label %hN] unwind to caller\n\
         hN:\n%uN = catchpad within %tN []\ncatchret from %uN to label %join",
        "[ %pN, %hN ]",
        "",
    ],
];

/// Each shape with so many entries, a PHI that cloning widens as much, and a pad with so many PHIs.
pub(crate) fn module(count: usize) -> String {
    let mut all: Vec<_> = SHAPES.iter().map(|shape| wide_phi(shape, count)).collect();
    let fork = "invoke void @g() to label %a0 unwind label %fork\nfork:\n\
                %forked = cleanuppad within none []\nbr label %a0";
    all.push(all[3].replace("@safe()", "@llvm.seh.scope.end()").replacen("br label %a0", fork, 1));
    all.push(format!(
        "entry:\ninvoke void @g() to label %end unwind label %join\nend:\nret void\n\
         join:\n{}\n{CLEANUP}\n{}\nunreachable",
        repeat("%pN = phi i32 [ N, %entry ]", count, "\n"),
        repeat("store i32 %pN, ptr @sink", count, "\n")
    ));
    let functions = all.iter().enumerate().map(|(index, body)| define(index, body));
    PRELUDE.to_owned() + "declare void @llvm.seh.scope.end()\n" + &functions.collect::<String>()
}

fn wide_phi([block, entry, pad]: &[&str; 3], count: usize) -> String {
    format!(
        "br label %a0\n{}\na{count}:\nunreachable\n\
         join:\n%wide = phi i32 {}\n{pad}\nstore i32 %wide, ptr @sink\nunreachable",
        repeat(&format!("aN:\n%vN = load volatile i32, ptr @sink\n{block}"), count, "\n"),
        repeat(entry, count, ", ")
    )
}

fn repeat(pattern: &str, count: usize, separator: &str) -> String {
    let one = |n: usize| pattern.replace('N', &n.to_string()).replace('M', &(n + 1).to_string());
    Vec::from_iter((0..count).map(one)).join(separator)
}

fn define(index: usize, body: &str) -> String {
    format!("define void @f{index}(i1 %c) personality ptr @__CxxFrameHandler3 {{\n{body}\n}}\n")
}

#[test]
fn many_steps_can_change_one_block() {
    let count = 300;
    for function in bodies(&module(count)) {
        let trace = trace(&function, &Options::default());
        assert_eq!(trace.outcome(), &Outcome::Finished);
        assert_eq!(errors(trace.output()), Vec::<String>::new());
        trace.steps().iter().for_each(|step| _ = step.narration());
        let join = function.block_named("join").expect("a block");
        let versions = trace.steps().array_windows();
        let changes = versions.filter(|[a, b]| a.function.differs_in(&b.function, join)).count();
        assert!(changes >= count - 1, "@{}", function.name());
    }
}

#[test]
fn a_run_goes_on_where_the_snapshots_would_be_too_large() {
    let function = bodies(&define(0, &wide_phi(&SHAPES[0], 7_000))).remove(0);
    let outcome = trace(&function, &Options::default()).outcome().clone();
    assert_eq!(outcome, Outcome::TooLarge("1024 MB for the steps' snapshots".into()));
    let output = Pass::Funclets.run(&function, &Options::default(), &Progress::default());
    assert_eq!(output.map(|it| it.map(|it| it.block_count())), Ok(Some(1)));
}
