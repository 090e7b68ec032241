//! Rebuilds SSA form for one variable that has several definitions.

use std::collections::hash_map::Entry;

use cfgscope_ir::{BlockId, Inst, Type, Value, ValueId};
use cfgscope_trace::Recorder;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

const FEW_USERS: usize = 16;

/// Finds a variable's value anywhere, adding PHIs where definitions meet, and reusing a PHI that
/// is already there. A path with no definition gives poison.
///
/// State all definitions before the first question, and do not change edges between questions.
/// A question visits the blocks from the place asked about back to the known values, once. Its
/// answers count as definitions from then on. That can give a PHI whose entries all agree, and
/// LLVM gives the same one if it is asked the same questions in the same order.
pub(crate) struct SsaBuilder {
    ty: Type,
    name: String,
    /// The value at the end of each block that has a definition or has been worked out.
    known: FxHashMap<BlockId, Value>,
    added_phis: Vec<ValueId>,
}

/// The blocks that one question depends on, by index. The first is the one asked about.
struct Search {
    nodes: Vec<Node>,
    indices: FxHashMap<BlockId, usize>,
    /// The nodes whose value was known before, in order of discovery.
    roots: Vec<usize>,
}

struct Node {
    block: BlockId,
    /// One for each edge to the block. A root has none.
    inputs: Vec<usize>,
    /// A node that has the same value. One that names itself is a root, or needs a PHI.
    equals: usize,
    value: Option<Value>,
}

impl SsaBuilder {
    /// New PHIs are named after `name`, or unnamed if it is empty.
    pub(crate) fn new(ty: Type, name: &str) -> Self {
        Self { ty, name: name.to_owned(), known: FxHashMap::default(), added_phis: Vec::new() }
    }

    /// States the variable's value at the end of a block.
    pub(crate) fn define(&mut self, block: BlockId, value: Value) {
        self.known.insert(block, value);
    }

    pub(crate) fn added_phis(&self) -> &[ValueId] {
        &self.added_phis
    }

    /// The value at the end of a block, and throughout it if it has no definition.
    pub(crate) fn at_end(&mut self, recorder: &mut Recorder<'_>, block: BlockId) -> Value {
        if !self.known.contains_key(&block) {
            let mut search = Search::new(recorder, block, &self.known);
            search.drop_needless_phis();
            self.materialize(recorder, search);
        }
        self.known[&block].clone()
    }

    fn materialize(&mut self, recorder: &mut Recorder<'_>, mut search: Search) {
        let mut added = Vec::new();
        for index in search.joins(recorder) {
            if let Some(value) = search.common_input(index) {
                search.nodes[index].value = Some(value);
            } else if !search.reuse_phi(recorder, index, &self.ty) {
                let empty = Inst::phi(self.ty.clone(), []);
                let phi = recorder.insert(search.nodes[index].block, 0, &self.name, empty);
                search.nodes[index].value = Some(phi.into());
                added.push((index, phi));
            }
        }
        let value = |index: usize| search.value(index).cloned().unwrap_or(Value::Poison);
        for (index, phi) in added.into_iter().rev() {
            let inputs = search.nodes[index].inputs.iter();
            let entries = inputs.map(|input| (search.nodes[*input].block, value(*input)));
            recorder.update(phi, |inst| *inst = Inst::phi(self.ty.clone(), entries));
            self.added_phis.push(phi);
        }
        self.known
            .extend(search.nodes.iter().enumerate().map(|(index, it)| (it.block, value(index))));
    }
}

/// A block's predecessors in the order of its PHIs' entries, or else the newest first.
fn predecessors(recorder: &Recorder<'_>, block: BlockId) -> Vec<BlockId> {
    match recorder.block(block).phis().next() {
        Some(phi) => phi.targets.clone(),
        None => recorder.predecessors(block).iter().rev().copied().collect(),
    }
}

/// Spares a look at each of a block's PHIs. False if the value has too many users to tell quickly.
fn feeds_no_phi(recorder: &Recorder<'_>, value: ValueId, block: BlockId) -> bool {
    let is_phi_there = |user| {
        recorder.block_of(user) == Some(block) && recorder.inst(user).is_some_and(|it| it.is_phi())
    };
    recorder.users(value).enumerate().all(|(seen, user)| seen < FEW_USERS && !is_phi_there(user))
}

impl Search {
    fn new(recorder: &Recorder<'_>, start: BlockId, known: &FxHashMap<BlockId, Value>) -> Self {
        let node = |block, equals| Node {
            block,
            inputs: Vec::new(),
            equals,
            value: known.get(&block).cloned(),
        };
        let (mut nodes, mut indices) = (vec![node(start, 0)], FxHashMap::from_iter([(start, 0)]));
        let (mut pending, mut roots) = (vec![0], Vec::new());
        while let Some(index) = pending.pop() {
            for from in predecessors(recorder, nodes[index].block) {
                let input = *indices.entry(from).or_insert_with(|| {
                    let found = if known.contains_key(&from) { &mut roots } else { &mut pending };
                    found.push(nodes.len());
                    nodes.push(node(from, nodes.len()));
                    nodes.len() - 1
                });
                nodes[index].inputs.push(input);
            }
        }
        Self { nodes, indices, roots }
    }

    /// Follows `equals` to its end, and shortens the way.
    fn resolve(&mut self, mut index: usize) -> usize {
        while self.nodes[index].equals != index {
            self.nodes[index].equals = self.nodes[self.nodes[index].equals].equals;
            index = self.nodes[index].equals;
        }
        index
    }

    /// Only valid once the needless PHIs have been dropped.
    fn value(&self, index: usize) -> Option<&Value> {
        self.nodes[self.nodes[index].equals].value.as_ref()
    }

    /// Starts from a PHI in every block. A group of PHIs that feed one another, and have only one
    /// input from outside, is that input. In a group with more, the same may hold of the members
    /// that have none. Groups are taken inputs first.
    fn drop_needless_phis(&mut self) {
        if let [root] = self.roots[..] {
            return self.nodes.iter_mut().for_each(|node| node.equals = root);
        }
        let mut groups = self.groups(&Vec::from_iter(0..self.nodes.len()));
        while let Some(group) = groups.pop() {
            let members: FxHashSet<usize> = group.iter().copied().collect();
            let (mut outside, mut is_mixed, mut inner) = (None, false, Vec::new());
            for &index in &group {
                let mut is_inner = true;
                for slot in 0..self.nodes[index].inputs.len() {
                    let input = self.resolve(self.nodes[index].inputs[slot]);
                    if !members.contains(&input) {
                        is_mixed |= *outside.get_or_insert(input) != input;
                        is_inner = false;
                    }
                }
                inner.extend(is_inner.then_some(index));
            }
            if !is_mixed {
                let only = outside.unwrap_or(group[0]);
                group.into_iter().for_each(|index| self.nodes[index].equals = only);
            } else if !inner.is_empty() {
                groups.extend(self.groups(&inner));
            }
        }
        (0..self.nodes.len()).for_each(|index| self.nodes[index].equals = self.resolve(index));
    }

    /// The strongly connected groups among `members`, with inputs after their users.
    fn groups(&self, members: &[usize]) -> Vec<Vec<usize>> {
        let mut graph = DiGraph::<usize, ()>::new();
        let ids: FxHashMap<usize, _> =
            members.iter().map(|it| (*it, graph.add_node(*it))).collect();
        for member in members {
            for input in self.nodes[*member].inputs.iter().filter_map(|input| ids.get(input)) {
                graph.add_edge(ids[member], *input, ());
            }
        }
        let groups = petgraph::algo::kosaraju_scc(&graph).into_iter().rev();
        groups.map(|group| group.into_iter().map(|id| graph[id]).collect()).collect()
    }

    /// The nodes that need a PHI, as a walk forward from the roots finishes them.
    fn joins(&self, recorder: &Recorder<'_>) -> Vec<usize> {
        let mut is_seen: Vec<bool> = self.nodes.iter().map(|node| node.value.is_some()).collect();
        let mut stack: Vec<_> = self.roots.iter().rev().map(|root| (*root, false)).collect();
        let mut joins = Vec::new();
        while let Some((index, is_finished)) = stack.pop() {
            let node = &self.nodes[index];
            if is_finished {
                joins.extend((node.equals == index && node.value.is_none()).then_some(index));
                continue;
            }
            stack.push((index, true));
            for next in
                recorder.block(node.block).successors().iter().filter_map(|to| self.indices.get(to))
            {
                if !std::mem::replace(&mut is_seen[*next], true) {
                    stack.push((*next, false));
                }
            }
        }
        joins
    }

    /// The value of all of a node's inputs, if they have one already and it is the same.
    fn common_input(&self, index: usize) -> Option<Value> {
        let mut values = self.nodes[index].inputs.iter().map(|input| self.value(*input));
        let first = values.next()??;
        values.all(|value| value == Some(first)).then(|| first.clone())
    }

    /// Gives a node a PHI that its block has already, if one fits. Says whether it now has a value.
    fn reuse_phi(&mut self, recorder: &Recorder<'_>, index: usize, ty: &Type) -> bool {
        let Node { block, inputs, .. } = &self.nodes[index];
        let mut known = inputs.iter().filter_map(|input| self.value(*input)?.as_local());
        if known.any(|input| feeds_no_phi(recorder, input, *block)) {
            return false;
        }
        let mut candidates = recorder.block(*block).phis().filter(|phi| phi.ty == *ty);
        let matches = candidates.find_map(|phi| self.match_phi(recorder, index, phi.id));
        for (index, phi) in matches.unwrap_or_default() {
            self.nodes[index].value = Some(phi.into());
        }
        self.nodes[index].value.is_some()
    }

    /// A PHI fits if it has the node's inputs, where those that need PHIs themselves are in turn
    /// matched by existing ones. Gives all these matches.
    fn match_phi(
        &self,
        recorder: &Recorder<'_>,
        index: usize,
        phi: ValueId,
    ) -> Option<Vec<(usize, ValueId)>> {
        let (mut matches, mut assumed) = (vec![(index, phi)], FxHashMap::from_iter([(index, phi)]));
        let mut next = 0;
        while let Some(&(index, phi)) = matches.get(next) {
            next += 1;
            let is_here = recorder.block_of(phi) == Some(self.nodes[index].block);
            for (from, found) in
                recorder.inst(phi).filter(|phi| phi.is_phi() && is_here)?.incoming()
            {
                let input = self.nodes[*self.indices.get(&from)?].equals;
                let agrees = match (&self.nodes[input].value, assumed.entry(input)) {
                    (Some(wanted), _) => wanted == found,
                    (None, Entry::Occupied(wanted)) => found.as_local() == Some(*wanted.get()),
                    (None, Entry::Vacant(open)) => {
                        matches.push((input, *open.insert(found.as_local()?)));
                        true
                    }
                };
                agrees.then_some(())?;
            }
        }
        Some(matches)
    }
}
