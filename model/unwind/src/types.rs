//! Whether a catch clause takes a thrown type.

use std::collections::BTreeMap;

use cfgscope_analysis::{prose, type_name};
use cfgscope_ir::{Module, Name, Value};

use crate::hierarchy::Hierarchy;

const FUNDAMENTAL_WORDS: &[&str] = &[
    "__int128", "bool", "char", "char16_t", "char32_t", "char8_t", "double", "float", "int",
    "long", "short", "signed", "unsigned", "void", "wchar_t",
];
const NULL_POINTER: &str = "std::nullptr_t";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    /// The module does not show.
    May,
    Yes,
}

impl Match {
    pub(crate) fn of(is_match: bool) -> Self {
        if is_match { Self::Yes } else { Self::No }
    }
}

/// A type, as far as catching tells types apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    /// The type itself or what it points to, without qualifiers or spaces.
    pub core: String,
    is_fundamental: bool,
    is_pointer: bool,
    /// Of what it points to.
    is_const: bool,
    is_volatile: bool,
}

impl Shape {
    fn parse(name: &str) -> Self {
        let name = name.replace("__int64", "long long").replace("decltype(nullptr)", NULL_POINTER);
        let name = name.trim().trim_end_matches(['&', ' ']);
        let (name, is_pointer) = name.strip_suffix('*').map_or((name, false), |it| (it, true));
        let mut words = Vec::from_iter(name.split_whitespace());
        let mut take = |word: &str| {
            let ends = [words.len().saturating_sub(1), 0];
            let found = ends.into_iter().find(|at| words.get(*at) == Some(&word));
            found.map(|at| words.remove(at)).is_some() && is_pointer
        };
        let (is_const, is_volatile) = (take("const"), take("volatile"));
        words.retain(|word| !matches!(*word, "struct" | "class" | "union" | "enum"));
        let is_fundamental = words.iter().all(|word| FUNDAMENTAL_WORDS.contains(word));
        if is_fundamental && !words.contains(&"char") {
            // `unsigned long` is `long unsigned int`.
            words.retain(|word| !matches!(*word, "int" | "signed"));
        }
        if is_fundamental {
            words.sort_unstable();
        }
        Self { core: words.concat(), is_fundamental, is_pointer, is_const, is_volatile }
    }

    pub(crate) fn of_descriptor(descriptor: &Value) -> Option<Self> {
        Some(Self::parse(&type_name(descriptor)?))
    }

    /// A pointer to a pointer, a function or a member, whose conversions are not modelled.
    fn is_exotic(&self) -> bool {
        self.core.ends_with(['*', ')']) || self.core.ends_with("::") && self.is_pointer
    }

    fn is_any_pointer(&self) -> bool {
        self.is_pointer || self.is_exotic()
    }
}

/// The type of an exception.
#[derive(Clone, Debug)]
pub struct Thrown {
    pub name: String,
    /// False for a name that the module has no descriptor for, which is taken to be a class.
    pub is_known: bool,
    shape: Shape,
    hierarchy: Hierarchy,
}

impl Thrown {
    /// From its name in C++, perhaps without namespaces, its descriptor's symbol or a class token.
    pub fn named(module: &Module, query: &str) -> Result<Self, String> {
        let query = query.trim();
        let bare = query.strip_prefix('@').unwrap_or(query);
        if bare.is_empty() {
            return Err("the type has no name".into());
        }
        let symbol = Name::named(bare.trim_matches('"'));
        let is_data = module.global(&symbol).is_some_and(|it| it.header().is_none());
        let is_symbol = bare != query || is_data || is_descriptor(&symbol);
        let name = type_name(&Value::Global(symbol)).filter(|_| is_symbol);
        let mut name = name.unwrap_or_else(|| query.to_owned());
        let mut shape = Shape::parse(&name);

        let symbols = module.globals().iter().map(|it| &it.name).filter(|it| is_descriptor(it));
        let names = symbols.filter_map(|symbol| type_name(&Value::Global(symbol.clone())));
        let known: BTreeMap<_, _> = names.map(|it| (Shape::parse(&it).core, it)).collect();
        let mut is_known = is_symbol || shape.is_fundamental || known.contains_key(&shape.core);
        if !is_known {
            let ending = format!("::{}", shape.core);
            match &Vec::from_iter(known.iter().filter(|it| it.0.ends_with(&ending)))[..] {
                [] => is_known = query.parse::<i128>().is_ok() || shape.core == NULL_POINTER,
                [(core, _)] => {
                    name = name.replacen(&shape.core, core, 1);
                    (shape.core, is_known) = ((*core).clone(), true);
                }
                several => {
                    let names = prose::list(several.iter().map(|it| format!("`{}`", it.1)));
                    return Err(format!("`{query}` is the name of several types: {names}"));
                }
            }
        }
        Ok(Self { name, is_known, shape, hierarchy: Hierarchy::of(module) })
    }

    fn is_caught_as(&self, caught: &Shape) -> Match {
        let thrown = &self.shape;
        let is_void = |shape: &Shape| shape.is_pointer && shape.core == "void";
        let loses_qualifier =
            thrown.is_const && !caught.is_const || thrown.is_volatile && !caught.is_volatile;
        if thrown == caught || thrown.core == NULL_POINTER && caught.is_any_pointer() {
            Match::Yes
        } else if caught.core.starts_with('@') || thrown.core.starts_with('@') {
            // Not a name that C++ gives, so the runtime may have rules of its own.
            self.hierarchy.converts(&thrown.core, &caught.core).max(Match::May)
        } else if thrown.is_any_pointer() != caught.is_any_pointer() {
            Match::No
        } else if thrown.is_exotic() || caught.is_exotic() {
            Match::May
        } else if loses_qualifier {
            Match::No
        } else if thrown.core == caught.core || is_void(caught) {
            Match::Yes
        } else if thrown.is_fundamental || caught.is_fundamental || thrown.core == NULL_POINTER {
            Match::No
        } else {
            self.hierarchy.converts(&thrown.core, &caught.core)
        }
    }
}

fn is_descriptor(symbol: &Name) -> bool {
    ["_ZTI", "??_R0"].iter().any(|prefix| symbol.as_str().starts_with(prefix))
}

/// Whether a clause takes the exception, and a sentence on why. `adjectives` are those of
/// Microsoft's ABI, which keeps a pointer's qualifiers out of its descriptor.
pub(crate) fn test(
    thrown: Option<&Thrown>,
    descriptor: &Value,
    adjectives: i128,
) -> (Match, String) {
    if matches!(descriptor, Value::Null | Value::Zero) {
        return (Match::Yes, "It takes every type.".into());
    }
    let Some(thrown) = thrown else {
        return (Match::May, "That depends on the type, and none was chosen.".into());
    };
    let name = &thrown.name;
    let verdict = match (descriptor, Shape::of_descriptor(descriptor)) {
        (Value::Int(token), _) if token.to_string() == *name => Match::Yes,
        (_, None) => Match::May,
        (_, Some(mut caught)) => {
            caught.is_const |= caught.is_pointer && adjectives & 1 != 0;
            caught.is_volatile |= caught.is_pointer && adjectives & 2 != 0;
            if caught == thrown.shape {
                return (Match::Yes, format!("`{name}` is its type."));
            }
            thrown.is_caught_as(&caught)
        }
    };
    let reason = match verdict {
        Match::Yes => format!("`{name}` converts to its type."),
        Match::No => format!("`{name}` does not convert to its type."),
        Match::May => format!("The module does not show whether `{name}` converts to its type."),
    };
    (verdict, reason)
}
