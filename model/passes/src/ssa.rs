//! Rebuilds SSA form for one variable that has several definitions.

use cfgscope_ir::{BlockId, Inst, Type, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::trace::Recorder;

/// Finds a variable's value anywhere, adding PHIs only where definitions really meet, and reusing
/// a PHI that is already there. A path with no definition gives poison.
///
/// State all definitions before the first question, and do not change edges between questions.
/// A question visits the blocks from the place asked about back to the definitions, once.
pub(crate) struct SsaBuilder {
    ty: Type,
    name: String,
    /// The value at the end of each block that has a definition.
    definitions: FxHashMap<BlockId, Value>,
    /// The value at the start of each block that has been worked out.
    live_in: FxHashMap<BlockId, Value>,
    added_phis: Vec<ValueId>,
}

/// A value during the search, when PHIs are only planned.
#[derive(Clone, PartialEq)]
enum Source {
    Known(Value),
    /// Whatever enters the block with this index in the search.
    LiveIn(usize),
}

/// The blocks that one question depends on.
struct Search {
    blocks: Vec<BlockId>,
    /// By block: what each predecessor provides.
    inputs: Vec<Vec<Source>>,
    /// By block: what its live-in value equals. A block that equals itself needs a PHI.
    equals: Vec<Source>,
}

impl SsaBuilder {
    /// New PHIs are named after `name`, or unnamed if it is empty.
    pub(crate) fn new(ty: Type, name: &str) -> Self {
        let (definitions, live_in, added_phis) = Default::default();
        Self { ty, name: name.to_owned(), definitions, live_in, added_phis }
    }

    /// States the variable's value at the end of a block, in place of any earlier statement.
    pub(crate) fn define(&mut self, block: BlockId, value: Value) {
        self.definitions.insert(block, value);
    }

    pub(crate) fn added_phis(&self) -> &[ValueId] {
        &self.added_phis
    }

    pub(crate) fn at_end(&mut self, recorder: &mut Recorder<'_>, block: BlockId) -> Value {
        let defined = self.definitions.get(&block).cloned();
        defined.unwrap_or_else(|| self.at_start(recorder, block))
    }

    /// The value that enters a block, before any definition in it.
    pub(crate) fn at_start(&mut self, recorder: &mut Recorder<'_>, block: BlockId) -> Value {
        if !self.live_in.contains_key(&block) {
            let mut search = self.search(recorder, block);
            search.drop_needless_phis();
            self.materialize(recorder, search);
        }
        self.live_in[&block].clone()
    }

    /// Makes `user` read the variable wherever it reads `old`. A user that is no PHI must come
    /// before any definition in its own block.
    pub(crate) fn rewrite_use(&mut self, recorder: &mut Recorder<'_>, user: ValueId, old: ValueId) {
        let (Some(inst), Some(block)) = (recorder.inst(user).cloned(), recorder.block_of(user))
        else {
            return;
        };
        let mut new = Inst::clone(&inst);
        for (index, operand) in new.operands.iter_mut().enumerate() {
            if operand.value == Value::Local(old) {
                operand.value = match inst.is_phi() {
                    // Debug information must not cause PHIs.
                    _ if operand.is_debug() => {
                        self.live_in.get(&block).cloned().unwrap_or(Value::Poison)
                    }
                    true => self.at_end(recorder, inst.targets[index]),
                    false => self.at_start(recorder, block),
                };
            }
        }
        recorder.update(user, |inst| *inst = new);
    }

    fn search(&self, recorder: &Recorder<'_>, start: BlockId) -> Search {
        let (mut blocks, mut inputs) = (vec![start], Vec::new());
        let mut indices = FxHashMap::from_iter([(start, 0)]);
        while let Some(&block) = blocks.get(inputs.len()) {
            let sources = recorder.predecessors(block).iter().map(|from| {
                match self.definitions.get(from).or_else(|| self.live_in.get(from)) {
                    Some(value) => Source::Known(value.clone()),
                    None => Source::LiveIn(*indices.entry(*from).or_insert_with(|| {
                        blocks.push(*from);
                        blocks.len() - 1
                    })),
                }
            });
            inputs.push(sources.collect());
        }
        Search { equals: (0..blocks.len()).map(Source::LiveIn).collect(), blocks, inputs }
    }

    fn materialize(&mut self, recorder: &mut Recorder<'_>, mut search: Search) {
        let needs_phi = |index: &usize| search.equals[*index] == Source::LiveIn(*index);
        let planned: Vec<usize> = (0..search.blocks.len()).rev().filter(needs_phi).collect();
        let mut added = Vec::new();
        for index in planned {
            let block = search.blocks[index];
            let phi = self.existing_phi(recorder, &mut search, index).unwrap_or_else(|| {
                let phi = recorder.insert(block, 0, &self.name, Inst::phi(self.ty.clone(), []));
                added.push((index, phi));
                phi
            });
            search.equals[index] = Source::Known(phi.into());
        }
        for (index, phi) in added {
            let predecessors = recorder.predecessors(search.blocks[index]).to_vec();
            let inputs = search.inputs[index].clone();
            let values = inputs.into_iter().map(|input| search.value(input));
            let entries = predecessors.into_iter().zip(values).rev();
            recorder.update(phi, |inst| *inst = Inst::phi(self.ty.clone(), entries));
            self.added_phis.push(phi);
        }
        for index in 0..search.blocks.len() {
            self.live_in.insert(search.blocks[index], search.value(Source::LiveIn(index)));
        }
    }

    /// A PHI in the block that has the planned inputs, where those that are themselves planned are
    /// in turn matched by existing PHIs.
    fn existing_phi(
        &self,
        recorder: &Recorder<'_>,
        search: &mut Search,
        index: usize,
    ) -> Option<ValueId> {
        let candidates =
            recorder.block(search.blocks[index]).phis().filter(|phi| phi.ty == self.ty);
        candidates.map(|phi| phi.id).find(|candidate| {
            let mut assumed = FxHashMap::from_iter([(index, *candidate)]);
            let mut pending = vec![(index, *candidate)];
            while let Some((index, phi)) = pending.pop() {
                let block = search.blocks[index];
                let is_here = recorder.block_of(phi) == Some(block);
                let Some(phi) = recorder.inst(phi).filter(|phi| phi.is_phi() && is_here) else {
                    return false;
                };
                let predecessors = recorder.predecessors(block);
                if phi.targets.len() != predecessors.len() {
                    return false;
                }
                for (slot, from) in predecessors.iter().enumerate() {
                    let input = search.inputs[index][slot].clone();
                    let agrees = match (search.resolve(input), phi.incoming_from(*from)) {
                        (Source::Known(wanted), Some(found)) => wanted == *found,
                        (Source::LiveIn(planned), Some(Value::Local(found))) => {
                            *found
                                == *assumed.entry(planned).or_insert_with(|| {
                                    pending.push((planned, *found));
                                    *found
                                })
                        }
                        _ => false,
                    };
                    if !agrees {
                        return false;
                    }
                }
            }
            true
        })
    }
}

impl Search {
    /// Follows `equals` to a known value or to a block that needs a PHI, and shortens the way.
    fn resolve(&mut self, mut source: Source) -> Source {
        let mut passed = Vec::new();
        while let Source::LiveIn(index) = source
            && self.equals[index] != source
        {
            passed.push(index);
            source = self.equals[index].clone();
        }
        passed.into_iter().for_each(|index| self.equals[index] = source.clone());
        source
    }

    fn value(&mut self, source: Source) -> Value {
        match self.resolve(source) {
            Source::Known(value) => value,
            Source::LiveIn(_) => Value::Poison,
        }
    }

    /// Starts from a PHI in every block. A group of PHIs that feed one another, and have only one
    /// input from outside, is that input. In a group with more, the same may hold of the members
    /// that have none. Groups are taken inputs first.
    fn drop_needless_phis(&mut self) {
        let mut groups = self.groups(&Vec::from_iter(0..self.blocks.len()));
        while let Some(group) = groups.pop() {
            let members: FxHashSet<usize> = group.iter().copied().collect();
            let (mut outside, mut is_mixed, mut inner) = (None, false, Vec::new());
            for &index in &group {
                let mut is_inner = true;
                for input in self.inputs[index].clone() {
                    let input = self.resolve(input);
                    if !matches!(input, Source::LiveIn(other) if members.contains(&other)) {
                        is_mixed |= *outside.get_or_insert_with(|| input.clone()) != input;
                        is_inner = false;
                    }
                }
                inner.extend(is_inner.then_some(index));
            }
            if !is_mixed {
                let only = outside.unwrap_or(Source::Known(Value::Poison));
                group.into_iter().for_each(|index| self.equals[index] = only.clone());
            } else if !inner.is_empty() {
                groups.extend(self.groups(&inner));
            }
        }
    }

    /// The strongly connected groups among `members`, with inputs after their users.
    fn groups(&self, members: &[usize]) -> Vec<Vec<usize>> {
        let mut graph = petgraph::graph::DiGraph::<usize, ()>::new();
        let nodes: FxHashMap<usize, _> =
            members.iter().map(|it| (*it, graph.add_node(*it))).collect();
        for member in members {
            for input in &self.inputs[*member] {
                if let Source::LiveIn(other) = input
                    && let Some(other) = nodes.get(other)
                {
                    graph.add_edge(nodes[member], *other, ());
                }
            }
        }
        let groups = petgraph::algo::kosaraju_scc(&graph).into_iter().rev();
        groups.map(|group| group.into_iter().map(|node| graph[node]).collect()).collect()
    }
}
