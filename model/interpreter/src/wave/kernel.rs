//! What can be told about two versions of GPU code before either is run.

use std::collections::{BTreeMap, BTreeSet};

use cfgscope_analysis::calls;
use cfgscope_analysis::gpu::{self, Axis, Builtin, Target};
use cfgscope_ir::{Function, Name, Opcode, Position, Type};

/// How many of the functions that a kernel reaches are looked at.
const MAX_SURVEYED: usize = 64;

pub(crate) struct Kernel {
    /// Whether all threads get the same arguments.
    pub is_entry: bool,
    /// Whether it asks where a thread is, or makes a convergent call.
    pub has_threads: bool,
    /// Whether the second version may have fused operations that have the flag `contract`.
    pub may_contract: bool,
    /// Whether the second still computes all that the first does, and calls nothing new.
    pub(super) folds_nothing: bool,
    pub(super) surveys: [Survey; 2],
    pub(super) wave_size: u32,
    pub(super) required_size: Option<[u32; 3]>,
    pub(super) largest_size: [u32; 3],
    pub(super) most_threads: u32,
    pub(super) most_groups: [u32; 3],
}

/// What one version holds, with the functions that it calls.
#[derive(Default)]
pub(super) struct Survey {
    pub callees: BTreeSet<Name>,
    pub convergent_calls: usize,
    /// How many axes its threads' ids are read along.
    pub dimensions: usize,
    has_builtins: bool,
    /// With whether the result is a float.
    operations: BTreeMap<(Opcode, Option<Name>, bool), usize>,
}

impl Kernel {
    /// `None` if they are not for a GPU.
    pub(crate) fn of(functions: [&Function; 2]) -> Option<Self> {
        let is_for_gpu = |function: &Function| {
            let mut calls = function.insts().filter(|(_, inst)| inst.call().is_some());
            Target::of(function).is_some()
                || calls.any(|(_, call)| calls::is_convergent(function.module(), call))
        };
        functions.into_iter().any(is_for_gpu).then(|| Self::new(functions))
    }

    pub(super) fn new(functions: [&Function; 2]) -> Self {
        let [old, new] = functions.map(Survey::of);
        let stated = |key: &str| functions.into_iter().find_map(|it| attribute(it, key));
        let sizes = |key: &str| stated(key).and_then(|it| three(it.split(',').map(number)));
        let largest = sizes("nvvm.maxntid");
        let most_threads = sizes("amdgpu-flat-work-group-size").map(|[_, most, _]| most);
        let (cpu, features) =
            (stated("target-cpu").unwrap_or(""), stated("target-features").unwrap_or(""));
        let is_amd = Target::of(functions[0]) == Some(Target::Amdgpu);
        let is_wide = is_amd
            && !features.contains("+wavefrontsize32")
            && (features.contains("+wavefrontsize64") || !cpu.starts_with("gfx1"));
        let mut gained =
            new.operations.iter().filter(|(it, count)| old.operations.get(*it) < Some(count));
        Self {
            // A shader on AMDGPU gets arguments for each thread too.
            is_entry: functions[0].header().is_kernel()
                || (gpu::is_kernel(functions[0]) && !is_amd),
            has_threads: [&old, &new].iter().any(|it| it.has_builtins || it.convergent_calls > 0),
            may_contract: gained.any(|((_, callee, is_float), _)| callee.is_some() && *is_float),
            folds_nothing: new.callees.is_subset(&old.callees)
                && old.operations.iter().all(|(it, count)| new.operations.get(it) >= Some(count)),
            wave_size: if is_wide { 64 } else { 32 },
            required_size: (functions.into_iter().find_map(gpu::group_size))
                .map_or_else(|| sizes("nvvm.reqntid"), |it| three(it.into_iter().map(Some))),
            largest_size: largest.unwrap_or([u32::MAX; 3]),
            most_threads: most_threads.unwrap_or(u32::MAX),
            most_groups: sizes("amdgpu-max-num-workgroups").unwrap_or([u32::MAX; 3]),
            surveys: [old, new],
        }
    }
}

impl Survey {
    fn of(main: &Function) -> Self {
        let (mut this, mut pending, module) = (Self::default(), vec![main.clone()], main.module());
        let mut surveyed = 1;
        while let Some(function) = pending.pop() {
            for (_, inst) in function.insts().filter(|(_, inst)| !inst.is_debug()) {
                let (callee, builtin) = (inst.callee_name(), gpu::builtin(inst));
                if let Some(name) = callee.filter(|it| this.callees.insert((*it).clone()))
                    && name != main.name()
                    && surveyed < MAX_SURVEYED
                    && let Some(body) = module.global(name).and_then(|it| module.body(it.id))
                {
                    pending.push(body);
                    surveyed += 1;
                }
                this.has_builtins |= builtin.is_some();
                this.dimensions = this.dimensions.max(match builtin {
                    Some(Builtin::ThreadId(axis) | Builtin::GlobalId(axis)) => match axis {
                        Axis::X => 1,
                        Axis::Y => 2,
                        _ => 3,
                    },
                    _ => 1,
                });
                let is_convergent = inst.call().is_some() && calls::is_convergent(module, inst);
                this.convergent_calls += usize::from(is_convergent);
                if inst.ty != Type::Void && !inst.is_phi() {
                    let is_float = matches!(inst.ty.scalar(), Type::Float(_));
                    *this
                        .operations
                        .entry((inst.opcode, callee.cloned(), is_float))
                        .or_default() += 1;
                }
            }
        }
        this
    }
}

fn attribute<'a>(function: &'a Function, key: &str) -> Option<&'a str> {
    function.module().header_attributes(function.header(), Position::Function).string(key)
}

fn number(text: &str) -> Option<u32> {
    text.trim().parse().ok()
}

/// A size along each axis. Those that are left out are 1.
fn three(sizes: impl Iterator<Item = Option<u32>>) -> Option<[u32; 3]> {
    let mut sizes = sizes.chain(std::iter::repeat(Some(1))).map(|it| Some(it?.clamp(1, 1 << 10)));
    Some([sizes.next()??, sizes.next()??, sizes.next()??])
}
