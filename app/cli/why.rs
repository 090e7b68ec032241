//! `cfgscope why`

use cfgscope_symbols::{ChainLink, SymbolGraph, SymbolId};
use serde_json::{Value, json};

use super::args::WhyArgs;
use super::opened::OpenedInput;
use super::{Failure, Format, Report, both_names, count, tell};
use crate::document::likeness;

/// How many names an error suggests.
const SUGGESTIONS: usize = 8;

pub(super) fn why(args: &WhyArgs, format: Format) -> Result<Report, Failure> {
    let opened = OpenedInput::open(&args.input)?;
    let status = opened.show_all_problems();
    let graph = opened.document.symbols();
    let mut symbols = graph.find(&args.symbol);
    match symbols.len() {
        0 => return Err(explain_absence(graph, opened.document.name(), &args.symbol).into()),
        1 => {}
        several => tell(
            "note",
            format!("`{}` fits {}. A raw name chooses one.", args.symbol, count(several, "symbol")),
        ),
    }
    symbols.sort_by_cached_key(|id| graph.why(*id).chain().is_empty());
    Ok(match format {
        Format::Json => {
            Report::json(&symbols.iter().map(|id| to_json(graph, *id)).collect(), status)
        }
        Format::Text => {
            let chains: Vec<String> =
                symbols.iter().map(|id| format!("{}\n", graph.why(*id))).collect();
            Report { text: chains.join("\n"), status }
        }
    })
}

fn explain_absence(graph: &SymbolGraph, file: &str, query: &str) -> String {
    let mut nearest: Vec<_> = graph.symbols().iter().collect();
    nearest.sort_by_cached_key(|symbol| std::cmp::Reverse(likeness(query, &symbol.name)));
    let mut message = format!("{file} has no symbol `{query}`");
    message += if nearest.is_empty() { "" } else { ". The nearest are:" };
    for symbol in nearest.iter().take(SUGGESTIONS) {
        let raw = symbol.name.raw();
        message += &format!(
            "\n    {}",
            both_names(&raw, Some(&*symbol.demangled).filter(|name| *name != raw))
        );
    }
    message
}

fn to_json(graph: &SymbolGraph, id: SymbolId) -> Value {
    let link = |link: &ChainLink| {
        json!({
            "name": link.symbol.name.raw(),
            "demangled": link.symbol.demangled,
            "kind": link.symbol.kind.name(),
            "via": link.via.map(|via| via.name()),
        })
    };
    let why = graph.why(id);
    json!({
        "name": graph[id].name.raw(),
        "demangled": graph[id].demangled,
        "alive": !why.chain().is_empty(),
        "chain": why.chain().iter().map(link).collect::<Value>(),
    })
}
