//! Pairs the functions of two modules, and lists what changed outside them.

use std::sync::Arc;

use cfgscope_analysis::prose;
use cfgscope_annotations::{Row, Table, Tone};
use cfgscope_ir::{Function, Global, GlobalId, Module, Name, Span};

use super::globals::{contents, is_intrinsic, noun, spelled_out};
use super::pairs::{Pairs, Ties};
use super::{Comparison, Strictness, Vocabulary, statements};

/// How much of a long definition a message quotes, and how much of that comes before the change.
const QUOTED_BYTES: usize = 140;
const LEAD_BYTES: usize = 40;

/// A function in two modules. One that was added or removed is on one side only.
#[derive(Clone)]
pub struct FunctionPair {
    pub before: Option<GlobalId>,
    pub after: Option<GlobalId>,
    /// Shared, so that each module's metadata is read once.
    pub vocabularies: Arc<[Vocabulary; 2]>,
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

/// What differs between two modules, apart from the functions that they define.
#[derive(Clone, Debug, Default)]
pub struct ModuleComparison {
    pub changes: Vec<ModuleChange>,
    /// How many globals are on one side only, where the other may just leave them out.
    pub uncompared: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleChange {
    pub kind: ModuleChangeKind,
    /// Of the global, type, comdat or metadata.
    pub name: Option<Name>,
    pub message: String,
    /// Whether other modules could behave differently for it, which no run of a function shows.
    pub needs_verdict: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ModuleChangeKind {
    TripleChanged,
    LayoutChanged,
    AssemblyChanged,
    TypeChanged,
    ComdatChanged,
    MetadataChanged,
    GlobalChanged,
    GlobalAdded,
    GlobalRemoved,
}

/// What is known of how much two sides show, beyond what their text tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Unknown,
    /// One is only part of a module.
    Partial,
    /// They come from one text, such as a patch, so they are likely to leave out the same.
    Shared,
}

impl Extent {
    /// For each side, whether a global that it lacks is really not there.
    fn shows_all(self, modules: [&Module; 2]) -> [bool; 2] {
        let are_whole = modules.map(is_whole);
        let omits = |[own, other]: [&Module; 2]| {
            let undeclared = own.undeclared(Span::new(0..own.source().len()));
            let globals =
                undeclared.iter().filter_map(|it| own.source()[it.range()].strip_prefix('@'));
            globals.map(|it| Name::from_spelling(it.into())).any(|it| other.global(&it).is_some())
        };
        match self {
            Self::Partial => [false; 2],
            Self::Shared if are_whole == [false; 2] => {
                [modules, [modules[1], modules[0]]].map(|pair| !omits(pair))
            }
            Self::Shared | Self::Unknown => are_whole,
        }
    }
}

impl ModuleChangeKind {
    /// As in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::TripleChanged => "triple-changed",
            Self::LayoutChanged => "layout-changed",
            Self::AssemblyChanged => "assembly-changed",
            Self::TypeChanged => "type-changed",
            Self::ComdatChanged => "comdat-changed",
            Self::MetadataChanged => "metadata-changed",
            Self::GlobalChanged => "global-changed",
            Self::GlobalAdded => "global-added",
            Self::GlobalRemoved => "global-removed",
        }
    }
}

impl ModuleComparison {
    pub fn of(before: &Arc<Module>, after: &Arc<Module>, extent: Extent) -> Self {
        use ModuleChangeKind::{GlobalAdded, GlobalChanged, GlobalRemoved};
        let vocabularies = Vocabulary::pair(before, after);
        let are_whole = extent.shows_all([before, after]);
        let globals = Vocabulary::globals(&vocabularies);
        let changes = statements::changes(&vocabularies, are_whole == [true; 2]);
        let mut this = Self { changes, uncompared: 0 };
        this.changes.extend(globals.altered.iter().map(|it| {
            let is_seen = |global: &Global| !global.linkage.is_local();
            ModuleChange {
                kind: GlobalChanged,
                name: Some(it.name.clone()),
                message: it.message.clone(),
                needs_verdict: it.is_material
                    && after
                        .global(&it.name)
                        .is_some_and(|it| is_seen(it) && contents(it).is_some()),
            }
        }));
        for (side, kind, verb) in [(0, GlobalRemoved, "removed"), (1, GlobalAdded, "added")] {
            let twin =
                |id| if side == 0 { globals.pairs.after(id) } else { globals.pairs.before(id) };
            let is_lone =
                |it: &&Global| it.outline().is_none() && !is_intrinsic(it) && twin(it.id).is_none();
            for global in vocabularies[side].module().globals().iter().filter(is_lone) {
                if !are_whole[1 - side] {
                    this.uncompared += 1;
                    continue;
                }
                let (noun, name) = (noun(global), prose::global(&global.name));
                let text = abridged(&spelled_out(&vocabularies[side], global), 0);
                this.changes.push(ModuleChange {
                    kind,
                    name: Some(global.name.clone()),
                    message: format!("The {noun} {name} was {verb}: `{text}`."),
                    needs_verdict: contents(global).is_some() && is_exported(global),
                });
            }
        }
        this
    }

    /// The changes, counted in one sentence. `None` if there are none.
    pub fn summary(&self) -> Option<String> {
        let count = prose::count(self.changes.len(), "change");
        (!self.changes.is_empty()).then(|| format!("The module has {count} outside its functions."))
    }

    /// What could not be compared, in one sentence.
    pub fn caveat(&self) -> Option<String> {
        let count = prose::count(self.uncompared, "global");
        (self.uncompared > 0).then(|| {
            format!("One side is only part of a module, so the {count} that it leaves out could not be compared.")
        })
    }

    pub fn table(&self) -> Option<Table> {
        let row = |change: &ModuleChange| {
            Row::new([&change.message]).tone(match change.kind {
                ModuleChangeKind::GlobalAdded => Tone::Added,
                ModuleChangeKind::GlobalRemoved => Tone::Removed,
                _ => Tone::Changed,
            })
        };
        let rows = self.changes.iter().map(row);
        (!self.changes.is_empty()).then(|| Table::new("Outside the functions", &[], rows))
    }
}

/// Whether other modules can rely on a definition, so that no optimizer may add or drop it.
pub fn is_exported(global: &Global) -> bool {
    !global.linkage.is_discardable()
}

/// False for a fragment, and for a dump or a paste that uses what it does not declare.
pub(super) fn is_whole(module: &Module) -> bool {
    !module.definitions().any(Global::is_fragment)
        && module.undeclared(Span::new(0..module.source().len())).is_empty()
}

/// Two texts, each cut down to the place where they part.
pub(super) fn contrast(old: &str, new: &str) -> String {
    if old == new {
        return format!(
            "`{}` reads the same, but something that it names differs",
            abridged(new, 0)
        );
    }
    let common = std::iter::zip(old.bytes(), new.bytes()).take_while(|(a, b)| a == b).count();
    let is_long = old.len().max(new.len()) > QUOTED_BYTES;
    let start = if is_long { common.saturating_sub(LEAD_BYTES) } else { 0 };
    format!("`{}` became `{}`", abridged(old, start), abridged(new, start))
}

pub(super) fn abridged(text: &str, start: usize) -> String {
    let [start, end] = [start, start + QUOTED_BYTES].map(|at| text.floor_char_boundary(at));
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    [ellipsis(start > 0), &text[start..end], ellipsis(end < text.len())].concat()
}
