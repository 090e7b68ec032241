//! Where each box goes. A row that is too wide goes on below, and a column that is too tall goes on
//! to the right.

use kurbo::{Point, Rect, Size, Vec2};

use super::grid::PITCH;
use super::plan::{Contents, Item, Plan};
use crate::Graph;

const ITEM_GAP: f64 = 32.0;
const ROW_GAP: f64 = 24.0;
const COLUMN_GAP: f64 = 56.0;
const BESIDE_GAP: Size = Size::new(48.0, 12.0);
const PADDING: Size = Size::new(24.0, 12.0);
/// The most tracks for edges that a gap is widened by.
const EXTRA_TRACKS: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub size: Size,
    /// The share of a column's height that a cluster in it may take.
    pub inner_share: f64,
}

pub(super) struct Placement {
    pub nodes: Vec<Rect>,
    pub clusters: Vec<Rect>,
    pub size: Size,
}

pub(super) fn place(graph: &Graph, plan: &Plan, limits: Limits) -> Placement {
    let (count, whole) = (graph.nodes.len(), graph.clusters.len());
    let parent = |cluster: usize| graph.parent_of(cluster).unwrap_or(whole);
    let frame = |cluster: usize| {
        Size::new(2.0 * PADDING.width, PADDING.height + graph.clusters[cluster].title.height + 6.0)
    };
    let mut rooms = vec![limits.size; whole + 1];
    for cluster in 0..whole {
        let outer = rooms[parent(cluster)];
        rooms[cluster] = Size::new(outer.width, outer.height * limits.inner_share) - frame(cluster);
    }
    // Each member is first placed within its own cluster.
    let mut rects = Vec::from_iter(graph.nodes.iter().map(|node| node.size.to_rect()));
    rects.resize(count + whole, Rect::ZERO);
    for cluster in (0..whole).rev() {
        let size = arrange(&plan.contents[cluster], rooms[cluster], &mut rects) + frame(cluster);
        let width = size.width.max(graph.clusters[cluster].title.width);
        rects[count + cluster] = Size::new(width, size.height).to_rect();
    }
    let size = arrange(&plan.contents[whole], limits.size, &mut rects);

    let mut clusters = rects.split_off(count);
    let inside = |cluster: usize, rect: Rect| {
        rect.origin().to_vec2() + Vec2::new(PADDING.width, frame(cluster).height - PADDING.height)
    };
    for cluster in 0..whole {
        if let Some(parent) = graph.parent_of(cluster) {
            clusters[cluster] = clusters[cluster] + inside(parent, clusters[parent]);
        }
    }
    for (rect, node) in rects.iter_mut().zip(&graph.nodes) {
        if let Some(cluster) = node.cluster {
            *rect = *rect + inside(cluster.0, clusters[cluster.0]);
        }
    }
    Placement { nodes: rects, clusters, size }
}

struct Row {
    items: Vec<usize>,
    size: Size,
    /// To the next row.
    gap: f64,
}

/// Moves the members' rectangles, which have their sizes, into place. Gives the size of them all.
fn arrange(contents: &Contents, room: Size, rects: &mut [Rect]) -> Size {
    let sizes = Vec::from_iter(contents.items.iter().map(|item| item.size(rects)));
    let rows = wrapped_rows(contents, &sizes, room.width);
    let mut all = Size::ZERO;
    for column in balanced_columns(&rows, room.height) {
        let left = if all.width > 0.0 { all.width + COLUMN_GAP } else { 0.0 };
        let width = column.iter().map(|row| row.size.width).fold(0.0, f64::max);
        let spine = |item: usize| rects[contents.items[item].member].width() / 2.0;
        let spines = Vec::from_iter((0..sizes.len()).map(spine));
        let widest = column.iter().find(|row| row.size.width == width && row.items.len() == 1);
        let axis = widest.map_or(width / 2.0, |row| spines[row.items[0]]);
        let (mut top, mut centers) = (0.0, vec![None; sizes.len()]);
        for row in column {
            let wanted = row.items.iter().map(|&item| {
                let above = contents.items[item].sources.iter().filter_map(|&it| centers[it]);
                let (sum, count) = above.fold((0.0, 0.0), |(sum, n), x: f64| (sum + x, n + 1.0));
                (if count > 0.0 { sum / count } else { axis } - spines[item], sizes[item].width)
            });
            for (&item, x) in row.items.iter().zip(spread(wanted.collect(), width)) {
                centers[item] = Some(x + spines[item]);
                contents.items[item].put(Point::new((left + x).round(), top), rects);
            }
            all.height = all.height.max(top + row.size.height);
            top += row.size.height + row.gap;
        }
        all.width = left + width;
    }
    all
}

fn wrapped_rows(contents: &Contents, sizes: &[Size], limit: f64) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    for items in &contents.rows {
        let first = rows.len();
        for &item in items {
            let size = sizes[item];
            match rows[first..].last_mut() {
                Some(row) if row.size.width + ITEM_GAP + size.width <= limit => {
                    row.items.push(item);
                    row.size.width += ITEM_GAP + size.width;
                    row.size.height = row.size.height.max(size.height);
                }
                _ => rows.push(Row { items: vec![item], size, gap: 0.0 }),
            }
        }
    }
    for row in &mut rows {
        let items = || row.items.iter().map(|&item| &contents.items[item]);
        let edges: usize = items().map(|item| item.targets.len()).sum();
        let label = items().map(|item| item.label_height).fold(0.0, f64::max);
        row.gap = ROW_GAP + label + PITCH * edges.saturating_sub(1).min(EXTRA_TRACKS) as f64;
    }
    rows
}

/// As few columns as the limit allows, as even as can be.
fn balanced_columns(rows: &[Row], limit: f64) -> Vec<&[Row]> {
    let mut best = columns(rows, limit);
    let (mut low, mut high) = (0.0, limit);
    for _ in 0..if best.len() > 1 { 8 } else { 0 } {
        let middle = (low + high) / 2.0;
        match columns(rows, middle) {
            lower if lower.len() == best.len() => (best, high) = (lower, middle),
            _ => low = middle,
        }
    }
    best
}

fn columns(rows: &[Row], limit: f64) -> Vec<&[Row]> {
    let (mut columns, mut start, mut top) = (Vec::new(), 0, 0.0);
    for (index, row) in rows.iter().enumerate() {
        if index > start && top + row.size.height > limit {
            columns.push(&rows[start..index]);
            (start, top) = (index, 0.0);
        }
        top += row.size.height + row.gap;
    }
    columns.push(&rows[start..]);
    columns
}

/// Left edges near the wanted ones, for things of these widths in this order, within `room`.
fn spread(wanted: Vec<(f64, f64)>, room: f64) -> Vec<f64> {
    let pushed = wanted.iter().scan(f64::MIN, |free, &(x, width)| {
        let x = x.max(*free);
        *free = x + width + ITEM_GAP;
        Some(x)
    });
    let mut xs = Vec::from_iter(pushed);
    let drift = xs.iter().zip(&wanted).map(|(x, it)| x - it.0).sum::<f64>() / xs.len() as f64;
    let mut free = 0.0;
    for (x, (_, width)) in xs.iter_mut().zip(&wanted) {
        *x = (*x - drift).max(free);
        free = *x + width + ITEM_GAP;
    }
    let mut free = room;
    for (x, (_, width)) in xs.iter_mut().zip(&wanted).rev() {
        *x = x.min(free - width);
        free = *x - ITEM_GAP;
    }
    xs
}

impl Item {
    /// The size of the stack beside the member.
    fn stack(&self, rects: &[Rect]) -> Size {
        let sizes = self.beside.iter().map(|&member| rects[member].size() + BESIDE_GAP);
        let add = |all: Size, it: Size| Size::new(all.width.max(it.width), all.height + it.height);
        sizes.fold(Size::new(0.0, -BESIDE_GAP.height), add)
    }

    fn size(&self, rects: &[Rect]) -> Size {
        let (own, stack) = (rects[self.member].size(), self.stack(rects));
        Size::new(own.width + stack.width, own.height.max(stack.height))
    }

    /// The stack ends level with the member, or else has the member at its middle.
    fn put(&self, origin: Point, rects: &mut [Rect]) {
        let (own, stack) = (rects[self.member].size(), self.stack(rects));
        let drop = ((stack.height - own.height).max(0.0) / 2.0).round();
        rects[self.member] = Rect::from_origin_size(origin + Vec2::new(0.0, drop), own);
        let mut next =
            origin + Vec2::new(own.width + BESIDE_GAP.width, (own.height - stack.height).max(0.0));
        for &member in &self.beside {
            rects[member] = rects[member].with_origin(next);
            next.y += rects[member].height() + BESIDE_GAP.height;
        }
    }
}
