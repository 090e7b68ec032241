//! What each instruction adds to divergence by itself.
//!
//! For a wave, whatever cannot be ruled out counts, and AMDGPU and NVPTX follow LLVM's rules. For a
//! group only what is evident counts, since that leads to warnings.

use cfgscope_ir::{
    Attribute, Detail, Function, Inst, MemoryEffects, Metadata, Opcode, Position, Type, Value,
    ValueId,
};
use rustc_hash::FxHashMap;

use super::Source;
use super::barriers::Summaries;
use crate::gpu::{self, Axis, Builtin, Scope, Target, WaveOperation};
use crate::intrinsics;

#[derive(Clone, Copy)]
pub(super) enum Rule<'a> {
    /// It is divergent if an operand is.
    Operands,
    /// It is divergent if one of the arguments in these places is.
    Arguments(&'a [usize]),
    Uniform,
    Source(Source),
}

pub(super) struct Rules<'a> {
    function: &'a Function,
    target: Target,
    group_size: Option<[u32; 3]>,
    /// What the module's functions do, if the question is about a group.
    summaries: Option<&'a Summaries>,
    definitions: FxHashMap<ValueId, &'a Inst>,
}

impl<'a> Rules<'a> {
    pub(super) fn for_wave(function: &'a Function, target: Target) -> Self {
        let definitions = function.insts().map(|(_, inst)| (inst.id, inst.as_ref())).collect();
        Self {
            function,
            target,
            group_size: gpu::group_size(function),
            summaries: None,
            definitions,
        }
    }

    pub(super) fn for_group(function: &'a Function, target: Target, known: &'a Summaries) -> Self {
        Self { summaries: Some(known), ..Self::for_wave(function, target) }
    }

    fn definition(&self, value: &Value) -> Option<&'a Inst> {
        self.definitions.get(&value.as_local()?).copied()
    }

    /// Whether a PHI has more than one value to choose from. An undefined one can equal any.
    pub(super) fn is_choice<'v>(
        &self,
        phi: ValueId,
        incoming: impl Iterator<Item = &'v Value>,
    ) -> bool {
        let is_new =
            |it: &&Value| !matches!(it, Value::Undef | Value::Poison) && it.as_local() != Some(phi);
        let mut values = incoming.filter(is_new);
        // An optimiser may work out a loop's next index in both arms of a branch.
        let depth = if self.summaries.is_some() { 3 } else { 0 };
        values.next().is_some_and(|first| values.any(|value| !self.are_alike(first, value, depth)))
    }

    /// Whether two values are one, or are worked out in the same way within `depth` steps.
    fn are_alike(&self, a: &Value, b: &Value, depth: usize) -> bool {
        let is_copy = |(a, b): (&Inst, &Inst)| {
            let mut pairs = std::iter::zip(&a.operands, &b.operands);
            (a.opcode, &a.detail, a.operands.len()) == (b.opcode, &b.detail, b.operands.len())
                && !a.is_phi()
                && a.opcode != Opcode::Alloca
                && a.operands.len() <= 4
                && pairs.all(|(a, b)| self.are_alike(&a.value, &b.value, depth - 1))
        };
        a == b || depth > 0 && self.definition(a).zip(self.definition(b)).is_some_and(is_copy)
    }

    fn has_one_thread(&self) -> bool {
        self.group_size == Some([1; 3])
    }

    pub(super) fn arguments(&self) -> Vec<(ValueId, Source)> {
        let (module, header) = (self.function.module(), self.function.header());
        let is_amdgpu = self.target == Target::Amdgpu;
        let source = match gpu::is_kernel(self.function) {
            _ if self.has_one_thread() => return Vec::new(),
            true if is_amdgpu && !header.is_kernel() => Source::PerThread,
            true => return Vec::new(),
            false => Source::Argument,
        };
        let scalars = module.parameters_with(header, Attribute::InReg);
        let params = self.function.params().iter().enumerate();
        let params = params.filter(|(place, _)| !(is_amdgpu && scalars.contains(place)));
        params.map(|(_, param)| (param.id, source)).collect()
    }

    /// `is_followed` tells that it is a load whose stack slot is followed.
    pub(super) fn of(&self, inst: &Inst, is_followed: bool) -> Rule<'a> {
        let builtin = gpu::builtin(inst);
        match (builtin.and_then(|it| self.evident(it)), inst.opcode, self.summaries) {
            _ if self.has_one_thread() => Rule::Uniform,
            (Some(rule), ..) => rule,
            (_, Opcode::AtomicRmw | Opcode::CmpXchg, _) => Rule::Source(Source::Atomic),
            (.., Some(summaries)) => match builtin {
                Some(Builtin::Barrier(Scope::Group | Scope::Counted)) => Rule::Uniform,
                Some(Builtin::WaveId) => Rule::Source(Source::ThreadId),
                Some(_) => Rule::Operands,
                None => summaries.rule(inst),
            },
            _ => self.within_wave(inst, builtin, is_followed),
        }
    }

    fn evident(&self, builtin: Builtin) -> Option<Rule<'a>> {
        Some(match builtin {
            Builtin::ThreadId(axis) | Builtin::GlobalId(axis) if self.is_constant_along(axis) => {
                return None;
            }
            Builtin::ThreadId(_)
            | Builtin::GlobalId(_)
            | Builtin::FlatThreadId
            | Builtin::LaneId => Rule::Source(Source::ThreadId),
            Builtin::PerThread | Builtin::Wave(WaveOperation::Scan) => {
                Rule::Source(Source::PerThread)
            }
            _ => return None,
        })
    }

    fn is_constant_along(&self, axis: Axis) -> bool {
        let Some((size, index)) = self.group_size.zip(axis.index()) else { return false };
        let is_amdgpu_wave = self.target == Target::Amdgpu && self.summaries.is_none();
        let fills_waves = size[0].is_power_of_two() && size[0] >= self.wave_size();
        if is_amdgpu_wave {
            index > 0 && (size[index] == 1 || fills_waves)
        } else {
            size[index] == 1
        }
    }

    /// Of AMDGPU.
    fn wave_size(&self) -> u32 {
        let (module, header) = (self.function.module(), self.function.header());
        let attributes = module.header_attributes(header, Position::Function);
        let features = attributes.string("target-features").unwrap_or_default();
        let is_narrow = features.contains("+wavefrontsize32")
            || attributes.string("target-cpu").is_some_and(|it| it.starts_with("gfx1"));
        if is_narrow && !features.contains("+wavefrontsize64") { 32 } else { 64 }
    }

    fn within_wave(&self, inst: &Inst, builtin: Option<Builtin>, is_followed: bool) -> Rule<'a> {
        let is_shader = matches!(self.target, Target::Spirv | Target::Dxil);
        match inst.opcode {
            Opcode::Unknown | Opcode::UnknownTerminator => Rule::Source(Source::Unreadable),
            Opcode::Load if is_shader && (is_followed || builtin.is_some()) => Rule::Operands,
            Opcode::Load | Opcode::VaArg if self.may_be_private(inst) => {
                Rule::Source(Source::PrivateMemory)
            }
            _ if inst.call().is_some() => self.call(inst, builtin),
            _ if self.target == Target::Amdgpu => {
                self.amdgpu_arithmetic(inst).unwrap_or(Rule::Operands)
            }
            _ => Rule::Operands,
        }
    }

    fn may_be_private(&self, load: &Inst) -> bool {
        let spaces: &[u32] = match self.target {
            Target::Amdgpu | Target::Nvptx => &[0, 5],
            Target::Spirv => &[0, 4, 7, 8, 10],
            Target::Dxil => &[0],
        };
        load.operands[0].ty.address_space().is_none_or(|space| spaces.contains(&space))
    }

    fn call(&self, call: &Inst, builtin: Option<Builtin>) -> Rule<'a> {
        use WaveOperation::*;
        let module = self.function.module();
        let attributes = module.call_attributes(call, Position::Function);
        let is_intrinsic = intrinsics::name(call).is_some();
        if let Some(registers) = result_registers(call) {
            let is_scalar =
                self.target == Target::Amdgpu && !registers.iter().any(is_vector_register);
            return if is_scalar { Rule::Uniform } else { Rule::Source(Source::Assembly) };
        }
        match (self.target, builtin) {
            _ if attributes.qualifiers().any(|it| it.as_written() == "nodivergencesource") => {
                Rule::Operands
            }
            (Target::Nvptx, _) => Rule::Source(Source::Call),
            (Target::Amdgpu, _) if !is_intrinsic => Rule::Source(Source::Call),
            (Target::Amdgpu, None) if reads_vector_register(self.function, call) => {
                Rule::Source(Source::Assembly)
            }
            (_, Some(Builtin::Wave(Shuffle | Mask))) => Rule::Source(Source::Call),
            (_, Some(Builtin::Uniform | Builtin::Wave(Ballot | ReadFirstLane)))
            | (Target::Amdgpu, Some(Builtin::GroupId(_) | Builtin::Wave(ReadLane)))
            | (
                Target::Spirv | Target::Dxil,
                Some(Builtin::Wave(Any | All | Reduce) | Builtin::Barrier(_)),
            ) => Rule::Uniform,
            (_, Some(_)) => Rule::Operands,
            _ => {
                // A pure function that is only declared is one of the language's, such as `min`.
                let name = call.callee_name();
                let is_pure_builtin = attributes.memory() == MemoryEffects::NONE
                    && name.is_some_and(|it| {
                        module.global(it).is_none_or(|it| it.outline().is_none())
                    });
                let is_operation = name.is_some_and(|it| it.as_str().starts_with("dx.op."));
                let is_known = is_intrinsic || is_operation || is_pure_builtin;
                if is_known { Rule::Operands } else { Rule::Source(Source::Call) }
            }
        }
    }

    /// The parts of a divergent result that are uniform.
    fn amdgpu_arithmetic(&self, inst: &Inst) -> Option<Rule<'a>> {
        let call = self.definition(inst.operand(0)?)?;
        let is_uniform = match (inst.opcode, &inst.detail, inst.operand(1)) {
            (Opcode::ExtractValue, Detail::Indices(indices), _) => match result_registers(call) {
                Some(registers) => !is_vector_register(registers.get(*indices.first()? as usize)?),
                None => {
                    gpu::builtin(call)? == Builtin::Wave(WaveOperation::Mask) && *indices == [1]
                }
            },
            (opcode, _, Some(&Value::Int(number))) => {
                let dropped_bits = match opcode {
                    Opcode::LShr | Opcode::AShr => number,
                    Opcode::And => number.trailing_zeros().into(),
                    _ => return None,
                };
                let [x, y, z] = self.group_size?;
                intrinsics::name(call) == Some("amdgcn.workitem.id.x")
                    && dropped_bits >= self.wave_size().ilog2().into()
                    && (x.is_power_of_two() || (y, z) == (1, 1))
            }
            _ => false,
        };
        is_uniform.then_some(Rule::Uniform)
    }
}

fn result_registers(call: &Inst) -> Option<Vec<&str>> {
    call.callee()?.as_constant()?.result_registers()
}

/// Whether AMDGPU keeps a value for each lane in this register or class of them.
fn is_vector_register(register: &&str) -> bool {
    let name = register.trim_start_matches(['{', '^']);
    name.starts_with(['v', 'a', 'V']) && !name.starts_with("vcc")
}

fn reads_vector_register(function: &Function, call: &Inst) -> bool {
    let register = || {
        let node = function.module().passed_node(call.arguments().first()?)?;
        match &node.members.first()?.1 {
            Metadata::String(name) => Some(is_vector_register(&name.as_str())),
            _ => None,
        }
    };
    intrinsics::name(call).is_some_and(|it| it.starts_with("read_register"))
        && (call.ty == Type::BOOL || register().unwrap_or(true))
}
