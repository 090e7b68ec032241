//! A lesson shows a sample's program beside its IR, so the two must agree.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{Scratch, cfgscope};

#[test]
#[ignore = "needs clang-22"]
fn ir_that_is_written_by_hand_behaves_as_its_program_does() {
    let (samples, scratch) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("samples"), Scratch::new());
    let mut count = 0;
    for entry in fs::read_dir(&samples).unwrap() {
        let path = entry.unwrap().path();
        let program = fs::read_to_string(&path).unwrap();
        let mut lines = program.lines();
        if !lines.next().is_some_and(|it| it.starts_with("//") && it.contains("written by hand")) {
            continue;
        }
        let (flags, compiled) =
            (lines.next().unwrap().split(' ').skip(2), scratch.path("clang.ll"));
        let mut clang = Command::new("clang-22");
        clang.current_dir(&samples).args(flags).args(["-o", &compiled]);
        assert!(clang.status().unwrap().success());
        // That call is the one which a pass is said to have added.
        let written = fs::read_to_string(path.with_extension("ll")).unwrap();
        let written = scratch.file("written.ll", written.replace("call void @log(i32 1)", ""));
        cfgscope(&["compare", &compiled, &written, "--behaviour"]).prints("no difference in");
        count += 1;
    }
    assert_eq!(count, 6);
}
