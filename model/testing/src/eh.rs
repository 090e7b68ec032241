//! Random functions with funclets, which LLVM's verifier accepts.
//!
//! Each block has a home funclet, whose token it uses. It may branch to the blocks of its home or
//! of any funclet around that, which is how blocks come to be shared while tokens still dominate
//! their uses. The text has one instruction a line, blocks `%bN`, pads `%pN` and values `%vN.K`.

use fastrand::Rng;

/// The declarations that every [`function`] needs.
pub const PRELUDE: &str = "\
@sink = global i32 0
@kind = global i32 0
declare i32 @__CxxFrameHandler3(...)
declare i32 @__C_specific_handler(...)
declare i32 @_except_handler3(...)
declare i32 @_except_handler4(...)
declare i32 @ProcessCLRException(...)
declare i32 @__gxx_wasm_personality_v0(...)
declare i32 @get(i32)
declare i32 @safe(i32) nounwind
declare i32 @die(i32) noreturn
declare void @use(i32, i32)
declare void @llvm.fake.use(...)
";

/// Each personality, with the arguments of a catchpad around its type.
const PERSONALITIES: [(&str, &str); 8] = [
    ("__CxxFrameHandler3", ", i32 0, ptr null"),
    ("__CxxFrameHandler3", ", i32 8, ptr null"),
    ("__CxxFrameHandler3", ", i32 64, ptr null"),
    ("__C_specific_handler", ""),
    ("_except_handler3", ""),
    ("_except_handler4", ""),
    ("ProcessCLRException", ""),
    ("__gxx_wasm_personality_v0", ""),
];

/// A module with one function for each seed.
pub fn module(seeds: impl IntoIterator<Item = u64>) -> String {
    seeds.into_iter().fold(PRELUDE.to_owned(), |text, seed| text + &function(seed))
}

/// The definition of `@f<seed>`.
pub fn function(seed: u64) -> String {
    let mut graph = Graph::grow(Rng::with_seed(seed));
    let (personality, catch_flags) = PERSONALITIES[graph.rng.usize(..PERSONALITIES.len())];
    let mut order: Vec<usize> = (0..graph.blocks.len()).collect();
    if graph.rng.bool() {
        graph.rng.shuffle(&mut order[1..]);
    }
    let mut writer = Writer::new(graph, catch_flags);
    let body: String = order.into_iter().map(|block| writer.block(block)).collect();
    format!("\ndefine i32 @f{seed}(i32 %x, i1 %c) personality ptr @{personality} {{\n{body}}}\n")
}

/// Blocks are indices. A funclet is its head block, so 0 is the function body.
struct Graph {
    rng: Rng,
    blocks: Vec<Block>,
    size: usize,
    /// How often a branch leaves its funclet, and how often one goes backward, in percent.
    sharing: u32,
    looping: u32,
}

#[derive(Clone, Default)]
struct Block {
    kind: Kind,
    home: usize,
    /// For a pad: the funclet around it, and where its exceptions go.
    parent: usize,
    exit: Option<usize>,
    end: End,
    successors: Vec<usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Plain,
    CatchSwitch,
    Catch {
        switch: usize,
    },
    Cleanup,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum End {
    #[default]
    Unreachable,
    Ret,
    Branch,
    Switch,
    Invoke,
    /// A catchret or cleanupret from this pad.
    Leave(usize),
}

impl Graph {
    fn grow(mut rng: Rng) -> Self {
        let size = rng.usize(4..32);
        let (sharing, looping) = ([5, 30, 60][rng.usize(..3)], [0, 10, 30][rng.usize(..3)]);
        let mut graph = Self { rng, blocks: vec![Block::default()], size, sharing, looping };
        let mut next = 0;
        while next < graph.blocks.len() {
            if graph.blocks[next].kind != Kind::CatchSwitch {
                graph.end_block(next);
            }
            next += 1;
        }
        graph
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn has_room(&self) -> bool {
        self.blocks.len() < self.size
    }

    fn add(&mut self, block: Block) -> usize {
        self.blocks.push(block);
        self.blocks.len() - 1
    }

    fn end_block(&mut self, block: usize) {
        let home = self.blocks[block].home;
        let choice =
            if block == 0 { 0 } else { self.rng.u32(..if self.has_room() { 16 } else { 20 }) };
        let (end, successors) = match choice {
            0..6 => match self.unwind_target(home) {
                Some(pad) => (End::Invoke, vec![self.target(block, home), pad]),
                None => (End::Branch, self.targets(block, 1)),
            },
            6..8 => (End::Branch, self.targets(block, 1)),
            8..11 => (End::Branch, self.targets(block, 2)),
            11 => (End::Switch, self.targets(block, 4)),
            12..18 if home != 0 => self.leave(block, home),
            12..16 => (End::Branch, self.targets(block, 2)),
            16..19 => (End::Ret, Vec::new()),
            _ => (End::Unreachable, Vec::new()),
        };
        self.blocks[block] = Block { end, successors, ..self.blocks[block] };
        if self.has_room() && self.chance(2) {
            // Nothing leads here, unless a later branch happens to.
            self.add(Block { home, ..Block::default() });
        }
    }

    fn leave(&mut self, block: usize, home: usize) -> (End, Vec<usize>) {
        let parent = self.blocks[home].parent;
        let pad = if parent != 0 && self.chance(5) { parent } else { home };
        let successors = match self.blocks[pad] {
            Block { kind: Kind::Cleanup, exit, .. } => Vec::from_iter(exit),
            Block { parent, .. } => vec![self.target(block, parent)],
        };
        (End::Leave(pad), successors)
    }

    fn targets(&mut self, from: usize, count: usize) -> Vec<usize> {
        (0..count).map(|_| self.target(from, self.blocks[from].home)).collect()
    }

    /// A block to branch to, in `home` or further out.
    fn target(&mut self, from: usize, mut home: usize) -> usize {
        while home != 0 && self.chance(self.sharing) {
            home = self.blocks[home].parent;
        }
        let first = if self.chance(self.looping) { 1 } else { from + 1 };
        let fits =
            |it: &usize| self.blocks[*it].kind == Kind::Plain && self.blocks[*it].home == home;
        let existing: Vec<usize> = (first..self.blocks.len()).filter(fits).collect();
        match self.rng.choice(existing) {
            Some(block) if !self.has_room() || self.chance(55) => block,
            _ => self.add(Block { home, ..Block::default() }),
        }
    }

    /// Where an exception in a funclet may go: to a pad within it, or where all its others go.
    fn unwind_target(&mut self, funclet: usize) -> Option<usize> {
        let within = |it: &usize| {
            let block = &self.blocks[*it];
            matches!(block.kind, Kind::CatchSwitch | Kind::Cleanup) && block.parent == funclet
        };
        let existing = (0..self.blocks.len()).filter(within).chain(self.blocks[funclet].exit);
        match self.rng.choice(existing.collect::<Vec<_>>()) {
            Some(pad) if !self.has_room() || self.chance(55) => Some(pad),
            _ => self.has_room().then(|| self.add_pad(funclet)),
        }
    }

    /// A pad only unwinds to an older one, so siblings form no cycle.
    fn add_pad(&mut self, parent: usize) -> usize {
        let sibling = if self.chance(40) { self.unwind_target(parent) } else { None };
        let (exit, home) = (sibling.or(self.blocks[parent].exit), self.blocks.len());
        let pad = Block { kind: Kind::Cleanup, home, parent, exit, ..Block::default() };
        if self.chance(40) {
            return self.add(pad);
        }
        let handlers = home + 1..home + 2 + usize::from(self.chance(25));
        let successors = exit.into_iter().chain(handlers.clone()).collect();
        let switch = self.add(Block { kind: Kind::CatchSwitch, successors, ..pad });
        for home in handlers {
            self.add(Block { kind: Kind::Catch { switch }, home, ..pad.clone() });
        }
        switch
    }

    fn predecessors(&self, block: usize) -> Vec<usize> {
        let edges = |from: usize| {
            self.blocks[from].successors.iter().filter(move |to| **to == block).map(move |_| from)
        };
        (0..self.blocks.len()).flat_map(edges).collect()
    }

    /// Which blocks the entry reaches without passing `avoided`.
    fn reached(&self, avoided: Option<usize>) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; self.blocks.len()], vec![0]);
        while let Some(block) = pending.pop() {
            if Some(block) != avoided && !std::mem::replace(&mut reached[block], true) {
                pending.extend(&self.blocks[block].successors);
            }
        }
        reached
    }
}

/// Fills the blocks with PHIs and instructions.
struct Writer {
    graph: Graph,
    catch_flags: &'static str,
    /// By block: how many PHIs it has, and how many values in all.
    counts: Vec<(usize, usize)>,
    /// By block: the values that dominate its start.
    inherited: Vec<Vec<String>>,
    /// How often an instruction is a call, which shared blocks mostly lose, in percent.
    calling: u32,
}

impl Writer {
    fn new(mut graph: Graph, catch_flags: &'static str) -> Self {
        let blocks = 0..graph.blocks.len();
        let count = |block| {
            let phis = graph.rng.usize(..3) * usize::from(!graph.predecessors(block).is_empty());
            let has_room = graph.blocks[block].kind != Kind::CatchSwitch;
            (phis, phis + graph.rng.usize(..3) * usize::from(has_room))
        };
        let counts: Vec<_> = blocks.clone().map(count).collect();
        let (mut inherited, reachable) = (vec![Vec::new(); blocks.len()], graph.reached(None));
        for above in blocks.clone() {
            let around = graph.reached(Some(above));
            let mut values: Vec<_> = Self::values(above, counts[above].1).collect();
            if let [from] = graph.predecessors(above)[..]
                && graph.blocks[from].end == End::Invoke
                && graph.blocks[above].kind == Kind::Plain
            {
                values.push(format!("%r{from}"));
            }
            for block in blocks.clone().filter(|it| *it != above && reachable[*it] && !around[*it])
            {
                inherited[block].extend(values.clone());
            }
        }
        let calling = [0, 15, 50][graph.rng.usize(..3)];
        Self { graph, catch_flags, counts, inherited, calling }
    }

    fn values(block: usize, count: usize) -> impl Iterator<Item = String> {
        (0..count).map(move |index| format!("%v{block}.{index}"))
    }

    /// A value that is available after the first `defined` values of a block.
    fn value(&mut self, block: usize, defined: usize) -> String {
        let locals = self.inherited[block].iter().cloned().chain(Self::values(block, defined));
        match self.graph.rng.choice(locals.collect::<Vec<_>>()) {
            Some(local) if self.graph.chance(75) => local,
            _ if self.graph.chance(25) => "%x".to_owned(),
            _ => self.graph.rng.u32(1..9).to_string(),
        }
    }

    fn block(&mut self, block: usize) -> String {
        let (phis, all) = self.counts[block];
        let mut lines: Vec<String> = (0..phis).map(|index| self.phi(block, index)).collect();
        lines.extend(self.pad(block));
        if self.graph.blocks[block].kind != Kind::CatchSwitch {
            lines.extend((phis..all).map(|index| self.definition(block, index)));
            lines.extend((0..self.graph.rng.usize(..3)).map(|_| self.effect(block)));
            lines.push(self.terminator(block));
        }
        format!("b{block}:\n  {}\n", lines.join("\n  "))
    }

    fn phi(&mut self, block: usize, index: usize) -> String {
        let mut entries: Vec<String> = Vec::new();
        for edges in self.graph.predecessors(block).chunk_by(|a, b| a == b) {
            let (from, source) = (edges[0], &self.graph.blocks[edges[0]]);
            let is_normal_edge = source.end == End::Invoke && source.successors[0] == block;
            let value = match self.graph.rng.u32(..40) {
                0 => "undef".to_owned(),
                1..12 if is_normal_edge => format!("%r{from}"),
                _ => self.value(from, self.counts[from].1),
            };
            entries.extend(edges.iter().map(|_| format!("[ {value}, %b{from} ]")));
        }
        self.graph.rng.shuffle(&mut entries);
        format!("%v{block}.{index} = phi i32 {}", entries.join(", "))
    }

    fn pad(&mut self, block: usize) -> Option<String> {
        let caught = if self.graph.rng.bool() { "null" } else { "@kind" };
        let Block { kind, parent, exit, ref successors, .. } = self.graph.blocks[block];
        let parent = if parent == 0 { "none".to_owned() } else { format!("%p{parent}") };
        let pad = match kind {
            Kind::Plain => return None,
            Kind::Cleanup => format!("cleanuppad within {parent} []"),
            Kind::Catch { switch } => {
                format!("catchpad within %p{switch} [ptr {caught}{}]", self.catch_flags)
            }
            Kind::CatchSwitch => {
                let handlers = successors.iter().filter(|it| Some(**it) != exit);
                let handlers: Vec<_> = handlers.map(|it| format!("label %b{it}")).collect();
                format!("catchswitch within {parent} [{}] {}", handlers.join(", "), unwind(exit))
            }
        };
        Some(format!("%p{block} = {pad}"))
    }

    fn definition(&mut self, block: usize, index: usize) -> String {
        let (a, b) = (self.value(block, index), self.value(block, index));
        let inst = match self.graph.rng.u32(..4) {
            _ if self.graph.chance(self.calling) => format!("call {}", self.call(block, &a)),
            0 => format!("add i32 {a}, {b}"),
            1 => format!("mul i32 {a}, {b}"),
            _ => "load volatile i32, ptr @sink".to_owned(),
        };
        format!("%v{block}.{index} = {inst}")
    }

    fn effect(&mut self, block: usize) -> String {
        let [a, b] = [(); 2].map(|()| self.value(block, self.counts[block].1));
        match self.graph.rng.u32(..200) {
            0 => format!("store i32 {a}, ptr null"),
            1..3 => format!("call void @use(i32 {a}, i32 {b})"),
            _ if self.graph.chance(self.calling) => {
                format!("call void @use(i32 {a}, i32 {b}){}", self.bundle(block))
            }
            3..20 => format!("call void asm sideeffect \"\", \"r\"(i32 {a})"),
            20..90 => format!("call void (...) @llvm.fake.use(i32 {a}, i32 {b})"),
            _ => format!("store volatile i32 {a}, ptr @sink"),
        }
    }

    fn call(&mut self, block: usize, argument: &str) -> String {
        let callee = match self.graph.rng.u32(..40) {
            0 => "die",
            1..3 => "safe",
            _ => "get",
        };
        format!("i32 @{callee}(i32 {argument}){}", self.bundle(block))
    }

    fn bundle(&self, block: usize) -> String {
        match self.graph.blocks[block].home {
            0 => String::new(),
            home => format!(" [ \"funclet\"(token %p{home}) ]"),
        }
    }

    fn terminator(&mut self, block: usize) -> String {
        let value = self.value(block, self.counts[block].1);
        let Block { end, successors, .. } = self.graph.blocks[block].clone();
        match (end, &successors[..]) {
            (End::Ret, _) => format!("ret i32 {value}"),
            (End::Branch, [to]) => format!("br label %b{to}"),
            (End::Branch, [yes, no]) => {
                let branch = |test: &str| format!("br i1 {test}, label %b{yes}, label %b{no}");
                match self.graph.rng.u32(..20) {
                    0 => branch(&self.graph.rng.bool().to_string()),
                    1..12 => branch("%c"),
                    _ => {
                        format!("%c{block} = icmp slt i32 {value}, 5\n  ")
                            + &branch(&format!("%c{block}"))
                    }
                }
            }
            (End::Switch, [default, cases @ ..]) => {
                let cases =
                    cases.iter().zip(1..).map(|(to, case)| format!("i32 {case}, label %b{to} "));
                format!("switch i32 {value}, label %b{default} [ {}]", String::from_iter(cases))
            }
            (End::Invoke, [normal, pad]) => {
                let call = self.call(block, &value);
                format!("%r{block} = invoke {call} to label %b{normal} unwind label %b{pad}")
            }
            (End::Leave(pad), [to]) if self.graph.blocks[pad].kind != Kind::Cleanup => {
                format!("catchret from %p{pad} to label %b{to}")
            }
            (End::Leave(pad), to) => {
                format!("cleanupret from %p{pad} {}", unwind(to.first().copied()))
            }
            _ => "unreachable".to_owned(),
        }
    }
}

fn unwind(target: Option<usize>) -> String {
    target.map_or("unwind to caller".to_owned(), |pad| format!("unwind label %b{pad}"))
}
