//! Markdown and plain text as HTML.

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd, TextMergeStream, html};

use super::{events, pieces};

/// Headings start at the third level, under a page's own. Only a link to the web is kept.
pub(crate) fn html(markdown: &str) -> String {
    let is_web = |url: &str| url.starts_with("https://") || url.starts_with("http://");
    let lower = |level| HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6);
    let mut is_code = false;
    let events = TextMergeStream::new(events(markdown, is_web)).flat_map(|mut event| {
        match &mut event {
            Event::Text(text) if !is_code => return with_names(text),
            // Paragraphs keep their spaces, so no line break may follow the tag.
            Event::HardBreak => return vec![Event::InlineHtml("<br>".into())],
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => is_code = !is_code,
            Event::Start(Tag::Heading { level, .. }) | Event::End(TagEnd::Heading(level)) => {
                *level = lower(*level)
            }
            _ => {}
        }
        vec![event]
    });
    written(events)
}

/// Safe as the content of an element, but not of an attribute.
pub(crate) fn escaped(text: &str) -> String {
    written([Event::Text(text.into())].into_iter())
}

fn with_names<'a>(text: &str) -> Vec<Event<'a>> {
    let event = |piece: &str| match piece.as_bytes() {
        [b'%' | b'@', _, ..] => Event::Code(piece.to_owned().into()),
        _ => Event::Text(piece.to_owned().into()),
    };
    pieces(text).map(event).collect()
}

fn written<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let mut text = String::new();
    html::push_html(&mut text, events);
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_markdowns_own_tags_and_links_to_the_web_come_through() {
        let cases = [
            ("# A *b* %c", "<h3>A <em>b</em> <code>%c</code></h3>\n"),
            ("a <img src=x>", "<p>a &lt;img src=x&gt;</p>\n"),
            ("<script>a()</script>", "<p>&lt;script&gt;a()&lt;/script&gt;</p>\n"),
            ("![a](https://a.test/a.png)", "<p>a (https://a.test/a.png)</p>\n"),
            ("[a](javascript:b)", "<p>a (javascript:b)</p>\n"),
            ("[a](https://a.test)", "<p><a href=\"https://a.test\">a</a></p>\n"),
            ("```\n%a < 1\n```", "<pre><code>%a &lt; 1\n</code></pre>\n"),
        ];
        for (markdown, expected) in cases {
            assert_eq!(html(markdown), expected);
        }
    }
}
