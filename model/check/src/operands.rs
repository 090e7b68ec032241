//! The types of operand that each instruction takes.

use std::cmp::Ordering;

use cfgscope_analysis::intrinsics;
use cfgscope_ir::{
    AtomicOperation, Detail, FloatType, Function, Inst, Module, Opcode, Operand, Type, Value,
};

use super::types::{agree, lanes};

/// A set of types. Each also has the vectors of its types, and any type that is not understood.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Bool,
    Integer,
    Float,
    Pointer,
    IntegerOrPointer,
    Vector,
}

impl Class {
    fn has(self, ty: &Type) -> bool {
        match ty.scalar() {
            scalar if is_unknown(scalar) => true,
            _ if self == Self::Vector => lanes(ty).is_some(),
            Type::Int(1) if self == Self::Bool => true,
            Type::Int(_) => matches!(self, Self::Integer | Self::IntegerOrPointer),
            Type::Float(_) => self == Self::Float,
            scalar => scalar.is_pointer() && matches!(self, Self::Pointer | Self::IntegerOrPointer),
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Bool => "an i1",
            Self::Integer => "an integer",
            Self::Float => "a floating-point value",
            Self::Pointer => "a pointer",
            Self::IntegerOrPointer => "an integer or a pointer",
            Self::Vector => "a vector",
        }
    }
}

fn is_unknown(ty: &Type) -> bool {
    matches!(ty, Type::Named(_) | Type::Other(_) | Type::Unknown)
}

/// What is wrong with an instruction's operands, as a sentence.
pub(super) fn fault(function: &Function, inst: &Inst) -> Option<String> {
    let word = inst.opcode.word();
    if let Some(Operand { ty, value }) = inst.operands.iter().find(|it| !constant_fits(it)) {
        return Some(format!(
            "The constant {} cannot have type {ty}.",
            function.show_value(value, ty)
        ));
    }
    for (index, Operand { ty, value }) in inst.operands.iter().enumerate() {
        if let Some(class) = demand(inst, index).filter(|class| !class.has(ty)) {
            let value = function.show_value(value, ty);
            return Some(format!("This {word} needs {}, but {value} has type {ty}.", class.noun()));
        }
    }
    let differs = |a: &Operand, b: &Operand| !agree(function.module(), &a.ty, &b.ty);
    match (inst.opcode, &inst.operands[..], &inst.detail) {
        (Opcode::Select | Opcode::CmpXchg, [_, a, b], _) if differs(a, b) => Some(format!(
            "The two values of this {word} have different types, {} and {}.",
            a.ty, b.ty
        )),
        (Opcode::Select, [condition, value, _], _)
            if lanes(&condition.ty).is_some()
                && !is_unknown(&value.ty)
                && lanes(&condition.ty) != lanes(&value.ty) =>
        {
            Some(format!(
                "A condition of type {} cannot choose between values of type {}.",
                condition.ty, value.ty
            ))
        }
        (Opcode::ExtractValue | Opcode::InsertValue, [whole, new @ ..], Detail::Indices(path)) => {
            let module = function.module();
            match path.iter().try_fold(&whole.ty, |ty, index| member(module, ty, *index)) {
                Some(member) => insertion_fault(module, new.first()?, member),
                None => Some(format!("The indices of this {word} select nothing in {}.", whole.ty)),
            }
        }
        (Opcode::InsertElement, [vector, new, _], _) => {
            insertion_fault(function.module(), new, vector.ty.scalar())
        }
        (Opcode::ShuffleVector, [a, b, _], _) if differs(a, b) => Some(format!(
            "The two vectors of this {word} have different types, {} and {}.",
            a.ty, b.ty
        )),
        (Opcode::ShuffleVector, [.., mask], _) if mask.value.as_local().is_some() => {
            Some(format!("The mask of a {word} must be a constant."))
        }
        (Opcode::Switch, [condition, cases @ ..], _) => {
            let is_bad =
                |case: &&Operand| differs(condition, case) || case.value.as_local().is_some();
            let Operand { ty, value } = cases.iter().find(is_bad)?;
            let case = function.show_value(value, ty);
            Some(format!(
                "The case `{ty} {case}` is not a constant of the switch's type, {}.",
                condition.ty
            ))
        }
        (Opcode::ICmp | Opcode::FCmp, _, Detail::UnknownOperation(predicate)) => {
            Some(format!("`{predicate}` is not a predicate of {word}."))
        }
        (Opcode::GetElementPtr, [_, _, indices @ ..], Detail::Element(ty)) => {
            index_fault(function, ty, indices)
        }
        (Opcode::Call | Opcode::Invoke, ..) => intrinsic_fault(function, inst),
        (opcode, [from], _) if opcode.is_cast() && !can_cast(opcode, &from.ty, &inst.ty) => {
            Some(format!("`{word}` cannot turn {} into {}.", from.ty, inst.ty))
        }
        _ => None,
    }
}

/// What `extractvalue` finds at an index. A type that is not understood has an unknown member at every one.
fn member<'a>(module: &'a Module, ty: &'a Type, index: u64) -> Option<&'a Type> {
    match module.resolve(ty) {
        Type::Array(length, element) => (index < *length).then_some(element),
        Type::Struct { .. } => module.member(ty, index),
        other => is_unknown(other).then_some(&Type::Unknown),
    }
}

fn insertion_fault(module: &Module, new: &Operand, place: &Type) -> Option<String> {
    (!agree(module, &new.ty, place)).then(|| {
        format!("A value of type {} cannot take the place of one of type {place}.", new.ty)
    })
}

fn index_fault<'a>(
    function: &'a Function,
    mut ty: &'a Type,
    indices: &[Operand],
) -> Option<String> {
    for index in indices {
        let inner = match (function.module().resolve(ty), index) {
            (Type::Array(_, element) | Type::Vector { element, .. }, _) => Some(&**element),
            (
                Type::Struct { fields, .. },
                Operand { ty: Type::Int(32), value: Value::Int(field) },
            ) => usize::try_from(*field).ok().and_then(|field| fields.get(field)),
            (
                Type::Struct { .. },
                Operand { ty: Type::Vector { .. }, .. }
                | Operand { value: Value::Zero | Value::Constant(_), .. },
            )
            | (Type::Named(_) | Type::Other(_), _) => return None,
            _ => None,
        };
        let Some(inner) = inner else {
            let shown = function.show_value(&index.value, &index.ty);
            return Some(format!(
                "The index `{} {shown}` selects nothing in {ty}. A struct's index is a constant i32, counted from 0.",
                index.ty
            ));
        };
        ty = inner;
    }
    None
}

/// An ordinary function may be called with any types, but an intrinsic may not.
fn intrinsic_fault(function: &Function, call: &Inst) -> Option<String> {
    let (module, name) = (function.module(), intrinsics::name(call)?);
    let Value::Global(callee) = call.callee()? else { return None };
    let signature = &module.global(callee)?.header()?.signature;
    let (arguments, params) = (call.arguments(), &signature.params);
    let fits = (arguments.len() == params.len()
        || (signature.variadic && arguments.len() > params.len()))
        && std::iter::zip(arguments, params)
            .all(|(given, wanted)| agree(module, &given.ty, wanted))
        && agree(module, &call.ty, &signature.result);
    let declared = Type::Function(signature.clone());
    (!fits).then(|| {
        format!("This call does not match the declaration of @llvm.{name}, which is `{declared}`.")
    })
}

fn constant_fits(Operand { ty, value }: &Operand) -> bool {
    match value {
        Value::Int(_) => Class::Integer.has(ty) && lanes(ty).is_none(),
        Value::Null | Value::Global(_) => Class::Pointer.has(ty) && lanes(ty).is_none(),
        Value::Constant(constant) => !(matches!(ty, Type::Int(_)) && constant.has_decimal_point()),
        Value::None => *ty == Type::Token,
        _ => true,
    }
}

/// The types that an instruction allows for the operand with this index, if it restricts them.
fn demand(inst: &Inst, index: usize) -> Option<Class> {
    use Opcode::*;
    Some(match (inst.opcode, index) {
        (Br | Select, 0) => Class::Bool,
        (FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp, 0) => Class::Float,
        (opcode, 0) if opcode.is_binary() => Class::Integer,
        (Switch | Alloca, 0) | (ExtractElement, 1) | (InsertElement, 2) => Class::Integer,
        (GetElementPtr, 1..) if !inst.operands[index].is_debug() => Class::Integer,
        (ICmp, 0) => Class::IntegerOrPointer,
        (Load | GetElementPtr | IndirectBr | CmpXchg | AtomicRmw, 0) | (Store, 1) => Class::Pointer,
        (ExtractElement | InsertElement | ShuffleVector, 0) => Class::Vector,
        (AtomicRmw, 1) => match inst.atomic_operation()? {
            AtomicOperation::Xchg => return None,
            operation if operation.is_float() => Class::Float,
            _ => Class::Integer,
        },
        _ => return None,
    })
}

fn can_cast(opcode: Opcode, from: &Type, to: &Type) -> bool {
    use Class::{Float, Integer, Pointer};
    if [from, to].iter().any(|ty| Integer.has(ty) && Float.has(ty)) {
        return true;
    }
    let space = |ty: &Type| ty.scalar().address_space();
    let (source, result, order) = match opcode {
        Opcode::Trunc => (Integer, Integer, Some(Ordering::Greater)),
        Opcode::ZExt | Opcode::SExt => (Integer, Integer, Some(Ordering::Less)),
        Opcode::FpTrunc => (Float, Float, Some(Ordering::Greater)),
        Opcode::FpExt => (Float, Float, Some(Ordering::Less)),
        Opcode::FpToUi | Opcode::FpToSi => (Float, Integer, None),
        Opcode::UiToFp | Opcode::SiToFp => (Integer, Float, None),
        Opcode::PtrToInt | Opcode::PtrToAddr => (Pointer, Integer, None),
        Opcode::IntToPtr => (Integer, Pointer, None),
        Opcode::AddrSpaceCast if space(from) == space(to) => return false,
        Opcode::AddrSpaceCast => (Pointer, Pointer, None),
        _ => {
            let size = |ty| lane_bits(ty) * u64::from(lanes(ty).map_or(1, |(length, _)| length));
            return size(from) == size(to) && space(from) == space(to);
        }
    };
    source.has(from)
        && result.has(to)
        && lanes(from) == lanes(to)
        && order.is_none_or(|order| lane_bits(from).cmp(&lane_bits(to)) == order)
}

/// Zero for a pointer.
fn lane_bits(ty: &Type) -> u64 {
    match ty.scalar() {
        Type::Int(bits) => u64::from(*bits),
        Type::Float(FloatType::Half | FloatType::BFloat) => 16,
        Type::Float(FloatType::Float) => 32,
        Type::Float(FloatType::Double) => 64,
        Type::Float(FloatType::X86Fp80) => 80,
        Type::Float(FloatType::Fp128 | FloatType::PpcFp128) => 128,
        _ => 0,
    }
}
