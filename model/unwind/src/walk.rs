//! What runs when an exception is raised at one place.

use cfgscope_analysis::states::State;
use cfgscope_analysis::{HandlerKind, Personality, SourceLine, calls, prose};
use cfgscope_ir::{BlockId, Function, Opcode};
use rustc_hash::FxHashSet;

use crate::code::Code;
use crate::flow::Work;
use crate::route::Route;
use crate::{Match, Site, SiteKind, Thrown, funclets, landing, site};

/// How many pads are tried in the search for the longest walk.
const PADS_TRIED: usize = 200;

#[derive(Clone, Debug)]
pub struct Walk {
    pub site: Site,
    /// The number by which the runtime knows the site, where it has states.
    pub state: Option<State>,
    /// The handlers that are asked, in order.
    pub search: Vec<Probe>,
    /// Never empty. What follows a handler that may catch happens only if it does not.
    pub actions: Vec<Action>,
    /// Sentences on what limits the answer.
    pub notes: Vec<String>,
}

/// The question whether a handler takes the exception.
#[derive(Clone, Debug)]
pub struct Probe {
    pub block: BlockId,
    pub label: String,
    pub verdict: Match,
    /// A sentence.
    pub reason: String,
    /// How many actions, other than filters, lie on the way to the handler.
    pub(crate) place: usize,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub kind: ActionKind,
    /// False for a handler that may catch, and for a cleanup behind a branch.
    pub is_certain: bool,
    /// Where its code starts, if that is in the function.
    pub block: Option<BlockId>,
    /// As in the outline.
    pub label: String,
    pub source: Option<SourceLine>,
    /// What a cleanup calls, in order, and whether each call is certain.
    pub calls: Vec<(String, bool)>,
    /// Where control can go on after a handler.
    pub resumes_at: Vec<BlockId>,
    /// The blocks that lead to it, and through it.
    pub trail: Vec<BlockId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    /// An SEH filter, which runs during the search.
    Filter,
    Cleanup,
    Finally,
    Catch,
    Except,
    Terminate,
    /// A filter has the program go on where the exception was raised.
    Continue,
    /// The exception leaves the function.
    Caller,
    /// The IR does not say what happens next.
    Unknown,
}

impl Action {
    pub(crate) fn new(kind: ActionKind, label: impl Into<String>) -> Self {
        let (calls, resumes_at, trail) = Default::default();
        let (block, source, label) = (None, None, label.into());
        Self { kind, is_certain: true, block, label, source, calls, resumes_at, trail }
    }

    /// Of the handler that starts at a block.
    pub(crate) fn of_handler(code: &Code<'_>, kind: ActionKind, block: BlockId) -> Self {
        let handler = code.handlers.headed_by(block);
        let label = handler.map_or(Self::new(kind, "").word(), |it| &it.label);
        let source = handler.and_then(|it| it.source.clone());
        Self { block: Some(block), source, ..Self::new(kind, label) }
    }

    pub(crate) fn doing(self, work: &[Work<'_>]) -> Self {
        let calls = work.iter().filter(|it| it.inst.call().is_some());
        Self { calls: calls.map(|it| (site::callee(it.inst), it.is_certain)).collect(), ..self }
    }

    pub(crate) fn caller() -> Self {
        Self::new(ActionKind::Caller, "leaves the function")
    }

    pub(crate) fn dead_end() -> Self {
        Self::new(ActionKind::Unknown, "the code before this does not go on unwinding")
    }

    /// Its kind, as in JSON.
    pub fn word(&self) -> &'static str {
        match (self.kind, self.is_certain) {
            (ActionKind::Catch | ActionKind::Except, false) => "may-catch",
            (ActionKind::Terminate, false) => "may-terminate",
            (ActionKind::Filter, _) => "filter",
            (ActionKind::Cleanup, _) => "cleanup",
            (ActionKind::Finally, _) => "finally",
            (ActionKind::Catch, _) => "catch",
            (ActionKind::Except, _) => "except",
            (ActionKind::Terminate, _) => "terminate",
            (ActionKind::Continue, _) => "continue",
            (ActionKind::Caller, _) => "caller",
            (ActionKind::Unknown, _) => "unknown",
        }
    }

    /// Its kind, as a person reads it.
    pub fn verb(&self) -> &'static str {
        match (self.kind, self.is_certain) {
            (ActionKind::Catch | ActionKind::Except, false) => "may catch",
            (ActionKind::Terminate, false) => "may terminate",
            (ActionKind::Cleanup, false) => "may run",
            _ => self.word(),
        }
    }
}

/// Walks from any site of one function.
pub struct Unwinder<'a> {
    pub(crate) code: Code<'a>,
    pub(crate) route: Route,
    pub(crate) personality: Option<Personality>,
}

impl<'a> Unwinder<'a> {
    pub fn of(function: &'a Function) -> Self {
        let personality = Personality::of(function);
        Self { code: Code::of(function), route: Route::of(function), personality }
    }

    /// With no type, it goes on to a handler that takes everything, or to the caller.
    pub fn walk(&self, site: Site, thrown: Option<&Thrown>) -> Walk {
        let function = self.code.function;
        let (search, actions, notes) = Default::default();
        let mut walk = Walk { site, state: self.state(site), search, actions, notes };
        if let Some(Thrown { name, is_known: false, .. }) = thrown {
            walk.notes.push(format!(
                "The module has no descriptor for `{name}`, so it is taken for a class that may derive from any other."
            ));
        }
        let is_idle = calls::never_throws(function.module(), site.inst(function));
        if site.kind == SiteKind::Marker || is_idle && !calls::faults_unwind(function) {
            walk.notes.push("This invoke cannot throw. The walk shows where it would lead.".into());
        }
        match self.first_pad(site, walk.state) {
            Err(end) => walk.actions.push(*end),
            Ok(Some(pad)) if self.opcode(pad) == Some(Opcode::LandingPad) => {
                landing::walk(&self.code, &mut walk, pad, thrown);
            }
            Ok(pad) => funclets::walk(self, &mut walk, pad, thrown),
        }
        walk
    }

    /// A site from which much happens.
    pub fn busiest_site(&self) -> Option<Site> {
        let function = self.code.function;
        let (mut sites, mut pads) = (Site::all(function), FxHashSet::default());
        sites.retain(|site| pads.insert(self.first_pad(*site, self.state(*site)).ok()));
        let tried = sites.into_iter().take(PADS_TRIED).rev();
        tried.max_by_key(|site| self.walk(*site, None).actions.len())
    }

    pub(crate) fn opcode(&self, pad: BlockId) -> Option<Opcode> {
        Some(self.code.function.block(pad).pad()?.opcode)
    }

    /// The pad of the cleanup funclet that a site is in.
    fn cleanup_around(&self, site: Site) -> Option<BlockId> {
        let head = self.code.handlers.owner(site.block)?.block;
        (self.opcode(head) == Some(Opcode::CleanupPad)).then_some(head)
    }

    fn state(&self, site: Site) -> Option<State> {
        let states = self.route.states.as_ref().filter(|_| self.cleanup_around(site).is_none())?;
        let inst = site.inst(self.code.function);
        if inst.opcode == Opcode::Invoke {
            states.invokes.iter().find(|it| it.0 == inst.id).map(|it| it.1)
        } else if !states.blocks.is_empty() {
            states.blocks.iter().find(|it| it.0 == site.block).map(|it| it.1)
        } else if self.personality.is_some_and(Personality::is_seh) {
            (site.kind == SiteKind::Call || states.unwind_map.is_empty()).then_some(None)
        } else {
            let handler = self.code.handlers.owner(site.block);
            let handler = handler.filter(|it| it.kind != HandlerKind::Dispatch);
            Some(handler.and_then(|it| states.pads.get(&it.block).copied()))
        }
    }

    /// `None` for the caller. An error is how the walk ends before it meets any pad.
    fn first_pad(&self, site: Site, state: Option<State>) -> Result<Option<BlockId>, Box<Action>> {
        let function = self.code.function;
        let end = |kind, label: &str| Err(Box::new(Action::new(kind, label)));
        let is_seh = self.personality.is_some_and(Personality::is_seh);
        match (site.inst(function).unwind_target(), self.cleanup_around(site), state) {
            (_, Some(_), _) if self.personality == Some(Personality::MsvcCxx) => {
                end(ActionKind::Terminate, "the runtime lets no exception leave a cleanup")
            }
            (Some(pad), ..) if !function.contains(pad) || self.opcode(pad).is_none() => {
                let label = format!("{} is not a pad", prose::blocks(function, [pad]));
                end(ActionKind::Unknown, &label)
            }
            (Some(pad), ..) => Ok(Some(pad)),
            (None, Some(finally), _) if is_seh => Ok(self.route.after(finally)),
            (None, _, Some(state)) => Ok(self.route.first_in(state)),
            (None, _, None) if is_seh => end(
                ActionKind::Unknown,
                "without -EHa only invokes have a state, so a __try may or may not cover this",
            ),
            (None, _, None) => Ok(None),
        }
    }
}
