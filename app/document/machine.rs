//! A document's Machine IR, and the run of llc that makes some.

use cfgscope_extract::{Claim, Cleaned, Contents, Excerpt, Found, extract};
use cfgscope_ir::{Name, Outline};
use cfgscope_machine::{MachineCode, Version, may_hold_machine_ir};
use cfgscope_trace::Progress;

use super::{Document, Error, FunctionId, FunctionInfo, Kind};
use crate::host::Tools;

#[derive(Default)]
pub(super) struct Machine {
    code: MachineCode,
    /// The text that it is in, unless that is the document's log.
    text: Option<String>,
    /// Whether the document has no function of LLVM IR.
    is_alone: bool,
}

/// What came of running llc.
pub(crate) struct LlcRun {
    pub(crate) log: Document,
    pub(crate) has_failed: bool,
}

impl Machine {
    /// Finds the IR in a text, and the Machine IR beside it.
    pub(super) fn with_ir(text: String, claim: Claim) -> Option<(Found, Self)> {
        let Some(whole) = may_hold_machine_ir(&text).then(|| text.clone()) else {
            return Some((extract(text, claim)?, Self::default()));
        };
        let found = extract(text, claim);
        if let Some(Found { contents: Contents::Log(log), notes }) = &found {
            let machine = Self { code: MachineCode::read(log.text()), ..Self::default() };
            if log.functions().len() == 0 && !machine.code.functions().is_empty() {
                return Some(machine.alone(log.text().to_owned(), notes.clone()));
            }
            return Some((found?, machine));
        }
        let text = Cleaned::new(&whole).text;
        let machine = Self { code: MachineCode::read(&text), ..Self::default() };
        if machine.code.functions().is_empty() {
            return Some((found?, Self::default()));
        }
        // What is skipped around the IR of a `.mir` file is only YAML.
        Some(match extract(machine.code.blanked(&text), Claim::Unknown) {
            Some(Found { contents: Contents::Module(ir), .. }) if ir.text.contains("define ") => {
                let found = Found { contents: Contents::Module(ir), notes: Vec::new() };
                (found, Self { text: Some(text), ..machine })
            }
            Some(pair @ Found { contents: Contents::Pair { .. }, .. }) => (pair, Self::default()),
            _ => machine.alone(text, Vec::new()),
        })
    }

    fn alone(self, text: String, mut notes: Vec<String>) -> (Found, Self) {
        notes.push("It has only Machine IR, which can be drawn, but not checked or run.".into());
        let found = Found { contents: Contents::Module(Excerpt::default()), notes };
        (found, Self { text: Some(text), is_alone: true, ..self })
    }
}

impl Document {
    pub(super) fn with_machine(mut self, machine: Machine) -> Self {
        let names = machine.code.functions();
        if machine.is_alone {
            let info = |(index, name): (usize, &String)| {
                let blocks = machine.code.last(name).unwrap_or_default().blocks;
                let funclets = blocks.iter().filter(|block| block.starts_funclet()).count();
                let outline = Outline { blocks: blocks.len(), funclets, ..Outline::default() };
                FunctionInfo::new(FunctionId(index), Name::named(name), outline)
            };
            self.functions = names.iter().enumerate().map(info).collect();
        } else if !names.is_empty() {
            let shown = self.functions.iter().filter(|it| machine.code.has(&it.name.raw())).count();
            if let left @ 1.. = names.len().saturating_sub(shown) {
                let left = cfgscope_basics::count(left, "function");
                self.notes.push(format!("Skipped the Machine IR of {left} with no IR."));
            }
        }
        Self { machine, ..self }
    }

    pub(crate) fn has_machine_ir(&self) -> bool {
        !self.machine.code.functions().is_empty()
    }

    pub(crate) fn has_only_machine_ir(&self) -> bool {
        self.machine.is_alone
    }

    /// Whether Machine IR is what it is for, as with a `.mir` file, and not the end of a log of IR.
    pub(crate) fn is_about_machine_ir(&self) -> bool {
        self.machine.text.is_some()
    }

    /// The text that gives this document again, if that is neither its module nor its log.
    pub(crate) fn machine_text(&self) -> Option<&str> {
        self.machine.text.as_deref()
    }

    pub(crate) fn machine_timeline(&self, id: FunctionId) -> Vec<Version> {
        self.machine.code.timeline(&self.function(id).name.raw())
    }

    /// The number of the function's first step of Machine IR, if it has any. Those before it are of IR.
    pub(crate) fn first_machine_step(&self, id: FunctionId) -> Option<usize> {
        self.machine.code.has(&self.function(id).name.raw()).then(|| match self.kind() {
            Kind::Log => self.timeline(id).len(),
            _ => usize::from(!self.machine.is_alone),
        })
    }

    /// The log of llc's passes on this document's module. If llc fails partway, it is the log so far.
    pub(crate) fn run_llc(&self, tools: &Tools, progress: &Progress) -> Result<LlcRun, Error> {
        if self.has_only_machine_ir() {
            return Err(Error::Absent(format!("{} has no IR for llc to compile", self.name)));
        }
        let run = tools.log_llc(self.source().module.source(), progress);
        let run = run.map_err(|cause| self.tool_failed(cause))?;
        let mut log = Self::read(format!("{} (llc)", self.name), run.log, Claim::Unknown)?;
        let failure = run.failure.as_ref();
        log.notes.extend(failure.map(|why| format!("llc {why}. The timeline ends there.")));
        log.notes.push(format!("The passes were run by {}.", run.version));
        Ok(LlcRun { log, has_failed: failure.is_some() })
    }
}
