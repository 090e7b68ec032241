//! A saved view in the fragment of a URL, which a browser sends to no server.
//!
//! The fragment is `view=` and then the view's file, compressed with zlib, in URL-safe Base64.

use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};

use super::Error;
use super::view::SavedView;

const KEY: &str = "view=";
/// Every browser takes this many characters in an address.
const MAX_PACKED: usize = 32_000;
const MAX_UNPACKED: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub(crate) enum LinkError {
    #[error(
        "This view is too large for a link, which holds 32,000 characters, from at most 1 MiB. Save the view, and hand out the file."
    )]
    DoesNotFit,
    #[error(
        "This link is larger than the limit of 32,000 characters, or 1 MiB once unpacked. Ask for the saved view instead."
    )]
    TooLarge,
    #[error(
        "This link is damaged, perhaps cut short on its way. Ask for it again, or for the saved view."
    )]
    Damaged,
}

pub(crate) fn fragment(view: &SavedView) -> Result<String, Error> {
    let text = view.to_text()?;
    let packed = (text.len() <= MAX_UNPACKED).then(|| pack(text.as_bytes()));
    let packed = packed.filter(|it| it.len() <= MAX_PACKED).ok_or(LinkError::DoesNotFit)?;
    Ok(format!("{KEY}{packed}"))
}

/// What there is to unpack, if the text is a link to a view.
pub(crate) fn packed_view(text: &str) -> Option<&str> {
    let text = Some(text.trim()).filter(|it| it.starts_with("http"))?;
    let (_, fragment) = text.split_once('#').filter(|(it, _)| !it.contains(char::is_whitespace))?;
    fragment.strip_prefix(KEY)
}

pub(crate) fn unpack(packed: &str) -> Result<SavedView, Error> {
    // Mail breaks long lines.
    let packed = String::from_iter(packed.split_whitespace());
    if packed.len() > MAX_PACKED {
        return Err(LinkError::TooLarge.into());
    }
    let compressed = URL_SAFE_NO_PAD.decode(packed).or(Err(LinkError::Damaged))?;
    let mut bytes = Vec::new();
    let mut reader = ZlibDecoder::new(&compressed[..]).take(MAX_UNPACKED as u64 + 1);
    reader.read_to_end(&mut bytes).or(Err(LinkError::Damaged))?;
    if bytes.len() > MAX_UNPACKED {
        return Err(LinkError::TooLarge.into());
    }
    let text = String::from_utf8(bytes).ok().filter(|text| !text.is_empty());
    SavedView::parse("The link", &text.ok_or(LinkError::Damaged)?)
}

fn pack(bytes: &[u8]) -> String {
    let mut compressed = Vec::new();
    // Memory cannot fail to be read.
    ZlibEncoder::new(bytes, Compression::best()).read_to_end(&mut compressed).ok();
    URL_SAFE_NO_PAD.encode(compressed)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Made with Python's zlib. Links that are out there must go on opening.
    const PACKED: &str = "eNoLy0wt1yhLLSrOzM-zUjDUUchLzE21UlBK1MvJUdJRSCvNSy4BSymlAbnFGfnlVgqeeQWlJToKmUVA0ZTUtMy8VIWy_MwUBYc0DU2Fai4FhaLUErAIV62SJgDw5x4_";

    fn view_of(ir: &str) -> SavedView {
        let text =
            format!(r#"View(version: 1, name: "a.ll", function: "f", show: Input, ir: "{ir}")"#);
        SavedView::parse("a.ron", &text).unwrap()
    }

    fn failure(packed: &str) -> LinkError {
        match unpack(packed) {
            Err(Error::Link(error)) => error,
            other => panic!("{packed} gave {other:?}"),
        }
    }

    #[test]
    fn a_link_gives_back_its_view_also_when_mail_has_wrapped_it() {
        let view = view_of("define void @f() {\n  ret void\n}");
        assert_eq!(unpack(PACKED).unwrap(), view);
        let link = format!(" https://example.org/a/#{}\r\n", fragment(&view).unwrap());
        let wrapped = format!("{}\r\n  {}", &link[..60], &link[60..]);
        assert_eq!(unpack(packed_view(&wrapped).unwrap()).unwrap(), view);
    }

    #[test]
    fn ir_that_mentions_a_link_is_not_one() {
        assert_eq!(packed_view("; https://example.org/#view=abc\ndeclare void @f()"), None);
        assert_eq!(packed_view("https://example.org/\ndeclare void @f() #view=abc"), None);
    }

    #[test]
    fn every_cut_and_every_changed_character_is_noticed() {
        for at in 0..PACKED.len() {
            assert!(matches!(failure(&PACKED[..at]), LinkError::Damaged));
            let mut changed = PACKED.to_owned();
            changed.replace_range(at..=at, if &PACKED[at..=at] == "A" { "g" } else { "A" });
            assert!(matches!(failure(&changed), LinkError::Damaged));
        }
    }

    #[test]
    fn a_link_is_bounded_before_and_after_unpacking() {
        assert!(matches!(failure(&"A".repeat(MAX_PACKED + 1)), LinkError::TooLarge));
        let dense = pack(&vec![b' '; 2 * MAX_UNPACKED]);
        assert!(dense.len() < MAX_PACKED && matches!(failure(&dense), LinkError::TooLarge));
    }

    #[test]
    fn no_link_is_made_that_would_not_open() {
        let mut random = fastrand::Rng::with_seed(1);
        let noise = String::from_iter((0..MAX_PACKED * 2).map(|_| random.alphanumeric()));
        for ir in [noise, " ".repeat(MAX_UNPACKED)] {
            assert!(matches!(fragment(&view_of(&ir)), Err(Error::Link(LinkError::DoesNotFit))));
        }
    }
}
