//! Finds the LLVM IR in the text that people have: modules, pastes, patches and pass logs.
//!
//! Text goes through the same stages whatever its form. Terminal codes and odd line ends are removed, and then the
//! margin that a mail reader, an editor or a build server put before each line. What is left is a log if it has
//! banners. Otherwise demangled names get their quotes, and it is Alive2's printout if it has an arrow, and a patch if
//! it has marked lines. Last, the lines that are not IR are blanked, so that every line keeps
//! its number. Nothing here parses IR.

mod alive;
mod clean;
mod demangled;
mod log;
mod margin;
mod patch;
mod prose;
mod syntax;
mod versions;

use std::collections::BTreeMap;

pub use clean::{Cleaned, spell_byte};
pub use log::*;
use margin::Line;

/// What a text turned out to hold.
#[derive(Debug)]
pub enum Contents {
    /// One module, or part of one.
    Module(Excerpt),
    /// The two sides of a patch, or a paste that shows the same function twice.
    Pair {
        /// The earlier version.
        before: Excerpt,
        /// The later version.
        after: Excerpt,
    },
    /// The dumps that a compiler printed between its passes.
    Log(Log),
}

/// The result of [`extract`].
#[derive(Debug)]
pub struct Found {
    /// The IR.
    pub contents: Contents,
    /// Sentences for the user on what was left out.
    pub notes: Vec<String>,
}

/// What the text is said to be, which decides whether a stray line is prose or a mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// IR, as in a `.ll` file. Unless it is plainly wrapped in something else, every line is left to the parser.
    Ir,
    /// Anything.
    Unknown,
}

/// IR ready for a parser, and the way back to its place in the user's text.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    /// The IR.
    pub text: String,
    /// Where it was.
    pub placement: Placement,
    /// Whether it may name blocks and values that it does not show.
    pub is_partial: bool,
}

/// Maps positions in an [`Excerpt`] to positions in the text that it came from.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    lines_before: usize,
    margins: Vec<usize>,
    /// For each line that is not where the user has it, the line that it is there.
    moved: BTreeMap<usize, usize>,
}

impl Placement {
    /// The user's line number for a line of the excerpt. Both count from 1.
    pub fn line(&self, line: usize) -> usize {
        let line = self.lines_before + line;
        self.moved.get(&line).copied().unwrap_or(line)
    }

    /// How many characters were removed from the start of a line of the excerpt.
    pub fn margin(&self, line: usize) -> usize {
        self.margins.get(line.wrapping_sub(1)).copied().unwrap_or(0)
    }
}

impl Excerpt {
    /// All of a text that is known to be IR.
    pub fn whole(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    fn from_lines<'a>(lines: impl IntoIterator<Item = Line<'a>>) -> Self {
        let mut excerpt = Self::default();
        for line in lines {
            excerpt.text.push_str(line.text);
            excerpt.text.push('\n');
            excerpt.placement.margins.push(line.margin);
        }
        excerpt
    }
}

/// Finds the IR in `text`, if there is any.
pub fn extract(text: String, claim: Claim) -> Option<Found> {
    let text = match Log::read(clean::clean(text), claim) {
        Ok(log) => return Some(Found { notes: log.notes(), contents: Contents::Log(log) }),
        Err(text) => text,
    };
    let Some((quoted, note)) = demangled::quote(&text) else { return find_modules(text, claim) };
    let mut found = find_modules(quoted, claim)?;
    found.notes.push(note);
    Some(found)
}

fn find_modules(text: String, claim: Claim) -> Option<Found> {
    let plain =
        |text| Some(Found { contents: Contents::Module(Excerpt::whole(text)), notes: Vec::new() });
    let first_code = text.lines().map(str::trim).find(|line| !syntax::is_blank_or_comment(line));
    match first_code {
        None => return if text.trim().is_empty() { None } else { plain(text) },
        Some(line) if claim == Claim::Ir && syntax::starts_entity(line) && !may_be_pair(&text) => {
            return plain(text);
        }
        Some(_) => {}
    }

    let lines: Vec<Line> = margin::strip(&text).collect();
    if let Some(found) = alive::read(&lines) {
        return Some(found);
    }
    if patch::is_patch(&lines) {
        return patch::read(&lines);
    }
    let sifted = prose::sift(&lines)?;
    let is_wrapped = lines.iter().any(|line| line.margin > 0 || syntax::is_fence(line.text));
    if !is_wrapped && sifted.earlier.is_none() && (claim == Claim::Ir || sifted.skipped.is_none()) {
        return plain(text);
    }
    let mut notes = Vec::from_iter(sifted.skipped.map(|skipped| skipped.to_string()));
    let contents = match sifted.earlier {
        None => Contents::Module(sifted.latest),
        Some(before) => {
            notes.push(
                "A function appears more than once, so its first and last versions are compared."
                    .into(),
            );
            Contents::Pair { before, after: sifted.latest }
        }
    };
    Some(Found { contents, notes })
}

fn may_be_pair(text: &str) -> bool {
    versions::defines_twice(text) || memchr::memmem::find(text.as_bytes(), b"\n=>").is_some()
}
