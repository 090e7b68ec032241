//! Reads what Alive2 prints: a source function, `=>`, and a target, in a dialect of IR.

use std::borrow::Cow;

use crate::margin::Line;
use crate::patch::Side;
use crate::{Contents, Excerpt, Found, prose, syntax, versions};

const NOTE: &str = "Read as Alive2's printout: the source is compared with the target.";

/// Alive2 prints these intrinsics as instructions, with one type for all operands.
#[rustfmt::skip]
const INTRINSICS: [&str; 13] = [
    "smin", "smax", "umin", "umax", "sadd_sat", "uadd_sat", "ssub_sat", "usub_sat", "sshl_sat", "ushl_sat", "ctpop",
    "bswap", "bitreverse",
];
/// The last operand of these is a flag.
const FLAGGED_INTRINSICS: [&str; 3] = ["abs", "ctlz", "cttz"];

fn is_arrow(line: &str) -> bool {
    line.trim() == "=>"
}

/// Each transformation in a printout starts with one.
fn is_rule(line: &str) -> bool {
    line.trim().starts_with("--------")
}

/// The two sides, if there is an arrow with a function on each side of it.
pub(crate) fn read(lines: &[Line]) -> Option<Found> {
    let arrows = lines.iter().filter(|line| is_arrow(line.text)).count();
    if arrows == 0 {
        return None;
    }
    let side = |side| read_side(lines, side, arrows > 1);
    let contents = Contents::Pair { before: side(Side::Before)?, after: side(Side::After)? };
    Some(Found { contents, notes: vec![NOTE.into()] })
}

/// Among several transformations, only the name can tie a target to its source, so it is given the source's.
fn read_side(lines: &[Line], side: Side, renames: bool) -> Option<Excerpt> {
    let (mut current, mut source_name, mut has_target) = (Side::Before, None, false);
    let mut texts = Vec::with_capacity(lines.len());
    for line in lines {
        let name = syntax::defined_function(line.text);
        if is_arrow(line.text) {
            (current, has_target) = (Side::After, false);
        } else if is_rule(line.text) || (name.is_some() && has_target && renames) {
            (current, has_target) = (Side::Before, false);
        }
        let mut text = if current == side { translate(line.text) } else { String::new() };
        match (current, name, source_name) {
            (Side::Before, Some(_), _) => source_name = name,
            (Side::After, Some(name), Some(source)) if renames => {
                text = text.replacen(&format!("@{name}"), &format!("@{source}"), 1);
                has_target = true;
            }
            _ => {}
        }
        texts.push(text);
    }
    let lines: Vec<Line> =
        texts.iter().zip(lines).map(|(text, line)| Line { text, ..*line }).collect();
    texts.iter().find_map(|text| syntax::defined_function(text))?;
    Some(prose::excerpt(&lines, &versions::one_of_each(&lines, &prose::runs_of_ir(&lines), side)))
}

/// The line as LLVM would write it. What has no translation is left to the parser, which keeps or reports it.
fn translate(line: &str) -> String {
    if is_arrow(line) || is_rule(line) {
        return String::new();
    }
    let line = quote_numbers(line);
    let code = line.trim();
    let indent = &line[..line.len() - line.trim_start().len()];
    let (result, operation) = code.split_at(code.find(" = ").map_or(0, |at| at + 3));
    let label = code.strip_prefix('%').filter(|label| syntax::is_label(label));
    match label.map(String::from).or_else(|| translate_operation(operation)) {
        Some(translated) => [indent, result, &translated].concat(),
        None => line.into_owned(),
    }
}

/// What has no name is `%#3`, and the label of such a block is `#3:`.
fn quote_numbers(line: &str) -> Cow<'_, str> {
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    if let Some(label) = line.trim().strip_suffix(':')
        && label.strip_prefix('#').is_some_and(is_number)
    {
        return format!("\"{label}\":").into();
    }
    let Some((first, rest)) = line.split_once("%#") else { return line.into() };
    let quoted = rest.split("%#").map(|piece| {
        let (number, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
        format!("%\"#{number}\"{rest}")
    });
    (first.to_owned() + &quoted.collect::<String>()).into()
}

fn translate_operation(operation: &str) -> Option<String> {
    let (word, rest) = operation.split_once(' ')?;
    match word {
        "assume" if rest == "i1 0" => Some("unreachable".into()),
        "assume" if rest.starts_with("i1 ") => Some(format!("call void @llvm.assume({rest})")),
        "gep" => element_pointer(rest),
        "global" | "constant" => {
            let (size, alignment) = rest.split_once(" bytes")?;
            Some(format!("external {word} [{size} x i8]{alignment}"))
        }
        "alloca" => {
            let (size, alignment) = rest.strip_prefix("i64 ")?.split_once(", align ")?;
            Some(format!("alloca [{} x i8], align {alignment}", size.parse::<u64>().ok()?))
        }
        _ if INTRINSICS.contains(&word) || FLAGGED_INTRINSICS.contains(&word) => {
            let (ty, operands) = rest.split_once(' ').filter(|(ty, _)| ty.starts_with('i'))?;
            let last = if FLAGGED_INTRINSICS.contains(&word) { "i1" } else { ty };
            let (name, operands) =
                (word.replace('_', "."), operands.replace(", ", &format!(", {last} ")));
            Some(format!("call {ty} @llvm.{name}.{ty}({ty} {operands})"))
        }
        _ => None,
    }
}

/// Each index comes with its stride, as in `inbounds ptr %p, 8 x i64 %i, 1 x i64 4`. Nested arrays have such strides.
fn element_pointer(operands: &str) -> Option<String> {
    let (flags, rest) = operands.split_at(operands.find("ptr ")?);
    let mut parts = rest.split(", ");
    let base = parts.next()?;
    let (strides, indices): (Vec<&str>, Vec<&str>) =
        parts.map(|part| part.split_once(" x ")).collect::<Option<_>>()?;
    let strides: Vec<u64> = strides.iter().map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let mut arrays = String::new();
    for (stride, inner) in strides.iter().zip(strides.iter().skip(1).chain([&1])) {
        let length = stride.checked_div(*inner).filter(|length| length * inner == *stride)?;
        arrays += &format!("[{length} x ");
    }
    let ends = "]".repeat(strides.len());
    Some(format!("getelementptr {flags}{arrays}i8{ends}, {base}, {}", indices.join(", ")))
}
