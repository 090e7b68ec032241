//! Seeded random GPU kernels with tangled control flow, which can be run.
//!
//! Each is `amdgpu_kernel void @NAME(ptr addrspace(1) %out, i32 %n)`. A block mixes values that it
//! can see, which may or may not come from the thread id, and branches on the result. A thread
//! ends by storing a hash of all its results in `out[tid]`, and touches no other memory. It goes
//! back to an earlier block at most [`TURNS`] times, and nothing is undefined for any `%n`.

use std::fmt::Write;

use fastrand::Rng;

use crate::cfg::{dominators, graph};

pub const TURNS: usize = 6;

/// What a [`function`] needs before it.
pub const PRELUDE: &str = "target triple = \"amdgcn-amd-amdhsa\"

declare i32 @llvm.amdgcn.workitem.id.x()
";

/// A module with one random kernel, `@f`.
pub fn module(seed: u64) -> String {
    format!("{PRELUDE}\n{}", function("f", seed))
}

/// Whether the kernel of a seed has an irreducible cycle. Three in four do.
pub fn is_irreducible(seed: u64) -> bool {
    !seed.is_multiple_of(4)
}

pub fn function(name: &str, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut graphs = std::iter::repeat_with(|| graph(&mut rng));
    let fits = |it: &Vec<Vec<usize>>| has_irreducible_cycle(it) == is_irreducible(seed);
    let successors = graphs.find(fits).expect("there is no last graph");
    let mut writer = Writer {
        dominators: dominators(&successors),
        successors,
        thread_share: 0.02 + rng.f32() * 0.25,
        turns: Vec::new(),
        rng,
    };
    let mut text = format!("define amdgpu_kernel void @{name}(ptr addrspace(1) %out, i32 %n) {{\n");
    writer.name_turns();
    for block in 0..writer.successors.len() {
        writer.block(&mut text, block).expect("a string takes any text");
    }
    text + "}\n\n"
}

/// Whether a cycle remains without the edges that lead to a dominator.
fn has_irreducible_cycle(successors: &[Vec<usize>]) -> bool {
    let (dominators, mut reached) = (dominators(successors), vec![0_u32; successors.len()]);
    for _ in successors {
        for (from, targets) in successors.iter().enumerate() {
            for &to in targets.iter().filter(|to| dominators[from] >> **to & 1 == 0) {
                reached[from] |= reached[to] | 1 << to;
            }
        }
    }
    reached.iter().enumerate().any(|(block, reached)| reached >> block & 1 == 1)
}

struct Writer {
    rng: Rng,
    successors: Vec<Vec<usize>>,
    dominators: Vec<u32>,
    /// How often an operand is the thread id.
    thread_share: f32,
    /// By block: the value that counts the turns at its end.
    turns: Vec<String>,
}

impl Writer {
    /// One for each edge.
    fn predecessors(&self, block: usize) -> Vec<usize> {
        let edges = self.successors.iter().enumerate();
        edges
            .flat_map(|(from, to)| to.iter().filter(|to| **to == block).map(move |_| from))
            .collect()
    }

    /// A count gets a PHI only where it must, since a needless one would make most loops divergent.
    fn name_turns(&mut self) {
        self.turns.push("0".to_owned());
        for block in 1..self.successors.len() {
            let sources = self.predecessors(block);
            let first = self.turns.get(sources[0]);
            let shared = first.filter(|_| sources.iter().all(|it| self.turns.get(*it) == first));
            self.turns.push(shared.cloned().unwrap_or_else(|| format!("%t{block}")));
        }
    }

    /// The thread id, a constant, the argument, or the result of one of these blocks.
    fn value_from(&mut self, blocks: u32) -> String {
        let candidates: Vec<_> = (0..32).filter(|block| blocks >> block & 1 == 1).collect();
        match (self.rng.u8(..8), self.rng.choice(candidates)) {
            _ if self.rng.f32() < self.thread_share => "%tid".to_owned(),
            (0 | 1, _) => self.rng.u8(..).to_string(),
            (2 | 3, _) | (_, None) => "%n".to_owned(),
            (_, Some(block)) => format!("%v{block}"),
        }
    }

    fn phi(&self, block: usize, value: impl Fn(usize) -> String) -> String {
        let entry = |from| format!("[ {}, %b{from} ]", value(from));
        format!(
            "phi i32 {}",
            Vec::from_iter(self.predecessors(block).into_iter().map(entry)).join(", ")
        )
    }

    fn block(&mut self, out: &mut String, block: usize) -> std::fmt::Result {
        writeln!(out, "b{block}:")?;
        let mut inputs = vec![self.value_from(self.dominators[block] & !(1 << block))];
        if block == 0 {
            writeln!(out, "  %tid = call i32 @llvm.amdgcn.workitem.id.x()")?;
            writeln!(out, "  %g0 = add i32 %tid, 1")?;
        } else {
            if self.rng.bool() {
                let visible = self.dominators.clone().into_iter();
                let values: Vec<_> = visible.map(|blocks| self.value_from(blocks)).collect();
                writeln!(out, "  %p{block} = {}", self.phi(block, |from| values[from].clone()))?;
                inputs.push(format!("%p{block}"));
            }
            writeln!(out, "  %g{block} = {}", self.phi(block, |from| format!("%h{from}")))?;
            self.count_turns(out, block)?;
            if self.rng.u8(..3) == 0 {
                inputs.push(self.turns[block].clone());
            }
        }
        let mut mixed = (block + 1).to_string();
        for (index, (input, operation)) in inputs.iter().zip(["add", "xor", "sub"]).enumerate() {
            writeln!(out, "  %m{block}.{index} = {operation} i32 {mixed}, {input}")?;
            mixed = format!("%m{block}.{index}");
        }
        writeln!(out, "  %v{block} = mul i32 {mixed}, -1640531535")?;
        writeln!(out, "  %k{block} = mul i32 %g{block}, 31")?;
        writeln!(out, "  %h{block} = add i32 %k{block}, %v{block}")?;
        self.terminator(out, block)
    }

    fn count_turns(&self, out: &mut String, block: usize) -> std::fmt::Result {
        if self.turns[block] != format!("%t{block}") {
            return Ok(());
        }
        let phi = self.phi(block, |from| self.turns[from].clone());
        if self.predecessors(block).iter().all(|from| *from < block) {
            return writeln!(out, "  %t{block} = {phi}");
        }
        writeln!(out, "  %u{block} = {phi}\n  %t{block} = add i32 %u{block}, 1")
    }

    /// A selector of 0 always leads onward.
    fn terminator(&mut self, out: &mut String, block: usize) -> std::fmt::Result {
        let (onward, others) = match &self.successors[block][..] {
            [] => {
                writeln!(out, "  %a{block} = getelementptr i32, ptr addrspace(1) %out, i32 %tid")?;
                return writeln!(
                    out,
                    "  store i32 %h{block}, ptr addrspace(1) %a{block}\n  ret void"
                );
            }
            [onward] => return writeln!(out, "  br label %b{onward}"),
            [onward, others @ ..] => (*onward, others),
        };
        let mut selector = format!("%s{block}");
        writeln!(out, "  {selector} = lshr i32 %v{block}, {}", 32 - (others.len().ilog2() + 1))?;
        if others.iter().any(|to| *to <= block) {
            writeln!(out, "  %f{block} = icmp ule i32 {}, {TURNS}", self.turns[block])?;
            writeln!(out, "  %r{block} = select i1 %f{block}, i32 {selector}, i32 0")?;
            selector = format!("%r{block}");
        }
        if let [other] = *others {
            let (predicate, if_true, if_false) =
                if self.rng.bool() { ("eq", onward, other) } else { ("ne", other, onward) };
            writeln!(out, "  %c{block} = icmp {predicate} i32 {selector}, 0")?;
            return writeln!(out, "  br i1 %c{block}, label %b{if_true}, label %b{if_false}");
        }
        writeln!(out, "  switch i32 {selector}, label %b{onward} [")?;
        for (value, target) in (1..).zip(others) {
            writeln!(out, "    i32 {value}, label %b{target}")?;
        }
        writeln!(out, "  ]")
    }
}
