//! `cfgscope types`

use cfgscope_passes::pointers::{TypeRow, TypeTable};
use serde_json::{Value, json};

use super::args::TypesArgs;
use super::session::Session;
use super::{Failure, Format, Report};

pub(super) fn types(args: &TypesArgs, format: Format) -> Result<Report, Failure> {
    let session = Session::open(&args.input)?;
    let status = session.show_all_problems();
    let table = TypeTable::of(&session.document.source().module, args.mode);
    let rows: Vec<TypeRow> = match session.function {
        None => table.rows().collect(),
        only => {
            session.document.globals(only).into_iter().flat_map(|id| table.rows_of(id)).collect()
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
