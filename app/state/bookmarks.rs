//! The steps to return to: of traces that were left, and of one that an error has cut short.

use cfgscope_ir::Name;

use crate::view::{Mode, View};

#[derive(Default)]
pub(super) struct Bookmarks(Vec<(Option<Name>, Mode, usize)>);

impl Bookmarks {
    pub(super) fn put(&mut self, view: &View) {
        if view.mode.request().is_some() && view.step > 0 {
            self.take(view);
            self.0.push((view.function.clone(), view.mode.clone(), view.step));
        }
    }

    pub(super) fn take(&mut self, view: &View) -> Option<usize> {
        let is_here = |(function, mode, _): &_| (function, mode) == (&view.function, &view.mode);
        let (.., step) = self.0.remove(self.0.iter().position(is_here)?);
        Some(step)
    }
}
