//! From a file, standard input or a paste to a [`Document`].

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use cfgscope_compare::Strictness;
use cfgscope_extract::{Claim, Contents};
use cfgscope_trace::Progress;

use super::machine::Machine;
use super::{Content, Document, Error, LoadedModule};
use crate::host::file::{self, Data};
use crate::host::{Language, ToolError, Tools};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    File(PathBuf),
    Stdin,
    /// A paste, a sample or an edit. If `name` ends in `.ll`, stray words are errors and not prose.
    Text {
        name: String,
        text: String,
    },
}

impl Input {
    /// A command-line argument, where `-` is standard input.
    pub(crate) fn from_argument(path: PathBuf) -> Self {
        if path == Path::new("-") { Self::Stdin } else { Self::File(path) }
    }
}

impl Document {
    /// Reads the input. Only bitcode and source files make it start a tool.
    pub(crate) fn open(input: Input, tools: &Tools, progress: &Progress) -> Result<Self, Error> {
        let (name, path, data) = match input {
            Input::Text { name, text } => return Self::from_text(name, text),
            Input::Stdin => ("<stdin>".to_owned(), None, file::read_stdin(&*tools.host)),
            Input::File(path) => {
                let data = file::read(&*tools.host, &path);
                (path.display().to_string(), Some(path), data)
            }
        };
        let failed = |cause| Error::Tool { name: name.clone(), cause };
        let source_file = path.as_deref().and_then(|path| Some((path, Language::of(path)?)));
        let document =
            match (data.map_err(|cause| Error::Read { name: name.clone(), cause })?, source_file) {
                (Data::Bitcode(bytes), _) => {
                    Self::from_tool(&name, tools.disassemble(&bytes, progress).map_err(failed)?)
                }
                (Data::Text(_), Some((path, language))) => {
                    Self::compile(&name, path, language, tools, progress)
                }
                (Data::Text(text), None) => Self::from_text(name, text),
            };
        Ok(Self { path, ..document? })
    }

    /// Finds the IR in any text. See [`Input::Text`].
    pub(crate) fn from_text(name: String, text: String) -> Result<Self, Error> {
        let claims_ir = Path::new(&name)
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("ll"));
        Self::read(name, text, if claims_ir { Claim::Ir } else { Claim::Unknown })
    }

    pub(super) fn tool_failed(&self, cause: ToolError) -> Error {
        Error::Tool { name: self.name.clone(), cause }
    }

    /// Line numbers are those of the tool's output, and the name says so.
    pub(super) fn from_tool(name: &str, output: String) -> Result<Self, Error> {
        Ok(Self { name: name.into(), ..Self::read(format!("{name} (as IR)"), output, Claim::Ir)? })
    }

    pub(super) fn read(name: String, text: String, claim: Claim) -> Result<Self, Error> {
        let (found, machine) =
            Machine::with_ir(text, claim).ok_or_else(|| Error::NoIr(name.clone()))?;
        let source = |excerpt| LoadedModule::new(&name, excerpt);
        let mut rewrite = None;
        let content = match found.contents {
            Contents::Module(excerpt) => {
                rewrite = excerpt.source_and_target().map(|sides| sides.map(source));
                Content::Module(source(excerpt))
            }
            Contents::Pair { before, after } => Content::Pair {
                before: source(before),
                after: source(after),
                strictness: Strictness::Exact,
            },
            Contents::Log(log) => {
                Content::Log { log: Box::new(log), first: OnceLock::new(), last: OnceLock::new() }
            }
        };
        Ok(Self { rewrite, ..Self::new(name, content, found.notes) }.with_machine(machine))
    }
}
