//! Compares what a module says outside its globals: its target, types, comdats, assembly and
//! named metadata.

use std::collections::BTreeMap;

use cfgscope_ir::{Metadata, Name, NodeId, Type};
use rustc_hash::FxHashSet;

use super::modules::{ModuleChange, ModuleChangeKind as Kind, abridged, contrast};
use super::{Vocabulary, hash, unordered};

/// The starts of the names of metadata, and of module flags, that only tell how it was compiled.
const DEBUG_METADATA: [&str; 4] = ["llvm.dbg.", "llvm.ident", "llvm.commandline", "llvm.debugify"];
const DEBUG_FLAGS: [&str; 5] = ["Dwarf", "DWARF", "Debug Info", "debug-info", "CodeView"];

struct Statement {
    /// `None` if it refers to something that the text leaves out.
    meaning: Option<u64>,
    text: String,
}

type Statements = BTreeMap<(Kind, Option<Name>), Statement>;

/// What only one side states is a change only if both are whole.
pub(super) fn changes(vocabularies: &[Vocabulary; 2], are_whole: bool) -> Vec<ModuleChange> {
    let [old, new] = vocabularies.each_ref().map(read);
    let modules = vocabularies.each_ref().map(Vocabulary::module);
    let is_bare = |side: usize, statements: &Statements| {
        statements.is_empty() && modules[side].globals().iter().all(|it| it.outline().is_some())
    };
    let minds_absence = are_whole && !is_bare(0, &old) && !is_bare(1, &new);
    // `opt` adds the target's layout to a module that states none.
    let implies_layout =
        !modules[0].triple().is_empty() && modules[0].triple() == modules[1].triple();
    let [old_types, new_types] = [&old, &new].map(|statements| {
        let types = statements.iter().filter(|((kind, _), _)| *kind == Kind::TypeChanged);
        types.map(|(_, it)| it.meaning).collect::<FxHashSet<_>>()
    });
    let keys = old.keys().chain(new.keys().filter(|key| !old.contains_key(*key)));
    let change = |key @ (kind, name): &(Kind, Option<Name>)| {
        let news = match (old.get(key), new.get(key)) {
            (Some(was), Some(is)) => {
                let is_renumbered = *kind == Kind::TypeChanged
                    && name.as_ref().is_some_and(is_counted)
                    && (new_types.contains(&was.meaning) || old_types.contains(&is.meaning));
                // A type that only holds a changed one is not listed again.
                let is_indirect = *kind == Kind::TypeChanged && was.text == is.text;
                (was.meaning? != is.meaning? && !is_renumbered && !is_indirect)
                    .then(|| format!("changed: {}", contrast(&was.text, &is.text)))?
            }
            // Types and comdats come and go with their users.
            _ if !minds_absence || matches!(kind, Kind::TypeChanged | Kind::ComdatChanged) => {
                return None;
            }
            _ if *kind == Kind::LayoutChanged && implies_layout => return None,
            (Some(was), None) => format!("was removed: `{}`", abridged(&was.text, 0)),
            (None, is) => format!("was added: `{}`", abridged(&is?.text, 0)),
        };
        let subject = match (kind, name) {
            (Kind::TripleChanged, _) => "target triple".to_owned(),
            (Kind::LayoutChanged, _) => "data layout".to_owned(),
            (Kind::TypeChanged, Some(name)) => format!("type %{name}"),
            (Kind::ComdatChanged, Some(name)) => format!("comdat ${name}"),
            (_, Some(name)) => format!("metadata !{name}"),
            (_, None) => "module's assembly".to_owned(),
        };
        let (message, needs_verdict) =
            (format!("The {subject} {news}."), *kind == Kind::AssemblyChanged);
        Some(ModuleChange { kind: *kind, name: name.clone(), message, needs_verdict })
    };
    keys.filter_map(change).collect()
}

/// As in `%0` and `%class.anon.3`.
fn is_counted(name: &Name) -> bool {
    let last = name.as_str().rsplit('.').next().unwrap_or_default();
    last == "anon" || last.bytes().all(|byte| byte.is_ascii_digit())
}

fn read(vocabulary: &Vocabulary) -> Statements {
    let module = vocabulary.module();
    let (mut statements, mut assembly) = (Statements::new(), Vec::new());
    let plain = |text: &str| Statement { meaning: Some(hash(text)), text: text.to_owned() };
    for written in module.statements() {
        use cfgscope_ir::Statement as Written;
        let (kind, name, statement) = match written {
            Written::Assembly(text) => {
                assembly.push(text);
                continue;
            }
            Written::Type { name, line } => {
                let meaning = Some(vocabulary.ty(&Type::Named(name.clone())));
                (Kind::TypeChanged, name, Statement { meaning, text: line.to_owned() })
            }
            Written::Comdat { name, selection } => (Kind::ComdatChanged, name, plain(selection)),
            Written::NamedMetadata { name, nodes } => {
                let is_debug = DEBUG_METADATA.iter().any(|it| name.as_str().starts_with(it));
                let Some(list) = (!is_debug).then(|| node_list(vocabulary, nodes)).flatten() else {
                    continue;
                };
                (Kind::MetadataChanged, name, list)
            }
        };
        statements.insert((kind, Some(name)), statement);
    }
    let lone = [
        (Kind::TripleChanged, module.triple()),
        (Kind::LayoutChanged, module.data_layout()),
        (Kind::AssemblyChanged, &assembly.join(" ")),
    ];
    let stated = lone.into_iter().filter(|(_, text)| !text.is_empty());
    statements.extend(stated.map(|(kind, text)| ((kind, None), plain(text))));
    statements
}

/// `None` if all of the nodes are about debug information.
fn node_list(vocabulary: &Vocabulary, mut nodes: Vec<NodeId>) -> Option<Statement> {
    let module = vocabulary.module();
    let is_debug_flag = |(_, member): &(_, Metadata)| match member {
        Metadata::String(key) => DEBUG_FLAGS.iter().any(|it| key.starts_with(it)),
        _ => false,
    };
    nodes.retain(|id| !module.node(*id).is_some_and(|node| node.members.iter().any(is_debug_flag)));
    let describe = |id| (module.node_text(id).unwrap_or_default(), vocabulary.node(id));
    let mut nodes: Vec<_> = nodes.into_iter().map(describe).collect();
    nodes.sort_unstable();
    let (texts, meanings): (Vec<_>, Vec<_>) = nodes.into_iter().unzip();
    let meaning = meanings.into_iter().collect::<Option<Vec<_>>>().map(unordered);
    (!texts.is_empty()).then(|| Statement { meaning, text: texts.join(", ") })
}
