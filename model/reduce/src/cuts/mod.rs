//! The ways to make a module smaller. Each finds its places, and makes its cut in any run of them.

mod decoration;
mod graph;
mod module;
mod values;

use std::ops::Range;

use cfgscope_ir::{Function, Inst};
pub(crate) use decoration::without_debug_info;

use crate::Version;
use crate::edited::print;
use crate::editor::Editor;

pub(crate) struct Cut {
    /// As in reports.
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    /// What it does, as a sentence.
    pub(crate) text: &'static str,
    pub(crate) scope: Scope,
    pub(crate) plan: fn(&Version) -> Plan,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// It keeps or drops items of the module whole, so no function needs checking afterwards.
    WholeItems,
    Parts,
    /// It need not make the module smaller.
    Spelling,
}

pub(crate) struct Plan {
    pub(crate) places: usize,
    /// The module's text with the cut made in these places.
    pub(crate) cut: Box<dyn Fn(Range<usize>) -> String>,
}

impl Plan {
    fn new<P: 'static>(places: Vec<P>, cut: impl Fn(&[P]) -> String + 'static) -> Self {
        Self { places: places.len(), cut: Box::new(move |range| cut(&places[range])) }
    }

    /// For a cut inside functions.
    fn in_bodies<P: Clone + 'static>(
        version: &Version,
        places_in: impl Fn(&Function) -> Vec<P>,
        edit: fn(&mut Editor<'_>, &[P]),
    ) -> Self {
        let mut places = Vec::new();
        for (index, function) in version.bodies().iter().enumerate() {
            places.extend(places_in(function).into_iter().map(|place| (index, place)));
        }
        let version = version.clone();
        Self::new(places, move |places| {
            let edits = places.chunk_by(|a, b| a.0 == b.0).map(|places| {
                let mut editor = Editor::new(&version.bodies()[places[0].0]);
                edit(&mut editor, &places.iter().map(|it| it.1.clone()).collect::<Vec<_>>());
                editor.finish()
            });
            print(version.module(), edits.collect())
        })
    }
}

/// The module's text without some instructions.
pub(crate) fn without_insts(version: &Version, is_deleted: impl Fn(&Inst) -> bool) -> String {
    let has_any = |function: &&Function| function.insts().any(|(_, inst)| is_deleted(inst));
    let edits = version.bodies().iter().filter(has_any).map(|function| {
        let mut editor = Editor::new(function);
        editor.delete(&is_deleted);
        editor.finish()
    });
    print(version.module(), edits.collect())
}

const fn cut(
    name: &'static str,
    title: &'static str,
    text: &'static str,
    plan: fn(&Version) -> Plan,
) -> Cut {
    Cut { name, title, text, scope: Scope::Parts, plan }
}

pub(crate) const FUNCTIONS: Cut = Cut {
    scope: Scope::WholeItems,
    ..cut(
        "functions",
        "Drop functions",
        "Functions go, with all that only they need.",
        module::functions,
    )
};

pub(crate) const NAMES: Cut = Cut {
    scope: Scope::Spelling,
    ..cut("names", "Name the values", "Numbers become names, so that they stay put.", |_| {
        Plan::new(Vec::<()>::new(), |_| String::new())
    })
};

const UNUSED: Cut = Cut {
    scope: Scope::WholeItems,
    ..cut("unused", "Drop what is unused", "What no function needs goes.", module::unused)
};

/// In the order in which they are tried: the one that takes most away first.
pub(crate) static ALL: [Cut; 22] = [
    FUNCTIONS,
    cut("debug-info", "Drop debug information", "Debug information goes.", decoration::debug_info),
    UNUSED,
    cut(
        "funclets",
        "Remove handlers",
        "Handlers and cleanups go whole, and the invokes that led to them become calls.",
        graph::funclets,
    ),
    cut("loops", "Skip loops", "Control goes straight to where a loop ends.", graph::loops),
    cut("blocks", "Remove blocks", "Blocks go, with all that only they lead to.", graph::blocks),
    cut("edges", "Remove edges", "Branches lose some of their ways.", graph::edges),
    cut("merge", "Merge blocks", "Blocks in a row become one.", graph::merge),
    cut(
        "instructions",
        "Delete instructions",
        "Instructions go, and zero stands in for their results.",
        values::instructions,
    ),
    cut("bypass", "Bypass blocks", "Edges lead past a block or a pad.", graph::bypass),
    cut(
        "dissolve",
        "Dissolve funclets",
        "The code of a handler or a cleanup runs in place of the invoke that led to it.",
        graph::dissolve,
    ),
    cut("endings", "End early", "Blocks end the function, and lead nowhere.", graph::endings),
    cut("forward", "Forward operands", "An operand stands in for a result.", values::forward),
    cut(
        "arguments",
        "Pass values in",
        "A new parameter stands in for a result.",
        values::arguments,
    ),
    cut(
        "results",
        "Return a value",
        "The function returns a value that it only passed on.",
        values::results,
    ),
    cut("operands", "Use constants", "Operands become zero.", values::operands),
    UNUSED,
    Cut {
        scope: Scope::WholeItems,
        ..cut("definitions", "Only declare", "Globals lose their definitions.", module::definitions)
    },
    cut(
        "attributes",
        "Drop attributes",
        "Attributes, flags and metadata go.",
        decoration::attributes,
    ),
    cut("parameters", "Drop parameters", "Unused parameters go.", module::parameters),
    cut(
        "metadata",
        "Drop metadata",
        "The module's lists of metadata get shorter.",
        decoration::lists,
    ),
    UNUSED,
];
