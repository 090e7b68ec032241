//! `export` and its flags.

use crate::{CATCHRETS, MODULE, Scratch, cfgscope, inputs, piped};

/// The names of the SVG's groups of one class.
fn names(svg: &str, class: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).expect("the SVG is well formed");
    let groups = document.descendants().filter(|node| node.attribute("class") == Some(class));
    groups.filter_map(|node| node.attribute("data-name").map(Into::into)).collect()
}

fn export(input: &str, flags: &[&str]) -> String {
    piped(&[&["export", "-", "-o", "-"], flags].concat(), input).exits(0).stdout
}

#[test]
fn with_no_flag_it_draws_the_busiest_function_as_it_is() {
    let svg = export(MODULE, &[]);
    assert_eq!(names(&svg, "block"), ["entry", "clamp", "done"]);
    assert_eq!(svg, export(MODULE, &[]));
}

#[test]
fn the_name_of_the_file_chooses_the_format() {
    let scratch = Scratch::new();
    for (name, mark) in
        [("a.svg", "<svg"), ("a.PNG", "PNG"), ("a.html", "<html"), ("a.dot", "digraph")]
    {
        cfgscope(&["export", CATCHRETS, "-o", &scratch.path(name)]).exits(0);
        assert!(
            String::from_utf8_lossy(&std::fs::read(scratch.path(name)).unwrap()).contains(mark),
            "{name}"
        );
    }
}

#[test]
fn a_refusal_leaves_the_old_file_alone() {
    let scratch = Scratch::new();
    let old = scratch.file("old.png", "old");
    for (flags, message) in [
        (&["--animate"][..], "cannot hold an animation"),
        (&["--step", "7"], "steps are 0 to 0"),
        (&["--focus", "nowhere"], "no block `nowhere`"),
        (&["--fold", "loop:entry"], "in no loop"),
        (&["--filmstrip", "--before-after"], "cannot be used with"),
    ] {
        piped(&[&["export", "-", "-o", &old], flags].concat(), MODULE).exits(2).says(message);
    }
    assert_eq!(std::fs::read(old).unwrap(), b"old");
    cfgscope(&["export", CATCHRETS, "-o", "a.gif"]).exits(2).says(".svg");
    cfgscope(&["export", CATCHRETS, "-o", &scratch.path("none/a.svg")])
        .exits(2)
        .says("no such file or directory");
}

#[test]
fn folds_and_focus_carry_into_the_picture() {
    let looping = MODULE.replace(
        "br label %done",
        "br i1 %big, label %more, label %done\nmore:\n  br label %clamp",
    );
    let folded = export(&looping, &["--fold", "loop:more"]);
    assert_eq!((names(&folded, "block").len(), names(&folded, "fold").len()), (2, 1));
    assert_eq!(
        names(&export(&looping, &["--focus", "%more", "--radius", "1"]), "block"),
        ["clamp", "more"]
    );
    assert!(
        export(MODULE, &[]).contains("icmp") && !export(MODULE, &["--compact"]).contains("icmp")
    );
}

#[test]
fn a_comparison_and_a_log_export_like_a_pass() {
    let scratch = Scratch::new();
    let after = scratch.file("after.ll", MODULE.replace("sgt", "ugt"));
    let svg = export(MODULE, &["--compare", &after, "--before-after"]);
    assert!(names(&svg, "block").len() == 6 && svg.contains("sgt") && svg.contains("ugt"));
    assert!(export(&inputs::log(), &["--step", "1"]).contains("After Culprit"));
}

#[test]
fn a_saved_view_and_a_lesson_export() {
    let stored = |path, flags: &[&str]| cfgscope(&[&["export", path, "-o", "-"], flags].concat());
    assert!(
        !names(&stored("app/formats/fixtures/view-1.ron", &[]).exits(0).stdout, "block").is_empty()
    );
    let lesson = "assets/lessons/cloning.ron";
    assert_ne!(
        stored(lesson, &[]).exits(0).stdout,
        stored(lesson, &["--page", "4"]).exits(0).stdout
    );
    stored(lesson, &["--page", "99"]).exits(2).says("pages are 1 to");
}

/// An if/else, and far below it another.
fn two_diamonds() -> String {
    let diamond = |n: usize| {
        format!(
            "top{n}:\n br i1 %c, label %a{n}, label %b{n}\na{n}:\n call void @a()\n br label %end{n}\n\
             b{n}:\n call void @b()\n br label %end{n}\nend{n}:\n br label %gap{n}\ngap{n}:\n br label %top{}\n",
            n + 1
        )
    };
    format!("define void @f(i1 %c) {{\n{}{}top2:\n ret void\n}}\n", diamond(0), diamond(1))
}

#[test]
fn a_block_that_the_pass_adds_can_be_in_focus_at_every_step() {
    let flags = ["--pass", "structurize", "--focus", "Flow", "--radius", "1"];
    let blocks = |more: &[&str]| names(&export(&two_diamonds(), &[&flags, more].concat()), "block");
    let (first, last) = (blocks(&[]), blocks(&["--step", "last"]));
    assert!(last.contains(&"Flow".into()) && first.iter().any(|block| last.contains(block)));
    assert!(first.len() <= 4, "{first:?}");
    let both = blocks(&["--before-after"]);
    for block in first.iter().chain(&last).filter(|block| !block.starts_with("Flow")) {
        assert_eq!(both.iter().filter(|it| *it == block).count(), 2, "{block}");
    }
}

#[test]
fn the_last_step_is_the_same_by_name_and_by_number() {
    let svg = |more: &[&str]| export(&two_diamonds(), &[&["--pass", "structurize"], more].concat());
    let last = svg(&["--step", "last"]);
    let number = last.split_once("Step ").unwrap().1.split(' ').next().unwrap();
    for form in [&[][..], &["--before-after"], &["--before-after", "--from", "1"]] {
        let [named, numbered] =
            ["last", number].map(|step| svg(&[&["--step", step], form].concat()));
        assert_eq!(named, numbered, "{form:?}");
    }
}

#[test]
fn a_filmstrip_with_a_focus_leaves_out_what_happens_elsewhere() {
    let flags = ["--pass", "structurize", "--filmstrip", "--focus", "a0", "--radius", "1"];
    let svg = export(&two_diamonds(), &flags);
    assert!(svg.contains("Branch around %a0") && !svg.contains("Branch around %a1"));
}

#[test]
fn a_flag_that_cannot_take_effect_gets_a_note() {
    let scratch = Scratch::new();
    for (name, flags, note) in [
        ("a.html", &["--step", "0"][..], "opens on the first change"),
        ("a.svg", &["--layout", "curved", "--overlay", "regions"], "drawn in lanes"),
        ("a.svg", &["--overlay", "regions,loops"], "only one overlay's"),
        ("a.svg", &["--view", "symbols", "--focus", "entry"], "do nothing in this view"),
    ] {
        let arguments = ["export", "-", "-o", &scratch.path(name)];
        piped(&[&arguments, flags].concat(), MODULE).exits(0).says(note);
    }
}

#[test]
fn two_runs_are_captioned_as_which_they_are() {
    let flags =
        ["--compare", "samples/miscompile-after.ll", "--view", "behaviour", "--before-after"];
    cfgscope(&[&["export", "samples/miscompile-before.ll", "-o", "-"], &flags[..]].concat())
        .prints("Before · Step")
        .prints("After · Step");
}

#[test]
fn a_walk_over_symbols_does_not_call_dead_what_it_has_yet_to_reach() {
    let text = "define void @f() {\n call void @g()\n ret void\n}\ndefine internal void @g() {\n ret void\n}";
    let svg = export(text, &["--view", "symbols", "--step", "0"]);
    assert!(svg.contains(">not reached<") && !svg.contains(">dead<"));
}

#[test]
fn pointer_steps_demangle_names_but_the_list_of_types_does_not() {
    let text = "define void @_ZN4Pool4takeEPi(ptr %p) {\n store i32 0, ptr %p\n ret void\n}";
    piped(&["trace", "-", "--pass", "pointers"], text).prints("Signature of @Pool::take");
    piped(&["types", "-"], text).prints("\t@_ZN4Pool4takeEPi\t");
}

#[test]
fn a_folded_loop_stays_one_changed_node_through_a_log() {
    let log = "; *** IR Dump After A on f ***
define void @f(i1 %0) {
  br label %2
2:
  call void @work()
  br i1 %0, label %3, label %4
3:
  br label %2
4:
  br label %5
5:
  ret void
}
; *** IR Dump After B on loop %2 in function f ***
; Preheader:
  br label %2

; Loop:
2:
  call void @work()
  call void @g()
  br i1 %0, label %2, label %3

; Exit blocks
3:
  br label %4
";
    let svg = export(log, &["--fold", "loop:2", "--filmstrip"]);
    assert_eq!((names(&svg, "fold").len(), names(&svg, "gone").len()), (2, 0));
    assert!(svg.contains(r#"data-mark="changed""#) && !svg.contains(r#"data-mark="added""#));
    assert!(svg.contains(">not in this part<") && !svg.contains("@fragment"));
}

#[test]
fn a_png_that_must_shrink_says_so() {
    let scratch = Scratch::new();
    let note = |blocks: usize| {
        let chain: String =
            (0..blocks).map(|n| format!("b{n}:\n br label %b{}\n", n + 1)).collect();
        let input = format!("define void @f() {{\n{chain}b{blocks}:\n ret void\n}}\n");
        piped(&["export", "-", "-o", &scratch.path("a.png")], &input).exits(0).stderr
    };
    assert_eq!(note(3), "");
    assert!(note(3_000).contains("% of its size. Export an SVG"));
}

#[test]
fn a_fold_is_labelled_with_the_numbers_of_each_version() {
    let dump = |pass: &str, first: &str, head: usize| {
        let (latch, exit) = (head + 1, head + 2);
        format!(
            "; *** IR Dump After {pass} on f ***\ndefine void @f(i1 %0) {{\n{first} br label %{head}\n\
             {head}:\n call void @work()\n br i1 %0, label %{latch}, label %{exit}\n\
             {latch}:\n br label %{head}\n{exit}:\n ret void\n}}\n"
        )
    };
    let log = dump("A", " %2 = call i32 @g()\n", 3) + &dump("B", "", 2);
    for (step, block) in [("0", "loop:3"), ("1", "loop:2")] {
        let label = |svg: String| ["loop %3", "loop %2"].map(|label| svg.contains(label));
        let flags = ["--step", step, "--fold", block];
        assert_eq!(label(export(&log, &flags)), [step == "0", step == "1"]);
    }
    let both = export(&log, &["--fold", "loop:2", "--before-after"]);
    assert!(both.contains("loop %3") && both.contains("loop %2"));
}

#[test]
fn a_caption_counts_the_blocks_that_are_folded_or_out_of_focus() {
    let dump = |pass: &str, work: &str| {
        format!(
            "; *** IR Dump After {pass} on f ***\ndefine void @f(i1 %c) {{\nentry:\n br label %head\n\
             head:\n br i1 %c, label %latch, label %exit\n\
             latch:\n{work} br label %head\nexit:\n ret void\n}}\n"
        )
    };
    let log = dump("A", " call void @work()\n") + &dump("B", "");
    for appearance in [&[][..], &["--fold", "loop:head"], &["--focus", "entry", "--radius", "1"]] {
        let svg = export(&log, &[&["--before-after"], appearance].concat());
        assert!(svg.contains("4 blocks, 1 changed."), "{appearance:?}");
    }
}

#[test]
fn a_seed_gives_the_run_that_stored_views_count_on() {
    let args = ["export", "-", "--view", "run", "--step", "last", "-o", "-"];
    piped(&args, include_str!("../seeded.ll")).prints("The function returns 2092304629.");
}
