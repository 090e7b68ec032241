//! Where in the programmer's source an instruction came from.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::phrase::last_item;
use crate::{AttachmentKind, Header, Inst, Metadata, Module, Node, NodeId, Opcode, Text};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SourceFile {
    /// Relative to the directory, unless it is absolute.
    pub name: Text,
    pub directory: Text,
}

/// A function of the source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subprogram {
    pub id: NodeId,
    /// As the programmer wrote it. Empty if the compiler made the function up.
    pub name: Text,
    /// The mangled name. Empty if it is the same, or if there are only line tables.
    pub linkage_name: Text,
    pub file: Option<SourceFile>,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SourceLocation {
    /// `None` if the module does not say, as when a paste leaves the node out.
    pub file: Option<SourceFile>,
    /// From 1. It is 0 for code that belongs to no one line.
    pub line: u32,
    /// From 1, or 0 if it is not known.
    pub column: u32,
    /// The function whose source this is in.
    pub subprogram: Option<Subprogram>,
}

impl Module {
    /// Where an instruction's own code was written, which may be in a function that was inlined.
    pub fn source_location(&self, inst: &Inst) -> Option<SourceLocation> {
        self.source_locations(inst).next()
    }

    /// The same, and then each call at which that was inlined, from the inside out.
    pub fn source_locations(&self, inst: &Inst) -> impl Iterator<Item = SourceLocation> {
        let mut seen = FxHashSet::default();
        let mut next = self.location_node(inst);
        std::iter::from_fn(move || {
            let location = next.take().filter(|node| node.is_location())?;
            let caller = location.field("inlinedAt");
            // Broken IR can be inlined in a circle.
            let caller = caller.filter(|it| it.as_reference().is_none_or(|id| seen.insert(id)));
            next = caller.and_then(|it| self.node_of(it)).cloned();
            let scope = location.field("scope");
            Some(SourceLocation {
                file: scope.and_then(|scope| self.file_of(self.node_of(scope)?)),
                line: number(&location, "line"),
                column: number(&location, "column"),
                subprogram: scope.and_then(|scope| self.subprogram_around(scope.as_reference()?)),
            })
        })
    }

    /// The function of the source from which a function was compiled.
    pub fn subprogram(&self, header: &Header) -> Option<Subprogram> {
        let attachment =
            header.attachments().find(|it| it.kind() == Some(AttachmentKind::Debug))?;
        self.subprogram_around(attachment.node_id()?)
    }

    fn location_node(&self, inst: &Inst) -> Option<Arc<Node>> {
        if inst.opcode == Opcode::DebugRecord {
            // Its location is its last operand.
            return self.node_spelled(last_item(inst.after_operands().strip_suffix(')')?).trim());
        }
        self.attached_node(inst.attachment(AttachmentKind::Debug)?)
    }

    fn file_of(&self, scope: &Node) -> Option<SourceFile> {
        let file = self.node_of(scope.field("file")?)?;
        Some(SourceFile { name: string(file, "filename"), directory: string(file, "directory") })
    }

    fn subprogram_around(&self, scope: NodeId) -> Option<Subprogram> {
        let id = self.outermost_scope(scope)?;
        let node = self.node(id)?;
        Some(Subprogram {
            id,
            name: string(node, "name"),
            linkage_name: string(node, "linkageName"),
            file: self.file_of(node),
            line: number(node, "line"),
        })
    }

    /// A long chain of `else if` nests as deeply, so each scope on the way keeps the answer.
    fn outermost_scope(&self, mut scope: NodeId) -> Option<NodeId> {
        let (mut visited, mut seen) = (Vec::new(), FxHashSet::default());
        let mut climb = || {
            loop {
                let known = &self.node_definition(scope)?.subprogram;
                if let Some(subprogram) = known.get() {
                    return *subprogram;
                }
                visited.push(known);
                let node = self.node(scope).filter(|_| seen.insert(scope))?;
                if node.kind == "DISubprogram" {
                    return Some(scope);
                }
                scope = node.field("scope")?.as_reference()?;
            }
        };
        let subprogram = climb();
        visited.into_iter().for_each(|known| _ = known.set(subprogram));
        subprogram
    }
}

/// LLVM leaves out a field that is 0.
fn number(node: &Node, field: &str) -> u32 {
    match node.field(field) {
        Some(&Metadata::Integer(number)) => number.try_into().unwrap_or(0),
        _ => 0,
    }
}

fn string(node: &Node, field: &str) -> Text {
    match node.field(field) {
        Some(Metadata::String(text)) => text.clone(),
        _ => Text::new(),
    }
}
