//! Structurization by hand: the order of each region's nodes, and its back edges.
//!
//! An order is right if just those edges run backwards in it that do in the pass's. No such order
//! can split a loop, since preparation has made each loop a region. The pass then wires the
//! learner's orders in place of its own.

mod round;

use std::collections::BTreeSet;

use cfgscope_analysis::{Cfg, Coloring, Regions, prose};
use cfgscope_annotations::{Mark, Subject, Tone};
use cfgscope_ir::{BlockId, Edge, Function};
use cfgscope_passes::structurize::in_orders;
use cfgscope_trace::{Outcome, Progress};

use self::round::Round;
use crate::{Board, Move, Refusal, Remark, Rules, Stage, Status, Task, Topic};

pub(crate) struct Structurize {
    input: Function,
    prepared: Function,
    /// By region, inner ones first.
    rounds: Vec<Round>,
    /// The learner's order for each of those, so far. It starts with the entry, and is the pass's
    /// where nothing is asked.
    orders: Vec<Vec<BlockId>>,
    /// The regions that have something to do.
    asked: Vec<usize>,
    /// A position in `asked`.
    current: usize,
    /// In the current region.
    marked: BTreeSet<Edge>,
    /// What the pass has made of the orders, once they are all given.
    wired: Option<Result<Function, Outcome>>,
}

impl Structurize {
    pub(crate) fn new(function: &Function, progress: &Progress) -> Result<Self, Refusal> {
        let trace = Topic::Structurize.trace(function, None, progress)?;
        let ordering = || trace.steps().iter().filter(|step| step.phase().0 == "order");
        let prepared = ordering().next().map_or(trace.output(), |step| &step.function).clone();
        Refusal::check(prepared.block_count(), crate::MAX_BLOCKS, "blocks once it is prepared")?;
        let regions = Regions::of(&Cfg::of(&prepared));
        let inner_first = regions.all().iter().rev().filter_map(|it| Some((it, it.exit?)));
        let rounds = Vec::from_iter(inner_first.zip(ordering()).map(|(region, step)| {
            let order = step.subjects().into_iter().filter_map(|it| it.block(&prepared));
            Round::new(&prepared, &regions, region, order.collect())
        }));
        // Two nodes with no loop leave nothing to decide, so they are asked only for want of more.
        let with_nodes = |least: usize| {
            let has_work = |round: &Round| round.order.len() >= least || round.has_loop();
            Vec::from_iter((0..rounds.len()).filter(|at| has_work(&rounds[*at])))
        };
        let asked =
            Some(with_nodes(3)).filter(|it| !it.is_empty()).unwrap_or_else(|| with_nodes(2));
        if asked.is_empty() {
            return Err(Refusal::NothingToDo(
                "this function has no loop, and no choice between two paths",
            ));
        }
        let mut orders = Vec::from_iter(rounds.iter().map(|round| round.order.clone()));
        asked.iter().for_each(|at| orders[*at].truncate(1));
        Ok(Self {
            input: function.clone(),
            orders,
            prepared,
            rounds,
            asked,
            current: 0,
            marked: BTreeSet::new(),
            wired: None,
        })
    }

    fn round(&self) -> &Round {
        &self.rounds[self.asked[self.current]]
    }

    fn placed(&self) -> &[BlockId] {
        &self.orders[self.asked[self.current]]
    }

    fn number(&self, node: BlockId) -> Option<usize> {
        Some(self.placed().iter().position(|it| *it == node)? + 1)
    }

    fn name(&self, block: BlockId) -> String {
        self.prepared.show_block(block)
    }

    fn edges(&self) -> impl Iterator<Item = Edge> {
        let round = self.round();
        round.nodes().flat_map(|node| round.edges_from(node)).map(|(edge, _)| edge)
    }

    fn place_moves(&self) -> Vec<Move> {
        let (round, placed) = (self.round(), self.placed());
        let waiting = round.order.iter().copied().filter(|node| !placed.contains(node));
        waiting.filter(|node| round.awaited(*node, placed).is_empty()).map(Move::plain).collect()
    }

    fn heading(&self) -> String {
        let Round { order, exit, .. } = self.round();
        let (entry, exit) = (self.name(order[0]), self.name(*exit));
        format!("Region {} of {}, from {entry} up to {exit}.", self.current + 1, self.asked.len())
    }

    fn order_task(&self) -> Task {
        let mut ask = format!(
            "{} Pick its nodes in an order in which only an edge that closes a loop runs backwards. \
             They are drawn shuffled, so follow the arrows.",
            self.heading()
        );
        if self.current == 0 && self.prepared.blocks_unlike(&self.input).next().is_some() {
            ask += " The pass has first prepared the function, which may have added blocks.";
        }
        Task {
            stage: Stage::Order,
            ask,
            choices: self.round().nodes().map(Subject::from).collect(),
            brushes: Vec::new(),
            done: self.placed().len() - 1,
            total: self.round().order.len() - 1,
        }
    }

    fn summary(&self) -> String {
        let mut text = self.heading();
        text += &match self.marked.len() {
            0 => " No edge runs backwards in your order, so it is not a loop.".to_owned(),
            count => format!(" It is a loop, with {}.", prose::count(count, "back edge")),
        };
        let theirs = &self.round().order;
        if let Some((own, other)) = self.placed().iter().zip(theirs).find(|(a, b)| a != b) {
            let (own, other) = (self.name(*own), self.name(*other));
            text += &format!(" LLVM takes {other} before {own}, but your order works as well.");
        }
        text
    }

    fn ending(&self, wired: &Function) -> String {
        let is_same = self.rounds.iter().zip(&self.orders).all(|(round, own)| round.order == *own);
        format!(
            "This is what the pass makes of your order, {}. {}",
            match wired.block_count() - self.prepared.block_count() {
                0 => "which needs no Flow block".to_owned(),
                added => format!("with {}", prose::count(added, "Flow block")),
            },
            match is_same {
                true => "It is the order that LLVM takes.",
                false => "LLVM takes another, which gives other branches and the same behaviour.",
            }
        )
    }

    fn place(&mut self, node: BlockId) -> Remark {
        let name = self.name(node);
        if let Some(number) = self.number(node) {
            return Remark::idle(&format!("{name} is already #{number}."));
        }
        if let Some(&edge) = self.round().awaited(node, self.placed()).first() {
            let from = self.name(edge.from);
            return Remark::wrong(format!(
                "{name} cannot come yet: {from} leads to it, and has no number. The edge from {from} \
                 would run backwards, and the pass would make a loop of it."
            ))
            .about([edge]);
        }
        let arriving = self.round().awaited(node, &[]);
        let mut sources = Vec::from_iter(arriving.iter().map(|edge| edge.from));
        sources.dedup();
        self.orders[self.asked[self.current]].push(node);
        Remark::right(format!(
            "{name} is #{}. It comes after all that leads to it: {}.",
            self.placed().len(),
            prose::blocks(&self.prepared, sources)
        ))
        .about(arriving)
    }

    fn mark(&mut self, edge: Edge) -> Remark {
        let to = self.round().function.target(edge).unwrap_or(edge.from);
        let numbered = |node| match self.number(node) {
            Some(number) => format!("{} (#{number})", self.name(node)),
            None => self.name(node),
        };
        let words = format!("The edge from {} to {}", numbered(edge.from), numbered(to));
        if to == self.round().exit {
            Remark::wrong(format!("{words} leaves the region, so it closes no loop in it."))
        } else if !self.round().is_back(edge) {
            Remark::wrong(format!(
                "{words} leads to a later node. It runs forwards, whichever way it is drawn."
            ))
        } else if !self.marked.insert(edge) {
            Remark::idle(&format!("{words} is already marked."))
        } else {
            let which = if to == edge.from { "the same" } else { "an earlier" };
            Remark::right(format!("{words} leads to {which} node, so it closes a loop."))
        }
    }
}

impl Rules for Structurize {
    fn status(&self) -> Status {
        let left = self.right_moves().len();
        match &self.wired {
            Some(Ok(wired)) => Status::Over(self.ending(wired)),
            Some(Err(outcome)) => Status::Over(outcome.to_string()),
            None if self.placed().len() < self.round().order.len() => {
                Status::Asked(self.order_task())
            }
            None if left > 0 => Status::Asked(Task {
                stage: Stage::BackEdges,
                ask: format!("{} Pick each back edge: one that closes a loop.", self.heading()),
                choices: self.edges().map(Subject::from).collect(),
                brushes: Vec::new(),
                done: self.marked.len(),
                total: self.marked.len() + left,
            }),
            None => Status::Paused(self.summary()),
        }
    }

    fn board(&self) -> Board {
        if let Some(wired) = &self.wired {
            let function = wired.as_ref().unwrap_or(&self.prepared);
            return Board { colors: Coloring::of(function), ..Board::of(function) };
        }
        let Round { function, exit, inner, .. } = self.round();
        let numbers = self.placed().iter().zip(1..);
        let numbers =
            numbers.map(|(node, it)| Mark::new(*node, Tone::Note).label(format!("#{it}")));
        let back = self.marked.iter().map(|edge| Mark::new(*edge, Tone::Focus).label("back edge"));
        let exit = Mark::new(*exit, Tone::Info).label("exit");
        let marks = numbers.chain(back).chain([exit]).collect();
        let colors = Coloring::from_pairs(self.placed().iter().map(|it| (*it, self.placed()[0])));
        Board {
            function: function.clone(),
            colors,
            marks,
            regions: inner.clone(),
            is_shuffled: true,
        }
    }

    fn right_moves(&self) -> Vec<Move> {
        if self.placed().len() < self.round().order.len() {
            return self.place_moves();
        }
        let back = self.edges().filter(|edge| self.round().is_back(*edge));
        back.filter(|edge| !self.marked.contains(edge)).map(Move::plain).collect()
    }

    fn play(&mut self, stage: Stage, played: Move) -> Remark {
        match played.subject {
            Subject::Block(node) => self.place(node),
            Subject::Edge(edge) => self.mark(edge),
            _ => Remark::idle(stage.reminder()),
        }
    }

    fn hint(&self, _: Stage, right: Move) -> Remark {
        let Subject::Block(node) = right.subject else {
            return Remark::hint(
                "Compare the numbers at the two ends of each edge. A back edge leads to the same \
                 number or a lower one."
                    .to_owned(),
            );
        };
        let from = self.round().awaited(node, &[]).last().map_or(node, |edge| edge.from);
        Remark::hint(format!(
            "A node can come next once every arrow into it starts at a numbered node. Look at where \
             {} leads.",
            self.name(from)
        ))
        .about([from])
    }

    fn go_on(&mut self) {
        if !matches!(self.status(), Status::Paused(_)) {
            return;
        }
        if self.current + 1 < self.asked.len() {
            self.current += 1;
            self.marked.clear();
        } else {
            self.wired = Some(in_orders(&self.input, &self.orders));
        }
    }
}
