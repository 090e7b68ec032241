//! The lines that head the sections of a log.

use super::Moment;

pub(super) const MARK: &str = "*** IR ";

#[derive(Debug)]
pub(super) enum Banner<'a> {
    /// `*** IR Dump After Pass on target ***`, and the like.
    Dump { moment: Moment, pass: &'a str, target: Target<'a> },
    /// `… omitted because no change ***`
    Unchanged { pass: &'a str, target: Target<'a> },
    /// `*** IR for function name ***`, which divides the diff of a module.
    Function(Target<'a>),
    /// `… filtered out ***`
    Filtered,
    /// A pass that was ignored, or whose loop or function is gone.
    Silent,
}

/// What a pass ran on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target<'a> {
    Module,
    /// A function, or a loop in it.
    Function(&'a str),
    /// One function or more of the call graph, with commas between.
    Cycle(&'a str),
    /// The legacy pass manager does not say.
    Unstated,
}

/// What stands before a banner's mark, less any comment sign, if the line is a banner and not a test's mention of one.
pub(super) fn margin(before_mark: &str) -> Option<&str> {
    let margin =
        before_mark.strip_suffix("; ").or(before_mark.strip_suffix("# ")).unwrap_or(before_mark);
    (margin.len() <= 160 && !margin.contains([';', '"', '`']) && !margin.contains("CHECK"))
        .then_some(margin)
}

impl<'a> Banner<'a> {
    /// Reads what follows [`MARK`] on a line.
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let (title, _) = text.split_once(" ***")?;
        if let Some(name) = title.strip_prefix("for function ") {
            return Some(Self::Function(Target::parse(name)));
        }
        if title == "Dump At Start" || title.starts_with("Dump At Start:") {
            return Some(Self::Dump { moment: Moment::Start, pass: "", target: Target::Module });
        }
        if title.starts_with("Pass ")
            || title.starts_with("Deleted ")
            || title.ends_with("invalidated)")
        {
            return Some(Self::Silent);
        }
        if title.ends_with(" filtered out") {
            return Some(Self::Filtered);
        }
        let (moment, rest) = match title.strip_prefix("Dump ")?.split_once(' ')? {
            ("After", rest) => (Moment::After, rest),
            ("Before", rest) => (Moment::Before, rest),
            _ => return None,
        };
        let unchanged = rest.strip_suffix(" omitted because no change");
        let (pass, target) = split_target(unchanged.unwrap_or(rest));
        Some(if unchanged.is_some() {
            Self::Unchanged { pass, target }
        } else {
            Self::Dump { moment, pass, target }
        })
    }
}

fn split_target(text: &str) -> (&str, Target<'_>) {
    // A legacy pass has a description, which may hold "on", and then its argument in brackets.
    let is_argument =
        |rest: &str| rest.contains(" (") && rest.ends_with(')') && !rest.starts_with('(');
    match text.rsplit_once(") on ").map(|(pass, _)| pass.len() + 1).or_else(|| text.find(" on ")) {
        Some(end) if !is_argument(&text[end + 4..]) => {
            (&text[..end], Target::parse(&text[end + 4..]))
        }
        _ => (text, Target::Unstated),
    }
}

impl<'a> Target<'a> {
    fn parse(text: &'a str) -> Self {
        if text == "[module]" {
            Self::Module
        } else if let Some((_, function)) = text.rsplit_once(" in function ") {
            Self::Function(function)
        } else if text.contains("Loop at depth ") {
            Self::Unstated
        } else if let Some(names) = text.strip_prefix('(').and_then(|names| names.strip_suffix(')'))
        {
            Self::Cycle(names)
        } else {
            Self::Function(text)
        }
    }
}
