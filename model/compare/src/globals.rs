//! Compares the variables, aliases and declarations of two modules.

use std::collections::VecDeque;

use cfgscope_analysis::prose;
use cfgscope_ir::{
    Attribute, ConstantKind, Global, GlobalId, GlobalKind, Linkage, Module, Name, Operand,
    Position, Value,
};
use rustc_hash::FxHashMap;

use super::decoration::Decoration;
use super::modules::contrast;
use super::pairs::{Pairs, Ties};
use super::{Comparison, Strictness, Vocabulary, hash, uses};

pub(super) struct Globals {
    pub pairs: Pairs<GlobalId>,
    /// In the later module's order.
    pub altered: Vec<Altered>,
    /// For each later global that has changed or leads to one that has, the index of that one.
    causes: FxHashMap<Name, usize>,
}

/// A global that is in both modules, and differs.
pub(super) struct Altered {
    pub name: Name,
    pub message: String,
    /// Whether it holds or does something else, and is not just linked or described otherwise.
    pub is_material: bool,
}

impl Globals {
    pub(super) fn compare(vocabularies: &[Vocabulary; 2]) -> Self {
        let [before, after] = vocabularies.each_ref().map(Vocabulary::module);
        let pairs = pair(vocabularies);
        let mut comparer = Comparer { vocabularies, labels: FxHashMap::default() };
        let altered = after
            .globals()
            .iter()
            .filter_map(|new| comparer.difference(&before[pairs.before(new.id)?], new));
        let altered: Vec<_> = altered.collect();
        Self { causes: causes(after, &altered), pairs, altered }
    }

    pub(super) fn cause(&self, name: &Name) -> Option<&Altered> {
        self.causes.get(name).map(|index| &self.altered[*index])
    }
}

/// What a global is known by comes before its name, which may be a mere number.
fn pair(vocabularies: &[Vocabulary; 2]) -> Pairs<GlobalId> {
    let mut pairs = Pairs::default();
    let keys: [fn(u64, &Name) -> u64; 3] =
        [|key, name| hash((key, name)), |key, _| key, |_, name| hash(name)];
    for key in keys {
        let [old, new] = vocabularies.each_ref().map(|vocabulary| {
            let globals = vocabulary.module().globals().iter().filter(|it| !is_intrinsic(it));
            globals.map(move |it| (it.id, key(vocabulary.global(&it.name), &it.name)))
        });
        pairs.join_by_key(old, new, Ties::InOrder);
    }
    pairs
}

/// Follows initializers and aliases backwards, from the material changes first.
fn causes(module: &Module, altered: &[Altered]) -> FxHashMap<Name, usize> {
    let mut holders: FxHashMap<&Name, Vec<&Name>> = FxHashMap::default();
    for global in module.globals().iter().filter(|_| !altered.is_empty()) {
        for name in contents(global).into_iter().flat_map(uses::names) {
            holders.entry(name).or_default().push(&global.name);
        }
    }
    let mut causes = FxHashMap::default();
    for is_material in [true, false] {
        let roots = altered.iter().enumerate().filter(|(_, it)| it.is_material == is_material);
        let mut pending: VecDeque<_> = roots.map(|(index, it)| (&it.name, index)).collect();
        while let Some((name, index)) = pending.pop_front() {
            if !causes.contains_key(name) {
                causes.insert(name.clone(), index);
                pending.extend(holders.get(name).into_iter().flatten().map(|it| (*it, index)));
            }
        }
    }
    causes
}

struct Comparer<'a> {
    vocabularies: &'a [Vocabulary; 2],
    /// By earlier function: the later name of each block.
    labels: FxHashMap<Name, FxHashMap<Name, Name>>,
}

impl Comparer<'_> {
    fn difference(&mut self, old: &Global, new: &Global) -> Option<Altered> {
        let is_function = old.header().is_some() && new.header().is_some();
        // Functions with a body are compared one by one.
        if is_function && (old.outline().is_some() || new.outline().is_some()) {
            return None;
        }
        let [before, after] = self.vocabularies;
        let sides = [(before, old), (after, new)];
        let [was, is] = sides.map(|(vocabulary, global)| Decoration::of_global(global, vocabulary));
        let values =
            sides.map(|(vocabulary, global)| contents(global).map(|it| vocabulary.operand(it)));
        let never_returns = sides.map(|(vocabulary, global)| {
            global.header().is_some_and(|it| {
                vocabulary
                    .module()
                    .header_attributes(it, Position::Function)
                    .has(Attribute::NoReturn)
            })
        });
        let (aspect, is_material) = if noun(old) != noun(new) {
            ("kind", true)
        } else if values[0] != values[1] || !self.has_same_addresses(old, new) {
            let is_variable = matches!(new.kind, GlobalKind::Variable { .. });
            (if is_variable { "initializer" } else { "target" }, true)
        } else if before.ty(&old.value_type) != after.ty(&new.value_type)
            || old.address_space != new.address_space
        {
            ("type", true)
        } else if old.linkage != new.linkage {
            ("linkage", false)
        } else if was.flags != is.flags || !was.agrees_with(&is) {
            ("attributes", never_returns[0] != never_returns[1])
        } else {
            return None;
        };
        let [was, is] = sides.map(|(vocabulary, global)| spelled_out(vocabulary, global));
        let message = format!(
            "The {aspect} of {} changed: {}.",
            prose::global(&new.name),
            contrast(&was, &is)
        );
        Some(Altered { name: new.name.clone(), message, is_material })
    }

    /// Whether the entries of a jump table lead to the same blocks, whatever their names.
    fn has_same_addresses(&mut self, old: &Global, new: &Global) -> bool {
        let vocabularies = self.vocabularies;
        std::iter::zip(addresses(old), addresses(new)).all(|(old, new)| {
            let find = || labels(vocabularies, [old.0, new.0]).unwrap_or_default();
            let labels = self.labels.entry(old.0.clone()).or_insert_with(find);
            labels.is_empty() || labels.get(old.1) == Some(new.1)
        })
    }
}

fn labels(vocabularies: &[Vocabulary; 2], names: [&Name; 2]) -> Option<FxHashMap<Name, Name>> {
    let body = |side: usize| {
        let module = vocabularies[side].module();
        module.body(module.global(names[side])?.id)
    };
    let (before, after) = (body(0)?, body(1)?);
    let comparison = Comparison::of_bodies(vocabularies, &before, &after, Strictness::Exact);
    let label = |(old, new)| (before.block(old).name.clone(), after.block(new).name.clone());
    Some(comparison.matching.blocks.iter().map(label).collect())
}

/// The function and the block of each `blockaddress`.
fn addresses(global: &Global) -> impl Iterator<Item = (&Name, &Name)> {
    let values = contents(global).into_iter().flat_map(|it| it.value.nested());
    values.filter_map(Value::as_constant).filter_map(|constant| match &constant.kind {
        ConstantKind::BlockAddress { function, block } => Some((function, block)),
        _ => None,
    })
}

/// On one line, with what each attribute group holds in place of its number.
pub(super) fn spelled_out(vocabulary: &Vocabulary, global: &Global) -> String {
    let module = vocabulary.module();
    let spell =
        |word: &str| module.attribute_group(word).map_or(word.to_owned(), |it| it.join(" "));
    module.text_of(global).split_whitespace().map(spell).collect::<Vec<_>>().join(" ")
}

pub(super) fn noun(global: &Global) -> &'static str {
    match global.kind {
        GlobalKind::Variable { .. } => "variable",
        GlobalKind::Function(_) => "declaration",
        GlobalKind::Alias(_) => "alias",
        GlobalKind::IFunc(_) => "ifunc",
    }
}

/// The initializer, or the target.
pub(super) fn contents(global: &Global) -> Option<&Operand> {
    match &global.kind {
        GlobalKind::Variable { initializer, .. } => initializer.as_ref(),
        GlobalKind::Alias(target) | GlobalKind::IFunc(target) => Some(target),
        GlobalKind::Function(_) => None,
    }
}

/// LLVM declares these by itself, and replaces their attributes with its own.
pub(super) fn is_intrinsic(global: &Global) -> bool {
    global.header().is_some() && global.name.as_str().starts_with("llvm.")
}

/// Whether it is a constant, such as a string, that is no more than its contents.
pub(super) fn is_pooled(module: &Module, global: &Global) -> bool {
    global.linkage == Linkage::Private
        && matches!(global.kind, GlobalKind::Variable { is_constant: true, .. })
        && module.has_unnamed_address(global)
}
