//! A lesson's Markdown, read for the window and for a page. HTML in it stays text, and nothing that
//! it names is fetched.

mod escape;
mod html;
mod pieces;

use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};

pub(crate) use self::escape::as_markdown;
pub(crate) use self::html::{escaped, html};
pub(crate) use self::pieces::{code_in, pieces};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Block {
    pub kind: BlockKind,
    /// How many lists and quotations are around it.
    pub depth: usize,
    /// The bullet or number, if it starts an item of a list.
    pub marker: Option<String>,
    pub is_quoted: bool,
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum BlockKind {
    #[default]
    Paragraph,
    Heading,
    Code,
    Rule,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub text: String,
    pub is_code: bool,
    pub is_emphasised: bool,
    pub is_strong: bool,
}

impl Block {
    pub(crate) fn text(&self) -> String {
        self.spans.iter().map(|span| span.text.as_str()).collect()
    }
}

/// Narration, in which only `code` is marked up.
pub(crate) fn spans(text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    for piece in pieces(text) {
        let code = code_in(piece);
        let text = code.unwrap_or(piece).into();
        append(&mut spans, Span { text, is_code: code.is_some(), ..Span::default() });
    }
    spans
}

/// Spans that look alike become one, so that a name is never split.
fn append(spans: &mut Vec<Span>, span: Span) {
    let look = |it: &Span| (it.is_code, it.is_emphasised, it.is_strong);
    match spans.last_mut().filter(|last| look(last) == look(&span)) {
        Some(last) => last.text += &span.text,
        None => spans.push(span),
    }
}

pub(crate) fn blocks(markdown: &str) -> Vec<Block> {
    let mut reader = Reader::default();
    events(markdown, |_| false).for_each(|event| reader.read(event));
    reader.blocks
}

/// With a blank line between blocks.
pub(crate) fn plain_text(markdown: &str) -> String {
    Vec::from_iter(blocks(markdown).iter().map(Block::text)).join("\n\n")
}

/// The events, with HTML as text. An image, or a link that is not kept, is its words and then its address.
fn events(markdown: &str, keeps_link: fn(&str) -> bool) -> impl Iterator<Item = Event<'_>> {
    let mut endings = Vec::new();
    Parser::new(markdown).filter_map(move |event| {
        Some(match event {
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::SoftBreak => Event::Text(" ".into()),
            Event::Start(Tag::Link { ref dest_url, .. }) if keeps_link(dest_url) => {
                endings.push(Event::End(TagEnd::Link));
                event
            }
            // `vector<std::string>` has the shape of a link.
            Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. }) => {
                endings.push(Event::Text(">".into()));
                Event::Text("<".into())
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                endings.push(Event::Text(format!(" ({dest_url})").into()));
                return None;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => endings.pop()?,
            event => event,
        })
    })
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    /// Whether text goes on in the last block.
    is_open: bool,
    /// Each list's next number.
    lists: Vec<Option<u64>>,
    marker: Option<String>,
    quotes: usize,
    emphasis: usize,
    strength: usize,
}

impl Reader {
    fn read(&mut self, event: Event<'_>) {
        match event {
            Event::Text(text) => self.write(&text, false),
            Event::Code(code) => self.write(&code, true),
            Event::HardBreak => self.write("\n", false),
            Event::Start(Tag::Emphasis) => self.emphasis += 1,
            Event::End(TagEnd::Emphasis) => self.emphasis -= 1,
            Event::Start(Tag::Strong) => self.strength += 1,
            Event::End(TagEnd::Strong) => self.strength -= 1,
            Event::Start(Tag::Heading { .. }) => self.open(BlockKind::Heading),
            Event::Start(Tag::CodeBlock(_)) => self.open(BlockKind::Code),
            other => {
                self.arrange(other);
                self.is_open = false;
            }
        }
    }

    fn arrange(&mut self, event: Event<'_>) {
        match event {
            Event::Rule => self.open(BlockKind::Rule),
            Event::Start(Tag::BlockQuote(_)) => self.quotes += 1,
            Event::End(TagEnd::BlockQuote(_)) => self.quotes -= 1,
            Event::Start(Tag::List(first)) => self.lists.push(first),
            Event::End(TagEnd::List(_)) => _ = self.lists.pop(),
            Event::Start(Tag::Item) => {
                let number = self.lists.last_mut().and_then(Option::as_mut);
                let number = number.map(|next| std::mem::replace(next, *next + 1));
                self.marker = Some(number.map_or("•".into(), |number| format!("{number}.")));
            }
            Event::End(TagEnd::Item) if self.marker.is_some() => self.open(BlockKind::Paragraph),
            _ => {}
        }
    }

    fn open(&mut self, kind: BlockKind) {
        let (depth, marker) = (self.lists.len() + self.quotes, self.marker.take());
        self.blocks.push(Block {
            kind,
            depth,
            marker,
            is_quoted: self.quotes > 0,
            spans: Vec::new(),
        });
        self.is_open = true;
    }

    fn write(&mut self, text: &str, is_code: bool) {
        if !self.is_open {
            self.open(BlockKind::Paragraph);
        }
        let (is_emphasised, is_strong) = (self.emphasis > 0, self.strength > 0);
        if let Some(block) = self.blocks.last_mut() {
            append(&mut block.spans, Span { text: text.into(), is_code, is_emphasised, is_strong });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_lists_quotations_and_code_are_blocks() {
        let text =
            "# Title\n\nOne\nline.\n\n3. a\n   - b\n4. c\n\n> q\n\n```cpp\nint *p;\n  f();\n```";
        let found = blocks(text);
        let found = found.iter().map(|it| (it.kind, it.depth, it.marker.as_deref(), it.text()));
        let expected = [
            (BlockKind::Heading, 0, None, "Title"),
            (BlockKind::Paragraph, 0, None, "One line."),
            (BlockKind::Paragraph, 1, Some("3."), "a"),
            (BlockKind::Paragraph, 2, Some("•"), "b"),
            (BlockKind::Paragraph, 1, Some("4."), "c"),
            (BlockKind::Paragraph, 1, None, "q"),
            (BlockKind::Code, 0, None, "int *p;\n  f();\n"),
        ];
        assert_eq!(
            Vec::from_iter(found),
            expected.map(|(a, b, c, text)| (a, b, c, text.to_owned()))
        );
    }

    #[test]
    fn html_and_templates_stay_text_and_an_image_is_its_words() {
        for text in ["<script>a()</script>", "a <b>c</b>", "vector<int>", "vector<std::string>"] {
            assert_eq!(plain_text(text), text);
        }
        assert_eq!(plain_text("![A cat](cat.png), [b](c)"), "A cat (cat.png), b (c)");
    }
}
