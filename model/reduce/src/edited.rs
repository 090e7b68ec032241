//! Puts changed functions back in their module's text.

use cfgscope_ir::{Function, Module, Param, TokenKind, Type, print_module};
use rustc_hash::FxHashMap;

use crate::tokens::Tokens;

/// A changed function. Its header is text, so a new one is kept beside it.
pub(crate) struct Edited {
    function: Function,
    header: String,
}

#[derive(Default)]
pub(crate) struct SignatureChange {
    /// Parameters to go after the others.
    pub(crate) added: Vec<Param>,
    pub(crate) result: Option<Type>,
}

impl Edited {
    /// Its header lists the parameters by the names that they have now.
    pub(crate) fn new(function: Function, change: &SignatureChange) -> Self {
        let tokens = Tokens::of(&function.header().text);
        let name = tokens.all().find(|at| tokens.kind(*at) == TokenKind::Global);
        let open = name.unwrap_or_default() + 1;
        let mut list = Vec::new();
        for (index, run) in tokens.items(open).into_iter().enumerate() {
            list.push(
                match function.params().get(index).zip(function.header().params.get(index)) {
                    Some((param, written)) => {
                        let ty =
                            tokens.text(run.start..run.end - usize::from(written.name.is_some()));
                        format!("{ty} {}", function.show_local(param.id))
                    }
                    None => tokens.text(run).to_owned(),
                },
            );
        }
        list.extend(
            change.added.iter().map(|it| format!("{} {}", it.ty, function.show_local(it.id))),
        );
        // The words before the result's type may not suit another, so they go with it.
        let start = match &change.result {
            Some(result) => format!("define {result} {}", tokens.word(open - 1)),
            None => tokens.text(0..open).to_owned(),
        };
        let rest = tokens.text(tokens.after(open) - 1..tokens.all().end);
        Self { header: format!("{start}({}{rest}", list.join(", ")), function }
    }
}

/// The module's text, with the edited functions in place of the originals.
pub(crate) fn print(module: &Module, edits: Vec<Edited>) -> String {
    let is_new = |it: &&Edited| it.function.header().text != it.header;
    let headers =
        edits.iter().filter(is_new).map(|it| (it.function.name().clone(), it.header.clone()));
    let headers: FxHashMap<_, _> = headers.collect();
    let functions: Vec<_> = edits.into_iter().map(|it| it.function).collect();
    let mut text = print_module(module, &functions);
    if !headers.is_empty() {
        for global in Module::parse(&text).globals().iter().rev().filter(|it| !it.is_fragment()) {
            if let Some((old, new)) = global.header().zip(headers.get(&global.name)) {
                let start = global.span.range().start;
                text.replace_range(start..start + old.text.len(), new);
            }
        }
    }
    text
}
