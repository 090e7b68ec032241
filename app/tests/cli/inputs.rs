//! Files as people have them, and files that cannot be read.

use crate::{MODULE, Scratch, cfgscope, command, execute, piped};

#[test]
fn encodings_and_wrappings_make_no_difference() {
    let clean = piped(&["list", "-"], MODULE).exits(0).stdout;
    let crlf = format!("\u{feff}{}", MODULE.replace('\n', "\r\n"));
    let quoted: String = MODULE.lines().flat_map(|line| ["> ", line, "\n"]).collect();
    let variants: [Vec<u8>; 5] = [
        crlf.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        crlf.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        crlf.into(),
        format!("It hangs:\n```llvm\n{MODULE}```\nAny idea?").into(),
        format!("You wrote:\n{quoted}\nLooks fine.").into(),
    ];
    for bytes in variants {
        assert_eq!(piped(&["list", "-"], bytes).exits(0).stdout, clean);
    }
}

#[test]
fn unreadable_input_is_named_with_its_cause() {
    let scratch = Scratch::new();
    let huge = scratch.file("huge.ll", "");
    std::fs::File::options().write(true).open(&huge).unwrap().set_len((1 << 30) + 1).unwrap();
    for (path, cause) in [
        (scratch.path("missing.ll"), "no such file"),
        (scratch.path(""), "directory"),
        (scratch.file("empty.ll", " \n"), "empty"),
        (scratch.file("a.o", b"\x7fELF\x02\x01\x01\0\0\0\0\0"), "binary"),
        (scratch.file("letter.txt", "Dear reader,\n"), "no LLVM IR"),
        (
            scratch.file("a.s", "\t.globl\t@feat.00\n@feat.00 = 0\n\t.text\nf:\n\tretq\n"),
            "-emit-llvm",
        ),
        (huge, "limit of 1 GiB"),
    ] {
        assert_eq!(cfgscope(&["list", &path]).exits(2).says(&path).says(cause).stdout, "");
    }
}

#[test]
fn a_problem_points_into_the_user_s_own_text() {
    let text = "Why?\n\n> define void @f() {\n>   br label %nowhere\n> }\n";
    let stderr = piped(&["run", "-"], text).exits(1).says("<stdin>:4:14").stderr;
    let column_of =
        |mark| stderr.lines().filter(|line| line.contains('|')).find_map(|line| line.find(mark));
    assert_eq!(column_of("^"), column_of("%nowhere"));
    assert_eq!(piped(&["check", "-", "--json"], text).exits(1).json()[0]["line"], 4);
}

#[test]
fn pasted_blocks_may_name_what_they_do_not_show() {
    let blocks = "Look:\nloop:\n  %i = phi i32 [ 0, %entry ], [ %j, %loop ]\n  br i1 %c, label %loop, label %out\n";
    piped(&["check", "-"], blocks).exits(0);
    piped(&["export", "-", "-o", "-"], blocks).exits(0).prints(r#"data-name="loop""#);
    piped(&["check", "-"], blocks.replace("label %out", "label")).exits(1);
}

#[test]
fn stray_words_in_a_module_are_an_error() {
    let scratch = Scratch::new();
    cfgscope(&["run", &scratch.file("a.LL", format!("{MODULE}Stray words\n"))])
        .exits(1)
        .says("a.LL:17:1");
}

pub(crate) fn log() -> String {
    let broken = MODULE.replace(", [ %n, %entry ]", "");
    let dumps = [
        ("First", MODULE),
        ("Idle", MODULE),
        ("Culprit", &broken),
        ("Later", &broken.replace("sgt", "ugt")),
    ];
    dumps
        .map(|(pass, module)| format!("; *** IR Dump After {pass} on [module] ***\n{module}"))
        .concat()
}

#[test]
fn a_log_lists_each_function_s_dumps_with_unchanged_passes_folded() {
    let functions = piped(&["list", "-", "--json"], log()).exits(0).json();
    assert_eq!(
        functions[0]["dumps"][0]["unchanged_by"],
        serde_json::json!(["Idle", "Culprit", "Later"])
    );
    assert_eq!(functions[1]["dumps"][1]["title"], "After Culprit");
    piped(&["list", "-"], log()).prints("dump 3, line 35: After Culprit");
}

#[test]
fn a_log_names_the_first_pass_after_which_a_finding_appears() {
    let findings = piped(&["check", "-", "--json"], log()).exits(1).json();
    assert_eq!(findings.as_array().unwrap().len(), 1);
    assert_eq!(
        (&findings[0]["first_seen"]["pass"], &findings[0]["line"]),
        (&"Culprit".into(), &49.into())
    );
}

#[test]
fn a_log_is_not_blamed_for_the_declarations_that_dumps_leave_out() {
    let function = "define void @f() #0 {\n  call void @g()\n  ret void\n}\n";
    piped(&["check", "-"], function).exits(0).prints("undeclared-global");
    let log = format!("; *** IR Dump After Inliner on f ***\n{function}");
    assert_eq!(piped(&["check", "-", "--json"], log).exits(0).json(), serde_json::json!([]));
}

#[test]
fn a_log_is_traced_in_its_busiest_function() {
    piped(&["trace", "-"], log()).exits(0).prints("Pool::take(int)").prints("1. After Culprit");
}

#[test]
fn a_log_is_the_module_at_any_dump() {
    piped(&["run", "-"], log()).prints("icmp ugt");
    piped(&["run", "-", "--dump", "2"], log()).exits(0).prints("[ %n, %entry ]");
    piped(&["run", "-", "--dump", "9"], log()).exits(2).says("1 to 4");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(execute(command(&["run", "-"]).stdout(writer), MODULE).exits(0).stderr, "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_gets_a_plain_message() {
    for arguments in [&["run", "-"][..], &["--help"]] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        execute(command(arguments).stdout(full), MODULE)
            .exits(2)
            .says("no space is left on the disk");
    }
}

/// A dump of the module, and then one of its function alone, which numbers attribute groups afresh.
fn log_ending_in(argument: u8) -> String {
    let function = |argument, group| {
        format!("define void @f() {{\n  call void @g(i8 {argument}) #{group}\n  ret void\n}}\n")
    };
    format!(
        "; *** IR Dump After First on [module] ***\n; ModuleID = 'm'\nsource_filename = \"m\"\n\n{}\n\
         attributes #0 = {{ noreturn }}\nattributes #1 = {{ cold }}\n\
         ; *** IR Dump After Second on f ***\n{}",
        function(1, 1),
        function(argument, 0)
    )
}

#[test]
fn a_log_s_module_keeps_its_own_numbers_or_warns() {
    let unchanged = piped(&["run", "-"], log_ending_in(1)).exits(0).prints("@g(i8 1) #1");
    assert_eq!(unchanged.stderr, "");
    let changed =
        piped(&["run", "-"], log_ending_in(2)).prints("@g(i8 2)").says("-print-module-scope");
    assert!(!changed.stdout.contains("\n\n\n"));
}

#[test]
fn a_diff_that_drops_an_argument_is_no_error() {
    let log = "*** IR Dump At Start ***\ndefine internal i8 @f(i8 %0, i8 %1) {\n  %3 = add i8 %0, 1\n  ret i8 %3\n}\n\
               *** IR Dump After DeadArgumentEliminationPass on [module] ***\n\
               -  %3 = add i8 %0, 1\n-  ret i8 %3\n+  %2 = add i8 %0, 1\n+  ret i8 %2\n";
    piped(&["trace", "-"], log).prints("After DeadArgumentEliminationPass");
    piped(&["check", "-"], log).exits(0);
}

#[test]
fn a_log_without_the_callee_does_not_blame_the_inliner() {
    let log = |pass| log_that_replaces_a_call("", pass, "call void @h()");
    piped(&["compare", "-", "--behaviour"], log("InlinerPass")).prints("unsupported: InlinerPass");
    piped(&["compare", "-", "--behaviour"], log("DCEPass")).exits(1).prints("differs");
}

#[test]
fn a_dropped_call_is_judged_only_if_the_log_declares_its_callee() {
    // `@g` may be an empty function, whose calls any pass may drop.
    piped(&["blame", "-"], log_that_replaces_a_call("", "DCEPass", "")).exits(3);
    let module = "; *** IR Dump After Zero on [module] ***\n; ModuleID = 'a.c'\ndeclare void @g()\n\
                  define void @f() {\n  call void @g()\n  ret void\n}\n";
    let log = log_that_replaces_a_call(module, "DCEPass", "");
    piped(&["blame", "-"], log).exits(1).prints("DCEPass is to blame");
}

fn log_that_replaces_a_call(start: &str, pass: &str, replacement: &str) -> String {
    format!(
        "{start}; *** IR Dump After First on f ***\ndefine void @f() {{\n  call void @g()\n  ret void\n}}\n\
         ; *** IR Dump After {pass} on f ***\ndefine void @f() {{\n  {replacement}\n  ret void\n}}\n"
    )
}
