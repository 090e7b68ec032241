//! Types, which C++ writes on both sides of the name that they declare.

use std::fmt;

use super::{Form, MAX_REMEMBERED, Reader};

#[rustfmt::skip]
const PRIMITIVES: &[(&str, &str)] = &[
    ("C", "signed char"), ("D", "char"), ("E", "unsigned char"), ("F", "short"), ("G", "unsigned short"),
    ("H", "int"), ("I", "unsigned int"), ("J", "long"), ("K", "unsigned long"), ("M", "float"), ("N", "double"),
    ("O", "long double"), ("X", "void"), ("_J", "__int64"), ("_K", "unsigned __int64"), ("_L", "__int128"),
    ("_M", "unsigned __int128"), ("_N", "bool"), ("_P", "auto"), ("_Q", "char8_t"), ("_S", "char16_t"),
    ("_T", "decltype(auto)"), ("_U", "char32_t"), ("_W", "wchar_t"), ("$$T", "std::nullptr_t"),
];

#[rustfmt::skip]
const CONVENTIONS: &[(&str, &str)] = &[
    ("A", "__cdecl"), ("B", "__cdecl"), ("C", "__pascal"), ("D", "__pascal"), ("E", "__thiscall"),
    ("F", "__thiscall"), ("G", "__stdcall"), ("H", "__stdcall"), ("I", "__fastcall"), ("J", "__fastcall"),
    ("M", "__clrcall"), ("N", "__clrcall"), ("Q", "__vectorcall"), ("S", "__attribute__((__swiftcall__))"),
    ("W", "__attribute__((__swiftasynccall__))"), ("w", "__regcall"),
];

const TAGS: &[(&str, &str)] = &[("T", "union"), ("U", "struct"), ("V", "class"), ("W4", "enum")];
const REFERENCES: &[(&str, &str)] = &[("A", "&"), ("B", "&"), ("$$Q", "&&"), ("$$R", "&&")];

pub(super) struct Type {
    shape: Shape,
    left: String,
    /// They end the left part.
    qualifiers: Qualifiers,
    right: String,
}

#[derive(Clone, Copy)]
enum Shape {
    Plain,
    Pointer,
    Array,
    Function { convention: &'static str },
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Qualifiers {
    is_const: bool,
    is_volatile: bool,
    is_restrict: bool,
    is_unaligned: bool,
}

impl Qualifiers {
    /// Four letters in a row stand for neither, `const`, `volatile` and both.
    fn from_letter(letter: u8, first: u8) -> Option<Self> {
        let bits = letter.checked_sub(first).filter(|bits| *bits < 4)?;
        Some(Self { is_const: bits & 1 != 0, is_volatile: bits & 2 != 0, ..Self::default() })
    }

    fn and(self, other: Self) -> Self {
        Self {
            is_const: self.is_const || other.is_const,
            is_volatile: self.is_volatile || other.is_volatile,
            is_restrict: self.is_restrict || other.is_restrict,
            is_unaligned: self.is_unaligned || other.is_unaligned,
        }
    }

    fn words(self) -> impl Iterator<Item = &'static str> {
        let words = [
            self.is_const.then_some("const"),
            self.is_volatile.then_some("volatile"),
            self.is_restrict.then_some("__restrict"),
            self.is_unaligned.then_some("__unaligned"),
        ];
        words.into_iter().flatten()
    }
}

/// Adds a space only where C++ is usually written with one.
fn join(mut left: String, right: &str) -> String {
    if !(left.is_empty() || right.is_empty() || left.ends_with([' ', '*', '&', '('])) {
        left.push(' ');
    }
    left + right
}

impl Type {
    fn new(shape: Shape, left: String, right: String) -> Self {
        Self { shape, left, qualifiers: Qualifiers::default(), right }
    }

    fn plain(name: impl Into<String>) -> Self {
        Self::new(Shape::Plain, name.into(), String::new())
    }

    pub(super) fn is_pointer(&self) -> bool {
        matches!(self.shape, Shape::Pointer)
    }

    pub(super) fn with(self, qualifiers: Qualifiers) -> Self {
        Self { qualifiers: self.qualifiers.and(qualifiers), ..self }
    }

    fn qualified_left(&self) -> String {
        self.qualifiers.words().fold(self.left.clone(), join)
    }

    pub(super) fn declare(&self, name: &str) -> String {
        let left = match self.shape {
            Shape::Function { convention } => self.qualified_left() + convention,
            _ => self.qualified_left(),
        };
        join(left, name) + &self.right
    }

    /// `mark` is `*`, `&`, `&&` or `Class::*`.
    fn behind(self, mark: &str) -> Self {
        let (mark, close) = match self.shape {
            Shape::Function { convention } => (format!("({convention} {mark}"), ")"),
            Shape::Array => (format!("({mark}"), ")"),
            Shape::Plain | Shape::Pointer => (mark.into(), ""),
        };
        let left = join(self.qualified_left(), &mark);
        Self::new(Shape::Pointer, left, format!("{close}{}", self.right))
    }

    /// A function's type, and its result as text.
    pub(super) fn free_function(reader: &mut Reader) -> Option<(Self, String)> {
        reader.function_type("")
    }

    /// The same, after the qualifiers of `this`.
    pub(super) fn method(reader: &mut Reader) -> Option<(Self, String)> {
        let modifiers = reader.pointer_modifiers();
        let reference = reader.choose(&[("G", "&"), ("H", "&&")]);
        let words = modifiers.and(reader.qualifiers()?).words().chain(reference);
        reader.function_type(&words.flat_map(|word| [" ", word]).collect::<String>())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.declare(""))
    }
}

impl Reader<'_> {
    pub(super) fn ty(&mut self) -> Option<Type> {
        self.nested(|this| {
            if let Some(primitive) = this.choose(PRIMITIVES) {
                Some(Type::plain(primitive))
            } else if let Some(tag) = this.choose(TAGS) {
                let name = this.type_name()?;
                Some(Type::plain(if this.form == Form::Full {
                    format!("{tag} {name}")
                } else {
                    name
                }))
            } else if let Some(mark) = this.choose(REFERENCES) {
                this.pointer(mark)
            } else if this.eat("Y") {
                this.array()
            } else if this.eat("$$A6") {
                Some(Type::free_function(this)?.0)
            } else if this.eat("$$A8@@") {
                Some(Type::method(this)?.0)
            } else if this.eat("$$C") {
                let qualifiers = this.qualifiers()?;
                Some(this.ty()?.with(qualifiers))
            } else if this.eat("?") {
                // A placeholder such as `<auto>`.
                this.type_name().map(Type::plain)
            } else {
                let qualifiers = Qualifiers::from_letter(this.next()?, b'P')?;
                Some(this.pointer("*")?.with(qualifiers))
            }
        })
    }

    pub(super) fn result_type(&mut self) -> Option<Type> {
        let qualifiers = if self.eat("?") { self.qualifiers()? } else { Qualifiers::default() };
        Some(self.ty()?.with(qualifiers))
    }

    fn pointer(&mut self, mark: &str) -> Option<Type> {
        if self.eat("6") {
            return Some(Type::free_function(self)?.0.behind(mark));
        }
        if self.eat("8") {
            let class = self.type_name()?;
            return Some(Type::method(self)?.0.behind(&format!("{class}::{mark}")));
        }
        let modifiers = self.pointer_modifiers();
        let (qualifiers, class) = self.qualifiers_and_class()?;
        let mark = class.map_or_else(|| mark.into(), |class| format!("{class}::{mark}"));
        let pointee =
            self.ty()?.with(Qualifiers { is_unaligned: modifiers.is_unaligned, ..qualifiers });
        Some(pointee.behind(&mark).with(Qualifiers { is_unaligned: false, ..modifiers }))
    }

    fn array(&mut self) -> Option<Type> {
        let mut bounds = String::new();
        for _ in 0..self.number()? {
            bounds += &match self.number()? {
                0 => "[]".into(),
                length => format!("[{length}]"),
            };
        }
        let element = self.ty()?;
        Some(Type { shape: Shape::Array, right: bounds + &element.right, ..element })
    }

    fn function_type(&mut self, qualifiers: &str) -> Option<(Type, String)> {
        let convention = self.convention()?;
        // A constructor has no result.
        let result = if self.eat("@") { Type::plain("") } else { self.result_type()? };
        let parameters = self.parameters()?;
        let promise = self.choose(&[("Z", ""), ("_E", " noexcept")])?;
        let mut left = result.qualified_left();
        left += if left.is_empty() { "" } else { " " };
        let right = format!("({parameters}){qualifiers}{promise}{}", result.right);
        Some((Type::new(Shape::Function { convention }, left, right), result.to_string()))
    }

    fn parameters(&mut self) -> Option<String> {
        if self.eat("X") {
            return Some("void".into());
        }
        let mut parameters = Vec::new();
        while !self.eat("@") {
            if self.eat("Z") {
                parameters.push("...".into());
                break;
            }
            let role = if self.eat("_V") { "this " } else { "" };
            parameters.push(format!("{role}{}", self.parameter()?));
        }
        Some(parameters.join(", "))
    }

    fn parameter(&mut self) -> Option<String> {
        if let Some(index) = self.digit() {
            return self.copy(self.memory.parameters.get(index)?.clone());
        }
        let (before, ty) = (self.rest.len(), self.ty()?.to_string());
        // A back reference would be no shorter than one letter.
        if before - self.rest.len() > 1 && self.memory.parameters.len() < MAX_REMEMBERED {
            self.memory.parameters.push(ty.clone());
        }
        Some(ty)
    }

    pub(super) fn convention(&mut self) -> Option<&'static str> {
        self.choose(CONVENTIONS)
    }

    pub(super) fn qualifiers(&mut self) -> Option<Qualifiers> {
        Qualifiers::from_letter(self.next()?, b'A')
    }

    /// With the class, for what is a member of one.
    pub(super) fn qualifiers_and_class(&mut self) -> Option<(Qualifiers, Option<String>)> {
        let letter = self.next()?;
        match Qualifiers::from_letter(letter, b'Q') {
            Some(qualifiers) => Some((qualifiers, Some(self.type_name()?))),
            None => Some((Qualifiers::from_letter(letter, b'A')?, None)),
        }
    }

    pub(super) fn pointer_modifiers(&mut self) -> Qualifiers {
        // That a pointer has 64 bits goes without saying.
        self.eat("E");
        let (is_restrict, is_unaligned) = (self.eat("I"), self.eat("F"));
        Qualifiers { is_restrict, is_unaligned, ..Qualifiers::default() }
    }
}
