//! The marks of a step. Every step has a mask in the same places, so that nothing moves but threads.

use std::collections::{BTreeMap, BTreeSet};

use cfgscope_analysis::prose::capitalized;
use cfgscope_annotations::{Lane, Mark, Mask, Subject, Tone};
use cfgscope_interpreter::Threads;

use crate::moment::{Beat, Moment};

pub(crate) fn marks(moment: &Moment) -> Vec<Mark> {
    let (own, wave) = (&moment.own, moment.own.wave());
    let none = Mask::new(wave.threads.len());
    let blocks = own.function().block_ids().map(Subject::Block);
    let edges = wave.steps.iter().flat_map(|step| &step.left).map(|&(edge, _)| edge.into());
    let mut masks = BTreeMap::from_iter(blocks.chain(edges).map(|subject| (subject, none)));
    let mut set = |subject: Subject, lane, threads: Threads| {
        let bits = threads.iter().fold(0, |bits, thread| bits | 1 << thread);
        masks.entry(subject).and_modify(|mask| *mask = mask.with(lane, bits));
    };
    for step in own.past() {
        set(step.block.into(), Lane::Passed, step.threads);
        step.left.iter().for_each(|&(edge, threads)| set(edge.into(), Lane::Passed, threads));
    }
    for &(edge, threads) in own.previous().iter().flat_map(|step| &step.left) {
        set(edge.into(), Lane::Running, threads);
    }
    own.waiting()
        .into_iter()
        .for_each(|(block, threads)| set(block.into(), Lane::Waiting, threads));
    own.current().into_iter().for_each(|step| set(step.block.into(), Lane::Running, step.threads));
    let mark = |(subject, mask)| Mark {
        detail: in_words(mask),
        ..Mark::new(subject, Tone::Info).mask(mask)
    };
    masks.into_iter().map(mark).chain(barriers(moment)).collect()
}

fn in_words(mask: Mask) -> Option<std::sync::Arc<str>> {
    let states = Lane::ON.into_iter().zip(["running", "waiting", "here before"]);
    let lines = states.filter(|(lane, _)| mask.has(*lane)).map(|(lane, state)| {
        capitalized(&format!("{state}: {}", Threads::from_iter(mask.threads(lane))))
    });
    lines.reduce(|all, line| all + "\n" + &line).map(Into::into)
}

/// A barrier is marked at every step, so that its line is never left out.
fn barriers(moment: &Moment) -> impl Iterator<Item = Mark> {
    let own = &moment.own;
    let all = own.wave().steps.iter().flat_map(|step| &step.meetings).filter(|it| it.is_barrier);
    let quiet = BTreeSet::from_iter(all.map(|it| it.inst));
    let steps =
        own.current().into_iter().chain(if moment.beat == Beat::End { own.past() } else { &[] });
    let missed = steps.flat_map(|step| &step.meetings).filter(|it| own.is_missed(it));
    let missed = BTreeMap::from_iter(missed.map(|it| (it.inst, it.threads)));
    let warning = |(inst, threads)| {
        Mark::new(inst, Tone::Warning).detail(format!("This barrier is met by {threads} only."))
    };
    quiet.into_iter().map(|inst| Mark::new(inst, Tone::Note)).chain(missed.into_iter().map(warning))
}
