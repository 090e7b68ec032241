//! Symbols that stay only because their comdat does.

use std::collections::BTreeMap;
use std::sync::Arc;

use cfgscope_ir::{Global, Module, Name, TokenKind, tokens};

use super::{Follow, Reach, Reference, ReferenceKind, Symbol, SymbolId};

/// Leads from each comdat's first living member to those that nothing else keeps alive. A real
/// reference explains more, so the others get none.
pub(super) fn link(modules: &[Arc<Module>], symbols: &[Symbol], outgoing: &mut [Vec<Reference>]) {
    let mut comdats = BTreeMap::<_, Vec<SymbolId>>::new();
    for symbol in symbols {
        let module = &modules[symbol.module];
        if let Some(name) = comdat(module, &module[symbol.global]) {
            comdats.entry((symbol.module, name)).or_default().push(symbol.id);
        }
    }
    comdats.retain(|_, members| members.len() > 1);
    if comdats.is_empty() {
        return;
    }
    let reach = Reach::of(symbols, outgoing, Follow::All);
    let is_alive = |id: &SymbolId| reach.wave_of(*id).is_some();
    for members in comdats.values() {
        let dead = members.iter().copied().filter(|id| !is_alive(id));
        let reference = |from, to| Reference { from, to, kind: ReferenceKind::Comdat };
        if let Some(from) = members.iter().copied().find(is_alive) {
            outgoing[from.0].extend(dead.map(|to| reference(from, to)));
        } else {
            // Another comdat may yet revive any one of them, and with it all.
            for (from, to) in dead.clone().zip(dead.cycle().skip(1)) {
                outgoing[from.0].push(reference(from, to));
            }
        }
    }
}

/// A bare `comdat` has its global's name.
fn comdat(module: &Module, global: &Global) -> Option<Name> {
    let text = global.header().map_or(&module.source()[global.span.range()], |it| &it.text);
    let mut tokens = tokens(Some(text).filter(|text| text.contains("comdat"))?);
    tokens.find(|token| token.kind == TokenKind::Word && &text[token.range()] == "comdat")?;
    Some(match tokens.nth(1).filter(|token| token.kind == TokenKind::Comdat) {
        Some(token) => Name::from_spelling(text[token.start + 1..token.end].into()),
        None => global.name.clone(),
    })
}
