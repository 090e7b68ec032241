//! What a handler is called, from its pad's arguments and what it calls.

use cfgscope_ir::{BlockId, Function, Inst, Module, Name, Opcode, Value, demangle, demangle_short};

use super::HandlerKind;
use crate::{Personality, intrinsics, names};

const TYPE_LIMIT: usize = 48;
const CALLEE_LIMIT: usize = 32;
/// A label names no more destructors or callees than this.
const NAMES_SHOWN: usize = 3;
/// A cleanup is named after no more of its blocks and instructions than these.
const BLOCKS_READ: usize = 64;
const INSTS_READ: usize = 512;

/// A clause that catches by value starts by copying the exception.
pub(super) const BEGIN_CATCH: &[&str] =
    &["__cxa_begin_catch", "__cxa_get_exception_ptr", "objc_begin_catch"];
pub(super) const END_CATCH: &[&str] = &["__cxa_end_catch", "objc_end_catch"];
const TERMINATORS: &[&str] = &[
    "__clang_call_terminate",
    "__cxa_call_terminate",
    "__cxa_call_unexpected",
    "__std_terminate",
    "_ZSt9terminatev",
    "?terminate@@YAXXZ",
    "std::terminate()",
    "objc_terminate",
];
const RUST_TERMINATORS: &[&str] = &["panic_in_cleanup", "panic_cannot_unwind"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Evidence {
    /// Only what stays the same with and without debug information and value names.
    Calls,
    /// Also the traces that an inlined destructor leaves in those.
    All,
}

pub(crate) fn of_funclet(
    function: &Function,
    head: BlockId,
    evidence: Evidence,
) -> Option<(HandlerKind, String)> {
    let pad = function.block(head).pad()?;
    let personality = Personality::of(function);
    let is_seh = personality.is_some_and(Personality::is_seh);
    Some(match pad.opcode {
        Opcode::CatchSwitch => dispatch(),
        Opcode::CatchPad if is_seh => (HandlerKind::Except, "__except".into()),
        Opcode::CatchPad if terminates(function, head) => terminate(),
        Opcode::CatchPad => (HandlerKind::Catch, of_catchpad(pad, personality)),
        Opcode::CleanupPad if is_seh => (HandlerKind::Finally, "__finally".into()),
        Opcode::CleanupPad => of_cleanup(function, &cleanup_blocks(function, head), evidence),
        _ => return None,
    })
}

pub(super) fn dispatch() -> (HandlerKind, String) {
    (HandlerKind::Dispatch, "dispatch".into())
}

fn terminate() -> (HandlerKind, String) {
    (HandlerKind::Terminate, "terminate".into())
}

fn of_catchpad(pad: &Inst, personality: Option<Personality>) -> String {
    let arguments: Vec<&Value> = pad.operands.iter().skip(1).map(|it| &it.value).collect();
    match arguments[..] {
        [ty, Value::Int(flags), _] => msvc_clause(ty, *flags),
        _ if personality == Some(Personality::CoreClr) => "catch".into(),
        _ => clauses(arguments),
    }
}

/// Clang sets the qualifiers only for what a pointer points to, so `const T &` reads `T &`.
fn msvc_clause(ty: &Value, flags: i128) -> String {
    let Some(name) = short_type_name(ty) else { return clauses([ty]) };
    let word = |bit: i128, word: &'static str| if flags & bit == 0 { "" } else { word };
    let reference = word(8, if name.ends_with('*') { "&" } else { " &" });
    format!("catch ({}{}{name}{reference})", word(1, "const "), word(2, "volatile "))
}

/// The clauses for some type descriptors, which say nothing of references.
pub(super) fn clauses<'a>(types: impl IntoIterator<Item = &'a Value>) -> String {
    let clause = |ty: &Value| match (ty, short_type_name(ty)) {
        (Value::Null | Value::Zero, _) => "catch (...)".to_owned(),
        (_, Some(name)) => format!("catch ({name})"),
        (_, None) => "catch".to_owned(),
    };
    let clauses = distinct(types.into_iter().map(clause));
    if clauses.is_empty() { "catch".into() } else { clauses.join(", ") }
}

fn short_type_name(descriptor: &Value) -> Option<String> {
    Some(names::shorten(&type_name(descriptor)?, TYPE_LIMIT))
}

/// The type that a descriptor stands for, or its symbol with an `@` if that does not tell.
pub fn type_name(descriptor: &Value) -> Option<String> {
    let symbol = descriptor.as_global()?;
    let demangled = || Some(symbol.as_str().to_owned()).filter(|name| name.contains(' '));
    let name = demangle(symbol.as_str()).or_else(demangled).unwrap_or_else(|| format!("@{symbol}"));
    let name = name.trim_start_matches("typeinfo for ");
    let name = name.trim_end_matches("`RTTI Type Descriptor'").trim_end_matches([':', ' ']);
    let name = name.replace("`anonymous namespace'::", "").replace("(anonymous namespace)::", "");
    let is_tag = |word: &str| matches!(word, "struct" | "class" | "union" | "enum");
    let mut plain = String::new();
    for piece in name.split_inclusive([' ', '<', ',', '(']) {
        plain += if piece.strip_suffix(' ').is_some_and(is_tag) { "" } else { piece };
    }
    // Itanium's `char const*`.
    if let Some(pointee) = plain.strip_suffix('*').filter(|it| !it.ends_with([' ', '*'])) {
        let constant = pointee.strip_suffix(" const").filter(|it| !it.ends_with('*'));
        plain = constant.map_or_else(|| format!("{pointee} *"), |it| format!("const {it} *"));
    }
    Some(plain)
}

/// The first blocks of a cleanup funclet, nearest first.
fn cleanup_blocks(function: &Function, head: BlockId) -> Vec<BlockId> {
    let (mut blocks, mut next) = (vec![head], 0);
    while let Some(&block) = blocks.get(next) {
        for &to in function.block(block).successors().iter().take(BLOCKS_READ) {
            let is_own = function.contains(to) && function.block(to).pad().is_none();
            if is_own && blocks.len() < BLOCKS_READ && !blocks.contains(&to) {
                blocks.push(to);
            }
        }
        next += 1;
    }
    blocks
}

/// `blocks` start with its head.
pub(super) fn of_cleanup(
    function: &Function,
    blocks: &[BlockId],
    evidence: Evidence,
) -> (HandlerKind, String) {
    let blocks = &blocks[..blocks.len().min(BLOCKS_READ)];
    if blocks.first().is_some_and(|head| terminates(function, *head)) {
        return terminate();
    }
    let insts = || {
        blocks
            .iter()
            .flat_map(|block| &function.block(*block).insts)
            .filter(|inst| !inst.is_debug())
            .take(INSTS_READ)
    };
    let module = function.module();
    // The pad may itself have been inlined, even as part of a destructor.
    let pad = blocks.first().and_then(|head| function.block(*head).pad());
    let depth = pad.map_or(0, |pad| module.source_locations(pad).count()).max(1);
    let has_all = evidence == Evidence::All;
    let mut destructors = distinct(insts().filter_map(|inst| {
        let inlined = has_all.then(|| inlined_destructor(module, inst, depth)).flatten();
        inlined.or_else(|| destructor(&names::readable(callee(inst)?)))
    }));
    if destructors.is_empty() && has_all {
        destructors = distinct(blocks.iter().filter_map(|it| exited(&function.block(*it).name)));
    }
    let callees = insts().filter_map(|inst| callee(inst));
    let callees =
        distinct(callees.filter(|it| !BEGIN_CATCH.contains(&it.as_str())).map(callee_name));
    let label = match (&destructors[..], &callees[..]) {
        ([], []) => "cleanup".into(),
        ([], [only]) if END_CATCH.contains(&only.as_str()) => "end of catch".into(),
        ([], _) => format!("cleanup: {}", some_of(&callees)),
        _ => some_of(&destructors),
    };
    (HandlerKind::Cleanup, label)
}

/// What an instruction calls, unless that is an intrinsic.
pub(super) fn callee(inst: &Inst) -> Option<&Name> {
    inst.callee_name().filter(|_| intrinsics::name(inst).is_none())
}

fn callee_name(symbol: &Name) -> String {
    names::shorten(&names::readable(symbol), CALLEE_LIMIT)
}

/// Whether the first thing that a block does is to end the program.
pub(super) fn terminates(function: &Function, block: BlockId) -> bool {
    let first = function.block(block).insts.iter().find_map(|inst| callee(inst));
    let is_catchpad = function.block(block).pad().is_some_and(|it| it.opcode == Opcode::CatchPad);
    first.is_some_and(|name| match name.as_str() {
        // In a catch clause, any other is the programmer's own call.
        name if is_catchpad => name == "__clang_call_terminate",
        _ => ends_program(name),
    })
}

pub(super) fn ends_program(callee: &Name) -> bool {
    let name = callee.as_str();
    TERMINATORS.contains(&name) || RUST_TERMINATORS.iter().any(|part| name.contains(part))
}

/// `~Lock` or `drop(Vec<u8>)`, if a function with this name destroys something.
fn destructor(name: &str) -> Option<String> {
    let member = names::member(name);
    let dropped = match member.as_str() {
        "drop_in_place" | "drop_glue" => name.split_once('<')?.1.rsplit_once('>')?.0,
        "drop" => name.strip_prefix('<')?.split_once(" as core::ops::drop::Drop>")?.0,
        // MSVC's destructor of a class with virtual bases.
        it if it.starts_with("`vbase d") => {
            return Some(format!("~{}", names::member(name.rsplit_once("::")?.0)));
        }
        // A name that came demangled has its parameters.
        it if it.starts_with('~') => {
            return Some(names::shorten(it.split('(').next()?, TYPE_LIMIT));
        }
        _ => return None,
    };
    Some(format!("drop({})", names::shorten(&names::without_paths(dropped), CALLEE_LIMIT)))
}

/// The outermost destructor that an instruction was inlined from, below `depth` other functions.
fn inlined_destructor(module: &Module, inst: &Inst, depth: usize) -> Option<String> {
    let frames: Vec<_> = module.source_locations(inst).collect();
    let mut inlined = frames.into_iter().rev().skip(depth);
    inlined.find_map(|frame| destructor(&frame.subprogram?.name))
}

/// The inliner calls the block after a callee's code `CALLEE.exit`.
fn exited(block: &Name) -> Option<String> {
    let name = block.as_str().trim_end_matches(|c: char| c.is_ascii_digit());
    destructor(&demangle_short(name.strip_suffix(".exit")?)?)
}

fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    names.filter(|name| seen.insert(name.clone())).collect()
}

fn some_of(names: &[String]) -> String {
    let shown = names[..names.len().min(NAMES_SHOWN)].join(", ");
    if names.len() > NAMES_SHOWN { shown + ", …" } else { shown }
}
