//! A looping SVG with no script. Each look of each thing is written once, and SMIL moves and fades it.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt::Display;

use kurbo::{BezPath, Point, Rect, Size, Vec2};

use super::markup::{Markup, PathData};
use super::page::{Area, GAP, MARGIN};
use super::still::{PAGE_WIDTH, content_width};
use super::writer::{Writer, dash_offset};
use crate::legend::legend;
use crate::paint::{self, Canvas, Pen};
use crate::{Item, Picture, Stroke, curve};

/// Seconds for which a frame stands still, and then moves to the next.
pub(super) const HOLD: f64 = 1.6;
pub(super) const MOVE: f64 = 0.9;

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
    let mut film = Film { out, frames };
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
}

/// Something that moves as a whole: its place in each frame, and its SVG from that place.
#[derive(Clone)]
struct Sprite {
    places: Vec<Option<Point>>,
    looks: Looks<String>,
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

/// In painting order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Cluster(usize),
    Halo(Item),
    /// Nodes that come later go first, so that a clone starts beneath its original.
    Node(std::cmp::Reverse<Item>),
    Arrowhead(Item),
    Label(Item),
}

impl Film<'_> {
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
            self.animate("animate", "opacity", &opacities(shown), 0.02);
            writeln!(self.out, "\n{text}</g>");
        }
        height
    }

    fn graph(&mut self, area: Area) -> f64 {
        let bounds = stage(self.frames);
        let offset = area.offset_for(bounds);
        let sprites = self.sprites(offset);
        let is_beneath = |part: &Part| matches!(part, Part::Cluster(_) | Part::Halo(_));
        sprites.iter().filter(|it| is_beneath(it.0)).for_each(|it| self.sprite(it.1));
        self.edges(offset);
        sprites.iter().filter(|it| !is_beneath(it.0)).for_each(|it| self.sprite(it.1));
        self.tokens(offset);
        bounds.height().ceil()
    }

    fn sprites(&self, offset: Vec2) -> BTreeMap<Part, Sprite> {
        let count = self.frames.len();
        let blank = Sprite { places: vec![None; count], looks: Looks(Vec::new()) };
        let mut sprites = BTreeMap::new();
        for (index, frame) in self.frames.iter().enumerate() {
            for_each_part(frame, |part, place, draw| {
                let mut look = Writer { offset: -place.to_vec2(), ..Writer::new(frame.theme) };
                look.draw(draw);
                let sprite = sprites.entry(part).or_insert_with(|| blank.clone());
                sprite.places[index] = Some(place + offset);
                sprite.looks.show(look.text, index, count);
            });
            let Some(before) = index.checked_sub(1) else { continue };
            for (position, &item) in frame.nodes.items.iter().enumerate() {
                let birthplace = paint::birthplace(self.frames[before], frame, position);
                if let Some((rect, sprite)) =
                    birthplace.zip(sprites.get_mut(&Part::Node(std::cmp::Reverse(item))))
                {
                    sprite.places[before].get_or_insert(rect.origin() + offset);
                }
            }
        }
        sprites
    }

    fn sprite(&mut self, sprite: &Sprite) {
        let places: Vec<String> = filled(&sprite.places).into_iter().map(Markup::spelled).collect();
        write!(self.out, r#"<g transform="translate({})">"#, places[0]);
        self.animate(r#"animateTransform type="translate""#, "transform", &places, 1.0);
        for (text, shown) in &sprite.looks.0 {
            self.fading(shown, |film| write!(film.out, "{text}"));
        }
        writeln!(self.out, "</g>");
    }

    fn fading(&mut self, shown: &[bool], content: impl FnOnce(&mut Self)) {
        if shown.iter().all(|&it| it) {
            return content(self);
        }
        write!(self.out, r#"<g opacity="{}">"#, u8::from(shown[0]));
        self.animate("animate", "opacity", &opacities(shown), 1.0);
        content(self);
        write!(self.out, "</g>");
    }

    fn edges(&mut self, offset: Vec2) {
        let count = self.frames.len();
        let mut edges: BTreeMap<Item, (Vec<Option<BezPath>>, Looks<Stroke>)> = BTreeMap::new();
        for (index, frame) in self.frames.iter().enumerate() {
            for (position, (&item, route)) in
                frame.edges.items.iter().zip(&frame.layout.edges).enumerate()
            {
                let (paths, looks) =
                    edges.entry(item).or_insert_with(|| (vec![None; count], Looks(Vec::new())));
                paths[index] = Some(kurbo::Affine::translate(offset) * &route.path);
                looks.show(Pen::of(frame, position).stroke, index, count);
            }
        }
        for (paths, looks) in edges.values() {
            let paths = filled(paths);
            let data = interpolable(&paths);
            for (stroke, shown) in &looks.0 {
                self.fading(shown, |film| {
                    write!(film.out, r#"<path d="{}" fill="none"{}"#, data[0], stroke.spelled());
                    if let Some(dash) = stroke.dash {
                        let phases: Vec<_> =
                            paths.iter().map(|path| dash_offset(path, dash).spelled()).collect();
                        write!(film.out, r#" stroke-dashoffset="{}">"#, phases[0]);
                        film.animate("animate", "stroke-dashoffset", &phases, 1.0);
                    } else {
                        write!(film.out, ">");
                    }
                    film.animate("animate", "d", &data, 1.0);
                    writeln!(film.out, "</path>");
                });
            }
        }
    }

    fn tokens(&mut self, offset: Vec2) {
        let duration = self.duration();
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
                self.out.draw(|canvas| canvas.dot(Point::ZERO, frame.theme.ink(ink)));
                writeln!(self.out, "</g>");
            }
        }
    }

    fn duration(&self) -> f64 {
        self.frames.len() as f64 * (HOLD + MOVE)
    }

    /// Takes an attribute through a value for each frame, changing within the first `share` of each
    /// movement. It costs nothing while the value stays the same.
    fn animate(
        &mut self,
        element: &str,
        attribute: &str,
        values: &[impl Display + PartialEq],
        share: f64,
    ) {
        let duration = self.duration();
        let mut keys = vec![(0.0, &values[0])];
        for (index, (value, next)) in values.iter().zip(values.iter().cycle().skip(1)).enumerate() {
            if value != next {
                let start = index as f64 * (HOLD + MOVE) + HOLD;
                keys.extend([(start, value), (start + share * MOVE - 0.005, next)]);
            }
        }
        if keys.len() == 1 {
            return;
        }
        keys.push((duration, &values[0]));
        let list = |entry: &dyn Fn(usize) -> String, count| {
            (0..count).map(entry).collect::<Vec<_>>().join(";")
        };
        let times =
            list(&|index| ((keys[index].0 / duration * 1e6).round() / 1e6).to_string(), keys.len());
        let values = list(&|index| keys[index].1.to_string(), keys.len());
        let splines = list(&|_| ".4 0 .6 1".into(), keys.len() - 1);
        write!(
            self.out,
            r#"<{element} attributeName="{attribute}" dur="{duration:.1}s" repeatCount="indefinite" "#
        );
        write!(
            self.out,
            r#"calcMode="spline" keySplines="{splines}" keyTimes="{times}" values="{values}"/>"#
        );
    }
}

/// Visits everything in a picture but its edges' strokes, with its place and a way to draw it.
fn for_each_part<'a>(
    picture: &'a Picture,
    mut visit: impl FnMut(Part, Point, &dyn Fn(&mut Canvas<'a>)),
) {
    let clusters = &picture.diagram.clusters;
    for (index, &rect) in picture.layout.clusters.iter().enumerate() {
        visit(Part::Cluster(index), rect.origin(), &|canvas| canvas.cluster(clusters, index, rect));
    }
    for (node, rect) in picture.placed_nodes() {
        visit(Part::Node(std::cmp::Reverse(node.item)), rect.origin(), &|canvas| {
            canvas.still_node(node, rect)
        });
    }
    for (index, (edge, route)) in
        picture.diagram.edges.iter().zip(&picture.layout.edges).enumerate()
    {
        let (pen, tip) = (Pen::of(picture, index), curve::end(&route.path).unwrap_or_default());
        visit(Part::Arrowhead(edge.item), tip, &|canvas| canvas.arrowhead(&route.path, pen));
        if pen.halo.a > 0 {
            visit(Part::Halo(edge.item), tip, &|canvas| {
                canvas.path(route.path.clone(), pen.halo_stroke())
            });
        }
        if !edge.chips.is_empty() {
            visit(Part::Label(edge.item), route.label.origin(), &|canvas| {
                canvas.edge_label(route.label, &edge.chips)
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

/// Path data that all has the same commands, as SMIL needs in order to morph one into the next.
fn interpolable(paths: &[&BezPath]) -> Vec<String> {
    let commands = |path: &BezPath| {
        path.iter().map(|element| std::mem::discriminant(&element)).collect::<Vec<_>>()
    };
    let are_alike = paths.windows(2).all(|pair| commands(pair[0]) == commands(pair[1]));
    let count = paths.iter().map(|path| path.segments().count()).max().unwrap_or(0);
    let data = |path: &BezPath| PathData(path, Vec2::ZERO).spelled();
    paths
        .iter()
        .map(|path| {
            if are_alike {
                data(path)
            } else {
                data(&curve::from_cubics(curve::padded(path, count)))
            }
        })
        .collect()
}
