//! Why a stored file cannot be used. Each error is a whole message, with the file and line where there are any.

use std::io;
use std::path::PathBuf;

use crate::document;
use crate::host::file::{ReadError, describe};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{}: {cause}", .path.display())]
    Read { path: PathBuf, cause: ReadError },
    #[error("{}: {}", .path.display(), describe(.cause))]
    Write { path: PathBuf, cause: io::Error },
    #[error("{}: this is bitcode, not RON", .0.display())]
    Bitcode(PathBuf),
    #[error(
        "{name} has format version {version}, and this cfgscope reads up to version {newest}. Update cfgscope to open it."
    )]
    TooNew { name: String, version: u32, newest: u32 },
    #[error("{name}:{line}:{column}: {cause}")]
    Syntax { name: String, line: usize, column: usize, cause: Box<SyntaxError> },
    #[error("{name}: a saved view needs the field `{field}`")]
    Incomplete { name: String, field: &'static str },
    /// A lesson names something that is not there.
    #[error("{name}:{line}: found {word}, but expected {expected}")]
    Mistake { name: String, line: usize, word: String, expected: String },
    #[error(
        "The view uses the {what} \"{name}\", which this cfgscope lacks. A later version may have it."
    )]
    Unknown { what: &'static str, name: String },
    #[error("This view cannot be a page, since a lesson could not show it again by itself.")]
    Unrecordable,
    #[error(transparent)]
    Link(#[from] super::link::LinkError),
    #[error(transparent)]
    Document(#[from] document::Error),
    #[error(transparent)]
    Encode(Box<ron::Error>),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum SyntaxError {
    #[error("the values here are nested too deeply")]
    TooDeep,
    #[error("{0}, but found a no-break space")]
    NoBreakSpace(ron::Error),
    #[error(transparent)]
    Other(ron::Error),
}
