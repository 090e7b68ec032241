//! What changed between two steps, as one merged picture: to a graph what a unified diff is to text.
//!
//! [`difference`] says what became of each block, and [`graph`] of each edge. [`fitting`] shares
//! those out among panels, which [`panel`] draws and [`sentences`] describes.

mod difference;
mod fitting;
mod folds;
mod graph;
mod lines;
mod panel;
mod patch;
mod sentences;
mod tokens;
mod verdicts;

use std::cell::RefCell;
use std::sync::Arc;

use cfgscope_analysis::Coloring;
use cfgscope_annotations::Subject;
use cfgscope_compare as compare;
use cfgscope_diagram::prose::without_backticks;
use cfgscope_diagram::{Panels, Picture};
use cfgscope_ir::BlockId;
use cfgscope_layout::{Anchor, NodeId};
use kurbo::Size;
use rustc_hash::{FxHashMap, FxHashSet};

use self::difference::Difference;
use self::graph::MergedGraph;
use super::funclets::Funclets;
use super::marks::{Marks, Reserve};
use super::{Options, Scene};
use crate::title::title;

/// What a pull request shows of a picture without shrinking it, and a reader takes in at once.
pub const REVIEW_ROOM: Size = Size::new(900.0, 2000.0);

/// Two steps, options and a room.
pub(super) type Request = (usize, usize, Options, Size);

/// All that the panels of one picture share.
struct Delta<'a> {
    difference: Difference,
    graph: MergedGraph,
    options: &'a Options,
    marks: Marks<'a>,
    funclets: Funclets,
    coloring: Coloring,
    /// `None` if everything is.
    in_focus: Option<FxHashSet<BlockId>>,
    title: String,
    caption: String,
    position: usize,
    /// The order of the nodes, by a panel's edges. Finding it takes most of a layout's time, and a
    /// panel is tried at several sizes.
    orders: RefCell<FxHashMap<Vec<[NodeId; 2]>, Vec<Anchor>>>,
}

impl Scene {
    /// The changes from one step to a later one. They keep to the room's width, and to its height
    /// unless they are too many. Of the options, folds and compactness do not apply.
    pub fn changes(&self, from: usize, to: usize, options: &Options, room: Size) -> Panels {
        let (from, to) = self.stretch(from, to);
        let request = (from, to, options.clone(), room);
        let make = || (request.clone(), self.draw_changes(from, to, options, room));
        self.panels.get(|known| known.0 == request, make).1
    }

    fn draw_changes(&self, from: usize, to: usize, options: &Options, room: Size) -> Panels {
        let (difference, reserve) = (Difference::between(self, from, to), Reserve::default());
        let step = self.trace.step(to);
        let function = &step.function;
        let funclets = Funclets::of(function, function.blocks(), &self.palette);
        // A loop's dump does not say which function it is part of.
        let named = if compare::is_fragment(function) { self.trace.input() } else { function };

        let delta = Delta {
            graph: MergedGraph::of(&difference),
            difference,
            options,
            marks: Marks::new(&options.annotations.marks, &[], &[], &reserve),
            coloring: funclets.tinted(function, Coloring::at(step)),
            funclets,
            in_focus: options.focus.and_then(|focus| focus.blocks_of_both(&self.trace, [from, to])),
            title: title(named.name()),
            caption: self.stretch_title(from, to),
            position: to,
            orders: RefCell::default(),
        };
        delta.fitted(room)
    }

    /// The same changes as the lines of a unified diff. It is empty if there are none.
    pub fn patch(&self, from: usize, to: usize) -> String {
        let (from, to) = self.stretch(from, to);
        Difference::between(self, from, to).patch()
    }

    fn stretch(&self, from: usize, to: usize) -> (usize, usize) {
        let to = to.min(self.trace.last_index());
        (from.min(to), to)
    }

    fn stretch_title(&self, from: usize, to: usize) -> String {
        let [first, last] = [from, to].map(|step| self.trace.step(step).narration().title);
        let title = match self.trace.last_index() {
            1 if from < to => format!("{first} → {last}"),
            steps if from + 1 == to => format!("Step {to} of {steps}: {last}"),
            _ if from == to => last,
            steps if to - from <= 3 => {
                let titles = (from + 1..=to).map(|step| self.trace.step(step).narration().title);
                format!(
                    "Steps {} to {to} of {steps}: {}",
                    from + 1,
                    Vec::from_iter(titles).join(", ")
                )
            }
            steps if (from, to) == (0, steps) => {
                format!("From the input to the last of {steps} steps")
            }
            steps => format!("Steps {} to {to} of {steps}, ending with: {last}", from + 1),
        };
        without_backticks(&title).into_owned()
    }
}

impl Delta<'_> {
    fn is_in_focus(&self, block: BlockId) -> bool {
        self.in_focus.as_ref().is_none_or(|blocks| blocks.contains(&block))
    }

    /// The block that a note belongs to, in either version.
    fn noted(&self, subject: Subject) -> Option<BlockId> {
        subject.block(&self.difference.after).or_else(|| subject.block(&self.difference.before))
    }

    fn page(&self, mut pictures: Vec<Picture>, room: Size) -> Panels {
        let count = pictures.len();
        for (index, picture) in pictures.iter_mut().enumerate().filter(|_| count > 1) {
            picture.diagram.caption = format!("Change {} of {count}", index + 1);
        }
        Panels {
            title: self.title.clone(),
            caption: self.caption.clone(),
            summary: self.summary(),
            theme: self.options.theme,
            room,
            pictures: pictures.into_iter().map(Arc::new).collect(),
        }
    }
}
