//! Which function the user means.

use std::cmp::Reverse;

use cfgscope_ir::{Name, demangle_short, has_path};
use cfgscope_passes::{Activity, Interest, Options, Pass};
use cfgscope_trace::Progress;

use super::{Document, Error, FunctionId, FunctionInfo, Kind, Request};
use crate::host::map_in_parallel;

/// How many names an error suggests.
const SUGGESTIONS: usize = 8;

/// A function with this many blocks is not worth trying a pass on: it is bound to be busy.
const HUGE_BLOCKS: usize = 300;

impl Document {
    /// The function with this raw name, or else this demangled name, with or without its parameters.
    pub(crate) fn find_function(&self, query: &str) -> Result<FunctionId, Error> {
        let bare = query.strip_prefix('@').unwrap_or(query);
        let (unquoted, squeezed) = (Name::from_spelling(bare.into()), squeeze(query));
        let tests: [&dyn Fn(&FunctionInfo) -> bool; 7] = [
            &|function| function.name.raw() == query,
            &|function| {
                function.name == unquoted
                    || function.name.as_str().strip_prefix('\u{1}') == Some(bare)
            },
            &|function| function.demangled.as_deref().is_some_and(|name| squeeze(name) == squeezed),
            &|function| {
                demangle_short(function.name.as_str())
                    .is_some_and(|name| squeeze(&name) == squeezed)
            },
            &|function| function.demangled.as_deref().is_some_and(|name| has_part(name, query)),
            &|function| has_path(function.name.as_str(), query),
            // The name may have been pasted demangled.
            &|function| has_part(&format!(" {}", function.name.as_str()), query),
        ];
        for test in tests {
            match self.functions.iter().filter(|function| test(function)).collect::<Vec<_>>()[..] {
                [] => {}
                [function] => return Ok(function.id),
                // A broken module may define one name twice.
                [first, second, ..] if first.name == second.name => return Ok(first.id),
                ref several => {
                    let heading = format!(
                        "`{query}` could be any of {} functions. Give a raw name:",
                        several.len()
                    );
                    return Err(Error::Absent(heading + &listing(several)));
                }
            }
        }
        Err(Error::Absent(self.explain_absence(query, &unquoted)))
    }

    fn explain_absence(&self, query: &str, name: &Name) -> String {
        if self.kind() != Kind::Log && self.source().module.global(name).is_some() {
            return format!("`{query}` has no body in {}", self.name);
        }
        let mut nearest: Vec<&FunctionInfo> = self.functions.iter().collect();
        nearest.sort_by_cached_key(|function| Reverse(likeness(query, &function.name)));
        let heading = match nearest.len() {
            0 => "",
            1..=SUGGESTIONS => ". It has:",
            _ => ". The nearest are:",
        };
        nearest.truncate(SUGGESTIONS);
        format!("{} has no function `{query}`{heading}{}", self.name, listing(&nearest))
    }

    /// The function in which most happens, for this request.
    pub(crate) fn busiest_function(&self, request: &Request) -> Result<FunctionId, Error> {
        let functions = self.own_functions();
        let suits_default_pass = || match Pass::default().interest() {
            Interest::Tried { promise, .. } => functions.iter().any(|it| promise(&it.outline) > 0),
            Interest::Measured(_) => true,
        };
        let busiest = match (request, functions) {
            (_, [only]) => Some(only.id),
            (Request::Pass(pass, options) | Request::AgainstLlvm(pass, options), _) => {
                self.busiest_in(*pass, options)
            }
            (Request::Changes | Request::Input, _) if self.kind() != Kind::Module => {
                self.most_changed()
            }
            _ if suits_default_pass() => self.busiest_in(Pass::default(), &Options::default()),
            _ => first_best(functions, |function| (function.outline.blocks, size(function))),
        };
        let notes: String =
            self.notes.iter().flat_map(|note| [". ", note.trim_end_matches('.')]).collect();
        busiest.ok_or_else(|| Error::Absent(format!("{} defines no function{notes}", self.name)))
    }

    /// Ranks the functions by their outlines, and then tries the pass on as many of the best as is quick.
    fn busiest_in(&self, pass: Pass, options: &Options) -> Option<FunctionId> {
        let (promise, budget) = match pass.interest() {
            Interest::Measured(activity) => return self.most_active(activity),
            Interest::Tried { promise, bytes } => (promise, bytes),
        };
        let mut ranked: Vec<&FunctionInfo> = self.own_functions().iter().collect();

        ranked
            .sort_by_key(|function| Reverse((promise(&function.outline), function.outline.blocks)));
        let first = *ranked.first()?;
        let mut bytes = 0;
        ranked.retain(|function| {
            bytes += size(function);
            bytes <= budget
        });
        if ranked.is_empty() || (promise(&first.outline) == 0 && first.outline.blocks > HUGE_BLOCKS)
        {
            return Some(first.id);
        }
        let scores = map_in_parallel(&ranked, |function| {
            let trace =
                pass.trace(&self.body(function.id).ok()?.function, options, &Progress::default());
            let changes = trace.steps().iter().filter(|step| step.changes_ir).count();
            Some((changes, trace.steps().len()))
        });
        ranked
            .iter()
            .zip(scores)
            .min_by_key(|(_, score)| Reverse(*score))
            .map(|(function, _)| function.id)
    }

    /// The function that scores highest on a quick measure.
    pub(crate) fn most_active(&self, activity: Activity) -> Option<FunctionId> {
        let module = &self.source().module;
        first_best(&self.functions, |function| {
            module.global(&function.name).map(|global| activity(module, global))
        })
    }

    fn most_changed(&self) -> Option<FunctionId> {
        let scores = map_in_parallel(&self.functions, |function| match self.before() {
            None => self.timeline(function.id).len(),
            Some(before) => {
                let [old, new] = [before, self.source()].map(|source| {
                    let outline =
                        source.module.global(&function.name).and_then(|global| global.outline());
                    outline.map(|outline| {
                        (outline.blocks, &source.module.source()[outline.span.range()])
                    })
                });
                old.zip(new)
                    .map_or(0, |(old, new)| usize::from(old.1 != new.1) + old.0.abs_diff(new.0))
            }
        });
        first_best(&self.functions, |function| (scores[function.id.0], function.outline.blocks))
    }
}

fn first_best<K: Ord>(
    functions: &[FunctionInfo],
    score: impl Fn(&FunctionInfo) -> K,
) -> Option<FunctionId> {
    functions.iter().min_by_key(|function| Reverse(score(function))).map(|function| function.id)
}

fn size(function: &FunctionInfo) -> usize {
    function.outline.span.range().len()
}

/// Demanglers disagree about spaces.
fn squeeze(name: &str) -> String {
    name.split_whitespace().collect()
}

/// Whether `part` is the function's name less a return type or outer scopes, as `take(int)` is of `int Pool::take(int)`.
fn has_part(demangled: &str, part: &str) -> bool {
    !part.is_empty()
        && demangled.match_indices(part).any(|(start, _)| {
            let (before, after) = (&demangled[..start], &demangled[start + part.len()..]);
            let is_whole = after.is_empty() || after.starts_with('(') || part.ends_with(')');
            is_whole && before.ends_with([' ', ':']) && !before.contains('(')
        })
}

/// How much a query is like a symbol's raw or demangled name. More is nearer.
pub(crate) fn likeness(query: &str, name: &Name) -> usize {
    overlap(query, &name.raw())
        .max(overlap(query, &demangle_short(name.as_str()).unwrap_or_default()))
}

/// The share, in thousandths, of the pairs of adjacent letters that two names have in common.
fn overlap(query: &str, name: &str) -> usize {
    let (query, name) = (query.to_lowercase(), name.to_lowercase());
    let shared = query
        .as_bytes()
        .windows(2)
        .filter(|pair| name.as_bytes().windows(2).any(|it| it == *pair))
        .count();
    2000 * shared / (query.len() + name.len()).max(1) + if name.contains(&query) { 1000 } else { 0 }
}

fn listing(functions: &[&FunctionInfo]) -> String {
    let line = |function: &&FunctionInfo| match &function.demangled {
        Some(demangled) => format!("\n    {}  {demangled}", function.name.raw()),
        None => format!("\n    {}", function.name.raw()),
    };
    functions.iter().take(SUGGESTIONS).map(line).collect()
}
