//! The function's source as a card beside its graph, for an export that asks for it.

use std::sync::Arc;

use cfgscope_diagram::{Chip, Ink, Item, Line, Node, NodeKind, Text};
use cfgscope_ir::SourceFile;

use super::SourceMap;

const MAX_LINES: usize = 400;
const MAX_COLUMNS: usize = 120;
const TAB: usize = 4;

/// What a source file holds.
#[derive(Debug, PartialEq, Eq)]
pub struct SourceText {
    pub file: SourceFile,
    text: String,
    line_starts: Vec<usize>,
}

impl SourceText {
    pub fn new(file: SourceFile, text: &str) -> Arc<Self> {
        // As for clang, a lone carriage return ends a line too.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
        let line_starts = starts.filter(|start| *start < text.len()).collect();
        Arc::new(Self { file, text, line_starts })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// A line, counted from 1, with spaces for its tabs and cut after `limit` characters.
    pub fn line(&self, number: u32, limit: usize) -> Option<String> {
        let start = *self.line_starts.get((number as usize).checked_sub(1)?)?;
        let mut line: Vec<char> = Vec::new();
        for letter in self.text[start..].chars().take_while(|it| *it != '\n').take(limit + 1) {
            match letter {
                '\t' => line.resize((line.len() + 1).next_multiple_of(TAB), ' '),
                _ => line.push(letter),
            }
        }
        let cut = (line.len() > limit).then_some('…');
        Some(line.into_iter().take(limit).chain(cut).collect())
    }
}

/// Only the function's own lines, each with a bar in its funclet's colour.
pub(super) fn source_card(map: &SourceMap, source: &SourceText) -> Option<Node> {
    let (file, extent) = map.extent().filter(|(file, _)| file.file == source.file)?;
    let (mut lines, mut named) = (Vec::new(), Ink::Family(0));
    for number in extent.clone().take(MAX_LINES) {
        let Some(written) = source.line(number, MAX_COLUMNS) else { break };
        let holder = file.lines.get(&number).and_then(|code| code.holders.first());
        let (bar, ink) = holder.map_or((" ", Ink::Muted), |it| ("█", it.ink));
        let text = Text::new(&format!("{number:>4} "), Ink::Muted).with(bar, ink);
        let mut line = Line::new(text.with(" ", Ink::Plain).with(&written, Ink::Plain));
        if let Some(holder) = holder.filter(|it| std::mem::replace(&mut named, it.ink) != it.ink) {
            line.chips.push(Chip::new(&holder.label, holder.ink));
        }
        lines.push(line);
    }
    if extent.count() > MAX_LINES {
        lines.push(Line::new(Text::new("…", Ink::Muted)));
    }
    let title = cfgscope_analysis::file_name(&source.file);
    Some(Node { kind: NodeKind::Card, ..Node::new(Item::Node(0), title).with_lines(lines) })
}
