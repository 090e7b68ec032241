//! What `llc` does with a GPU function's control flow, where that is not what `structurizecfg` does alone.

use cfgscope_ir::Function;

use crate::gpu::Target;
use crate::{Divergence, prose};

pub fn on_switches(function: &Function) -> Option<String> {
    for_amdgpu(function, || {
        "For AMDGPU, llc always lowers switches first, whether threads part at them or not.".into()
    })
}

/// Of a function with several exits.
pub fn on_exits(function: &Function) -> Option<String> {
    for_amdgpu(function, || {
        let divergence = Divergence::for_target(function, Target::Amdgpu);
        match divergence.branches() {
            [] => "For AMDGPU, llc leaves these exits alone: every branch is uniform, so all the threads of a wave leave by the same one.".into(),
            parting => format!(
                "For AMDGPU, llc merges the exits, because threads can part at {}.",
                prose::blocks(function, parting.iter().copied())
            ),
        }
    })
}

pub fn on_structure(function: &Function) -> Option<String> {
    for_amdgpu(function, || {
        "For AMDGPU, llc goes on to give each divergent branch the calls that switch threads off and on.".into()
    })
}

/// Only AMDGPU's back end runs `structurizecfg`.
fn for_amdgpu(function: &Function, sentence: impl FnOnce() -> String) -> Option<String> {
    match Target::of(function)? {
        Target::Amdgpu => Some(sentence()),
        Target::Nvptx => Some("For NVPTX, llc runs no structurizer.".into()),
        Target::Spirv => Some(
            "For SPIR-V, llc does not run structurizecfg: shaders get a structurizer of their own, and OpenCL kernels none.".into(),
        ),
        Target::Dxil => None,
    }
}
