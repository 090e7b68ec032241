//! Finding a symbol by name, and the chain that keeps it alive.

use std::fmt;

use cfgscope_analysis::prose;
use cfgscope_ir::{Name, has_path};

use super::{Follow, ReferenceKind, Symbol, SymbolGraph, SymbolId, SymbolKind};

/// Why a symbol is in the module. It displays as one line for each symbol of the chain, root
/// first, or as a sentence that says that nothing keeps the symbol alive.
pub struct Why<'a> {
    graph: &'a SymbolGraph,
    symbol: SymbolId,
    chain: Vec<ChainLink<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct ChainLink<'a> {
    pub symbol: &'a Symbol,
    /// How the symbol before refers to this one. `None` for the root.
    pub via: Option<ReferenceKind>,
}

impl SymbolGraph {
    /// The symbols that `query` names best: by raw name, with or without `@` and quotes; else by
    /// demangled or qualified name; else by the last parts of one, with or without parameters.
    /// Overloads and the variants of a constructor give several.
    pub fn find(&self, query: &str) -> Vec<SymbolId> {
        let query = query.trim();
        let spelled = Name::from_spelling(query.strip_prefix('@').unwrap_or(query).into());
        let wanted = without_spaces(query);
        let suffix = format!("::{wanted}");
        let ends_like_it = |name: String| name == wanted || name.ends_with(&suffix);
        let tests: [&dyn Fn(&Symbol) -> bool; 5] = [
            &|it| it.name == spelled || it.name.raw() == query,
            &|it| [&it.demangled, &it.short_name].iter().any(|name| without_spaces(name) == wanted),
            &|it| ends_like_it(without_spaces(&it.short_name)),
            &|it| {
                it.parameters().is_some_and(|list| {
                    ends_like_it(without_spaces(&(it.short_name.clone() + list)))
                })
            },
            &|it| has_path(it.name.as_str(), query),
        ];
        let matches = |test: &dyn Fn(&Symbol) -> bool| -> Vec<_> {
            self.symbols.iter().filter(|symbol| test(symbol)).map(|symbol| symbol.id).collect()
        };
        let mut found =
            tests.into_iter().map(matches).find(|found| !found.is_empty()).unwrap_or_default();
        // A HIP host has a variable of each kernel's name.
        found.sort_by_key(|id| self[*id].kind != SymbolKind::Kernel);
        found
    }

    /// A shortest chain from a function that is a root, or from another root if there is none.
    pub fn why(&self, symbol: SymbolId) -> Why<'_> {
        let reach = self.reach(Follow::All);
        let path = reach.path_to(symbol);
        let root =
            reach.wave_of(symbol).map(|_| (path.first().map_or(symbol, |first| first.from), None));
        let links = root.into_iter().chain(path.iter().map(|it| (it.to, Some(it.kind))));
        Why {
            graph: self,
            symbol,
            chain: links.map(|(id, via)| ChainLink { symbol: &self[id], via }).collect(),
        }
    }
}

fn without_spaces(name: &str) -> String {
    name.split_whitespace().collect::<String>().replace("(void)", "()")
}

impl Symbol {
    /// The demangled parameter list, with its brackets.
    pub(super) fn parameters(&self) -> Option<&str> {
        let whole = self.demangled.split(" (.").next()?;
        let list = &whole[..=whole.rfind(')')?];
        let mut depth = 0;
        let start = list.rfind(|c| {
            depth += i32::from(c == ')') - i32::from(c == '(');
            depth == 0
        })?;
        Some(&list[start..]).filter(|_| self.kind != SymbolKind::Variable)
    }

    /// Whether this destructor also frees the object. Itanium's demangles like the others.
    pub fn is_deleting_destructor(&self) -> bool {
        let raw = self.name.as_str();
        raw.starts_with("??_G")
            || raw.starts_with("??_E")
            || (raw.ends_with("D0Ev") && self.demangled.contains('~'))
    }

    /// What the symbol is, where its name may not say, such as `deleting destructor`.
    pub fn role(&self) -> &'static str {
        match self.kind {
            SymbolKind::Function if self.is_deleting_destructor() => "deleting destructor",
            kind => kind.name(),
        }
    }
}

impl<'a> Why<'a> {
    /// Root first, and ending with the symbol. Empty if nothing keeps it alive.
    pub fn chain(&self) -> &[ChainLink<'a>] {
        &self.chain
    }

    /// The whole answer as one sentence, with short names.
    pub fn sentence(&self) -> String {
        let name = |link: &ChainLink<'_>| link.symbol.short_name.clone();
        match &self.chain[..] {
            [] => self.to_string(),
            [root] => {
                format!("{} is a root: its linkage does not let it be discarded.", name(root))
            }
            [root, rest @ ..] => {
                const SHOWN: usize = 12;
                let step = |link: &ChainLink<'_>| {
                    format!("{} {}", link.via.map_or("", ReferenceKind::verb), name(link))
                };
                let mut steps: Vec<_> = rest.iter().take(SHOWN).map(step).collect();
                if rest.len() > SHOWN {
                    steps.push(format!(
                        "leads on for {}",
                        prose::count(rest.len() - SHOWN, "more step")
                    ));
                }
                format!("The root {} {}.", name(root), steps.join(", which "))
            }
        }
    }

    fn fmt_dead(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symbol = &self.graph[self.symbol];
        let what = if symbol.is_defined { "it is not a root" } else { "it is only declared" };
        write!(f, "Nothing keeps {} alive: {what}, and ", symbol.demangled)?;
        let mut users: Vec<_> =
            self.graph.references_to(self.symbol).iter().map(|it| it.from).collect();
        users.dedup();
        users.retain(|user| *user != self.symbol);
        let names = prose::list(users.iter().map(|user| self.graph[*user].demangled.clone()));
        match users.len() {
            0 => f.write_str("nothing else refers to it."),
            1 => write!(f, "only {names} refers to it, which no root reaches either."),
            _ => write!(f, "only {names} refer to it, which no root reaches either."),
        }
    }
}

impl fmt::Display for Why<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.chain.is_empty() {
            return self.fmt_dead(f);
        }
        let verb = |link: &ChainLink<'_>| link.via.map_or("root", ReferenceKind::verb);
        let width = self.chain.iter().map(|link| verb(link).len()).max().unwrap_or(0);
        for link in &self.chain {
            let Symbol { demangled, is_root, is_defined, .. } = link.symbol;
            write!(
                f,
                "{}{:>width$}  {demangled}",
                if link.via.is_some() { "\n" } else { "" },
                verb(link)
            )?;
            let role = link.symbol.role();
            let notes = [
                (role != "function" && !demangled.contains(role)).then_some(role),
                (*is_root && link.via.is_some()).then_some("also a root"),
                (!is_defined).then_some("only declared"),
            ];
            let notes: Vec<_> = notes.into_iter().flatten().collect();
            if !notes.is_empty() {
                write!(f, "  [{}]", notes.join(", "))?;
            }
        }
        Ok(())
    }
}
