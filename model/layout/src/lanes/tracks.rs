//! Packs the horizontal runs of each channel into tracks, so that no two overlap.

use cfgscope_basics::Lists;

use super::plan::{Kind, Plan};
use super::ports::Ends;

/// The least space between two runs on one track.
const CLEARANCE: f64 = 10.0;
/// Upright lines closer than this would read as one.
const NEAR: f64 = 6.0;

pub(super) struct Tracks {
    /// Each link's band, and its track counted from the top of that band.
    pub(super) of_link: Vec<(Band, usize)>,
    /// How many tracks each channel has in each band.
    pub(super) counts: Vec<[usize; 3]>,
}

/// The parts of a channel, from the top. Cluster borders pass between them, so that a back edge
/// turns inside the box of its loop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Band {
    /// Runs that turn up into a back lane.
    Cup,
    Forward,
    /// Runs that turn down out of a back lane.
    Cap,
}

/// One horizontal line. Links that join the same lane from the same side share it.
#[derive(Clone, Copy)]
struct Run<'a> {
    links: &'a [usize],
    band: Band,
    is_leftward: bool,
    left: f64,
    right: f64,
}

pub(super) fn assign(plan: &Plan, ends: &[Ends]) -> Tracks {
    let bent = (0..ends.len()).filter(|&link| ends[link].upper != ends[link].lower);
    let mut channels =
        Lists::new(plan.layer_count, bent.map(|link| (plan.links[link].channel, link)));
    let mut tracks = Tracks {
        of_link: vec![(Band::Forward, 0); ends.len()],
        counts: vec![[0; 3]; plan.layer_count],
    };
    let mut skyline = Skyline::default();
    for channel in 0..plan.layer_count {
        let mut runs = gather_runs(plan, ends, &mut channels[channel]);
        for runs in runs.chunk_by_mut(|a, b| a.band == b.band) {
            let band = runs[0].band;
            if band == Band::Forward && runs.len() > 1 {
                untangle(runs, ends);
            }
            skyline.steps.clear();
            for run in runs {
                let track = skyline.add(run.left, run.right + CLEARANCE);
                run.links.iter().for_each(|&link| tracks.of_link[link] = (band, track));
                let count = &mut tracks.counts[channel][band as usize];
                *count = (*count).max(track + 1);
            }
        }
    }
    tracks
}

/// The runs of a channel, in an order in which those that need not cross do not.
fn gather_runs<'a>(plan: &Plan, ends: &[Ends], links: &'a mut [usize]) -> Vec<Run<'a>> {
    let identity = |&link: &usize| {
        let Ends { upper, lower } = ends[link];
        (plan.links[link].lower, lower as i64, upper < lower)
    };
    links.sort_unstable_by_key(identity);
    let run = |links: &'a [usize]| {
        let (link, first) = (plan.links[links[0]], ends[links[0]]);
        let band = match (plan.items[link.upper].kind, plan.items[link.lower].kind) {
            (_, Kind::BackLane) => Band::Cup,
            (Kind::BackLane, _) => Band::Cap,
            _ => Band::Forward,
        };
        let is_leftward = band == Band::Forward && first.lower < first.upper;
        let sources = links.iter().map(|&link| ends[link].upper);
        let left = sources.clone().fold(first.lower, f64::min);
        Run { links, band, is_leftward, left, right: sources.fold(first.lower, f64::max) }
    };
    let mut runs: Vec<Run> = links.chunk_by(|a, b| identity(a) == identity(b)).map(run).collect();
    runs.sort_by_key(|run| {
        let height = match run.band {
            Band::Cup => run.right - run.left,
            Band::Forward if run.is_leftward => run.left,
            Band::Forward => -run.right,
            Band::Cap => run.left - run.right,
        };
        (run.band, run.is_leftward, height as i64)
    });
    runs
}

/// Keeps the runs' order, except that a run which comes down where another goes on down is put
/// above it. Otherwise their upright parts would lie on top of each other.
fn untangle(runs: &mut [Run], ends: &[Ends]) {
    let mut sources: Vec<(f64, usize)> = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        sources.extend(run.links.iter().map(|&link| (ends[link].upper, index)));
    }
    sources.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let mut is_seen = vec![false; runs.len()];
    let (mut order, mut stack) = (Vec::with_capacity(runs.len()), Vec::new());
    for first in 0..runs.len() {
        if !std::mem::replace(&mut is_seen[first], true) {
            stack.push(first);
        }
        while let Some(&index) = stack.last() {
            let x = ends[runs[index].links[0]].lower;
            let nearby = sources[sources.partition_point(|source| source.0 <= x - NEAR)..].iter();
            match nearby.take_while(|source| source.0 < x + NEAR).find(|source| !is_seen[source.1])
            {
                Some(&(_, above)) => {
                    is_seen[above] = true;
                    stack.push(above);
                }
                None => order.extend(stack.pop().map(|index| runs[index])),
            }
        }
    }
    runs.copy_from_slice(&order);
}

/// The first free track at each x, as steps: from this x on, this track.
#[derive(Default)]
struct Skyline {
    steps: Vec<(f64, usize)>,
}

impl Skyline {
    /// Takes the highest track that is below everything so far between `left` and `right`.
    fn add(&mut self, left: f64, right: f64) -> usize {
        let first = self.steps.partition_point(|step| step.0 < left);
        let last = self.steps.partition_point(|step| step.0 <= right);
        let covered = &self.steps[first.saturating_sub(1)..last];
        let track = covered.iter().map(|step| step.1).max().unwrap_or(0);
        let after = covered.last().map_or(0, |step| step.1);
        self.steps.splice(first..last, [(left, track + 1), (right, after)]);
        track
    }
}
