//! Why the window could not do what was asked. Each error is a whole message for the user.

use std::io;
use std::path::PathBuf;

use super::saving::Obstacle;
use crate::host::file::describe;
use crate::view::{CaseError, ExportError};
use crate::{document, formats};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Document(#[from] document::Error),
    #[error(transparent)]
    Format(#[from] formats::Error),
    #[error(transparent)]
    Export(#[from] ExportError),
    #[error(transparent)]
    Case(#[from] CaseError),
    #[error("Open one file, or two to compare them. That was {0}.")]
    FileCount(usize),
    #[error("{name}:{line}:{column}: {message}")]
    Parse { name: String, line: usize, column: usize, message: String },
    #[error("{0}\nThis is the last good version of the file.")]
    Reload(Box<Self>),
    #[error("The file's name must end in .svg, .png, .html or .dot.")]
    PictureName,
    #[error("{} was not saved.", .0.display())]
    WriteCancelled(PathBuf),
    #[error("{} was not saved: {}", .path.display(), describe(.cause))]
    Write { path: PathBuf, cause: io::Error },
    #[error("{} was not saved: {obstacle}", .path.display())]
    Edits { path: PathBuf, obstacle: Obstacle },
    #[error("The work was stopped before it was done.")]
    Interrupted,
    #[error("The lesson has no pages yet.")]
    NoPages,
    #[error("The question on page {page} still needs {lack}.")]
    Unfinished { page: usize, lack: &'static str },
    #[error("That cannot be an answer. Click a block, an edge or a line of this step.")]
    NoAnswer,
    /// A job panicked, or could not be started.
    #[error(
        "cfgscope hit a fault of its own, not one in your IR. Please report it, with this input."
    )]
    Fault,
}
