//! What a search takes for granted about the calls of both versions.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cfgscope_ir::{
    Access, AttachmentKind, Function, Inst, Name, Opcode, Operand, Position, Type, Value, ValueId,
};
use rustc_hash::FxHashMap;

use super::effects::{Effects, header};
use super::inspect;
use super::wave::Kernel;

#[derive(Clone, Default)]
pub(super) struct Premises {
    /// The callees that are run, and not left opaque.
    pub entered: Entered,
    /// Whether both versions call the same library functions equally often, and likewise the
    /// intrinsics that may give either of two results.
    pub keeps_library: bool,
    /// Whether an allocation may have been deleted, so that all are treated as locals.
    pub elides_allocations: bool,
    /// The callees that the second version calls less often.
    pub thinned: BTreeSet<Name>,
    /// The offsets into undefined types that a pass may have worked out.
    pub doubtful_offsets: BTreeSet<u64>,
    /// What every caller passes, by the parameter's position.
    pub arguments: BTreeMap<usize, Operand>,
    /// Whether no caller uses the result any more.
    pub ignores_result: bool,
    pub presumed: Option<Presumed>,
    /// Only for GPU code, and for a wave that is played.
    pub kernel: Option<Rc<Kernel>>,
    /// Whether every argument that may differ between threads does.
    pub varies_arguments: bool,
}

#[derive(Clone)]
pub(super) enum Entered {
    Only(BTreeSet<Name>),
    All,
}

/// The attributes that would excuse a change, where the text leaves them out, as the dump of one
/// function does. A difference that is still there with all of them does not rest on any.
#[derive(Clone)]
pub(super) struct Presumed {
    /// `None` stands for calls through a pointer.
    callees: BTreeMap<Option<Name>, Presumption>,
    /// Whether stores and calls have changed places or numbers.
    moves_stores: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Presumption {
    is_pure: bool,
    never_throws: bool,
    never_returns: bool,
    has_tame_result: bool,
    /// Whether the result is the first argument.
    returns_argument: bool,
}

/// How one version uses a callee.
#[derive(Default)]
struct Usage {
    calls: usize,
    invokes: usize,
    /// The calls whose result nothing uses.
    discarded: usize,
    /// The calls that `unreachable` follows.
    dead_ends: usize,
    /// What is done with the results, down to a few instructions further.
    uses: Vec<u64>,
}

impl Default for Entered {
    fn default() -> Self {
        Self::Only(BTreeSet::new())
    }
}

impl Entered {
    pub(super) fn contains(&self, name: &Name) -> bool {
        match self {
            Self::Only(names) => names.contains(name),
            Self::All => true,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Self::Only(names) if names.is_empty())
    }
}

impl Presumed {
    /// With a phrase for what is missing. `None` if nothing that is missing could matter.
    pub(super) fn of(functions: [&Function; 2]) -> Option<(Self, String)> {
        let [old, new] = functions.map(|function| usages(function, functions));
        let [first, second] = functions.map(inspect::stores_and_calls);
        let moves_stores = first != second && !old.is_empty();
        let unused = Usage::default();
        let presume = |(name, old): (&Option<Name>, &Usage)| {
            let new = new.get(name).unwrap_or(&unused);
            let presumption = Presumption {
                // A pass that deletes one idle call deletes them all.
                is_pure: new.discarded == 0
                    || new.calls < old.calls && old.discarded > new.discarded,
                never_throws: new.invokes < old.invokes,
                never_returns: new.dead_ends > old.dead_ends && new.dead_ends == new.calls,
                has_tame_result: new.uses != old.uses,
                returns_argument: new.discarded > old.discarded && new.discarded == new.calls,
            };
            (name.clone(), presumption)
        };
        let callees: BTreeMap<_, _> = old.iter().map(presume).collect();

        let is_changed = |name: &Option<Name>| {
            new.get(name).map(|it| it.calls) != old.get(name).map(|it| it.calls)
        };
        let module = functions[0].module();
        let lacks_range = |inst: &Inst| {
            inst.attachment(AttachmentKind::Range).is_some()
                && module.attached_ranges(inst).is_empty()
        };
        let missing = match callees
            .iter()
            .min_by_key(|(name, it)| (!is_changed(name), **it == Presumption::default()))
            .map(|it| it.0)
        {
            Some(Some(name)) => format!("the attributes of @{name}"),
            Some(None) => "the attributes of a call".to_owned(),
            None if functions[0].insts().any(|(_, inst)| lacks_range(inst)) => {
                "a `!range`".to_owned()
            }
            None => return None,
        };
        Some((Self { callees, moves_stores }, missing))
    }

    pub(super) fn apply(&self, callee: Option<&Name>, call: &Inst, effects: &mut Effects) {
        let presumption = self.callees.get(&callee.cloned()).copied().unwrap_or_default();
        if self.moves_stores || presumption.is_pure {
            effects.trusted = Access::empty();
        }
        effects.writes_nothing |= presumption.is_pure;
        effects.never_throws |= presumption.never_throws;
        effects.never_returns |= presumption.never_returns;
        // Undefined behavior may then be moved up past it.
        effects.will_return = true;
        if presumption.has_tame_result {
            effects.result.learned.presume_tame(&call.ty);
            effects.result.learned.is_unaliased |= self.moves_stores;
        }
        if presumption.returns_argument
            && call.arguments().first().is_some_and(|it| it.ty == call.ty)
        {
            effects.arguments[0].learned.is_returned = true;
        }
    }
}

/// How a function uses each callee whose attributes are not all there.
fn usages(function: &Function, both: [&Function; 2]) -> BTreeMap<Option<Name>, Usage> {
    let mut users = FxHashMap::<ValueId, Vec<&Inst>>::default();
    for (_, inst) in function.insts().filter(|(_, inst)| !inst.is_debug()) {
        inst.locals().for_each(|id| users.entry(id).or_default().push(inst));
    }
    let users_of = |inst: &Inst| users.get(&inst.id).map_or(&[][..], Vec::as_slice);
    let is_unknown = |call: &Inst| {
        let is_declared = |name| both.iter().any(|it| header(name, it.module()).is_some());
        call.callee_name().is_some_and(|name| !is_declared(name))
            || !function.module().call_attributes(call, Position::Function).is_complete()
    };
    let is_intrinsic =
        |call: &Inst| call.callee_name().is_some_and(|it| it.as_str().starts_with("llvm."));
    let mut usages = BTreeMap::<_, Usage>::new();
    for block in function.blocks() {
        for (place, call) in block.insts.iter().enumerate() {
            if call.call().is_none() || is_intrinsic(call) || !is_unknown(call) {
                continue;
            }
            let next = match call.successors().first().filter(|it| function.contains(**it)) {
                Some(normal) => function.block(*normal).first_non_phi(),
                None => block.insts[place + 1..].iter().map(|it| &**it).find(|it| !it.is_debug()),
            };
            let usage = usages.entry(call.callee_name().cloned()).or_default();
            usage.calls += 1;
            usage.invokes += usize::from(call.opcode == Opcode::Invoke);
            usage.discarded += usize::from(call.ty == Type::Void || users_of(call).is_empty());
            usage.dead_ends += usize::from(next.is_some_and(|it| it.opcode == Opcode::Unreachable));
            let near = users_of(call).iter().take(64);
            let further = near.clone().flat_map(|user| users_of(user).iter().take(8));
            usage.uses.extend(near.chain(further).map(|user| shape(user)));
        }
    }
    usages.values_mut().for_each(|usage| usage.uses.sort_unstable());
    usages
}

/// What knowing an operand's range could change about an instruction.
fn shape(inst: &Inst) -> u64 {
    let is_signed = inst.int_predicate().map(|it| (it.is_signed(), it.is_equality()));
    let is_dead = inst.operands.iter().any(|it| it.value == Value::Poison);
    cfgscope_compare::hash((inst.opcode, inst.flags(), is_signed, inst.targets.len(), is_dead))
}
