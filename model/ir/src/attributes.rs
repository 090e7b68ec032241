//! The attributes of functions, calls, parameters and results, read when they are asked for.

use std::ops::Range;

use crate::keywords::keywords;
use crate::phrase::{Phrase, last_item, phrases, unquoted};
use crate::{Access, Header, Inst, MemoryEffects, MemoryLocation, Module, TokenKind, Type};
use crate::{Operand, Qualifier, Value, parse, tokens};

keywords! {
    /// The attributes that bear on what a program means or on whether it is valid. Any other can be
    /// seen in [`Attributes::qualifiers`].
    Attribute {
        Align "align", AlignStack "alignstack",
        AllocAlign "allocalign", AllocKind "allockind", AllocPtr "allocptr",
        AllocSize "allocsize", AlwaysInline "alwaysinline", ArgMemOnly "argmemonly",
        Builtin "builtin", ByRef "byref", ByVal "byval", Captures "captures", Cold "cold",
        Convergent "convergent", DeadOnReturn "dead_on_return", DeadOnUnwind "dead_on_unwind",
        Dereferenceable "dereferenceable", DereferenceableOrNull "dereferenceable_or_null",
        ElementType "elementtype", ImmArg "immarg", InAlloca "inalloca",
        InaccessibleMemOnly "inaccessiblememonly",
        InaccessibleMemOrArgMemOnly "inaccessiblemem_or_argmemonly", Initializes "initializes",
        InReg "inreg", Memory "memory", MustProgress "mustprogress", Naked "naked", Nest "nest",
        NoAlias "noalias", NoBuiltin "nobuiltin", NoCallback "nocallback", NoCapture "nocapture",
        NoDuplicate "noduplicate", NoFpClass "nofpclass", NoFree "nofree", NoInline "noinline",
        NonNull "nonnull", NoRecurse "norecurse", NoReturn "noreturn", NoSync "nosync",
        NoUndef "noundef", NoUnwind "nounwind", NullPointerIsValid "null_pointer_is_valid",
        OptNone "optnone", Preallocated "preallocated", PresplitCoroutine "presplitcoroutine",
        Range "range", ReadNone "readnone", ReadOnly "readonly", Returned "returned",
        ReturnsTwice "returns_twice", SignExt "signext", Speculatable "speculatable",
        StrictFp "strictfp", StructRet "sret", SwiftAsync "swiftasync", SwiftError "swifterror",
        SwiftSelf "swiftself", WillReturn "willreturn", Writable "writable", WriteOnly "writeonly",
        ZeroExt "zeroext",
    }
}

/// What in a function or a call has attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    Function,
    Result,
    /// A parameter, or a call's argument, counted from 0.
    Parameter(usize),
}

/// The attributes at one [`Position`], with each group standing for what it holds.
#[derive(Clone, Copy)]
pub struct Attributes<'a> {
    module: &'a Module,
    position: Position,
    /// Its own, and for a call those of the callee.
    lists: [&'a str; 2],
}

/// The integers from `low` up to but not including `high`, wrapping round at `width` bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntRange {
    pub width: u32,
    /// Extended like a [`Value::Int`].
    pub low: i128,
    pub high: i128,
}

bitflags::bitflags! {
    /// Kinds of floating-point value, with the bits that `llvm.is.fpclass` gives them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FloatClasses: u16 {
        const SIGNALING_NAN = 1;
        const QUIET_NAN = 1 << 1;
        const NEGATIVE_INFINITY = 1 << 2;
        const NEGATIVE_NORMAL = 1 << 3;
        const NEGATIVE_SUBNORMAL = 1 << 4;
        const NEGATIVE_ZERO = 1 << 5;
        const POSITIVE_ZERO = 1 << 6;
        const POSITIVE_SUBNORMAL = 1 << 7;
        const POSITIVE_NORMAL = 1 << 8;
        const POSITIVE_INFINITY = 1 << 9;
    }

    /// What an allocator's function does.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AllocKind: u8 {
        const ALLOC = 1;
        const REALLOC = 1 << 1;
        const FREE = 1 << 2;
        const UNINITIALIZED = 1 << 3;
        const ZEROED = 1 << 4;
        const ALIGNED = 1 << 5;
    }
}

impl Module {
    /// What a `define` or `declare` line states.
    pub fn header_attributes<'a>(&'a self, header: &'a Header, at: Position) -> Attributes<'a> {
        Attributes { module: self, position: at, lists: [self.header_list(header, at), ""] }
    }

    /// What a call itself states.
    pub fn site_attributes<'a>(&'a self, call: &'a Inst, at: Position) -> Attributes<'a> {
        Attributes {
            module: self,
            position: at,
            lists: [site_list(call, at).unwrap_or_default(), ""],
        }
    }

    /// What a call states, and then what the function that it names does.
    pub fn call_attributes<'a>(&'a self, call: &'a Inst, at: Position) -> Attributes<'a> {
        let callee = call.callee_name().and_then(|name| self.global(name)?.header());
        let lists = [site_list(call, at), callee.map(|header| self.header_list(header, at))];
        Attributes { module: self, position: at, lists: lists.map(Option::unwrap_or_default) }
    }

    /// The positions of the parameters that have an attribute. Quick if there are none.
    pub fn parameters_with(&self, header: &Header, attribute: Attribute) -> Vec<usize> {
        let count = if header.text.contains(attribute.word()) { header.params.len() } else { 0 };
        let has =
            |at: &usize| self.header_attributes(header, Position::Parameter(*at)).has(attribute);
        (0..count).filter(has).collect()
    }

    /// The positions of the arguments to which a call itself gives an attribute. Likewise quick.
    pub fn arguments_with(&self, call: &Inst, attribute: Attribute) -> Vec<usize> {
        let count = if call.text.contains(attribute.word()) { call.arguments().len() } else { 0 };
        let has = |at: &usize| self.site_attributes(call, Position::Parameter(*at)).has(attribute);
        (0..count).filter(has).collect()
    }

    /// What a group holds. Any other phrase, or a group that is not defined, stands for itself.
    pub(crate) fn expand<'a>(&'a self, phrase: Phrase<'a>) -> impl Iterator<Item = Phrase<'a>> {
        let is_group = phrase.kind == TokenKind::AttributeGroup;
        let group = is_group.then(|| self.attribute_groups.get(phrase.word)).flatten();
        let members = group.into_iter().flatten().map(|member| Phrase::of_one(member));
        members.chain(group.is_none().then_some(phrase))
    }

    fn header_list<'a>(&'a self, header: &'a Header, at: Position) -> &'a str {
        match at {
            Position::Function => &header.attributes,
            Position::Result => header.before_name(),
            Position::Parameter(index) => {
                header.params.get(index).map_or("", |param| &self.source[param.span.range()])
            }
        }
    }
}

fn site_list(inst: &Inst, at: Position) -> Option<&str> {
    let call = inst.call()?;
    match at {
        Position::Function => Some(&call.attributes),
        Position::Result => Some(inst.before_operands()),
        Position::Parameter(index) if index < call.argument_count => {
            inst.before_operand(index + 1).map(last_item)
        }
        Position::Parameter(_) => None,
    }
}

impl<'a> Attributes<'a> {
    pub fn has(self, attribute: Attribute) -> bool {
        self.argument(attribute).is_some()
    }

    /// Those that are known, in the order of the text.
    pub fn iter(self) -> impl Iterator<Item = Attribute> {
        self.phrases().filter_map(|phrase| Attribute::from_word(phrase.word))
    }

    /// All of them, known or not, along with the other words that stand among them, such as
    /// `fastcc` or `unnamed_addr`.
    pub fn qualifiers(self) -> impl Iterator<Item = Qualifier<'a>> {
        self.phrases().filter_map(move |it| Qualifier::new(it, self.position == Position::Function))
    }

    /// The groups, spelled like `#0`, that the module does not define, as in the dump of a function.
    pub fn undefined_groups(self) -> impl Iterator<Item = &'a str> {
        let phrases = self.lists.into_iter().flat_map(phrases);
        let groups = phrases.filter(|it| it.kind == TokenKind::AttributeGroup).map(|it| it.word);
        groups.filter(move |group| !self.module.has_attribute_group(group))
    }

    /// Whether there can be no others than those that are seen.
    pub fn is_complete(self) -> bool {
        self.undefined_groups().next().is_none()
    }

    /// The value of `"key"="value"`. Empty if the key stands alone.
    pub fn string(self, key: &str) -> Option<&'a str> {
        let mut strings = self.phrases().filter(|phrase| phrase.kind == TokenKind::String);
        strings.find(|phrase| unquoted(phrase.word) == key).map(|phrase| unquoted(phrase.argument))
    }

    /// The number of bytes in `align`, `dereferenceable` or the like.
    pub fn bytes(self, attribute: Attribute) -> Option<u64> {
        self.argument(attribute)?.parse().ok()
    }

    /// The type in `byval`, `sret`, `elementtype` or the like.
    pub fn ty(self, attribute: Attribute) -> Option<Type> {
        parse::type_in(self.module, self.argument(attribute)?)
    }

    pub fn range(self) -> Option<IntRange> {
        let [low, high] = parse::bounds_in(self.module, self.argument(Attribute::Range)?)?;
        IntRange::between(&low, &high)
    }

    /// The offsets from a pointer that the function writes before it reads them.
    pub fn initializes(self) -> Vec<Range<i64>> {
        let list = self.argument(Attribute::Initializes).unwrap_or_default();
        let offsets: Vec<i64> =
            tokens(list).filter_map(|it| list[it.range()].parse().ok()).collect();
        offsets.as_chunks().0.iter().map(|&[start, end]| start..end).collect()
    }

    /// What `nofpclass` rules out.
    pub fn excluded_float_classes(self) -> FloatClasses {
        let words = self.arguments(Attribute::NoFpClass).flat_map(str::split_whitespace);
        words.map(FloatClasses::from_word).collect()
    }

    /// Empty for a function that is not an allocator's.
    pub fn alloc_kind(self) -> AllocKind {
        let list = unquoted(self.argument(Attribute::AllocKind).unwrap_or_default());
        list.split(',').map(AllocKind::from_word).collect()
    }

    /// What `memory` allows a function, or the attributes that it replaced in LLVM 16. For a
    /// parameter it is the same everywhere, and applies to what the parameter points to.
    pub fn memory(self) -> MemoryEffects {
        use MemoryLocation::{Arguments, Inaccessible};
        let only = |location| MemoryEffects::NONE.with(location, Access::all());
        let allowed = |phrase: Phrase<'_>| {
            Some(match Attribute::from_word(phrase.word)? {
                Attribute::Memory => MemoryEffects::from_list(phrase.argument),
                Attribute::ReadNone => MemoryEffects::NONE,
                Attribute::ReadOnly => MemoryEffects::everywhere(Access::READ),
                Attribute::WriteOnly => MemoryEffects::everywhere(Access::WRITE),
                Attribute::ArgMemOnly => only(Arguments),
                Attribute::InaccessibleMemOnly => only(Inaccessible),
                Attribute::InaccessibleMemOrArgMemOnly => {
                    only(Inaccessible).with(Arguments, Access::all())
                }
                _ => return None,
            })
        };
        self.phrases().filter_map(allowed).fold(MemoryEffects::ANY, MemoryEffects::intersection)
    }

    fn argument(self, attribute: Attribute) -> Option<&'a str> {
        self.arguments(attribute).next()
    }

    fn arguments(self, attribute: Attribute) -> impl Iterator<Item = &'a str> {
        let word = attribute.word();
        self.phrases().filter(move |phrase| phrase.word == word).map(|phrase| phrase.argument)
    }

    fn phrases(self) -> impl Iterator<Item = Phrase<'a>> {
        self.lists.into_iter().flat_map(phrases).flat_map(move |phrase| self.module.expand(phrase))
    }
}

impl IntRange {
    pub(crate) fn between(low: &Operand, high: &Operand) -> Option<Self> {
        match (&low.ty, &low.value, &high.value) {
            (&Type::Int(width), &Value::Int(low), &Value::Int(high)) => {
                Some(Self { width, low, high })
            }
            _ => None,
        }
    }

    /// Only the low `width` bits of `number` count.
    pub fn contains(self, number: i128) -> bool {
        let spare = 128_u32.saturating_sub(self.width.max(1));
        let distance = |to: i128| to.wrapping_sub(self.low).cast_unsigned() << spare;
        distance(number) < distance(self.high)
    }
}

impl FloatClasses {
    fn from_word(word: &str) -> Self {
        match word {
            "snan" => Self::SIGNALING_NAN,
            "qnan" => Self::QUIET_NAN,
            "ninf" => Self::NEGATIVE_INFINITY,
            "nnorm" => Self::NEGATIVE_NORMAL,
            "nsub" => Self::NEGATIVE_SUBNORMAL,
            "nzero" => Self::NEGATIVE_ZERO,
            "pzero" => Self::POSITIVE_ZERO,
            "psub" => Self::POSITIVE_SUBNORMAL,
            "pnorm" => Self::POSITIVE_NORMAL,
            "pinf" => Self::POSITIVE_INFINITY,
            "nan" => Self::SIGNALING_NAN | Self::QUIET_NAN,
            "inf" => Self::NEGATIVE_INFINITY | Self::POSITIVE_INFINITY,
            "norm" => Self::NEGATIVE_NORMAL | Self::POSITIVE_NORMAL,
            "sub" => Self::NEGATIVE_SUBNORMAL | Self::POSITIVE_SUBNORMAL,
            "zero" => Self::NEGATIVE_ZERO | Self::POSITIVE_ZERO,
            "all" => Self::all(),
            mask => Self::from_bits_truncate(mask.parse().unwrap_or(0)),
        }
    }
}

impl AllocKind {
    fn from_word(word: &str) -> Self {
        match word {
            "alloc" => Self::ALLOC,
            "realloc" => Self::REALLOC,
            "free" => Self::FREE,
            "uninitialized" => Self::UNINITIALIZED,
            "zeroed" => Self::ZEROED,
            "aligned" => Self::ALIGNED,
            _ => Self::empty(),
        }
    }
}
