//! Cuts of the module's items, and of functions' parameters.

use cfgscope_ir::{Global, GlobalId, Linkage, Name, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use crate::Version;
use crate::extract::with_functions;
use crate::items::{Items, Kind, is_defined};
use crate::tokens::{Run, Tokens};

pub(super) fn functions(version: &Version) -> Plan {
    let items = Items::of(version.module());
    Plan::new(version.module().definitions().map(|it| it.id).collect(), move |dropped| {
        with_functions(&items, |global| dropped.binary_search(&global.id).is_err())
    })
}

/// Unlike [`functions`], this leaves alone what is no longer used.
pub(super) fn definitions(version: &Version) -> Plan {
    let items = Items::of(version.module());
    let may_be_declared = |it: &&Global| is_defined(it) && it.linkage != Linkage::Appending;
    let globals = version.module().globals().iter().filter(may_be_declared);
    Plan::new(globals.map(|it| it.id).collect(), move |declared: &[GlobalId]| {
        let all = items.matching(|_| true);
        items.write(&items.select(all, |global| declared.binary_search(&global.id).is_err()))
    })
}

pub(super) fn unused(version: &Version) -> Plan {
    let items = Items::of(version.module());
    // Such a layout changes what the text of the functions means.
    let has_spaces =
        version.module().data_layout().split('-').any(|it| it.starts_with(['A', 'G', 'P']));
    let roots = items.matching(|item| match item.kind {
        Kind::Statement => has_spaces && items.source(item).starts_with("target datalayout"),
        _ => items.global(item).is_some_and(|global| global.outline().is_some()),
    });
    let needed = items.select(roots, |_| true);
    // A node is no place of its own: there can be thousands, and each goes with its last user.
    let all = items
        .matching(|it| !matches!((it.kind, &it.name), (Kind::Metadata, Some(Name::Numbered(_)))));
    let mut places: Vec<_> =
        all.iter().filter(|it| !needed.contains(**it)).map(|it| Some(*it)).collect();
    places.push(None);
    Plan::new(places, move |dropped| {
        let dropped: FxHashSet<_> = dropped.iter().flatten().collect();
        items.write(&items.select(all.iter().copied().filter(|it| !dropped.contains(it)), |_| true))
    })
}

/// Where each global is named, as indices of tokens.
pub(super) fn mentions(tokens: &Tokens) -> FxHashMap<Name, Vec<usize>> {
    let mut mentions = FxHashMap::<_, Vec<_>>::default();
    for at in tokens.all().filter(|at| tokens.kind(*at) == TokenKind::Global) {
        mentions.entry(tokens.name(at)).or_default().push(at);
    }
    mentions
}

/// A parameter that no body uses goes from the header and from every call.
pub(super) fn parameters(version: &Version) -> Plan {
    let tokens = Tokens::of(version.text());
    let mentions = mentions(&tokens);
    let mut places: Vec<Vec<Run>> = Vec::new();
    // These count parameters, or name them by their positions.
    let counts_them = tokens
        .all()
        .any(|at| matches!(tokens.word(at), "allocsize" | "!callback" | "preallocated"));
    for global in version.module().globals().iter().filter(|_| !counts_them) {
        let (Some(header), Some(mentions)) = (global.header(), mentions.get(&global.name)) else {
            continue;
        };
        // A call that spells out the function's type would have to change there too.
        let is_plain = |at: &usize| {
            tokens.kind(at + 1) == TokenKind::OpenParen
                && tokens.kind_before(*at) != TokenKind::CloseParen
        };
        if global.name.as_str().starts_with("llvm.") || !mentions.iter().all(is_plain) {
            continue;
        }
        let lists: Vec<_> = mentions.iter().map(|at| tokens.items(at + 1)).collect();
        let body = version.bodies().iter().find(|it| it.global().id == global.id);
        let insts = body.into_iter().flat_map(|it| it.insts());
        let used: FxHashSet<_> = insts.flat_map(|(_, inst)| inst.locals()).collect();
        for index in 0..header.params.len() {
            if body.and_then(|it| it.params().get(index)).is_none_or(|it| !used.contains(&it.id)) {
                places.push(lists.iter().filter_map(|list| list.get(index).cloned()).collect());
            }
        }
    }
    Plan::new(places, move |places| tokens.without(places.iter().flatten().cloned()))
}
