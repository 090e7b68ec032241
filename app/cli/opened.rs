//! What every subcommand does first: open the input, and settle which functions are meant.

use std::path::Path;

use cfgscope_ir::Function;

use super::args::{InputArgs, PassArgs};
use super::{Failure, Status, diagnostic, printable, progress, tell};
use crate::document::{Document, FunctionId, Input, Kind, Request};
use crate::host::{Tools, map_in_parallel};

pub(super) struct OpenedInput {
    pub(super) document: Document,
    pub(super) tools: Tools,
    /// What `--function` names.
    pub(super) function: Option<FunctionId>,
    /// What opening the input has to add to the exit status.
    pub(super) status: Status,
}

impl OpenedInput {
    pub(super) fn open(args: &InputArgs) -> Result<Self, Failure> {
        Self::open_pair(args, None)
    }

    /// With a second file, the document is the pair of the two.
    pub(super) fn open_pair(args: &InputArgs, after: Option<&Path>) -> Result<Self, Failure> {
        let mut tools = args.tools.on_this_machine();
        tools.settings.llc = args.llc.clone().flatten();
        tools.settings.llc_flags = args.llc_flags.join(" ");
        if after == Some(Path::new("-")) && args.file == Path::new("-") {
            return Err("only one of the two files can be standard input".into());
        }
        let mut document = open(&args.file, &tools)?;
        let mut status = Status::Fine;
        if let Some(pipeline) = &args.pipeline {
            document = document.run_pipeline(pipeline, &tools, progress::shared())?;
            tell_notes(&document);
            if !document.has_result() {
                status = Status::Failed;
            }
        }
        if args.runs_llc() && status == Status::Fine {
            let run = document.run_llc(&tools, progress::shared())?;
            document = run.log;
            tell_notes(&document);
            if run.has_failed {
                status = Status::Failed;
            }
        }
        if let Some(number) = args.dump {
            document = document.at_dump(number)?;
        }
        if let Some(after) = after {
            document = Document::pair(&document, &open(after, &tools)?);
        }
        Ok(Self { status, ..Self::new(document, tools, args.function.as_deref())? })
    }

    pub(super) fn new(
        document: Document,
        tools: Tools,
        function: Option<&str>,
    ) -> Result<Self, Failure> {
        let find = |document: &Document| function.map(|it| document.find_function(it)).transpose();
        let document = find(&document)?.and_then(|id| document.turned_to(id)).unwrap_or(document);
        let function = find(&document)?;
        Ok(Self { document, tools, function, status: Status::Fine })
    }

    /// What the pass flags ask for. With none, a log or a pair shows its changes.
    pub(super) fn request(&self, args: &PassArgs) -> Result<Request, Failure> {
        Ok(match args.chosen()? {
            Some((pass, options)) if args.against_llvm => Request::AgainstLlvm(pass, options),
            Some((pass, options)) => Request::Pass(pass, options),
            None if self.document.kind() == Kind::Module => Request::Input,
            None => Request::Changes,
        })
    }

    /// The function that was named, or else the one where most happens.
    fn one_function(&self, request: &Request) -> Result<FunctionId, Failure> {
        if let Some(id) = self.function {
            return Ok(id);
        }
        let id = self.document.busiest_function(request)?;
        if let count @ 2.. = self.document.functions().len() {
            let name = printable(&self.document.function(id).title());
            tell(
                "note",
                format!(
                    "Showing {name}, the busiest of {count} functions. Choose another with --function."
                ),
            );
        }
        Ok(id)
    }

    /// Settles on one function, and shows what the parser could not read in it and around it.
    pub(super) fn read_one_function(
        &self,
        request: &Request,
    ) -> Result<(FunctionId, Status), Failure> {
        let status = self.show_module_problems();
        let id = self.one_function(request)?;
        if self.document.kind() == Kind::Log || self.document.has_only_machine_ir() {
            return Ok((id, status));
        }
        let body = self.document.body(id)?;
        Ok((id, status.max(diagnostic::show_problems(&body.source, body.errors()))))
    }

    /// The function that was named, or else all, with the same shown for each.
    pub(super) fn read_functions(&self) -> Result<(Vec<Function>, Status), Failure> {
        let (document, mut status) = (&self.document, self.show_module_problems());
        let mut functions = Vec::new();
        for body in map_in_parallel(&document.selection(self.function), |id| document.body(*id)) {
            let body = body?;
            if document.kind() != Kind::Log {
                status = status.max(diagnostic::show_problems(&body.source, body.errors()));
            }
            functions.push(body.function.clone());
        }
        Ok((functions, status))
    }

    /// Shows what the parser cannot read anywhere in the module.
    pub(super) fn show_all_problems(&self) -> Status {
        let source = self.document.source();
        let errors = |id: &_| Some(source.body_of(*id)?.errors().cloned().collect::<Vec<_>>());
        let in_bodies = map_in_parallel(&self.document.globals(None), errors);
        diagnostic::show_problems(
            source,
            source.module.problems().iter().chain(in_bodies.iter().flatten().flatten()),
        )
        .max(self.status)
    }

    /// Shows what the parser could not read outside the function bodies. A log has no one module to look at.
    pub(super) fn show_module_problems(&self) -> Status {
        let after = (self.document.kind() != Kind::Log).then(|| self.document.source());
        let sources = self.document.before().into_iter().chain(after);
        sources
            .map(|source| diagnostic::show_problems(source, source.module.problems()))
            .fold(self.status, Status::max)
    }
}

fn open(path: &Path, tools: &Tools) -> Result<Document, Failure> {
    let read = || Document::open(Input::from_argument(path.into()), tools, progress::shared());
    let document = if path == Path::new("-") { progress::hide_while_typing(read) } else { read() }?;
    tell_notes(&document);
    Ok(document)
}

fn tell_notes(document: &Document) {
    for note in document.notes() {
        tell("note", format!("{}: {note}", document.name()));
    }
}
