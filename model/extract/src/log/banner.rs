//! The lines that head the sections of a log.

use super::{Moment, pass_names};

pub(super) const MARK: &str = "*** ";

/// What `-debug-pass-manager` and `-print-pass-numbers` write before each pass.
pub(super) const ANNOUNCEMENT: &str = "Running pass";

#[derive(Debug)]
pub(super) enum Banner<'a> {
    /// `*** IR Dump After Pass on target ***`, and the like.
    Dump { moment: Moment, pass: &'a str, target: Target<'a> },
    /// `… omitted because no change ***`
    Unchanged { pass: &'a str, target: Target<'a> },
    /// `*** IR for function name ***`, which divides the diff of a module.
    Function(Target<'a>),
    /// `… filtered out ***`
    Filtered { pass: &'a str, target: Target<'a> },
    /// `*** IR Pass Name invalidated ***`: the pass replaced or deleted what it ran on, so there is no dump.
    Invalidated { pass: &'a str },
    /// A pass that was ignored, or whose function is gone.
    Silent,
}

/// What a pass ran on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target<'a> {
    Module,
    /// A function, or a loop in it.
    Function(&'a str),
    /// A loop in a function that goes unnamed, as it does before LLVM 19.
    Loop,
    /// One function or more of the call graph, with commas between.
    Cycle(&'a str),
    /// The legacy pass manager does not say.
    Unstated,
}

/// What stands before a banner's mark, less any comment sign, if the line is a banner and not a test's mention of one.
pub(super) fn margin(before_mark: &str) -> Option<&str> {
    let margin =
        before_mark.strip_suffix("; ").or(before_mark.strip_suffix("# ")).unwrap_or(before_mark);
    // Windows PowerShell quotes the first line of standard error under `CategoryInfo`.
    let is_mention = margin.contains([';', '"', '`'])
        || margin.contains("CHECK")
        || margin.contains("+ CategoryInfo");
    (margin.len() <= 160 && !is_mention).then_some(margin)
}

impl<'a> Banner<'a> {
    /// Reads what follows [`MARK`] on a line.
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let (title, suffix) = text.split_once(" ***")?;
        let Some(title) = title.strip_prefix("IR ") else {
            let pass = title.split_once("IR Before Last Pass ")?.1.strip_suffix(" Started")?;
            return Some(Self::Dump { moment: Moment::Crash, pass, target: Target::Unstated });
        };
        if let Some(name) = title.strip_prefix("for function ") {
            return Some(Self::Function(Target::parse("", name)));
        }
        if title == "Dump At Start" || title.starts_with("Dump At Start:") {
            return Some(Self::Dump { moment: Moment::Start, pass: "", target: Target::Module });
        }
        if let Some(rest) = title.strip_prefix("Pass ") {
            let pass = rest.strip_suffix(" invalidated");
            return Some(pass.map_or(Self::Silent, |pass| Self::Invalidated { pass }));
        }
        if title.starts_with("Deleted ") {
            return Some(Self::Silent);
        }
        let (moment, rest) = match title.strip_prefix("Dump ")?.split_once(' ')? {
            ("After", rest) => (Moment::After, rest),
            ("Before", rest) => (Moment::Before, rest),
            _ => return None,
        };
        if let Some(rest) = rest.strip_suffix(" omitted because no change") {
            let (pass, target) = split_target(rest);
            return Some(Self::Unchanged { pass, target });
        }
        if let Some(rest) = rest.strip_suffix(" filtered out") {
            let (pass, target) = split_target(rest);
            return Some(Self::Filtered { pass, target });
        }
        // The whole module stands in for a loop that is gone.
        let (pass, target) = split_target(rest.strip_suffix(" (invalidated)").unwrap_or(rest));
        // With `-print-module-scope`, the legacy pass manager adds what the pass ran on.
        let target = match suffix.trim().strip_suffix(')').and_then(|it| it.split_once(": ")) {
            Some(("(function", name)) => Target::Function(name),
            Some(("(loop", _)) => Target::Loop,
            _ => target,
        };
        // `-print-after-pass-number` puts the number before the name.
        let numbered = pass.split_once('-').filter(|(number, _)| number.parse::<u32>().is_ok());
        Some(Self::Dump { moment, pass: numbered.map_or(pass, |(_, pass)| pass), target })
    }
}

pub(super) fn announces(line: &str) -> bool {
    line.trim_start().starts_with(ANNOUNCEMENT)
}

/// Reads `Running pass: Name on f (9 instructions)` or `Running pass 7 Name on f`.
pub(super) fn parse_announcement(line: &str) -> Option<(&str, Target<'_>)> {
    let is_lead = |c: char| c == ':' || c == ' ' || c.is_ascii_digit();
    let text = line.strip_prefix(ANNOUNCEMENT)?.trim_start_matches(is_lead);
    let (pass, target) = text.split_once(" on ")?;
    let sized =
        target.rsplit_once(" (").filter(|(_, size)| size.starts_with(|c: char| c.is_ascii_digit()));
    Some((pass, Target::parse(pass, sized.map_or(target, |(target, _)| target))))
}

fn split_target(text: &str) -> (&str, Target<'_>) {
    // A legacy pass has a description, which may hold "on", and then its argument in brackets.
    let is_argument =
        |rest: &str| rest.contains(" (") && rest.ends_with(')') && !rest.starts_with('(');
    match text.rsplit_once(") on ").map(|(pass, _)| pass.len() + 1).or_else(|| text.find(" on ")) {
        Some(end) if !is_argument(&text[end + 4..]) => {
            (&text[..end], Target::parse(&text[..end], &text[end + 4..]))
        }
        _ => (text, Target::Unstated),
    }
}

impl<'a> Target<'a> {
    fn parse(pass: &str, text: &'a str) -> Self {
        if text == "[module]" {
            Self::Module
        } else if let Some((_, function)) = text.rsplit_once(" in function ") {
            Self::Function(function)
        } else if text.contains("Loop at depth ")
            || text == "<unnamed loop>"
            || pass_names::runs_on_loops(pass)
        {
            Self::Loop
        } else if let Some(names) = text.strip_prefix('(').and_then(|names| names.strip_suffix(')'))
        {
            Self::Cycle(names)
        } else {
            Self::Function(text)
        }
    }
}
