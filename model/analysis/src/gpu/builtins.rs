//! What a call means to the threads that make it.

use cfgscope_ir::{Inst, Opcode, Type, Value};

use super::table::{self, Entry};

/// A group is CUDA's block. A wave, also called a warp or a subgroup, is the part of a group that
/// runs in lockstep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// The thread's place in its group.
    ThreadId(Axis),
    /// Its place in the whole launch.
    GlobalId(Axis),
    /// Its place in its group, as one number.
    FlatThreadId,
    GroupId(Axis),
    GroupSize(Axis),
    GroupCount(Axis),
    GlobalSize(Axis),
    /// The thread's place in its wave.
    LaneId,
    /// The wave's place in its group.
    WaveId,
    WaveSize,
    /// Any result that it has is the same for all who met there.
    Barrier(Scope),
    Wave(WaveOperation),
    /// Any other result that a whole wave shares, whatever the operands are.
    Uniform,
    /// Any other result that each thread has for itself, such as an atomic's.
    PerThread,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    X,
    Y,
    Z,
    /// The result is a vector of all three.
    All,
    /// No constant gives it.
    Unknown,
}

/// Who must come to a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The whole group, to this one call.
    Group,
    Wave,
    /// Some number of threads, who may come to different calls.
    Counted,
}

/// What the active threads of a wave work out together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaveOperation {
    Ballot,
    Any,
    All,
    ReadFirstLane,
    ReadLane,
    Reduce,
    /// Each thread gets a result from the lanes before it.
    Scan,
    /// Each thread gets a value from a lane that depends on its own, or keeps its own.
    Shuffle,
    /// The back end's `amdgcn.if`, `else` and `loop`, which switch lanes on and off.
    Mask,
    Other,
}

impl Axis {
    /// 0, 1 or 2.
    pub fn index(self) -> Option<usize> {
        [Self::X, Self::Y, Self::Z].iter().position(|axis| *axis == self)
    }

    fn of(inst: &Inst, name: &str) -> Self {
        let suffix = name.rsplit(['.', '_']).next();
        match (suffix, inst.arguments().last().map(|it| &it.value)) {
            _ if matches!(inst.ty, Type::Vector { .. }) => Self::All,
            (Some("x"), _) | (_, Some(Value::Int(0))) => Self::X,
            (Some("y"), _) | (_, Some(Value::Int(1))) => Self::Y,
            (Some("z"), _) | (_, Some(Value::Int(2))) => Self::Z,
            _ if inst.opcode == Opcode::Load
                && matches!(inst.operand(0), Some(Value::Global(_))) =>
            {
                Self::X
            }
            _ => Self::Unknown,
        }
    }
}

/// What a call is, or a load from one of SPIR-V's built-in variables. It goes by names alone, so
/// ask only where there is a [`Target`](super::Target).
pub fn builtin(inst: &Inst) -> Option<Builtin> {
    let symbol = match inst.opcode {
        Opcode::Load => {
            let variable = inst.operand(0)?.nested().find_map(Value::as_global);
            variable.filter(|name| name.as_str().starts_with("__spirv_BuiltIn"))?
        }
        _ => inst.callee_name()?,
    };
    let name = table::plain(symbol.as_str());
    let constant = |index: usize| match inst.arguments().get(index)?.value {
        Value::Int(number) => Some(number),
        _ => None,
    };
    Some(match table::find(name)? {
        Entry::Is(builtin) => builtin,
        Entry::Along(builtin) => builtin(Axis::of(inst, name)),
        // With every bit of the mask set, these two count the lanes below this one.
        Entry::MaskCount => {
            let starts_afresh = constant(1) == name.ends_with(".lo").then_some(0);
            let is_lane_id = constant(0) == Some(-1) && starts_afresh;
            if is_lane_id { Builtin::LaneId } else { Builtin::PerThread }
        }
        Entry::NumberedBarrier if constant(0) == Some(-1) => Builtin::Barrier(Scope::Group),
        Entry::NumberedBarrier => Builtin::Barrier(Scope::Counted),
        Entry::ScopedBarrier => {
            const SUBGROUP: i128 = 3;
            Builtin::Barrier(if constant(0) >= Some(SUBGROUP) { Scope::Wave } else { Scope::Group })
        }
        // The lowest bit of the mode asks for the group to meet. Without it, this is a fence.
        Entry::DxilBarrier => {
            constant(1).filter(|mode| mode & 1 == 1).map(|_| Builtin::Barrier(Scope::Group))?
        }
    })
}
