//! What an instruction or a global says beyond its types and operands: flags, attributes, alignment
//! and attached metadata. Each is hashed as a set, since their order means nothing.

use cfgscope_ir::{Attachment, AttachmentKind, Attributes, Global, Header, Inst, Position};

use super::{Vocabulary, hash, unordered};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Decoration {
    /// Words such as `nsw` and `volatile`.
    pub flags: u64,
    /// The attributes of a call's result and arguments, and the kinds of metadata attached.
    attributes: u64,
    /// Function attributes, and what the metadata says.
    referenced: u64,
    /// Whether some of that is defined elsewhere, as in the dump of one function.
    is_incomplete: bool,
    /// Where it is left out, LLVM fills it in.
    alignment: Option<u64>,
}

impl Decoration {
    pub(super) fn of_instruction(inst: &Inst, vocabulary: &Vocabulary) -> Self {
        let module = vocabulary.module();
        let this = match inst.call() {
            Some(call) => {
                Self::of_attributes(call.argument_count, |at| module.site_attributes(inst, at))
            }
            None => Self {
                // A set would not tell a cmpxchg's two orderings apart.
                flags: hash((unordered(inst.qualifiers().map(hash)), inst.failure_ordering())),
                alignment: inst.alignment(),
                ..Self::default()
            },
        };
        inst.attachments().fold(this, |this, it| this.with_attachment(it, vocabulary))
    }

    pub(super) fn of_header(header: &Header, vocabulary: &Vocabulary) -> Self {
        let module = vocabulary.module();
        let this =
            Self::of_attributes(header.params.len(), |at| module.header_attributes(header, at));
        header.attachments().fold(this, |this, it| this.with_attachment(it, vocabulary))
    }

    pub(super) fn of_global(global: &Global, vocabulary: &Vocabulary) -> Self {
        if let Some(header) = global.header() {
            return Self::of_header(header, vocabulary);
        }
        let module = vocabulary.module();
        let flags = unordered(module.qualifiers(global).map(hash));
        let this = Self { flags, alignment: module.alignment(global), ..Self::default() };
        module.attachments(global).fold(this, |this, it| this.with_attachment(it, vocabulary))
    }

    fn of_attributes<'a>(parameters: usize, at: impl Fn(Position) -> Attributes<'a>) -> Self {
        let positions = (0..parameters).map(Position::Parameter).chain([Position::Result]);
        let placed = |position| at(position).qualifiers().map(move |it| hash((position, it)));
        let function = at(Position::Function);
        Self {
            attributes: unordered(positions.flat_map(placed)),
            referenced: unordered(function.qualifiers().map(hash)),
            is_incomplete: !function.is_complete(),
            ..Self::default()
        }
    }

    fn with_attachment(mut self, attachment: Attachment<'_>, vocabulary: &Vocabulary) -> Self {
        use AttachmentKind::{AssignId, Debug, HeapAllocSite, Loop};
        let name = attachment.name;
        let is_debug = match attachment.kind() {
            Some(Loop) => vocabulary.only_locates(attachment),
            kind => matches!(kind, Some(Debug | AssignId | HeapAllocSite)),
        };
        if !is_debug {
            self.attributes = self.attributes.wrapping_add(hash(name));
            match vocabulary.attached(attachment) {
                Some(contents) => {
                    self.referenced = self.referenced.wrapping_add(hash((name, contents)))
                }
                None => self.is_incomplete = true,
            }
        }
        self
    }

    /// Whether nothing is known to differ, flags aside.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        self.attributes == other.attributes
            && (self.is_incomplete || other.is_incomplete || self.referenced == other.referenced)
            && self.alignment.zip(other.alignment).is_none_or(|(own, other)| own == other)
    }
}
