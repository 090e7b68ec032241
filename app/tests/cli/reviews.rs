//! What goes into a review: `--changes`, `--note`, `--fit` for every form, and `compare --report`.

use std::fmt::Write;
use std::fs;

use crate::{CATCHRETS, Scratch, cfgscope};

/// A chain of blocks. Those in `changed` pass another number.
fn chain(name: &str, changed: &[usize]) -> String {
    let mut text = format!("define void @\"{name}\"() {{\n");
    for at in 0..80 {
        let call = format!("call void @g(i32 {at}, i1 {})", changed.contains(&at));
        writeln!(text, "b{at}:\n  {call}\n  br label %b{}", at + 1).expect("a string grows");
    }
    text + "b80:\n  ret void\n}\ndeclare void @g(i32, i1)\n"
}

fn pair(scratch: &Scratch, name: &str) -> [String; 2] {
    [scratch.file("old.ll", chain(name, &[])), scratch.file("new.ll", chain(name, &[20, 60]))]
}

fn pixels(svg: &str) -> [u32; 2] {
    let document = roxmltree::Document::parse(svg).expect("the SVG is well formed");
    let side = |name| document.root_element().attribute(name)?.parse().ok();
    ["width", "height"].map(|name| side(name).expect("a size"))
}

#[test]
fn changes_draws_the_changed_blocks_and_notes_and_folds_the_rest() {
    let scratch = Scratch::new();
    let [old, new] = pair(&scratch, "f");
    let export = |flags: &[&str]| {
        cfgscope(&[&["export", &old, "--compare", &new, "--changes", "-o", "-"], flags].concat())
    };
    let outcome = export(&["--note", "b20=a = <b>", "--note", "%b40=far"]).exits(0);
    assert_eq!(outcome.stderr, "");
    let outcome = outcome.prints("a = &lt;b&gt;").prints(">far<").prints("Change 2 of 2");
    assert_eq!(outcome.stdout.matches(r#"data-mark="changed""#).count(), 2);
    assert!(pixels(&outcome.stdout)[0] <= 900 && !outcome.stdout.contains(r#"data-name="b30""#));
    assert!(pixels(&export(&["--fit", "500"]).exits(0).stdout)[0] <= 500);
    export(&["--fit", "900x200"]).exits(0).says("to show every change");
    export(&["--theme", "auto"]).exits(0).prints("prefers-color-scheme: dark");
    export(&["--note", "nowhere=x"]).exits(2).says("no step has a block `nowhere`");
    export(&["--note", "b1"]).exits(2).says("BLOCK=TEXT");
    export(&["--from", "1", "--step", "0"]).exits(2).says("comes after");
    cfgscope(&["export", &old, "--changes", "-o", "-"]).exits(2).says("two versions");
}

#[test]
fn every_form_fits_and_shows_the_change() {
    let scratch = Scratch::new();
    let [old, new] = pair(&scratch, "f");
    for form in ["--before-after", "--filmstrip", "--animate"] {
        let outcome =
            cfgscope(&["export", &old, "--compare", &new, form, "--fit", "900x1000", "-o", "-"]);
        let svg = outcome.exits(0).prints(">b20<").stdout;
        assert!(pixels(&svg)[0] <= 900 && pixels(&svg)[1] <= 1000, "{form}");
    }
}

#[test]
fn a_picture_that_will_not_read_in_a_pull_request_says_its_size() {
    let strip = |flags: &[&str]| {
        cfgscope(
            &[&["export", CATCHRETS, "--pass", "funclets", "--filmstrip", "-o", "-"], flags]
                .concat(),
        )
    };
    let outcome = strip(&[]).exits(0);
    let [width, height] = pixels(&outcome.stdout);
    outcome.says(&format!("{width} × {height} px"));
    assert_eq!(strip(&["--fit", "900"]).exits(0).stderr, "");
}

#[test]
fn a_page_opens_on_the_first_change_or_on_the_step_asked_for() {
    let scratch = Scratch::new();
    let path = scratch.path("page.html");
    let opening = |flags: &[&str]| {
        cfgscope(&[&["export", CATCHRETS, "--pass", "funclets", "-o", &path], flags].concat())
            .exits(0);
        let page = fs::read_to_string(&path).unwrap();
        let shown =
            page.lines().find(|line| line.starts_with("<section") && !line.contains(" hidden>"));
        shown.unwrap().split(['<', '>']).nth(4).unwrap().to_owned()
    };
    assert!(opening(&["--fit", "900x700"]).to_lowercase().contains("clone"));
    assert!(opening(&["--step", "2"]).starts_with("Step 2 "));
}

#[test]
fn a_report_keeps_a_hostile_name_out_of_its_paths_and_its_markup() {
    let scratch = Scratch::new();
    let [old, new] = pair(&scratch, "../../x](y) <img> ```");
    let folder = scratch.path("out/review");
    cfgscope(&["compare", &old, &new, "--report", &folder])
        .exits(1)
        .prints("1 of 1 function changed.");
    let mut names =
        Vec::from_iter(fs::read_dir(&folder).unwrap().map(|it| it.unwrap().file_name()));
    names.sort();
    assert_eq!(names, ["001-______x__y___img_____.svg", "report.md"]);
    let page = fs::read_to_string(scratch.path("out/review/report.md")).unwrap();
    assert!(page.contains("## ```` @\"../../x](y) <img> ```\" ````\n"), "{page}");
    assert!(
        page.contains(r"x\](y) \<img\>") && page.contains("](001-______x__y___img_____.svg)\n")
    );
    assert!(page.contains("<details>") && page.contains("\n+  call void @g(i32 20, i1 true)\n"));
}

#[test]
fn a_report_does_not_overwrite_an_input() {
    let scratch = Scratch::new();
    let old = scratch.file("report.md", chain("f", &[]));
    let new = scratch.file("new.ll", chain("f", &[1]));
    cfgscope(&["compare", &old, &new, "--report", &scratch.path("")])
        .exits(2)
        .says("also an input");
    assert_eq!(fs::read_to_string(old).unwrap(), chain("f", &[]));
}
