//! Which GPU a function is for, and whether it is where threads start.

use std::sync::OnceLock;

use cfgscope_ir::{CallingConvention, Function, Header, Metadata, Module, Name, Position, Value};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Amdgpu,
    Nvptx,
    Spirv,
    Dxil,
}

impl Target {
    /// `None` if nothing says that the function is for a GPU. The triple decides. Without one, a
    /// calling convention, an intrinsic or a test's `RUN` line may tell.
    pub fn of(function: &Function) -> Option<Self> {
        let module = function.module();
        if states_architecture(module) {
            return Self::of_triple(module.triple());
        }
        let callees = function.insts().filter_map(|(_, inst)| inst.callee_name());
        let target = Self::of_module(module).or_else(|| Self::of_convention(function.header()));
        target.or_else(|| callees.into_iter().find_map(Self::of_symbol))
    }

    /// The same, for what stands outside the bodies.
    pub fn of_module(module: &Module) -> Option<Self> {
        #[derive(Default)]
        struct Implied(OnceLock<Option<Target>>);

        if states_architecture(module) {
            return Self::of_triple(module.triple());
        }
        *module.memo.get::<Implied>().0.get_or_init(|| {
            let globals = module.globals().iter();
            Self::of_run_lines(module.source())
                .or_else(|| globals.clone().find_map(|it| Self::of_symbol(&it.name)))
                .or_else(|| globals.clone().find_map(|it| Self::of_convention(it.header()?)))
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Amdgpu => "AMDGPU",
            Self::Nvptx => "NVPTX",
            Self::Spirv => "SPIR-V",
            Self::Dxil => "DXIL",
        }
    }

    fn of_triple(triple: &str) -> Option<Self> {
        let starts = [&["amdgcn", "amdgpu", "r600"][..], &["nvptx"], &["spir"], &["dxil"]];
        Self::by_start(triple, starts)
    }

    fn of_symbol(name: &Name) -> Option<Self> {
        let starts = [
            &["llvm.amdgcn.", "llvm.r600.", "__ockl_"][..],
            &["llvm.nvvm."],
            &["llvm.spv.", "__spirv_"],
            &["llvm.dx.", "dx.op."],
        ];
        Self::by_start(name.as_str(), starts)
    }

    fn of_convention(header: &Header) -> Option<Self> {
        let CallingConvention::Named(keyword) = header.calling_convention() else { return None };
        Self::by_start(&keyword, [&["amdgpu_"][..], &["ptx_"], &["spir_"], &[]])
    }

    fn of_run_lines(source: &str) -> Option<Self> {
        let comments = source.lines().take_while(|it| it.is_empty() || it.starts_with(';'));
        comments.filter(|line| line.contains("RUN:")).find_map(|line| {
            let (_, rest) = line.split_once("-mtriple").or_else(|| line.split_once("-march"))?;
            Self::of_triple(rest.trim_start_matches(['=', ' ']))
        })
    }

    /// `starts` is in the order of the variants.
    fn by_start(text: &str, starts: [&[&str]; 4]) -> Option<Self> {
        let mut targets =
            [Self::Amdgpu, Self::Nvptx, Self::Spirv, Self::Dxil].into_iter().zip(starts);
        targets.find(|(_, starts)| starts.iter().any(|it| text.starts_with(it))).map(|it| it.0)
    }
}

fn states_architecture(module: &Module) -> bool {
    !matches!(module.triple().split('-').next(), None | Some("" | "unknown"))
}

/// Whether threads start here: it is a kernel, or a shader's entry point.
pub fn is_kernel(function: &Function) -> bool {
    #[derive(Default)]
    struct Listed(OnceLock<FxHashSet<Name>>);

    let (module, header) = (function.module(), function.header());
    let is_stage = match header.calling_convention() {
        CallingConvention::Named(keyword) => keyword
            .strip_prefix("amdgpu_")
            .is_some_and(|it| ["cs", "ps", "vs", "gs", "hs", "es", "ls"].contains(&it)),
        _ => false,
    };
    is_stage
        || header.is_kernel()
        || module.header_attributes(header, Position::Function).string("hlsl.shader").is_some()
        || module.memo.get::<Listed>().0.get_or_init(|| listed(module)).contains(function.name())
}

/// The entry points that DXIL and older NVVM name in metadata.
fn listed(module: &Module) -> FxHashSet<Name> {
    let is_word = |(_, it): &(_, Metadata)| matches!(it, Metadata::String(it) if it == "kernel");
    let mut nodes = module.named_nodes("nvvm.annotations");
    nodes.retain(|node| node.members.iter().any(is_word));
    nodes.extend(module.named_nodes("dx.entryPoints"));
    let functions = nodes.iter().filter_map(|node| node.members.first()?.1.as_constant());
    functions.filter_map(|it| it.value.as_global().cloned()).collect()
}

/// The threads of a group along each axis, if the function demands a number.
pub fn group_size(function: &Function) -> Option<[u32; 3]> {
    let (module, header) = (function.module(), function.header());
    let attributes = module.header_attributes(header, Position::Function);
    let required = header.attachments().find(|it| it.name == "reqd_work_group_size");
    let sizes: Option<Vec<u32>> = if let Some(node) =
        required.and_then(|it| module.attached_node(it))
    {
        let size = |(_, member): &(_, Metadata)| match member.as_constant()?.value {
            Value::Int(size) => size.try_into().ok(),
            _ => None,
        };
        node.members.iter().map(size).collect()
    } else if attributes.string("amdgpu-flat-work-group-size") == Some("1,1") {
        Some(vec![1; 3])
    } else {
        attributes.string("hlsl.numthreads")?.split(',').map(|it| it.trim().parse().ok()).collect()
    };
    sizes?.try_into().ok()
}
