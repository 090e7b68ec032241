//! `cfgscope extract`

use std::path::PathBuf;
use std::sync::Arc;

use cfgscope_analysis::prose;
use cfgscope_check::{self as check, Code, Severity};
use cfgscope_extract::Fit;
use cfgscope_ir::Module;
use cfgscope_reduce::Extracted;
use clap::{Args, ValueHint};
use serde_json::json;

use super::args::InputArgs;
use super::opened::OpenedInput;
use super::reduce::Output;
use super::{Failure, Format, Report, Status, printable, tell};
use crate::document::LoadedModule;

pub(super) const EXAMPLES: &str = "\
Examples:
  cfgscope extract big.ll -f Pool::take -o take.ll
  cfgscope extract after-all.log -f main --dump 41 | opt -S -passes=gvn";

const WHOLE_LOG: &str = "A log made with `-print-module-scope` has all that a function needs.";

#[derive(Args)]
#[command(mut_arg("function", |it| it.required(true)))]
pub(super) struct ExtractArgs {
    #[command(flatten)]
    input: InputArgs,

    /// The file to write; `-` for standard output
    #[arg(long, short, value_name = "OUT", default_value = "-", value_hint = ValueHint::FilePath)]
    output: PathBuf,
}

pub(super) fn extract(args: &ExtractArgs, format: Format) -> Result<Report, Failure> {
    let output = Output::new(&args.output, vec![args.input.file.clone()])?;
    let opened = OpenedInput::open(&args.input)?;
    let body = opened.document.body(opened.function.ok_or("name a function with --function")?)?;
    if body.source.is_partial || body.function.global().is_fragment() {
        return Err(
            format!("the input shows only some blocks of that function. {WHOLE_LOG}").into()
        );
    }
    let extracted = cfgscope_reduce::extract(&standalone(&body.source), body.function.name());
    let status = warn_of_gaps(&extracted).max(opened.status);
    let text = extracted.version.text();
    output.write(text)?;
    let module = output.is_standard().then_some(text);
    Ok(match format {
        Format::Json => Report::json(&json!({ "module": module }), status),
        Format::Text => Report { text: module.unwrap_or_default().into(), status },
    })
}

pub(super) fn standalone(source: &LoadedModule) -> Arc<Module> {
    if source.fit == Some(Fit::Mixed) {
        let loss = "A function from a later dump than the globals is left without its attribute groups and metadata, as the log does not show them.";
        tell("warning", format!("{loss} {WHOLE_LOG}"));
    }
    source.standalone()
}

/// Says what the input lacked, and what `opt` will have against the result.
fn warn_of_gaps(Extracted { version, inferred, is_stripped }: &Extracted) -> Status {
    if !inferred.is_empty() {
        let names = printable(&prose::list(inferred.iter().map(prose::global)));
        tell(
            "warning",
            format!(
                "The input does not declare {names}, so that is done from the uses. {WHOLE_LOG}"
            ),
        );
    }
    if *is_stripped {
        tell(
            "warning",
            "Attribute groups and metadata that the input does not define are left out.",
        );
    }
    let mut findings = check::module(version.module());
    findings.extend(version.bodies().iter().flat_map(check::function));
    findings.retain(|it| it.severity == Severity::Error || it.code == Code::UndeclaredType);
    if let Some(first) = findings.first() {
        tell("error", format!("opt will reject the result. {}", printable(&first.message)));
    }
    Status::found_if(!findings.is_empty())
}
