//! Putting edited IR back into its file, so that only the edited bytes change.

mod splice;

use std::path::Path;

use self::splice::splice;
use crate::document::{Document, Kind};
use crate::host::file::{self, ReadError};
use crate::host::{Host, Language, encoding};

/// Why a file cannot take the edits. Each message follows its name.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Obstacle {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("it does not hold one module as text")]
    NoModule,
    #[error("it has changed on disk since it was read")]
    Changed,
    #[error("these edits cannot be made in it without touching what surrounds the IR")]
    Entangled,
}

/// The bytes of the file at `path` with `edited` as its IR. With an `expected` IR, the file must still have that.
pub(super) fn file_with_edits(
    host: &dyn Host,
    path: &Path,
    expected: Option<&str>,
    edited: &str,
) -> Result<Vec<u8>, Obstacle> {
    let bytes = host.read(path)?;
    if file::is_bitcode(&bytes) || Language::of(path).is_some() {
        return Err(Obstacle::NoModule);
    }
    with_edits(&path.display().to_string(), &bytes, expected, edited)
}

fn with_edits(
    name: &str,
    bytes: &[u8],
    expected: Option<&str>,
    edited: &str,
) -> Result<Vec<u8>, Obstacle> {
    let read = |text: String| Document::from_text(name.into(), text).ok();
    let ir_in = |text: String| read(text).map(|it| it.source().module.source().to_owned());
    // What was typed is read like any other text, which may drop some of it.
    let reads_as = |found: &str, typed: &str| {
        is_same_ir(found, typed) || is_same_ir(found, &ir_in(typed.into()).unwrap_or_default())
    };
    let text = encoding::decode(bytes.to_vec());
    let document = read(text.clone()).filter(|document| document.kind() == Kind::Module);
    let shown = document.as_ref().ok_or(Obstacle::NoModule)?.source().module.source();
    if expected.is_some_and(|expected| !reads_as(shown, expected)) {
        return Err(Obstacle::Changed);
    }
    let pieces = splice(&text, shown, edited).ok_or(Obstacle::Entangled)?;
    let result = encoding::assemble(bytes, &text, &pieces);
    let saved = ir_in(encoding::decode(result.clone())).unwrap_or_default();
    if reads_as(&saved, edited) { Ok(result) } else { Err(Obstacle::Entangled) }
}

/// Whether two texts differ only in blank lines, which may stand for prose.
pub(super) fn is_same_ir(a: &str, b: &str) -> bool {
    let has_ir = |line: &&str| !line.trim().is_empty();
    a.lines().filter(has_ir).eq(b.lines().filter(has_ir))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = "\
@s = constant [4 x i8] c\"caf\u{e9}\", align 1

define i32 @f(i32 %x) {
  %a = add i32 %x, 1
  %b = mul i32 %a, 2
  ret i32 %b
}
";

    fn saved(bytes: &[u8], edit: impl Fn(&str) -> String) -> Result<Vec<u8>, Obstacle> {
        let document = Document::from_text("a.ll".into(), encoding::decode(bytes.into())).unwrap();
        let shown = document.source().module.source();
        with_edits("a.ll", bytes, Some(shown), &edit(shown))
    }

    #[track_caller]
    fn check(before: &str, edit: impl Fn(&str) -> String, after: &str) {
        assert_eq!(String::from_utf8(saved(before.as_bytes(), edit).unwrap()).unwrap(), after);
    }

    fn latin1(text: &str) -> Vec<u8> {
        text.chars().map(|c| c as u8).collect()
    }

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}; 😀\n{text}").encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn saving_edits_gives_what_the_same_form_of_the_edited_module_would_be() {
        let wrappings: [fn(&str) -> String; 8] = [
            |ir| ir.into(),
            |ir| ir.trim_end().into(),
            |ir| format!("# Notes\n\nIt hangs:\n```llvm\n{ir}```\n\nAny idea?"),
            |ir| ir.lines().map(|it| format!("> {it}").trim_end().to_owned() + "\n").collect(),
            |ir| ir.lines().flat_map(|line| ["12:00:01 ", line, "\n"]).collect(),
            |ir| ir.replace("ret", "\x1b[1;32mret\x1b[0m"),
            |ir| ir.replace("@f(i32 ", "@f(i32\u{a0}"),
            |ir| ir.replace("caf", "\\\u{95}\\"),
        ];
        let encodings: [fn(&str) -> Vec<u8>; 5] = [
            |text| text.into(),
            |text| format!("\u{feff}{text}").into(),
            |text| latin1(&text.replace('\u{a0}', " ")),
            |text| utf16(text, u16::to_le_bytes),
            |text| utf16(text, u16::to_be_bytes),
        ];
        let edits = [
            ("align 1", "align 16"),
            ("@s", "@string"),
            ("%x", "%input"),
            ("  %b = mul i32 %a, 2\n", ""),
            ("  ret i32 %b", "  %c = sub i32 0, %b\n  ret i32 %c"),
            ("}\n", "}\ndeclare void @g()\n"),
            (" {\n", " {\nentry:\n"),
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..600 {
            let (wrap, encode) =
                (random.choice(wrappings).unwrap(), random.choice(encodings).unwrap());
            let end = random.choice(["\n", "\r\n", "\r"]).unwrap();
            let chosen = Vec::from_iter(edits.into_iter().filter(|_| random.bool()));
            let form = |ir: &str| encode(&wrap(ir).replace('\n', end));
            let edit = |ir: &str| {
                let ended = format!("{}\n", ir.trim_end());
                let edited = chosen.iter().fold(ended, |ir, (old, new)| ir.replace(old, new));
                if ir.ends_with('\n') { edited } else { edited.trim_end().into() }
            };
            let shown = |bytes: &[u8]| bytes.escape_ascii().to_string();
            let before = form(MODULE);
            let after = saved(&before, edit).unwrap_or_else(|_| panic!("{}", shown(&before)));
            assert_eq!(shown(&after), shown(&form(&edit(MODULE))));
        }
    }

    #[test]
    fn each_line_keeps_its_own_end_and_number() {
        check(
            "1: define void @f() {\r\n2:   call void @a()\n3:   ret void\r\n4: }\n",
            |ir| ir.replace("  call void @a()\n  ret void", "  ret i8 0"),
            "1: define void @f() {\r\n3:   ret i8 0\r\n4: }\n",
        );
    }

    #[test]
    fn the_blank_lines_that_stand_for_prose_may_be_typed_over() {
        let file = |ir: &str| format!("\nNotes.\n\n```\n{ir}```\nMore.\n");
        let (old, new) = ("define void @f() {\n  ret void\n}\n", "declare void @g()\n");
        check(&file(old), |_| new.into(), &file(new));
        check(&file(old), |ir| format!("{new}{ir}"), &file(&format!("{new}{old}")));
    }

    #[test]
    fn broken_ir_and_a_changed_last_line_end_are_saved_as_typed() {
        for typed in ["", "oops\n", "define void @f() {\n  ret", MODULE.trim_end()] {
            check(MODULE, |_| typed.into(), typed);
        }
    }

    #[test]
    fn a_file_that_cannot_take_the_edits_is_refused() {
        let patch = "+++ b/a.ll\n@@ -0,0 +1,3 @@\n+define void @f() {\n+  ret void\n+}\n";
        let longer = saved(patch.as_bytes(), |ir| ir.replace("{\n", "{\nentry:\n"));
        assert!(matches!(longer, Err(Obstacle::Entangled)));
        let changed = with_edits("a.ll", MODULE.as_bytes(), Some("declare void @g()\n"), "");
        assert!(matches!(changed, Err(Obstacle::Changed)));
    }
}
