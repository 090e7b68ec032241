//! Seeded random functions with tangled control flow, which can be run.
//!
//! Each is `i32 @NAME(i32 %seed)`. Every block mixes the values that it can see into a call of
//! `@step`, whose result decides the next branch and is added to a running hash. So any change of
//! path or value shows in the result. After 60 steps, `@step` steers every branch to an exit.

use std::fmt::Write;

use fastrand::Rng;

/// How many times [`program`] calls each function.
pub const RUNS: usize = 8;

/// `@step` gives 0 once the fuel is spent, and a result of 0 always leads towards an exit.
pub const RUNTIME: &str = "@hash = global i32 0
@fuel = global i32 60

define i32 @step(i32 %input) {
  %old = load i32, ptr @hash
  %sum = add i32 %old, %input
  %product = mul i32 %sum, -1640531535
  %high = lshr i32 %product, 15
  %new = xor i32 %product, %high
  store i32 %new, ptr @hash
  %fuel = load i32, ptr @fuel
  %left = sub i32 %fuel, 1
  store i32 %left, ptr @fuel
  %spent = icmp slt i32 %left, 0
  %result = select i1 %spent, i32 0, i32 %new
  ret i32 %result
}
";

const DRIVER: &str = r#"@format = constant [4 x i8] c"%x \00"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)

define void @report(ptr %function) {
entry:
  br label %run
run:
  %seed = phi i32 [ 0, %entry ], [ %next, %run ]
  store i32 %seed, ptr @hash
  store i32 60, ptr @fuel
  %result = call i32 %function(i32 %seed)
  call i32 @step(i32 %result)
  %hash = load i32, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, i32 %hash)
  %next = add i32 %seed, 1
  %done = icmp eq i32 %next, RUNS
  br i1 %done, label %end, label %run
end:
  call i32 @putchar(i32 10)
  ret void
}
"#;

/// A module with one random function, `@f`.
pub fn module(seed: u64) -> String {
    format!("{RUNTIME}\n{}", function("f", seed))
}

/// A module with a function `@fSEED` for each seed, and a `main` that prints one line for each.
pub fn program(seeds: impl IntoIterator<Item = u64>) -> String {
    let mut text = format!("{RUNTIME}\n{}\n", DRIVER.replace("RUNS", &RUNS.to_string()));
    let mut main = String::from("define i32 @main() {\n");
    for seed in seeds {
        text += &function(&format!("f{seed}"), seed);
        main += &format!("  call void @report(ptr @f{seed})\n");
    }
    text + &main + "  ret i32 0\n}\n"
}

/// A definition that needs [`RUNTIME`]. It may have irreducible cycles, switches, early returns,
/// branches with both successors the same, constant conditions and loop-carried PHIs.
pub fn function(name: &str, seed: u64) -> String {
    function_with(name, seed, 1)
}

/// The same, but with each case of a switch there `copies` times, which makes PHIs wide.
pub fn function_with(name: &str, seed: u64, copies: usize) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut successors = graph(&mut rng);
    for targets in successors.iter_mut().filter(|targets| targets.len() > 2) {
        targets.extend(targets[1..].repeat(copies - 1));
    }
    let mut writer = Writer::new(rng, successors);
    let mut text = format!("define i32 @{name}(i32 %seed) {{\n");
    for block in 0..writer.successors.len() {
        writer.block(&mut text, block).expect("a string takes any text");
    }
    text + "}\n\n"
}

/// Each block's successors. The first is always a later block, and all blocks are reachable.
pub(crate) fn graph(rng: &mut Rng) -> Vec<Vec<usize>> {
    let size = if rng.u8(..8) == 0 { rng.usize(13..32) } else { rng.usize(3..13) };
    let (backward_share, reach) = (rng.f32() * 0.5, rng.usize(2..=size));
    let mut successors = vec![Vec::new(); size];
    for (block, targets) in successors.iter_mut().enumerate().take(size - 1) {
        let forward = |rng: &mut Rng| rng.usize(block + 1..size.min(block + 1 + reach));
        let count = match rng.u8(..20) {
            0 if block > 0 => 0,
            0..=4 => 1,
            5..=17 => 2,
            _ => rng.usize(3..7),
        };
        for slot in 0..count {
            let is_backward = slot > 0 && block > 0 && rng.f32() < backward_share;
            targets.push(if is_backward { rng.usize(1..=block) } else { forward(rng) });
        }
    }
    for block in 1..size {
        if !successors[..block].iter().any(|targets| targets.contains(&block)) {
            let fewest = (0..block).rev().take(reach).min_by_key(|from| successors[*from].len());
            successors[fewest.unwrap_or(0)].push(block);
        }
    }
    successors
}

/// By block: its dominators, itself included, as a set of bits.
pub(crate) fn dominators(successors: &[Vec<usize>]) -> Vec<u32> {
    let mut dominators = vec![u32::MAX; successors.len()];
    dominators[0] = 1;
    for _ in 0..successors.len() {
        for (from, targets) in successors.iter().enumerate() {
            for &to in targets {
                dominators[to] &= dominators[from] | 1 << to;
            }
        }
    }
    dominators
}

struct Writer {
    rng: Rng,
    successors: Vec<Vec<usize>>,
    dominators: Vec<u32>,
}

impl Writer {
    fn new(rng: Rng, successors: Vec<Vec<usize>>) -> Self {
        Self { rng, dominators: dominators(&successors), successors }
    }

    /// A constant, the argument, or the result of one of these blocks.
    fn value_from(&mut self, blocks: u32) -> String {
        let candidates: Vec<_> = (0..32).filter(|block| blocks >> block & 1 == 1).collect();
        match (self.rng.u8(..8), self.rng.choice(candidates)) {
            (0, _) => self.rng.u8(..).to_string(),
            (1, _) | (_, None) => "%seed".to_owned(),
            (_, Some(block)) => format!("%v{block}"),
        }
    }

    fn block(&mut self, out: &mut String, block: usize) -> std::fmt::Result {
        writeln!(out, "b{block}:")?;
        let mut inputs = vec![self.value_from(self.dominators[block] & !(1 << block))];
        for index in 0..if block == 0 { 0 } else { self.rng.usize(..3) } {
            let mut entries = Vec::new();
            for from in 0..self.successors.len() {
                let edges = self.successors[from].iter().filter(|to| **to == block).count();
                let entry = format!("[ {}, %b{from} ]", self.value_from(self.dominators[from]));
                entries.extend(std::iter::repeat_n(entry, edges));
            }
            writeln!(out, "  %p{block}.{index} = phi i32 {}", entries.join(", "))?;
            inputs.push(format!("%p{block}.{index}"));
        }
        let mut mixed = block.to_string();
        for (index, input) in inputs.iter().enumerate() {
            let operation = ["add", "sub", "xor"][index];
            writeln!(out, "  %m{block}.{index} = {operation} i32 {mixed}, {input}")?;
            mixed = format!("%m{block}.{index}");
        }
        writeln!(out, "  %v{block} = call i32 @step(i32 {mixed})")?;
        self.terminator(out, block)
    }

    fn terminator(&mut self, out: &mut String, block: usize) -> std::fmt::Result {
        match self.successors[block].clone()[..] {
            [] => writeln!(out, "  ret i32 {}", self.value_from(self.dominators[block])),
            [onward] => writeln!(out, "  br label %b{onward}"),
            [onward, other] => {
                let (predicate, literal, if_true, if_false) = match self.rng.bool() {
                    true => ("sge", "true", onward, other),
                    false => ("slt", "false", other, onward),
                };
                writeln!(out, "  %c{block} = icmp {predicate} i32 %v{block}, 0")?;
                let condition = match self.rng.u8(..24) {
                    0 => literal.to_owned(),
                    1..=5 => {
                        writeln!(out, "  %d{block} = freeze i1 %c{block}")?;
                        format!("%d{block}")
                    }
                    _ => format!("%c{block}"),
                };
                writeln!(out, "  br i1 {condition}, label %b{if_true}, label %b{if_false}")
            }
            [onward, ref cases @ ..] => {
                let mut values: Vec<i32> = (-4..0).chain(1..4).collect();
                values.extend((8..).step_by(2).take(cases.len()));
                self.rng.shuffle(&mut values[..7]);
                writeln!(out, "  %s{block} = ashr i32 %v{block}, 29")?;
                writeln!(out, "  switch i32 %s{block}, label %b{onward} [")?;
                for (value, target) in values.iter().zip(cases) {
                    writeln!(out, "    i32 {value}, label %b{target}")?;
                }
                writeln!(out, "  ]")
            }
        }
    }
}
