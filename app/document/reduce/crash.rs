//! Tells one failure of `opt` from another, so that a reduction does not slip to a different bug.

use crate::host::Ending;

/// How many words of a message count. Later ones tend to quote the IR.
const WORDS: usize = 8;

/// What stays the same about a failure as its input shrinks.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Crash {
    ending: String,
    /// The innermost pass of the stack dump.
    pass: Option<String>,
    message: String,
}

impl Crash {
    pub(super) fn of(ending: &Ending, output: &str) -> Self {
        let pass = |line: &str| {
            Some(line.split_once("Running pass \"")?.1.split(['"', '<', '(']).next()?.to_owned())
        };
        let message = match message(output) {
            // What was written until then depends on the clock.
            _ if matches!(ending, Ending::Timeout(_) | Ending::Flood) => String::new(),
            Some(line) if is_assertion(line) => line.to_owned(),
            line => plain_words(line.unwrap_or_default()),
        };
        Self { ending: ending.to_string(), pass: output.lines().rev().find_map(pass), message }
    }

    /// As in "opt crashed (signal: 6) in the pass gvn: …".
    pub(super) fn describe(&self, output: &str) -> String {
        let pass =
            self.pass.iter().filter(|it| *it != "verify").map(|it| format!(" in the pass {it}"));
        let message = message(output).map(|line| format!(": {line:.200}")).unwrap_or_default();
        let sentence = format!("opt {}{}{message}", self.ending, pass.collect::<String>());
        if sentence.ends_with(['.', '!']) { sentence } else { sentence + "." }
    }
}

fn is_assertion(line: &str) -> bool {
    line.contains("Assertion") || line.contains("UNREACHABLE executed")
}

/// The line that says what went wrong, if there is one before the stack dump.
fn message(output: &str) -> Option<&str> {
    let is_dump = |line: &&str| line.starts_with("PLEASE submit") || line.starts_with("Stack dump");
    let is_chatter = |line: &&str| {
        line.is_empty()
            || ["warning:", "WARNING:", "remark:", "note:"].iter().any(|it| line.contains(it))
    };
    let lines =
        || output.lines().map(str::trim).take_while(|it| !is_dump(it)).filter(|it| !is_chatter(it));
    lines().find(|line| is_assertion(line)).or_else(|| lines().next())
}

/// The start of a message, without its numbers and names.
fn plain_words(line: &str) -> String {
    let words = line.split_whitespace().take_while(|word| !word.starts_with(['%', '@']));
    let varies = |it: char| it.is_ascii_digit() || "\"'`/".contains(it);
    words.filter(|word| !word.contains(varies)).take(WORDS).collect::<Vec<_>>().join(" ")
}
