//! The values of one call of a function.

use cfgscope_compare::hash;
use cfgscope_ir::{BlockId, ConstantKind, Edge, Name, Operand, Origin, Type, Value, ValueId};
use rustc_hash::FxHashMap;

use super::aggregates::MAX_SCALARS;
use super::code::Code;
use super::datum::{Address, Datum};
use super::machine::Machine;
use super::record::End;
use super::world::Wish;

pub(super) struct Frame<'a> {
    pub code: &'a Code,
    pub block: BlockId,
    /// The exception that is being delivered to a pad.
    pub exception: Address,
    values: FxHashMap<ValueId, Datum>,
}

impl<'a> Frame<'a> {
    pub(super) fn new(code: &'a Code, arguments: Vec<Datum>) -> Result<Self, End> {
        let block = code
            .function
            .entry()
            .ok_or_else(|| End::Unsupported("a function has no blocks".into()))?;
        let values = code.function.params().iter().map(|param| param.id).zip(arguments).collect();
        Ok(Self { code, block, exception: Address(0), values })
    }

    pub(super) fn get(&self, id: ValueId) -> Option<&Datum> {
        self.values.get(&id)
    }

    pub(super) fn set(&mut self, id: ValueId, datum: Datum) {
        self.values.insert(id, datum);
    }

    /// Goes on to a successor.
    pub(super) fn leave(&mut self, slot: usize) -> Result<Edge, End> {
        let (function, from) = (&self.code.function, self.block);
        self.block = match function.block(from).successors().get(slot) {
            Some(next) if function.contains(*next) => *next,
            Some(next) => {
                return Err(End::Unsupported(format!(
                    "{} is not here",
                    function.show_block(*next)
                )));
            }
            None => return Err(End::Undefined("jumps to no block")),
        };
        Ok(Edge { from, slot })
    }
}

impl Machine<'_, '_> {
    pub(super) fn operand(&mut self, frame: &Frame<'_>, operand: &Operand) -> Result<Datum, End> {
        self.value(frame, &operand.value, &operand.ty)
    }

    pub(super) fn operands(
        &mut self,
        frame: &Frame<'_>,
        operands: &[Operand],
    ) -> Result<Vec<Datum>, End> {
        operands.iter().map(|operand| self.operand(frame, operand)).collect()
    }

    pub(super) fn value(
        &mut self,
        frame: &Frame<'_>,
        value: &Value,
        ty: &Type,
    ) -> Result<Datum, End> {
        match value.as_local().map(|id| (id, frame.values.get(&id))) {
            Some((_, Some(datum))) => {
                if matches!(datum, Datum::List(_)) {
                    self.scan(self.program.layout.scalar_count(ty).min(MAX_SCALARS) as usize)?;
                }
                Ok(datum.clone())
            }
            // What a fragment uses but does not define is one more input.
            Some((id, None))
                if let info = frame.code.function.value(id)
                    && matches!(info.origin, Origin::Undefined(_)) =>
            {
                let wish = Wish { favorites: frame.code.favorites_of(id), ..Wish::default() };
                self.world.answer(&self.program.layout, hash(&info.name), ty, wish)
            }
            _ => {
                let name = value.as_global().map(Name::as_str);
                self.scan_text(name.or(value.as_constant().map(|it| &*it.text)).unwrap_or(""))?;
                if let Some(constant) = value.as_constant()
                    && let (ConstantKind::ElementPointer(element), [_, indices @ ..]) =
                        (&constant.kind, &constant.operands[..])
                {
                    self.rely_on_layout(element, indices);
                }
                self.program.constant(value, ty)
            }
        }
    }
}
