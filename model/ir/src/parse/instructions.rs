//! The grammar of each known instruction, apart from calls.

use std::sync::Arc;

use super::Parsed;
use super::body::BodyParser;
use crate::TokenKind::*;
use crate::inst::Filler;
use crate::{Detail, Opcode, Operand, Type};

impl BodyParser<'_> {
    /// Reads an instruction, from after any `%name =`.
    pub(super) fn instruction(&mut self, has_name: bool) -> Parsed<()> {
        if self.cursor.eat(DebugRecord) {
            self.inst.opcode = Opcode::DebugRecord;
            return self.list(OpenParen, Self::metadata);
        }
        if matches!(self.cursor.word(), "tail" | "musttail" | "notail") {
            self.cursor.bump();
        }
        let Some(opcode) = Opcode::from_word(self.cursor.word()) else {
            return self.unknown_instruction(has_name);
        };
        self.cursor.bump();
        self.inst.opcode = opcode;
        self.inst.ty = match opcode {
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call()?,
            Opcode::CatchSwitch => self.catch_switch()?,
            Opcode::CatchPad | Opcode::CleanupPad => self.funclet_pad()?,
            Opcode::Fence => Type::Void,
            Opcode::ICmp | Opcode::FCmp | Opcode::AtomicRmw => self.predicated()?,
            _ if opcode.is_terminator() => self.terminator().map(|()| Type::Void)?,
            _ => {
                self.cursor.skip_to_type()?;
                self.computation()?
            }
        };
        self.trailer()
    }

    fn terminator(&mut self) -> Parsed<()> {
        match self.inst.opcode {
            Opcode::Ret | Opcode::Resume => match self.cursor.ty()? {
                Type::Void => Ok(()),
                ty => self.operand(ty),
            },
            Opcode::Br if self.cursor.word() == "label" => self.target(),
            Opcode::Br => {
                self.operand_and_comma()?;
                self.target()?;
                self.cursor.comma()?;
                self.target()
            }
            Opcode::Switch => {
                self.operand_and_comma()?;
                self.target()?;
                self.cursor.expect(OpenBracket, "`[`")?;
                while !self.cursor.eat(CloseBracket) {
                    self.operand_and_comma()?;
                    self.target()?;
                }
                Ok(())
            }
            Opcode::IndirectBr => {
                self.operand_and_comma()?;
                self.list(OpenBracket, Self::target)
            }
            Opcode::CatchRet => {
                self.token_after("from")?;
                self.cursor.expect_word("to")?;
                self.target()
            }
            Opcode::CleanupRet => {
                self.token_after("from")?;
                self.unwinds_to_caller().map(drop)
            }
            _ => Ok(()),
        }
    }

    fn operand_and_comma(&mut self) -> Parsed<Type> {
        let ty = self.typed_operand()?;
        self.cursor.comma()?;
        Ok(ty)
    }

    fn token_after(&mut self, word: &str) -> Parsed<()> {
        self.cursor.expect_word(word)?;
        self.operand(Type::Token)
    }

    /// Reads `unwind to caller` or `unwind label %name`.
    fn unwinds_to_caller(&mut self) -> Parsed<bool> {
        self.cursor.expect_word("unwind")?;
        if self.cursor.eat_word("to") {
            self.cursor.expect_word("caller").map(|()| true)
        } else {
            self.target().map(|()| false)
        }
    }

    fn catch_switch(&mut self) -> Parsed<Type> {
        self.token_after("within")?;
        self.list(OpenBracket, Self::target)?;
        let unwinds_to_caller = self.unwinds_to_caller()?;
        if !unwinds_to_caller {
            // LLVM counts the unwind destination as the first successor.
            self.inst.targets.rotate_right(1);
            for hole in &mut self.inst.holes {
                if let Filler::Target(index) = &mut hole.filler {
                    *index = (*index + 1) % self.inst.targets.len() as u32;
                }
            }
        }
        self.inst.detail = Detail::CatchSwitch { unwinds_to_caller };
        Ok(Type::Token)
    }

    fn funclet_pad(&mut self) -> Parsed<Type> {
        self.token_after("within")?;
        self.list(OpenBracket, Self::argument).map(|()| Type::Token)
    }

    /// A comparison or an atomicrmw, whose last word before the type says what it does.
    fn predicated(&mut self) -> Parsed<Type> {
        let after_opcode = self.cursor.token;
        self.cursor.skip_to_type()?;
        if self.cursor.token == after_opcode {
            return Err(self.cursor.expected("a predicate"));
        }
        let word = &self.cursor.text[self.cursor.previous.range()];
        self.inst.detail = Detail::of_operation(self.inst.opcode, word);
        let ty = self.operand_and_comma()?;
        if self.inst.opcode == Opcode::AtomicRmw {
            return self.typed_operand();
        }
        self.operand(ty.clone())?;
        Ok(self.module.resolve(&ty).with_scalar(Type::BOOL))
    }

    /// Reads from the first type on, and gives the result's type.
    fn computation(&mut self) -> Parsed<Type> {
        match self.inst.opcode {
            Opcode::Phi => self.phi(),
            Opcode::Alloca => self.alloca(),
            Opcode::LandingPad => self.landing_pad(),
            Opcode::GetElementPtr => self.element_pointer(),
            Opcode::ExtractValue | Opcode::InsertValue => self.aggregate_access(),
            Opcode::Load => {
                let ty = self.cursor.ty()?;
                self.cursor.comma()?;
                self.typed_operand().map(|_| ty)
            }
            Opcode::Store => self.operands::<2>().map(|_| Type::Void),
            Opcode::CmpXchg => {
                let [_, ty, _] = self.operands()?;
                Ok(Type::Struct { fields: Arc::new([ty, Type::BOOL]), packed: false })
            }
            Opcode::Select => self.operands().map(|[_, ty, _]| ty),
            Opcode::InsertElement => self.operands().map(|[ty, _, _]| ty),
            Opcode::ExtractElement => {
                self.operands().map(|[ty, _]| self.module.resolve(&ty).scalar().clone())
            }
            Opcode::ShuffleVector => {
                let [ty, _, mask] = self.operands()?;
                Ok(self
                    .module
                    .resolve(&mask)
                    .with_scalar(self.module.resolve(&ty).scalar().clone()))
            }
            Opcode::VaArg => self.operand_and_comma().and_then(|_| self.cursor.ty()),
            opcode if opcode.is_cast() => {
                self.typed_operand()?;
                self.cursor.expect_word("to")?;
                self.cursor.ty()
            }
            opcode if opcode.is_binary() => {
                let ty = self.operand_and_comma()?;
                self.operand(ty.clone()).map(|()| ty)
            }
            _ => self.typed_operand(),
        }
    }

    /// Reads exactly `N` typed operands, and gives their types.
    fn operands<const N: usize>(&mut self) -> Parsed<[Type; N]> {
        let mut types = std::array::from_fn(|_| Type::Void);
        for (index, ty) in types.iter_mut().enumerate() {
            *ty = if index + 1 < N { self.operand_and_comma()? } else { self.typed_operand()? };
        }
        Ok(types)
    }

    /// Steps over a comma, if what follows it passes the test.
    fn comma_before(&mut self, test: impl Fn(&super::Cursor<'_>) -> bool) -> bool {
        let mut ahead = self.cursor.clone();
        let found = ahead.eat(Comma) && test(&ahead);
        if found {
            self.cursor = ahead;
        }
        found
    }

    fn phi(&mut self) -> Parsed<Type> {
        let ty = self.cursor.ty()?;
        let start = self.cursor.previous.end;
        let mut more = self.cursor.at(OpenBracket);
        while more {
            self.cursor.bump();
            let value = self.value(&ty)?;
            self.cursor.comma()?;
            let from = self.block_name()?;
            self.cursor.expect(CloseBracket, "`]`")?;
            self.inst.operands.push(Operand::new(ty.clone(), value));
            self.inst.targets.push(from);
            more = self.comma_before(|next| next.at(OpenBracket));
        }
        self.hole(start..self.cursor.previous.end, Filler::PhiEntries);
        Ok(ty)
    }

    fn alloca(&mut self) -> Parsed<Type> {
        self.inst.detail = Detail::Element(self.cursor.ty()?);
        if self.comma_before(|next| next.at_type()) {
            self.typed_operand()?;
        }
        if self.comma_before(|next| next.word() == "align") {
            self.cursor.skip_attribute()?;
        }
        self.comma_before(|next| next.word() == "addrspace");
        self.cursor.address_space().map(Type::Ptr)
    }

    fn landing_pad(&mut self) -> Parsed<Type> {
        let ty = self.cursor.ty()?;
        self.cursor.eat_word("cleanup");
        while self.cursor.eat_word("catch") || self.cursor.eat_word("filter") {
            self.typed_operand()?;
        }
        Ok(ty)
    }

    fn element_pointer(&mut self) -> Parsed<Type> {
        self.inst.detail = Detail::Element(self.cursor.ty()?);
        self.cursor.comma()?;
        let base = self.typed_operand()?;
        let mut ty = base.with_scalar(Type::Ptr(base.scalar().address_space().unwrap_or(0)));
        while self.comma_before(|next| !next.at(Metadata)) {
            if let index @ Type::Vector { .. } = self.typed_operand()? {
                ty = index.with_scalar(ty.scalar().clone());
            }
        }
        Ok(ty)
    }

    fn aggregate_access(&mut self) -> Parsed<Type> {
        let aggregate = self.operand_and_comma()?;
        if self.inst.opcode == Opcode::InsertValue {
            self.operand_and_comma()?;
        }
        let mut indices = vec![self.cursor.integer()?];
        while self.comma_before(|next| next.at(Integer)) {
            indices.push(self.cursor.integer()?);
        }
        let member =
            indices.iter().try_fold(&aggregate, |ty, index| self.module.member(ty, *index));
        let member = member.cloned().unwrap_or(Type::Unknown);
        self.inst.detail = Detail::Indices(indices);
        Ok(if self.inst.opcode == Opcode::InsertValue { aggregate } else { member })
    }

    /// Steps over what may follow the operands: orderings, alignment and attached metadata.
    fn trailer(&mut self) -> Parsed<()> {
        let cursor = &mut self.cursor;
        loop {
            let is_ordering = matches!(
                cursor.word(),
                "unordered"
                    | "monotonic"
                    | "acquire"
                    | "release"
                    | "acq_rel"
                    | "seq_cst"
                    | "syncscope"
                    | "singlethread"
            );
            if is_ordering {
                cursor.skip_attribute()?;
            } else if !cursor.eat(Comma) {
                let is_done = cursor.starts_line() || cursor.at_statement();
                return if is_done {
                    Ok(())
                } else {
                    Err(cursor.expected("the end of the instruction"))
                };
            } else if cursor.eat(Metadata) {
                cursor.eat_word("distinct");
                cursor.expect(Metadata, "a metadata node")?;
                if cursor.at(OpenParen) || cursor.at(OpenBrace) {
                    cursor.skip_tree()?;
                }
            } else if cursor.at(Word) && !cursor.at_statement() && !cursor.at_type() {
                cursor.skip_attribute()?;
            } else {
                return Err(cursor.expected("`align` or metadata"));
            }
        }
    }
}
