//! Exports of at most a given size.

use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_diagram::measure::READABLE_SCALE;
use cfgscope_diagram::{Picture, export as files};
use cfgscope_scene::{Detail, Level, Options, Scene};
use kurbo::Size;

use super::Format;
use super::drawing::{Arrangement, Frames};
use super::export::{ExportError, Exporter};

/// The legend depends on what is drawn, and the room on the legend. This many rounds settle both.
const ROUNDS: usize = 5;
/// The least pixels for a frame of a filmstrip or a side of a pair, with its caption.
const LEAST_FRAME: Size = Size::new(425.0, 400.0);
/// The height of a frame, where only a width is asked for.
const USUAL_HEIGHT: f64 = 900.0;
/// About what a page takes for its margins, title and legend, and a frame for its border and caption.
const AROUND_PAGE: Size = Size::new(46.0, 100.0);
const AROUND_FRAME: Size = Size::new(40.0, 110.0);
const AROUND_TWIN: Size = Size::new(34.0, 48.0);

impl Exporter<'_> {
    pub(super) fn fitted(
        &self,
        steps: &[usize],
        arrangement: Arrangement,
        format: Format,
        limit: Size,
        notes: &mut Vec<String>,
    ) -> Result<Frames, ExportError> {
        let frames = match (arrangement, format) {
            (Arrangement::Single, _) => {
                self.single(limit, notes).map(|it| Frames::new(vec![it], arrangement))
            }
            // A page shows one frame at a time, with its words beside it.
            (_, Format::Html) => {
                let height = if limit.height.is_finite() { limit.height } else { USUAL_HEIGHT };
                let room = Size::new(limit.width, height) - AROUND_PAGE;
                Some(Frames::new(self.pictures(steps, arrangement, room), arrangement))
            }
            _ => self.several(steps, arrangement, limit, notes),
        };
        frames
            .map(|frames| Frames { limit: Some(limit), ..frames })
            .ok_or(ExportError::NoRoom(limit))
    }

    fn single(&self, limit: Size, notes: &mut Vec<String>) -> Option<Arc<Picture>> {
        let step = self.view.step;
        let Some(scene) = self.prepared.scene() else {
            return Some(self.picture(step)).filter(|it| files::svg_within(it, limit).is_some());
        };
        let options = self.options(scene, step);
        let fit =
            |tables| fit(scene, step, Options { tables, ..options.clone() }, self.selection, limit);
        options.tables.then(|| fit(true)).flatten().or_else(|| {
            notes.extend(options.tables.then(|| "The tables do not fit, and are left out.".into()));
            fit(false)
        })
    }

    fn several(
        &self,
        steps: &[usize],
        arrangement: Arrangement,
        limit: Size,
        notes: &mut Vec<String>,
    ) -> Option<Frames> {
        let inner = limit - AROUND_PAGE;
        let has_twins = self.twin().is_some() && arrangement != Arrangement::Pair;
        let least_width = LEAST_FRAME.width * if has_twins { 2.0 } else { 1.0 };
        let most_columns = ((inner.width / least_width) as usize).max(1);
        let most_rows = ((inner.height / LEAST_FRAME.height) as usize).max(1);
        let (count, columns) = match arrangement {
            Arrangement::Film => (steps.len(), 1),
            Arrangement::Pair => (2, most_columns.min(2)),
            _ => {
                let count = steps.len().min(most_columns.saturating_mul(most_rows).max(2));
                (count, count.div_ceil(most_rows).min(most_columns))
            }
        };
        if count < steps.len() {
            notes.push(format!("There is room for {count} of the {} frames.", steps.len()));
        }
        let steps =
            Vec::from_iter((0..count).map(|at| steps[at * (steps.len() - 1) / (count - 1).max(1)]));
        let (rows, laid_out) = match arrangement {
            Arrangement::Film => (1, arrangement),
            _ => (count.div_ceil(columns), Arrangement::Strip(Some(columns))),
        };
        let shared = |size: Size| Size::new(size.width / columns as f64, size.height / rows as f64);
        let mut room = shared(inner) - AROUND_FRAME;
        if !room.height.is_finite() {
            room.height = if arrangement == Arrangement::Pair { 2.0 } else { 1.0 } * USUAL_HEIGHT;
        }
        (0..ROUNDS).find_map(|_| {
            let frames = Frames::new(self.pictures(&steps, arrangement, room), laid_out);
            let excess =
                (files::size_of(&frames.natural_svg()) * READABLE_SCALE - limit).max(Size::ZERO);
            room -= shared(excess * 1.5).ceil();
            (excess == Size::ZERO).then_some(frames)
        })
    }

    /// Each in this room, with no tables.
    fn pictures(&self, steps: &[usize], arrangement: Arrangement, room: Size) -> Vec<Arc<Picture>> {
        let has_twins = self.twin().is_some() && arrangement != Arrangement::Pair;
        let halved = Size::new(room.width / 2.0, room.height) - AROUND_TWIN;
        let room = if has_twins { halved } else { room }.max(Size::new(1.0, 1.0)).into();
        if self.prepared.scene().is_none() {
            return steps.iter().map(|&step| self.picture(step)).collect();
        }
        let bare = |options| Options { tables: false, ..options };
        let Some(sides) = self.sides(steps[0]).filter(|_| arrangement == Arrangement::Pair) else {
            return self.frames(|scene| {
                let frames = steps.iter().map(|&step| (step, bare(self.options(scene, step))));
                scene.following(&Vec::from_iter(frames), room)
            });
        };
        // The sides of one run show the same blocks.
        let runs = sides.chunk_by(|a, b| std::ptr::eq(a.0, b.0));
        runs.flat_map(|sides| {
            let scene = sides[0].0;
            let pictures = Vec::from_iter(
                sides.iter().map(|(_, step, options)| (*step, bare(options.clone()))),
            );
            let (step, options) = &pictures[pictures.len() - 1];
            let detail = scene.fit(&pictures, room, &scene.subject_blocks(*step, options));
            let draw = move |(step, options)| {
                scene.still(step, &Options { detail: detail.clone(), ..options })
            };
            pictures.into_iter().map(draw)
        })
        .collect()
    }
}

fn fit(
    scene: &Scene,
    step: usize,
    options: Options,
    selection: Option<Subject>,
    limit: Size,
) -> Option<Arc<Picture>> {
    let function = &scene.trace().step(step).function;
    let mut subjects = scene.subject_blocks(step, &options);
    if let Some(selected) = selection.and_then(|it| it.block(function)) {
        subjects.retain(|&block| block != selected);
        subjects.insert(0, selected);
    }
    let draw = |detail| scene.still(step, &Options { detail, ..options.clone() });
    let mut room = files::room_within(&draw(Detail::at(Level::Outline)), limit);
    // Tables that take most of the page would leave a graph that says nothing.
    if options.tables && room.height < limit.height / 3.0 {
        return None;
    }
    (0..ROUNDS).find_map(|_| {
        let picture = draw(scene.fit(&[(step, options.clone())], room.into(), &subjects));
        room.height = room.height.min(files::room_within(&picture, limit).height);
        files::svg_within(&picture, limit).map(|_| picture)
    })
}
