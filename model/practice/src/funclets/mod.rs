//! Funclet preparation by hand: colouring, cloning, retargeting and pruning.

mod cloning;
mod coloring;
mod key;
mod work;

use std::collections::BTreeSet;

use cfgscope_analysis::{Coloring, Pads, prose};
use cfgscope_annotations::Subject;
use cfgscope_ir::{BlockId, Edge, Function, Value};
use cfgscope_trace::Progress;

use self::key::{Key, Version};
use self::work::Work;
use crate::{Board, Brush, Move, Refusal, Remark, Rules, Stage, Status, Task, Topic};

pub(crate) struct Funclets {
    work: Work,
    /// The colours that blocks have been given. The entry starts with its own.
    given: BTreeSet<Version>,
}

impl Funclets {
    pub(crate) fn new(function: &Function, progress: &Progress) -> Result<Self, Refusal> {
        let key = Key::new(function, progress)?;
        let given = key.visits.first().map(Version::of).into_iter().collect();
        Ok(Self { work: Work::new(key), given })
    }

    /// The first stage that has right moves left, and those.
    fn due(&self) -> Option<(Stage, Vec<Move>)> {
        let moves = |stage| match stage {
            Stage::Color => self.color_moves(),
            Stage::Clone => self.clone_moves(),
            Stage::Retarget => self.retarget_moves(),
            _ => self.prune_moves(),
        };
        let mut stages = Topic::Funclets.stages().iter().map(|&stage| (stage, moves(stage)));
        stages.find(|(_, moves)| !moves.is_empty())
    }

    fn task(&self, stage: Stage, left: usize) -> Task {
        let Work { key, function, retargeted, pruned, .. } = &self.work;
        let blocks = || function.block_ids().map(Subject::from).collect();
        let (ask, choices, brushes, [done, total]) = match stage {
            Stage::Color => (
                "Give each block the colour of every funclet that reaches it. Take a colour, then pick \
                 blocks. For a block with a pad, even a catchswitch, take a new colour.",
                blocks(),
                self.started_brushes(),
                [self.given.len() - 1, key.visits.len() - 1],
            ),
            Stage::Clone => (
                "No block may keep two colours. Take a funclet, then pick a block to copy for it. \
                 Its branches follow by themselves.",
                blocks(),
                self.sharing_brushes(),
                [self.work.copy_count(), key.copies.len()],
            ),
            Stage::Retarget => (
                "No catchret has followed the copies. Take the funclet that one returns to, then pick \
                 that catchret, if it has to move.",
                self.catchrets().map(Subject::from).collect(),
                self.sharing_brushes(),
                [retargeted.len(), retargeted.len() + left],
            ),
            _ => (
                "Each copy has its original's PHIs. Pick every entry whose edge does not lead to that \
                 PHI's block.",
                self.phi_entries(),
                Vec::new(),
                [pruned.len(), pruned.len() + left],
            ),
        };
        let mut ask = ask.to_owned();
        if stage == Stage::Color && key.is_tidied {
            ask += " The pass has first removed what cannot run.";
        }
        Task { stage, ask, choices, brushes, done, total }
    }

    fn ending(&self) -> String {
        let made = match self.work.copy_count() {
            0 => "No block has two colours, so nothing needs cloning.".to_owned(),
            copies => format!(
                "With {} made, every block belongs to one funclet, and each PHI has an entry for \
                 each edge and no other.",
                prose::count(copies, "copy")
            ),
        };
        made + " The pass goes on to repair SSA where it must, demote the PHIs on pads and clean up."
    }

    fn catchrets(&self) -> impl Iterator<Item = Edge> {
        let blocks = self.work.function.block_ids();
        blocks
            .filter(|block| self.work.return_of(*block).is_some())
            .map(|from| Edge { from, slot: 0 })
    }

    fn name(&self, block: BlockId) -> String {
        self.work.function.show_block(block)
    }

    fn funclet(&self, head: BlockId) -> String {
        prose::funclet(&self.work.key.function, head)
    }

    /// Why the catchret in a block returns where it does, as a clause.
    fn way_out(&self, block: BlockId) -> String {
        let function = &self.work.key.function;
        let pads = Pads::of(function);
        let catchret = function.block(self.work.original(block)).terminator();
        let catchswitch = catchret.and_then(|it| pads.parent(it.operand(0)?));
        let name = catchswitch.and_then(|it| pads.block(it)).map(|it| function.show_block(it));
        let within = catchswitch.and_then(|it| pads.parent(it)).and_then(Value::as_local);
        format!(
            "its handler's catchswitch, in {}, is `within {}`",
            name.unwrap_or_default(),
            within.map_or("none".to_owned(), |pad| function.show_local(pad))
        )
    }
}

impl Rules for Funclets {
    fn status(&self) -> Status {
        match self.due() {
            Some((stage, moves)) => Status::Asked(self.task(stage, moves.len())),
            None => Status::Over(self.ending()),
        }
    }

    fn board(&self) -> Board {
        let colors = self.given.iter().map(|it| (self.work.block_for(*it), it.funclet));
        Board { colors: Coloring::from_pairs(colors), ..Board::of(&self.work.function) }
    }

    fn right_moves(&self) -> Vec<Move> {
        self.due().map(|(_, moves)| moves).unwrap_or_default()
    }

    fn play(&mut self, stage: Stage, played: Move) -> Remark {
        match (stage, played.subject, played.brush) {
            (Stage::Color, Subject::Block(block), Some(brush)) => self.color(block, brush),
            (Stage::Clone, Subject::Block(block), Some(Brush::Funclet(funclet))) => {
                self.clone_for(block, funclet)
            }
            (Stage::Retarget, Subject::Edge(edge), Some(Brush::Funclet(funclet))) => {
                self.retarget(edge, funclet)
            }
            (Stage::Prune, Subject::PhiEntry { phi, from }, _) => self.prune(phi, from),
            _ => Remark::idle(stage.reminder()),
        }
    }

    fn hint(&self, stage: Stage, right: Move) -> Remark {
        match stage {
            Stage::Color => self.color_hint(),
            _ => self.cloning_hint(right.subject),
        }
    }
}
