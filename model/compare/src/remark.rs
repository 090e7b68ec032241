//! Adds to a comparison's last step what only its caller knows.

use std::any::Any;
use std::sync::Arc;

use cfgscope_annotations::{Annotations, Subject, Table};
use cfgscope_ir::Function;
use cfgscope_trace::{Narration, Phase, Reason, Trace};

/// The last step's words end in these sentences, and its tables in `table`.
pub fn with_remarks(
    trace: Trace,
    sentences: impl IntoIterator<Item = String>,
    table: Option<Table>,
) -> Trace {
    let text = sentences.into_iter().flat_map(|sentence| [" ".to_owned(), sentence]).collect();
    let mut steps = trace.steps().to_vec();
    let last = &mut steps[trace.last_index()];
    last.reason = Arc::new(Remarked { reason: last.reason.clone(), text, table });
    Trace::new(steps.remove(0), steps, trace.outcome().clone())
}

struct Remarked {
    reason: Arc<dyn Reason>,
    text: String,
    table: Option<Table>,
}

impl Reason for Remarked {
    fn phase(&self) -> Phase {
        self.reason.phase()
    }

    fn kind(&self) -> &'static str {
        self.reason.kind()
    }

    fn narrate(&self, function: &Function) -> Narration {
        let Narration { title, text } = self.reason.narrate(function);
        Narration::new(title, text + &self.text)
    }

    fn subjects(&self) -> Vec<Subject> {
        self.reason.subjects()
    }

    fn facts(&self, function: &Function) -> Annotations {
        let mut facts = self.reason.facts(function);
        facts.tables.extend(self.table.clone());
        facts
    }

    fn baseline(&self, function: &Function) -> Option<Function> {
        self.reason.baseline(function)
    }

    fn kept_analysis(&self) -> Option<Box<dyn Any>> {
        self.reason.kept_analysis()
    }

    fn explain(&self, function: &Function, selection: Subject) -> Annotations {
        self.reason.explain(function, selection)
    }
}
