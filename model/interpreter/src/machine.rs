//! Walks a function from block to block.

use std::convert::Infallible;
use std::rc::Rc;

use cfgscope_ir::{Block, BlockId, Edge, Inst, Name, Opcode, Operand, Type};
use rustc_hash::FxHashMap;

use super::code::Code;
use super::datum::{Address, Datum, ObjectId};
use super::draw::Draw;
use super::floats;
use super::frame::Frame;
use super::memory::{Contents, Local};
use super::program::{Program, block_address};
use super::reach::Route;
use super::record::{Deed, Doubt, End, Event, Guess, Moment, Run, Visit};
use super::wave::{Company, Seat, Watch};
use super::world::World;

/// How many of the blocks that a run enters are remembered.
const MAX_VISITS: usize = 20_000;
/// How many different guesses a run tells apart.
const MAX_GUESSES: usize = 32;
/// One instruction can have any number of operands, so fuel alone does not bound a run's time.
const MAX_SCANNED: usize = 20_000_000;
/// How much of a name or a constant takes as long to read as one operand.
const BYTES_PER_OPERAND: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub instructions: usize,
    pub calls: usize,
}

pub(super) struct Machine<'a, 'w> {
    pub program: &'a Program<'a>,
    pub world: &'a mut World<'w>,
    pub locals: Vec<Local>,
    pub contents: FxHashMap<ObjectId, Contents>,
    /// The locals whose addresses a callee may have kept.
    pub kept: Vec<Route>,
    /// Stands for the last time that a callee wrote to all shared memory.
    pub epoch: Option<u64>,
    /// The `!tbaa` of the accesses to each byte, where pointers alias.
    pub type_tags: FxHashMap<Address, u64>,
    /// Whether the access that is being made may be to address 0.
    pub is_null_valid: bool,
    /// Whether an operation has given a NaN, whose bits are then not known.
    pub has_made_nan: bool,
    pub calls_made: usize,
    /// How many calls deep it is.
    pub depth: usize,
    pub budget: Budget,
    executed: usize,
    scanned: usize,
    pub now: Moment,
    visits: Vec<Visit>,
    pub events: Vec<Event>,
    guesses: Vec<Guess>,
    /// Which thread of a GPU this is.
    pub seat: Option<Seat>,
    /// Only in a wave.
    pub watch: Option<Watch>,
}

/// What a thread of a wave has done, while another has the machine.
#[derive(Default)]
pub(super) struct Diary {
    calls_made: usize,
    now: Moment,
    visits: Vec<Visit>,
    events: Vec<Event>,
}

impl Budget {
    pub(super) fn of(instructions: usize) -> Self {
        Self { instructions, calls: usize::MAX }
    }
}

pub(super) fn run(
    program: &Program<'_>,
    world: &mut World<'_>,
    budget: Budget,
    seat: Option<Seat>,
) -> Run {
    let mut machine = Machine { seat, ..Machine::new(program, world, budget) };
    let (arguments, end) = match machine.arguments() {
        Ok(arguments) => (arguments.clone(), machine.enter(&program.main, arguments)),
        Err(end) => (Vec::new(), end),
    };
    machine.take_run(arguments, end, machine.local_names())
}

impl<'a, 'w> Machine<'a, 'w> {
    pub(super) fn new(program: &'a Program<'a>, world: &'a mut World<'w>, budget: Budget) -> Self {
        Self {
            program,
            world,
            locals: Vec::new(),
            contents: FxHashMap::default(),
            kept: Vec::new(),
            epoch: None,
            type_tags: FxHashMap::default(),
            is_null_valid: false,
            has_made_nan: false,
            calls_made: 0,
            depth: 0,
            budget,
            executed: 0,
            scanned: 0,
            now: Moment::default(),
            visits: Vec::new(),
            events: Vec::new(),
            guesses: Vec::new(),
            seat: None,
            watch: None,
        }
    }

    pub(super) fn swap_diary(&mut self, diary: &mut Diary) {
        std::mem::swap(&mut self.calls_made, &mut diary.calls_made);
        std::mem::swap(&mut self.now, &mut diary.now);
        std::mem::swap(&mut self.visits, &mut diary.visits);
        std::mem::swap(&mut self.events, &mut diary.events);
    }

    pub(super) fn local_names(&self) -> Rc<[Option<Name>]> {
        self.locals.iter().map(|local| local.name.clone()).collect()
    }

    pub(super) fn take_run(
        &mut self,
        arguments: Vec<Datum>,
        end: End,
        locals: Rc<[Option<Name>]>,
    ) -> Run {
        Run {
            arguments,
            visits: std::mem::take(&mut self.visits),
            events: std::mem::take(&mut self.events),
            guesses: std::mem::take(&mut self.guesses),
            end,
            ended_at: self.now,
            locals,
            executed: self.executed,
            scanned: self.scanned,
        }
    }

    /// Runs a function to its end.
    pub(super) fn enter(&mut self, code: &Code, arguments: Vec<Datum>) -> End {
        let walk = || -> Result<Infallible, End> {
            let (mut frame, mut via) = (Frame::new(code, arguments)?, None);
            loop {
                let block = code.function.block(frame.block);
                self.take_phis(&mut frame, block, via, None)?;
                let slot = self.run_block(&mut frame, block)?;
                via = Some(frame.leave(slot)?);
            }
        };
        let Err(end) = walk();
        end
    }

    pub(super) fn take_phis(
        &mut self,
        frame: &mut Frame<'_>,
        block: &Block,
        via: Option<Edge>,
        company: Option<Company>,
    ) -> Result<(), End> {
        let mut phis = Vec::new();
        for phi in block.phis() {
            self.spend(1)?;
            self.scan(phi.operands.len())?;
            let incoming = via.and_then(|edge| phi.incoming_from(edge.from));
            // A fragment starts in the middle of a function.
            let datum = match incoming.or(phi.operand(0).filter(|_| via.is_none())) {
                Some(value) => self.value(frame, value, &phi.ty)?,
                None => Datum::Poison,
            };
            phis.push(datum);
        }
        for (phi, datum) in block.phis().zip(&mut phis) {
            if matches!(phi.ty.scalar(), Type::Float(_)) {
                let flags = frame.code.facts(phi, self.program).flags;
                *datum = self.apply_fast_math(flags, phi, &[], datum.clone());
            }
        }
        block.phis().zip(&phis).for_each(|(phi, datum)| frame.set(phi.id, datum.clone()));
        if self.depth == 0 && self.visits.len() < MAX_VISITS {
            self.now.visit = self.visits.len();
            self.visits.push(Visit {
                block: block.id,
                via,
                phis,
                drawn: self.world.drawn,
                company,
            });
        }
        Ok(())
    }

    /// Gives the successor slot that the block takes.
    fn run_block(&mut self, frame: &mut Frame<'_>, block: &Block) -> Result<usize, End> {
        self.scan(block.insts.len())?;
        for inst in block.insts.iter().filter(|inst| !inst.is_phi() && !inst.is_debug()) {
            self.begin(inst)?;
            if inst.opcode.is_terminator() {
                return self.terminate(frame, inst);
            }
            let datum = self.execute(frame, inst)?;
            self.define(frame, inst, datum);
        }
        Err(End::Unsupported(format!(
            "{} has no terminator",
            frame.code.function.show_block(block.id)
        )))
    }

    /// Comes to an instruction, and pays for it.
    pub(super) fn begin(&mut self, inst: &Inst) -> Result<(), End> {
        if self.depth == 0 {
            self.now.inst = Some(inst.id);
        }
        self.spend(1)?;
        self.scan(inst.operands.len().max(inst.targets.len()))
    }

    pub(super) fn define(&self, frame: &mut Frame<'_>, inst: &Inst, datum: Datum) {
        if inst.ty != Type::Void {
            frame.set(inst.id, self.chosen(inst).unwrap_or(datum));
        }
    }

    pub(super) fn chosen(&self, inst: &Inst) -> Option<Datum> {
        self.world.inputs.values.get(&inst.id).filter(|_| self.depth == 0).cloned()
    }

    pub(super) fn terminate(&mut self, frame: &mut Frame<'_>, inst: &Inst) -> Result<usize, End> {
        match (inst.opcode, inst.operands.first()) {
            (Opcode::Ret, result) => Err(End::Returned(self.result(frame, result)?)),
            (Opcode::Br | Opcode::CatchRet, _) if inst.targets.len() == 1 => Ok(0),
            (Opcode::Br, Some(condition)) => {
                Ok(usize::from(self.condition(frame, condition)? == 0))
            }
            (Opcode::Switch, Some(condition)) => {
                let value = Some(self.condition(frame, condition)?);
                let is_case = |case: &Operand| {
                    self.program.constant(&case.value, &case.ty).is_ok_and(|it| it.known() == value)
                };
                Ok(inst.operands[1..].iter().position(is_case).map_or(0, |case| case + 1))
            }
            (Opcode::IndirectBr, Some(address)) => {
                let address = Address(self.condition(frame, address)? as u64);
                let is_target =
                    |to: &BlockId| block_address(&frame.code.function.block(*to).name) == address;
                Ok(inst.targets.iter().position(is_target).unwrap_or_else(|| {
                    self.guess("indirectbr", Doubt::UnlessUnchanged);
                    self.world.rng(address).below(inst.targets.len().max(1))
                }))
            }
            (Opcode::CallBr, _) => {
                let result = self.call(frame, inst)?;
                self.define(frame, inst, result);
                Ok(self.world.rng(("callbr", self.calls_made)).below(inst.targets.len().max(1)))
            }
            (Opcode::Unreachable, _) => Err(End::Undefined("reaches `unreachable`")),
            (Opcode::Invoke | Opcode::Resume | Opcode::CatchSwitch | Opcode::CleanupRet, _) => {
                self.unwind(frame, inst)
            }
            _ => Err(End::Unsupported(format!(
                "`{}` is not understood",
                frame.code.function.show_inst(inst)
            ))),
        }
    }

    fn result(&mut self, frame: &Frame<'_>, operand: Option<&Operand>) -> Result<Datum, End> {
        let is_ignored = self.depth == 0 && self.program.premises.ignores_result;
        if frame.code.never_returns {
            return Err(End::Undefined("returns, though it is `noreturn`"));
        }
        let Some(operand) = operand.filter(|_| !is_ignored) else { return Ok(Datum::ZERO) };
        let result = frame.code.result.enforce(self.operand(frame, operand)?, &operand.ty);
        let result = result.ok_or(End::Undefined("returns an undefined value as `noundef`"))?;
        Ok(if self.depth == 0 { floats::with_one_nan(result, &operand.ty) } else { result })
    }

    fn condition(&mut self, frame: &Frame<'_>, operand: &Operand) -> Result<u128, End> {
        match self.operand(frame, operand)? {
            Datum::Poison => Err(End::Undefined("branches on poison")),
            datum => datum.known().ok_or(End::Undefined("branches on undef")),
        }
    }

    pub(super) fn spend(&mut self, fuel: usize) -> Result<(), End> {
        let total =
            self.executed.checked_add(fuel).filter(|total| *total <= self.budget.instructions);
        self.executed = total.ok_or(End::OutOfFuel)?;
        Ok(())
    }

    pub(super) fn scan(&mut self, operands: usize) -> Result<(), End> {
        self.scanned += operands + self.program.layout.take_work();
        if self.scanned > MAX_SCANNED {
            let limit = format!("it is past the limit of {MAX_SCANNED} operands read in one run");
            return Err(End::Unsupported(limit));
        }
        Ok(())
    }

    pub(super) fn scan_text(&mut self, text: &str) -> Result<(), End> {
        self.scan(text.len() / BYTES_PER_OPERAND)
    }

    pub(super) fn record(&mut self, deed: Deed) {
        self.events.push(Event { at: self.now, deed });
    }

    /// Notes that the run relies on something that is not modelled exactly.
    pub(super) fn guess(&mut self, what: &str, doubt: Doubt) {
        if let Some(watch) = &mut self.watch {
            return watch.guess(what, doubt);
        }
        let is_full = self.guesses.len() > MAX_GUESSES;
        match self.guesses.iter_mut().find(|guess| guess.what == what) {
            Some(guess) => guess.uses.push(self.calls_made),
            None if is_full => {}
            None => {
                // The last one stands for all that come after it.
                let doubt = if self.guesses.len() == MAX_GUESSES { Doubt::Always } else { doubt };
                self.guesses.push(Guess {
                    what: what.to_owned(),
                    doubt,
                    uses: vec![self.calls_made],
                });
            }
        }
    }
}
