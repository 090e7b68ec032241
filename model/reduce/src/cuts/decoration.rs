//! Cuts of attributes, flags and metadata.
//!
//! The checks do not know LLVM's rules for these, so only what is known to be optional is cut.

use cfgscope_ir::{Inst, Name, TokenKind};

use super::{Plan, without_insts};
use crate::Version;
use crate::extract::without_unit_lists;
use crate::tokens::{Run, Tokens};

/// The attachments that are debug information, or may hold some.
const DEBUG_ATTACHMENTS: [&str; 4] = ["!dbg", "!DIAssignID", "!heapallocsite", "!llvm.loop"];

/// Words that LLVM never demands, wherever they stand.
const OPTIONAL: &str = "\
    private internal linkonce linkonce_odr weak weak_odr dso_local hidden protected dllimport \
    dllexport unnamed_addr local_unnamed_addr section fastcc coldcc tail notail volatile \
    nsw nuw nusw exact inbounds disjoint nneg samesign fast nnan ninf nsz arcp contract afn reassoc \
    noundef nonnull noalias nocapture captures readonly readnone writeonly writable dead_on_unwind \
    dead_on_return dereferenceable dereferenceable_or_null initializes range nofpclass returned \
    zeroext signext sret nofree nounwind uwtable noreturn willreturn mustprogress nosync norecurse \
    memory optsize minsize ssp cold";

/// Function attributes that another, or an instruction, may depend on.
const DEPENDED_ON: [&str; 5] =
    ["strictfp", "speculatable", "\"sign-return-address\"", "\"alloc-family\"", "allockind"];

/// Bundles that say where a call belongs, or that an intrinsic demands.
const NEEDED_BUNDLES: [&str; 5] =
    ["\"funclet\"", "\"convergencectrl\"", "\"preallocated\"", "\"deopt\"", "\"gc-live\""];

const ORDERINGS: [&str; 6] = ["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

pub(super) fn debug_info(version: &Version) -> Plan {
    let version = version.clone();
    let ways: Vec<fn(&Version) -> String> = match version.text().contains("!DI") {
        true => vec![without_debug_info, |it| without_unit_lists(it.text())],
        false => Vec::new(),
    };
    Plan::new(ways, move |ways| ways[0](&version))
}

pub(crate) fn without_debug_info(version: &Version) -> String {
    let tokens = Tokens::of(&without_insts(version, Inst::is_debug));
    let starts = tokens.all().filter(|at| DEBUG_ATTACHMENTS.contains(&tokens.word(*at)));
    tokens.without(starts.filter_map(|at| tokens.attachment(at)))
}

pub(super) fn attributes(version: &Version) -> Plan {
    let tokens = Tokens::of(version.text());
    let optional: Vec<&str> = OPTIONAL.split(' ').collect();
    let is_needed = |group: &str| {
        let mut members = version.module().attribute_group(group).unwrap_or_default().iter();
        members.any(|member| DEPENDED_ON.iter().any(|it| member.starts_with(it)))
    };
    let copies_atomically = version.text().contains(".element.unordered.atomic");
    let is_atomic =
        |at: usize| copies_atomically || ORDERINGS.contains(&tokens.word(at.wrapping_sub(2)));
    let (mut places, mut at) = (Vec::new(), 0);
    while at < tokens.all().end {
        let phrase = || tokens.with_comma(tokens.phrase(at));
        match (tokens.kind(at), tokens.word(at)) {
            (_, "attributes") => {
                places.extend(members(&tokens, at + 3));
                at = tokens.after(at + 3) - 1;
            }
            (TokenKind::AttributeGroup, group) if !is_needed(group) => places.push(at..at + 1),
            (TokenKind::Metadata, word) if !matches!(word, "!dbg" | "!DIAssignID") => {
                places.extend(tokens.attachment(at));
            }
            (TokenKind::String, tag)
                if is_bundle(&tokens, at) && !NEEDED_BUNDLES.contains(&tag) =>
            {
                places.push(tokens.phrase(at));
            }
            (_, "personality") => {
                let ends = |at: &usize| {
                    matches!(tokens.kind(*at), TokenKind::Metadata | TokenKind::OpenBrace)
                };
                places.extend(tokens.outer(at).find(ends).map(|end| at..end));
            }
            (_, "comdat") if tokens.kind_before(at) != TokenKind::Equals => places.push(phrase()),
            (_, "align") if !is_atomic(at) => {
                places.push(phrase());
            }
            (TokenKind::Word, word) if optional.contains(&word) => places.push(phrase()),
            _ => {}
        }
        at += 1;
    }
    Plan::new(places, move |runs| {
        tokens.without(runs.iter().cloned().chain(empty_groups(&tokens, runs)))
    })
}

pub(super) fn is_bundle(tokens: &Tokens, at: usize) -> bool {
    matches!(tokens.kind_before(at), TokenKind::OpenBracket | TokenKind::Comma)
        && (tokens.kind(at), tokens.kind(at + 1)) == (TokenKind::String, TokenKind::OpenParen)
}

/// The optional members of the attribute group whose brace is at `open`.
fn members(tokens: &Tokens, open: usize) -> Vec<Run> {
    let close = tokens.after(open) - 1;
    let first = Some(tokens.phrase(open + 1));
    let all = std::iter::successors(first, |run| Some(tokens.phrase(run.end)));
    let is_unoptimized = (open..close).any(|at| tokens.word(at) == "optnone");
    let is_needed =
        |word: &str| DEPENDED_ON.contains(&word) || (is_unoptimized && word == "noinline");
    all.take_while(|run| run.end <= close)
        .filter(|run| !is_needed(tokens.word(run.start)))
        .collect()
}

/// The definitions and uses of the groups that have nothing left without the `erased`.
fn empty_groups(tokens: &Tokens, erased: &[Run]) -> Vec<Run> {
    let mut runs = Vec::new();
    for at in tokens.all().filter(|at| tokens.word(*at) == "attributes") {
        let inside = at + 4..tokens.after(at + 3) - 1;
        let erased = erased.iter().filter(|run| inside.contains(&run.start));
        if erased.map(|run| run.len()).sum::<usize>() == inside.len() {
            let uses = tokens.all().filter(|it| tokens.word(*it) == tokens.word(at + 1));
            runs.extend(uses.map(|at| at..at + 1).chain(std::iter::once(at..inside.end + 1)));
        }
    }
    runs
}

/// The members of named metadata, such as the module's flags.
pub(super) fn lists(version: &Version) -> Plan {
    let tokens = Tokens::of(version.text());
    let has_debug_info = tokens.all().any(|at| tokens.word(at) == "!DICompileUnit");
    let is_list = |at: &usize| {
        (tokens.kind(*at), tokens.kind(at + 1)) == (TokenKind::Metadata, TokenKind::Equals)
            && matches!(tokens.name(*at), Name::Named(_))
            && !(has_debug_info
                && matches!(tokens.word(*at), "!llvm.dbg.cu" | "!llvm.module.flags"))
    };
    let places = tokens.all().filter(is_list).flat_map(|at| tokens.items(at + 3)).collect();
    Plan::new(places, move |runs| tokens.without(runs.iter().cloned()))
}
