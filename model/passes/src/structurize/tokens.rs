//! LLVM's rules for tokens, which rewiring can break.

use cfgscope_analysis::Cfg;
use cfgscope_ir::{Function, Inst, Type, ValueId};

/// LLVM forbids a PHI of a token, and of the DirectX resource handles that count as tokens.
pub(super) fn can_be_phi(ty: &Type) -> bool {
    *ty != Type::Token && !ty.target_name().is_some_and(|name| name.starts_with("dx."))
}

/// A convergence token that can be used after an older one has been, which ends its scope.
pub(super) fn misnested(function: &Function) -> Option<ValueId> {
    let cfg = Cfg::of(function);
    // By block: the tokens in scope on every forward path to it, oldest first.
    let mut scopes: Vec<Option<Vec<ValueId>>> = vec![None; cfg.id_limit()];
    for block in cfg.postorder().into_iter().rev() {
        let mut scope = scopes[block.index()].take().unwrap_or_default();
        for inst in &function.block(block).insts {
            if let Some(token) = controlling_token(inst) {
                let Some(depth) = scope.iter().rposition(|it| *it == token) else {
                    return Some(token);
                };
                scope.truncate(depth + 1);
            }
            let callee = inst.callee_name().map_or("", |name| name.as_str());
            scope.extend(callee.starts_with("llvm.experimental.convergence.").then_some(inst.id));
        }
        for next in cfg.successors(block) {
            let shared = scopes[next.index()].get_or_insert_with(|| scope.clone());
            shared.retain(|token| scope.contains(token));
        }
    }
    None
}

fn controlling_token(inst: &Inst) -> Option<ValueId> {
    inst.bundle("convergencectrl")?.first()?.value.as_local()
}
