//! What an output may replace, and what it must keep of its input.

use std::fs;

use crate::{MODULE, Scratch, cfgscope, piped};

#[test]
fn run_keeps_every_byte_of_a_string_or_a_name() {
    let cases: [(&[u8], &str); 8] = [
        (b"@s = constant [4 x i8] c\"caf\xE9\"\r\n", r#"c"caf\E9""#),
        (b"\xEF\xBB\xBF@\"caf\xE9\" = global i8 0\n", r#"@"caf\E9" ="#),
        // In Shift JIS, the second byte of a character may be a backslash.
        (b"@s = constant [3 x i8] c\"\x95\\\x8E\"\n", r#"c"\95\\\8E""#),
        (b"@s = constant [4 x i8] c\"a\r\nb\"\r\n", "c\"a\\0D\nb\""),
        (b"@s = constant [3 x i8] c\"a\r\nb\"\r\n", "c\"a\nb\""),
        (b"@\"a\rb\x1b[0m\" = global i8 0\n", r#"@"a\0Db\1B[0m" ="#),
        (
            b"\x1b[1m@s\x1b[0m = constant [4 x i8] c\"\x1b[0m\"\n",
            r#"@s = constant [4 x i8] c"\1B[0m""#,
        ),
        (b"@\"?\x1b[01;31m\x1b[Kgrep\x1b[m\x1b[K\" = global i8 0\n", r#"@"?grep" ="#),
    ];
    for (global, spelled) in cases {
        piped(&["run", "-"], [global, MODULE.as_bytes()].concat()).exits(0).prints(spelled);
    }
}

#[test]
fn a_read_only_file_is_not_replaced() {
    let scratch = Scratch::new();
    let output = scratch.file("kept.svg", "old");
    let mut permissions = fs::metadata(&output).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&output, permissions).unwrap();
    piped(&["export", "-", "-o", &output], MODULE).exits(2).says("read-only");
    assert_eq!(fs::read_to_string(output).unwrap(), "old");
}

#[test]
fn an_output_never_replaces_an_input() {
    let scratch = Scratch::new();
    let (input, other) = (scratch.file("ir.svg", MODULE), scratch.file("other.ll", MODULE));
    fs::create_dir(scratch.path("below")).unwrap();
    fs::hard_link(&input, scratch.path("hard.svg")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("ir.svg", scratch.path("soft.svg")).unwrap();
    let aliases = ["ir.svg", "below/../ir.svg", "hard.svg"];
    for alias in aliases.into_iter().chain(cfg!(unix).then_some("soft.svg")) {
        let output = scratch.path(alias);
        cfgscope(&["export", &input, "-o", &output]).exits(2).says("also an input");
        cfgscope(&["export", &other, "--compare", &input, "-o", &output]).exits(2).says("an input");
        let mut redirected = crate::command(&["export", "-", "-o", &output]);
        let redirected = redirected.stdin(fs::File::open(&input).unwrap()).output().unwrap();
        assert_eq!(redirected.status.code(), Some(2));
        assert_eq!(fs::read_to_string(output).unwrap(), MODULE);
    }
}

#[cfg(unix)]
#[test]
fn a_dangling_link_is_written_through_and_a_loop_is_refused() {
    let scratch = Scratch::new();
    for (link, target) in [("a.svg", "b.svg"), ("b.svg", "end.svg"), ("loop.svg", "loop.svg")] {
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
    }
    piped(&["export", "-", "-o", &scratch.path("a.svg")], MODULE).exits(0);
    assert!(fs::read_to_string(scratch.path("end.svg")).unwrap().contains("<svg"));
    piped(&["export", "-", "-o", &scratch.path("loop.svg")], MODULE).exits(2).says("links");
    for link in ["a.svg", "b.svg", "loop.svg"] {
        assert!(fs::read_link(scratch.path(link)).is_ok());
    }
}
