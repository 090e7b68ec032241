//! The arguments that a run starts with.

use cfgscope_compare::hash;
use cfgscope_ir::{Attribute, Param, Type};

use super::aggregates::Aggregates;
use super::datum::{Address, Datum};
use super::draw::Draw;
use super::machine::Machine;
use super::promise::Promise;
use super::record::End;
use super::world::Wish;

/// How far apart two pointers into one object are.
const DISTANCES: [i64; 12] = [0, 0, 0, 0, 0, 1, 4, -4, 8, -8, 16, -16];

impl Machine<'_, '_> {
    /// The first version to run invents them, within what either version promises.
    pub(super) fn arguments(&mut self) -> Result<Vec<Datum>, End> {
        if let Some(arguments) = &self.world.arguments {
            return Ok(arguments.clone());
        }
        let program = self.program;
        // What a later pointer may point into, with the type of the pointers that do.
        let mut targets = Vec::new();
        if self.world.stress.aliases {
            targets.extend(program.variables().iter().map(|address| (&Type::Ptr(0), *address)));
        }
        let (variables, mut arguments) = (targets.len(), Vec::new());
        for (index, (param, promise)) in
            std::iter::zip(program.main.function.params(), &program.parameters).enumerate()
        {
            let is_free = param.ty.is_pointer() && !promise.is_unaliased && !promise.is_given_up;
            // A variable may be smaller or less aligned than is promised.
            let first = if promise.is_dereferenceable || promise.align > 1 { variables } else { 0 };
            let others: Vec<_> = targets[first..]
                .iter()
                .filter(|it| is_free && *it.0 == param.ty)
                .map(|it| it.1)
                .collect();
            let datum = self.argument((index, None), param, promise, &others)?;
            if let Some(address) =
                datum.address().filter(|it| is_free && it.0 != 0 && self.world.stress.aliases)
            {
                targets.push((&param.ty, address));
            }
            arguments.push(datum);
        }
        Ok(self.world.arguments.insert(arguments).clone())
    }

    /// A kernel's threads all get the same. Those of any other function need not.
    pub(super) fn arguments_of_thread(&mut self, thread: usize) -> Result<Vec<Datum>, End> {
        let (program, mut arguments) = (self.program, self.arguments()?);
        if program.premises.kernel.as_ref().is_some_and(|it| it.is_entry) {
            return Ok(arguments);
        }
        let function = &program.main.function;
        let uniform = function.module().parameters_with(function.header(), Attribute::InReg);
        let promised = std::iter::zip(function.params(), &program.parameters);
        for (index, (argument, (param, promise))) in arguments.iter_mut().zip(promised).enumerate()
        {
            let varies =
                program.premises.varies_arguments || self.world.rng(("varies", index)).bool();
            if varies && !uniform.contains(&index) {
                *argument = self.argument((index, Some(thread)), param, promise, &[])?;
            }
        }
        Ok(arguments)
    }

    fn argument(
        &mut self,
        (index, thread): (usize, Option<usize>),
        param: &Param,
        promise: &Promise,
        others: &[Address],
    ) -> Result<Datum, End> {
        let (program, key) = (self.program, hash(("argument", index)));
        let key = thread.map_or(key, |thread| hash((key, thread)));
        if let Some(chosen) = self.world.inputs.values.get(&param.id) {
            return Ok(chosen.clone());
        } else if let Some(passed) = program.premises.arguments.get(&index) {
            return program.constant(&passed.value, &passed.ty);
        }
        let mut rng = self.world.rng((key, "stress"));
        let may_be_poison =
            !promise.is_defined && !promise.is_dereferenceable && !matches!(param.ty, Type::Token);
        if self.world.stress.poisons
            && may_be_poison
            && rng.below(program.parameters.len().clamp(2, 4)) == 0
        {
            return program.layout.build(&param.ty, 0, &mut |_, _| Ok(Datum::Poison));
        }
        if let Some(other) = rng.pick(others).filter(|_| rng.u8(..4) != 0) {
            let distance = DISTANCES[rng.below(DISTANCES.len())];
            let is_sized = self.size_of(other.object()).is_some();
            let address = other.plus(if is_sized { 0 } else { distance.cast_unsigned() });
            if address.0.is_multiple_of(promise.align.max(1)) {
                self.world.is_aliased = true;
                if let Some(object) = self.world.objects.get_mut(&address.object()) {
                    object.traits.is_fixed |= promise.is_never_written;
                }
                return Ok(address.into());
            }
        }
        if let (Some(seat), &Type::Int(width @ 16..), None) = (self.seat, &param.ty, thread)
            && let Some(number) = seat.group.likely_argument(&mut rng)
            && promise.admits(number, &param.ty)
        {
            return Ok(Datum::int(number, width));
        }
        let name = param.ty.is_pointer().then(|| program.main.function.show_local(param.id));
        let wish = Wish {
            favorites: program.main.favorites_of(param.id),
            promise: Some(promise),
            name: name.as_deref(),
        };
        let datum = self.world.answer(&program.layout, key, &param.ty, wish)?;
        promise
            .enforce(datum, &param.ty)
            .ok_or(End::Unsupported("no argument was found that keeps its promises".into()))
    }
}
