//! Logs from `-print-after-all`, `-print-before…` and `-print-changed`, under either pass manager.
//!
//! Opening a log only notes where its dumps are. They are compared when a function's timeline is asked for, and turned
//! into IR one at a time.

mod banner;
mod fingerprint;
mod index;
mod latest;
mod timeline;

use std::fmt;
use std::ops::Range;

use cfgscope_basics::count;

pub use self::latest::Fit;
use crate::margin::Margin;
use crate::patch::Side;
use crate::{Claim, Excerpt, syntax};

/// An indexed log.
#[derive(Debug)]
pub struct Log {
    text: String,
    index: index::Index,
}

/// A section of a log that shows IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dump {
    /// Its place among the log's dumps, from 1.
    pub number: usize,
    /// When it was printed.
    pub moment: Moment,
    /// The pass, as the banner names it.
    pub pass: String,
    /// The line of the banner.
    pub line: usize,
}

/// When a dump was printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// Before any pass.
    Start,
    /// Before its pass.
    Before,
    /// After its pass.
    After,
}

impl fmt::Display for Dump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.moment {
            Moment::Start => write!(f, "At the start"),
            Moment::Before => write!(f, "Before {}", self.pass),
            Moment::After => write!(f, "After {}", self.pass),
        }
    }
}

/// One state of a function in its timeline.
#[derive(Clone, Debug)]
pub struct Version {
    /// The first dump that shows it.
    pub dump: Dump,
    /// The passes that then left it as it was.
    pub unchanged_by: Vec<String>,
    entry: Entry,
    /// The last `define` line seen, which a diff leaves out.
    head: Option<Range<usize>>,
}

impl Version {
    /// What to call it.
    pub fn title(&self) -> String {
        self.dump.to_string()
    }

    /// Whether it is only some blocks, such as a loop or a region, with no `define`.
    pub fn is_fragment(&self) -> bool {
        self.entry.form == Form::Blocks || self.head.is_none()
    }
}

/// Everything that the log says of one function.
#[derive(Debug, Default)]
struct History {
    name: String,
    entries: Vec<Entry>,
    /// Passes that are said to have changed nothing, each with its place in the log.
    idle_passes: Vec<(usize, String)>,
    /// The fingerprint of the last entry, once the index has needed it.
    last_print: Option<u64>,
}

/// One function's part of a dump.
#[derive(Clone, Debug)]
struct Entry {
    dump: usize,
    line: usize,
    range: Range<usize>,
    form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Whole,
    Blocks,
    Diff(Side),
}

impl Entry {
    /// Its lines, less whatever the compiler or the user wrote after them.
    fn lines<'a>(&self, log: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        let form = self.form;
        log[self.range.clone()].lines().map_while(move |line| match form {
            Form::Whole => Some(line),
            Form::Diff(side) => {
                (line.is_empty() || line.starts_with([' ', '+', '-'])).then(|| side.read(line))
            }
            Form::Blocks if line.starts_with("Printing <null>") => Some(""),
            Form::Blocks => (line.starts_with(' ')
                || syntax::is_blank_or_comment(line)
                || syntax::is_label(line))
            .then_some(line),
        })
    }
}

impl Log {
    /// Indexes `text`, or gives it back if it is not a log.
    pub(crate) fn read(text: String, claim: Claim) -> Result<Self, String> {
        let Some(first) = index::headings(&text).next() else { return Err(text) };
        // The first banner may follow other output on its line, so the margin is one that the next line has too.
        let (margin, next) =
            (Margin(first.margin), text[first.line.end..].lines().nth(1).unwrap_or(""));
        let stripped: Option<String> = (margin.strip(next).len() < next.len())
            .then(|| text.lines().flat_map(|line| [margin.strip(line), "\n"]).collect());
        let index = index::build(stripped.as_ref().unwrap_or(&text));

        // A module made from a dump often keeps the banner as a comment.
        let has_history = index.histories.iter().any(|history| history.entries.len() > 1);
        let could_be_module = !index.has_bare_banner && !has_history && stripped.is_none();
        let is_mention =
            index.histories.is_empty() && text.contains("define ") && index.machine_dumps == 0;
        if (could_be_module && claim == Claim::Ir) || is_mention {
            return Err(text);
        }
        Ok(Self { text: stripped.unwrap_or(text), index })
    }

    /// The whole log, less any margin and terminal codes.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The sections that show IR, in order.
    pub fn dumps(&self) -> &[Dump] {
        &self.index.dumps
    }

    /// The raw names of the functions, in order of appearance. Other methods take a position in this list.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.index.histories.iter().map(|history| history.name.as_str())
    }

    /// The IR of one state of a function.
    pub fn excerpt(&self, version: &Version) -> Excerpt {
        let entry = &version.entry;
        let mut text: String = entry.lines(&self.text).flat_map(|line| [line, "\n"]).collect();
        if let (Form::Diff(_), Some(head)) = (entry.form, &version.head) {
            // The head takes the place of the banner.
            text = format!("{}{text}}}\n", &self.text[head.clone()]);
        }
        let mut excerpt = Excerpt { is_partial: version.is_fragment(), ..Excerpt::whole(text) };
        excerpt.placement.lines_before = entry.line - 1;
        excerpt
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        let index = &self.index;
        let mut notes = Vec::new();
        if index.machine_dumps > 0 {
            notes.push(format!("Skipped {} of Machine IR.", count(index.machine_dumps, "dump")));
        }
        if index.cut_dumps > 0 {
            notes.push(format!(
                "Skipped {} that ended in the middle of a function.",
                count(index.cut_dumps, "dump")
            ));
        }
        if index.unplaced_diffs > 0 {
            let diffs = count(index.unplaced_diffs, "diff");
            notes.push(format!("Skipped {diffs} that the log does not tie to a function. Use plain `-print-changed`."));
        }
        if index.histories.is_empty() {
            let filtered = count(index.filtered_passes, "dump");
            let cause = if index.filtered_passes > 0 {
                format!(": {filtered} were filtered out")
            } else {
                String::new()
            };
            notes
                .push(format!("The log shows no LLVM IR{cause}. Make it with `-print-after-all`."));
        }
        notes
    }

    fn version(&self, entry: &Entry, head: Option<Range<usize>>) -> Version {
        let mut dump = self.index.dumps[entry.dump].clone();
        if entry.form == Form::Diff(Side::Before) {
            dump.moment = Moment::Before;
        }
        Version { dump, unchanged_by: Vec::new(), entry: entry.clone(), head }
    }

    fn head(&self, whole: &Entry) -> Range<usize> {
        whole.range.start..crate::clean::line_end(&self.text, whole.range.start)
    }
}
