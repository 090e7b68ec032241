//! The inferred types, as annotations on one function.

use cfgscope_annotations::{Annotations, Mark, Row, Subject, Table, Tone};
use cfgscope_ir::{Function, GlobalId, ValueId};

use super::facts::{Facts, Role};
use super::shape::Node;
use super::{Bytes, Inference, Mode, cache};

/// A pointer that a function has or uses.
#[derive(Clone, Copy)]
pub(super) enum Shown {
    Local(ValueId, Node),
    /// A global or a constant, with the first instruction that uses it.
    Outside(Option<ValueId>, Node),
}

impl Shown {
    pub(super) fn node(self) -> Node {
        let (Self::Local(_, node) | Self::Outside(_, node)) = self;
        node
    }

    pub(super) fn value(self) -> Option<ValueId> {
        match self {
            Self::Local(value, _) => Some(value),
            Self::Outside(user, _) => user,
        }
    }
}

/// How a pointer's type is shown.
#[derive(Clone)]
pub(super) enum Entry {
    Label(Mark),
    Row(Row),
}

pub(crate) fn annotate(function: &Function, mode: Mode, selection: Option<Subject>) -> Annotations {
    let (inference, here) = (cache::of_snapshot(function, mode), function.global().id);
    let mut annotations =
        inference.types(inference.shown(here).map(|it| inference.entry(it, here)));
    annotations
        .marks
        .extend(inference.casts(here).iter().map(|cast| inference.cast_mark(cast, here)));
    annotations.merge(inference.selected_evidence(selection, here));
    annotations
}

/// Marks only the pointers that the modes give different types.
pub(crate) fn differences(function: &Function, selection: Option<Subject>) -> Annotations {
    let here = function.global().id;
    let [dxil, flow] = [Mode::Dxil, Mode::Flow].map(|mode| cache::of_snapshot(function, mode));
    // The cache may have read the snapshot once for each mode, and numbered it in two ways.
    let pairs = dxil.shown(here).zip(flow.shown(here).map(Shown::node));
    let (mut marks, mut rows) = (Vec::new(), Vec::new());
    for (shown, node) in
        pairs.filter(|(shown, node)| dxil.type_of(shown.node()) != flow.type_of(*node))
    {
        let (by_dxil, by_flow) = (dxil.label(shown.node()), flow.label(node));
        if let Shown::Local(value, _) = shown {
            let explanations =
                (dxil.explain(shown.node(), Some(here)), flow.explain(node, Some(here)));
            let detail = format!("By DXIL's rules: {} By flow: {}", explanations.0, explanations.1);
            let label = format!("dxil {}, flow {}", dxil.type_of(shown.node()), flow.type_of(node));
            marks.push(Mark::new(value, Tone::Changed).label(label).detail(detail));
        }
        let row = Row::new([flow.name(node, Some(here)), by_dxil, by_flow]);
        rows.push(Row { subject: shown.value().map(Into::into), ..row });
    }
    let table = match rows.is_empty() {
        true => Table::new(
            "Where the modes differ",
            &[],
            [Row::new(["They agree on every pointer here."])],
        ),
        false => Table::new("Where the modes differ", &["pointer", "dxil", "flow"], rows),
    };
    let mut annotations = Annotations { marks, tables: vec![table], ..Annotations::default() };
    annotations.merge(flow.selected_evidence(selection, here));
    annotations
}

impl Inference {
    /// The function itself, its arguments and instructions, and the globals and constants that it uses.
    pub(super) fn shown(&self, function: GlobalId) -> impl Iterator<Item = Shown> {
        let (nodes, itself) = (&self.facts.globals[function.index()], Facts::global_node(function));
        let locals = nodes.locals.iter().map(|&(value, node)| Shown::Local(value, node));
        let mentions = nodes.mentions.iter().filter(move |(_, node)| *node != itself);
        let mentions = mentions.map(|&(user, node)| Shown::Outside(Some(user), node));
        std::iter::once(Shown::Outside(None, itself)).chain(locals).chain(mentions)
    }

    /// A label if the pointer is local, or else a row of a table.
    pub(super) fn entry(&self, shown: Shown, here: GlobalId) -> Entry {
        let node = shown.node();
        let has_conflict =
            self.bytes_within(node).iter().any(|(_, bytes)| *bytes == Bytes::Conflict);
        let tone = if has_conflict { Tone::Warning } else { Tone::Info };
        match shown {
            Shown::Local(value, _) => Entry::Label(
                Mark::new(value, tone)
                    .label(self.label(node))
                    .detail(self.explain(node, Some(here))),
            ),
            Shown::Outside(user, _) => {
                let (name, ty) = (self.name(node, Some(here)), self.type_of(node).to_string());
                let row = Row::new([name, ty, self.byte_notes(node)]);
                Entry::Row(Row { subject: user.map(Into::into), ..row.tone(tone) })
            }
        }
    }

    pub(super) fn types(&self, entries: impl Iterator<Item = Entry>) -> Annotations {
        let (mut marks, mut rows) = (Vec::new(), Vec::new());
        for entry in entries {
            match entry {
                Entry::Label(mark) => marks.push(mark),
                Entry::Row(row) => rows.push(row),
            }
        }
        let title = format!("Globals and signatures ({})", self.mode.name());
        let tables =
            (!rows.is_empty()).then(|| Table::new(title, &["name", "type", "why i8*"], rows));
        Annotations { marks, tables: tables.into_iter().collect(), ..Annotations::default() }
    }

    /// The evidence for the selected pointer, and for any global that the selection is or accesses.
    pub(super) fn selected_evidence(
        &self,
        selection: Option<Subject>,
        here: GlobalId,
    ) -> Annotations {
        let mut annotations = Annotations::default();
        let Some(Subject::Value(selected) | Subject::PhiEntry { phi: selected, .. }) = selection
        else {
            return annotations;
        };
        let mut nodes: Vec<Node> =
            self.shown(here).filter(|it| it.value() == Some(selected)).map(Shown::node).collect();
        let accesses = self.facts.accesses[self.facts.access_range(here)].iter();
        for pointer in accesses
            .filter(|access| access.site.inst == Some(selected))
            .map(|access| access.pointer)
        {
            if matches!(self.facts.role(pointer), Role::Global(_) | Role::Expression(_))
                && !nodes.contains(&pointer)
            {
                nodes.push(pointer);
            }
        }
        nodes.into_iter().for_each(|node| annotations.merge(self.evidence(node, here)));
        annotations
    }
}
