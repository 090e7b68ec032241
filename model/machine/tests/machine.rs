//! Reading Machine IR, whole and damaged.

use cfgscope_machine::{Changes, Exit, Fate, MachineCode, may_hold_machine_ir};

const LOG: &str = "\
# *** IR Dump After Selection (isel) ***:
# Machine code for function f: IsSSA

bb.0.entry:
  successors: %bb.2(0x7ffff800), %bb.3(0x00000800); %bb.2(100.00%), %bb.3(0.00%)
  CALL64pcrel32 @g, <regmask $bh $bl>, implicit $rsp, debug-location !4; a.h:2:1 @[ dir/a.cpp:7:3 ]
  JMP_1 %bb.2

bb.1.dead:
  INT3

bb.2 (%ir-block.5):
; predecessors: %bb.0, %bb.3
  %0:gr32 = MOV32ri 1
  RET 0

bb.3.catch (landing-pad, ehfunclet-entry):
  successors: %bb.2
  CATCHRET %bb.2, %bb.0

# End machine code for function f.
# *** IR Dump After Allocation (greedy) ***:
# Machine code for function f: NoPHIs

0B\tbb.0.entry:
\t  successors: %bb.1, %bb.2
16B\t  CALL64pcrel32 @g, <regmask $bh $bl>, implicit $rsp, debug-location !4; a.h:2:1 @[ dir/a.cpp:7:3 ]
32B\t  JMP_1 %bb.1

48B\tbb.1 (%ir-block.5):
64B\t  $eax = MOV32ri 1
80B\t  RET 0

96B\tbb.2.catch (landing-pad, ehfunclet-entry):
\t  successors: %bb.1
112B\t  CATCHRET %bb.1, %bb.0

# End machine code for function f.
*** IR Dump After Idle (idle) on f omitted because no change ***
";

#[test]
fn a_dump_gives_blocks_edges_funclets_and_lines() {
    let versions = MachineCode::read(LOG).timeline("f");
    let function = &versions[0].function;
    assert_eq!(versions[0].title(), "After Selection (isel)");
    assert_eq!(function.exits(&function.blocks[0]), [(2, Exit::Normal), (3, Exit::Unwind)]);
    assert_eq!(function.exits(&function.blocks[3]), [(2, Exit::CatchRet(Some(0)))]);
    assert_eq!(function.funclets(), [0, 0, 0, 3]);
    assert_eq!(function.blocks[2].ir_block.as_deref(), Some("5"));
    let call = &function.blocks[0].insts[0];
    assert_eq!((&*call.brief, call.source.as_deref()), ("CALL64pcrel32 @g", Some("a.cpp:7")));
    assert_eq!(versions[1].unchanged_by, ["Idle (idle)"]);
}

#[test]
fn a_renumbered_block_is_the_same_block() {
    let versions = MachineCode::read(LOG).timeline("f");
    assert_eq!(versions[1].identities, [0, 2, 3]);
    let changes = Changes::between(&versions[0], &versions[1]).unwrap();
    assert_eq!(changes.blocks[0], Some((0, vec![Fate::Kept(0), Fate::Kept(1)])));
    assert_eq!(
        changes.summary(),
        "Since the last step: 1 block removed, 2 blocks renumbered, 1 instruction changed. \
         Gone, as they were named then: bb.1."
    );
}

#[test]
fn a_simplified_file_has_the_successors_that_its_instructions_imply() {
    let text = "---\nname: 'a''b'\nbody: |\n  bb.0:\n    JCC_1 %bb.2, 4\n  bb.1:\n    RET 0\n  bb.2:\n...\n";
    let function = MachineCode::read(text).last("a'b").unwrap();
    let successors = Vec::from_iter(function.blocks.iter().map(|it| it.successors.clone()));
    assert_eq!(successors, [vec![2, 1], vec![], vec![]]);
}

#[test]
fn labels_of_ir_are_not_keys() {
    let text =
        "define void @f() {\nname:\n  br label %body\nbody:   ; preds = %name\n  ret void\n}\n";
    assert!(!may_hold_machine_ir(text));
    assert_eq!(MachineCode::read(text).blanked(text), text);
}

#[test]
fn a_log_that_is_cut_anywhere_keeps_the_blocks_before_the_cut() {
    let first_end = LOG.find("# End").unwrap();
    for end in 0..LOG.len() {
        let versions = MachineCode::read(&LOG[..end]).timeline("f");
        for version in &versions {
            assert_eq!(version.function.funclets().len(), version.function.blocks.len());
        }
        if end < first_end {
            let blocks = versions.first().map_or(0, |it| it.function.blocks.len());
            assert!(blocks >= LOG[..end].matches("\nbb.").count().saturating_sub(1));
            assert!(versions.iter().all(|it| it.function.is_cut));
        }
    }
}
