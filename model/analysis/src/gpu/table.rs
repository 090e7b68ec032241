//! The names of the builtins, for every target and language.
//!
//! A name also stands for itself with a suffix after a full stop, and one with a `*` for any
//! ending. The first that fits counts.

use super::Builtin::{self, *};
use super::WaveOperation::*;
use super::{Axis, Scope};
use Entry::*;

#[derive(Clone, Copy)]
pub(super) enum Entry {
    Is(Builtin),
    Along(fn(Axis) -> Builtin),
    // The rest depend on their arguments.
    MaskCount,
    NumberedBarrier,
    ScopedBarrier,
    DxilBarrier,
}

type Family = &'static [(&'static str, Entry)];

const GROUP_BARRIER: Entry = Is(Barrier(Scope::Group));
const WAVE_BARRIER: Entry = Is(Barrier(Scope::Wave));
const COUNTED_BARRIER: Entry = Is(Barrier(Scope::Counted));

/// Each family with the start that its names share.
const FAMILIES: &[(&str, Family)] = &[
    ("llvm.amdgcn.", AMDGCN),
    ("llvm.r600.", R600),
    ("llvm.nvvm.", NVVM),
    ("llvm.spv.", SHADERS),
    ("llvm.dx.", SHADERS),
    ("dx.op.", DXIL),
    ("__spirv_BuiltIn", SPIRV),
    ("__spirv_", SPIRV),
    ("__ockl_", OPENCL),
    ("llvm.", &[]),
    ("", OPENCL),
];

const AMDGCN: Family = &[
    ("workitem.id", Along(ThreadId)),
    ("workgroup.id", Along(GroupId)),
    ("mbcnt", MaskCount),
    ("wave.id s.get.waveid.in.workgroup", Is(WaveId)),
    ("wavefrontsize", Is(WaveSize)),
    ("s.barrier.wait", NumberedBarrier),
    ("s.barrier.*", COUNTED_BARRIER),
    ("s.barrier", GROUP_BARRIER),
    ("wave.barrier", WAVE_BARRIER),
    ("ballot", Is(Wave(Ballot))),
    ("readfirstlane", Is(Wave(ReadFirstLane))),
    ("readlane", Is(Wave(ReadLane))),
    ("wave.reduce", Is(Wave(Reduce))),
    ("icmp fcmp if.break cluster.workgroup s.getpc s.getreg s.memtime s.memrealtime", Is(Uniform)),
    ("if else loop", Is(Wave(Mask))),
    ("ds.bpermute ds.permute permlane64 wave.shuffle wqm.vote end.cf", Is(Wave(Other))),
    ("ds.swizzle mov.dpp* update.dpp permlane* writelane", Is(Wave(Shuffle))),
    (
        "interp lds.direct.load lds.param.load ps.live live.mask inverse.ballot dead \
         init.whole.wave call.whole.wave ds.ordered ds.load.tr* ds.read.tr* global.load.tr* \
         flat.atomic global.atomic image.atomic raw.buffer.atomic raw.ptr.buffer.atomic \
         struct.buffer.atomic struct.ptr.buffer.atomic buffer.atomic atomic \
         mfma smfmac wmma swmmac",
        Is(PerThread),
    ),
];

const R600: Family = &[
    ("read.tidig", Along(ThreadId)),
    ("read.tgid", Along(GroupId)),
    ("read.local.size", Along(GroupSize)),
    ("read.ngroups", Along(GroupCount)),
    ("read.global.size", Along(GlobalSize)),
    ("group.barrier", GROUP_BARRIER),
];

const NVVM: Family = &[
    ("read.ptx.sreg.tid", Along(ThreadId)),
    ("read.ptx.sreg.ctaid", Along(GroupId)),
    ("read.ptx.sreg.ntid", Along(GroupSize)),
    ("read.ptx.sreg.nctaid", Along(GroupCount)),
    ("read.ptx.sreg.laneid", Is(LaneId)),
    ("read.ptx.sreg.warpid", Is(WaveId)),
    ("read.ptx.sreg.warpsize", Is(WaveSize)),
    ("read.ptx.sreg.lanemask elect.sync atomic", Is(PerThread)),
    ("bar.warp.sync", WAVE_BARRIER),
    (
        "barrier.cta.sync.aligned.all barrier.cta.red.and.aligned.all barrier0 bar.sync barrier.n \
         barrier.cta.red.or.aligned.all barrier.cta.red.popc.aligned.all \
         barrier.cluster.wait.aligned",
        GROUP_BARRIER,
    ),
    ("barrier", COUNTED_BARRIER),
    ("vote.ballot", Is(Wave(Ballot))),
    ("vote.any", Is(Wave(Any))),
    ("vote.all", Is(Wave(All))),
    ("redux", Is(Wave(Reduce))),
    ("shfl", Is(Wave(Shuffle))),
    ("vote match activemask", Is(Wave(Other))),
];

/// What clang emits for HLSL, and for SPIR-V's own builtins.
const SHADERS: Family = &[
    ("thread.id.in.group", Along(ThreadId)),
    ("thread.id", Along(GlobalId)),
    ("flattened.thread.id.in.group", Is(FlatThreadId)),
    ("group.id", Along(GroupId)),
    ("workgroup.size", Along(GroupSize)),
    ("num.workgroups", Along(GroupCount)),
    ("global.size", Along(GlobalSize)),
    ("wave.getlaneindex subgroup.local.invocation.id", Is(LaneId)),
    ("subgroup.id", Is(WaveId)),
    ("wave.get.lane.count subgroup.size subgroup.max.size", Is(WaveSize)),
    ("group.memory.barrier.with.group.sync", GROUP_BARRIER),
    ("wave.ballot", Is(Wave(Ballot))),
    ("wave.any", Is(Wave(Any))),
    ("wave.all", Is(Wave(All))),
    ("wave.readlane", Is(Wave(ReadLane))),
    ("wave.reduce wave.active.countbits", Is(Wave(Reduce))),
    ("wave.prefix", Is(Wave(Scan))),
    ("wave.is.first.lane load.input resource.updatecounter cmpxchg", Is(PerThread)),
];

const DXIL: Family = &[
    ("threadIdInGroup", Along(ThreadId)),
    ("threadId", Along(GlobalId)),
    ("flattenedThreadIdInGroup", Is(FlatThreadId)),
    ("groupId", Along(GroupId)),
    ("waveGetLaneIndex", Is(LaneId)),
    ("waveGetLaneCount", Is(WaveSize)),
    ("barrier", DxilBarrier),
    ("waveActiveBallot", Is(Wave(Ballot))),
    ("waveAnyTrue", Is(Wave(Any))),
    ("waveAllTrue", Is(Wave(All))),
    ("waveReadLaneFirst", Is(Wave(ReadFirstLane))),
    ("waveReadLaneAt", Is(Wave(ReadLane))),
    ("waveActive* waveAllOp", Is(Wave(Reduce))),
    ("wavePrefix* waveMultiPrefix*", Is(Wave(Scan))),
    ("quad* waveMatch", Is(Wave(Shuffle))),
    (
        "waveIsFirstLane isHelperLane loadInput atomic* bufferUpdateCounter eval* sampleIndex \
         coverage innerCoverage primitiveID viewID gsInstanceID domainLocation \
         outputControlPointID dispatchRaysIndex",
        Is(PerThread),
    ),
];

const SPIRV: Family = &[
    ("LocalInvocationId*", Along(ThreadId)),
    ("GlobalInvocationId*", Along(GlobalId)),
    ("LocalInvocationIndex", Is(FlatThreadId)),
    ("WorkgroupId*", Along(GroupId)),
    ("WorkgroupSize*", Along(GroupSize)),
    ("NumWorkgroups*", Along(GroupCount)),
    ("GlobalSize*", Along(GlobalSize)),
    ("SubgroupLocalInvocationId", Is(LaneId)),
    ("SubgroupId", Is(WaveId)),
    ("SubgroupSize SubgroupMaxSize", Is(WaveSize)),
    ("ControlBarrier", ScopedBarrier),
    ("GroupNonUniformBallot", Is(Wave(Ballot))),
    ("GroupNonUniformAny GroupAny", Is(Wave(Any))),
    ("GroupNonUniformAll GroupAll", Is(Wave(All))),
    ("GroupNonUniformBroadcastFirst", Is(Wave(ReadFirstLane))),
    ("GlobalLinearId GroupNonUniformElect Atomic*", Is(PerThread)),
    ("Group* Subgroup*", Is(Wave(Shuffle))),
];

/// OpenCL's functions, which AMD's device library has too, and CUDA's where they are not inlined.
const OPENCL: Family = &[
    ("get_local_id", Along(ThreadId)),
    ("get_global_id", Along(GlobalId)),
    ("get_local_linear_id", Is(FlatThreadId)),
    ("get_group_id", Along(GroupId)),
    ("get_local_size get_enqueued_local_size", Along(GroupSize)),
    ("get_num_groups", Along(GroupCount)),
    ("get_global_size", Along(GlobalSize)),
    ("get_sub_group_local_id lane_u32", Is(LaneId)),
    ("get_sub_group_id", Is(WaveId)),
    ("get_sub_group_size get_max_sub_group_size", Is(WaveSize)),
    (
        "barrier work_group_barrier work_group_all work_group_any work_group_broadcast \
         work_group_reduce_* __syncthreads __syncthreads_*",
        GROUP_BARRIER,
    ),
    ("sub_group_barrier", WAVE_BARRIER),
    ("sub_group_ballot", Is(Wave(Ballot))),
    ("sub_group_any", Is(Wave(Any))),
    ("sub_group_all", Is(Wave(All))),
    ("sub_group_broadcast_first", Is(Wave(ReadFirstLane))),
    ("sub_group_broadcast", Is(Wave(ReadLane))),
    ("sub_group_reduce_*", Is(Wave(Reduce))),
    ("sub_group_scan_*", Is(Wave(Scan))),
    (
        "get_global_linear_id sub_group_elect work_group_scan_* atom_* atomic_fetch_* \
         atomic_add atomic_sub atomic_inc atomic_dec atomic_min atomic_max atomic_and atomic_or \
         atomic_xor atomic_xchg atomic_cmpxchg atomic_exchange* atomic_compare_*",
        Is(PerThread),
    ),
    ("sub_group_*", Is(Wave(Shuffle))),
];

/// A function's own name, if Itanium's rules have mangled it and it is in no namespace.
pub(super) fn plain(symbol: &str) -> &str {
    let unmangled = || {
        let rest = symbol.strip_prefix("_Z")?.trim_start_matches('L');
        let (length, rest) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit())?);
        rest.get(..length.parse().ok()?)
    };
    unmangled().unwrap_or(symbol)
}

pub(super) fn find(name: &str) -> Option<Entry> {
    let (name, family) =
        FAMILIES.iter().find_map(|(start, family)| Some((name.strip_prefix(start)?, family)))?;
    let fits = |key: &str| match key.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name.strip_prefix(key).is_some_and(|it| it.is_empty() || it.starts_with('.')),
    };
    family.iter().find(|(keys, _)| keys.split(' ').any(fits)).map(|(_, entry)| *entry)
}

/// Whether a call of this symbol can be a barrier for a whole group.
pub(crate) fn names_barrier(symbol: &str) -> bool {
    matches!(
        find(plain(symbol)),
        Some(Is(Barrier(Scope::Group)) | NumberedBarrier | ScopedBarrier | DxilBarrier)
    )
}
