//! Turns the model back into text.

use std::fmt::{self, Display, Write};

use rustc_hash::FxHashMap;

use crate::{
    BlockId, Function, Inst, Module, Name, Operand, Piece, Token, TokenKind, Type, Value, ValueId,
    tokens,
};

/// Text for the screen and for messages, where numbered values keep their original numbers.
impl Function {
    /// `%name`.
    pub fn show_block(&self, id: BlockId) -> String {
        format!("%{}", self.block(id).name)
    }

    /// `%name`, `@name` or a constant, without its type.
    pub fn show_value(&self, value: &Value, ty: &Type) -> String {
        Printer::as_named(self).value(value, ty).to_string()
    }

    /// `%name`.
    pub fn show_local(&self, id: ValueId) -> String {
        self.show_value(&id.into(), &Type::Unknown)
    }

    /// The whole instruction, on one line and without comments.
    pub fn show_inst(&self, inst: &Inst) -> String {
        let text = Printer::as_named(self).inst(inst).to_string();
        let mut line = String::with_capacity(text.len());
        let mut previous_end = 0;
        for token in tokens(&text).filter(|token| token.kind != TokenKind::Comment) {
            line += if token.start > previous_end { " " } else { "" };
            line += &text[token.range()];
            previous_end = token.end;
        }
        line
    }
}

/// The definition as valid IR, with unnamed values numbered afresh.
impl Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printer::renumbering(self).function(f)
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printer::as_named(self).function(f)
    }
}

/// The module's text, with `bodies` in place of the functions that they came from.
pub fn print_module(module: &Module, bodies: &[Function]) -> String {
    let printers: Vec<_> = bodies.iter().map(Printer::renumbering).collect();
    let mut edits: Vec<_> =
        printers.iter().map(|it| (it.function.global().span, Some(it))).collect();
    if bodies.iter().any(|body| body.directives.is_none()) {
        edits.extend(module.use_list_orders.iter().map(|span| (*span, None)));
    }
    edits.sort_by_key(|(span, _)| *span);

    let source = module.source();
    let mut text = String::with_capacity(source.len());
    let mut copied = 0;
    for (span, printer) in edits {
        text += source.get(copied..span.range().start).unwrap_or_default();
        if let Some(printer) = printer {
            // Writing to a string cannot fail.
            let _ = printer.function(&mut text);
        }
        copied = span.range().end;
    }
    text += source.get(copied..).unwrap_or_default();
    if !text.ends_with('\n') {
        text.push('\n');
    }
    if text.contains("blockaddress") {
        with_current_block_addresses(&text, &printers)
    } else {
        text
    }
}

/// A `blockaddress` can stand anywhere in a module, and names a block that may have been
/// renumbered or deleted. LLVM turns the address of a deleted block into the constant 1.
fn with_current_block_addresses(text: &str, printers: &[Printer<'_>]) -> String {
    let printers: FxHashMap<_, _> = printers.iter().map(|it| (it.function.name(), it)).collect();
    let mut labels = FxHashMap::default();
    let name = |token: Token| Name::from_spelling(text[token.start + 1..token.end].into());
    let mut output = String::with_capacity(text.len());
    let (mut copied, mut tokens) = (0, tokens(text));
    while let Some(word) = tokens.find(|token| &text[token.range()] == "blockaddress") {
        let rest: Vec<Token> = tokens.clone().take(5).collect();
        let [_, function, _, block, close] = rest[..] else { break };
        if (function.kind, block.kind) != (TokenKind::Global, TokenKind::Local) {
            continue;
        }
        let Some(printer) = printers.get(&name(function)) else { continue };
        let labels = labels.entry(printer.function.global).or_insert_with(|| printer.labels());
        output += text.get(copied..word.start).unwrap_or_default();
        output += &match labels.get(&name(block)) {
            Some(label) => format!("blockaddress({}, %{label})", &text[function.range()]),
            None if printer.function.module.has_typed_pointers => "inttoptr (i32 1 to i8*)".into(),
            None => "inttoptr (i32 1 to ptr)".into(),
        };
        copied = close.end;
    }
    output + &text[copied..]
}

struct Printer<'a> {
    function: &'a Function,
    block_numbers: FxHashMap<BlockId, u32>,
    value_numbers: FxHashMap<ValueId, u32>,
}

impl<'a> Printer<'a> {
    fn as_named(function: &'a Function) -> Self {
        Self { function, block_numbers: FxHashMap::default(), value_numbers: FxHashMap::default() }
    }

    fn renumbering(function: &'a Function) -> Self {
        let mut printer = Self::as_named(function);
        let number = |id| match function.value(id).name {
            Some(Name::Numbered(number)) => Some(number),
            _ => None,
        };
        // The header is printed as written, so the arguments keep their numbers.
        let last_argument = function.params().iter().filter_map(|param| number(param.id)).max();
        let mut numbers = last_argument.map_or(0, |last| last.saturating_add(1))..u32::MAX;
        for block in function.blocks() {
            if let Name::Numbered(_) = block.name {
                printer.block_numbers.extend(numbers.next().map(|new| (block.id, new)));
            }
            let unnamed = block.insts.iter().map(|inst| inst.id).filter(|id| number(*id).is_some());
            printer.value_numbers.extend(unnamed.zip(&mut numbers));
        }
        printer
    }

    /// Each block's printed name, by its name on screen.
    fn labels(&self) -> FxHashMap<Name, String> {
        let blocks = self.function.blocks();
        blocks.map(|block| (block.name.clone(), self.label(block.id).to_string())).collect()
    }

    fn label(&self, id: BlockId) -> impl Display {
        fmt::from_fn(move |f| match self.block_numbers.get(&id) {
            Some(number) => number.fmt(f),
            None => self.function.block(id).name.fmt(f),
        })
    }

    fn value(&self, value: &Value, ty: &Type) -> impl Display {
        fmt::from_fn(move |f| match value {
            Value::Local(id) => {
                match (self.value_numbers.get(id), &self.function.value(*id).name) {
                    (Some(number), _) => write!(f, "%{number}"),
                    (None, Some(name)) => write!(f, "%{name}"),
                    (None, None) => f.write_str("<no result>"),
                }
            }
            Value::Global(name) => write!(f, "@{name}"),
            Value::Int(bit) if *ty == Type::BOOL => (*bit != 0).fmt(f),
            Value::Int(number) => number.fmt(f),
            Value::Null => f.write_str("null"),
            Value::None => f.write_str("none"),
            Value::Undef => f.write_str("undef"),
            Value::Poison => f.write_str("poison"),
            Value::Zero => f.write_str("zeroinitializer"),
            Value::Constant(constant) => f.write_str(&constant.text),
        })
    }

    fn inst(&self, inst: &Inst) -> impl Display {
        fmt::from_fn(move |f| {
            if self.function.values.get(inst.id.index()).is_some_and(|info| info.name.is_some()) {
                write!(f, "{} = ", self.value(&inst.id.into(), &inst.ty))?;
            }
            inst.pieces().into_iter().try_for_each(|piece| match piece {
                Piece::Text(text) => f.write_str(text),
                Piece::Operand(index) => {
                    let Operand { ty, value } = &inst.operands[index];
                    self.value(value, ty).fmt(f)
                }
                Piece::Target(index) => write!(f, "%{}", self.label(inst.targets[index])),
            })
        })
    }

    fn function(&self, out: &mut impl Write) -> fmt::Result {
        writeln!(out, "{} {{", self.function.header.text)?;
        for (index, block) in self.function.blocks().enumerate() {
            match (index, &block.name) {
                (0, Name::Numbered(_)) => {}
                (0, _) => writeln!(out, "{}:", self.label(block.id))?,
                _ => writeln!(out, "\n{}:", self.label(block.id))?,
            }
            block.insts.iter().try_for_each(|inst| writeln!(out, "  {}", self.inst(inst)))?;
        }
        // Directives name values as the source did, so they only hold if no number has moved.
        let kept = |name: Option<&Name>, number: &u32| name == Some(&Name::Numbered(*number));
        let directives = self.function.directives.as_deref().unwrap_or_default();
        if !directives.is_empty()
            && self
                .value_numbers
                .iter()
                .all(|(id, n)| kept(self.function.value(*id).name.as_ref(), n))
            && self
                .block_numbers
                .iter()
                .all(|(id, n)| kept(Some(&self.function.block(*id).name), n))
        {
            directives.iter().try_for_each(|directive| writeln!(out, "  {directive}"))?;
        }
        out.write_char('}')
    }
}
