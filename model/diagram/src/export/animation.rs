//! A looping SVG with no script. Each look of each thing is written once, and SMIL moves and fades it.

use std::borrow::Borrow;
use std::collections::BTreeMap;

use kurbo::{BezPath, Point, Rect, Size, Vec2};

use super::markup::{Markup, PathData};
use super::page::{Area, GAP, MARGIN};
use super::still::{PAGE_WIDTH, content_width};
use super::timing::{HOLD, MOVE, Timing};
use super::writer::{Writer, dash_offset};
use crate::legend::legend;
use crate::paint::{Canvas, MaskChange, Pair, Pairing, Pen, Period, part_way};
use crate::{Item, Picture, Stroke, curve};

/// Plays the frames in a loop, also inside an `<img>`. A viewer that cannot animate shows the first.
pub fn animation(frames: &[impl Borrow<Picture>]) -> String {
    let frames: Vec<&Picture> = frames.iter().map(Borrow::borrow).collect();
    film(&frames, Captions::Drawn)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Captions {
    Drawn,
    Omitted,
}

pub(super) fn film(frames: &[&Picture], captions: Captions) -> String {
    let width = frames
        .iter()
        .map(|frame| content_width(frame))
        .fold(PAGE_WIDTH.max(stage(frames).width()), f64::max);
    let title = frames.first().map_or("", |frame| &frame.diagram.title);
    let out = Writer::new(frames.first().map(|frame| frame.theme).unwrap_or_default());
    let mut film = Film { out, frames, timing: Timing::of(frames) };
    let mut area = Area { origin: Point::new(MARGIN, MARGIN - 6.0), width };
    if captions == Captions::Drawn {
        area = area.below(film.out.title(area, title));
        area = area.below(film.slides(|out, frame| out.caption(area, &frame.diagram)) + GAP);
    }
    area = area.below(film.graph(area) + GAP);
    area = area.below(film.slides(|out, frame| out.tables(area, &frame.diagram.tables)));
    area = area.below(film.out.legend(area, &legend(frames)));
    film.out.document(title, Size::new(width + 2.0 * MARGIN, area.origin.y + MARGIN - 6.0))
}

/// What all the frames cover between them.
pub(super) fn stage(frames: &[&Picture]) -> Rect {
    frames
        .iter()
        .map(|frame| frame.bounds())
        .reduce(|all, bounds| all.union(bounds))
        .unwrap_or_default()
}

struct Film<'a> {
    out: Writer,
    frames: &'a [&'a Picture],
    timing: Timing,
}

/// Something that moves as a whole: its place in each frame, and its SVG from that place's corner.
#[derive(Clone)]
struct Sprite {
    places: Vec<Option<Rect>>,
    looks: Looks<String>,
    /// By frame, when it takes on that frame's look, if its mask decides that.
    cues: Vec<Option<Period>>,
}

/// An edge through all the frames.
struct Strand<'a> {
    paths: Vec<Option<&'a BezPath>>,
    halos: Looks<Stroke>,
    strokes: Looks<Stroke>,
    first_target: Item,
    /// Whether it ever goes to another target, and so passes over the nodes.
    swings: bool,
}

/// Each look that something has, with the frames in which it has it.
#[derive(Clone)]
struct Looks<T>(Vec<(T, Vec<bool>)>);

impl<T: PartialEq> Looks<T> {
    fn show(&mut self, look: T, frame: usize, frame_count: usize) {
        let index = self.0.iter().rposition(|(known, _)| *known == look).unwrap_or_else(|| {
            self.0.push((look, vec![false; frame_count]));
            self.0.len() - 1
        });
        self.0[index].1[frame] = true;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Cluster(usize),
    /// With the frame that it arrived in: a node that cannot slide to its place arrives there anew.
    Node(Item, usize),
    Arrowhead(Item),
    Label(Item),
}

impl<'a> Film<'a> {
    /// Writes a part that is replaced from frame to frame, and gives its greatest height.
    fn slides(&mut self, write: impl Fn(&mut Writer, &Picture) -> f64) -> f64 {
        let (mut looks, mut height) = (Looks(Vec::new()), 0.0_f64);
        for (index, frame) in self.frames.iter().enumerate() {
            let mut slide = Writer::new(self.out.theme);
            height = height.max(write(&mut slide, frame));
            looks.show(slide.text, index, self.frames.len());
        }
        for (text, shown) in looks.0.iter().filter(|(text, _)| !text.is_empty()) {
            // Two texts at once would be unreadable, so these change at a stroke, as the movement starts.
            write!(self.out, r#"<g opacity="{}">"#, u8::from(shown[0]));
            self.timing.animate(&mut self.out, "opacity", &opacities(shown), |_| Period(0.0, 0.02));
            writeln!(self.out, "\n{text}</g>");
        }
        height
    }

    fn graph(&mut self, area: Area) -> f64 {
        let bounds = stage(self.frames);
        let offset = area.offset_for(bounds);
        let sprites = self.sprites(offset);
        let (swinging, lying) = self.strands().into_values().partition(|strand| strand.swings);
        write!(self.out, "<g>");
        self.timing.hide_rewind(&mut self.out);
        sprites
            .iter()
            .filter(|it| matches!(it.0, Part::Cluster(_)))
            .for_each(|it| self.sprite(it.1));
        self.edges(lying, offset);
        sprites.iter().filter(|it| matches!(it.0, Part::Node(..))).for_each(|it| self.sprite(it.1));
        self.edges(swinging, offset);
        let is_trimming = |part: &Part| matches!(part, Part::Arrowhead(_) | Part::Label(_));
        sprites.iter().filter(|it| is_trimming(it.0)).for_each(|it| self.sprite(it.1));
        self.tokens(offset);
        writeln!(self.out, "</g>");
        bounds.height().ceil()
    }

    fn sprites(&self, offset: Vec2) -> BTreeMap<Part, Sprite> {
        let count = self.frames.len();
        let blank =
            Sprite { places: vec![None; count], looks: Looks(Vec::new()), cues: vec![None; count] };
        let (mut sprites, mut arrivals) = (BTreeMap::new(), Vec::new());
        for (index, frame) in self.frames.iter().enumerate() {
            let earlier = std::mem::replace(&mut arrivals, vec![index; frame.nodes.items.len()]);
            let mut cues = Vec::new();
            if let Some(before) = index.checked_sub(1) {
                for &pair in &Pairing::between(self.frames[before], frame).nodes.all {
                    if let Pair::Staying(from, to) = pair {
                        arrivals[to] = earlier[from];
                        let (old, new) =
                            (&self.frames[before].diagram.nodes[from], &frame.diagram.nodes[to]);
                        let change = MaskChange::between([old.mask, new.mask], 0.0);
                        cues.extend(
                            change.map(|it| (Part::Node(new.item, arrivals[to]), it.period())),
                        );
                    }
                }
            }
            for_each_part(frame, &arrivals, |part, place, draw| {
                let corner = place.origin().to_vec2();
                let mut look = Writer { offset: -corner, ..Writer::new(frame.theme) };
                look.draw(draw);
                let sprite = sprites.entry(part).or_insert_with(|| blank.clone());
                sprite.places[index] = Some(place + offset);
                sprite.looks.show(look.text, index, count);
            });
            for (part, cue) in cues {
                sprites.entry(part).and_modify(|sprite| sprite.cues[index] = Some(cue));
            }
        }
        sprites
    }

    fn sprite(&mut self, sprite: &Sprite) {
        let places =
            Vec::from_iter(filled(&sprite.places).iter().map(|it| it.with_size(Size::ZERO)));
        let spell = |place: &Rect| place.origin().spelled();
        write!(self.out, r#"<g transform="translate({})">"#, spell(&places[0]));
        self.timing.slide(
            &mut self.out,
            "transform",
            &places,
            |a, b, it| part_way(*a, *b, it),
            spell,
        );
        let sizes = Vec::from_iter(sprite.places.iter().map(|place| Some(place.as_ref()?.size())));
        for (text, shown) in &sprite.looks.0 {
            self.fading(shown, &sizes, &sprite.cues, |film| write!(film.out, "{text}"));
        }
        writeln!(self.out, "</g>");
    }

    /// One look of something that has these sizes, in the frames that have it at all.
    fn fading(
        &mut self,
        shown: &[bool],
        sizes: &[Option<Size>],
        cues: &[Option<Period>],
        content: impl FnOnce(&mut Self),
    ) {
        if shown.iter().all(|&it| it) {
            return content(self);
        }
        write!(self.out, r#"<g opacity="{}">"#, u8::from(shown[0]));
        let timing = &self.timing;
        timing.animate(&mut self.out, "opacity", &opacities(shown), |frame| {
            let (schedule, next) = (timing.after(frame), (frame + 1) % shown.len());
            // One look comes before the other goes, so that nothing shows through the two.
            let half = |period: Period| period.halves()[usize::from(shown[frame])];
            match (sizes[frame], sizes[next]) {
                (Some(old), Some(new)) if old == new => {
                    half(cues.get(next).copied().flatten().unwrap_or(schedule.slide))
                }
                // Each look is seen only while its place is at least as large.
                (Some(old), Some(new)) if old.max(new) == old => half(schedule.leave),
                (Some(old), Some(new)) if old.max(new) == new => half(schedule.arrive),
                (Some(_), Some(_)) if schedule.leave == schedule.arrive => half(schedule.slide),
                _ if shown[frame] => schedule.leave,
                _ => schedule.arrive,
            }
        });
        content(self);
        write!(self.out, "</g>");
    }

    fn strands(&self) -> BTreeMap<Item, Strand<'a>> {
        let (count, mut strands) = (self.frames.len(), BTreeMap::new());
        for (index, &frame) in self.frames.iter().enumerate() {
            for (position, (&item, route)) in
                frame.edges.items.iter().zip(&frame.layout.edges).enumerate()
            {
                let (pen, target) = (Pen::of(frame, position), frame.target_of(position));
                let strand = strands.entry(item).or_insert_with(|| Strand {
                    paths: vec![None; count],
                    halos: Looks(Vec::new()),
                    strokes: Looks(Vec::new()),
                    first_target: target,
                    swings: false,
                });
                strand.paths[index] = Some(&route.path);
                strand.swings |= target != strand.first_target;
                strand.strokes.show(pen.stroke, index, count);
                if pen.halo.a > 0 {
                    strand.halos.show(pen.halo_stroke(), index, count);
                }
            }
        }
        strands
    }

    fn edges(&mut self, strands: Vec<Strand<'_>>, offset: Vec2) {
        strands.iter().for_each(|strand| self.strokes(&strand.paths, &strand.halos, offset));
        strands.iter().for_each(|strand| self.strokes(&strand.paths, &strand.strokes, offset));
    }

    fn strokes(&mut self, paths: &[Option<&BezPath>], looks: &Looks<Stroke>, offset: Vec2) {
        if looks.0.is_empty() {
            return;
        }
        let sizes = Vec::from_iter(paths.iter().map(|path| path.map(|_| Size::ZERO)));
        let paths = interpolable(filled(paths).into_iter().copied().collect());
        let data = |path: &BezPath| PathData(path, offset).spelled();
        for (stroke, shown) in &looks.0 {
            self.fading(shown, &sizes, &[], |Film { out, timing, .. }| {
                write!(out, r#"<path d="{}" fill="none"{}"#, data(&paths[0]), stroke.spelled());
                if let Some(dash) = stroke.dash {
                    let phase = |path: &BezPath| dash_offset(path, dash).spelled();
                    write!(out, r#" stroke-dashoffset="{}">"#, phase(&paths[0]));
                    timing.slide(out, "stroke-dashoffset", &paths, curve::morph, phase);
                } else {
                    write!(out, ">");
                }
                timing.slide(out, "d", &paths, curve::morph, data);
                writeln!(out, "</path>");
            });
        }
    }

    fn tokens(&mut self, offset: Vec2) {
        let duration = self.timing.duration();
        for (index, frame) in self.frames.iter().enumerate().skip(1) {
            let arrival = index as f64 * (HOLD + MOVE);
            let times =
                format!("0;{:.5};{:.5};1", (arrival - MOVE) / duration, (arrival - 0.1) / duration);
            let timing =
                format!(r#"dur="{duration:.1}s" repeatCount="indefinite" keyTimes="{times}""#);
            for (edge, route) in frame.diagram.edges.iter().zip(&frame.layout.edges) {
                let Some(ink) = edge.token else { continue };
                let path = PathData(&route.path, offset).spelled();
                write!(
                    self.out,
                    r#"<g opacity="0"><animate attributeName="opacity" calcMode="discrete" "#
                );
                write!(self.out, r#"values="0;1;0;0" {timing}/>"#);
                write!(
                    self.out,
                    r#"<animateMotion path="{path}" calcMode="linear" keyPoints="0;0;1;1" {timing}/>"#
                );
                self.out.draw(|it| it.token_head(Point::ZERO, frame.theme.ink(ink), edge.mask));
                writeln!(self.out, "</g>");
            }
        }
    }
}

/// Visits everything in a picture but its edges' strokes, with its place and a way to draw it.
fn for_each_part<'a>(
    picture: &'a Picture,
    arrivals: &[usize],
    mut visit: impl FnMut(Part, Rect, &dyn Fn(&mut Canvas<'a>)),
) {
    let at = |point: Point| Rect::from_points(point, point);
    let clusters = &picture.diagram.clusters;
    for (index, &rect) in picture.layout.clusters.iter().enumerate() {
        visit(Part::Cluster(index), at(rect.origin()), &|canvas| {
            canvas.cluster(clusters, index, rect)
        });
    }
    for ((node, rect), &arrival) in picture.placed_nodes().zip(arrivals) {
        visit(Part::Node(node.item, arrival), rect, &|canvas| canvas.still_node(node, rect));
    }
    for (index, (edge, route)) in
        picture.diagram.edges.iter().zip(&picture.layout.edges).enumerate()
    {
        let (pen, tip) = (Pen::of(picture, index), curve::end(&route.path).unwrap_or_default());
        visit(Part::Arrowhead(edge.item), at(tip), &|canvas| canvas.arrowhead(&route.path, pen));
        if !edge.chips.is_empty() || edge.mask.is_some() {
            visit(Part::Label(edge.item), at(route.label.origin()), &|canvas| {
                canvas.edge_label(route.label, &edge.chips);
                edge.mask
                    .into_iter()
                    .for_each(|it| canvas.edge_mask(route.label, &edge.chips, it.into()));
            });
        }
    }
}

fn opacities(shown: &[bool]) -> Vec<u8> {
    shown.iter().map(|&it| u8::from(it)).collect()
}

/// Gives each frame without a value the one before it, or failing that the first.
fn filled<T>(values: &[Option<T>]) -> Vec<&T> {
    let mut current = values.iter().flatten().next();
    let carry = values.iter().filter_map(|value| {
        current = value.as_ref().or(current);
        current
    });
    carry.collect()
}

/// Paths that all have the same commands, as SMIL needs in order to morph one into the next.
fn interpolable(paths: Vec<&BezPath>) -> Vec<BezPath> {
    let commands = |path: &BezPath| {
        path.iter().map(|element| std::mem::discriminant(&element)).collect::<Vec<_>>()
    };
    if paths.windows(2).all(|pair| commands(pair[0]) == commands(pair[1])) {
        return paths.into_iter().cloned().collect();
    }
    let count = paths.iter().map(|path| path.segments().count()).max().unwrap_or(0);
    paths.into_iter().map(|path| curve::from_cubics(curve::padded(path, count))).collect()
}
