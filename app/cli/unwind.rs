//! `cfgscope unwind` and `cfgscope tables`

use std::fmt::Write;

use cfgscope_analysis::{Personality, SourceLine, prose};
use cfgscope_annotations::Table;
use cfgscope_ir::{Function, demangle};
use cfgscope_unwind::{Action, Site, Thrown, Unwinder, Walk, tables};
use clap::Args;
use serde_json::{Value, json};

use super::args::InputArgs;
use super::opened::OpenedInput;
use super::{Failure, Format, Report, both_names, printable, tell};
use crate::host::map_in_parallel;

#[derive(Args)]
pub(super) struct UnwindArgs {
    #[command(flatten)]
    input: InputArgs,

    /// The block that throws, or BLOCK:N for its Nth instruction [default: every invoke]
    #[arg(long, value_name = "BLOCK")]
    from: Option<String>,

    /// The type that is thrown, such as `Timeout` or `const char *`, or its descriptor's symbol
    #[arg(long = "type", value_name = "T")]
    thrown: Option<String>,
}

pub(super) fn unwind(args: &UnwindArgs, format: Format) -> Result<Report, Failure> {
    let (functions, status) = OpenedInput::open(&args.input)?.read_functions()?;
    let thrown = args.thrown.as_ref().zip(functions.first());
    let thrown =
        thrown.map(|(name, function)| Thrown::named(function.module(), name)).transpose()?;
    let walks = map_in_parallel(&functions, |function| -> Result<Vec<Walk>, String> {
        let sites = match &args.from {
            Some(from) => Vec::from_iter(Site::named(function, from)?),
            None => Site::all(function),
        };
        let unwinder = (!sites.is_empty()).then(|| Unwinder::of(function));
        Ok(sites
            .into_iter()
            .filter_map(|it| Some(unwinder.as_ref()?.walk(it, thrown.as_ref())))
            .collect())
    });
    let found = functions.iter().zip(&walks).filter_map(|(function, walks)| {
        Some((function, walks.as_ref().ok().filter(|it| !it.is_empty())?))
    });
    let found = Vec::from_iter(found);
    match (&found[..], &args.from) {
        ([], Some(from)) => {
            let refusal = walks.iter().find_map(|it| it.as_ref().err().cloned());
            return Err(printable(&refusal.unwrap_or(format!("there is no block `{from}`"))).into());
        }
        ([], None) => tell("note", "There is no invoke, so every exception goes to a caller."),
        _ => {}
    }
    if format == Format::Json {
        let all =
            found.iter().flat_map(|(function, walks)| walks.iter().map(|it| to_json(function, it)));
        return Ok(Report::json(&all.collect(), status));
    }
    let texts = found.iter().map(|(function, walks)| {
        title(function)
            + &String::from_iter(walks.iter().map(|walk| in_words(function, walk, thrown.as_ref())))
    });
    Ok(Report { text: Vec::from_iter(texts).join("\n"), status })
}

pub(super) fn tables(args: &InputArgs, format: Format) -> Result<Report, Failure> {
    let (functions, status) = OpenedInput::open(args)?.read_functions()?;
    let all = functions.iter().zip(map_in_parallel(&functions, tables::of));
    let shown =
        Vec::from_iter(all.filter(|(_, tables)| !tables.is_empty() || functions.len() == 1));
    if shown.is_empty() {
        tell("note", "No function has tables for exceptions.");
    }
    if format == Format::Json {
        let table = |table: &Table| {
            let rows = Vec::from_iter(table.rows.iter().map(|row| &row.cells));
            json!({"title": table.title, "columns": table.columns, "rows": rows})
        };
        let function = |(function, tables): &(&Function, Vec<Table>)| {
            json!({
                "function": function.name().raw(),
                "personality": Personality::name(function).map(|it| it.raw()),
                "tables": tables.iter().map(table).collect::<Value>(),
            })
        };
        return Ok(Report::json(&shown.iter().map(function).collect(), status));
    }
    let texts = shown.iter().map(|(function, tables)| {
        let mut text = title(function);
        if tables.is_empty() {
            _ = writeln!(text, "  {}", printable(&tables::why_none(function)));
        }
        for Table { title, columns, rows } in tables {
            let rows =
                std::iter::once(columns.clone()).chain(rows.iter().map(|it| it.cells.clone()));
            _ = write!(text, "  {title}\n{}", aligned(rows));
        }
        text
    });
    Ok(Report { text: Vec::from_iter(texts).join("\n"), status })
}

fn title(function: &Function) -> String {
    both_names(&function.name().raw(), demangle(function.name().as_str()).as_deref()) + "\n"
}

/// Indented lines, with their cells in columns.
fn aligned(rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows = Vec::from_iter(rows.map(|row| Vec::from_iter(row.iter().map(|it| printable(it)))));
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[column] = widths[column].max(cell.chars().count());
    }
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).filter(|(_, width)| **width > 0);
        let cells =
            cells.map(|(cell, width)| cell.clone() + &" ".repeat(width + 2 - cell.chars().count()));
        format!("    {}\n", String::from_iter(cells).trim_end())
    };
    rows.iter().map(line).collect()
}

fn in_words(function: &Function, walk: &Walk, thrown: Option<&Thrown>) -> String {
    let line = SourceLine::of(function.module(), walk.site.inst(function));
    let state = walk.state.map(|state| format!("in state {}", tables::number(state)));
    let thrown = thrown.map(|it| format!("throwing `{}`", it.name));
    let place = [Some(walk.site.describe(function)), line.map(|it| it.to_string()), state, thrown];
    let mut text =
        format!("  From {}\n", printable(&Vec::from_iter(place.into_iter().flatten()).join(", ")));
    let row = |action: &Action| {
        let calls = action.calls.iter().map(|(name, is_certain)| match is_certain {
            true => name.clone(),
            false => format!("perhaps {name}"),
        });
        let detail = match (&action.resumes_at[..], &action.calls[..]) {
            ([], []) => String::new(),
            ([], _) => format!("calls {}", Vec::from_iter(calls).join(", ")),
            (blocks, _) => {
                format!("resumes at {}", prose::blocks(function, blocks.iter().copied()))
            }
        };
        let block = action.block.map(|it| function.show_block(it)).unwrap_or_default();
        let line = action.source.as_ref().map(ToString::to_string).unwrap_or_default();
        vec![action.verb().to_owned(), action.label.clone(), block, line, detail]
    };
    text += &aligned(walk.actions.iter().map(row));
    walk.notes.iter().for_each(|note| _ = writeln!(text, "    {}", printable(note)));
    text
}

fn to_json(function: &Function, walk: &Walk) -> Value {
    let name = |block| function.block(block).name.raw();
    let action = |action: &Action| {
        let calls =
            action.calls.iter().map(|(name, certain)| json!({"name": name, "certain": certain}));
        let source = action.source.as_ref();
        json!({
            "kind": action.word(),
            "block": action.block.map(name),
            "label": action.label,
            "certain": action.is_certain,
            "source": source.map(|it| json!({"file": it.file.name.as_str(), "line": it.line})),
            "calls": calls.collect::<Value>(),
            "resumes_at": Vec::from_iter(action.resumes_at.iter().copied().map(name)),
        })
    };
    json!({
        "function": function.name().raw(),
        "block": name(walk.site.block),
        "actions": walk.actions.iter().map(action).collect::<Value>(),
        "notes": walk.notes,
    })
}
