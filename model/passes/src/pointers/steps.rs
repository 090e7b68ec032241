//! The inference as a pass: one step for each pointer, in the order in which its mode decides them.

use std::sync::{Arc, OnceLock};

use cfgscope_analysis::prose;
use cfgscope_annotations::{Annotations, Subject};
use cfgscope_ir::{Function, GlobalId, ValueId};
use cfgscope_trace::{Halt, Narration, Phase, Reason, Recorder};
use rustc_hash::{FxHashMap, FxHashSet};

use super::casts::Demand;
use super::facts::{Facts, How, Role};
use super::overlay::{Entry, Shown};
use super::shape::Node;
use super::solution::{Basis, Witness};
use super::{Inference, Mode, cache};
use crate::definition::Definition;
use crate::{Alternative, Interest, Options, Setting, Switch};

const GLOBALS: Phase = Phase("globals");
const ARGUMENTS: Phase = Phase("arguments");
const INSTRUCTIONS: Phase = Phase("instructions");
const PROPAGATE: Phase = Phase("propagate");
const SIGNATURES: Phase = Phase("signatures");
const CASTS: Phase = Phase("casts");
const PHASES: &[Phase] = &[GLOBALS, ARGUMENTS, INSTRUCTIONS, PROPAGATE, SIGNATURES, CASTS];

pub(crate) const PASS: Definition = Definition {
    name: "pointers",
    title: "Pointers",
    phases: PHASES,
    stops: &[GLOBALS.0, ARGUMENTS.0, INSTRUCTIONS.0, PROPAGATE.0, SIGNATURES.0, CASTS.0],
    switches: &[Switch {
        flag: "mode",
        alias: None,
        help: "the rules to infer by",
        setting: Setting::OneOf(&[
            Alternative {
                name: "dxil",
                title: "DXIL rules",
                choose: |it| it.pointer_mode = Mode::Dxil,
            },
            Alternative { name: "flow", title: "Flow", choose: |it| it.pointer_mode = Mode::Flow },
        ]),
    }],
    inapplicable: |_| None,
    suits: |module, _| module.triple().starts_with("dxil"),
    needs_valid_input: false,
    run,
    adds_blocks: false,
    extra_findings: |_| Vec::new(),
    preparation: &[],
    forecast: |_| Vec::new(),
    interest: Interest::Measured(super::activity),
    in_llvm: None,
};

fn run(recorder: &mut Recorder<'_>, options: &Options) -> Result<(), Halt> {
    let function = recorder.function();
    let walk = Arc::new(Walk::new(cache::of_snapshot(function, options.pointer_mode), function));
    let rank = |name| PHASES.iter().position(|phase| Some(phase.0) == name).unwrap_or(PHASES.len());
    let steps = (0..=walk.decisions.len()).map(|index| Decision { walk: walk.clone(), index });
    steps
        .take_while(|step| rank(Some(step.phase().0)) <= rank(options.stop_after))
        .try_for_each(|step| recorder.step(step))
}

/// What all the steps of a trace share.
struct Walk {
    inference: Arc<Inference>,
    function: GlobalId,
    decisions: Vec<(Phase, Shown)>,
    /// One for each decision, worded when the first is shown.
    entries: OnceLock<Vec<Entry>>,
    casts: Vec<Demand>,
}

impl Walk {
    fn new(inference: Arc<Inference>, function: &Function) -> Self {
        let here = function.global().id;
        let params: FxHashSet<ValueId> = function.params().iter().map(|param| param.id).collect();
        let phase = |shown: Shown| match (shown, inference.rule(shown.node())) {
            (_, Rule::Signature) => SIGNATURES,
            (_, Rule::Flowed | Rule::FlowedConflict | Rule::NoEvidence)
                if inference.mode == Mode::Flow =>
            {
                PROPAGATE
            }
            (Shown::Outside(..), _) => GLOBALS,
            (Shown::Local(value, _), _) if params.contains(&value) => ARGUMENTS,
            (Shown::Local(..), _) => INSTRUCTIONS,
        };
        let mut decisions: Vec<_> =
            inference.shown(here).map(|shown| (phase(shown), shown)).collect();
        decisions.sort_by_key(|&(phase, shown)| {
            let wave = if phase == PROPAGATE { inference.solution.turn(shown.node()) } else { 0 };
            (
                PHASES.iter().position(|other| *other == phase),
                wave,
                shown.node() == Facts::global_node(here),
            )
        });
        let decisions = after_their_loads(&inference, &decisions);
        let (casts, entries) = (inference.casts(here), OnceLock::new());
        Self { inference, function: here, decisions, entries, casts }
    }
}

/// The DirectX analysis breaks off a pointer to classify the one that is loaded from it.
fn after_their_loads(inference: &Inference, decisions: &[(Phase, Shown)]) -> Vec<(Phase, Shown)> {
    let mut waiting: FxHashMap<Node, Shown> =
        decisions.iter().map(|(_, shown)| (shown.node(), *shown)).collect();
    let mut ordered = Vec::with_capacity(decisions.len());
    for &(phase, shown) in decisions {
        let (start, mut next) = (ordered.len(), Some(shown.node()));
        while let Some(shown) = next.and_then(|node| waiting.remove(&node)) {
            ordered.push((phase, shown));
            let conclusion = inference.solution.conclusion(shown.node());
            next = conclusion
                .parts()
                .first()
                .copied()
                .filter(|_| matches!(conclusion.basis, Basis::Through(_)));
        }
        ordered[start..].reverse();
    }
    ordered
}

/// The rule that decided a pointer.
#[derive(Clone, Copy)]
enum Rule {
    Defined,
    Used,
    Loaded,
    Indexed,
    Conflict,
    NoEvidence,
    Flowed,
    FlowedConflict,
    Signature,
}

impl Inference {
    fn rule(&self, node: Node) -> Rule {
        match self.solution.conclusion(node).basis {
            Basis::Agreed(Witness { via: Some(_), .. }) => Rule::Flowed,
            Basis::Agreed(witness) => match self.facts.access(witness.access).how {
                How::Function => Rule::Signature,
                how if how.is_definition() => Rule::Defined,
                _ => Rule::Used,
            },
            Basis::Through(access) if self.facts.access(access).how == How::Load => Rule::Loaded,
            Basis::Through(_) => Rule::Indexed,
            Basis::Conflict(Witness { via: Some(_), .. }, _) => Rule::FlowedConflict,
            Basis::Conflict(..) | Basis::ReturnsDiffer(..) => Rule::Conflict,
            Basis::NoEvidence | Basis::Returned(_) => Rule::NoEvidence,
        }
    }
}

impl Rule {
    fn kind(self) -> &'static str {
        match self {
            Self::Defined => "type-from-definition",
            Self::Used => "type-from-uses",
            Self::Loaded | Self::Indexed => "pointer-to-pointer",
            Self::Conflict | Self::FlowedConflict => "conflict",
            Self::NoEvidence => "no-evidence",
            Self::Flowed => "propagate-type",
            Self::Signature => "signature",
        }
    }

    fn lesson(self, mode: Mode) -> &'static str {
        match (self, mode) {
            (Self::Defined, Mode::Dxil) => {
                "A definition gives the first guess, which stands unless a user disagrees."
            }
            (Self::Defined, Mode::Flow) => {
                "Where a definition states the type, no use can change it."
            }
            (Self::Used, Mode::Dxil) => {
                "Where all the users that name a type agree, that is the pointee."
            }
            (Self::Used, Mode::Flow) => {
                "A pointer's own accesses come first, and a struct or array agrees with its first member."
            }
            (Self::Loaded, _) => {
                "A loaded pointer overrides all other evidence. Of several, the first in the use list wins, \
                 which is usually the last in the text."
            }
            (Self::Indexed, _) => {
                "DXIL's rules treat this like a load of a pointer, which adds one level too many."
            }
            (Self::Conflict, Mode::Dxil) => {
                "The types must be identical: even an array and its element conflict. Each access then needs a cast."
            }
            (Self::Conflict, Mode::Flow) => {
                "Neither type starts with the other, so no one type fits."
            }
            (Self::FlowedConflict, _) => {
                "Two types reach it and neither starts with the other, as with a void* in C."
            }
            (Self::NoEvidence, Mode::Dxil) => {
                "Only direct users count: nothing is learnt through a PHI, a select, a cast or a call."
            }
            (Self::NoEvidence, Mode::Flow) => {
                "Nothing changes any more, and no type has reached it."
            }
            (Self::Flowed, _) => {
                "Pointers that flow into each other should have one type, so it takes that one."
            }
            (Self::Signature, Mode::Dxil) => {
                "A signature is put together from the function's own arguments and returned values. Callers have no say."
            }
            (Self::Signature, Mode::Flow) => {
                "A signature takes in what is known from the body and from every call."
            }
        }
    }
}

/// The decision with this index or, past the last one, the casts.
struct Decision {
    walk: Arc<Walk>,
    index: usize,
}

impl Decision {
    fn shown(&self) -> Option<Shown> {
        self.walk.decisions.get(self.index).map(|(_, shown)| *shown)
    }

    fn narrate_casts(&self) -> Narration {
        let Walk { inference, function, casts, .. } = &*self.walk;
        let Some(first) = casts.first() else {
            return Narration::new(
                "No casts",
                "Every use finds the type that it needs, so typed IR needs no casts here.",
            );
        };
        let example = if casts.len() == 1 { "Here" } else { "For example," };
        let text = format!(
            "In typed IR, such as DXIL, a value has one type, and a use at any other needs a cast. {example} {}.",
            inference.cast_clause(first, *function)
        );
        Narration::new(format!("{} needed", prose::count(casts.len(), "cast")), prose::brief(&text))
    }
}

impl Reason for Decision {
    fn phase(&self) -> Phase {
        self.walk.decisions.get(self.index).map_or(CASTS, |(phase, _)| *phase)
    }

    fn kind(&self) -> &'static str {
        self.shown().map_or("casts", |shown| self.walk.inference.rule(shown.node()).kind())
    }

    fn narrate(&self, _: &Function) -> Narration {
        let Some(node) = self.shown().map(Shown::node) else { return self.narrate_casts() };
        let (inference, here) = (&self.walk.inference, Some(self.walk.function));
        let rule = inference.rule(node);
        let name = match inference.facts.role(node) {
            Role::Expression(_) => "a constant".to_owned(),
            _ => inference.name(node, here),
        };
        let title = match rule {
            Rule::Conflict | Rule::FlowedConflict => format!("Conflict on {name}"),
            Rule::NoEvidence => format!("No evidence for {name}"),
            Rule::Flowed => format!("Propagate to {name}"),
            Rule::Signature => format!("Signature of {name}"),
            _ => format!("Type of {name}"),
        };
        let text = format!("{} {}", inference.explain(node, here), rule.lesson(inference.mode));
        Narration::new(prose::brief(&title), prose::brief(&text))
    }

    fn subjects(&self) -> Vec<Subject> {
        let mut values: Vec<ValueId> = match self.shown() {
            Some(shown) => shown.value().into_iter().collect(),
            None => self.walk.casts.iter().map(|cast| cast.inst).collect(),
        };
        values.dedup();
        values.into_iter().map(Subject::Value).collect()
    }

    fn facts(&self, _: &Function) -> Annotations {
        let Walk { inference, function, decisions, casts, entries } = &*self.walk;
        let entry = |(_, shown): &(Phase, Shown)| inference.entry(*shown, *function);
        let entries = entries.get_or_init(|| decisions.iter().map(entry).collect());
        let mut facts = inference.types(entries.iter().take(self.index + 1).cloned());
        match self.shown() {
            Some(shown) => facts.merge(inference.evidence(shown.node(), *function)),
            None => {
                facts.marks.extend(casts.iter().map(|cast| inference.cast_mark(cast, *function)))
            }
        }
        facts
    }

    fn explain(&self, _: &Function, selection: Subject) -> Annotations {
        let is_this_one =
            self.shown().and_then(Shown::value).map(Subject::Value) == Some(selection);
        self.walk
            .inference
            .selected_evidence(Some(selection).filter(|_| !is_this_one), self.walk.function)
    }
}
