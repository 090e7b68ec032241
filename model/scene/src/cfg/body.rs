//! Which of a block's lines are shown, and how each is marked.

use std::sync::Arc;

use cfgscope_annotations::Tone;
use cfgscope_basics::lock;
use cfgscope_diagram::measure::{self, CHIP_GAP};
use cfgscope_diagram::{Body, Few, Flow, Ink, Item, Line, Text};
use cfgscope_ir::{BlockId, Inst, Value};
use rustc_hash::FxHashMap;

use super::Changes;
use super::code::{Code, StyledInst};
use super::diff::Edit;
use super::marks::{Marks, remark};

/// A block with more instructions than this shows only its first, its last and its marked ones.
const INST_LIMIT: usize = 40;
/// The same for the entries of a PHI or the cases of a switch.
const PART_LIMIT: usize = 12;
/// Marks do not keep more than this many lines of one list in view.
const MARKED_LIMIT: usize = 200;

/// Two versions of a block, and which side of their differences to show.
pub(super) struct Difference<'a> {
    pub old: &'a Code,
    pub new: &'a Code,
    pub edits: &'a [Edit],
    pub changes: Changes,
}

/// What went into a body, besides its block.
#[derive(PartialEq)]
pub(super) struct BodyKey {
    marks: u64,
    compact: bool,
}

/// An instruction on its way into a body.
struct Entry<'a> {
    inst: &'a Inst,
    lines: Few<Line>,
}

pub(super) fn unchanged(code: &Code, marks: &Marks<'_>, compact: bool) -> Arc<Body> {
    let key = BodyKey { marks: marks.digest(&code.values), compact };
    let mut known = lock(&code.bodies);
    if let Some((_, body)) = known.iter().flatten().find(|(known, _)| *known == key) {
        return body.clone();
    }
    let body = finish(code.insts.iter().map(|inst| entry(inst, None)).collect(), marks, compact);
    known.rotate_right(1);
    known[0].insert((key, body)).1.clone()
}

pub(super) fn changed(difference: &Difference<'_>, marks: &Marks<'_>, compact: bool) -> Arc<Body> {
    let Difference { old, new, edits, changes } = *difference;
    let looks_ahead = matches!(changes, Changes::Until(_));
    let shown = |a: usize, b: usize| if looks_ahead { &old.insts[a] } else { &new.insts[b] };
    let entries = edits.iter().filter_map(|&edit| match edit {
        Edit::Same(a, b) => Some(entry(shown(a, b), None)),
        Edit::Changed(a, b) => {
            let phi = changed_phi(&old.insts[a], &new.insts[b], changes);
            Some(phi.unwrap_or_else(|| entry(shown(a, b), Some(Tone::Changed))))
        }
        Edit::Added(b) => (!looks_ahead).then(|| entry(&new.insts[b], Some(Tone::Added))),
        Edit::Removed(a) => (!matches!(changes, Changes::Since(_)))
            .then(|| entry(&old.insts[a], Some(Tone::Removed))),
    });
    finish(entries.collect(), marks, compact)
}

fn entry(styled: &StyledInst, tone: Option<Tone>) -> Entry<'_> {
    let lines = styled.lines.iter().map(|line| Line { tone, ..line.clone() });
    Entry { inst: &styled.inst, lines: lines.collect() }
}

/// A PHI with its entries marked one by one, if they are what differs.
fn changed_phi<'a>(
    old: &'a StyledInst,
    new: &'a StyledInst,
    changes: Changes,
) -> Option<Entry<'a>> {
    let is_split =
        |phi: &StyledInst| phi.inst.is_phi() && phi.lines.len() == phi.inst.targets.len() + 1;
    if !is_split(old) || !is_split(new) || old.inst.ty != new.inst.ty {
        return None;
    }
    let marked = |phi: &'a StyledInst, other: &StyledInst, unpaired: Tone| {
        let mut partners: FxHashMap<BlockId, Vec<&Value>> = FxHashMap::default();
        other
            .inst
            .incoming()
            .for_each(|(from, value)| partners.entry(from).or_default().push(value));
        let mut entry = entry(phi, None);
        for (line, (from, value)) in entry.lines[1..].iter_mut().zip(phi.inst.incoming()) {
            let partner = partners.get_mut(&from).and_then(Vec::pop);
            line.tone = partner
                .map_or(Some(unpaired), |partner| (partner != value).then_some(Tone::Changed));
        }
        entry
    };
    let (before, mut after) = (marked(old, new, Tone::Removed), marked(new, old, Tone::Added));
    match changes {
        Changes::Until(_) => return Some(before),
        Changes::Step => {
            for (index, line) in
                before.lines.into_iter().enumerate().filter(|it| it.1.tone == Some(Tone::Removed))
            {
                after.lines.insert(index.min(after.lines.len()), line);
            }
        }
        Changes::Since(_) | Changes::Unmarked => {}
    }
    Some(after)
}

fn finish(mut entries: Vec<Entry<'_>>, marks: &Marks<'_>, compact: bool) -> Arc<Body> {
    entries.retain(|entry| !entry.lines.is_empty());
    for entry in entries.iter_mut().filter(|entry| marks.digest(&[entry.inst.id]) != 0) {
        mark(&mut entry.lines, marks);
    }
    let is_marked = |line: &Line| {
        line.tone.is_some_and(|tone| tone != Tone::Info)
            || !line.chips.is_empty()
            || line.chip_room > 0.0
    };
    let count = entries.len();
    let mut hidden = Vec::new();
    let mut hide = |lines: &[Line]| hidden.extend(lines.iter().filter_map(|line| line.item));
    let is_structural =
        |inst: &Inst| inst.is_phi() || inst.opcode.is_pad() || inst.opcode.is_terminator();
    let is_wanted = |index, entry: &Entry<'_>| {
        let is_vital = entry.inst.opcode.is_pad() || index + 1 == count;
        is_vital
            || (is_near_an_end(index, count, INST_LIMIT) && (!compact || is_structural(entry.inst)))
    };
    let shown = runs(entries, is_wanted, |entry| entry.lines.iter().any(is_marked));
    let mut lines = Vec::with_capacity(shown.len() + 2);
    for run in shown {
        match run {
            Run::Hidden(entries) => {
                entries.iter().for_each(|entry| hide(&entry.lines));
                lines.push(ellipsis(entries.len(), Flow::Start));
            }
            Run::Shown(entry) if entry.lines.len() <= PART_LIMIT => lines.extend(entry.lines),
            Run::Shown(entry) => {
                let (count, whole) = (entry.lines.len(), entry.lines[0].item);
                let is_wanted = |index, _: &Line| is_near_an_end(index, count, PART_LIMIT);
                lines.extend(
                    runs(entry.lines.into_vec(), is_wanted, |line| {
                        line.item != whole && is_marked(line)
                    })
                    .into_iter()
                    .map(|run| match run {
                        Run::Shown(line) => line,
                        Run::Hidden(parts) => {
                            hide(&parts);
                            ellipsis(parts.len(), Flow::Inline)
                        }
                    }),
                );
            }
        }
    }
    Arc::new(Body::new(lines).hiding(hidden))
}

/// Puts marks on the lines of one instruction. Its own chips go at the end of its first row.
pub(super) fn mark(lines: &mut [Line], marks: &Marks<'_>) {
    let Some(whole) = lines[0].item.and_then(Item::subject) else { return };
    let first_run = 1 + lines[1..].iter().take_while(|line| line.flow == Flow::Inline).count();
    let row_end = if measure::fit_one_row(&lines[..first_run]) { first_run - 1 } else { 0 };
    let has_changes = lines.iter().any(|line| line.tone.is_some());
    for (index, line) in lines.iter_mut().enumerate() {
        let part = line.item.and_then(Item::subject).filter(|&subject| subject != whole);
        for subject in part.into_iter().chain([whole]) {
            let marked = marks.of(subject);
            // Where some parts changed, they alone are marked. An entry does not change with its PHI.
            let is_telling = |tone: &Tone| match tone {
                Tone::Focus => !(has_changes && subject == whole),
                Tone::Changed => subject != whole || !(has_changes || part.is_some()),
                _ => true,
            };
            line.tone = marked.tone_with(line.tone).filter(is_telling).or(line.tone);
            remark(&mut line.detail, marked.detail.as_ref());
            if subject != whole || index == row_end {
                line.chips.extend(marked.chips.iter().cloned());
                line.chip_room +=
                    marks.room(subject).map(|width| width + CHIP_GAP + 2.0).sum::<f64>();
            }
        }
    }
}

fn is_near_an_end(index: usize, count: usize, limit: usize) -> bool {
    count <= limit || index < limit / 2 || index >= count - limit / 4
}

enum Run<T> {
    Shown(T),
    Hidden(Vec<T>),
}

fn runs<T>(
    items: Vec<T>,
    is_wanted: impl Fn(usize, &T) -> bool,
    is_marked: impl Fn(&T) -> bool,
) -> Vec<Run<T>> {
    let mut runs = Vec::with_capacity(items.len().min(MARKED_LIMIT));
    for (index, item) in items.into_iter().enumerate() {
        let is_shown = is_wanted(index, &item) || (runs.len() < MARKED_LIMIT && is_marked(&item));
        match runs.last_mut() {
            _ if is_shown => runs.push(Run::Shown(item)),
            Some(Run::Hidden(hidden)) => hidden.push(item),
            _ => runs.push(Run::Hidden(vec![item])),
        }
    }
    runs
}

fn ellipsis(count: usize, flow: Flow) -> Line {
    Line { flow, ..Line::new(Text::new(&format!("⋯ {count} more"), Ink::Muted)) }
}
