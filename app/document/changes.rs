//! What differs between the two sides of a pair, or along a log.

use cfgscope_ir::{Function, Name};
use cfgscope_passes::compare::{self, Comparison, Strictness};
use cfgscope_passes::{Progress, Trace};

use super::{Body, Content, Document, Error, FunctionId, map_in_parallel};

/// One function on both sides.
pub(crate) enum Compared<'a> {
    Added,
    Removed,
    Both { before: &'a Body, after: &'a Body, comparison: &'a Comparison },
}

impl Compared<'_> {
    fn of<R>(
        sides: [Option<Body>; 2],
        compare: impl FnOnce(&Function, &Function) -> Comparison,
        report: impl FnOnce(&Name, Compared) -> R,
    ) -> Option<R> {
        Some(match &sides {
            [None, None] => return None,
            [None, Some(after)] => report(after.function.name(), Compared::Added),
            [Some(before), None] => report(before.function.name(), Compared::Removed),
            [Some(before), Some(after)] => {
                let comparison = &compare(&before.function, &after.function);
                report(after.function.name(), Compared::Both { before, after, comparison })
            }
        })
    }
}

impl Document {
    /// Compares one function or all. Only what `report` makes of each is kept, since a module's bodies are large.
    pub(crate) fn compare<R: Send>(
        &self,
        only: Option<FunctionId>,
        report: impl Fn(&Name, Compared) -> R + Sync,
    ) -> Vec<R> {
        let reports = match (&self.content, only) {
            (Content::Pair { before, after, strictness }, None) => {
                map_in_parallel(&compare::pair_functions(&before.module, &after.module), |pair| {
                    let sides = [(before, pair.before), (after, pair.after)]
                        .map(|(source, id)| source.body_of(id?));
                    Compared::of(sides, |old, new| pair.compare(old, new, *strictness), &report)
                })
            }
            _ => map_in_parallel(&self.selection(only), |id| {
                let compare =
                    |old: &Function, new: &Function| Comparison::of(old, new, self.strictness());
                Compared::of(self.sides(*id), compare, |_, compared| {
                    report(&self.function(*id).name, compared)
                })
            }),
        };
        reports.into_iter().flatten().collect()
    }

    /// What to call the two sides.
    pub(crate) fn side_titles(&self) -> [String; 2] {
        match &self.content {
            Content::Pair { before, after, .. } if before.name != after.name => {
                [before, after].map(|it| it.name.clone())
            }
            _ => ["Before", "After"].map(String::from),
        }
    }

    /// A step for each side of a pair, or for each state in a log's [`Self::timeline`].
    pub(super) fn trace_changes(
        &self,
        id: FunctionId,
        progress: &Progress,
    ) -> Result<Trace, Error> {
        let trace = if self.log().is_some() {
            let timeline = self.timeline(id);
            let versions = timeline
                .iter()
                .filter_map(|it| Some((it.dump.to_string(), self.version_body(it)?.function)));
            compare::timeline(versions, Strictness::Exact, progress)
        } else {
            let sides = self.side_titles().into_iter().zip(self.sides(id));
            compare::timeline(
                sides.filter_map(|(title, body)| Some((title, body?.function))),
                self.strictness(),
                progress,
            )
        };
        trace.map_or_else(|| Ok(Trace::of(&self.body(id)?.function)), Ok)
    }

    fn strictness(&self) -> Strictness {
        if let Content::Pair { strictness, .. } = self.content {
            strictness
        } else {
            Strictness::Exact
        }
    }
}
