//! `cfgscope outline`

use std::fmt::Write;

use cfgscope_analysis::{Handler, Handlers, PartKind, Parts};
use cfgscope_ir::Function;
use clap::Args;
use serde_json::{Value, json};

use super::args::InputArgs;
use super::opened::OpenedInput;
use super::{Failure, Format, Report, both_names, printable};
use crate::host::map_in_parallel;

/// About how many characters tell what a part does.
const DEEDS_LIMIT: usize = 48;

#[derive(Args)]
pub(super) struct OutlineArgs {
    #[command(flatten)]
    input: InputArgs,

    /// Go down to each block
    #[arg(long)]
    blocks: bool,
}

pub(super) fn outline(args: &OutlineArgs, format: Format) -> Result<Report, Failure> {
    let opened = OpenedInput::open(&args.input)?;
    let (functions, status) = opened.read_functions()?;
    let (document, ids) = (&opened.document, opened.document.selection(opened.function));
    if format == Format::Json {
        return Ok(Report::json(&map_in_parallel(&functions, to_json).into(), status));
    }
    let trees = map_in_parallel(&functions, |function| tree(function, args.blocks));
    let titled = ids.iter().map(|id| document.function(*id)).zip(trees).map(|(info, tree)| {
        format!("{}\n{tree}", both_names(&info.name.raw(), info.demangled.as_deref()))
    });
    Ok(Report { text: Vec::from_iter(titled).join("\n"), status })
}

/// A line for each part. Without `with_blocks`, one that holds only plain code is not gone into.
fn tree(function: &Function, with_blocks: bool) -> String {
    let parts = Parts::of(function);
    let is_plain = |part: usize| matches!(parts[part].kind, PartKind::Run | PartKind::Block);
    let mut holds_more = vec![with_blocks; parts.all().len()];
    for (index, part) in parts.all().iter().enumerate().rev() {
        let is_telling = !is_plain(index) && part.kind != PartKind::Cleanups;
        if let Some(parent) = part.parent.filter(|_| is_telling || holds_more[index]) {
            holds_more[parent] = true;
        }
    }
    let mut text = String::new();
    for (index, part) in parts.all().iter().enumerate() {
        let is_listed = match part.parent {
            Some(parent) => holds_more[parent],
            None => !holds_more[index],
        };
        if is_listed {
            let indent = "  ".repeat(part.depth.max(1));
            _ = writeln!(text, "{indent}{}", printable(&describe(function, &parts, index)));
        }
    }
    text
}

fn describe(function: &Function, parts: &Parts, part: usize) -> String {
    let (gist, head) = (parts.gist(parts.blocks(part)), function.show_block(parts[part].id.head));
    let size = match parts[part].kind {
        PartKind::Block => head,
        _ => format!("{} from {head}", gist.size()),
    };
    let title = match parts[part].kind {
        PartKind::Function => None,
        PartKind::Block => parts.catches(parts.blocks(part)).next().map(|it| it.label.as_str()),
        _ => parts.title(part),
    };
    let phrases = [title.map(Into::into), Some(size), Some(gist.deeds(DEEDS_LIMIT)), gist.place()];
    Vec::from_iter(phrases.into_iter().flatten().filter(|it| !it.is_empty())).join(" · ")
}

fn to_json(function: &Function) -> Value {
    let name = |block| function.block(block).name.raw();
    let funclet = |handler: &Handler| {
        let source = handler.source.as_ref();
        json!({
            "block": name(handler.block),
            "kind": handler.kind.word(),
            "label": handler.label,
            "parent": handler.parent.map(name),
            "source": source.map(|it| json!({"file": it.file.name.as_str(), "line": it.line})),
        })
    };
    let funclets: Value = Handlers::of(function).all().iter().map(funclet).collect();
    json!({"function": function.name().raw(), "funclets": funclets})
}
