//! `cfgscope types`

use cfgscope_passes::pointers::{Mode, TypeRow, TypeTable};
use clap::Args;
use serde_json::{Value, json};

use super::args::{InputArgs, one_of};
use super::opened::OpenedInput;
use super::{Failure, Format, Report};

#[derive(Args)]
pub(super) struct TypesArgs {
    #[command(flatten)]
    input: InputArgs,

    /// The rules to infer by
    #[arg(long, default_value = "dxil", value_parser = one_of(Mode::ALL, Mode::name))]
    mode: Mode,
}

pub(super) fn types(args: &TypesArgs, format: Format) -> Result<Report, Failure> {
    let opened = OpenedInput::open(&args.input)?;
    let status = opened.show_all_problems();
    let table = TypeTable::of(&opened.document.source().module, args.mode);
    let rows: Vec<TypeRow> = match opened.function {
        None => table.rows().collect(),
        only => {
            opened.document.globals(only).into_iter().flat_map(|id| table.rows_of(id)).collect()
        }
    };
    Ok(match format {
        Format::Text => {
            Report { text: rows.iter().map(|row| format!("{row}\n")).collect(), status }
        }
        Format::Json => Report::json(&rows.iter().map(to_json).collect(), status),
    })
}

fn to_json(row: &TypeRow) -> Value {
    json!({
        "function": row.function().map(|name| name.raw()),
        "value": row.value(),
        "type": row.ty().to_string(),
        "bytes": row.bytes().map(|bytes| bytes.name()),
        "evidence": row.explanation(),
    })
}
