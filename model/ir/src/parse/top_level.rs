//! The items of a module: types, globals, function headers and attribute groups.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Cursor, Parsed};
use crate::TokenKind::*;
use crate::{
    Global as GlobalItem, GlobalId, GlobalKind, Header, HeaderParam, Linkage, Module, Name,
};
use crate::{Operand, Problem, ProblemKind, Signature, Text, Type};

pub(crate) fn top_level(module: &mut Module) {
    let source = Text::full(module.source.clone());
    let mut parser =
        ItemParser { cursor: Cursor::new(&source, 0), module, fragments: 0, next_number: 0 };
    while !parser.cursor.at(End) {
        let first = parser.cursor.token;
        if let Err(problem) = parser.item() {
            parser.module.problems.push(problem);
            if parser.cursor.token == first {
                parser.cursor.bump();
            }
            while !parser.cursor.at_next_item() {
                parser.cursor.bump();
            }
        }
    }
    parser.module.has_typed_pointers = parser.cursor.saw_typed_pointer;
}

struct ItemParser<'a> {
    cursor: Cursor<'a>,
    module: &'a mut Module,
    fragments: usize,
    /// The number that the next unnamed global takes.
    next_number: u32,
}

impl Cursor<'_> {
    fn at_next_item(&self) -> bool {
        self.at(End)
            || (self.starts_line() && (self.at_item() || self.word().starts_with("uselistorder")))
    }

    /// Steps over the rest of an item, which may go on over lines inside brackets or at a comma.
    fn skip_rest_of_item(&mut self) -> Parsed<()> {
        let continues =
            |this: &Self| matches!(this.previous.kind, Comma | Equals) || this.at(Comma);
        while !self.at_item() && (!self.starts_line() || continues(self)) {
            self.skip_tree()?;
        }
        Ok(())
    }

    /// Steps over lines like `!0 = !{…}`, which are most of a module with debug information, and
    /// notes their numbers. Tells whether there were any.
    fn skip_plain_metadata(&mut self, numbers: &mut FxHashSet<u32>) -> bool {
        self.skip_lines(|line| {
            let Some((number, node)) = line.strip_prefix('!').and_then(|it| it.split_once(' '))
            else {
                return false;
            };
            let count = |open: u8, close: u8| {
                node.bytes().fold(0_u8, |depth, byte| {
                    depth.wrapping_add(u8::from(byte == open)).wrapping_sub(u8::from(byte == close))
                })
            };
            // A second `=` may start another node.
            let is_whole = node.strip_prefix('=').is_some_and(|rest| !rest.contains('='))
                && node.ends_with([')', '}'])
                && count(b'(', b')') == 0
                && count(b'{', b'}') == 0;
            is_whole && number.parse().map(|number| numbers.insert(number)).is_ok()
        })
    }

    /// Reads the words before a global's or a function's type, and gives the linkage among them.
    fn linkage(&mut self) -> Linkage {
        let linkage = match self.word() {
            "private" => Linkage::Private,
            "internal" => Linkage::Internal,
            "available_externally" => Linkage::AvailableExternally,
            "linkonce" | "linkonce_odr" => Linkage::LinkOnce,
            "weak" | "weak_odr" | "extern_weak" => Linkage::Weak,
            "common" => Linkage::Common,
            "appending" => Linkage::Appending,
            _ => return Linkage::External,
        };
        self.bump();
        linkage
    }
}

impl ItemParser<'_> {
    fn item(&mut self) -> Parsed<()> {
        let cursor = &mut self.cursor;
        if cursor.at(Metadata) && cursor.skip_plain_metadata(&mut self.module.metadata) {
            return Ok(());
        }
        let first = cursor.token;
        if cursor.word().starts_with("uselistorder") {
            cursor.bump();
            cursor.skip_rest_of_item()?;
            self.module.use_list_orders.push(cursor.span_since(first.start));
            return Ok(());
        }
        if !cursor.at_item() {
            return self.fragment();
        }
        let word = cursor.word();
        cursor.bump();
        match (first.kind, word) {
            (_, "define" | "declare") => return self.function(first.start, word == "define"),
            (Global, _) => return self.variable_or_alias(first),
            (Local, _) => {
                cursor.bump();
                cursor.bump();
                let ty = cursor.ty()?;
                if self.module.types.insert(cursor.name(first), ty).is_some() {
                    let message = format!("the type %{} is defined twice", cursor.name(first));
                    let (kind, span) = (ProblemKind::DuplicateName, cursor.span_of(first));
                    self.module.problems.push(Problem { kind, span, message });
                }
            }
            (_, "target") => {
                let is_triple = cursor.word() == "triple";
                cursor.bump();
                cursor.expect(Equals, "`=`")?;
                let value = cursor.expect(String, "a string")?;
                let field =
                    if is_triple { &mut self.module.triple } else { &mut self.module.data_layout };
                *field = cursor.text.substr(value.start + 1..value.end - 1);
                cursor.named_spaces = ["A", "G", "P"].map(|letter| {
                    let mut parts = self.module.data_layout.split('-');
                    parts.find_map(|part| part.strip_prefix(letter)?.parse().ok()).unwrap_or(0)
                });
                self.module.named_spaces = cursor.named_spaces;
            }
            (Metadata, _) => {
                let number = cursor.text[first.start + 1..first.end].parse::<u32>();
                self.module.metadata.extend(number);
            }
            (_, "attributes") => self.attribute_group()?,
            _ => {}
        }
        self.cursor.skip_rest_of_item()
    }

    fn attribute_group(&mut self) -> Parsed<()> {
        let cursor = &mut self.cursor;
        let group = cursor.expect(AttributeGroup, "an attribute group such as `#0`")?;
        cursor.expect(Equals, "`=`")?;
        cursor.expect(OpenBrace, "`{`")?;
        let members =
            self.module.attribute_groups.entry(cursor.text.substr(group.range())).or_default();
        while !cursor.eat(CloseBrace) {
            if cursor.at_next_item() {
                return Err(cursor.expected("`}`"));
            }
            let first = cursor.token;
            cursor.skip_attribute()?;
            members.push(cursor.text_since(first.start));
        }
        Ok(())
    }

    fn variable_or_alias(&mut self, name: crate::Token) -> Parsed<()> {
        let cursor = &mut self.cursor;
        cursor.bump();
        let is_declaration = matches!(cursor.word(), "external" | "extern_weak");
        let (linkage, mut address_space) = (cursor.linkage(), 0);
        let keyword = loop {
            match cursor.word() {
                keyword @ ("global" | "constant" | "alias" | "ifunc") => break keyword,
                "addrspace" => address_space = cursor.address_space()?,
                _ if cursor.at(Word) && !cursor.at_type() && !cursor.at_item() => {
                    cursor.skip_attribute()?
                }
                _ => return Err(cursor.expected("`global`, `constant` or `alias`")),
            }
        };
        cursor.bump();
        let value_type = cursor.ty()?;
        let kind = if matches!(keyword, "alias" | "ifunc") {
            cursor.comma()?;
            // The type is left out before a constant expression.
            let ty = if cursor.at_type() { cursor.ty()? } else { Type::Ptr(0) };
            address_space = ty.address_space().unwrap_or(0);
            let target = Operand { value: cursor.constant(&ty)?, ty };
            if keyword == "alias" { GlobalKind::Alias(target) } else { GlobalKind::IFunc(target) }
        } else {
            let value = if is_declaration { None } else { Some(cursor.constant(&value_type)?) };
            let initializer = value.map(|value| Operand::new(value_type.clone(), value));
            GlobalKind::Variable { is_constant: keyword == "constant", initializer }
        };
        let rest = cursor.skip_rest_of_item();
        let (span, name) = (cursor.span_since(name.start), cursor.name(name));
        self.add(GlobalItem {
            id: self.next_id(),
            name,
            linkage,
            address_space,
            value_type,
            kind,
            span,
        });
        rest
    }

    fn function(&mut self, start: usize, has_body: bool) -> Parsed<()> {
        let after_keyword = self.cursor.clone();
        let mut function = FunctionItem::named(Name::named("unreadable"));
        if let Err(problem) = function.read(&mut self.cursor, has_body) {
            if !has_body {
                return Err(problem);
            }
            // The body is still worth showing.
            self.module.problems.push(problem);
            self.cursor = after_keyword;
            function.recover(&mut self.cursor);
        }
        function.header.text = self.cursor.text_since(start);
        if has_body {
            self.cursor.eat(OpenBrace);
            function.header.outline = Some(self.cursor.outline(self.cursor.previous.end));
            if !self.cursor.eat(CloseBrace) {
                let message = format!("the body of @{} has no closing `}}`", function.name);
                let span = self.cursor.span_since(self.cursor.previous.end);
                self.module.problems.push(Problem { kind: ProblemKind::Syntax, span, message });
            }
        }
        self.add_function(function, start);
        Ok(())
    }

    /// Blocks with no `define`, as in a loop's dump or a paste, become a function of their own.
    fn fragment(&mut self) -> Parsed<()> {
        let mut ahead = self.cursor.clone();
        while ahead.eat(Label) {}
        if ahead.at(End) || !ahead.at_statement() {
            return Err(self.cursor.unexpected("a top-level item, such as `define`"));
        }
        self.fragments += 1;
        let name = match self.fragments {
            1 => "fragment".to_owned(),
            count => format!("fragment.{count}"),
        };
        let mut function = FunctionItem::named(Name::named(&name));
        let start = self.cursor.token.start;
        function.header.text = format!("define void @{name}()").into();
        function.header.outline = Some(self.cursor.outline(start));
        self.cursor.eat(CloseBrace);
        self.add_function(function, start);
        Ok(())
    }

    fn add_function(&mut self, function: FunctionItem, start: usize) {
        let FunctionItem { name, linkage, address_space, header } = function;
        let value_type = Type::Function(header.signature.clone());
        let (kind, span) = (GlobalKind::Function(Arc::new(header)), self.cursor.span_since(start));
        self.add(GlobalItem {
            id: self.next_id(),
            name,
            linkage,
            address_space,
            value_type,
            kind,
            span,
        });
    }

    fn next_id(&self) -> GlobalId {
        GlobalId::at(self.module.globals.len())
    }

    fn add(&mut self, mut global: GlobalItem) {
        if global.name == Name::named("") {
            global.name = Name::Numbered(self.next_number);
        }
        if let Name::Numbered(number) = global.name {
            self.next_number = number.saturating_add(1);
        }
        let first = *self.module.global_ids.entry(global.name.clone()).or_insert(global.id);
        if first != global.id {
            let message = format!("@{} is defined twice", global.name);
            let start = global.span.range().start;
            let line = self.module.source[global.span.range()].lines().next().unwrap_or_default();
            let span = crate::Span::new(start..start + line.len());
            self.module.problems.push(Problem { kind: ProblemKind::DuplicateName, span, message });
        }
        self.module.globals.push(global);
    }
}

/// A function's header, as far as it could be read.
struct FunctionItem {
    name: Name,
    linkage: Linkage,
    address_space: u32,
    header: Header,
}

impl FunctionItem {
    fn named(name: Name) -> Self {
        let header = Header {
            text: Text::new(),
            is_as_written: false,
            signature: Arc::new(Signature {
                result: Type::Void,
                params: Vec::new(),
                variadic: false,
            }),
            params: Vec::new(),
            attributes: Text::new(),
            personality: None,
            data: Vec::new(),
            outline: None,
        };
        Self { name, linkage: Linkage::External, address_space: 0, header }
    }

    /// Reads from after `define` or `declare`, up to any opening brace.
    fn read(&mut self, cursor: &mut Cursor<'_>, has_body: bool) -> Parsed<()> {
        while cursor.eat(Metadata) {
            if cursor.at(OpenParen) || cursor.previous.range().len() == 1 {
                cursor.skip_tree()?;
            }
        }
        self.linkage = cursor.linkage();
        cursor.skip_to_type()?;
        let result = cursor.ty()?;
        let name = cursor.expect(Global, "the function's name")?;
        self.name = cursor.name(name);
        let signature = cursor.signature(result, |cursor, start| {
            while matches!(cursor.token.kind, Word | String | AttributeGroup)
                && !cursor.at_next_item()
            {
                cursor.skip_attribute()?;
            }
            let name = cursor.eat(Local).then(|| cursor.name(cursor.previous));
            self.header.params.push(HeaderParam { name, span: cursor.span_since(start) });
            Ok(())
        })?;
        self.header.signature = Arc::new(signature);

        let start = cursor.token.start;
        while !(cursor.at(OpenBrace)
            || cursor.at_item()
            || (cursor.starts_line() && cursor.at_statement()))
        {
            match cursor.word() {
                "addrspace" => self.address_space = cursor.address_space()?,
                word @ ("personality" | "prefix" | "prologue") => {
                    cursor.bump();
                    let operand = cursor.typed_constant()?;
                    match word {
                        "personality" => self.header.personality = Some(operand),
                        _ => self.header.data.push(operand),
                    }
                }
                _ if cursor.spelling() == "!" => {
                    cursor.bump();
                    cursor.skip_tree()?;
                }
                word if word.starts_with("uselistorder") => break,
                _ if matches!(cursor.token.kind, Word | String | AttributeGroup | Metadata) => {
                    cursor.skip_attribute()?
                }
                _ if cursor.starts_line() => break,
                _ => return Err(cursor.expected(if has_body { "`{`" } else { "an attribute" })),
            }
        }
        self.header.attributes = cursor.text_since(start);
        self.header.is_as_written = true;
        if has_body && !cursor.at(OpenBrace) { Err(cursor.expected("`{`")) } else { Ok(()) }
    }

    /// Takes the name from a broken `define`, and moves to where the body seems to start.
    fn recover(&mut self, cursor: &mut Cursor<'_>) {
        let mut is_named = false;
        while !(cursor.at_next_item() || (cursor.starts_line() && cursor.at_statement())) {
            let before = cursor.clone();
            let token = cursor.bump();
            if token.kind == Global && !std::mem::replace(&mut is_named, true) {
                self.name = cursor.name(token);
            } else if token.kind == OpenBrace && cursor.at_statement() {
                *cursor = before;
                return;
            }
        }
    }
}
