//! Why an answer is wrong: what the steps really do with the thing that was picked.

use cfgscope_analysis::{Coloring, Pads, prose};
use cfgscope_annotations::Subject;
use cfgscope_diagram::{Item, Theme};
use cfgscope_ir::{BlockId, Edge, Function, ValueId};
use cfgscope_symbols::captures;
use cfgscope_trace::{Step, Trace};

use super::anchor::answers;
use super::candidates::{inst, label};
use super::{Appearance, Expected, PreparedView};

/// How many steps either way are searched for the one that is about a wrong answer.
const REACH: usize = 300;

/// A question, by its steps.
#[derive(Clone, Copy)]
pub(crate) struct Asked {
    /// The one in whose picture the answer is picked.
    pub shown: usize,
    /// The one to predict. It is `shown` for a question about the picture itself.
    pub about: usize,
    pub expected: Option<Expected>,
}

impl Asked {
    /// The other steps, the nearest first.
    fn others(self, last: usize) -> impl Iterator<Item = usize> + Clone {
        let sides = move |far| [Some(self.about + far), self.about.checked_sub(far)];
        (1..=REACH).flat_map(sides).flatten().filter(move |&step| step <= last)
    }

    fn when(self, step: usize) -> String {
        match step {
            _ if step <= self.shown => format!("has had its turn, at step {step}"),
            _ if step < self.about => format!("has its turn earlier, at step {step}"),
            _ => format!("has its turn later, at step {step}"),
        }
    }
}

impl PreparedView {
    /// A few sentences, which do not name the right answer unless the step's own words do.
    pub(crate) fn why_not(&self, asked: Asked, item: Item) -> String {
        if let Some((trace, subject)) = self.trace().zip(item.subject()) {
            return why_not(trace, asked, subject);
        }
        let name = self.label(asked.shown, item);
        match asked.others(self.last_step()).find(|&it| self.subjects(it).contains(&item)) {
            Some(step) => {
                let picture = self.picture(step, &Appearance::default(), Theme::default());
                format!("{name} {}. {}", asked.when(step), picture.diagram().narration)
            }
            None => format!("No step here is about {name}."),
        }
    }
}

fn why_not(trace: &Trace, asked: Asked, subject: Subject) -> String {
    let (shown, about) = (trace.step(asked.shown), trace.step(asked.about));
    let function = &shown.function;
    let name = match (subject, label(function, subject)) {
        (Subject::PhiEntry { .. }, _) => "That entry".into(),
        (_, label) if label.starts_with('%') => label,
        (_, label) => format!("The {label}"),
    };
    if let (Some(Expected::UnseenWrite), Subject::Value(id)) = (asked.expected, subject) {
        return format!("{name} {}", part_in_captures(function, id));
    } else if asked.about == asked.shown {
        return facts(shown, subject);
    }
    let is_about_it = |step: &usize| match (asked.expected, subject) {
        (_, Subject::Edge(_)) => trace.step(*step).subjects().contains(&subject),
        (None, _) | (_, Subject::PhiEntry { .. }) => {
            trace.step(*step).subjects().first() == Some(&subject)
        }
        (Some(expected), _) => answers(function, trace.step(*step), expected).contains(&subject),
    };
    if let (Subject::PhiEntry { phi, .. }, true) = (subject, about.changes_ir) {
        if about.subjects().contains(&subject) {
            return format!("That is the entry that goes. {}", about.narration().text);
        } else if let Some(&Subject::PhiEntry { phi: other, .. }) = about.subjects().first()
            && other != phi
        {
            let [own, other] = [phi, other].map(|it| about.function.show_local(it));
            return format!("That entry belongs to {own}, and this step changes only {other}.");
        }
    }
    let in_phase =
        asked.others(trace.last_index()).filter(|&it| trace.step(it).phase() == about.phase());
    let mut alike =
        in_phase.clone().filter(|&it| trace.step(it).reason.kind() == about.reason.kind());
    if let Some(step) = alike.find(is_about_it).or_else(|| in_phase.clone().find(is_about_it)) {
        return format!("{name} {}: {}", asked.when(step), trace.step(step).narration().text);
    }
    let verdict = match subject {
        _ if about.subjects().contains(&subject) => {
            "It has a part in what happens, but not the part that is asked for."
        }
        Subject::Block(_) => match rule_for_blocks(shown, about, subject, &name) {
            Some(rule) => return rule,
            None => "",
        },
        Subject::Edge(edge)
            if about.changes_ir
                && about.function.contains(edge.from)
                && about.function.target(edge) == function.target(edge) =>
        {
            "The edge stays as it is."
        }
        Subject::PhiEntry { .. } if about.changes_ir => "It stays.",
        Subject::PhiEntry { .. } => "That is not the entry that counts here.",
        _ => "",
    };
    format!("{} {verdict}", facts(shown, subject)).trim().to_owned()
}

/// Why a block never has a turn, for the steps that do not pick theirs by its edges.
fn rule_for_blocks(shown: &Step, about: &Step, block: Subject, name: &str) -> Option<String> {
    Some(match (about.phase().0, about.reason.kind()) {
        ("search", _) => format!(
            "The search never asks {name}. It asks only the handlers around the call, and stops at the first that takes the exception."
        ),
        ("unwind", _) => format!(
            "Unwinding runs only the cleanups that lie before the chosen handler, and {name} is not one of them."
        ),
        (_, "clone-block") => {
            format!("{} Only a block that funclets share is cloned.", funclets_of(shown, block)?)
        }
        _ => return None,
    })
}

fn has_funclets(function: &Function) -> bool {
    function.blocks().any(|it| it.pad().is_some_and(|it| it.opcode.is_funclet_pad()))
}

/// It starts with a word, since a name after a full stop reads as part of the name before.
fn funclets_of(step: &Step, subject: Subject) -> Option<String> {
    let function = &step.function;
    let block = subject.block(function).filter(|_| has_funclets(function))?;
    let coloring = Coloring::at(step);
    let heads = Some(coloring.colors(block)).filter(|heads| !heads.is_empty())?;
    let owner = match subject {
        Subject::Block(_) => "It",
        Subject::Edge(_) => "The block that it leaves",
        Subject::Value(_) => "Its block",
        Subject::PhiEntry { .. } => return None,
    };
    let only = if heads.len() == 1 { " only" } else { "" };
    let funclets = prose::list(heads.iter().map(|&head| prose::funclet(function, head)));
    Some(format!("{owner} belongs{only} to {funclets}."))
}

/// What the IR and the pass's own state say of something.
fn facts(step: &Step, subject: Subject) -> String {
    let function = &step.function;
    let Some(block) = subject.block(function) else { return String::new() };
    let own = match subject {
        Subject::Block(_) => Some(neighbors(function, block)),
        Subject::Edge(edge) => edge_facts(function, edge),
        Subject::Value(id) => Some(value_facts(function, block, id)),
        Subject::PhiEntry { phi, from } => entry_facts(function, block, phi, from),
    };
    let marks = step.facts().marks.into_iter().filter(|mark| mark.subject == subject);
    let remarks = marks.filter_map(|mark| mark.detail).take(2).map(|remark| {
        if remark.starts_with(['%', '@']) { format!("Here {remark}") } else { remark.to_string() }
    });
    Vec::from_iter(own.into_iter().chain(funclets_of(step, subject)).chain(remarks)).join(" ")
}

fn neighbors(function: &Function, block: BlockId) -> String {
    let sources = function.blocks().filter(|it| it.successors().contains(&block));
    let sources = Vec::from_iter(sources.map(|it| it.id));
    let mut targets = function.block(block).successors().to_vec();
    targets.dedup();
    let name = function.show_block(block);
    let entered = match sources[..] {
        [] if function.entry() == Some(block) => format!("The function starts in {name}"),
        [] => format!("No edge leads to {name}"),
        [only] => format!("{name} is entered only from {}", function.show_block(only)),
        _ => format!("{name} is entered from {}", prose::blocks(function, sources)),
    };
    match targets[..] {
        [] => format!("{entered}, and it leads to no other block."),
        _ => {
            format!("{entered}, and it leads to {}.", prose::blocks(function, targets))
        }
    }
}

fn edge_facts(function: &Function, edge: Edge) -> Option<String> {
    let end = function.block(edge.from).terminator()?;
    let (from, to) = (function.show_block(edge.from), function.show_block(function.target(edge)?));
    Some(match Pads::of(function).returns_to(end) {
        Some(head) => {
            format!("The catchret in {from} returns to {}.", prose::funclet(function, head))
        }
        None if end.unwind_slot() == Some(edge.slot) => {
            format!("Only an exception goes from {from} to {to}.")
        }
        None => format!("The `{}` at the end of {from} leads to {to}.", end.opcode.word()),
    })
}

fn value_facts(function: &Function, block: BlockId, id: ValueId) -> String {
    let Some(inst) = inst(function, id) else {
        return format!("{} is an argument.", function.show_local(id));
    };
    let (word, name) = (inst.opcode.word(), function.show_block(block));
    let operands = prose::list(inst.locals().map(|it| function.show_local(it)));
    match inst.funclet_bundle().and_then(|token| token.as_local()) {
        Some(pad) => format!("This {word} has a bundle, which names {}.", function.show_local(pad)),
        None if inst.is_phi() && has_funclets(function) => {
            let pad = if function.block(block).pad().is_some() { "a" } else { "no" };
            format!("This PHI is in {name}, which has {pad} pad.")
        }
        None if inst.locals().next().is_none() => {
            format!("This `{word}` in {name} uses no other value of the function.")
        }
        None => format!("This `{word}` in {name} uses {operands}."),
    }
}

fn entry_facts(function: &Function, block: BlockId, phi: ValueId, from: BlockId) -> Option<String> {
    let inst = inst(function, phi)?;
    let value = function.show_value(inst.incoming_from(from)?, &inst.ty);
    let [from, block] = [from, block].map(|it| function.show_block(it));
    let phi = function.show_local(phi);
    Some(format!(
        "This entry gives {phi} the value {value} when control comes to {block} from {from}."
    ))
}

fn part_in_captures(function: &Function, id: ValueId) -> String {
    let mut all = captures::literals(function).into_iter().flat_map(|literal| literal.captures);
    match all.find(|capture| capture.fill.as_ref().is_some_and(|fill| fill.inst == id)) {
        Some(capture) => {
            let variable = capture.variable.map_or("a variable".into(), |it| format!("`{it}`"));
            format!("fills the literal's field for {variable}, so the block does see it.")
        }
        None => "does not change a variable after a literal has copied it.".into(),
    }
}
