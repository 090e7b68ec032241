//! What an instruction has to do with the other threads.

use cfgscope_analysis::gpu::{self, Axis, Builtin, Scope};
use cfgscope_analysis::{calls, intrinsics};
use cfgscope_ir::{Inst, Module};

use crate::library::Library;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Role {
    #[default]
    None,
    /// Gives an id or a size.
    Query(Builtin, Axis),
    Packet(Packet),
    /// Counts the bits of a mask that stand for lower lanes, from this lane on.
    CountLanes(u32),
    /// Does nothing in a wave that joins wherever it can.
    Marker,
    Steering(Steering),
    Barrier(Scope),
    Exchange(Exchange),
    /// Any other convergent call.
    Convergent,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Packet {
    Dispatch,
    ImplicitArguments,
}

/// The intrinsics with which AMD's back end keeps its masks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Steering {
    If,
    Else,
    Break,
    Loop,
}

/// A convergent operation whose result is modelled.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Exchange {
    Ballot,
    ActiveMask,
    Any,
    All,
    ReadFirstLane,
    ReadLane,
    Permute,
    Shuffle(Shuffle),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shuffle {
    Index,
    Up,
    Down,
    Butterfly,
}

impl Role {
    pub(crate) fn of(inst: &Inst, module: &Module) -> Self {
        use Builtin::*;
        if let Some(role) = intrinsics::name(inst).and_then(Self::named) {
            return role;
        }
        match gpu::builtin(inst) {
            Some(
                query @ (ThreadId(axis) | GlobalId(axis) | GroupId(axis) | GroupSize(axis)
                | GroupCount(axis) | GlobalSize(axis)),
            ) => Self::Query(query, axis),
            Some(query @ (FlatThreadId | LaneId | WaveId | WaveSize)) => {
                Self::Query(query, Axis::X)
            }
            _ if inst.call().is_none() => Self::None,
            Some(Barrier(scope)) => Self::Barrier(scope),
            Some(Wave(_)) => Self::Convergent,
            // Clang calls every function convergent, but LLVM knows better of its library.
            _ if intrinsics::name(inst).is_none()
                && inst.callee_name().is_some_and(|it| Library::on_gpu(it.as_str()).is_some()) =>
            {
                Self::None
            }
            _ if calls::is_convergent(module, inst) => Self::Convergent,
            _ => Self::None,
        }
    }

    fn named(intrinsic: &str) -> Option<Self> {
        let words: Vec<&str> = intrinsic.split('.').filter(|word| *word != "sync").collect();
        Some(match words[..] {
            ["amdgcn", "dispatch", "ptr"] => Self::Packet(Packet::Dispatch),
            ["amdgcn", "implicitarg", "ptr"] => Self::Packet(Packet::ImplicitArguments),
            ["amdgcn", "mbcnt", half] => Self::CountLanes(if half == "lo" { 0 } else { 32 }),
            ["amdgcn", "end", "cf", ..] | ["experimental", "convergence", ..] => Self::Marker,
            ["amdgcn", "if", "break", ..] => Self::Steering(Steering::Break),
            ["amdgcn", "if", ..] => Self::Steering(Steering::If),
            ["amdgcn", "else", ..] => Self::Steering(Steering::Else),
            ["amdgcn", "loop", ..] => Self::Steering(Steering::Loop),
            _ => Self::Exchange(match words[..] {
                ["amdgcn", "ballot", ..] | ["nvvm", "vote", "ballot"] => Exchange::Ballot,
                ["nvvm", "activemask"] => Exchange::ActiveMask,
                ["nvvm", "vote", "any"] | ["dx" | "spv", "wave", "any"] => Exchange::Any,
                ["nvvm", "vote", "all"] | ["dx" | "spv", "wave", "all"] => Exchange::All,
                ["amdgcn", "readfirstlane", ..] => Exchange::ReadFirstLane,
                ["amdgcn", "readlane", ..] | ["dx" | "spv", "wave", "readlane", ..] => {
                    Exchange::ReadLane
                }
                ["amdgcn", "ds", "bpermute"] => Exchange::Permute,
                ["nvvm", "shfl", mode, "i32" | "f32"] => Exchange::Shuffle(match mode {
                    "idx" => Shuffle::Index,
                    "up" => Shuffle::Up,
                    "down" => Shuffle::Down,
                    _ => Shuffle::Butterfly,
                }),
                _ => return None,
            }),
        })
    }

    /// Whether it matters which threads make the call together.
    pub(crate) fn is_meeting(self) -> bool {
        matches!(self, Self::Barrier(_) | Self::Exchange(_) | Self::Convergent)
    }
}
