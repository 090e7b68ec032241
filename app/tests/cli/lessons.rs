//! `export` of a lesson.

use std::fs;

use roxmltree::{Document, Node, ParsingOptions};

use crate::{Scratch, cfgscope};

const LESSON: &str = "app/formats/fixtures/lesson-2.ron";

fn html(lesson: &str, flags: &[&str]) -> String {
    let scratch = Scratch::new();
    let path = scratch.path("lesson.html");
    assert_eq!(cfgscope(&[&["export", lesson, "-o", &path], flags].concat()).exits(0).stderr, "");
    fs::read_to_string(path).expect("the page was written").replace("<br>", "<br/>")
}

fn parse(html: &str) -> Document<'_> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(html, options).expect("the page is well formed")
}

fn all<'a>(within: Node<'a, 'a>, tag: &str) -> Vec<Node<'a, 'a>> {
    within.descendants().filter(|node| node.tag_name().name() == tag).collect()
}

/// What is in sight at first, or else what is hidden until it is asked for.
fn text(node: Node<'_, '_>, is_hidden: bool) -> String {
    let hides = |it: &Node<'_, '_>| it.ancestors().any(|it| it.has_tag_name("details"));
    node.descendants()
        .filter(|it| it.is_text() && hides(it) == is_hidden)
        .filter_map(|it| it.text())
        .collect()
}

#[test]
fn a_page_has_all_of_a_lesson_and_hides_its_answers() {
    let html = html(LESSON, &[]);
    let document = parse(&html);
    let pages = all(document.root(), "section");
    assert_eq!(Vec::from_iter(pages.iter().map(|page| all(*page, "svg").len())), [2, 2, 2, 2, 1]);
    let (shown, hidden) = (text(document.root(), false), text(document.root(), true));
    for words in [
        "From memory to registers",
        "with a question of each kind.",
        "At first, r lives in memory:",
        "<b>%join</b> loads it.",
        "if (c) r = 1; else r = 2;",
        "Click the block that will get a PHI.",
        "The larger value",
        "step(3);",
    ] {
        assert!(shown.contains(words), "{words}");
    }
    for words in
        ["Answer: the block %join", "Two values of r meet", "It compares nothing.", "Right."]
    {
        assert!(hidden.contains(words) && !shown.contains(words), "{words}");
    }
    assert!(!text(pages[0], false).contains("phi i32") && text(pages[0], true).contains("phi i32"));
    assert_eq!(text(all(pages[0], "mark")[0], false), "  int r;");
}

#[test]
fn a_lessons_words_stay_text_and_a_long_program_stands_once() {
    let words = "</title><script>a()</script> ![b](http://b.test/b.png) [c](javascript:c)";
    let page = format!(
        r#"Page(text: "{words}", lines: [2], question: Question(ask: "{words}", explanation: "{words}",
            choices: [Choice(text: "{words}", why: "{words}"), Choice(text: "b", right: true)]))"#
    );
    let program = format!("first\n</pre><script>\n{}", ":root { a }\n".repeat(70));
    let lesson = format!(
        r#"Lesson(version: 2, title: "{words}", summary: "{words}", ir: Sample("shared-loop"),
            program: File("<img>"), pages: [{page}, {page}], files: {{"<img>": "{program}"}})"#
    );
    let scratch = Scratch::new();
    let html = html(&scratch.file("a.ron", lesson), &["--theme", "auto"]);
    let document = parse(&html);
    assert!(all(document.root(), "script").is_empty() && all(document.root(), "img").is_empty());
    assert!(all(document.root(), "a").iter().all(|it| it.attribute("href") == Some("#program-1")));
    assert_eq!(html.matches(":root { a }").count(), 70);
    assert_eq!(html.matches("prefers-color-scheme: dark").count(), 2);
}

#[test]
fn every_built_in_lesson_exports_with_a_picture_on_each_page() {
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/lessons")).unwrap() {
        let path = file.unwrap().path();
        let html = html(&path.display().to_string(), &[]);
        let document = parse(&html);
        let mut pages = all(document.root(), "section");
        pages.retain(|it| it.attribute("id").is_some_and(|id| id.starts_with("page-")));
        assert_eq!(pages.len(), fs::read_to_string(&path).unwrap().matches(" Page(").count());
        assert!(pages.iter().all(|page| !all(*page, "svg").is_empty()), "{}", path.display());
    }
}

#[test]
fn one_picture_of_a_lesson_says_what_it_leaves_out() {
    let scratch = Scratch::new();
    for (name, flags) in
        [("a.svg", &[][..]), ("a.png", &[]), ("a.dot", &[]), ("a.html", &["--page", "1"])]
    {
        let outcome = cfgscope(&[&["export", LESSON, "-o", &scratch.path(name)], flags].concat());
        outcome.exits(0).says("the picture of page 1 of 5, without its text");
    }
}
