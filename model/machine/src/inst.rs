//! The text of one instruction.

/// Words that say how a register is used, which matter little at a glance.
const QUIET_FLAGS: [&str; 5] = ["killed", "renamable", "dead", "internal", "debug-use"];

/// The opcodes, in capitals, after which the next block cannot run, and the starts of more.
const BARRIERS: [&str; 8] = ["B", "BA", "BR", "G_BR", "J", "TB", "T2B", "BRK"];
const BARRIER_STARTS: [&str; 12] = [
    "JMP",
    "TAILJMP",
    "TRAP",
    "UD2",
    "S_BRANCH",
    "S_ENDPGM",
    "S_SETPC",
    "PSEUDOBR",
    "PSEUDOTAIL",
    "G_BRINDIRECT",
    "G_BRJT",
    "UNREACHABLE",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inst {
    /// All but the debug location.
    pub text: String,
    /// Less the implicit operands, the register mask, the memory operands and the quiet flags.
    pub brief: String,
    pub opcode: String,
    /// Such as `server.cpp:63`, from a dump's comment. For inlined code, it is the line of the call.
    pub source: Option<String>,
    /// The metadata that gives its debug location, such as `!30`.
    pub location: Option<String>,
}

impl Inst {
    pub(crate) fn parse(line: &str) -> Self {
        let (code, comment) = split_outside_brackets(line, ";").unwrap_or((line, ""));
        let code = code.trim_end_matches([' ', '{']);
        let (code, memory) = split_outside_brackets(code, " :: ").unwrap_or((code, ""));
        let (code, location) = match code.rsplit_once(" debug-location ") {
            Some((code, location)) => (code.trim_end_matches(','), Some(location.to_owned())),
            None => (code, None),
        };
        let operation = split_outside_brackets(code, " = ").map_or(code, |(_, rest)| rest);
        // Flags, such as `frame-setup` and `nsw`, have no capitals.
        let is_opcode = |word: &&str| word.contains(|c: char| c.is_ascii_uppercase());
        Self {
            text: if memory.is_empty() { code.into() } else { format!("{code} :: {memory}") },
            brief: abridge(code),
            opcode: operation.split(' ').find(is_opcode).unwrap_or_default().into(),
            source: source_line(comment),
            location,
        }
    }

    /// The numbers of the blocks that it names.
    pub fn targets(&self) -> impl Iterator<Item = u32> {
        block_numbers(&self.brief)
    }

    /// Judged by the opcode's name, since only the target knows.
    pub(crate) fn is_barrier(&self) -> bool {
        let opcode = self.opcode.to_ascii_uppercase();
        opcode.contains("RET")
            || BARRIERS.contains(&opcode.as_str())
            || BARRIER_STARTS.iter().any(|start| opcode.starts_with(start))
    }
}

pub(crate) fn block_numbers(text: &str) -> impl Iterator<Item = u32> {
    text.split("%bb.").skip(1).filter_map(|rest| Some(leading_number(rest)?.0))
}

pub(crate) fn leading_number(text: &str) -> Option<(u32, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

/// Parts the text at the first separator that is in no string and no round brackets.
pub(crate) fn split_outside_brackets<'a>(
    text: &'a str,
    separator: &str,
) -> Option<(&'a str, &'a str)> {
    let (bytes, wanted) = (text.as_bytes(), separator.as_bytes());
    let (mut is_quoted, mut depth, mut at) = (false, 0_usize, 0);
    while at < bytes.len() {
        match bytes[at] {
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            byte if byte == wanted[0] && depth == 0 && bytes[at..].starts_with(wanted) => {
                return Some((&text[..at], &text[at + wanted.len()..]));
            }
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    None
}

fn abridge(code: &str) -> String {
    let (mut brief, mut rest) = (String::new(), code);
    while !rest.is_empty() {
        let (word, after) = split_outside_brackets(rest, " ").unwrap_or((rest, ""));
        rest = after;
        // These come after all the other operands.
        if matches!(word, "implicit" | "implicit-def" | "<regmask") || word.starts_with("csr_") {
            break;
        }
        if !word.is_empty() && !QUIET_FLAGS.contains(&word) {
            brief += word.split("(tied-def").next().unwrap_or(word);
            if word.contains("(tied-def") && word.ends_with(',') {
                brief.push(',');
            }
            brief.push(' ');
        }
    }
    brief.trim_end_matches([' ', ',']).into()
}

/// Reads `dir/a.h:14:3 @[ dir/a.cpp:30:5 ]`.
fn source_line(comment: &str) -> Option<String> {
    let place = comment.rsplit("@[").next()?.split(" line no:").next()?.trim_matches([' ', ']']);
    let mut parts = place.rsplit(['/', '\\']).next()?.split(':');
    let (file, line) = (parts.next()?, parts.next()?.parse::<u32>().ok()?);
    (line > 0).then(|| format!("{file}:{line}"))
}
