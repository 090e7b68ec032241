//! Pairs the functions of two modules.

use std::sync::Arc;

use cfgscope_ir::{Function, GlobalId, Module};

use super::pairs::{Pairs, Ties};
use super::{Comparison, Strictness, Vocabulary};

/// A function in two modules. One that was added or removed is on one side only.
#[derive(Clone)]
pub struct FunctionPair {
    pub before: Option<GlobalId>,
    pub after: Option<GlobalId>,
    /// Shared, so that each module's metadata is read once.
    pub(crate) vocabularies: Arc<[Vocabulary; 2]>,
}

impl FunctionPair {
    /// [`Comparison::of`] for the bodies of this pair, but quicker over a whole module.
    pub fn compare(
        &self,
        before: &Function,
        after: &Function,
        strictness: Strictness,
    ) -> Comparison {
        Comparison::with(&self.vocabularies, before, after, strictness)
    }
}

/// Pairs definitions by name, and unnamed ones by type and order. If each module defines just one
/// function, those two are a pair. The earlier module's order is kept, and additions come last.
pub fn pair_functions(before: &Arc<Module>, after: &Arc<Module>) -> Vec<FunctionPair> {
    let vocabularies = Arc::new(Vocabulary::pair(before, after));
    let [old, new] =
        [(before, &vocabularies[0]), (after, &vocabularies[1])].map(|(module, vocabulary)| {
            module.definitions().map(|it| (it.id, vocabulary.global(&it.name))).collect::<Vec<_>>()
        });
    let mut pairs = Pairs::default();
    pairs.join_by_key(old.iter().copied(), new.iter().copied(), Ties::InOrder);
    if let ([(old, _)], [(new, _)]) = (&old[..], &new[..]) {
        pairs.join(*old, *new);
    }
    let earlier = old.iter().map(|(id, _)| (Some(*id), pairs.after(*id)));
    let added =
        new.iter().filter(|(id, _)| pairs.before(*id).is_none()).map(|(id, _)| (None, Some(*id)));
    let pair = |(before, after)| FunctionPair { before, after, vocabularies: vocabularies.clone() };
    earlier.chain(added).map(pair).collect()
}
