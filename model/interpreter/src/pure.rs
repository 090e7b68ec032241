//! The result of a call that writes nothing, which depends on its arguments and on what it reads.

use cfgscope_compare::hash;
use cfgscope_ir::{Access, Inst};

use super::bytes::Byte;
use super::datum::{Address, Datum, ObjectId};
use super::effects::Effects;
use super::floats;
use super::machine::Machine;
use super::record::{Doubt, End};

/// How many bytes of a local or a constant a callee reads.
const MAX_READ: u64 = 64;

impl Machine<'_, '_> {
    /// The same for two calls that have to give the same result.
    pub(super) fn question(
        &mut self,
        call: &Inst,
        effects: &Effects,
        arguments: &[Datum],
    ) -> Result<u64, End> {
        let mut key = 0;
        for (index, (argument, operand)) in std::iter::zip(arguments, call.arguments()).enumerate()
        {
            let is_read = (effects.through(index) & effects.trusted).contains(Access::READ);
            let part = match argument.address().filter(|_| effects.is_pointer[index]) {
                Some(address) => self.pointee(address, effects, is_read)?,
                None if argument.is_local() => 0,
                None => hash(floats::with_one_nan(argument.clone(), &operand.ty)),
            };
            if !argument.is_defined() {
                self.guess("an undefined argument", Doubt::Quiet);
            }
            key = hash((key, part));
        }
        if (effects.elsewhere & effects.trusted).contains(Access::READ) {
            let objects = self.contents.keys().copied();
            let mut exposed: Vec<_> = objects
                .filter(|it| self.traits_of(*it).is_some_and(|it| it.is_exposed()))
                .collect();
            exposed.sort_unstable();
            let mut changes = hash(self.epoch);
            for object in exposed {
                changes ^= self.changes(object, None)?;
            }
            key = hash((key, changes));
        }
        Ok(key)
    }

    /// An optimizer may pass the constant that a local was filled from, so both go by their bytes.
    fn pointee(&mut self, address: Address, effects: &Effects, is_read: bool) -> Result<u64, End> {
        let object = address.object();
        let symbol = self.program.symbol(object);
        // LLVM may know how far a library function reads.
        let is_bounded = effects.library.is_some();
        if object.is_local() {
            let size = self.room(address).min(if is_bounded { 1 } else { MAX_READ });
            self.guess(
                &format!("a pure call's view of a local of {size} bytes"),
                Doubt::UnlessShared,
            );
            if !is_read || size == 0 {
                return Ok(0);
            }
            let bytes = self.read_bytes(&address.into(), size)?;
            if self.has_stored_undef(object) {
                self.guess("undefined bytes", Doubt::Quiet);
            }
            Ok(digest(bytes))
        } else if symbol.as_ref().is_some_and(|it| it.is_constant && it.size.is_some()) {
            let size = self.room(address).min(MAX_READ);
            // What it may not read still tells two constants apart.
            Ok(if size == 0 {
                hash(address)
            } else {
                digest(self.read_bytes(&address.into(), size)?)
            })
        } else if symbol.is_some_and(|it| it.may_be_folded) {
            self.guess("a constant that is not declared", Doubt::Always);
            Ok(hash(address))
        } else if is_read {
            let epoch =
                self.epoch.filter(|_| self.traits_of(object).is_some_and(|it| it.is_exposed()));
            Ok(hash((address, epoch, self.changes(object, is_bounded.then_some(address))?)))
        } else {
            Ok(hash(address))
        }
    }

    fn has_stored_undef(&self, object: ObjectId) -> bool {
        let written = self.contents.get(&object).into_iter().flat_map(|it| it.written.values());
        written.take(MAX_READ as usize * 4).any(|byte| !byte.datum().is_defined())
    }

    /// Stands for how an object, or one byte of it, differs from what the run found there.
    fn changes(&mut self, object: ObjectId, only: Option<Address>) -> Result<u64, End> {
        let Some(contents) = self.contents.get(&object) else { return Ok(0) };
        let layers =
            contents.layers.iter().filter(|it| only.is_none_or(|at| it.span.contains(&at)));
        let mut sum = layers.fold(0, |sum, layer| sum ^ layer.key);
        let span = only.map_or(object.span(), |at| at..at.plus(1).max(at));
        let written: Vec<_> = contents.written.range(span).map(|(at, byte)| (*at, *byte)).collect();
        self.spend(written.len() / 4)?;
        for (address, byte) in written {
            if !byte.datum().is_defined() {
                self.guess("undefined bytes", Doubt::Quiet);
            }
            if byte.is_local() || self.settle(address, 1, false)[0].datum() != byte.datum() {
                sum ^= hash((address, (!byte.is_local()).then(|| byte.datum())));
            }
        }
        Ok(sum)
    }
}

/// Bytes that are 0 or undefined count for nothing, as an optimizer may make one the other.
fn digest(bytes: Vec<Byte>) -> u64 {
    let values = bytes.into_iter().map(|byte| byte.datum().known().filter(|_| !byte.is_local()));
    let parts = values.enumerate().filter(|(_, value)| value.is_some_and(|it| it != 0));
    parts.fold(0, |sum, part| sum ^ hash(part))
}
