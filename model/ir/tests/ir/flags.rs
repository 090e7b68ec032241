//! Flags, predicates and orderings.

use std::cmp::Ordering;

use cfgscope_ir::{
    AtomicOperation, AtomicOrdering, Clause, Detail, Flags, FloatPredicate, Inst, IntPredicate,
};
use cfgscope_testing::llvm;

use crate::instructions;

const INT_PREDICATES: &str = "eq ne ult ule ugt uge slt sle sgt sge";
const FLOAT_PREDICATES: &str = "false oeq one olt ole ogt oge ord uno ueq une ult ule ugt uge true";

fn inst(text: &str) -> Inst {
    instructions(text, "").1.remove(0)
}

#[test]
fn an_instruction_has_only_its_own_flags() {
    for (text, flags) in [
        ("add nuw nsw i32 %a, 1", Flags::NUW | Flags::NSW),
        ("add ; nsw\n i32 %exact, 1", Flags::empty()),
        ("icmp samesign ult i8 %a, 1", Flags::SAMESIGN),
        ("icmp eq ptr %p, getelementptr inbounds (i8, ptr @g, i64 1)", Flags::empty()),
        ("getelementptr inbounds nuw i8, ptr %p, i64 1", Flags::INBOUNDS | Flags::NUW),
        ("fadd fast float %a, %b", Flags::FAST),
        ("musttail call nnan nofpclass(ninf) float @g()", Flags::MUSTTAIL | Flags::NNAN),
        ("phi nsz float [ 0.0, %0 ]", Flags::NSZ),
        ("load atomic volatile i8, ptr %p acquire, align 1", Flags::VOLATILE),
        ("alloca inalloca i32", Flags::INALLOCA),
        ("landingpad { ptr, i32 } cleanup catch ptr null", Flags::CLEANUP),
    ] {
        assert_eq!(inst(text).flags(), flags, "{text}");
    }
}

#[test]
fn an_access_has_orderings_a_scope_and_an_alignment() {
    use AtomicOrdering::*;
    for (text, expected) in [
        ("load i8, ptr %acquire", (None, None, None, None)),
        ("load atomic i8, ptr %p unordered, align 1", (Some(Unordered), None, None, Some(1))),
        ("fence syncscope(\"agent\") release", (Some(Release), None, Some("agent"), None)),
        (
            "cmpxchg weak ptr %p, i8 0, i8 1 acq_rel monotonic, align 2",
            (Some(AcquireRelease), Some(Monotonic), None, Some(2)),
        ),
        ("alloca [2 x i8], align 16, !align !0", (None, None, None, Some(16))),
    ] {
        let it = inst(text);
        assert_eq!(
            (it.ordering(), it.failure_ordering(), it.sync_scope(), it.alignment()),
            expected
        );
    }
}

#[test]
fn a_landingpad_has_a_clause_for_each_operand() {
    let pad = inst("landingpad { ptr, i32 }\n catch ptr @filter\n filter [1 x ptr] [ptr @a]");
    assert_eq!(Vec::from_iter(pad.clauses()), [Clause::Catch, Clause::Filter]);
}

#[test]
fn a_predicate_belongs_to_its_opcode() {
    assert_eq!(inst("icmp samesign ult i8 %a, 1").int_predicate(), Some(IntPredicate::Ult));
    assert_eq!(inst("icmp oeq i8 %a, 1").detail, Detail::UnknownOperation("oeq".into()));
    let fcmp = inst("fcmp nnan ult float %a, %b");
    assert_eq!(fcmp.detail, Detail::FloatPredicate(FloatPredicate::Ult));
    let update = inst("atomicrmw volatile fmax ptr %p, float 1.0 seq_cst");
    assert_eq!(update.atomic_operation(), Some(AtomicOperation::FMax));
}

#[test]
fn an_inverse_holds_just_when_its_predicate_does_not() {
    for order in [Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None] {
        for word in FLOAT_PREDICATES.split(' ') {
            let it = FloatPredicate::from_word(word).expect("a predicate");
            assert_ne!(it.holds(order), it.inverse().holds(order), "{it}");
        }
        for (word, order) in INT_PREDICATES.split(' ').zip(order.into_iter().cycle()) {
            let it = IntPredicate::from_word(word).expect("a predicate");
            assert_ne!(it.holds(order), it.inverse().holds(order), "{it}");
            assert_eq!(it.is_signed(), it.inverse().is_signed(), "{it}");
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn predicates_hold_when_llvm_says_so() {
    let mut cases = Vec::new();
    for it in INT_PREDICATES.split(' ').filter_map(IntPredicate::from_word) {
        for left in [-1_i8, 0, 1, 2] {
            let order = if it.is_signed() { left.cmp(&1) } else { left.cast_unsigned().cmp(&1) };
            cases.push((format!("icmp {it} i8 {left}, 1"), it.holds(order)));
        }
    }
    for it in FLOAT_PREDICATES.split(' ').filter_map(FloatPredicate::from_word) {
        for left in [0.0, 1.0, 2.0, f64::NAN] {
            let text = format!("fcmp {it} double 0x{:016X}, 1.0", left.to_bits());
            cases.push((text, it.holds(left.partial_cmp(&1.0))));
        }
    }
    let functions = cases.iter().enumerate().map(|(number, (compare, _))| {
        format!("define i1 @f{number}() {{\n %c = {compare}\n ret i1 %c\n}}\n")
    });
    let folded =
        llvm::opt(&["-passes=instsimplify"], &String::from_iter(functions)).expect("valid IR");
    let results = Vec::from_iter(folded.lines().filter_map(|it| it.strip_prefix("  ret i1 ")));
    assert_eq!(results.len(), 104);
    for ((compare, holds), result) in cases.iter().zip(results) {
        assert_eq!(holds.to_string(), result, "{compare}");
    }
}
