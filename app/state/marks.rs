//! Takes every function's folds, focus and notes along to a new version of the document.
//!
//! A version may be broken, or lack a block only for a moment. So a mark that it cannot vouch for
//! is looked for next time from the last version that could.

use std::collections::BTreeMap;
use std::sync::Arc;

use cfgscope_ir::Name;
use cfgscope_trace::Progress;

use super::Session;
use crate::document::{Document, FunctionId};
use crate::host::Tools;
use crate::view::{Appearance, Follower, Mark, Mode};

/// A session's marks, and all that it takes to carry them on another thread.
pub(super) struct Marks {
    document: Arc<Document>,
    mode: Mode,
    placed: Placed,
    memory: Memory,
}

/// The same, for the new document.
pub(super) struct Carried {
    from: Placed,
    placed: Placed,
    memory: Memory,
}

#[derive(Clone, PartialEq)]
struct Placed {
    shown: Option<Name>,
    /// Each with its function.
    marks: Vec<(Name, Mark)>,
}

#[derive(Clone, Default)]
pub(super) struct Memory {
    /// What a mark is now, unless it has vanished, and where it was last sure.
    origins: Vec<(Option<(Name, Mark)>, Origin)>,
    /// The function that was shown until a version lacked it.
    pub(super) awaited: Option<Name>,
}

#[derive(Clone)]
struct Origin {
    document: Arc<Document>,
    function: Name,
    mark: Mark,
}

/// What a session knows of folds, focus and notes, beyond those that the view shows.
#[derive(Default)]
pub(super) struct KeptMarks {
    /// Those of the other functions.
    pub other_appearances: BTreeMap<Name, Appearance>,
    pub memory: Memory,
    pub has_unsaved_notes: bool,
}

impl Session {
    pub(super) fn marks(&self) -> Marks {
        let (document, mode) = (self.document.clone(), self.view.mode.clone());
        Marks {
            document,
            mode,
            placed: self.placed_marks(),
            memory: self.kept_marks.memory.clone(),
        }
    }

    fn placed_marks(&self) -> Placed {
        let shown = self.view.function.iter().map(|name| (name, &self.view.appearance));
        let appearances = shown.chain(&self.kept_marks.other_appearances);
        let marks = appearances
            .flat_map(|(name, appearance)| appearance.marks().map(move |it| (name.clone(), it)));
        Placed { shown: self.view.function.clone(), marks: marks.collect() }
    }

    /// Whether the user has changed none of the marks while they were carried.
    pub(super) fn can_take(&self, carried: &Carried) -> bool {
        carried.from == self.placed_marks()
    }

    /// The document must be replaced along with this.
    pub(super) fn take_marks(&mut self, Carried { placed, memory, .. }: Carried) {
        if placed.shown != self.view.function {
            self.navigation.bookmarks.put(&self.view);
            self.view.function = placed.shown;
            self.view.step = self.navigation.bookmarks.take(&self.view).unwrap_or(self.view.step);
        }
        self.view.appearance.clear_marks();
        self.kept_marks.other_appearances.clear();
        for (function, mark) in placed.marks {
            if self.view.function.as_ref() == Some(&function) {
                self.view.appearance.add_mark(mark);
            } else {
                self.kept_marks.other_appearances.entry(function).or_default().add_mark(mark);
            }
        }
        self.kept_marks.memory = memory;
        self.navigation.jumps.clear();
    }

    /// Whether the picture is still of an earlier version, whose names may mean other blocks now.
    pub(crate) fn is_drawn_outdated(&self) -> bool {
        self.drawn
            .as_ref()
            .is_some_and(|it| !Arc::ptr_eq(&it.request.prepared.document, &self.document))
    }

    pub(crate) fn has_gone_notes(&self, function: &Name) -> bool {
        let shown =
            Some(&self.view.appearance).filter(|_| self.view.function.as_ref() == Some(function));
        shown
            .or(self.kept_marks.other_appearances.get(function))
            .is_some_and(|appearance| !appearance.gone_notes.is_empty())
    }
}

impl Marks {
    pub(super) fn carry(self, new: &Document, tools: &Tools, progress: &Progress) -> Carried {
        let ((shown, awaited), origins) = (self.shown_in(new), self.origins());
        let (mut marks, mut memory) = (Vec::new(), Memory { origins: Vec::new(), awaited });
        let mut followers = BTreeMap::new();
        for origin in origins.iter().take_while(|_| !progress.is_cancelled()) {
            let Origin { document, function, mark } = origin;
            let ids = pair(document, function, new);
            let (followed, is_sound) = ids.map_or((None, false), |[from, to]| {
                let (follower, is_sound) =
                    followers.entry((Arc::as_ptr(document), from)).or_insert_with(|| {
                        let sides = [(&**document, from), (new, to)];
                        (Follower::new(sides, &self.mode, tools, progress), is_sound(new, to))
                    });
                (follower.follow(mark), *is_sound)
            });
            let is_found = followed.is_some();
            // The notes of a function that is gone are listed with the one that is shown.
            let home = ids.map(|[_, to]| new.function(to).name.clone()).or_else(|| shown.clone());
            let now =
                home.zip(followed.or_else(|| mark.remains(ids.is_none().then_some(function))));
            if !is_sound || (!is_found && now.is_some()) {
                memory.origins.push((now.clone(), origin.clone()));
            }
            marks.extend(now);
        }
        Carried { from: self.placed.clone(), placed: Placed { shown, marks }, memory }
    }

    /// The function to show, and the one to return to if that only stands in for it.
    fn shown_in(&self, new: &Document) -> (Option<Name>, Option<Name>) {
        let (Some(shown), awaited) = (&self.placed.shown, &self.memory.awaited) else {
            return (None, None);
        };
        let name = |id| new.function(id).name.clone();
        if let Some(returned) = awaited.as_ref().and_then(|awaited| named(new, awaited)) {
            return (Some(name(returned)), None);
        }
        match pair(&self.document, shown, new) {
            Some([_, id]) => (Some(name(id)), awaited.clone()),
            None => (
                Some(self.mode.default_function(new).map_or_else(|_| shown.clone(), name)),
                Some(awaited.as_ref().unwrap_or(shown).clone()),
            ),
        }
    }

    /// One for each mark, and then for each that has vanished.
    fn origins(&self) -> Vec<Origin> {
        let mut known = self.memory.origins.clone();
        let origin = |placed: &(Name, Mark)| {
            let position = known.iter().position(|(now, _)| now.as_ref() == Some(placed));
            position.map(|position| known.remove(position).1).unwrap_or_else(|| {
                let (function, mark) = placed.clone();
                Origin { document: self.document.clone(), function, mark }
            })
        };
        let mut origins: Vec<Origin> = self.placed.marks.iter().map(origin).collect();
        origins.extend(known.into_iter().filter(|(now, _)| now.is_none()).map(|(_, it)| it));
        origins
    }
}

fn named(document: &Document, name: &Name) -> Option<FunctionId> {
    document.functions().iter().find(|function| function.name == *name).map(|it| it.id)
}

/// A function in two documents. As in Compare, two lone ones go together whatever their names.
fn pair(old: &Document, name: &Name, new: &Document) -> Option<[FunctionId; 2]> {
    let lone = match (old.functions(), new.functions()) {
        ([_], [only]) => Some(only.id),
        _ => None,
    };
    Some([named(old, name)?, named(new, name).or(lone)?])
}

fn is_sound(document: &Document, id: FunctionId) -> bool {
    document.body(id).is_ok_and(|body| {
        body.errors().next().is_none() && body.source.module.problems().is_empty()
    })
}
