//! Identifiers, operators, scopes and template arguments.

use std::fmt;

use super::{MAX_REMEMBERED, Reader};

#[rustfmt::skip]
const OPERATORS: &[(&str, &str)] = &[
    ("2", " new"), ("3", " delete"), ("4", "="), ("5", ">>"), ("6", "<<"), ("7", "!"), ("8", "=="), ("9", "!="),
    ("A", "[]"), ("C", "->"), ("D", "*"), ("E", "++"), ("F", "--"), ("G", "-"), ("H", "+"), ("I", "&"), ("J", "->*"),
    ("K", "/"), ("L", "%"), ("M", "<"), ("N", "<="), ("O", ">"), ("P", ">="), ("Q", ","), ("R", "()"), ("S", "~"),
    ("T", "^"), ("U", "|"), ("V", "&&"), ("W", "||"), ("X", "*="), ("Y", "+="), ("Z", "-="), ("_0", "/="),
    ("_1", "%="), ("_2", ">>="), ("_3", "<<="), ("_4", "&="), ("_5", "|="), ("_6", "^="), ("_U", " new[]"),
    ("_V", " delete[]"), ("__L", " co_await"), ("__M", "<=>"),
];

/// What the compiler makes by itself.
const GENERATED: &[(&str, &str)] = &[
    ("_7", "vftable"),
    ("_8", "vbtable"),
    ("_9", "vcall"),
    ("_A", "typeof"),
    ("_B", "local static guard"),
    ("_D", "vbase destructor"),
    ("_E", "vector deleting destructor"),
    ("_F", "default constructor closure"),
    ("_G", "scalar deleting destructor"),
    ("_H", "vector constructor iterator"),
    ("_I", "vector destructor iterator"),
    ("_J", "vector vbase constructor iterator"),
    ("_K", "virtual displacement map"),
    ("_L", "eh vector constructor iterator"),
    ("_M", "eh vector destructor iterator"),
    ("_N", "eh vector vbase constructor iterator"),
    ("_O", "copy constructor closure"),
    ("_R2", "RTTI Base Class Array"),
    ("_R3", "RTTI Class Hierarchy Descriptor"),
    ("_R4", "RTTI Complete Object Locator"),
    ("_S", "local vftable"),
    ("_T", "local vftable constructor closure"),
    ("_X", "placement delete closure"),
    ("_Y", "placement delete[] closure"),
    ("__C", "eh vector copy constructor iterator"),
    ("__D", "eh vector vbase copy constructor iterator"),
    ("__G", "vector copy constructor iterator"),
    ("__H", "vector vbase copy constructor iterator"),
    ("__J", "local static thread guard"),
];

const LIFETIME_FUNCTIONS: &[(&str, &str)] =
    &[("?__E", "dynamic initializer"), ("?__F", "dynamic atexit destructor")];

/// A name with its scopes.
pub(super) struct Qualified {
    /// Innermost first.
    scopes: Vec<String>,
    last: Identifier,
}

struct Identifier {
    role: Role,
    /// For a constructor or a destructor, only the template arguments.
    text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Plain,
    Constructor,
    Destructor,
    Conversion,
}

impl Identifier {
    fn plain(text: String) -> Self {
        Self { role: Role::Plain, text }
    }
}

impl Qualified {
    pub(super) fn append(&mut self, text: &str) {
        self.last.text += text;
    }

    /// A conversion operator is named after its result.
    pub(super) fn convert_to(&mut self, result: &str) {
        if self.last.role == Role::Conversion {
            self.append(&format!(" {result}"));
        }
    }
}

impl fmt::Display for Qualified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.scopes.iter().rev().try_for_each(|scope| write!(f, "{scope}::"))?;
        let (class, text) = (self.scopes.first().map_or("", String::as_str), &self.last.text);
        match self.last.role {
            Role::Constructor => write!(f, "{class}{text}"),
            Role::Destructor => write!(f, "~{class}{text}"),
            Role::Plain | Role::Conversion => f.write_str(text),
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn symbol_name(&mut self) -> Option<Qualified> {
        if let Some(what) = self.choose(LIFETIME_FUNCTIONS) {
            let last = Identifier::plain(format!("`{what} for {}'", self.initialized_variable()?));
            return Some(Qualified { scopes: Vec::new(), last });
        }
        let last = if self.eat("?$") { self.template()? } else { self.identifier()? };
        Some(Qualified { last, scopes: self.scopes()? })
    }

    /// A static member comes as a whole symbol, and any other variable as a name.
    fn initialized_variable(&mut self) -> Option<String> {
        if self.rest.starts_with('?') && !self.rest.starts_with("?$") {
            let member = self.symbol()?;
            return self.eat("@@").then(|| format!("`{member}'"));
        }
        Some(format!("'{}'", self.type_name()?))
    }

    pub(super) fn type_name(&mut self) -> Option<String> {
        let last = Identifier::plain(self.scope()?);
        Some(Qualified { last, scopes: self.scopes()? }.to_string())
    }

    fn scopes(&mut self) -> Option<Vec<String>> {
        let mut scopes = Vec::new();
        while !self.eat("@") {
            scopes.push(self.scope()?);
        }
        Some(scopes)
    }

    fn scope(&mut self) -> Option<String> {
        let start = self.rest;
        if self.eat("?$") {
            let name = self.template()?.text;
            Some(self.remember(start, name))
        } else if self.eat("?A") {
            // Clang writes it out each time, and gives it no back reference.
            self.word().map(|_| "`anonymous namespace'".into())
        } else if self.eat("?") {
            let number = self.number()?;
            self.expect("?")?;
            Some(format!("`{}'::`{number}'", self.symbol()?))
        } else {
            self.simple_name()
        }
    }

    fn identifier(&mut self) -> Option<Identifier> {
        if !self.eat("?") {
            return self.simple_name().map(Identifier::plain);
        }
        let (role, text) = if self.eat("0") {
            (Role::Constructor, String::new())
        } else if self.eat("1") {
            (Role::Destructor, String::new())
        } else if self.eat("B") {
            (Role::Conversion, "operator".into())
        } else if self.eat("__K") {
            (Role::Plain, format!("operator \"\"{}", self.simple_name()?))
        } else if self.eat("_R1") {
            (Role::Plain, format!("`RTTI Base Class Descriptor at ({})'", self.numbers(4)?))
        } else if let Some(operator) = self.choose(OPERATORS) {
            (Role::Plain, format!("operator{operator}"))
        } else {
            (Role::Plain, format!("`{}'", self.choose(GENERATED)?))
        };
        Some(Identifier { role, text })
    }

    /// A word, or a back reference to a name.
    pub(super) fn simple_name(&mut self) -> Option<String> {
        let start = self.rest;
        if let Some(index) = self.digit() {
            return self.copy(self.memory.names.get(index)?.1.clone());
        }
        let word = self.word().filter(|word| !word.is_empty())?;
        Some(self.remember(start, word.into()))
    }

    fn word(&mut self) -> Option<&'a str> {
        let (word, rest) = self.rest.split_once('@')?;
        self.rest = rest;
        Some(word)
    }

    /// Lets back references name what has been read since `start`.
    fn remember(&mut self, start: &'a str, name: String) -> String {
        let (mangled, names) = (&start[..start.len() - self.rest.len()], &mut self.memory.names);
        if names.len() < MAX_REMEMBERED && names.iter().all(|(known, _)| *known != mangled) {
            names.push((mangled, name.clone()));
        }
        name
    }

    fn template(&mut self) -> Option<Identifier> {
        let outer = std::mem::take(&mut self.memory);
        let template = self.nested(|this| {
            let (mut name, mut arguments) = (this.identifier()?, Vec::new());
            while !this.eat("@") {
                let is_empty_pack = ["$S", "$$V", "$$$V", "$$Z"].iter().any(|code| this.eat(code));
                if !is_empty_pack {
                    arguments.push(this.template_argument()?);
                }
            }
            name.text += &format!("<{}>", arguments.join(", "));
            Some(name)
        });
        self.memory = outer;
        template
    }

    fn template_argument(&mut self) -> Option<String> {
        if self.eat("$$Y") {
            self.type_name()
        } else if self.eat("$M") {
            // The type that was deduced for `auto`.
            self.ty()?;
            self.template_value()
        } else if !self.rest.starts_with("$$") && self.eat("$") {
            self.template_value()
        } else {
            self.eat("$$B");
            Some(self.ty()?.to_string())
        }
    }

    fn template_value(&mut self) -> Option<String> {
        Some(match self.next()? {
            b'0' => self.number()?.to_string(),
            b'1' => format!("&{}", self.symbol()?),
            b'D' => format!("`template-parameter{}'", self.number()?),
            b'E' => self.symbol()?,
            // Pointers to members carry offsets, as many as the kind of inheritance needs.
            kind @ (b'F' | b'G') => format!("{{{}}}", self.numbers(kind - b'F' + 2)?),
            kind @ b'H'..=b'J' => {
                let is_null = !self.rest.starts_with('?');
                let method = if is_null { String::new() } else { self.symbol()? + ", " };
                format!("{{{method}{}}}", self.numbers(kind - b'H' + 1)?)
            }
            _ => return None,
        })
    }

    fn numbers(&mut self, count: u8) -> Option<String> {
        let numbers: Option<Vec<_>> =
            (0..count).map(|_| Some(self.number()?.to_string())).collect();
        Some(numbers?.join(", "))
    }
}
