//! A case as a test for lit and FileCheck.
//!
//! Both find their directives anywhere in a file, even in a string constant. So a RUN line is made
//! of the caller's arguments alone, and all other text is spelled so that it holds no directive.

mod mend;
mod patterns;

use std::fmt;

use cfgscope_check::{Code, Severity};
use cfgscope_ir::{Function, TokenKind, tokens};
pub use mend::with_bundles;

use crate::Version;
use crate::tokens::Tokens;

/// What the directives of lit and FileCheck start or end with.
const DIRECTIVES: [&str; 8] =
    ["RUN", "CHECK", "COM", "XFAIL", "REQUIRES", "UNSUPPORTED", "ALLOW_RETRIES", "DEFINE"];

const COMMENT_WIDTH: usize = 96;

pub struct LitTest {
    pub module: Version,
    /// What goes wrong, in sentences.
    pub fault: String,
    pub expectation: Expectation,
}

/// What is run, and what is known of its right result.
pub enum Expectation {
    /// The fault is in the module itself.
    Finding(Code),
    /// `opt` with these arguments gives the functions of `right`, which come from `source`.
    Output { arguments: Vec<String>, right: Version, source: String, wrong: Option<Version> },
    /// `opt` with these arguments finishes, and does not give the `wrong` function.
    OtherOutput { arguments: Vec<String>, wrong: Option<Function> },
    /// This program, with its arguments, no longer finds the module interesting.
    Uninteresting(Vec<String>),
}

/// An argument that cannot stand on a RUN line.
#[derive(Debug, PartialEq, Eq)]
pub struct UnquotableArgument(String);

impl fmt::Display for UnquotableArgument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} cannot stand on a RUN line, as it holds a control character", self.0)
    }
}

impl std::error::Error for UnquotableArgument {}

/// The parts of a test that depend on its expectation.
struct Script {
    run: String,
    /// What the checks rest on, or why there are none.
    basis: String,
    checks: Vec<String>,
}

impl LitTest {
    pub fn text(&self) -> Result<String, UnquotableArgument> {
        let Script { run, basis, checks } = self.script()?;
        let checks: String = checks.iter().map(|check| format!("; {check}\n")).collect();
        let parts =
            [comment(&self.fault) + ";\n" + &comment(&basis), checks, inert(self.module.text())];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        Ok(format!("; RUN: {run}\n\n{}", parts.join("\n")))
    }

    fn script(&self) -> Result<Script, UnquotableArgument> {
        let piped = |arguments| Ok(format!("opt -S {} %s | FileCheck %s", command(arguments)?));
        Ok(match &self.expectation {
            Expectation::Finding(code) if code.severity() == Severity::Error => Script {
                run: "not opt -passes=verify -disable-output %s 2>&1 | FileCheck %s".into(),
                basis:
                    "The IR itself is invalid, so LLVM must reject it. How it words that is not \
                        known here."
                        .into(),
                checks: vec!["CHECK: {{error|LLVM ERROR}}".into()],
            },
            Expectation::Finding(code) => Script {
                run: format!("cfgscope check {}%s 2>&1 | FileCheck %s", check_flags(*code)),
                basis: "The right result is not known, as the fault is in this IR and no pass was \
                        named. This only checks that it is reported. For a test of the pass that \
                        made it, reduce that pass's input with --pipeline."
                    .into(),
                checks: vec![format!("CHECK: {}[{}]", code.severity().name(), code.name())],
            },
            Expectation::Output { arguments, right, source, wrong } => Script {
                run: piped(arguments)?,
                basis: format!("The checks are {source}."),
                checks: patterns::listing(right, wrong.as_ref()),
            },
            Expectation::OtherOutput { arguments, wrong: Some(wrong) } => Script {
                run: piped(arguments)?,
                basis: "The right result is not known, so the checks only rule out the wrong one. \
                        Once the fault is fixed, replace them with utils/update_test_checks.py."
                    .into(),
                checks: patterns::exclusion(wrong),
            },
            Expectation::OtherOutput { arguments, wrong: None } => Script {
                run: piped(arguments)?,
                basis: "The right result is not known, so this only checks that opt finishes with \
                        valid IR. Once the fault is fixed, add checks with \
                        utils/update_test_checks.py."
                    .into(),
                checks: patterns::survivors(&self.module),
            },
            Expectation::Uninteresting(arguments) => Script {
                run: format!("not {} %s", command(arguments)?),
                basis: "The right result is not known, as only that program can tell. The test \
                        passes once it no longer finds this module interesting."
                    .into(),
                checks: Vec::new(),
            },
        })
    }
}

fn check_flags(code: Code) -> &'static str {
    if crate::symptom::is_for_structurize(code) { "--pass structurize " } else { "" }
}

/// Arguments as lit's shell reads them.
fn command(arguments: &[String]) -> Result<String, UnquotableArgument> {
    let quote = |argument: &String| {
        let is_flag = |name: &str| name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
        // `-passes='a<b>'` is how LLVM's own tests spell it.
        let split =
            argument.find('=').filter(|at| argument.starts_with('-') && is_flag(&argument[..*at]));
        let (flag, value) = argument.split_at(split.map_or(0, |at| at + 1));
        let quoted = shlex::try_quote(value).ok().filter(|_| !value.contains(char::is_control));
        let quoted = quoted.ok_or_else(|| UnquotableArgument(argument.clone()))?;
        Ok(format!("{flag}{quoted}").replace('%', "%%"))
    };
    Ok(arguments.iter().map(quote).collect::<Result<Vec<_>, _>>()?.join(" "))
}

fn may_hold_directive(text: &str) -> bool {
    text.contains(':') && DIRECTIVES.iter().any(|directive| text.contains(directive))
}

/// Prose as comment lines.
fn comment(prose: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in
        prose.split(|it: char| it.is_whitespace() || it.is_control()).filter(|it| !it.is_empty())
    {
        let word = if may_hold_directive(word) { word.replace(':', "\\3A") } else { word.into() };
        // With this, lit would read no further, and would refuse anything after it on the line.
        let word = word.replace("END.", "END\\2E");
        match lines.last_mut().filter(|line| line.len() + word.len() < COMMENT_WIDTH) {
            Some(line) => line.extend([" ", &word]),
            None => lines.push(word),
        }
    }
    lines.iter().map(|line| format!("; {line}\n")).collect()
}

/// The same module, with no comment and with no directive in a string or a name.
fn inert(module: &str) -> String {
    let tokens = Tokens::of(&without_comments(module));
    tokens.respelled(|at| {
        let word =
            Some(tokens.word(at)).filter(|it| may_hold_directive(it) || it.contains("END."))?;
        let escaped = |text: &str| text.replace(':', "\\3A").replace("END.", "END\\2E");
        Some(match tokens.kind(at) {
            TokenKind::Label => {
                format!("\"{}\":", escaped(word[..word.len() - 1].trim_matches('"')))
            }
            _ if word.contains('"') => escaped(word),
            TokenKind::Local | TokenKind::Global | TokenKind::Comdat => {
                format!("{}\"{}\"", &word[..1], escaped(&word[1..]))
            }
            _ => escaped(word),
        })
    })
}

fn without_comments(text: &str) -> String {
    let (mut plain, mut copied) = (String::new(), 0);
    for comment in tokens(text).filter(|token| token.kind == TokenKind::Comment) {
        plain += text[copied..comment.start].trim_end_matches([' ', '\t']);
        let fills_line = plain.is_empty() || plain.ends_with('\n');
        copied = comment.end + usize::from(fills_line && text[comment.end..].starts_with('\n'));
    }
    plain + &text[copied..]
}
