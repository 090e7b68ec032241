//! The tree that `within` makes of a function's funclet pads.

use std::ops::Range;

use cfgscope_ir::{Opcode, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::{Checker, Site};

pub(super) struct Nesting<'a> {
    /// Each pad, followed by those within it.
    pub preorder: Vec<Site<'a>>,
    /// Each pad and those within it, as a range of the preorder.
    extents: FxHashMap<ValueId, Range<usize>>,
}

impl<'a> Nesting<'a> {
    /// Fails with a pad that is nested in itself.
    pub(super) fn of(checker: &Checker<'a>) -> Result<Self, Site<'a>> {
        let mut children: FxHashMap<_, Vec<Site<'a>>> = FxHashMap::default();
        for pad in &checker.pads {
            children.entry(id(parent(checker, *pad))).or_default().push(*pad);
        }
        let mut stack = children.remove(&None).unwrap_or_default();
        let (mut preorder, mut extents) = (Vec::new(), FxHashMap::default());
        while let Some(pad) = stack.pop() {
            extents.insert(pad.inst.id, preorder.len()..preorder.len() + 1);
            preorder.push(pad);
            stack.extend(children.remove(&Some(pad.inst.id)).unwrap_or_default());
        }
        if let Some(stray) = checker.pads.iter().find(|pad| !extents.contains_key(&pad.inst.id)) {
            let mut seen = FxHashSet::default();
            let mut ancestors = std::iter::successors(Some(*stray), |pad| parent(checker, *pad));
            return Err(ancestors.find(|pad| !seen.insert(pad.inst.id)).unwrap_or(*stray));
        }
        for pad in preorder.iter().rev() {
            let end = extents[&pad.inst.id].end;
            if let Some(outer) = parent(checker, *pad).and_then(|it| extents.get_mut(&it.inst.id)) {
                outer.end = outer.end.max(end);
            }
        }
        Ok(Self { preorder, extents })
    }

    /// Whether `inner` is `outer`, or is nested in it. `None` is the function body.
    pub(super) fn encloses(&self, outer: Option<Site<'_>>, inner: Option<Site<'_>>) -> bool {
        let extent = |pad| self.extents.get(&id(pad)?);
        extent(outer).is_none_or(|outer| extent(inner).is_some_and(|it| outer.contains(&it.start)))
    }
}

/// `None` for a pad in the function body, as every landingpad is.
pub(super) fn parent<'a>(checker: &Checker<'a>, pad: Site<'_>) -> Option<Site<'a>> {
    checker.definition(pad.inst.operand(0).filter(|_| pad.inst.opcode != Opcode::LandingPad)?)
}

pub(super) fn id(pad: Option<Site<'_>>) -> Option<ValueId> {
    pad.map(|pad| pad.inst.id)
}
