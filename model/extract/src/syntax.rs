//! Tells a line of IR from a line of anything else. Each test takes a line with no indentation.

/// Instructions that need not start with `%name =`.
const STATEMENTS: [&str; 16] = [
    "br",
    "ret",
    "switch",
    "indirectbr",
    "invoke",
    "callbr",
    "resume",
    "catchret",
    "cleanupret",
    "store",
    "call",
    "tail",
    "musttail",
    "notail",
    "fence",
    "unreachable",
];

pub(crate) fn is_blank_or_comment(line: &str) -> bool {
    line.is_empty() || line.starts_with(';')
}

/// Whether the line opens or closes a Markdown code block or a YAML document.
pub(crate) fn is_fence(line: &str) -> bool {
    let line = line.trim();
    line.starts_with("```") || line.starts_with("~~~") || line == "--- |"
}

/// Whether the line starts something that stands at the top level of a module.
pub(crate) fn starts_entity(line: &str) -> bool {
    let (word, rest) = first_word(line);
    match word {
        "define" | "declare" => {
            function_name(line).is_some() || rest.split_whitespace().count() <= 1
        }
        "target" => rest.starts_with("triple") || rest.starts_with("datalayout"),
        "source_filename" | "deplibs" => rest.starts_with('='),
        "attributes" => rest.starts_with('#'),
        "module" => rest.starts_with("asm"),
        "uselistorder" | "uselistorder_bb" => rest.contains('{'),
        _ => match (line.as_bytes().first(), assigned(line)) {
            // Assembly for Windows has `@feat.00 = 0`.
            (Some(b'@'), Some(value)) => {
                !line.starts_with("@feat.") || code(value).parse::<u64>().is_err()
            }
            (Some(b'!' | b'^'), Some(_)) => true,
            (Some(b'$'), Some(value)) => value.starts_with("comdat"),
            (Some(b'%'), Some(value)) => first_word(value).0 == "type",
            _ => false,
        },
    }
}

/// Whether the line is the head of a function with a body, even if `define` is misspelt.
pub(crate) fn starts_function(line: &str) -> bool {
    let is_head =
        || code(line).ends_with('{') && line.starts_with(|c: char| c.is_ascii_lowercase());
    (first_word(line).0 == "define" || is_head()) && function_name(line).is_some()
}

pub(crate) fn is_instruction(line: &str) -> bool {
    if line.starts_with('%') {
        let is_opcode = |value: &str| value.starts_with(|c: char| c.is_ascii_lowercase());
        return assigned(line)
            .is_some_and(|value| is_opcode(value) && first_word(value).0 != "type");
    }
    let (word, rest) = first_word(line);
    let operands = || {
        let rest = code(rest);
        let is_typed = rest
            .strip_prefix('i')
            .is_some_and(|width| width.starts_with(|c: char| c.is_ascii_digit()));
        mentions_value(rest)
            || is_typed
            || rest == "void"
            || (word == "unreachable" && rest.is_empty())
    };
    STATEMENTS.contains(&word) && operands()
}

pub(crate) fn is_label(line: &str) -> bool {
    let (name, rest) = split_name(line);
    !name.is_empty() && code(rest) == ":"
}

/// Whether the line names a value or a block, as in `%x` or `@f`.
pub(crate) fn mentions_value(line: &str) -> bool {
    let starts_word = |at: usize| !line[..at].ends_with(|c: char| c.is_alphanumeric() || c == '`');
    line.match_indices(['%', '@'])
        .any(|(at, _)| starts_word(at) && !split_name(&line[at + 1..]).0.is_empty())
}

/// The name in `… @name(`, as it is written.
pub(crate) fn function_name(line: &str) -> Option<&str> {
    let (name, rest) = split_name(line.split_once('@')?.1);
    (!name.is_empty() && rest.trim_start().starts_with('(')).then_some(name)
}

/// The name of the function that the line starts to define. The line may be indented.
pub(crate) fn defined_function(line: &str) -> Option<&str> {
    function_name(line.trim_start().strip_prefix("define ")?)
}

/// A name without its quotes and `\XX` escapes.
pub(crate) fn unquote(name: &str) -> String {
    let mut rest = name.trim_matches('"').as_bytes();
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let digit = |at: usize| rest.get(at).and_then(|&byte| char::from(byte).to_digit(16));
        let (byte, length) = match (rest, digit(1).zip(digit(2))) {
            ([], _) => return String::from_utf8_lossy(&bytes).into_owned(),
            ([b'\\', b'\\', ..], _) => (b'\\', 2),
            ([b'\\', ..], Some((high, low))) => ((high * 16 + low) as u8, 3),
            ([byte, ..], _) => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// How many more brackets the line opens than it closes.
pub(crate) fn bracket_balance(line: &str) -> isize {
    let unquoted = code(line).split('"').step_by(2).flat_map(str::bytes);
    unquoted
        .map(|byte| isize::from(b"{[(".contains(&byte)) - isize::from(b"}])".contains(&byte)))
        .sum()
}

/// The line less its comment and the space around it.
pub(crate) fn code(line: &str) -> &str {
    let mut in_string = false;
    let comment = line.bytes().position(|byte| {
        in_string ^= byte == b'"';
        byte == b';' && !in_string
    });
    line[..comment.unwrap_or(line.len())].trim()
}

/// What follows the `=` in `%name = …`, whatever the sigil.
fn assigned(line: &str) -> Option<&str> {
    let (name, rest) = split_name(line.get(1..)?);
    rest.trim_start().strip_prefix('=').filter(|_| !name.is_empty()).map(str::trim_start)
}

fn first_word(line: &str) -> (&str, &str) {
    let (word, rest) = split_name(line);
    (word, rest.trim_start())
}

pub(crate) fn split_name(text: &str) -> (&str, &str) {
    let length = match text.strip_prefix('"') {
        Some(quoted) => quoted.find('"').map_or(0, |end| end + 2),
        None => text
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"-$._\\".contains(byte))
            .count(),
    };
    text.split_at(length)
}
