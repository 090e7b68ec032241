//! Source lines in findings, and source text in exports.

use crate::{Scratch, cfgscope, piped, shared_folder};

/// A call with no bundle, on line 2 of the file.
fn module(file: &str) -> String {
    format!(
        r#"declare void @g()
declare i32 @__CxxFrameHandler3(...)
define void @f() personality ptr @__CxxFrameHandler3 !dbg !0 {{
entry:
  invoke void @g() to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  call void @g(), !dbg !2
  cleanupret from %pad unwind to caller
done:
  ret void
}}
!0 = distinct !DISubprogram(name: "f", file: !1, line: 1)
!1 = !DIFile(filename: "{file}", directory: "/elsewhere")
!2 = !DILocation(line: 2, scope: !0)
"#
    )
}

#[test]
fn a_finding_has_its_source_line() {
    let finding = &piped(&["check", "-", "--json"], module("src/a.c")).json()[0];
    assert_eq!(finding["source"], serde_json::json!({"file": "src/a.c", "line": 2}));
    piped(&["check", "-"], module("src/a.c")).prints("from a.c:2");
    let plain = piped(&["check", "-", "--json"], module("a.c").replace(", !dbg !2", "")).json();
    assert_eq!(plain[0].get("source"), Some(&serde_json::Value::Null));
}

#[test]
fn an_export_has_the_functions_lines_only_when_asked() {
    let folder = Scratch::new();
    folder.file("a.c", "void f() {\n\tg(1 < 2);\n}\nint secret;\n");
    let ir = folder.file("a.ll", module("src/a.c"));
    assert!(!cfgscope(&["export", &ir, "-o", "-"]).exits(0).stdout.contains("g(1"));
    let asked = cfgscope(&["export", &ir, "-o", "-", "--source"]).exits(0).says("a.c");
    assert!(!asked.prints("g(1 &lt; 2);").stdout.contains("secret"));
}

#[test]
fn only_ordinary_text_files_are_read() {
    let folder = Scratch::new();
    folder.file("binary.c", [1_u8; 500]);
    std::fs::create_dir(folder.path("folder.c")).unwrap();
    std::fs::File::create(folder.path("huge.c")).unwrap().set_len(17 << 20).unwrap();
    for (file, reason) in [
        ("gone.c", "was not found"),
        ("binary.c", "is not text"),
        ("folder.c", "not an ordinary file"),
        ("huge.c", "larger than 16 MiB"),
    ] {
        let ir = folder.file("a.ll", module(file));
        cfgscope(&["export", &ir, "-o", "-"]).exits(0);
        cfgscope(&["export", &ir, "-o", "-", "--source"]).exits(2).says(reason);
    }
}

#[test]
#[ignore = "needs clang-22 and the shared files"]
fn line_tables_change_neither_a_comparison_nor_a_finding() {
    let folder = Scratch::new();
    for (name, flags) in [
        ("server.cpp", "-std=c++20 -O0"),
        ("server.cpp", "-std=c++20 -O2"),
        ("server.cpp", "-std=c++20 -O2 --target=x86_64-linux-gnu"),
        ("seh.c", "--target=x86_64-pc-windows-msvc"),
    ] {
        let source = shared_folder().join("cases/programs").join(name).display().to_string();
        let run = |command: &str, more: &str, last: &[&str]| {
            let flags = format!("{flags} {more}");
            cfgscope(
                &[&[command, &source, "--clang", "clang-22", "--clang-flags", &flags], last]
                    .concat(),
            )
        };
        let [with, without] = ["", "-g0"].map(|more| run("run", more, &[]).exits(0).stdout);
        assert!(with.contains("!DILocation") && !without.contains("!DILocation"));
        assert!(!with.contains(env!("CARGO_MANIFEST_DIR")));
        cfgscope(&["compare", &folder.file("a.ll", without), &folder.file("b.ll", with)]).exits(0);
        let [with, without] = ["", "-g0"].map(|more| {
            let findings = run("check", more, &["--json"]).json();
            let said =
                |it: &serde_json::Value| ["code", "message", "hint"].map(|key| it[key].clone());
            Vec::from_iter(findings.as_array().unwrap().iter().map(said))
        });
        assert_eq!(with, without, "{name} {flags}");
    }
}
