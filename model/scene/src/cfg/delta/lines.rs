//! The body of a changed block: its changed lines, with a little context.

use cfgscope_annotations::{Subject, Tone};
use cfgscope_basics::count;
use cfgscope_diagram::prose::without_backticks;
use cfgscope_diagram::{Chip, Flow, Ink, Item, Line, Text, text};
use cfgscope_ir::{BlockId, Inst, Opcode, TokenKind};

use super::difference::{ChangedBlock, Difference, Event, Fate, Row};
use super::graph::pair;
use super::tokens::{self, Token};
use crate::cfg::words::Words;

/// The most rows for the changed words of one instruction, and for a new instruction.
const CHANGED_ROWS: usize = 8;
const ADDED_ROWS: usize = 2;
/// Of a PHI's entries or a switch's cases, so many that have not changed are all shown.
const PLAIN_ENTRIES: usize = 2;
const SOURCE_LIMIT: usize = 2000;

/// How much of a block is shown.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub columns: usize,
    /// Unchanged instructions on each side of a changed one.
    pub context: usize,
    /// The most changed instructions, and the most changed entries of one.
    pub changes: usize,
}

pub(super) struct Lines<'a> {
    pub difference: &'a Difference,
    pub extent: Extent,
}

/// What stands for one instruction or for several.
#[derive(Clone, Copy)]
enum Part<'a> {
    Context(&'a Row),
    Change(&'a Row),
    /// Instructions that went to one block, or came from one, and are not shown one by one.
    Moved(&'a [Row]),
}

impl Lines<'_> {
    pub(super) fn of_block(&self, block: &ChangedBlock) -> Vec<Line> {
        let parts = self.parts(block);
        let (Extent { context, changes, .. }, last) = (self.extent, parts.len().saturating_sub(1));
        // What is wholly new or gone says less, line for line, than what was edited.
        let limit = if block.fate == Fate::Edited { changes } else { changes.div_ceil(2).max(2) };
        let is_change = |at: &usize| !matches!(parts[*at], Part::Context(_));
        let mut is_shown = vec![false; parts.len()];
        for at in (0..parts.len())
            .filter(is_change)
            .take(limit)
            .chain(Some(last).filter(|it| !parts.is_empty() && is_change(it)))
        {
            let near = at.saturating_sub(context)..=last.min(at + context);
            near.for_each(|it| is_shown[it] |= it == at || !is_change(&it));
        }
        let positions = Vec::from_iter(0..parts.len());
        let mut lines = Vec::new();
        for run in positions.chunk_by(|&a, &b| is_shown[a] == is_shown[b]) {
            // A line takes no more room than saying that it is hidden.
            if is_shown[run[0]] || run.len() == 1 {
                lines.extend(run.iter().flat_map(|&at| self.part(block, parts[at])));
                continue;
            }
            let size = |at: &usize| if let Part::Moved(rows) = parts[*at] { rows.len() } else { 1 };
            let all: usize = run.iter().map(size).sum();
            let changed: usize = run.iter().filter(|at| is_change(at)).map(size).sum();
            lines.push(match changed {
                0 => remark(&format!("{all} unchanged"), None),
                _ if block.fate != Fate::Edited => remark(&format!("{all} more"), None),
                _ => remark(&format!("{all} more, {changed} changed"), Some(Tone::Changed)),
            });
        }
        lines
    }

    fn parts<'a>(&self, block: &'a ChangedBlock) -> Vec<Part<'a>> {
        let mut parts = Vec::new();
        for run in block.rows.chunk_by(|a, b| a.event == b.event) {
            match run[0].event {
                Event::WentTo(to)
                    if run.len() > 2 || self.difference.is_straight_on(block.id, to) =>
                {
                    parts.push(Part::Moved(run));
                }
                Event::CameFrom(from) if self.difference.is_straight_on(from, block.id) => {
                    for run in run.chunk_by(|a, b| a.was.is_none() && b.was.is_none()) {
                        parts.push(if run.len() > 2 {
                            Part::Moved(run)
                        } else {
                            Part::Change(&run[0])
                        });
                        parts.extend(run.get(1).filter(|_| run.len() == 2).map(Part::Change));
                    }
                }
                _ => {
                    parts.extend(run.iter().map(|it| {
                        if it.is_change() { Part::Change(it) } else { Part::Context(it) }
                    }))
                }
            }
        }
        parts
    }

    fn part(&self, block: &ChangedBlock, part: Part<'_>) -> Vec<Line> {
        let columns = self.extent.columns;
        let row = match part {
            Part::Context(row) => return self.whole(&row.inst, None, columns, 1),
            Part::Change(row) => row,
            Part::Moved(rows) => {
                let moved = self.movement(block.id, rows[0].event).unwrap_or_default();
                return vec![remark(
                    &format!("{} {moved}", count(rows.len(), "line")),
                    Some(Tone::Changed),
                )];
            }
        };
        let instead = self.difference.replacements.get(&row.inst.id).and_then(Option::as_ref);
        let instead = instead.map(|value| format!("now {}", text::shorten(value, 24)));
        let chip = self.movement(block.id, row.event).or(instead);
        let room =
            columns.saturating_sub(chip.as_ref().map_or(0, |it| text::columns(it) + 1)).max(24);
        let mut lines = match (row.event, &row.was) {
            // The block's own look says that it is gone, and a line through each would hide what it did.
            (Event::Removed, _) if block.fate == Fate::Removed => {
                self.whole(&row.inst, None, room, 1)
            }
            (Event::Removed | Event::WentTo(_), _) => {
                self.whole(&row.inst, Some(Tone::Removed), room, 1)
            }
            (_, Some(was)) => self.altered(was, &row.inst, room),
            (_, None) => self.whole(&row.inst, Some(Tone::Added), room, ADDED_ROWS),
        };
        lines[0].chips.extend(chip.map(|text| Chip::new(&text, Ink::Tone(Tone::Info))));
        lines
    }

    fn movement(&self, block: BlockId, event: Event) -> Option<String> {
        match event {
            Event::CameFrom(other) | Event::WentTo(other) if other == block => Some("moved".into()),
            Event::CameFrom(from) => Some(format!("from {}", self.difference.name(from))),
            Event::WentTo(to) => Some(format!("now in {}", self.difference.name(to))),
            Event::Stayed | Event::Added | Event::Removed => None,
        }
    }

    fn tokens(&self, inst: &Inst) -> Vec<Token> {
        tokens::of_inst(&self.difference.after, inst)
    }

    fn whole(&self, inst: &Inst, tone: Option<Tone>, columns: usize, limit: usize) -> Vec<Line> {
        self.lines(inst, tokens::rows(&self.tokens(inst), columns, limit), tone)
    }

    fn lines(&self, inst: &Inst, rows: Vec<Text>, tone: Option<Tone>) -> Vec<Line> {
        let source = self.difference.after.show_inst(inst);
        let line = Line {
            tone,
            item: Some(Subject::Value(inst.id).into()),
            source: Some(text::shorten(&source, SOURCE_LIMIT).into()),
            ..Line::default()
        };
        continued(rows, &line)
    }

    fn altered(&self, old: &Inst, new: &Inst, columns: usize) -> Vec<Line> {
        let (olds, news) = (self.tokens(old), self.tokens(new));
        let lists =
            (old.opcode == new.opcode).then(|| List::of(old, &olds).zip(List::of(new, &news)));
        let mut lines = match lists.flatten() {
            Some((before, after)) => self.altered_list(new, &before, &after, columns),
            None => {
                let merged = tokens::merged(&olds, &news);
                if !tokens::is_tidy(&merged) {
                    let sides = [(old, Tone::Removed), (new, Tone::Added)];
                    return sides.map(|(it, tone)| self.whole(it, Some(tone), columns, 3)).concat();
                }
                let tone = tokens::has_marks(&merged).then_some(Tone::Changed);
                self.lines(new, tokens::rows(&merged, columns, CHANGED_ROWS), tone)
            }
        };
        if lines.iter().all(|line| line.tone.is_none()) {
            lines = self.whole(new, Some(Tone::Changed), columns, 1);
            lines.push(Line { flow: Flow::Continuation, ..remark(UNSEEN, Some(Tone::Changed)) });
        }
        lines
    }

    /// Each entry is marked by itself, and their order does not count.
    fn altered_list(
        &self,
        inst: &Inst,
        old: &List<'_>,
        new: &List<'_>,
        columns: usize,
    ) -> Vec<Line> {
        let head = tokens::merged(&old.head, &new.head);
        let tone = tokens::has_marks(&head).then_some(Tone::Changed);
        let mut lines = self.lines(inst, tokens::rows(&head, columns, CHANGED_ROWS), tone);
        let mut entries = merged_entries(&old.entries, &new.entries, inst.is_phi());
        let plain = entries.iter().filter(|entry| entry.1.is_none()).count();
        entries.retain(|entry| entry.1.is_some() || plain <= PLAIN_ENTRIES);
        let more = entries.len().saturating_sub(self.extent.changes.max(4));
        entries.truncate(entries.len() - more);
        let first = lines.len();
        for (tokens, tone) in entries {
            let from = tokens.iter().rfind(|it| it.ink == Ink::Label).and_then(|it| it.item);
            let item = match from.and_then(Item::subject).filter(|_| inst.is_phi()) {
                Some(Subject::Block(from)) => Subject::PhiEntry { phi: inst.id, from },
                _ => Subject::Value(inst.id),
            };
            let line = Line { tone, item: Some(item.into()), ..lines[0].clone() };
            lines.extend(continued(tokens::rows(&tokens, columns - 2, 3), &line));
        }
        lines.extend((more > 0).then(|| remark(&format!("{more} more"), Some(Tone::Changed))));
        lines.extend((plain > PLAIN_ENTRIES).then(|| remark(&format!("{plain} unchanged"), None)));
        let fits = lines.iter().map(|line| line.text.columns() + 1).sum::<usize>() <= columns;
        let flow = if fits { Flow::Inline } else { Flow::Continuation };
        lines[first..].iter_mut().for_each(|line| line.flow = flow);
        lines
    }

    /// The `define` line, and what else changed outside the blocks.
    pub(super) fn of_header(&self) -> Vec<Line> {
        let (difference, columns) = (self.difference, self.extent.columns);
        let marked = Line { tone: Some(Tone::Changed), ..Line::default() };
        let mut lines = Vec::new();
        if difference.has_new_header {
            let [old, new] = [&difference.before, &difference.after]
                .map(|function| tokens::of_words(&Words::of_header(function)));
            let merged = tokens::merged(&old, &new);
            lines = continued(tokens::rows(&merged, columns, CHANGED_ROWS), &marked);
            lines
                .extend((!tokens::has_marks(&merged)).then(|| remark(UNSEEN, Some(Tone::Changed))));
        }
        for sentence in difference.remarks.iter().take(self.extent.changes) {
            let rows = text::wrap(&without_backticks(sentence), columns - 2);
            let rows = rows.iter().take(CHANGED_ROWS).map(|row| Text::new(row, Ink::Plain));
            lines.extend(continued(rows.collect(), &marked));
        }
        let more = difference.remarks.len().saturating_sub(self.extent.changes);
        lines.extend((more > 0).then(|| remark(&format!("{more} more"), Some(Tone::Changed))));
        lines
    }
}

/// What is said of a change that the text does not show.
const UNSEEN: &str = "its attributes, metadata or types differ";

fn continued(rows: Vec<Text>, like: &Line) -> Vec<Line> {
    let flows = std::iter::once(Flow::Start).chain(std::iter::repeat(Flow::Continuation));
    let line = |(text, flow): (Text, Flow)| Line { text: text.into(), flow, ..like.clone() };
    rows.into_iter().zip(flows).map(line).collect()
}

fn remark(words: &str, tone: Option<Tone>) -> Line {
    Line { tone, ..Line::new(Text::new(&format!("⋯ {words}"), Ink::Muted)) }
}

/// A PHI or a switch.
struct List<'a> {
    /// All but the entries and the brackets around them.
    head: Vec<Token>,
    entries: Vec<&'a [Token]>,
}

impl<'a> List<'a> {
    fn of(inst: &Inst, tokens: &'a [Token]) -> Option<Self> {
        let is_phi = inst.is_phi();
        if !is_phi && inst.opcode != Opcode::Switch {
            return None;
        }
        let (mut entries, mut start, mut span) = (Vec::new(), 0, None);
        for (at, token) in tokens.iter().enumerate() {
            if token.depth == 0 && token.kind == TokenKind::OpenBracket {
                start = at + usize::from(!is_phi);
            } else if token.depth == 1 && token.ink == Ink::Label {
                let end = at + 1 + usize::from(is_phi);
                entries.push(tokens.get(start..end)?);
                span = Some((span.map_or(start, |(first, _)| first), end));
                start = end;
            }
        }
        let (first, end) = span?;
        let bracket = usize::from(!is_phi);
        let head =
            [tokens.get(..first.checked_sub(bracket)?)?, tokens.get(end + bracket..)?].concat();
        Some(Self { head, entries })
    }
}

/// The entries that are gone and then the later ones, each with how it has changed.
fn merged_entries(
    old: &[&[Token]],
    new: &[&[Token]],
    is_phi: bool,
) -> Vec<(Vec<Token>, Option<Tone>)> {
    let spelled = |entry: &[Token], is_label: bool| {
        let words = entry.iter().filter(|token| (token.ink == Ink::Label) == is_label);
        Vec::from_iter(words.map(|token| token.key().to_owned()))
    };
    let mut unpaired = [(0..old.len()).collect(), (0..new.len()).collect()];
    let mut entries = Vec::from_iter(new.iter().map(|entry| (entry.to_vec(), Some(Tone::Added))));
    for (_, at) in pair(&mut unpaired, [old, new], |it| (spelled(it, true), spelled(it, false))) {
        entries[at].1 = None;
    }
    // A PHI's entry is known by its block, and a case by its value.
    for by_label in [is_phi, !is_phi] {
        for (was, at) in pair(&mut unpaired, [old, new], |it| spelled(it, by_label)) {
            entries[at] = (tokens::merged(old[was], new[at]), Some(Tone::Changed));
        }
    }
    unpaired[0].iter().map(|&at| (old[at].to_vec(), Some(Tone::Removed))).chain(entries).collect()
}
