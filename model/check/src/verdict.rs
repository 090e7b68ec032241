//! What LLVM's own verifier said, as a finding.

use cfgscope_ir::{Module, Span};

use super::{Code, Finding};

/// `complaint` is what `opt` printed if it rejected the module's text on standard input.
pub fn verdict(module: &Module, llvm: &str, complaint: Option<&str>) -> Finding {
    let Some(complaint) = complaint else {
        return Finding::new(Code::LlvmAccepts, format!("{llvm} accepts the module."), "");
    };
    let place = complaint.lines().find_map(|line| parser_error(module.source(), line));
    let (span, said) = place.map_or((None, complaint.trim()), |(span, said)| (Some(span), said));
    let hint = match module.is_whole() {
        true => "",
        false => "LLVM reads only whole modules, and this may be a fragment.",
    };
    let message = format!("{llvm} rejects the module: {said}");
    Finding { span, ..Finding::new(Code::LlvmRejects, message, hint) }
}

/// Reads `opt: <stdin>:4:6: error: message`. Its columns count bytes.
fn parser_error<'a>(source: &str, line: &'a str) -> Option<(Span, &'a str)> {
    let (place, message) = line.split_once("<stdin>:")?.1.split_once(": error: ")?;
    let (row, column) = place.split_once(':')?;
    let [row, column] = [row, column].map(|it| it.parse::<usize>().ok()?.checked_sub(1));
    let row_start: usize = source.split_inclusive('\n').take(row?).map(str::len).sum();
    let start = source.floor_char_boundary(row_start.saturating_add(column?));
    Some((Span::new(start..start), message))
}
