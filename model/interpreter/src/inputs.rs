//! What the user decides about a run.

use std::collections::BTreeMap;

use cfgscope_compare::hash;
use cfgscope_ir::{BlockId, FloatType, Function, Opcode, TokenKind, Type, ValueId, tokens};

use super::datum::{Datum, ObjectId, mask};
use super::floats;

/// Whatever is not chosen follows from the seed. Choices hold for one function and its later versions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Inputs {
    pub(super) seed: u64,
    pub(super) values: BTreeMap<ValueId, Datum>,
    /// Whether the invoke that ends a block throws.
    pub(super) throws: BTreeMap<BlockId, bool>,
}

impl Inputs {
    pub fn seeded(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// Takes a choice such as `n=3`. The name is that of an argument, or of the result of a call or
    /// a load. `BLOCK=throw` and `BLOCK=return` decide the invoke that ends a block.
    pub fn choose(&mut self, function: &Function, choice: &str) -> Result<(), String> {
        let (name, value) = choice
            .rsplit_once('=')
            .ok_or_else(|| format!("`{choice}` is not of the form NAME=VALUE"))?;
        let (name, value) = (name.trim().trim_start_matches('%').trim_matches('"'), value.trim());
        let is_named =
            |id: ValueId| function.value(id).name.as_ref().is_some_and(|it| it.raw() == name);
        if let "throw" | "return" = value {
            let mut invokes = function.insts().filter(|(_, inst)| inst.opcode == Opcode::Invoke);
            let (block, _) = invokes
                .find(|(block, inst)| {
                    is_named(inst.id) || function.block(*block).name.raw() == name
                })
                .ok_or_else(|| format!("%{name} is not a block that ends in an invoke"))?;
            self.throws.insert(block, value == "throw");
            return Ok(());
        }
        let params = function.params().iter().map(|param| (param.id, &param.ty));
        let results = function
            .insts()
            .filter(|(_, inst)| inst.call().is_some() || inst.opcode == Opcode::Load);
        let (id, ty) = params
            .chain(results.map(|(_, inst)| (inst.id, &inst.ty)))
            .find(|(id, _)| is_named(*id))
            .ok_or_else(|| {
                format!("%{name} is not an argument, or the result of a call or a load")
            })?;
        let is_scalar = |word: &&str| !word.is_empty() && Type::from_word(word).is_none();
        let words = tokens(value)
            .filter(|it| !it.kind.opens() && !it.kind.closes() && it.kind != TokenKind::Comma);
        let mut words = words.map(|token| &value[token.range()]).filter(is_scalar);
        let datum = read(function, ty, &mut words, 0).filter(|_| words.next().is_none());
        self.values
            .insert(id, datum.ok_or_else(|| format!("`{value}` is not a value of type {ty}"))?);
        Ok(())
    }
}

/// Reads as many scalars as the type holds.
fn read(
    function: &Function,
    ty: &Type,
    words: &mut dyn Iterator<Item = &str>,
    depth: usize,
) -> Option<Datum> {
    let mut member = |ty| read(function, ty, words, depth + 1);
    match function.module().resolve(ty) {
        _ if depth > 8 => None,
        Type::Struct { fields, .. } => fields.iter().map(member).collect(),
        Type::Array(length @ ..4096, element) => (0..*length).map(|_| member(element)).collect(),
        Type::Vector { length, element, .. } => (0..*length).map(|_| member(element)).collect(),
        scalar => read_scalar(scalar, words.next()?),
    }
}

fn read_scalar(ty: &Type, word: &str) -> Option<Datum> {
    match (ty, word) {
        (_, "poison") => Some(Datum::Poison),
        (Type::Int(width), "undef") => Some(Datum::undef(*width)),
        (Type::Int(1), "true" | "false") => Some((word == "true").into()),
        (Type::Int(width), _) => {
            let digits = word.strip_prefix('-').unwrap_or(word);
            let size = match digits.strip_prefix("0x") {
                Some(hex) => u128::from_str_radix(hex, 16).ok()?,
                None => digits.parse().ok()?,
            };
            let (value, most) = if digits == word {
                (size, mask(*width))
            } else {
                (size.wrapping_neg(), mask(*width) / 2 + 1)
            };
            (size <= most).then(|| Datum::int(value, *width))
        }
        (Type::Float(FloatType::Float | FloatType::Double), _) => {
            floats::encode(word.parse().ok()?, ty)
        }
        (_, "null") if ty.is_pointer() => Some(Datum::ZERO),
        (_, "nonnull") if ty.is_pointer() => Some(chosen_object().start().into()),
        _ => None,
    }
}

/// What a pointer that is chosen to be `nonnull` points to.
pub(super) fn chosen_object() -> ObjectId {
    ObjectId::named(hash("nonnull"))
}
