//! `export --view wave`.

use crate::{MODULE, Scratch, cfgscope, piped};

const KERNELS: &str = "samples/lockstep.ll";

fn export(function: &str, flags: &[&str]) -> String {
    let start = ["export", KERNELS, "--function", function, "--view", "wave", "-o", "-"];
    cfgscope(&[&start, flags].concat()).exits(0).stdout
}

/// Each block that has threads in this state, with those threads.
fn blocks(svg: &str, state: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).expect("the SVG is well formed");
    let state = format!("data-{state}");
    let threads = document.descendants().filter_map(|node| {
        Some(format!("{}: {}", node.attribute("data-name")?, node.attribute(state.as_str())?))
    });
    threads.collect()
}

#[test]
fn by_default_it_shows_both_graphs_where_the_threads_first_part() {
    let svg = export("collatz", &[]);
    assert_eq!(blocks(&svg, "running"), ["if.then: 1 3 5 7"; 2]);
    assert_eq!(blocks(&svg, "waiting"), ["if.else: 0 2 4 6", "Flow: 0 2 4 6"]);
    assert_eq!(svg, export("collatz", &[]));
    assert!(export("misplaced", &[]).contains("Only some threads reach the barrier"));
}

#[test]
fn the_threads_the_graph_and_the_arguments_can_be_chosen() {
    let flags = ["--threads", "3", "--graph", "structurized", "--step", "last", "--input"];
    let passed = |save| blocks(&export("collatz", &[&flags[..], &[save]].concat()), "passed");
    assert_eq!(
        passed("save=0"),
        [
            "entry: 0 1 2",
            "if.then: 1",
            "Flow: 0 1 2",
            "if.else: 0 2",
            "if.end: 0 1 2",
            "if.end4: 0 1 2"
        ]
    );
    assert!(passed("save=1").contains(&"if.then3: 0 1 2".to_owned()));
    for count in ["0", "65"] {
        cfgscope(&["export", KERNELS, "--threads", count, "-o", "-"]).exits(2).says("1..=64");
    }
    piped(&["export", "-", "--threads", "4", "--input", "n=1", "-o", "-"], MODULE)
        .exits(0)
        .says("no branch parts the threads");
}

#[test]
fn every_form_and_format_has_both_graphs() {
    let scratch = Scratch::new();
    let forms: [(&str, &[&str]); 8] = [
        ("a.svg", &["--animate"]),
        ("a.svg", &["--animate", "--fit", "900"]),
        ("a.svg", &["--filmstrip"]),
        ("a.svg", &["--filmstrip", "--fit", "900"]),
        ("a.svg", &["--before-after", "--theme", "auto"]),
        ("a.svg", &["--fit", "900"]),
        ("a.html", &[]),
        ("a.dot", &[]),
    ];
    for (name, flags) in forms {
        let path = scratch.path(name);
        let start = ["export", KERNELS, "--function", "collatz", "--view", "wave", "-o", &path];
        cfgscope(&[&start, flags].concat()).exits(0);
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(
            ["Input", "Structurized", "Flow"].iter().all(|it| text.contains(it)),
            "{name} {flags:?}"
        );
        assert_eq!(
            text.contains("<animateMotion"),
            flags.contains(&"--animate") || name == "a.html"
        );
    }
}
