//! Paths as people type them, and as file managers and terminals copy them.

use std::path::PathBuf;

use super::Host;

/// Windows puts these invisible marks around a path that is copied from a file's properties.
const DIRECTION_MARKS: [char; 2] = ['\u{202A}', '\u{202C}'];

/// Without the spaces and the quotes around it. A backslash is never an escape.
pub(crate) fn typed_path(text: &str) -> PathBuf {
    let text = text.trim_matches(|c: char| c.is_whitespace() || DIRECTION_MARKS.contains(&c));
    // Unlike a double quote, an apostrophe may well start or end a name.
    let quoted = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    quoted.unwrap_or_else(|| text.trim_matches('"')).into()
}

/// The file, if a paste is nothing but its full path.
pub(crate) fn pasted_file(host: &dyn Host, text: &str) -> Option<PathBuf> {
    // Windows would take a C++ comment for the name of a machine, and call it.
    let path = (!text.trim().contains('\n') && !text.contains("//")).then(|| typed_path(text))?;
    (path.is_absolute() && host.is_file(&path)).then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::Native;

    #[test]
    fn what_copying_adds_is_taken_off() {
        let path = r"C:\Program Files\it's\a.ll";
        for (before, after) in [("", ""), ("\"", "\"\r\n"), (" '", "' "), ("\u{202A}", "")] {
            assert_eq!(typed_path(&format!("{before}{path}{after}")), PathBuf::from(path));
        }
        assert_eq!(typed_path("'90s.ll"), PathBuf::from("'90s.ll"));
    }

    #[test]
    fn only_a_whole_path_is_pasted_as_a_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let quoted = format!("\"{}\"\n", file.path().display());
        assert_eq!(pasted_file(&Native, &quoted).as_deref(), Some(file.path()));
        for text in ["Cargo.toml", "/* a */ define void @f()", &quoted.repeat(2)] {
            assert_eq!(pasted_file(&Native, text), None, "{text}");
        }
    }
}
