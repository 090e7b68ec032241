//! Calls: entered, modelled or opaque.

use cfgscope_analysis::Personality;
use cfgscope_compare::hash;
use cfgscope_ir::{ConstantKind, Inst, Opcode, Type};

use super::code::Code;
use super::datum::Datum;
use super::effects::Effects;
use super::machine::{Frame, Machine};
use super::record::{CallMade, Deed, End};
use super::world::Wish;

const MAX_DEPTH: usize = 16;
const UNDEFINED_ARGUMENT: End = End::Undefined("passes an undefined value as `noundef`");

/// The starts of the names of C and C++ library functions that LLVM folds, rewrites or deletes.
const LIBRARY: &[&str] = &[
    "str",
    "stp",
    "wcs",
    "mem",
    "bcmp",
    "bcopy",
    "bzero",
    "malloc",
    "calloc",
    "realloc",
    "free",
    "aligned_alloc",
    "printf",
    "fprintf",
    "sprintf",
    "snprintf",
    "puts",
    "putchar",
    "fputs",
    "fputc",
    "fwrite",
    "abs",
    "labs",
    "llabs",
    "atoi",
    "atol",
    "ffs",
    "isdigit",
    "isascii",
    "toascii",
    "sqrt",
    "cbrt",
    "pow",
    "exp",
    "log",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "fabs",
    "fmin",
    "fmax",
    "fmod",
    "floor",
    "ceil",
    "round",
    "trunc",
    "rint",
    "ldexp",
    "copysign",
    "__mem",
    "__str",
    "__rust_alloc",
    "__rust_dealloc",
    "_Znw",
    "_Zna",
    "_Zdl",
    "_Zda",
    "??2@",
    "??3@",
    "??_U@",
    "??_V@",
];

/// Whether LLVM may know what a function does from its name alone.
fn is_known_to_llvm(name: &str) -> bool {
    let is_library = |stem: &&str| {
        name.strip_prefix(stem).is_some_and(|rest| match *stem {
            "str" | "stp" | "wcs" | "mem" => rest.len() <= 5,
            _ => {
                stem.starts_with(['_', '?'])
                    || rest.trim_matches(|c| "hflp0123m".contains(c)).is_empty()
            }
        })
    };
    name.starts_with("llvm.") || LIBRARY.iter().any(is_library)
}

impl Machine<'_> {
    pub(super) fn call(&mut self, frame: &Frame<'_>, inst: &Inst) -> Result<Datum, End> {
        let callee = self.operand(frame, &inst.operands[0])?;
        let arguments = self.operands(frame, inst.arguments())?;
        // A run remembers them all.
        self.spend(arguments.len() / 16)?;
        let effects = &frame.code.traits(inst, self.program.vocabularies).effects;
        let address = callee
            .address()
            .filter(|it| it.0 != 0)
            .ok_or(End::Undefined("calls an invalid pointer"))?;
        let symbol = self.program.symbol(address.object());
        let name = symbol.as_ref().map_or("", |symbol| symbol.name.as_str());
        self.scan_text(name)?;
        if name == "llvm.assume" {
            self.assume_bundles(frame, inst)?;
        }
        if let Some(result) = self.intrinsic(name, inst, &arguments)? {
            return Ok(result);
        }
        let is_undefined = |(datum, promise): (&Datum, &super::effects::Promise)| {
            promise.is_defined && !datum.is_defined()
        };
        if std::iter::zip(&arguments, &effects.arguments).any(is_undefined) {
            return Err(UNDEFINED_ARGUMENT);
        }
        if let Some(code) = symbol.as_ref().and_then(|symbol| self.program.body(symbol)) {
            return self.call_body(&code, arguments, effects);
        }
        if is_known_to_llvm(name) {
            self.guess(&format!("@{name}"));
        }
        if effects.writes_nothing && effects.never_throws && !effects.never_returns {
            // Such a call may be moved, merged or deleted, so only its result counts.
            let inputs: Vec<_> = arguments.iter().filter(|it| !self.stands_for_local(it)).collect();
            return self.invent_result(frame, inst, hash((address, inputs)), &arguments);
        }
        let result = self.call_opaque(frame, inst, &arguments);
        let types = inst.arguments().iter().map(|operand| operand.ty.clone());
        self.record(Deed::Call(CallMade {
            callee,
            is_assembly: inst.operands[0]
                .value
                .as_constant()
                .is_some_and(|it| it.kind == ConstantKind::InlineAsm),
            arguments: types.zip(arguments).collect(),
            result: result.clone().map(|datum| (inst.ty.clone(), datum)),
            sees_memory: effects.sees_memory,
            will_return: effects.will_return,
            frees: name == "free"
                || ["_Zd", "??3@", "??_V@", "__rust_dealloc"].iter().any(|it| name.starts_with(it)),
        }));
        result
    }

    /// An optimizer may pass the constant that a local was filled from, in place of the local.
    /// String literals are left apart, so that comparisons with two of them can differ.
    fn stands_for_local(&self, datum: &Datum) -> bool {
        let symbol = datum.address().and_then(|address| self.program.symbol(address.object()));
        datum.is_local()
            || symbol.is_some_and(|it| it.is_constant && !it.name.as_str().starts_with(".str"))
    }

    fn assume_bundles(&mut self, frame: &Frame<'_>, assume: &Inst) -> Result<(), End> {
        for bundle in assume.call().iter().flat_map(|call| &call.bundles) {
            match (&*bundle.tag, assume.operands.get(bundle.operands.clone())) {
                ("nonnull", Some([pointer])) => {
                    if self.operand(frame, pointer)?.known().is_none_or(|bits| bits == 0) {
                        return Err(End::Undefined("breaks an assumption"));
                    }
                }
                ("ignore", _) => {}
                (tag, _) => self.guess(&format!("the assumption `{tag}`")),
            }
        }
        Ok(())
    }

    fn call_body(
        &mut self,
        code: &Code,
        mut arguments: Vec<Datum>,
        effects: &Effects,
    ) -> Result<Datum, End> {
        if self.depth == MAX_DEPTH {
            return Err(End::OutOfFuel);
        }
        if code.function.header().signature.variadic {
            self.guess("variable arguments");
        }
        if effects.arguments.iter().any(|promise| promise.is_copy) {
            self.guess("arguments passed by value");
        }
        arguments.truncate(code.function.params().len());
        let promised = std::iter::zip(code.function.params(), &effects.own_arguments);
        for (datum, (param, promise)) in arguments.iter_mut().zip(promised) {
            *datum = promise.enforce(datum.clone(), self.program.layout.width(&param.ty));
            if promise.is_defined && *datum == Datum::Poison {
                return Err(UNDEFINED_ARGUMENT);
            }
        }
        let caller = self.now.within.replace(code.function.global().id);
        self.depth += 1;
        let end = self.enter(code, arguments);
        self.depth -= 1;
        if matches!(end, End::Returned(_) | End::Unwound(_)) {
            self.now.within = caller;
        }
        if let End::Returned(result) = end { Ok(result) } else { Err(end) }
    }

    fn call_opaque(
        &mut self,
        frame: &Frame<'_>,
        inst: &Inst,
        arguments: &[Datum],
    ) -> Result<Datum, End> {
        let effects = &frame.code.traits(inst, self.program.vocabularies).effects;
        let number = self.calls_made;
        self.calls_made += 1;
        if self.calls_made > self.budget.calls {
            return Err(End::OutOfFuel);
        }
        if number == self.world.throws.len() {
            self.world.throws.push(self.throws(frame, inst, effects));
        }
        for (index, (argument, promise)) in
            std::iter::zip(arguments, &effects.arguments).enumerate()
        {
            if !effects.writes_nothing && !promise.is_read_only {
                self.fill(argument, hash((number, index)));
            }
        }
        if self.world.throws[number] {
            Err(End::Unwound(self.exception(number)?))
        } else if effects.never_returns {
            Err(End::Exited)
        } else {
            self.invent_result(frame, inst, hash(("call", number)), arguments)
        }
    }

    fn throws(&self, frame: &Frame<'_>, inst: &Inst, effects: &Effects) -> bool {
        let function = &frame.code.function;
        let personality = Personality::of(function);
        if inst.opcode != Opcode::Invoke {
            return false;
        } else if let Some(chosen) =
            self.world.inputs.throws.get(&frame.block).filter(|_| self.depth == 0)
        {
            return *chosen;
        }
        // MSVC's runtime ends the program if a destructor throws during unwinding.
        let pad = inst.funclet_bundle().and_then(|token| token.as_local());
        let is_fatal = personality == Some(Personality::MsvcCxx)
            && pad.is_some_and(|pad| frame.code.is_cleanup(pad));
        let can_throw =
            !is_fatal && (!effects.never_throws || personality.is_some_and(Personality::is_seh));
        // Once the user decides about some invokes, the others do not get in the way.
        let chance = if self.world.inputs.throws.is_empty() {
            self.world.mood("throw", [0.05, 0.25, 0.5, 0.8])
        } else {
            0.0
        };
        can_throw
            && (effects.never_returns || self.world.rng(("throws", self.calls_made)).f32() < chance)
    }

    fn invent_result(
        &mut self,
        frame: &Frame<'_>,
        inst: &Inst,
        key: u64,
        arguments: &[Datum],
    ) -> Result<Datum, End> {
        let effects = &frame.code.traits(inst, self.program.vocabularies).effects;
        let returned = effects.arguments.iter().position(|promise| promise.is_returned);
        if let Some(given) = self.chosen(inst).or(returned.map(|index| arguments[index].clone())) {
            return Ok(given);
        } else if inst.ty == Type::Void {
            return Ok(Datum::ZERO);
        }
        let wish = Wish {
            favorites: frame.code.favorites_of(inst.id),
            promise: effects.result,
            name: None,
        };
        self.world.answer(&self.program.layout, key, &inst.ty, wish)
    }
}
