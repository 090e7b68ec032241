//! Functions whose funclets run into the same blocks, by branches and by catchrets.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use cfgscope_analysis::{Coloring, Pads};
use cfgscope_ir::{Function, Opcode};
use fastrand::Rng;

use super::{Level, below, chance, shuffle};

const PRELUDE: &str = "\
target triple = \"x86_64-pc-windows-msvc\"

@out = global i32 0

declare i32 @__CxxFrameHandler3(...)
declare void @work()

define void @practice(i1 %flag) personality ptr @__CxxFrameHandler3 {
";

/// What a level asks for.
struct Demands {
    blocks: RangeInclusive<usize>,
    /// The most blocks on a path, which decides how tall the picture is.
    depth: usize,
    invokes: usize,
    /// The blocks that are there to be shared. Each leads to the next.
    tails: usize,
    copies: RangeInclusive<usize>,
    /// Whether catchrets must return to two funclets through one block. One of them then has to
    /// move, whichever funclet keeps the original.
    has_retargeting: bool,
}

fn demands(level: Level) -> Demands {
    let (blocks, depth, invokes, tails, copies) = match level {
        Level::Easy => (5..=6, 5, 1, 1, 1..=1),
        Level::Medium => (8..=9, 6, 2, 1, 1..=1),
        Level::Hard => (10..=12, 7, 3, 2, 3..=4),
    };
    Demands { blocks, depth, invokes, tails, copies, has_retargeting: level != Level::Easy }
}

/// Blocks are indices: the entry, the tails, and then the rest.
struct Sketch<'a> {
    rng: &'a mut Rng,
    blocks: Vec<Draft>,
    /// The names that plain blocks have yet to take.
    letters: Vec<char>,
    tails: usize,
    invokes_left: usize,
    pads: usize,
}

struct Draft {
    name: String,
    lines: Vec<String>,
    successors: Vec<usize>,
}

/// The funclet that a block is written for. A pad is known by its number.
#[derive(Clone, Copy)]
enum Scope {
    Body,
    /// `resume` is where the invoke would have gone on.
    Catch {
        pad: usize,
        resume: usize,
    },
    Cleanup {
        pad: usize,
    },
}

pub(super) fn draw(rng: &mut Rng, level: Level) -> Option<String> {
    let Demands { blocks, depth, invokes, tails, .. } = demands(level);
    let mut letters = Vec::from_iter('a'..='z');
    shuffle(rng, &mut letters);
    let mut sketch =
        Sketch { rng, blocks: Vec::new(), letters, tails, invokes_left: invokes, pads: 0 };
    let entry = sketch.add("entry".to_owned(), None);
    (0..tails).for_each(|_| _ = sketch.add_plain());
    sketch.invoke(entry, Scope::Body);
    (1..=tails).try_for_each(|tail| sketch.write_tail(tail))?;
    if !blocks.contains(&sketch.blocks.len()) || sketch.depth(entry) > depth {
        return None;
    }
    sketch.blocks[1..].rotate_left(tails);
    let text = |block: &Draft| format!("{}:\n  {}\n", block.name, block.lines.join("\n  "));
    let blocks = Vec::from_iter(sketch.blocks.iter().map(text));
    Some(format!("{PRELUDE}{}}}\n", blocks.join("\n")))
}

pub(super) fn suits(function: &Function, level: Level) -> bool {
    let (coloring, pads, demands) = (Coloring::of(function), Pads::of(function), demands(level));
    let copies = function.block_ids().map(|it| coloring.colors(it).len().saturating_sub(1));
    let ends = || function.blocks().filter_map(|block| block.terminator());
    let returns = ends().filter_map(|end| Some((*end.targets.first()?, pads.returns_to(end)?)));
    let returns = BTreeSet::from_iter(returns);
    let targets = BTreeSet::from_iter(returns.iter().map(|(target, _)| target));
    demands.copies.contains(&copies.sum())
        && (targets.len() < returns.len() || !demands.has_retargeting)
        && ends().any(|end| end.opcode == Opcode::Ret)
}

impl Sketch<'_> {
    fn add(&mut self, name: String, pad: Option<String>) -> usize {
        self.blocks.push(Draft { name, lines: Vec::from_iter(pad), successors: Vec::new() });
        self.blocks.len() - 1
    }

    /// A sketch that runs out of letters is too large to be used.
    fn add_plain(&mut self) -> usize {
        let name = self.letters.pop().unwrap_or('_').to_string();
        self.add(name, None)
    }

    fn any_tail(&mut self) -> usize {
        1 + below(self.rng, self.tails)
    }

    /// Ends a block with a terminator in which each `{}` stands for the next successor.
    fn end(&mut self, block: usize, terminator: &str, successors: &[usize]) {
        let fill = |text: String, to: &usize| {
            text.replacen("{}", &format!("label %{}", self.blocks[*to].name), 1)
        };
        let line = successors.iter().fold(terminator.to_owned(), fill);
        self.blocks[block].lines.push(line);
        self.blocks[block].successors = successors.to_vec();
    }

    fn write(&mut self, block: usize, scope: Scope) {
        let eagerness = match scope {
            Scope::Body => 25,
            Scope::Catch { .. } => 70,
            Scope::Cleanup { .. } => 0,
        };
        if self.invokes_left > 0 && chance(self.rng, eagerness) {
            return self.invoke(block, scope);
        }
        let tail = self.any_tail();
        if chance(self.rng, 25) {
            let next = self.add_plain();
            self.end(block, "br i1 %flag, {}, {}", &[tail, next]);
            return self.write(next, scope);
        }
        match (scope, below(self.rng, 10)) {
            (Scope::Body, 0..8) => self.end(block, "ret void", &[]),
            (Scope::Catch { pad, resume }, roll @ 0..8) => {
                let to = if roll < 2 { resume } else { tail };
                self.end(block, &format!("catchret from %p{pad} to {{}}"), &[to]);
            }
            (Scope::Cleanup { pad }, 0..3) => {
                self.end(block, &format!("cleanupret from %p{pad} unwind to caller"), &[])
            }
            _ => self.end(block, "br {}", &[tail]),
        }
    }

    fn invoke(&mut self, block: usize, scope: Scope) {
        (self.invokes_left, self.pads) = (self.invokes_left - 1, self.pads + 1);
        let (within, bundle) = match scope {
            Scope::Body => ("none".to_owned(), String::new()),
            Scope::Catch { pad, .. } | Scope::Cleanup { pad } => {
                (format!("%p{pad}"), format!(" [ \"funclet\"(token %p{pad}) ]"))
            }
        };
        let (pad, resume) = (self.pads, self.add_plain());
        let terminator = format!("invoke void @work(){bundle} to {{}} unwind {{}}");
        if chance(self.rng, 25) {
            let line = format!("%p{pad} = cleanuppad within {within} []");
            let cleanup = self.add(format!("cleanup{pad}"), Some(line));
            self.end(block, &terminator, &[resume, cleanup]);
            self.write(cleanup, Scope::Cleanup { pad });
        } else {
            let switch = self.add(format!("switch{pad}"), None);
            let line = format!("%p{pad} = catchpad within %s{pad} [ptr null, i32 64, ptr null]");
            let handler = self.add(format!("catch{pad}"), Some(line));
            self.end(block, &terminator, &[resume, switch]);
            let line = format!("%s{pad} = catchswitch within {within} [{{}}] unwind to caller");
            self.end(switch, &line, &[handler]);
            self.write(handler, Scope::Catch { pad, resume });
        }
        self.write(resume, scope);
    }

    /// A tail neither calls nor returns, so it is plausible in any funclet. `None` unless two or
    /// three blocks lead to it.
    fn write_tail(&mut self, tail: usize) -> Option<()> {
        let sources =
            self.blocks.iter().enumerate().filter(|(_, it)| it.successors.contains(&tail));
        let entries =
            Vec::from_iter(sources.zip(1..).map(|((from, Draft { name, .. }), number)| {
                match (1..=self.tails).contains(&from) {
                    true => format!("[ %v{from}, %{name} ]"),
                    false => format!("[ {number}, %{name} ]"),
                }
            }));
        self.blocks[tail].lines = vec![
            format!("%v{tail} = phi i32 {}", entries.join(", ")),
            format!("store volatile i32 %v{tail}, ptr @out"),
        ];
        match tail < self.tails {
            true => self.end(tail, "br {}", &[tail + 1]),
            false => self.end(tail, "unreachable", &[]),
        }
        (2..=3).contains(&entries.len()).then_some(())
    }

    fn depth(&self, block: usize) -> usize {
        1 + self.blocks[block].successors.iter().map(|to| self.depth(*to)).max().unwrap_or(0)
    }
}
