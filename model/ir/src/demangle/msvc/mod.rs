//! Reads MSVC's symbols, and spells them much as `llvm-undname` does.
//!
//! Each rule of the grammar gives text at once, or `None`. Depth is bounded, and so is the text that back references
//! copy, so no symbol can use up the stack, the memory or the time.

mod names;
mod types;

use self::names::Qualified;
use self::types::{Qualifiers, Type};
use super::{Form, MAX_NAME_LENGTH};

/// How deeply types, templates and local scopes may nest.
const MAX_DEPTH: usize = 128;
/// A back reference is one digit.
const MAX_REMEMBERED: usize = 10;
const ACCESS: [&str; 3] = ["private: ", "protected: ", "public: "];

pub(super) fn demangle(symbol: &str, form: Form) -> Option<String> {
    let mut reader = Reader { rest: symbol, form, memory: Memory::default(), depth: 0, copied: 0 };
    reader.symbol().filter(|_| reader.rest.is_empty())
}

struct Reader<'a> {
    rest: &'a str,
    form: Form,
    memory: Memory<'a>,
    depth: usize,
    /// How many bytes back references have stood for.
    copied: usize,
}

/// What a back reference can name. Each template has its own.
#[derive(Default)]
struct Memory<'a> {
    /// As mangled, and as read.
    names: Vec<(&'a str, String)>,
    parameters: Vec<String>,
}

impl Reader<'_> {
    fn symbol(&mut self) -> Option<String> {
        self.nested(|this| {
            this.expect("?")?;
            if this.eat("?_C@_") {
                return this.string_literal();
            }
            if this.eat("?_R0") {
                let ty = this.result_type()?;
                this.expect("@8")?;
                return Some(format!("{ty}::`RTTI Type Descriptor'"));
            }
            let mut name = this.symbol_name()?;
            let declaration = this.declaration(&mut name)?;
            Some(if this.form == Form::Full { declaration } else { name.to_string() })
        })
    }

    /// Reads what follows a symbol's name, which may complete that name.
    fn declaration(&mut self, name: &mut Qualified) -> Option<String> {
        // ARM64EC marks its native functions.
        self.eat("$$h");
        let linkage = if self.eat("$$J0") { "extern \"C\" " } else { "" };
        let declaration = match self.next()? {
            storage @ b'0'..=b'2' => {
                format!("{}static {}", ACCESS[usize::from(storage - b'0')], self.variable(name)?)
            }
            b'3' | b'4' => self.variable(name)?,
            b'5' if self.rest.is_empty() => name.to_string(),
            b'5' => format!("{name}{{{}}}", self.number()?),
            b'6' | b'7' => self.table(name)?,
            b'8' => name.to_string(),
            b'9' => format!("extern \"C\" {name}"),
            b'Y' | b'Z' => self.function(name, Type::free_function)?,
            b'$' => self.virtual_thunk(name)?,
            // Eight letters for each kind of access, in pairs.
            letter @ b'A'..=b'X' => {
                let (access, kind) = ((letter - b'A') / 8, (letter - b'A') % 8 / 2);
                let access = ACCESS[usize::from(access)];
                match kind {
                    0 => format!("{access}{}", self.function(name, Type::method)?),
                    1 => format!("{access}static {}", self.function(name, Type::free_function)?),
                    2 => format!("{access}virtual {}", self.function(name, Type::method)?),
                    _ => self.thunk(name, access, "adjustor", 1)?,
                }
            }
            _ => return None,
        };
        Some(format!("{linkage}{declaration}"))
    }

    fn function(
        &mut self,
        name: &mut Qualified,
        read: fn(&mut Self) -> Option<(Type, String)>,
    ) -> Option<String> {
        let (ty, result) = read(self)?;
        name.convert_to(&result);
        Some(ty.declare(&name.to_string()))
    }

    fn variable(&mut self, name: &Qualified) -> Option<String> {
        let ty = self.ty()?;
        self.pointer_modifiers();
        let (qualifiers, _) = self.qualifiers_and_class()?;
        // A pointer's are those of its pointee, which its type has given already.
        let ty = if ty.is_pointer() { ty } else { ty.with(qualifiers) };
        Some(ty.declare(&name.to_string()))
    }

    /// A vftable or its kin, with the path to the base class that it is for.
    fn table(&mut self, name: &mut Qualified) -> Option<String> {
        let is_const = self.qualifiers()? != Qualifiers::default();
        let mut bases = Vec::new();
        while !self.eat("@") {
            bases.push(self.type_name()?);
        }
        if !bases.is_empty() {
            name.append(&format!("{{for `{}'}}", bases.join("'s `")));
        }
        Some(format!("{}{name}", if is_const { "const " } else { "" }))
    }

    fn virtual_thunk(&mut self, name: &mut Qualified) -> Option<String> {
        if self.eat("B") {
            name.append(&format!("{{{}, {{flat}}}}", self.number()?));
            self.expect("A")?;
            return Some(format!("[thunk]: {} {name}", self.convention()?));
        }
        let (kind, offsets) = if self.eat("R") { ("vtordispex", 4) } else { ("vtordisp", 2) };
        let access = ACCESS.get(self.digit()? / 2)?;
        self.thunk(name, access, kind, offsets)
    }

    fn thunk(
        &mut self,
        name: &mut Qualified,
        access: &str,
        kind: &str,
        count: usize,
    ) -> Option<String> {
        // A negative offset is written as 32 unsigned bits.
        let offsets: Option<Vec<_>> =
            (0..count).map(|_| Some((self.number()? as i32).to_string())).collect();
        name.append(&format!("`{kind}{{{}}}'", offsets?.join(", ")));
        Some(format!("[thunk]: {access}virtual {}", self.function(name, Type::method)?))
    }

    /// Its width, length, checksum and first bytes. The IR shows the whole text beside it.
    fn string_literal(&mut self) -> Option<String> {
        self.digit()?;
        self.number()?;
        self.number()?;
        while !self.eat("@") {
            if self.eat("?$") {
                self.next().zip(self.next()).filter(|(high, low)| *high.min(low) >= b'A')?;
            } else {
                self.next()?;
            }
        }
        Some("`string'".into())
    }

    /// A digit for 1 to 10, or else hexadecimal in the letters `A` to `P`.
    fn number(&mut self) -> Option<i128> {
        let sign = if self.eat("?") { -1 } else { 1 };
        if let Some(digit) = self.digit() {
            return Some(sign * (digit as i128 + 1));
        }
        let mut number = 0_i128;
        while !self.eat("@") {
            let letter = self.next().filter(|letter| (b'A'..=b'P').contains(letter))?;
            number = number.checked_mul(16)? + i128::from(letter - b'A');
        }
        Some(sign * number)
    }

    fn digit(&mut self) -> Option<usize> {
        let digit = self.rest.chars().next()?.to_digit(10)?;
        self.rest = &self.rest[1..];
        Some(digit as usize)
    }

    fn next(&mut self) -> Option<u8> {
        let (first, rest) = self.rest.split_at_checked(1)?;
        self.rest = rest;
        first.bytes().next()
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, prefix: &str) -> Option<()> {
        self.eat(prefix).then_some(())
    }

    /// The meaning of whichever of a table's codes comes next.
    fn choose(&mut self, table: &[(&str, &'static str)]) -> Option<&'static str> {
        table.iter().find(|(code, _)| self.eat(code)).map(|(_, meaning)| *meaning)
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let result = if self.depth <= MAX_DEPTH { read(self) } else { None };
        self.depth -= 1;
        result
    }

    /// Counts a copy of earlier text against the limit.
    fn copy(&mut self, text: String) -> Option<String> {
        self.copied += text.len();
        (self.copied <= MAX_NAME_LENGTH).then_some(text)
    }
}
