//! Carries edits from the IR that the editor shows back into the text that it was found in.
//!
//! The IR has the text's lines, in their places, but without margins, and blank where there was prose. So lines are
//! matched first, and then the characters of those that changed.

use std::ops::Range;

use cfgscope_extract::Cleaned;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::host::encoding::Piece;

/// Of more pairs of changed lines than this, the most alike are not sought, and lines go together in order.
const MAX_PAIRS: usize = 250_000;

/// The pieces of `text` once its IR, `shown`, has become `edited`. `None` if an edit has no clear place in it.
pub(super) fn splice(text: &str, shown: &str, edited: &str) -> Option<Vec<Piece>> {
    let cleaned = Cleaned::new(text);
    let [old, new] = [shown, edited].map(|ir| Vec::from_iter(ir.split_terminator('\n')));
    let lines = read_lines(&cleaned, &old)?;
    // A patch counts its lines.
    if old.len() != new.len() && lines.iter().any(|line| line.margin.ends_with(['+', '-'])) {
        return None;
    }
    let mut splicer = Splicer { text, cleaned: &cleaned, lines: &lines, next: 0, pieces: vec![] };
    for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
        match change.as_tag_tuple() {
            (DiffTag::Equal, old, _) => splicer.keep_until(old.end),
            (_, old, typed) => splicer.replace(old, &new[typed])?,
        }
    }
    splicer.keep_until(lines.len());

    let mut pieces = splicer.pieces;
    let shows_end = old.len() == lines.len() && is_ended(shown) == is_ended(&cleaned.text);
    if !is_ended(if shows_end { edited } else { &cleaned.text }) {
        pieces.pop();
    }
    // Terminal codes may follow the last line.
    pieces.push(Piece::Kept(lines.last()?.end.end..text.len()));
    Some(pieces)
}

fn is_ended(text: &str) -> bool {
    text.ends_with('\n')
}

struct Line<'a> {
    /// The line without its terminal codes, and where that starts in the cleaned text.
    cleaned: &'a str,
    offset: usize,
    shown: &'a str,
    /// The margin of the nearest line with IR on it.
    margin: &'a str,
    /// Whether it is among lines that the editor leaves out.
    is_prose: bool,
    /// Where it starts in the text, and where its line end is. The last line's may be empty.
    start: usize,
    end: Range<usize>,
}

impl<'a> Line<'a> {
    fn has_ir(&self) -> bool {
        !self.shown.trim().is_empty()
    }

    /// What stands before the part that is shown, unless that part was respelled.
    fn before_shown(&self) -> Option<&'a str> {
        Some(&self.cleaned[..self.cleaned.rfind(self.shown)?])
    }

    fn own_margin(&self) -> Option<&'a str> {
        self.before_shown().filter(|_| self.has_ir()).map(|margin| margin.trim_end_matches('`'))
    }
}

fn read_lines<'a>(cleaned: &'a Cleaned, shown: &[&'a str]) -> Option<Vec<Line<'a>>> {
    let (mut lines, mut offset, mut start) = (Vec::new(), 0, 0);
    for (index, line) in cleaned.text.split_terminator('\n').enumerate() {
        let after = offset + line.len();
        let (end, shown) = (cleaned.origin(after..after + 1), shown.get(index).unwrap_or(&""));
        let next = (after + 1, end.end);
        lines.push(Line { cleaned: line, offset, shown, margin: "", is_prose: false, start, end });
        (offset, start) = next;
    }
    let marks = |text: &'a str| text.chars().filter(|c| !c.is_whitespace() && !c.is_ascii_digit());
    let mut margin = lines.iter().find_map(Line::own_margin).unwrap_or_default();
    // Blank lines between two of prose, or before the first, are prose too.
    let mut after_prose = Some(0);
    for index in 0..lines.len() {
        let line = &mut lines[index];
        margin = line.own_margin().unwrap_or(margin);
        line.margin = margin;
        if line.has_ir() {
            after_prose = None;
        } else if !line.cleaned.trim().is_empty() && marks(line.cleaned).ne(marks(margin)) {
            let first = after_prose.replace(index + 1).unwrap_or(index);
            lines[first..=index].iter_mut().for_each(|line| line.is_prose = true);
        }
    }
    (shown.len() <= lines.len()).then_some(lines)
}

/// Writes whole lines, each with its line end as its last piece.
struct Splicer<'a> {
    text: &'a str,
    cleaned: &'a Cleaned,
    lines: &'a [Line<'a>],
    /// The first line that is not dealt with yet.
    next: usize,
    pieces: Vec<Piece>,
}

impl Splicer<'_> {
    fn replace(&mut self, old: Range<usize>, new: &[&str]) -> Option<()> {
        let with_ir = Vec::from_iter(old.clone().filter(|&index| !self.lines[index].is_prose));
        let shown = Vec::from_iter(with_ir.iter().map(|&index| self.lines[index].shown));
        let mut done = 0;
        for (before, after) in pair_lines(&shown, new) {
            new[done..after].iter().for_each(|line| self.insert(line));
            self.remove_until(with_ir[before])?;
            self.change(new[after])?;
            done = after + 1;
        }
        new[done..].iter().for_each(|line| self.insert(line));
        self.remove_until(old.end)
    }

    fn keep_until(&mut self, end: usize) {
        while self.next < end {
            self.keep_from(self.lines[self.next].start);
        }
    }

    /// Keeps the rest of the next line.
    fn keep_from(&mut self, start: usize) {
        let end = self.lines[self.next].end.clone();
        self.pieces.push(Piece::Kept(start..end.start));
        self.pieces.push(if end.is_empty() { self.end_like(self.next) } else { Piece::Kept(end) });
        self.next += 1;
    }

    fn end_like(&self, index: usize) -> Piece {
        let mut ends = self.lines[..=index].iter().rev().map(|line| &self.text[line.end.clone()]);
        Piece::New(ends.find(|end| !end.is_empty()).unwrap_or("\n").into())
    }

    fn remove_until(&mut self, end: usize) -> Option<()> {
        while self.next < end {
            match &self.lines[self.next] {
                line if line.is_prose => self.keep_from(line.start),
                // The line has a fence as well.
                line if line.cleaned.contains("```") && !line.shown.contains("```") => return None,
                _ => self.next += 1,
            }
        }
        Some(())
    }

    /// A line that was typed in the midst of prose goes after it, to join the IR.
    fn insert(&mut self, new: &str) {
        let lines = self.lines;
        let follows_ir = self.next > 0 && !lines[self.next - 1].is_prose;
        while !follows_ir && self.next + 1 < lines.len() && lines[self.next].is_prose {
            self.keep_from(lines[self.next].start);
        }
        let neighbour = if follows_ir { self.next - 1 } else { self.next.min(lines.len() - 1) };
        let margin = lines[neighbour].margin;
        let line = if new.is_empty() { margin.trim_end().into() } else { [margin, new].concat() };
        let end = self.end_like(neighbour);
        self.pieces.extend([Piece::New(line), end]);
    }

    fn change(&mut self, new: &str) -> Option<()> {
        let lines = self.lines;
        let line = &lines[self.next];
        let (margin, mut kept) = (line.before_shown()?.len(), line.start);
        // A blank line may have less of a margin than its neighbours.
        let lacking = line.margin.get(margin..).filter(|_| line.shown.is_empty());
        let new = [lacking.unwrap_or_default(), new].concat();
        let (old, new) = (characters(line.shown), characters(&new));
        let mut offset = line.offset + margin;
        for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
            let (tag, removed, added) = change.as_tag_tuple();
            let end = offset + old[removed].iter().map(|it| it.len()).sum::<usize>();
            if tag != DiffTag::Equal {
                let origin = self.cleaned.origin(offset..end);
                self.pieces.push(Piece::Kept(kept..origin.start));
                self.pieces.push(Piece::New(new[added].concat()));
                kept = origin.end;
            }
            offset = end;
        }
        self.keep_from(kept);
        Some(())
    }
}

/// An escape such as `\E9` counts as one character, since it may be one byte of the file.
fn characters(mut line: &str) -> Vec<&str> {
    let next = || {
        let length = match line.as_bytes() {
            [b'\\', b'\\', ..] => 2,
            [b'\\', a, b, ..] if a.is_ascii_hexdigit() && b.is_ascii_hexdigit() => 3,
            _ => line.chars().next()?.len_utf8(),
        };
        let (first, rest) = line.split_at(length);
        line = rest;
        Some(first)
    };
    std::iter::from_fn(next).collect()
}

/// Which old line each new one was edited from: the pairs, in order, that have the most in common.
fn pair_lines(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    if old.len().saturating_mul(new.len()) > MAX_PAIRS {
        return (0..old.len()).zip(0..new.len()).collect();
    }
    // The most that the lines from each pair on have in common.
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for (i, before) in old.iter().enumerate().rev() {
        for (j, after) in new.iter().enumerate().rev() {
            let paired = best[i + 1][j + 1] + 1 + likeness(before, after);
            best[i][j] = paired.max(best[i + 1][j]).max(best[i][j + 1]);
        }
    }
    let (mut pairs, mut i, mut j) = (Vec::new(), 0, 0);
    while i < old.len() && j < new.len() {
        if best[i][j] == best[i + 1][j + 1] + 1 + likeness(old[i], new[j]) {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else if best[i][j] == best[i + 1][j] {
            i += 1;
        } else {
            j += 1;
        }
    }
    pairs
}

/// How many bytes two lines share at their starts and at their ends.
fn likeness(a: &str, b: &str) -> usize {
    let is_same = |(a, b): &(u8, u8)| a == b;
    a.bytes().zip(b.bytes()).take_while(is_same).count()
        + a.bytes().rev().zip(b.bytes().rev()).take_while(is_same).count()
}
