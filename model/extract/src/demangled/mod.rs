//! Puts quotes around the C++ names in IR that has been through a demangler, as in Compiler Explorer's pane.
//!
//! Nothing marks where such a name ends, so this goes by brackets and by the words that IR has after a name. Text is
//! changed only if it has a name that cannot be IR, such as `@Pool::take` or `@square(int)(`.

mod variants;

use std::ops::Range;

use self::variants::Variants;
use crate::clean::line_end;

/// It bounds the work on each name.
const MAX_NAME_LENGTH: usize = 1 << 16;
/// How many pairs of quotes a name may have. It bounds the work likewise.
const MAX_STRINGS: usize = 4;

/// The words that a function's name comes after.
const CALLERS: [&str; 5] = ["define", "declare", "call", "invoke", "callbr"];

/// What IR has after a name, and C++ does not have in one.
#[rustfmt::skip]
const ENDINGS: [&str; 15] = [
    " =", " !", " #", " to ", " {", " }", " ]", " >", " syncscope(", " unordered,", " monotonic,", " acquire,",
    " release,", " seq_cst,", " prefix ",
];

/// What C++ has after a parameter list, and IR does not have after its arguments.
const CONTINUATIONS: [&str; 11] = [
    "(",
    "::",
    ".",
    "[abi:",
    " const",
    " volatile",
    " &",
    " noexcept",
    " requires ",
    " [clone",
    " (.",
];

/// Those with a mark that would otherwise open or end something. Each comes before any that it starts with.
const OPERATORS: [&str; 11] = ["<=>", "<<", ">>", "->", "()", "\"\"", " \"\"", "<", ">", "%", ","];

/// Of a name with no brackets, one of these shows that it is C++. MSVC's variables start with their types.
const MARKS: [&str; 4] = ["::", "`", " for ", "[abi:"];
#[rustfmt::skip]
const TYPE_WORDS: [&str; 12] =
    ["bool", "char", "class", "double", "enum", "float", "int", "long", "short", "struct", "unsigned", "void"];

const EXTERN_C: &str = "extern \"C\"";

/// A demangled name, which may have its quotes already.
struct Name {
    /// In its line, after the sigil.
    range: Range<usize>,
    /// Whether no IR, however oddly laid out, could look like this.
    is_certain: bool,
}

/// The text with its names quoted and a note that says so, if it has demangled names.
pub(crate) fn quote(text: &str) -> Option<(String, String)> {
    if !has_demangled_name(text) {
        return None;
    }
    let (mut quoted, mut variants) = (String::with_capacity(text.len()), Variants::of(text));
    for line in text.split_inclusive('\n') {
        variants.pass(line);
        let mut done = 0;
        for Name { range, .. } in names(line) {
            let (before, name, after) =
                (&line[done..range.start], &line[range.clone()], &line[range.end..]);
            let is_escaped = after_quoted_name(&line[range.start..]).is_some();
            let name = name.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(name);
            let variant = if done == 0 { variants.number(before, name, after) } else { 1 };
            let number = if variant > 1 { format!(" #{variant}") } else { String::new() };
            let name = if is_escaped {
                name.into()
            } else {
                name.replace('\\', "\\5C").replace('"', "\\22")
            };
            quoted.extend([before, "\"", &name, &number, "\""]);
            done = range.end;
        }
        quoted += &line[done..];
    }
    let mut note =
        "Its names are demangled, and any that lacked quotes were given them.".to_owned();
    if variants.are_numbered {
        note += " Some symbols demangle alike, as a destructor's variants do, so later ones were numbered. \
            A use does not say which it means, and is shown as one of the first.";
    }
    (quoted != text).then_some((quoted, note))
}

/// Most text has none, so only the lines where a sigil is followed by something unusual are read.
fn has_demangled_name(text: &str) -> bool {
    let mut read = 0;
    memchr::memchr_iter(b'@', text.as_bytes()).any(|at| {
        if at < read {
            return false;
        }
        let name = &text[at + 1..];
        let rest = after_quoted_name(name).unwrap_or_else(|| after_identifier(name));
        if is_quoted_signature(&name[..name.len() - rest.len()]) {
            return true;
        }
        if rest.starts_with([',', ')', '\n']) || rest.starts_with(" =") {
            return false;
        }
        read = line_end(text, at);
        let rest = &text[text.len() - rest.len()..read];
        if rest.strip_prefix('(').is_some_and(|arguments| !arguments.contains('(')) {
            return false;
        }
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        names(&text[start..read]).iter().any(|name| name.is_certain)
    })
}

fn is_identifier(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$' | '-')
}

fn after_identifier(text: &str) -> &str {
    text.trim_start_matches(is_identifier)
}

/// What follows a name that is in quotes as IR wants them.
fn after_quoted_name(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('"')?;
    let (name, rest) = inside.split_at(memchr::memchr2(b'"', b'\n', inside.as_bytes())?);
    let rest = rest.strip_prefix('"')?;
    let is_ended = match name {
        "" => rest.starts_with(" = ") || rest.starts_with('('),
        _ => {
            rest.is_empty()
                || rest.starts_with(|c: char| c.is_whitespace() || ",;=(){}]>".contains(c))
        }
    };
    is_ended.then_some(rest)
}

/// Such as `"A::~A()"`. It needs no repair, but another symbol may demangle to the same.
fn is_quoted_signature(name: &str) -> bool {
    name.ends_with(")\"") && name.contains("::")
}

/// The length of a name with quotes of its own. MSVC's symbol for a string demangles to that string, or its start.
fn measure_string(text: &str) -> Option<usize> {
    let start = text.strip_prefix(['L', 'u', 'U']).unwrap_or(text);
    if !start.starts_with('"') || after_quoted_name(text).is_some() {
        return None;
    }
    let quotes = text.match_indices('"').filter(|(at, _)| !text[..*at].ends_with('\\'));
    quotes.skip(1).step_by(2).take(MAX_STRINGS).find_map(|(at, _)| {
        let rest = text[at + 1..].trim_start_matches("...");
        let is_end = rest.starts_with(['(', ',', ')', ']', '\n']) || ends_name("", rest);
        is_end.then_some(text.len() - rest.len())
    })
}

fn names(line: &str) -> Vec<Name> {
    let (mut names, mut at, mut depth) = (Vec::new(), 0, 0);
    // The depth of parentheses at which a function's name is due.
    let mut callee_depth = None;
    while let Some(first) = line[at..].chars().next() {
        let (before, rest) = (&line[..at], &line[at + first.len_utf8()..]);
        at += first.len_utf8();
        match first {
            ';' => break,
            '"' => at += rest.find('"').map_or(rest.len(), |length| length + 1),
            '(' => depth += 1,
            ')' => depth -= 1,
            '@' | '$' => {
                let is_callee = callee_depth.take_if(|due| *due == depth).is_some();
                if let Some(length) = measure_string(rest) {
                    let is_certain =
                        rest[..length].contains("\"\"") || rest[..length].contains(EXTERN_C);
                    names.push(Name { range: at..at + length, is_certain });
                    at += length;
                    continue;
                }
                if let Some(after) = after_quoted_name(rest) {
                    let range = at..line.len() - after.len();
                    at = range.end;
                    if line[range.clone()].ends_with(")\"") {
                        names.push(Name { range, is_certain: false });
                    }
                    continue;
                }
                let (length, reach) = measure(rest, is_callee);
                match length.filter(|length| is_cpp(&rest[..*length])) {
                    Some(length) => {
                        let is_value = before.ends_with("ptr ") && has_mark(&rest[..length]);
                        let is_certain = is_callee || is_value || rest[length..].starts_with(" = ");
                        names.push(Name { range: at..at + length, is_certain });
                        at += length;
                    }
                    // Going back over a long stretch for each sigil in it would take quadratic time.
                    None if rest[..reach].contains('$') => at += reach,
                    None => at = line.len() - after_identifier(rest).len(),
                }
            }
            _ if first == '%' || is_identifier(first) => {
                at = line.len() - after_identifier(rest).len();
                if CALLERS.contains(&&line[before.len()..at]) {
                    callee_depth = Some(depth);
                }
            }
            _ => {}
        }
    }
    names
}

fn is_cpp(name: &str) -> bool {
    let rest = after_identifier(name);
    let opens = |(at, _)| at == 0 || !name[..at].ends_with(' ');
    let has_type = || TYPE_WORDS.contains(&&name[..name.len() - rest.len()]);
    !rest.is_empty()
        && !name.starts_with([' ', '"'])
        && (name.match_indices(['(', '<']).any(opens) || has_mark(name) || has_type())
}

fn has_mark(name: &str) -> bool {
    MARKS.iter().any(|mark| name.contains(mark))
}

/// The length of the name that starts `text`, if it has an end, and how far the search for that went.
fn measure(text: &str, is_callee: bool) -> (Option<usize>, usize) {
    let (mut open, mut at, mut group) = (Vec::new(), 0, 0);
    while let Some(first) = text[at..].chars().next().filter(|it| *it != '\n') {
        let (before, rest) = text.split_at(at);
        let ends = first == ',' || first == ';' || (first == ' ' && ends_name(before, rest));
        // In `operator<int>`, the `<` was taken for the operator's.
        let closes =
            || matches!(first, ')' | ']' | '}') || (first == '>' && !before.contains("operator<"));
        if open.is_empty() && (ends || closes()) {
            break;
        }
        let is_in_arguments = is_callee && open.first() == Some(&'(');
        if (matches!(first, '%' | '@' | '"') && !is_in_arguments) || at > MAX_NAME_LENGTH {
            return (None, at);
        }
        at += first.len_utf8();
        match first {
            // IR's arguments come last, and no name has these in it.
            '%' | '@' | '"' => return (Some(group), group),
            '(' | '[' | '{' | '<' | '`' => {
                group = if open.is_empty() { before.len() } else { group };
                open.push(first);
            }
            '>' if !before.ends_with('-') => _ = open.pop_if(|it| *it == '<'),
            '\'' => _ = open.pop_if(|it| *it == '`'),
            ')' | ']' | '}' => {
                // A `<` that is still open was a comparison.
                while open.pop() == Some('<') {}
                let goes_on = CONTINUATIONS.iter().any(|it| text[at..].starts_with(it))
                    || text[..group].trim_end().ends_with("decltype");
                if is_callee && first == ')' && open.is_empty() && !goes_on {
                    return (Some(group), group);
                }
            }
            'e' if rest.starts_with(EXTERN_C) => at += EXTERN_C.len() - 1,
            'r' if text[..at]
                .strip_suffix("operator")
                .is_some_and(|it| !it.ends_with(is_identifier)) =>
            {
                at += OPERATORS
                    .iter()
                    .find(|it| text[at..].starts_with(*it))
                    .map_or(0, |it| it.len());
            }
            _ => {}
        }
    }
    ((!is_callee && open.is_empty()).then(|| text[..at].trim_end().len()), at)
}

fn ends_name(before: &str, rest: &str) -> bool {
    ENDINGS.iter().any(|ending| rest.starts_with(ending)) && !before.ends_with("thunk")
}
