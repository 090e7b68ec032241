//! Judging colours. A block may get any of its colours at any time.

use cfgscope_analysis::{Cfg, Visit, prose};
use cfgscope_ir::{BlockId, Opcode};

use super::Funclets;
use super::key::Version;
use crate::{Brush, Move, Remark};

impl Funclets {
    /// A new colour, and those that have been started.
    pub(super) fn started_brushes(&self) -> Vec<Brush> {
        let heads = self.work.key.function.block_ids().filter(|&head| self.is_started(head));
        [Brush::New].into_iter().chain(heads.map(Brush::Funclet)).collect()
    }

    pub(super) fn color_moves(&self) -> Vec<Move> {
        let moves = self.missing().filter_map(|&Visit { block, color, .. }| {
            let brush = if block == color { Brush::New } else { Brush::Funclet(color) };
            (block == color || self.is_started(color)).then(|| Move::with(block, brush))
        });
        moves.collect()
    }

    pub(super) fn color(&mut self, block: BlockId, brush: Brush) -> Remark {
        let funclet = if let Brush::Funclet(head) = brush { head } else { block };
        let version = Version { block, funclet };
        if self.given.contains(&version) {
            let (block, funclet) = (self.name(block), self.funclet(funclet));
            return Remark::idle(&format!("{block} already has the colour of {funclet}."));
        }
        let Some(visit) = self.missing().find(|it| Version::of(it) == version).copied() else {
            return self.why_not(version);
        };
        self.given.insert(version);
        self.why(visit)
    }

    pub(super) fn color_hint(&self) -> Remark {
        let Some((edge, _)) = self.missing().find_map(|visit| visit.via) else {
            return Remark::idle("Every block has its colours.");
        };
        let rule = match self.ending_of(edge.from) {
            Some(Opcode::CatchRet) => {
                "A catchret leaves its handler, and passes on the colour of the funclet that its \
                 catchswitch is `within`."
            }
            Some(Opcode::Invoke) => {
                "An invoke passes its own colours along its normal edge. A pad takes a new one."
            }
            Some(Opcode::CatchSwitch | Opcode::CleanupRet) => "Every pad takes a new colour.",
            _ => "A branch passes on each colour of its block, even to a block that has one.",
        };
        Remark::hint(format!("Follow the edges that leave {}. {rule}", self.name(edge.from)))
            .about([edge.from])
    }

    fn is_started(&self, head: BlockId) -> bool {
        self.given.contains(&Version { block: head, funclet: head })
    }

    fn missing(&self) -> impl Iterator<Item = &Visit> {
        self.work.key.visits.iter().filter(|visit| !self.given.contains(&Version::of(visit)))
    }

    fn ending_of(&self, block: BlockId) -> Option<Opcode> {
        self.work.key.function.block(block).terminator().map(|it| it.opcode)
    }

    fn pad_of(&self, block: BlockId) -> Option<&'static str> {
        self.work.key.function.block(block).pad().map(|pad| pad.opcode.word())
    }

    fn why(&self, Visit { block, color, via, .. }: Visit) -> Remark {
        let (name, funclet) = (self.name(block), self.funclet(color));
        let from = via.map_or(block, |(edge, _)| edge.from);
        let source = self.name(from);
        let mut text = match (self.pad_of(block), self.ending_of(from)) {
            (Some(pad), _) => format!("{name} starts with a {pad}, so it has a colour of its own."),
            (_, Some(Opcode::CatchRet)) => format!(
                "The catchret in {source} returns to {funclet}, since {}. So {name} has that colour.",
                self.way_out(from)
            ),
            (_, Some(Opcode::Invoke)) => format!(
                "The invoke in {source} goes on to {name} when nothing is thrown, and that stays in {funclet}."
            ),
            _ => format!("{source} branches to {name}, and a branch stays in {funclet}."),
        };
        if self.given.iter().filter(|it| it.block == block).count() > 1 {
            text += &format!(" {name} is shared.");
        }
        Remark::right(text).about(via.map(|(edge, _)| edge))
    }

    fn why_not(&self, Version { block, funclet: head }: Version) -> Remark {
        let (key, name) = (&self.work.key, self.name(block));
        let cfg = Cfg::of(&key.function);
        let mut sources = cfg.predecessors(block).to_vec();
        sources.dedup();
        let listed = prose::blocks(&key.function, sources.iter().copied());
        let is_catchret = |from: &BlockId| self.ending_of(*from) == Some(Opcode::CatchRet);
        let has_color = |from: &BlockId| key.coloring.colors(*from).contains(&head);
        let catchrets = || sources.iter().copied().filter(is_catchret);
        let text = match (self.pad_of(block), catchrets().find(has_color), catchrets().next()) {
            _ if sources.is_empty() => {
                format!(
                    "{name} is the entry. Nothing leads to it, so it is the function body's alone."
                )
            }
            (Some(pad), ..) => format!(
                "{name} starts with a {pad}. The colour of {} stops there: every pad takes a new one.",
                self.funclet(head)
            ),
            _ if head == block => format!(
                "{name} does not start with a pad, so it starts no funclet. It takes the colours that \
                 come from {listed}."
            ),
            (_, Some(from), _) => format!(
                "The catchret in {} lies in {}, but leaves it. It passes on the colour of the funclet \
                 that it returns to, and {}.",
                self.name(from),
                self.funclet(head),
                self.way_out(from)
            ),
            (.., Some(from)) => format!(
                "{} does not reach {name}, which is entered only from {listed}. The catchret in {} \
                 returns elsewhere: {}.",
                self.funclet(head),
                self.name(from),
                self.way_out(from)
            ),
            _ => format!(
                "{} does not reach {name}. It is entered only from {listed}, which that colour never gets to.",
                self.funclet(head)
            ),
        };
        Remark::wrong(text).about(cfg.incoming(block).iter().copied())
    }
}
