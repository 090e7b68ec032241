//! The body of a machine block.

use cfgscope_annotations::Tone;
use cfgscope_basics::count;
use cfgscope_diagram::measure::LINE_LIMIT;
use cfgscope_diagram::{Chip, Ink, Line, Text};
use cfgscope_ir::{Metadata, Module, NodeId, demangle_short};
use cfgscope_machine::{Block, Fate, Inst};

/// A longer block shows only its changes and its ends, and no more lines than this.
const ROW_LIMIT: usize = 200;
const END_ROWS: usize = 12;
/// Broken metadata can be inlined in a circle.
const INLINING_LIMIT: usize = 100;

/// `earlier` is the block as it was, and what became of its instructions.
pub(super) fn of_block(
    block: &Block,
    earlier: Option<(&Block, &[Fate])>,
    module: Option<&Module>,
) -> Vec<Line> {
    let unchanged = Vec::from_iter((0..block.insts.len()).map(Fate::Kept));
    let (old, fates) = earlier.unwrap_or((block, &unchanged[..]));
    let more =
        |hidden| Line::new(Text::new(&format!("… {}", count(hidden, "more line")), Ink::Muted));
    let (mut lines, mut hidden, mut last_source) = (Vec::new(), 0, None);
    for (index, fate) in fates.iter().enumerate() {
        let is_end = index < END_ROWS || index + END_ROWS >= fates.len();
        let is_news = !matches!(fate, Fate::Kept(_)) && lines.len() < ROW_LIMIT;
        if fates.len() > ROW_LIMIT && !is_end && !is_news {
            hidden += 1;
            continue;
        }
        lines.extend((hidden > 0).then(|| more(std::mem::take(&mut hidden))));
        let (inst, tone, was) = match *fate {
            Fate::Kept(new) => (&block.insts[new], None, None),
            Fate::Added(new) => (&block.insts[new], Some(Tone::Added), None),
            Fate::Removed(position) => (&old.insts[position], Some(Tone::Removed), None),
            Fate::Changed { old: position, new } => {
                (&block.insts[new], Some(Tone::Changed), Some(&old.insts[position]))
            }
        };
        let mut line =
            Line { tone, source: Some(inst.text.as_str().into()), ..Line::new(styled(inst)) };
        line.detail = was.map(|was| format!("It was: {}", was.text).into());
        let source =
            inst.source.clone().or_else(|| source_line(module?, inst.location.as_deref()?));
        if source.is_some() && source != last_source {
            line.chips.extend(source.as_ref().map(|it| Chip::new(it, Ink::Muted)));
            last_source = source;
        }
        lines.push(line);
    }
    lines
}

fn styled(inst: &Inst) -> Text {
    let mut text = Text::default();
    for piece in inst.brief.split_inclusive(' ') {
        let word = piece.trim_end_matches([' ', ',']);
        let ink = match word.chars().next() {
            _ if word == inst.opcode => Ink::Keyword,
            _ if word.starts_with("%bb.") => Ink::Label,
            _ if word == "$noreg" => Ink::Muted,
            Some('%' | '$') => Ink::Value,
            Some('@' | '&') => Ink::Global,
            Some('0'..='9' | '-') => Ink::Literal,
            _ => Ink::Muted,
        };
        let plain = word.strip_prefix('@').and_then(|name| demangle_short(name.trim_matches('"')));
        text.push(plain.as_deref().unwrap_or(word), ink, None);
        text.push(&piece[word.len()..], Ink::Muted, None);
    }
    text.truncated(LINE_LIMIT)
}

/// A `.mir` file has no comments, so its lines come from the module's metadata.
fn source_line(module: &Module, location: &str) -> Option<String> {
    let first = module.node(NodeId::from_spelling(location)?);
    let callers = std::iter::successors(first, |node| module.node_of(node.field("inlinedAt")?));
    let outermost = callers.take(INLINING_LIMIT).last()?;
    let file = module.node_of(module.node_of(outermost.field("scope")?)?.field("file")?)?;
    match (file.field("filename")?, outermost.field("line")?) {
        (Metadata::String(path), Metadata::Integer(line @ 1..)) => {
            Some(format!("{}:{line}", path.rsplit(['/', '\\']).next()?))
        }
        _ => None,
    }
}
