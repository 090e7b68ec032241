//! Which nodes can slide to their new places without running into each other.

use kurbo::{Rect, Vec2};

use super::{Course, part_way};

/// With more slides than this, there is time to try only one course.
const SEARCH_LIMIT: usize = 1000;

/// Where something starts and ends. All go at one pace.
pub(super) type Slide = [Rect; 2];

/// Where it is at the start, after half the time, and at the end.
type Way = [Rect; 3];

/// The course that fewest slides are blocked on, and for each slide whether it is.
pub(super) fn best_course(slides: &[Slide]) -> (Course, Vec<bool>) {
    let count = |is_blocked: &[bool]| is_blocked.iter().filter(|&&it| it).count();
    let mut best = (Course::Straight, blocked(slides, Course::Straight));
    for course in Course::ALL.into_iter().skip(1) {
        if count(&best.1) > 0 && slides.len() <= SEARCH_LIMIT {
            best = std::cmp::min_by_key(best, (course, blocked(slides, course)), |it| count(&it.1));
        }
    }
    best
}

/// For each slide, whether it must be left out so that the others never meet. Those that go with the
/// crowd have the right of way.
fn blocked(slides: &[Slide], course: Course) -> Vec<bool> {
    let shift = |index: usize| slides[index][1].center() - slides[index][0].center();
    let median = |part: fn(Vec2) -> f64| {
        let mut parts: Vec<f64> = (0..slides.len()).map(|index| part(shift(index))).collect();
        *parts.select_nth_unstable_by(slides.len() / 2, f64::total_cmp).1
    };
    if slides.is_empty() {
        return Vec::new();
    }
    let crowd = Vec2::new(median(|it| it.x), median(|it| it.y));
    let mut by_place = Vec::from_iter(0..slides.len());
    by_place.sort_by_cached_key(|&it| (slides[it][1].y0 as i64, slides[it][1].x0 as i64));
    let mut turns = Vec::from_iter(by_place.into_iter().enumerate());
    turns.sort_by_cached_key(|&(_, index)| (shift(index) - crowd).hypot2() as u64);
    let (mut traffic, mut is_blocked) = (Traffic::new(slides.len()), vec![false; slides.len()]);
    for (leaf, index) in turns {
        let [from, to] = slides[index];
        let way = [from, part_way(from, to, course.halfway()), to];
        is_blocked[index] = traffic.meets(Traffic::ROOT, way);
        if !is_blocked[index] {
            traffic.add(leaf, way);
        }
    }
    is_blocked
}

/// A binary tree of ways, stored as a heap is. A branch covers its leaves at every moment.
struct Traffic(Vec<Option<Way>>);

impl Traffic {
    const ROOT: usize = 1;

    fn new(leaves: usize) -> Self {
        Self(vec![None; 2 * leaves.next_power_of_two()])
    }

    fn add(&mut self, leaf: usize, way: Way) {
        let mut branch = self.0.len() / 2 + leaf;
        while branch >= Self::ROOT {
            let cover = self.0[branch].unwrap_or(way);
            self.0[branch] = Some(std::array::from_fn(|moment| cover[moment].union(way[moment])));
            branch /= 2;
        }
    }

    fn meets(&self, branch: usize, way: Way) -> bool {
        let leg = |way: Way, leg: usize| [way[leg], way[leg + 1]];
        self.0[branch].is_some_and(|cover| (0..2).any(|it| meet(leg(cover, it), leg(way, it))))
            && (2 * branch >= self.0.len()
                || self.meets(2 * branch, way)
                || self.meets(2 * branch + 1, way))
    }
}

/// Two rectangles overlap while each reaches past the other on both axes, and each reach is linear
/// in time.
fn meet(a: Slide, b: Slide) -> bool {
    let reaches = |a: Rect, b: Rect| [a.y1 - b.y0, b.y1 - a.y0, a.x1 - b.x0, b.x1 - a.x0];
    let (mut start, mut end) = (0.0_f64, 1.0_f64);
    for (before, after) in std::iter::zip(reaches(a[0], b[0]), reaches(a[1], b[1])) {
        match (before > 0.0, after > 0.0) {
            (false, false) => return false,
            (false, true) => start = start.max(before / (before - after)),
            (true, false) => end = end.min(before / (before - after)),
            (true, true) => {}
        }
    }
    start < end
}
