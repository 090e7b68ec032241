//! What a module says outside its globals, read when it is asked for.

use crate::phrase::significant_tokens;
use crate::{Module, Name, NodeId, TokenKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statement<'a> {
    /// The string of a `module asm`, with its quotes.
    Assembly(&'a str),
    /// A named type, with the line that defines it.
    Type { name: Name, line: &'a str },
    /// A comdat, with the rule by which the linker picks one, such as `any`.
    Comdat { name: Name, selection: &'a str },
    /// Such as `!llvm.module.flags`.
    NamedMetadata { name: Name, nodes: Vec<NodeId> },
}

impl Module {
    /// In the order of the text. Each has to start a line, and is read to the end of that.
    pub fn statements(&self) -> impl Iterator<Item = Statement<'_>> {
        let (mut start, end) = (0, self.source.len());
        let bodies = self.definitions().map(|it| it.span.range()).chain(std::iter::once(end..end));
        let gaps = bodies.filter_map(move |body| {
            self.source.get(std::mem::replace(&mut start, body.end)..body.start)
        });
        gaps.flat_map(str::lines).map(str::trim).filter_map(statement)
    }
}

fn statement(line: &str) -> Option<Statement<'_>> {
    use TokenKind::{Comdat, Equals, Local, Metadata};
    if !matches!(line.as_bytes(), [b'%' | b'$' | b'm', ..] | [b'!', ..b'0' | b':'.., ..]) {
        return None;
    }
    let words: Vec<_> = significant_tokens(line).map(|it| (it.kind, &line[it.range()])).collect();
    let name = |spelling: &str| Name::from_spelling(spelling[1..].into());
    Some(match words[..] {
        [(_, "module"), (_, "asm"), (_, text), ..] => Statement::Assembly(text),
        [(Local, ty), (Equals, _), (_, "type"), ..] => Statement::Type { name: name(ty), line },
        [(Comdat, comdat), (Equals, _), _, (_, selection)] => {
            Statement::Comdat { name: name(comdat), selection }
        }
        [(Metadata, list), (Equals, _), ref members @ ..] => {
            let nodes = members.iter().filter_map(|(_, it)| NodeId::from_spelling(it)).collect();
            Statement::NamedMetadata { name: name(list), nodes }
        }
        _ => return None,
    })
}
