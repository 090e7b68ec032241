//! Each file in `fixtures/` states its findings inline, on the line where each belongs:
//!
//! ```text
//! ret i32 0   ; error[return-type] some words of the message or the hint
//! ```
//!
//! A file must give exactly those. `structurize.ll` is checked for that pass instead.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cfgscope_check::{self as check, Code, Finding, Severity};
use cfgscope_ir::Module;
use cfgscope_testing::llvm;

fn fixtures() -> Vec<PathBuf> {
    llvm::ll_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/check/fixtures"))
}

fn findings(path: &Path) -> Vec<(usize, Finding)> {
    let module = Module::parse(&llvm::read(path));
    let check = if path.ends_with("structurize.ll") {
        check::structurize
    } else {
        cfgscope_passes::findings
    };
    let all = check::module(&module).into_iter().chain(module.bodies().flat_map(|it| check(&it)));
    all.map(|it| (module.locate(it.span.expect("a place")).line, it)).collect()
}

/// The line, `severity[code]` and words of each expectation.
fn expectations(text: &str) -> Vec<(usize, &str, &str)> {
    let comments = text
        .lines()
        .zip(1..)
        .flat_map(|(it, line)| it.split(" ; ").skip(1).map(move |it| (line, it)));
    let split = comments.map(|(line, it)| (line, it.split_once(' ').unwrap_or((it, ""))));
    split
        .filter(|(_, (tag, _))| tag.ends_with(']'))
        .map(|(line, (tag, words))| (line, tag, words))
        .collect()
}

#[test]
fn each_fixture_gives_exactly_its_findings() {
    let mut faults = Vec::new();
    for path in fixtures() {
        let text = llvm::read(&path);
        let mut expected = expectations(&text);
        for (line, finding) in findings(&path) {
            let tag = format!("{}[{}]", finding.severity.name(), finding.code.name());
            let said = format!("{} {}", finding.message, finding.hint);
            match expected.iter().position(|it| (it.0, it.1) == (line, &tag) && said.contains(it.2))
            {
                Some(index) => _ = expected.remove(index),
                None => faults.push(format!("{}:{line}: unexpected {tag} {said}", path.display())),
            }
        }
        faults.extend(expected.iter().map(|it| format!("{}: missing {it:?}", path.display())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn findings_are_sentences_about_something() {
    for (_, finding) in fixtures().iter().flat_map(|path| findings(path)) {
        for sentence in [&finding.message, &finding.hint] {
            assert!(sentence.ends_with(['.', '?']), "{finding:?}");
            assert!(!sentence.starts_with(char::is_lowercase), "{finding:?}");
        }
        assert_eq!(finding.block.is_some(), !finding.subjects.is_empty(), "{finding:?}");
        let marks = check::annotate(std::slice::from_ref(&finding)).marks;
        assert_eq!(marks.first().map(|mark| &mark.subject), finding.subjects.first());
    }
}

#[test]
fn every_code_has_a_fixture_and_is_in_the_manual() {
    let verdicts = [None, Some("no")].map(|it| check::verdict(&Module::default(), "LLVM", it).code);
    let all = fixtures()
        .iter()
        .flat_map(|path| findings(path))
        .map(|it| it.1.code)
        .chain(verdicts)
        .collect::<BTreeSet<_>>();
    let manual = llvm::read(&llvm::samples().join("../docs/findings.md"));
    for code in Code::ALL {
        assert!(all.contains(code), "no fixture gives {}", code.name());
        assert!(
            manual.contains(&format!("| `{}` |", code.name())),
            "{} is not in the manual",
            code.name()
        );
    }
}

#[test]
#[ignore = "needs opt-22"]
fn llvm_rejects_exactly_the_functions_with_errors() {
    // These two are about what lies outside a function, and about what LLVM 22 cannot read.
    for path in
        fixtures().iter().filter(|it| !it.ends_with("fragment.ll") && !it.ends_with("reading.ll"))
    {
        let module = Module::parse(&llvm::read(path));
        let first = module.definitions().next().expect("a function");
        let prelude = &module.source()[..first.span.range().start];
        for function in module.bodies() {
            let own = format!("{prelude}{}", &module.source()[function.global().span.range()]);
            // The functions of this one call each other.
            let verdict =
                llvm::verify(if path.ends_with("barriers.ll") { module.source() } else { &own });
            let has_error =
                check::function(&function).iter().any(|it| it.severity == Severity::Error);
            assert_eq!(has_error, verdict.is_err(), "@{}: {verdict:?}", function.name());
        }
    }
}

#[test]
fn an_error_that_copying_caused_names_the_cause() {
    let clean = "define i32 @\"?retry@@YAHH@Z\"(i32 noundef %attempts) local_unnamed_addr {
  %result = tail call noundef i32 @\"?retry@@YAHH@Z\"(i32 noundef %attempts)
  ret i32 %result
}";
    let wrap = |line: &str| {
        [&line[..line.len().min(68)], "\n", &line[line.len().min(68)..], "\n"].concat()
    };
    for (text, cause) in [
        (clean.replace("@\"", "@“").replace('"', "”"), "curly quotes"),
        (clean.replace('"', "&quot;"), "HTML"),
        (clean.replace("\"?retry@@YAHH@Z\"", "retry(int)"), "demangled"),
        (clean.replace("\"?retry@@YAHH@Z\"", "Pool::retry() const"), "demangled"),
        (clean.lines().map(wrap).map(|it| it.replace("\n\n", "\n")).collect(), "wrapped"),
        (clean.replace("i32 %result", "i32, %result"), "Correct the text"),
    ] {
        let module = Module::parse(&text);
        let in_bodies = module.bodies().flat_map(|it| check::function(&it));
        let all = Vec::from_iter(check::module(&module).into_iter().chain(in_bodies));
        assert!(all.iter().any(|it| it.hint.contains(cause)), "{text}\n{all:?}");
    }
}
