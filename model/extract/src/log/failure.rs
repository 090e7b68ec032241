//! How a compile that went wrong ends its log.

use std::fmt;

use super::pass_names;
use crate::syntax;

/// How many lines of a message are kept.
const MESSAGE_LINES: usize = 12;

/// Why the compiler stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// What went wrong.
    pub fault: Fault,
    /// The pass that crashed or broke the IR, if the log can tell.
    pub pass: Option<String>,
    /// The first lines of what the verifier, an assertion or a fatal error said.
    pub message: Vec<String>,
}

/// The kinds of [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The verifier rejected what a pass had made.
    BrokenIr,
    /// A signal, an assertion or a fatal error.
    Crash,
}

/// The passes that a log names last.
#[derive(Clone, Copy, Default)]
pub(super) struct LastPasses<'a> {
    /// By `-print-on-crash`.
    pub(super) crashed: Option<&'a str>,
    pub(super) unfinished: Option<&'a str>,
    pub(super) latest: Option<&'a str>,
}

impl Failure {
    /// `tail` is all that follows the last pass's banner.
    pub(super) fn read(tail: &str, passes: LastPasses) -> Option<Self> {
        let error = tail.lines().find_map(|line| line.split_once("LLVM ERROR: ")).map(|it| it.1);
        let (fault, pass) = if let Some(error) = error.filter(|it| it.starts_with("Broken ")) {
            let named = error.split_once(" after pass ").and_then(|it| it.1.rsplit_once(", comp"));
            let verified = passes.latest.filter(|_| tail.contains("\nVerifying "));
            (Fault::BrokenIr, named.map(|(pass, _)| pass.trim_matches('"')).or(verified))
        } else if error.or(passes.crashed).is_some() || tail.contains("PLEASE submit a bug") {
            (Fault::Crash, passes.crashed.or_else(|| on_stack(tail)).or(passes.unfinished))
        } else {
            return None;
        };
        let pass = pass.filter(|pass| fault == Fault::Crash || !pass_names::is_bystander(pass));
        Some(Self { fault, pass: pass.map(Into::into), message: message(tail) })
    }
}

/// The innermost pass of a stack dump, as in `2. Running pass "gvn" on function "f"`.
fn on_stack(tail: &str) -> Option<&str> {
    let (_, entry) = tail.rsplit_once(".\tRunning pass ")?;
    let quote = entry.chars().next().filter(|quote| ['"', '\''].contains(quote))?;
    Some(entry[1..].lines().next()?.split_once(&format!("{quote} on "))?.0)
}

fn message(tail: &str) -> Vec<String> {
    let ends = |line: &str| {
        ["PLEASE submit", "Stack dump:", "LLVM ERROR: Broken ", "; *** Dump of", "*** Dump of"]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let lines: Vec<&str> = tail.lines().take_while(|line| !ends(line)).collect();
    let is_progress =
        |line: &&str| line.starts_with("Verifying ") || super::banner::announces(line);
    let is_ir = |line: &&&str| {
        line.starts_with([' ', '+', '-', '}'])
            || syntax::is_blank_or_comment(line)
            || syntax::is_label(line)
            || syntax::starts_entity(line)
    };
    let start = lines.iter().rposition(is_progress).map_or(0, |last| last + 1);
    let message = lines[start..].iter().skip_while(is_ir).filter(|line| !line.trim().is_empty());
    let mut message: Vec<_> = message.take(MESSAGE_LINES).map(|it| format!("{it:.300}")).collect();
    // The verifier complains of one fault in each place that has it.
    let repeat = (1..message.len()).find(|at| message[*at] == message[0]);
    message.truncate(repeat.unwrap_or(MESSAGE_LINES));
    message
}

/// One sentence, without the message.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.fault, &self.pass) {
            (Fault::BrokenIr, Some(pass)) => write!(f, "{pass} broke the IR."),
            (Fault::BrokenIr, None) => {
                write!(f, "A pass broke the IR. `-verify-each` tells which.")
            }
            (Fault::Crash, Some(pass)) => write!(f, "The compiler crashed in {pass}."),
            (Fault::Crash, None) => {
                write!(f, "The compiler crashed in a pass that the log does not name.")
            }
        }
    }
}
