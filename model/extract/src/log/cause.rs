//! The passes that may have made a version.

use std::fmt;

use super::pass_names;

/// More than any pipeline has. It bounds the work on each dump.
const MAX_PASSES: usize = 256;

/// The passes that may have made the changes between a version and its [`Base`](super::Base).
///
/// It is empty for the input of a pipeline, and for a version that changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cause {
    /// The candidates, each once, in the order in which they first ran.
    pub passes: Vec<String>,
    /// Why the changes may be the work of none of them.
    pub gap: Option<Gap>,
}

/// What a log leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// It shows no earlier state, so anything here may have been in the input.
    Earlier,
    /// A pass that it does not list may have run.
    Unlisted,
}

impl Cause {
    /// The pass that made every change, if the log can tell.
    pub fn culprit(&self) -> Option<&str> {
        match (&self.passes[..], self.gap) {
            ([pass], None) => Some(pass),
            _ => None,
        }
    }

    /// A sentence on what the log cannot tell, if there is anything.
    pub fn doubt(&self) -> Option<&'static str> {
        match (self.passes.len(), self.gap) {
            (_, Some(Gap::Earlier)) => Some(
                "The log shows no earlier state, so it cannot tell what a pass made and what was in the input.",
            ),
            (_, Some(Gap::Unlisted)) => {
                Some("The log does not list every pass, so it cannot tell which made each change.")
            }
            (2.., None) => Some("The log cannot tell which of these passes made each change."),
            (_, None) => None,
        }
    }

    pub(super) fn add(&mut self, pass: &str) {
        if pass_names::is_bystander(pass) || self.passes.iter().any(|known| known == pass) {
            return;
        }
        if self.passes.len() < MAX_PASSES {
            self.passes.push(pass.into());
        } else {
            self.gap = Some(Gap::Unlisted);
        }
    }

    /// Takes in the candidates of a later stretch.
    pub fn absorb(&mut self, other: &Self) {
        other.passes.iter().for_each(|pass| self.add(pass));
        self.gap = self.gap.or(other.gap);
    }
}

/// Such as "A, B or an unlisted pass".
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gap = self.gap.map(|gap| match gap {
            Gap::Earlier => "earlier",
            Gap::Unlisted => "an unlisted pass",
        });
        match &Vec::from_iter(self.passes.iter().map(String::as_str).chain(gap))[..] {
            [] => Ok(()),
            [only] => f.write_str(only),
            [others @ .., last] => write!(f, "{} or {last}", others.join(", ")),
        }
    }
}
