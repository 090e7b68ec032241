//! Functions as FileCheck's patterns.

use cfgscope_ir::{Function, Name, TokenKind};

use super::{may_hold_directive, without_comments};
use crate::Version;
use crate::items::is_defined;
use crate::tokens::Tokens;

/// Checks for every line of every function. They are tightened where a line of the `wrong` output
/// would pass too.
pub(super) fn listing(right: &Version, wrong: Option<&Version>) -> Vec<String> {
    let wrong_lines: Vec<_> = wrong.iter().flat_map(|it| it.bodies()).flat_map(lines).collect();
    let mut checks = Vec::new();
    for function in right.bodies() {
        for (index, line) in lines(function).iter().enumerate() {
            let is_loose = wrong_lines.iter().any(|it| it != line && it.contains(line.as_str()));
            checks.push(match (index, is_label(line), pattern(line)) {
                (0, _, pattern) => format!("CHECK-LABEL: {pattern}"),
                (_, true, pattern) => format!("CHECK:       {{{{^}}}}{pattern}"),
                (.., pattern) if is_loose => {
                    format!("CHECK-NEXT:    {{{{^ *}}}}{pattern}{{{{$}}}}")
                }
                (.., pattern) => format!("CHECK-NEXT:    {pattern}"),
            });
        }
    }
    checks
}

/// A check that fails on just this function, with the variables and attribute groups that it names.
/// Any part of that alone may be in a right result too.
pub(super) fn exclusion(wrong: &Function) -> Vec<String> {
    const GAP: &str = "{{[[:space:]][[:print:][:space:]]*}}";
    let (module, lines) = (wrong.module(), lines(wrong));
    let tokens = Tokens::of(&lines.join("\n"));
    let names = |spelling: &str| tokens.all().any(|at| tokens.word(at) == spelling);
    let variables = module.globals().iter().filter(|it| it.header().is_none() && is_defined(it));
    let variables = variables.filter(|it| module.may_mention(wrong.global(), &it.name));
    let mut whole: String = variables.map(|it| pattern(module.text_of(it)) + GAP).collect();
    for line in lines.iter().map(String::as_str) {
        let (start, end) = match line.strip_suffix('{') {
            Some(header) => (header, "{{[{][[:space:]]+}}"),
            None if line == "}" => (line, ""),
            // A comment may follow.
            None if is_label(line) => (line, "{{.*[[:space:]]+}}"),
            None => (line, "{{[[:space:]]+}}"),
        };
        whole.extend([pattern(start).as_str(), end]);
    }
    for line in module.source().lines() {
        let group = line.strip_prefix("attributes ").and_then(|rest| rest.split(' ').next());
        if group.is_some_and(names) {
            whole.extend([GAP, &pattern(line)]);
        }
    }
    vec![format!("CHECK-NOT: {whole}")]
}

/// Checks for the functions that no pass may drop or rename.
pub(super) fn survivors(input: &Version) -> Vec<String> {
    let kept = input.module().definitions().filter(|it| !it.linkage.is_discardable());
    let names = kept.filter(|it| matches!(it.name, Name::Named(_)));
    let check =
        |name: &Name| format!("CHECK-DAG: define {{{{.*}}}}{}", pattern(&format!("@{name}(")));
    let checks: Vec<_> = names.map(|global| check(&global.name)).collect();
    if checks.is_empty() { vec!["CHECK: ModuleID".into()] } else { checks }
}

/// As it was written, without comments, indentation and empty lines.
fn lines(function: &Function) -> Vec<String> {
    let text = without_comments(&function.module().source()[function.global().span.range()]);
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(Into::into).collect()
}

fn is_label(line: &str) -> bool {
    line.ends_with(':')
}

/// Matches a line, whatever the numbers of its attribute groups and metadata.
fn pattern(line: &str) -> String {
    const NUMBER: char = '\0';
    let tokens = Tokens::of(&line.replace(NUMBER, ""));
    let marked = tokens.respelled(|at| {
        let may_move = matches!(tokens.kind(at), TokenKind::AttributeGroup | TokenKind::Metadata);
        let is_number = may_move && matches!(tokens.name(at), Name::Numbered(_));
        is_number.then(|| format!("{}{NUMBER}", &tokens.word(at)[..1]))
    });
    let (is_risky, mut pattern) = (may_hold_directive(line), String::new());
    let mut chars = marked.chars().peekable();
    while let Some(char) = chars.next() {
        // A pattern may follow, and the brace must not run into that.
        let runs_on = chars.peek().is_some_and(|next| !next.is_alphanumeric() && *next != ' ');
        match char {
            NUMBER => pattern += "{{[0-9]+}}",
            '{' if runs_on => pattern += "{{[{]}}",
            '[' if chars.peek() == Some(&'[') => pattern += "{{\\[}}",
            ':' if is_risky => pattern += "{{:}}",
            '.' if pattern.ends_with("END") => pattern += "{{[.]}}",
            _ => pattern.push(char),
        }
    }
    pattern
}
