//! A function body: labels and statements.

use std::sync::Arc;

use super::scope::Scope;
use super::{Cursor, Parsed};
use crate::TokenKind::*;
use crate::function::Layout;
use crate::inst::{Filler, Hole};
use crate::{Block, BlockId, Function, GlobalId, Header, Inst, Module, Opcode, Operand, Param};
use crate::{Constant, ConstantKind, ProblemKind, Span, Text, Type, Value};

pub(super) struct BodyParser<'a> {
    pub cursor: Cursor<'a>,
    pub module: &'a Module,
    pub scope: Scope,
    /// The instruction being read, and where its text starts.
    pub inst: Inst,
    pub inst_start: usize,
    /// Locals that the instruction mentions inside metadata.
    pub mentions: Vec<crate::Token>,
    order: Vec<BlockId>,
    /// The block that has no terminator yet.
    open_block: Option<BlockId>,
    /// The statements that could not be read, in order.
    broken: Vec<Span>,
    directives: Vec<Text>,
}

pub(crate) fn body(
    module: &Arc<Module>,
    global: GlobalId,
    header: &Arc<Header>,
    span: Span,
) -> Function {
    // A copy, so that threads parsing other bodies do not contend for one reference count.
    let text = Text::from(&module.source[span.range()]);
    let mut parser = BodyParser {
        cursor: Cursor {
            named_spaces: module.named_spaces,
            ..Cursor::new(&text, span.range().start)
        },
        module,
        scope: Scope::default(),
        inst: Inst::blank(Opcode::Unknown, Type::Void),
        inst_start: 0,
        mentions: Vec::new(),
        order: Vec::new(),
        open_block: None,
        broken: Vec::new(),
        directives: Vec::new(),
    };
    let params = std::iter::zip(&header.params, &header.signature.params)
        .map(|(param, ty)| (parser.scope.define_value(param.name.clone(), param.span), ty.clone()))
        .map(|(id, ty)| Param { id, ty })
        .collect();
    while !parser.cursor.at(End) {
        parser.statement();
    }
    let BodyParser { mut scope, order, broken, directives, cursor, .. } = parser;
    if order.is_empty() {
        scope.report(ProblemKind::Syntax, span, "a function body needs at least one block".into());
    }
    let next_number = scope.finish(&broken);
    take_types_from_uses(&mut scope.blocks, scope.values.len(), cursor.saw_typed_pointer);
    Function {
        module: module.clone(),
        global,
        header: header.clone(),
        params,
        values: crate::function::table(scope.values),
        next_number,
        directives: Some(directives.into()),
        problems: scope.problems.into(),
        layout: Layout::new(scope.blocks.into_iter().map(Arc::new), &order),
    }
}

/// An unknown instruction's type is not in its own text, and a typed pointer's is tedious to
/// derive. Their users spell both out.
fn take_types_from_uses(blocks: &mut [Block], value_count: usize, has_typed_pointers: bool) {
    let is_vague = |ty: &Type| match ty.scalar() {
        Type::Ptr(_) => has_typed_pointers,
        scalar => *scalar == Type::Unknown,
    };
    let insts = || blocks.iter().flat_map(|block| &block.insts);
    if !insts().any(|inst| is_vague(&inst.ty)) {
        return;
    }
    let mut types = vec![None; value_count];
    for operand in insts().flat_map(|inst| &inst.operands) {
        if let (Value::Local(id), false) =
            (&operand.value, operand.is_debug() || is_vague(&operand.ty))
        {
            types[id.index()].get_or_insert_with(|| operand.ty.clone());
        }
    }
    for inst in blocks.iter_mut().flat_map(|block| &mut block.insts) {
        if let Some(ty) = types[inst.id.index()].take().filter(|_| is_vague(&inst.ty)) {
            Arc::make_mut(inst).ty = ty;
        }
    }
}

impl BodyParser<'_> {
    fn statement(&mut self) {
        let first = self.cursor.token;
        if self.cursor.eat(Label) {
            self.start_block(Some(self.cursor.name(first)), self.cursor.span_of(first));
        } else if self.cursor.eat_word("uselistorder") {
            while !self.cursor.at(End) && !self.cursor.starts_line() {
                self.cursor.bump();
            }
            self.directives.push(self.cursor.text_since(first.start));
        } else {
            self.instruction_statement();
        }
    }

    fn start_block(&mut self, name: Option<crate::Name>, span: Span) -> BlockId {
        let id = self.scope.define_block(name, span);
        self.order.push(id);
        *self.open_block.insert(id)
    }

    fn instruction_statement(&mut self) {
        let first = self.cursor.token;
        let name = self.cursor.at_definition().then(|| self.cursor.name(first));
        if name.is_some() {
            self.cursor.bump();
            self.cursor.bump();
        }
        let start = self.cursor.clone();
        self.begin_inst();
        let problem = self.instruction(name.is_some()).err();
        if problem.is_some() {
            let ends_block = self.inst.opcode.is_terminator();
            self.cursor = start;
            self.take_inst();
            self.begin_inst();
            self.loose_instruction(name.is_some(), ends_block);
        }
        let span = self.cursor.span_since(first.start);
        if let Some(problem) = problem {
            self.scope.problems.push(problem);
            self.broken.push(span);
        }
        let mut inst = self.finish_inst();
        let block = match self.open_block {
            Some(block) => block,
            // Stray text between blocks, such as `...`, must not start a block or take a number.
            None if inst.opcode == Opcode::Unknown
                && inst.operands.is_empty()
                && name.is_none() =>
            {
                return;
            }
            None => self.start_block(None, span),
        };
        inst.id = match (name, &inst.ty) {
            (None, Type::Void) => self.scope.add_value(None, span),
            (Some(name), Type::Void) => {
                let message = format!("%{name} names an instruction that has no result");
                self.scope.report(ProblemKind::Syntax, self.cursor.span_of(first), message);
                self.scope.define_value(Some(name), span)
            }
            (name, _) => self.scope.define_value(name, span),
        };
        self.open_block = self.open_block.filter(|_| !inst.opcode.is_terminator());
        self.scope.blocks[block.index()].insts.push(Arc::new(inst));
    }

    fn begin_inst(&mut self) {
        self.inst_start = self.cursor.token.start;
        self.mentions.clear();
    }

    fn finish_inst(&mut self) -> Inst {
        for token in std::mem::take(&mut self.mentions) {
            let id = self.scope.use_value(self.cursor.name(token), self.cursor.span_of(token));
            self.hole(token.range(), self.inst.next_operand());
            self.inst.operands.push(Operand::new(Type::Metadata, id));
        }
        let mut inst = self.take_inst();
        inst.text = self.cursor.text_since(self.inst_start);
        inst.holes.sort_by_key(|hole| hole.range.start);
        inst
    }

    /// Its lists come out with no spare room, and the roomy ones stay for the next instruction.
    fn take_inst(&mut self) -> Inst {
        let mut inst = std::mem::replace(&mut self.inst, Inst::blank(Opcode::Unknown, Type::Void));
        let (holes, operands) = (inst.holes.split_off(0), inst.operands.split_off(0));
        self.inst.holes = std::mem::replace(&mut inst.holes, holes);
        self.inst.operands = std::mem::replace(&mut inst.operands, operands);
        inst
    }

    pub(super) fn hole(&mut self, range: std::ops::Range<usize>, filler: Filler) {
        let range = range.start - self.inst_start..range.end - self.inst_start;
        self.inst.holes.push(Hole::new(range, filler));
    }

    /// Reads a local or a constant.
    pub(super) fn value(&mut self, ty: &Type) -> Parsed<Value> {
        if !self.cursor.at(Local) || (self.cursor.starts_line() && self.cursor.at_definition()) {
            return self.cursor.constant(ty);
        }
        if *ty == Type::Label {
            // A block passed as an argument is no edge, so it stays as it is written.
            self.block_name()?;
            let (text, kind) =
                (self.cursor.text_since(self.cursor.previous.start), ConstantKind::Other);
            return Ok(Value::Constant(Arc::new(Constant { text, kind, operands: Vec::new() })));
        }
        let token = self.cursor.bump();
        Ok(self.scope.use_value(self.cursor.name(token), self.cursor.span_of(token)).into())
    }

    /// Reads a value of a type that is already known, as the next operand.
    pub(super) fn operand(&mut self, ty: Type) -> Parsed<()> {
        let start = self.cursor.token.start;
        let value = self.value(&ty)?;
        self.hole(start..self.cursor.previous.end, self.inst.next_operand());
        self.inst.operands.push(Operand { ty, value });
        Ok(())
    }

    /// Reads `type value` as the next operand, and gives the type.
    pub(super) fn typed_operand(&mut self) -> Parsed<Type> {
        let ty = self.cursor.ty()?;
        self.operand(ty.clone())?;
        Ok(ty)
    }

    pub(super) fn block_name(&mut self) -> Parsed<BlockId> {
        if self.cursor.at_definition() {
            return Err(self.cursor.expected("a block's name"));
        }
        let token = self.cursor.expect(Local, "a block's name")?;
        Ok(self.scope.use_block(self.cursor.name(token), self.cursor.span_of(token)))
    }

    /// Reads `label %name` as the next target.
    pub(super) fn target(&mut self) -> Parsed<()> {
        self.cursor.expect_word("label")?;
        let block = self.block_name()?;
        self.hole(self.cursor.previous.range(), self.inst.next_target());
        self.inst.targets.push(block);
        Ok(())
    }

    /// Reads items between brackets, separated by commas.
    pub(super) fn list(
        &mut self,
        open: crate::TokenKind,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let (what, close) =
            if open == OpenParen { ("`(`", CloseParen) } else { ("`[`", CloseBracket) };
        self.cursor.expect(open, what)?;
        let mut is_first = true;
        while self.cursor.next_in_list(close, &mut is_first)? {
            item(self)?;
        }
        Ok(())
    }
}
