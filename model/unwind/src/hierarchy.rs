//! Which classes a thrown class converts to, as far as the module's type information shows.

use std::collections::BTreeMap;

use cfgscope_ir::{GlobalKind, Module, Name, Value};
use rustc_hash::FxHashMap;

use crate::types::{Match, Shape};

/// A hierarchy with more paths than this counts as not shown.
const MAX_PATHS: usize = 10_000;

/// Classes are named by [`Shape::core`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Hierarchy {
    /// Microsoft's ABI lists all that a thrown class can be caught as.
    catchable: FxHashMap<String, Vec<String>>,
    /// Itanium's has each class's direct bases.
    bases: FxHashMap<String, Vec<Base>>,
}

#[derive(Clone, Debug)]
struct Base {
    class: String,
    is_public: bool,
    is_virtual: bool,
}

impl Hierarchy {
    pub(crate) fn of(module: &Module) -> Self {
        let mut hierarchy = Self::default();
        for name in module.globals().iter().map(|global| &global.name) {
            if name.as_str().starts_with("_CTA") {
                let classes = catchable_types(module, name).unwrap_or_default();
                hierarchy.catchable.extend(classes.first().cloned().map(|own| (own, classes)));
            } else if name.as_str().starts_with("_ZTI") {
                let own = || class(&Value::Global(name.clone()));
                hierarchy
                    .bases
                    .extend(direct_bases(module, name).and_then(|it| Some((own()?, it))));
            }
        }
        hierarchy
    }

    /// Whether `base` is a public and unambiguous base of `derived`, which is another class.
    pub(crate) fn converts(&self, derived: &str, base: &str) -> Match {
        match self.search(derived, base) {
            Match::May if self.search(base, derived) == Match::Yes => Match::No,
            found => found,
        }
    }

    fn search(&self, derived: &str, base: &str) -> Match {
        if let Some(classes) = self.catchable.get(derived) {
            return Match::of(classes.iter().any(|class| class == base));
        }
        // A subobject is known by its path from the last virtual base.
        let (mut subobjects, mut is_complete) = (BTreeMap::new(), true);
        let mut pending = vec![(derived, vec![derived], true)];
        for _ in 0..MAX_PATHS {
            let Some((class, path, is_public)) = pending.pop() else { break };
            if class == base {
                *subobjects.entry(path).or_insert(false) |= is_public;
                continue;
            }
            is_complete &= self.bases.contains_key(class);
            for next in self.bases.get(class).into_iter().flatten() {
                let start = if next.is_virtual { &[][..] } else { &path[..] };
                let path = [start, &[next.class.as_str()]].concat();
                pending.push((&next.class, path, is_public && next.is_public));
            }
        }
        match Vec::from_iter(subobjects.into_values())[..] {
            _ if !pending.is_empty() => Match::May,
            [true] => Match::Yes,
            [] if !is_complete => Match::May,
            _ => Match::No,
        }
    }
}

fn class(descriptor: &Value) -> Option<String> {
    Some(Shape::of_descriptor(descriptor)?.core)
}

fn initializer<'a>(module: &'a Module, name: &Name) -> Option<&'a Value> {
    match &module.global(name)?.kind {
        GlobalKind::Variable { initializer, .. } => Some(&initializer.as_ref()?.value),
        _ => None,
    }
}

fn mentions<'a>(value: &'a Value, prefix: &'a str) -> impl Iterator<Item = &'a Name> {
    let globals = value.nested().filter(|it| matches!(it, Value::Global(_)));
    globals.filter_map(Value::as_global).filter(move |name| name.as_str().starts_with(prefix))
}

/// The thrown class comes first.
fn catchable_types(module: &Module, array: &Name) -> Option<Vec<String>> {
    let described = |entry| {
        let descriptor = mentions(initializer(module, entry)?, "??_R0").next()?;
        class(&Value::Global(descriptor.clone()))
    };
    mentions(initializer(module, array)?, "_CT").map(described).collect()
}

fn direct_bases(module: &Module, type_info: &Name) -> Option<Vec<Base>> {
    let fields = &initializer(module, type_info)?.as_constant()?.operands;
    let base = |descriptor: &Value, flags: i128| {
        let (is_virtual, is_public) = (flags & 1 != 0, flags & 2 != 0);
        Some(Base { class: class(descriptor)?, is_public, is_virtual })
    };
    match mentions(&fields.first()?.value, "_ZTVN10__cxxabiv1").next()?.as_str() {
        "_ZTVN10__cxxabiv117__class_type_infoE" | "_ZTVN10__cxxabiv116__enum_type_infoE" => {
            Some(Vec::new())
        }
        "_ZTVN10__cxxabiv120__si_class_type_infoE" => Some(vec![base(&fields.get(2)?.value, 2)?]),
        "_ZTVN10__cxxabiv121__vmi_class_type_infoE" => {
            let pairs = fields.get(4..)?.chunks(2).map(|pair| match pair.get(1)?.value {
                Value::Int(flags) => base(&pair[0].value, flags),
                _ => None,
            });
            pairs.collect()
        }
        _ => None,
    }
}
