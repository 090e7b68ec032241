//! Names in place of numbers and mangled symbols.

use cfgscope_analysis::{Cfg, Cycles, intrinsics, names};
use cfgscope_ir::{Block, Function, Inst, Name, Opcode, TokenKind, Type, ValueId, demangle_short};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Version;
use crate::edited::{Edited, SignatureChange, print};
use crate::tokens::Tokens;

/// What a number gets in front of it, to make it a name.
const VALUE_PREFIX: &str = "v";
const BLOCK_PREFIX: &str = "bb";

const MAX_SYMBOL_LENGTH: usize = 32;

/// With `%v5` for `%5`, so that no cut renumbers anything, and what is left can be found in the input.
pub(crate) fn without_numbers(version: &Version) -> String {
    renamed(version, |name, role| match (name, role) {
        (Name::Named(_), _) => None,
        (Name::Numbered(number), Role::Value(_)) => Some(format!("{VALUE_PREFIX}{number}")),
        (Name::Numbered(number), Role::Block(_)) => Some(format!("{BLOCK_PREFIX}{number}")),
    })
}

/// The module with names that say what things are, and then with only its locals so named. A name
/// can matter, as that of a library function does, so the question has to be asked of each.
pub fn readable_versions(version: &Version) -> [Version; 2] {
    let is_number = |name: &Name| {
        let digits = [VALUE_PREFIX, BLOCK_PREFIX].map(|it| name.as_str().strip_prefix(it));
        name.as_str().is_empty() || digits.into_iter().flatten().any(|it| it.parse::<u32>().is_ok())
    };
    let text = renamed(version, |name, (Role::Value(word) | Role::Block(word))| {
        is_number(name).then(|| word.to_owned())
    });
    let locals = Version::parse(&renumbered(&text));
    [Version::parse(&with_plain_symbols(&locals)), locals]
}

/// What something is, with a word for it.
#[derive(Clone, Copy)]
enum Role<'a> {
    Value(&'a str),
    Block(&'a str),
}

fn renamed(version: &Version, wish: impl Fn(&Name, Role<'_>) -> Option<String>) -> String {
    let rename = |original: &Function| {
        let parameters =
            original.params().iter().map(|it| (it.id, parameter_word(&it.ty).to_owned()));
        let results = original.insts().map(|(_, inst)| (inst.id, value_word(inst)));
        let named = |(id, word): (ValueId, _)| Some((id, original.value(id).name.as_ref()?, word));
        let values: Vec<_> = parameters.chain(results).filter_map(named).collect();
        let names = values.iter().map(|it| it.1).chain(original.blocks().map(|it| &it.name));
        let (mut taken, mut function) = (Taken::of(names), original.clone());
        let cfg = Cfg::of(original);
        let cycles = Cycles::of(&cfg);
        for block in original.blocks() {
            let wished = wish(&block.name, Role::Block(block_word(original, &cfg, &cycles, block)));
            // A `blockaddress` spells the name out.
            let is_free = !version.module().is_address_taken(original.name(), &block.name);
            let name = &mut function.block_mut(block.id).name;
            if let Some(wished) = wished.filter(|_| is_free) {
                *name = taken.claim(&wished);
            }
        }
        for (id, name, word) in values {
            if let Some(wished) = wish(name, Role::Value(&word)) {
                function.value_mut(id).name = Some(taken.claim(&wished));
            }
        }
        Edited::new(function, &SignatureChange::default())
    };
    print(version.module(), version.bodies().iter().map(rename).collect())
}

fn parameter_word(ty: &Type) -> &'static str {
    match ty {
        Type::Int(1) => "flag",
        _ if ty.is_pointer() => "p",
        _ => "x",
    }
}

fn value_word(inst: &Inst) -> String {
    // `smax` for `llvm.smax.i32`: the parts for its types have digits.
    let parts = intrinsics::name(inst).into_iter().flat_map(|name| name.split('.'));
    let parts: Vec<_> =
        parts.take_while(|it| !it.contains(|it: char| it.is_ascii_digit())).collect();
    if !parts.concat().is_empty() {
        return parts.join(".");
    }
    let word = match inst.opcode {
        Opcode::CatchPad | Opcode::CleanupPad | Opcode::LandingPad => "pad",
        Opcode::CatchSwitch => "switch",
        Opcode::Call | Opcode::Invoke | Opcode::CallBr => "call",
        Opcode::ICmp | Opcode::FCmp => "cmp",
        Opcode::Alloca => "slot",
        Opcode::GetElementPtr => "gep",
        Opcode::Unknown | Opcode::UnknownTerminator => "value",
        other => other.word(),
    };
    word.to_owned()
}

fn block_word(function: &Function, cfg: &Cfg, cycles: &Cycles, block: &Block) -> &'static str {
    let ending = |block: &Block| block.terminator().map(|inst| inst.opcode);
    let mut predecessors = cfg.predecessors(block.id).iter().map(|id| function.block(*id));
    match block.pad().map(|pad| pad.opcode) {
        _ if function.entry() == Some(block.id) => "entry",
        Some(Opcode::CatchSwitch) => "dispatch",
        Some(Opcode::CatchPad) => "catch",
        Some(Opcode::CleanupPad) => "cleanup",
        Some(_) => "lpad",
        None if cycles.all().iter().any(|cycle| cycle.header() == block.id) => "loop",
        None if ending(block) == Some(Opcode::Ret) => "exit",
        None if predecessors.any(|it| ending(it) == Some(Opcode::Invoke)) => "cont",
        None => "block",
    }
}

/// With the attribute groups and the metadata nodes numbered from 0, in the order of their definitions.
fn renumbered(text: &str) -> String {
    let (tokens, mut numbers) = (Tokens::of(text), FxHashMap::default());
    for kind in [TokenKind::AttributeGroup, TokenKind::Metadata] {
        let is_definition = |at: &usize| {
            (tokens.kind(*at), tokens.kind(at + 1)) == (kind, TokenKind::Equals)
                && matches!(tokens.name(*at), Name::Numbered(_))
        };
        numbers.extend(tokens.all().filter(is_definition).map(|at| tokens.word(at)).zip(0..));
    }
    tokens.respelled(|at| {
        let number: &usize = numbers.get(tokens.word(at))?;
        Some(format!("{}{number}", &tokens.word(at)[..1]))
    })
}

/// With `@Lock.dtor` for `@"??1Lock@@QEAA@XZ"`, and a name for each numbered global.
fn with_plain_symbols(version: &Version) -> String {
    let globals = version.module().globals();
    let mut taken = Taken::of(globals.iter().map(|global| &global.name));
    let mut new_names = FxHashMap::default();
    for global in globals {
        let demangled = demangle_short(global.name.as_str());
        if demangled.is_some() || global.name.as_str().is_empty() {
            let fallback = if global.header().is_some() { "function" } else { "global" };
            let plain = demangled.map(|it| plain_symbol(&it)).filter(|it| !it.is_empty());
            new_names.insert(&global.name, taken.claim(plain.as_deref().unwrap_or(fallback)));
        }
    }
    let tokens = Tokens::of(version.text());
    tokens.respelled(|at| {
        matches!(tokens.kind(at), TokenKind::Global | TokenKind::Comdat).then_some(())?;
        Some(format!("{}{}", &tokens.word(at)[..1], new_names.get(&tokens.name(at))?))
    })
}

fn plain_symbol(demangled: &str) -> String {
    let short = names::shorten(demangled, MAX_SYMBOL_LENGTH);
    let short = short.split_once('~').map_or(short.clone(), |(_, class)| format!("{class}.dtor"));
    let words = short.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    // Only an intrinsic's name may start with `llvm.`.
    let words = words.filter(|it| !it.is_empty()).skip_while(|it| *it == "llvm");
    words.collect::<Vec<_>>().join(".")
}

/// The names in use, and for each stem the last number that it got.
struct Taken {
    names: FxHashSet<Name>,
    counts: FxHashMap<String, usize>,
}

impl Taken {
    fn of<'a>(names: impl Iterator<Item = &'a Name>) -> Self {
        Self { names: names.cloned().collect(), counts: FxHashMap::default() }
    }

    fn claim(&mut self, stem: &str) -> Name {
        let count = self.counts.entry(stem.to_owned()).or_insert(1);
        let mut name = Name::named(stem);
        while !self.names.insert(name.clone()) {
            *count += 1;
            name = Name::named(&format!("{stem}{count}"));
        }
        name
    }
}
