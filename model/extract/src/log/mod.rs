//! Logs from `-print-after-all`, `-print-before…` and `-print-changed`, under either pass manager.
//!
//! Opening a log only notes where its dumps are. They are compared when a function's timeline is asked for, and turned
//! into IR one at a time.

mod banner;
mod cause;
mod context;
mod coverage;
mod failure;
mod fingerprint;
mod index;
mod latest;
mod pass_names;
mod regions;
mod section;
mod timeline;

use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;

use cfgscope_basics::count;
use rustc_hash::FxHashSet;

pub use self::cause::{Cause, Gap};
pub use self::failure::{Failure, Fault};
use self::index::Scope;
pub use self::latest::Fit;
use crate::margin::Margin;
use crate::patch::Side;
use crate::{Claim, Excerpt, syntax};

/// An indexed log.
#[derive(Debug)]
pub struct Log {
    text: String,
    index: index::Index,
    /// For each dump of the whole module.
    tables: Vec<OnceLock<context::Tables>>,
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
    /// Before its pass, which then crashed.
    Crash,
    /// After every pass, as the compiler's result.
    End,
}

impl fmt::Display for Dump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.moment {
            Moment::Start => write!(f, "At the start"),
            Moment::Before => write!(f, "Before {}", self.pass),
            Moment::After => write!(f, "After {}", self.pass),
            Moment::Crash => write!(f, "Before {}, which crashed", self.pass),
            Moment::End => write!(f, "At the end"),
        }
    }
}

/// One state of a function in its timeline.
#[derive(Clone, Debug)]
pub struct Version {
    /// The first dump that shows it. Its pass need not be the one that made it.
    pub dump: Dump,
    /// The version that it is to be compared with.
    pub base: Base,
    /// The passes that may have made the changes since that version.
    pub cause: Cause,
    /// Those that changed only the `define` line meanwhile, which makes no version of its own.
    pub head_cause: Cause,
    /// The passes that then left it as it was.
    pub unchanged_by: Vec<String>,
    entry: Entry,
    /// The last `define` line seen, which a diff leaves out.
    head: Option<Range<usize>>,
}

/// The earlier version that shows the same blocks as a later one, or all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// The one just before.
    Previous,
    /// The last that shows the whole function.
    LastWhole,
    /// There is none.
    Nothing,
}

/// How much a version shows of a pass that printed each region by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Regions {
    /// The result of all these regions.
    All(usize),
    /// Numbers start at 1.
    One { number: usize, count: usize },
}

impl Version {
    /// What to call it. It names every pass that may have made it.
    pub fn title(&self) -> String {
        let title = match (self.dump.moment, self.cause.passes.is_empty(), self.cause.gap) {
            (Moment::Crash, false, _) => format!("After {}. {}", self.cause, self.dump),
            (_, false, _) | (Moment::After, _, Some(Gap::Unlisted)) => {
                format!("After {}", self.cause)
            }
            _ => self.dump.to_string(),
        };
        match self.regions() {
            Some(Regions::One { number, count }) => format!("{title}, region {number} of {count}"),
            Some(Regions::All(_)) | None => title,
        }
    }

    /// `None` unless it comes from a whole run of a region pass.
    pub fn regions(&self) -> Option<Regions> {
        self.entry.regions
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
    /// The passes that are said to have changed nothing.
    idle: Vec<Run>,
    /// The passes that may have changed it, with no dump to show it.
    unseen: Vec<Run>,
    /// The passes that may have made it, if an earlier dump of the whole module lacks it.
    makers: Option<Cause>,
    /// The fingerprint of the last entry, once the index has needed it.
    last_print: Option<u64>,
}

/// A run of a pass that has no dump.
#[derive(Clone, Debug)]
struct Run {
    /// Its place in the log.
    offset: usize,
    pass: String,
    /// The name of a function, if only its callers can have changed.
    callee: Option<String>,
}

/// One function's part of a dump.
#[derive(Clone, Debug)]
struct Entry {
    dump: usize,
    line: usize,
    range: Range<usize>,
    form: Form,
    regions: Option<Regions>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Whole,
    Blocks,
    /// The outermost region: every block that can be reached, in another order, and no `define` line.
    Outermost,
    Diff(Side),
}

impl Entry {
    /// Its lines, less whatever the compiler or the user wrote after them.
    fn lines<'a>(&self, log: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        let form = self.form;
        let (mut labels, mut is_repeat) = (FxHashSet::default(), false);
        log[self.range.clone()].lines().map_while(move |line| match form {
            Form::Whole => Some(line),
            _ if banner::announces(line) => None,
            Form::Diff(side) => {
                (line.is_empty() || line.starts_with([' ', '+', '-'])).then(|| side.read(line))
            }
            _ if line.starts_with("Printing <null>") => Some(""),
            Form::Blocks | Form::Outermost => {
                let is_label = syntax::is_label(line);
                if is_label {
                    // A loop's dump has an exit block once for each edge to it.
                    is_repeat = !labels.insert(syntax::code(line));
                }
                let is_ir = is_label || line.starts_with(' ') || syntax::is_blank_or_comment(line);
                is_ir.then_some(if is_repeat { "" } else { line })
            }
        })
    }
}

impl Log {
    /// Indexes `text`, or gives it back if it is not a log.
    pub(crate) fn read(text: String, claim: Claim) -> Result<Self, String> {
        let Some(first) = section::headings(&text).next() else { return Err(text) };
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
        let tables = index.modules.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { text: stripped.unwrap_or(text), index, tables })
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

    /// Why the compiler stopped, if the log ends with that.
    pub fn failure(&self) -> Option<&Failure> {
        self.index.failure.as_ref()
    }

    /// The same, if the last pass ran on this function.
    pub fn failure_in(&self, function: usize) -> Option<&Failure> {
        self.failure().filter(|_| match &self.index.last_scope {
            Scope::Any => true,
            Scope::Only(functions) => functions.contains(&function),
        })
    }

    /// The pass that had started when the log ended.
    pub fn unfinished_pass(&self) -> Option<&str> {
        self.index.unfinished_pass.as_deref()
    }

    /// The IR of one state of a function.
    pub fn excerpt(&self, version: &Version) -> Excerpt {
        let entry = &version.entry;
        let lines = Vec::from_iter(entry.lines(&self.text));
        let order = match entry.form {
            Form::Outermost => regions::readable_order(&lines),
            _ => Vec::from_iter(0..lines.len()),
        };
        let mut text: String = order.iter().flat_map(|&at| [lines[at], "\n"]).collect();
        if let (Form::Diff(_) | Form::Outermost, Some(head)) = (entry.form, &version.head) {
            // The head takes the place of the banner.
            text = format!("{}{text}}}\n", &self.text[head.clone()]);
        }
        let mut excerpt = Excerpt { is_partial: version.is_fragment(), ..Excerpt::whole(text) };
        excerpt.placement.lines_before = entry.line - 1;
        let moved = order.into_iter().enumerate().filter(|(at, was)| at != was);
        excerpt.placement.moved =
            moved.map(|(at, was)| (entry.line + at, entry.line + was)).collect();
        excerpt
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        let index = &self.index;
        let mut notes = Vec::new();
        if let Some(failure) = &index.failure {
            let quoted: String = failure.message.iter().flat_map(|line| ["\n    ", line]).collect();
            notes.push(format!("{failure}{quoted}"));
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
        Version {
            dump,
            base: Base::Nothing,
            cause: Cause::default(),
            head_cause: Cause::default(),
            unchanged_by: Vec::new(),
            entry: entry.clone(),
            head,
        }
    }

    fn head(&self, whole: &Entry) -> Range<usize> {
        whole.range.start..crate::clean::line_end(&self.text, whole.range.start)
    }
}
