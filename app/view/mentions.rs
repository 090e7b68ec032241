//! What a lesson's words name, in the picture of a step.

use cfgscope_analysis::prose::global;
use cfgscope_annotations::Subject;
use cfgscope_diagram::{Item, Theme};
use cfgscope_ir::{Edge, Function, Name};
use cfgscope_trace::Trace;

use super::{Appearance, PreparedView, prose};

/// How many steps either way are searched for something that a step lacks.
const REACH: usize = 100;

#[derive(Default)]
pub(crate) struct Mentions {
    /// In the order of the text.
    pub items: Vec<Item>,
    pub absent: Vec<Absence>,
}

/// A block, a value or an edge that a step does not have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Absence {
    pub name: String,
    /// The nearest step that has it.
    pub step: Option<usize>,
}

#[derive(Clone, Copy)]
enum Mention<'a> {
    Local(&'a str),
    Edge(&'a str, &'a str),
    /// In a function, it stands for the first call.
    Global(&'a str),
}

impl PreparedView {
    /// Finds each `%name`, `%from → %to` and `@name` of some Markdown. In a picture that is not of a
    /// function, it finds the boxes whose titles stand after an `@`, as code, or with emphasis.
    pub(crate) fn mentions(&self, step: usize, text: &str) -> Mentions {
        let Some(trace) = self.trace() else {
            return Mentions { items: self.titled(step, text), absent: Vec::new() };
        };
        let text = prose::plain_text(text);
        let words = Vec::from_iter(prose::pieces(&text).filter(|it| !it.trim().is_empty()));
        let (mut found, mut rest) = (Mentions::default(), &words[..]);
        let is_local = |word: &str| word.len() > 1 && word.starts_with('%');
        while let [word, others @ ..] = rest {
            rest = others;
            match *others {
                ["→", to, ..] if is_local(word) && is_local(to) => {
                    self.look_up(trace, step, Mention::Edge(word, to), &mut found)
                }
                _ if is_local(word) => self.look_up(trace, step, Mention::Local(word), &mut found),
                _ if word.starts_with('@') => {
                    self.look_up(trace, step, Mention::Global(word), &mut found)
                }
                _ => {}
            }
        }
        found
    }

    fn titled(&self, step: usize, text: &str) -> Vec<Item> {
        let picture = self.picture(step, &Appearance::default(), Theme::default());
        let spans = Vec::from_iter(prose::blocks(text).into_iter().flat_map(|block| block.spans));
        let titles = spans.iter().flat_map(|span| {
            let whole = (span.is_code || span.is_emphasised).then_some(span.text.as_str());
            whole.into_iter().chain(prose::pieces(&span.text).filter_map(|it| it.strip_prefix('@')))
        });
        let nodes = &picture.diagram().nodes;
        titles.filter_map(|title| Some(nodes.iter().find(|it| it.title == title)?.item)).collect()
    }

    fn look_up(&self, trace: &Trace, step: usize, mention: Mention<'_>, found: &mut Mentions) {
        let at = |step: usize| mention.find(&trace.step(step).function);
        if let Some(subject) = at(step) {
            return found.items.push(subject.into());
        }
        let name = match mention {
            Mention::Local(name) => name.to_owned(),
            Mention::Edge(from, to) => format!("{from} → {to}"),
            Mention::Global(_) => return,
        };
        let beside = self.rival.as_ref().map(|it| it.scene.trace().step(self.rival_step(step)));
        if beside.is_some_and(|it| mention.find(&it.function).is_some())
            || found.absent.iter().any(|it| it.name == name)
        {
            return;
        }
        let mut others = (1..=REACH).flat_map(|far| [step.checked_sub(far), Some(step + far)]);
        let has_it = |other: &usize| *other <= trace.last_index() && at(*other).is_some();
        found.absent.push(Absence { name, step: others.find_map(|it| it.filter(has_it)) });
    }

    /// The step of the second run that does what this step does. A replayed bug takes other steps
    /// than the correct pass, so that is seldom the one with the same number.
    pub(crate) fn rival_step(&self, step: usize) -> usize {
        let runs = self.trace().zip(self.rival.as_ref()).filter(|_| self.mode.pass().is_some());
        let Some((trace, rival)) = runs else { return step };
        let (own, other) = (trace.step(step), rival.scene.trace());
        if rival.parting.is_none_or(|parting| step < parting) {
            return step;
        } else if step == trace.last_index() {
            return other.last_index();
        }
        let alike = (0..=other.last_index()).filter(|&it| {
            let reason = &other.step(it).reason;
            reason.kind() == own.reason.kind()
        });
        let (main, subjects) = (own.subjects().first().copied(), own.subjects());
        let distance = |&it: &usize| {
            let theirs = other.step(it).subjects();
            let shared = theirs.iter().filter(|it| subjects.contains(it)).count();
            (std::cmp::Reverse(shared), theirs.first().copied() != main, it.abs_diff(step))
        };
        alike.min_by_key(distance).unwrap_or(step)
    }
}

impl Mention<'_> {
    fn find(self, function: &Function) -> Option<Subject> {
        let is_called = |name: &Name, word: &str| *name == Name::from_spelling(word[1..].into());
        let block = |word| function.blocks().find(|block| is_called(&block.name, word));
        match self {
            Self::Local(word) => block(word).map(|block| block.id.into()).or_else(|| {
                let params = function.params().iter().map(|param| param.id);
                let mut values = params.chain(function.insts().map(|(_, inst)| inst.id));
                let name = |id| function.value(id).name.as_ref();
                values.find(|&id| name(id).is_some_and(|it| is_called(it, word))).map(Into::into)
            }),
            Self::Edge(from, to) => {
                let (from, to) = (block(from)?, block(to)?.id);
                let slot = from.successors().iter().position(|&it| it == to)?;
                Some(Edge { from: from.id, slot }.into())
            }
            Self::Global(word) => {
                let is_it = |name: &Name| is_called(name, word) || global(name) == word;
                let mut insts = function.insts().map(|(_, inst)| inst);
                insts.find(|inst| inst.callee_name().is_some_and(is_it)).map(|inst| inst.id.into())
            }
        }
    }
}
