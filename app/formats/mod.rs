//! The files that cfgscope keeps for its users. Each is RON, with a version of its own.
//!
//! Whatever a release has written must open in all later ones. So a field may be added, with a
//! default, but any other change needs a new version, a migration, and a fixture in `fixtures/`.

mod error;
pub(crate) mod lesson;
pub(crate) mod link;
pub(crate) mod settings;
pub(crate) mod view;

use std::path::Path;

use ron::error::Position;
use ron::extensions::Extensions;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub(crate) use self::error::Error;
use self::error::SyntaxError;
use crate::host::Host;
use crate::host::encoding::decode_lossily;
use crate::host::file::{self, ReadError};

/// A `.ron` file that the user has opened.
pub(crate) enum Stored {
    View(Box<view::SavedView>),
    Lesson(Box<lesson::Lesson>),
}

pub(crate) fn is_stored(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

/// Reads a saved view or a lesson.
pub(crate) fn open(host: &dyn Host, path: &Path) -> Result<Stored, Error> {
    let (name, text) = (path.display().to_string(), read_text(host, path)?);
    // The first word, after any comments, says which it is.
    let first_word =
        text.lines().map(str::trim_start).find(|line| line.starts_with(char::is_alphabetic));
    if first_word.is_some_and(|line| line.starts_with("View")) {
        view::SavedView::parse(&name, &text).map(|view| Stored::View(Box::new(view)))
    } else {
        lesson::Lesson::parse(&name, &text).map(|lesson| Stored::Lesson(Box::new(lesson)))
    }
}

fn read_text(host: &dyn Host, path: &Path) -> Result<String, Error> {
    let unreadable = |cause| Error::Read { path: path.into(), cause };
    let bytes = host.read(path).map_err(unreadable)?;
    match decode_lossily(&bytes) {
        _ if file::is_bitcode(&bytes) => Err(Error::Bitcode(path.into())),
        text if text.trim().is_empty() => Err(unreadable(ReadError::Empty)),
        text => Ok(text.replace("\r\n", "\n")),
    }
}

/// For a field that is written only if it says something.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The folders on the writer's machine are nobody else's business.
fn without_folders(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or_default()
}

fn ron_options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

fn to_text(value: &impl Serialize) -> Result<String, Error> {
    let style =
        ron::ser::PrettyConfig::new().struct_names(true).escape_strings(false).new_line("\n");
    ron_options()
        .to_string_pretty(value, style)
        .map(|text| text + "\n")
        .map_err(|error| Error::Encode(Box::new(error)))
}

/// Reads a file whose version is at most `newest`. The version is read first and alone, since a
/// later one may mean anything by the rest.
fn from_text<T: DeserializeOwned>(name: &str, text: &str, newest: u32) -> Result<T, Error> {
    match version_of(text) {
        Some(version) if version > newest => {
            Err(Error::TooNew { name: name.into(), version, newest })
        }
        _ => ron_options().from_str(text).map_err(|error| {
            let Position { line, col: column } = error.span.start;
            let found = text
                .lines()
                .nth(line.saturating_sub(1))
                .and_then(|line| line.chars().nth(column.saturating_sub(1)));
            let cause = match error.code {
                ron::Error::ExceededRecursionLimit => SyntaxError::TooDeep,
                code if found == Some('\u{a0}') => SyntaxError::NoBreakSpace(code),
                code => SyntaxError::Other(code),
            };
            Error::Syntax { name: name.into(), line, column, cause: Box::new(cause) }
        }),
    }
}

fn version_of(text: &str) -> Option<u32> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let value: ron::Value = ron_options().from_str(text).ok()?;
    value.into_rust::<Versioned>().ok().map(|file| file.version)
}

#[cfg(test)]
mod tests {
    #[test]
    fn deep_nesting_is_refused() {
        let error = super::from_text::<ron::Value>("a.ron", &"[".repeat(100_000), 1)
            .unwrap_err()
            .to_string();
        assert!(error.ends_with("nested too deeply"), "{error}");
    }

    #[test]
    fn a_no_break_space_from_a_web_page_is_named() {
        let error =
            super::from_text::<Vec<u8>>("a.ron", "[\n1,\u{a0}2]", 1).unwrap_err().to_string();
        assert!(error.starts_with("a.ron:2:3: ") && error.ends_with("a no-break space"), "{error}");
    }
}
