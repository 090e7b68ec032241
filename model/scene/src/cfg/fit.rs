//! The search for the most detail that can be read in a given room.
//!
//! It tries every block at each level, and then the outline: the subjects are drawn as fully as
//! the room allows, and parts are opened one by one for as long as the picture still fits.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cfgscope_analysis::{PartId, PartKind, Parts};
use cfgscope_annotations::{Mask, Subject, Tone};
use cfgscope_diagram::Diagram;
use cfgscope_diagram::measure::{self, PICTURE_MARGINS};
use cfgscope_ir::BlockId;
use rustc_hash::FxHashSet;

use super::episode::Episode;
use super::{Changes, Detail, Level, Options, Room, Scene};

/// The limits are for a room of this many pixels, and grow with a larger one.
const SCREEN: f64 = 1.2e6;
/// More blocks than this are easier to read as an outline, even where they would fit.
const BLOCK_LIMIT: usize = 48;
/// In a function with more blocks than this, plain handlers and cleanups stay closed.
const SMALL_FUNCTION: usize = 32;
/// An outline with more nodes or edges than this cannot be taken in at a glance.
const NODE_LIMIT: usize = 36;
const EDGE_LIMIT: usize = 50;
const SUBJECT_LIMIT: usize = 24;
const OPENING_LIMIT: usize = 48;

/// The levels of the main subject and of the others, in order of preference.
const SUBJECT_LEVELS: [[Level; 2]; 5] = [
    [Level::Code, Level::Code],
    [Level::Code, Level::Compact],
    [Level::Compact, Level::Compact],
    [Level::Code, Level::Summary],
    [Level::Compact, Level::Summary],
];

/// What a search was asked, and what it found.
pub(super) type KnownFit = ((Level, Vec<(usize, Options)>, Room, Vec<BlockId>), Detail);

struct Search<'a> {
    scene: &'a Scene,
    pictures: &'a [(usize, Options)],
    outlines: Vec<Arc<Parts>>,
    room: Room,
    least_scale: fn(&Diagram) -> f64,
    subjects: &'a [BlockId],
}

impl Scene {
    /// One choice of detail for the pictures of these steps with these options, at which each fits
    /// the room at no less than [`measure::READABLE_SCALE`]. If there is none, the least detail.
    /// The most important subject comes first.
    pub fn fit(&self, pictures: &[(usize, Options)], room: Room, subjects: &[BlockId]) -> Detail {
        let search = Search::new(self, pictures, room, subjects);
        search.every_block().unwrap_or_else(|| search.outline())
    }

    /// The same for graphs with no page around them, whose least scale is
    /// [their own](Diagram::readable_scale).
    pub fn fit_bare(
        &self,
        pictures: &[(usize, Options)],
        room: Room,
        subjects: &[BlockId],
    ) -> Detail {
        self.fit_bare_up_to(Level::Code, pictures, room, subjects)
    }

    /// The same, but an outline however small the function is.
    pub fn fit_outline(
        &self,
        pictures: &[(usize, Options)],
        room: Room,
        subjects: &[BlockId],
    ) -> Detail {
        self.fit_bare_up_to(Level::Outline, pictures, room, subjects)
    }

    /// A window asks again at each click, so the last few answers are kept.
    fn fit_bare_up_to(
        &self,
        level: Level,
        pictures: &[(usize, Options)],
        room: Room,
        subjects: &[BlockId],
    ) -> Detail {
        let question = (level, pictures.to_vec(), room, subjects.to_vec());
        let answer = || {
            let search = Search {
                least_scale: Diagram::readable_scale,
                ..Search::new(self, pictures, room, subjects)
            };
            let blocks = (level > Level::Outline).then(|| search.every_block()).flatten();
            Arc::new((question.clone(), blocks.unwrap_or_else(|| search.outline())))
        };
        self.fits.get(|known| known.0 == question, answer).1.clone()
    }

    /// The blocks that a picture is about: what its step tells of and changes, then its focus,
    /// findings and notes. Some may be blocks that the step has removed.
    pub fn subject_blocks(&self, step: usize, options: &Options) -> Vec<BlockId> {
        let step = step.min(self.trace.last_index());
        let function = &self.trace.step(step).function;
        let marks = options.annotations.marks.iter().filter(|mark| mark.tone >= Tone::Focus);
        let marked = (options.callouts.iter().map(|callout| callout.subject))
            .chain(marks.map(|mark| mark.subject));
        let blocks = |subjects: Vec<Subject>| {
            let ends = |subject| match subject {
                Subject::Edge(edge) => [Some(edge.from), function.target(edge)],
                _ => [subject.block(function), None],
            };
            Vec::from_iter(subjects.into_iter().take(2 * SUBJECT_LIMIT).flat_map(ends).flatten())
        };
        let is_told = !matches!(options.changes, Changes::Until(_));
        let mut all = blocks(if is_told { self.trace.step(step).subjects() } else { Vec::new() });
        if self.has_masks() {
            let marks = self.trace.step(step).facts().marks.into_iter();
            let occupied = marks.filter(|mark| mark.mask.is_some_and(Mask::is_occupied));
            all.extend(blocks(occupied.map(|mark| mark.subject).collect()));
        }
        all.extend(self.changed_at(step, options.changes));
        // The steps of one edit have the same subjects, so that little comes and goes between them.
        let steps = Episode::at(&self.trace, step).map(|episode| episode.steps());
        if let Some(steps) =
            steps.filter(|it| options.changes == Changes::Step && it.contains(&step))
        {
            let edited =
                self.changed_at(*steps.end(), Changes::Since(steps.start().saturating_sub(1)));
            all.extend(
                Some(edited).filter(|it| it.len() <= SUBJECT_LIMIT / 2).into_iter().flatten(),
            );
        }
        all.extend(options.focus.map(|focus| focus.block));
        all.extend(blocks(marked.collect()));
        let mut seen = FxHashSet::default();
        all.retain(|&block| seen.insert(block));
        all
    }
}

impl<'a> Search<'a> {
    fn new(
        scene: &'a Scene,
        pictures: &'a [(usize, Options)],
        room: Room,
        subjects: &'a [BlockId],
    ) -> Self {
        let outlines = pictures.iter().map(|(step, _)| scene.parts(*step)).collect();
        Self { scene, pictures, outlines, room, least_scale: |_| measure::READABLE_SCALE, subjects }
    }

    fn scaled(&self, limit: usize) -> usize {
        let height = self.room.height.unwrap_or(2 * self.room.width);
        (limit as f64 * (f64::from(self.room.width) * f64::from(height) / SCREEN).max(1.0)) as usize
    }

    fn options(&self, detail: &Detail) -> impl Iterator<Item = (usize, Options)> {
        let with_detail = |options: &Options| Options { detail: detail.clone(), ..options.clone() };
        self.pictures.iter().map(move |(step, options)| (*step, with_detail(options)))
    }

    /// The most nodes and the most edges in any picture, if they all fit.
    fn measure(&self, detail: &Detail) -> Option<[usize; 2]> {
        self.options(detail).try_fold([0, 0], |[nodes, edges], (step, options)| {
            let diagram = self.scene.anchored_diagram(step, &options);
            let size = match &diagram.packing {
                Some(packing) => packing.size(&diagram.graph())? + PICTURE_MARGINS,
                None => self.scene.picture(step, &options).bounds().size(),
            };
            let counts = [nodes.max(diagram.nodes.len()), edges.max(diagram.edges.len())];
            let (least, room) = (size * (self.least_scale)(&diagram), self.room.size());
            (least.width <= room.width && least.height <= room.height).then_some(counts)
        })
    }

    fn fits(&self, detail: &Detail) -> bool {
        self.measure(detail).is_some()
    }

    fn every_block(&self) -> Option<Detail> {
        let is_few = |(step, options): &(usize, Options)| {
            let is_whole = options.focus.is_none() && options.folds.is_empty();
            let function = &self.scene.trace.step(*step).function;
            let drawn = || self.scene.anchored_diagram(*step, options).nodes.len();
            (if is_whole { function.block_count() } else { drawn() }) <= self.scaled(BLOCK_LIMIT)
        };
        if !self.pictures.iter().all(is_few) {
            return None;
        }
        // Handlers that wrap into other columns are lost without the outline's boxes.
        let has_catches = self.outlines.iter().any(|parts| {
            parts.all().iter().any(|part| part.kind == PartKind::Catch)
                && parts.blocks(0).len() > SMALL_FUNCTION / 2
        });
        let rooms = [None, Some(self.room)].into_iter().take(if has_catches { 1 } else { 2 });
        let mut details =
            [Level::Code, Level::Compact, Level::Summary].into_iter().flat_map(|level| {
                let opens = level < Level::Code && !self.scene.has_masks();
                let subjects = self.subjects.iter().filter(move |_| opens);
                let shown = BTreeMap::from_iter(subjects.map(|&block| (block, Level::Code)));
                rooms.clone().map(move |room| Detail {
                    shown: shown.clone(),
                    room,
                    ..Detail::at(level)
                })
            });
        details.find(|detail| self.fits(detail))
    }

    fn outline(&self) -> Detail {
        let closed = Detail { room: Some(self.room), ..Detail::at(Level::Outline) };
        let roots = self.outlines.iter().filter_map(|parts| Some(parts.all().first()?.id));
        let opens = [roots.collect(), BTreeSet::new()];
        let choices = self.subject_choices();
        // The main subject's code matters more than the outline around it, and that more than the
        // other subjects.
        let main = |shown: &BTreeMap<BlockId, Level>| {
            Some(shown.get(self.subjects.first()?)?.min(&Level::Compact).to_owned())
        };
        let mut starts = choices.chunk_by(|a, b| main(a) == main(b)).flat_map(|choices| {
            opens.iter().flat_map(move |open| choices.iter().map(move |shown| (open, shown)))
        });
        let start = starts.find_map(|(open, shown)| {
            let detail = Detail { open: open.clone(), shown: shown.clone(), ..closed.clone() };
            self.fits(&detail).then_some(detail)
        });
        start.map_or(closed, |start| self.with_code(self.opened(start)))
    }

    /// Ever less of the subjects, and at last nothing.
    fn subject_choices(&self) -> Vec<BTreeMap<BlockId, Level>> {
        let halved = |&count: &usize| (count > 1).then_some(count / 2);
        let counts = std::iter::successors(Some(self.subjects.len().min(SUBJECT_LIMIT)), halved);
        let levels =
            if self.scene.has_masks() { &[[Level::Summary; 2]][..] } else { &SUBJECT_LEVELS };
        let ways = counts.flat_map(|count| levels.iter().map(move |&levels| (count, levels)));
        let last = [(1, [Level::Summary; 2]), (0, [Level::Summary; 2])];
        let mut choices = Vec::from_iter(ways.chain(last).map(|(count, [main, other])| {
            let levels = [main].into_iter().chain(std::iter::repeat(other));
            BTreeMap::from_iter(self.subjects.iter().copied().take(count).zip(levels))
        }));
        choices.dedup();
        choices
    }

    fn opened(&self, mut detail: Detail) -> Detail {
        let mut tried = BTreeSet::new();
        while tried.len() < OPENING_LIMIT {
            let candidates = self.outlines.iter().flat_map(|parts| {
                let is_new = |part: &usize| !tried.contains(&parts[*part].id);
                let closed = detail.closed_parts(parts).into_iter().filter(is_new);
                Vec::from_iter(closed.filter_map(|part| claim(parts, part, &detail)))
            });
            let Some(Claim { part, holds_subject, .. }) = candidates.max() else { break };
            tried.insert(part);
            detail.open.insert(part);
            let slack = if holds_subject { detail.shown.len() } else { 0 };
            let is_clear = |[nodes, edges]: [usize; 2]| {
                nodes <= self.scaled(NODE_LIMIT) + slack
                    && edges <= self.scaled(EDGE_LIMIT) + 2 * slack
            };
            if !self.measure(&detail).is_some_and(is_clear) {
                detail.open.remove(&part);
            }
        }
        detail
    }

    /// Once everything is open, room that is left goes to the code.
    fn with_code(&self, detail: Detail) -> Detail {
        if self.outlines.iter().any(|parts| !detail.closed_parts(parts).is_empty()) {
            return detail;
        }
        let at = |level: Level| {
            let functions = self.pictures.iter().map(|it| &self.scene.trace.step(it.0).function);
            let blocks = functions.flat_map(|function| function.block_ids());
            let mut fuller = detail.clone();
            fuller.shown.extend(blocks.map(|block| (block, level.max(detail.level_of(block)))));
            fuller
        };
        let fuller = [Level::Code, Level::Compact].into_iter().map(at).find(|it| self.fits(it));
        fuller.unwrap_or(detail)
    }
}

/// Why a part should be opened. The greatest claim is met first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    holds_subject: bool,
    holds_catch: bool,
    is_ordinary: bool,
    size: usize,
    part: PartId,
}

fn claim(parts: &Parts, part: usize, detail: &Detail) -> Option<Claim> {
    let (blocks, kind) = (parts.blocks(part), parts[part].kind);
    let claim = Claim {
        holds_subject: blocks.iter().any(|block| detail.shown.contains_key(block)),
        holds_catch: kind != PartKind::Cleanups
            && parts.catches(blocks).count() > usize::from(kind == PartKind::Catch),
        is_ordinary: !matches!(kind, PartKind::Catch | PartKind::Cleanups),
        size: blocks.len(),
        part: parts[part].id,
    };
    let all = parts.blocks(0);
    // Beside try regions, the single blocks of a lesser part would only distract.
    let is_lesser = || blocks.len() * 4 < all.len() && parts.catches(all).next().is_some();
    let is_wanted = claim.holds_subject || claim.holds_catch || all.len() <= SMALL_FUNCTION;
    (is_wanted || (claim.is_ordinary && !is_lesser())).then_some(claim)
}
