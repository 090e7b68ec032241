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
    let is_involved = |step: usize| trace.step(step).subjects().contains(&subject);
    let verdict = match subject {
        _ if is_involved(asked.about) => "It plays another part in the step that comes.".into(),
        Subject::Edge(edge)
            if about.changes_ir
                && about.function.contains(edge.from)
                && about.function.target(edge) == function.target(edge) =>
        {
            "The edge stays as it is.".into()
        }
        Subject::PhiEntry { .. } if about.changes_ir => "It stays.".into(),
        Subject::PhiEntry { .. } => "That is not the entry that counts here.".into(),
        _ if in_phase.clone().any(is_involved) => "The step that comes is not about it.".into(),
        _ => format!("No step of the `{}` phase is about it.", about.phase().0),
    };
    format!("{} {verdict}", facts(shown, subject))
}

/// What the IR and the pass's own state say of something.
fn facts(step: &Step, subject: Subject) -> String {
    let function = &step.function;
    let Some(block) = subject.block(function) else { return String::new() };
    let has_funclets =
        function.blocks().any(|it| it.pad().is_some_and(|it| it.opcode.is_funclet_pad()));
    let own = match subject {
        Subject::Block(_) => Some(neighbors(function, block)),
        Subject::Edge(edge) => edge_facts(function, edge),
        Subject::Value(id) => Some(value_facts(function, block, id, has_funclets)),
        Subject::PhiEntry { phi, from } => entry_facts(function, block, phi, from),
    };
    let coloring = if has_funclets { Coloring::at(step) } else { Coloring::default() };
    let funclets = coloring.colors(block).iter().map(|&head| prose::funclet(function, head));
    let colors = match (funclets.len(), subject) {
        (0, _) | (_, Subject::PhiEntry { .. }) => None,
        (count, _) => {
            let name =
                if subject == block.into() { "It".into() } else { function.show_block(block) };
            let only = if count == 1 { " only" } else { "" };
            Some(format!("{name} belongs{only} to {}.", prose::list(funclets)))
        }
    };
    let marks = step.facts().marks.into_iter().filter(|mark| mark.subject == subject);
    let remarks = marks.filter_map(|mark| Some(mark.detail?.to_string())).take(2);
    Vec::from_iter(own.into_iter().chain(colors).chain(remarks)).join(" ")
}

fn neighbors(function: &Function, block: BlockId) -> String {
    let sources = function.blocks().filter(|it| it.successors().contains(&block));
    let sources = Vec::from_iter(sources.map(|it| it.id));
    let mut targets = function.block(block).successors().to_vec();
    targets.dedup();
    let name = function.show_block(block);
    let entered = match sources[..] {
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

fn value_facts(function: &Function, block: BlockId, id: ValueId, has_funclets: bool) -> String {
    let Some(inst) = inst(function, id) else {
        return format!("{} is an argument.", function.show_local(id));
    };
    let (word, name) = (inst.opcode.word(), function.show_block(block));
    let operands = prose::list(inst.locals().map(|it| function.show_local(it)));
    match inst.funclet_bundle().and_then(|token| token.as_local()) {
        Some(pad) => format!("This {word} has a bundle, which names {}.", function.show_local(pad)),
        None if inst.is_phi() && has_funclets => {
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
