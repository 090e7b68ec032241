//! Symbols that stay only because their comdat does.

use std::collections::BTreeMap;
use std::sync::Arc;

use cfgscope_ir::Module;

use super::{Follow, Reach, Reference, ReferenceKind, Symbol, SymbolId};

/// Leads from each comdat's first living member to those that nothing else keeps alive. A real
/// reference explains more, so the others get none.
pub(super) fn link(modules: &[Arc<Module>], symbols: &[Symbol], outgoing: &mut [Vec<Reference>]) {
    let mut comdats = BTreeMap::<_, Vec<SymbolId>>::new();
    for symbol in symbols {
        let module = &modules[symbol.module];
        if let Some(name) = module.comdat(&module[symbol.global]) {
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
