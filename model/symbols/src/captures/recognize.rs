//! Finds block literals: packed structs with a block's header, whose invoke field gets a function.

use std::sync::Arc;

use cfgscope_analysis::prose;
use cfgscope_ir::{
    Attribute, Detail, Function, GlobalKind, Inst, Module, Name, Opcode, Operand, Position, Type,
    Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::addresses::{Address, Addresses, Touch, calls};
use super::layout::Layouts;
use super::{Capture, CaptureKind, Field, Language, Literal, Use, activity};

/// How many enclosing blocks are searched for the variable that a nested block captures.
const MAX_BLOCK_NESTING: usize = 16;
/// How many reads of a field, and later writes of its variable, are listed.
const MAX_USES: usize = 100;

/// The blocks that a function makes, in order.
pub fn literals(function: &Function) -> Vec<Literal> {
    let mut literals = Recognizer::new(function).literals(MAX_BLOCK_NESTING);
    let mut by_invoke: FxHashMap<Name, Vec<usize>> = FxHashMap::default();
    for (position, literal) in literals.iter().enumerate() {
        by_invoke.entry(literal.invoke.clone()).or_default().push(position);
    }
    let module = function.module();
    for position in 0..literals.len() {
        let Some(sharing) = by_invoke.remove(&literals[position].invoke) else { continue };
        let Some(invoke) =
            module.global(&literals[position].invoke).and_then(|it| module.body(it.id))
        else {
            continue;
        };
        let recognizer = Recognizer::new(&invoke);
        sharing.into_iter().for_each(|position| recognizer.add_reads(&mut literals[position]));
    }
    literals
}

/// The literal whose body `function` is, with the reads in this snapshot of it.
pub(super) fn own_literal(function: &Function) -> Option<Literal> {
    let mut literal = enclosing_literal(function, MAX_BLOCK_NESTING)?;
    Recognizer::new(function).add_reads(&mut literal);
    Some(literal)
}

/// The function that makes the block whose body `function` is, if that block captures anything.
pub(super) fn maker(function: &Function) -> Option<Function> {
    let module = function.module();
    let candidates = module
        .definitions()
        .filter(|it| module.may_mention(it, function.name()) && activity(module, it) > 0);
    let mut bodies = candidates.filter_map(|global| module.body(global.id));
    bodies.find(|body| {
        Recognizer::new(body).literals(0).iter().any(|it| it.invoke == *function.name())
    })
}

fn enclosing_literal(function: &Function, depth: usize) -> Option<Literal> {
    let depth = depth.checked_sub(1)?;
    let literals = Recognizer::new(&maker(function)?).literals(depth);
    literals.into_iter().find(|literal| literal.invoke == *function.name())
}

fn language(fields: &[Field]) -> Option<Language> {
    let letter = |field: &Field| match field.ty {
        Type::Int(32) => 'i',
        _ if field.ty.is_pointer() => 'p',
        _ => '?',
    };
    let header: String = fields.iter().take(Language::C.header().len()).map(letter).collect();
    [("piipp", Language::C), ("iip", Language::OpenCl)]
        .into_iter()
        .find(|it| header.starts_with(it.0))
        .map(|it| it.1)
}

fn function_named(module: &Module, value: &Value) -> Option<Name> {
    let global = module.global(value.as_global()?)?;
    global.header().map(|_| global.name.clone())
}

/// The position of the field that holds the byte at `offset`.
fn field_at<T>(items: &[T], offset: u64, field: impl Fn(&T) -> &Field) -> Option<usize> {
    let position = items.partition_point(|item| field(item).offset <= offset).checked_sub(1)?;
    let found = field(&items[position]);
    (offset - found.offset < found.size).then_some(position)
}

struct Recognizer<'a> {
    function: &'a Function,
    module: &'a Arc<Module>,
    layouts: Layouts<'a>,
    addresses: Addresses<'a>,
    /// The literal whose body this function is, once that has been looked for.
    enclosing: Option<Option<Literal>>,
}

impl<'a> Recognizer<'a> {
    fn new(function: &'a Function) -> Self {
        let (module, mut layouts) = (function.module(), Layouts::new(function.module()));
        let addresses = Addresses::of(function, &mut layouts);
        Self { function, module, layouts, addresses, enclosing: None }
    }

    fn literals(mut self, depth: usize) -> Vec<Literal> {
        let (mut literals, mut seen) = (Vec::new(), FxHashSet::default());
        for (_, inst) in self.function.insts() {
            literals.extend(self.stack_literal(inst, depth));
            let globals = inst.operands.iter().filter_map(|operand| operand.value.as_global());
            literals.extend(
                globals
                    .filter(|name| seen.insert(*name))
                    .filter_map(|name| self.constant_literal(inst, name)),
            );
        }
        literals
    }

    fn constant_literal(&mut self, user: &Inst, name: &Name) -> Option<Literal> {
        let GlobalKind::Variable { initializer: Some(contents), .. } =
            &self.module.global(name)?.kind
        else {
            return None;
        };
        let header = self.layouts.fields(&contents.ty).to_vec();
        let is_bare_header = |language: &Language| language.header().len() == header.len();
        let language = language(&header)
            .filter(is_bare_header)
            .filter(|_| matches!(contents.ty, Type::Struct { .. }))?;
        let invoke = function_named(
            self.module,
            &contents.value.as_constant()?.operands.get(language.invoke_field())?.value,
        )?;
        let (name, size) = (format!("@{name}"), self.layouts.size(&contents.ty));
        Some(Literal {
            value: user.id,
            name,
            language,
            invoke,
            header,
            captures: Vec::new(),
            size,
            proposal: None,
        })
    }

    fn stack_literal(&mut self, alloca: &Inst, depth: usize) -> Option<Literal> {
        let (Opcode::Alloca, Detail::Element(ty)) = (alloca.opcode, &alloca.detail) else {
            return None;
        };
        let Type::Struct { packed: true, .. } = self.module.resolve(ty) else { return None };
        let fields = self.layouts.fields(ty);
        let language = language(&fields)?;
        // By field: the first write to it, or else its first use.
        let mut fills: Vec<Option<Touch<'a>>> = vec![None; fields.len()];
        for touch in self.addresses.touches(&alloca.id.into()) {
            if let Some(fill) =
                field_at(&fields, touch.offset, |field| field).map(|position| &mut fills[position])
                && fill.is_none_or(|earlier| touch.is_write && !earlier.is_write)
            {
                *fill = Some(*touch);
            }
        }
        let invoke =
            fills[language.invoke_field()].filter(|fill| fill.inst.opcode == Opcode::Store)?;
        let invoke = function_named(self.module, invoke.inst.operand(0)?)?;

        let is_padding =
            |field: &Field| matches!(&field.ty, Type::Array(_, byte) if **byte == Type::Int(8));
        let captured = fields.iter().zip(fills).skip(language.header().len());
        let captured = captured.filter(|(field, fill)| fill.is_some() || !is_padding(field));
        let captures: Vec<_> =
            captured.map(|(field, fill)| self.capture(field, fill, depth)).collect();
        let header = fields[..language.header().len()].to_vec();
        let (size, proposal) = (self.layouts.size(ty), self.layouts.proposal(&header, &captures));
        let name = self.function.show_local(alloca.id);
        Some(Literal { value: alloca.id, name, language, invoke, header, captures, size, proposal })
    }

    fn capture(&mut self, field: &Field, fill: Option<Touch<'a>>, depth: usize) -> Capture {
        let mut capture = Capture {
            field: field.clone(),
            kind: CaptureKind::Unknown,
            variable: None,
            source: None,
            fill: fill.map(|fill| self.shown(fill.inst)),
            reads: Vec::new(),
            later_writes: Vec::new(),
        };
        let Some((fill, (kind, source))) = fill.and_then(|fill| Some((fill, self.classify(fill)?)))
        else {
            return capture;
        };
        capture.kind = kind;
        if let Some(outer) = self.enclosing_capture(&source, depth) {
            (capture.variable, capture.source) =
                (outer.variable, Some(format!("outer field {}", outer.field.index)));
            // The address of a `__block` variable is passed on like any other pointer.
            capture.kind = if outer.kind == CaptureKind::ByReference { outer.kind } else { kind };
            return capture;
        }
        capture.variable = self.variable(&source.base);
        let base = self.function.show_value(&source.base, &Type::Ptr(0));
        let is_part = capture.variable.is_none() && source.offset > 0;
        capture.source = Some(if is_part { format!("{base}+{}", source.offset) } else { base });
        if kind != CaptureKind::ByReference {
            let touches = self.addresses.touches(&source.base);
            let later =
                touches[touches.partition_point(|touch| touch.position <= fill.position)..].iter();
            let writes = later.take(MAX_USES).filter(|touch| touch.is_write);
            capture.later_writes = writes.map(|touch| self.shown(touch.inst)).collect();
        }
        capture
    }

    /// How a field is filled, and from what memory. `None` if that is unknown.
    fn classify(&self, fill: Touch<'a>) -> Option<(CaptureKind, Address)> {
        if fill.is_write && (calls(fill.inst, "llvm.memcpy") || calls(fill.inst, "llvm.memmove")) {
            return Some((
                CaptureKind::Copied,
                self.addresses.locate(&fill.inst.arguments().get(1)?.value),
            ));
        }
        let stored = fill
            .inst
            .operands
            .first()
            .filter(|_| fill.is_write && fill.inst.opcode == Opcode::Store)?;
        let address = self.addresses.locate(&stored.value);
        // A `bool` or a vector of three is converted on its way from the load to the store.
        let is_conversion = |it: &Inst| {
            it.opcode.is_cast() || matches!(it.opcode, Opcode::ICmp | Opcode::ShuffleVector)
        };
        let converted = |inst: &&'a Inst| {
            self.addresses.definition(inst.operand(0).filter(|_| is_conversion(inst))?)
        };
        let origin = std::iter::successors(self.addresses.definition(&address.base), converted)
            .take(4)
            .last()?;
        match origin.opcode {
            _ if address.offset != 0 => None,
            Opcode::Alloca if stored.ty.is_pointer() => Some((CaptureKind::ByReference, address)),
            Opcode::Load => {
                let kind = if stored.ty.is_pointer() {
                    CaptureKind::PointerCopied
                } else {
                    CaptureKind::Copied
                };
                Some((kind, self.addresses.locate(origin.operand(0)?)))
            }
            _ => None,
        }
    }

    /// The capture of the enclosing block that lies at `address`.
    fn enclosing_capture(&mut self, address: &Address, depth: usize) -> Option<Capture> {
        self.own_pointer().filter(|own| *own == address.base)?;
        let outer = self
            .enclosing
            .get_or_insert_with(|| enclosing_literal(self.function, depth))
            .as_ref()?;
        Some(outer.captures[field_at(&outer.captures, address.offset, |it| &it.field)?].clone())
    }

    /// The argument by which an invoke function gets its literal. A returned struct's address may come first.
    fn own_pointer(&self) -> Option<Value> {
        let first = self.module.header_attributes(self.function.header(), Position::Parameter(0));
        let returns_struct = first.has(Attribute::StructRet);
        Some(self.function.params().get(usize::from(returns_struct))?.id.into())
    }

    fn add_reads(&self, literal: &mut Literal) {
        for touch in self.own_pointer().iter().flat_map(|own| self.addresses.touches(own)) {
            if let Some(position) = field_at(&literal.captures, touch.offset, |it| &it.field) {
                let reads = &mut literal.captures[position].reads;
                reads.extend((reads.len() < MAX_USES).then(|| self.shown(touch.inst)));
            }
        }
    }

    /// Clang adds suffixes such as `.addr` to a local's name, and puts the function's before a static's.
    fn variable(&self, storage: &Value) -> Option<String> {
        let name = match storage {
            // Only the address of a variable is named after it, and not always then.
            _ if self
                .addresses
                .definition(storage)
                .is_some_and(|it| it.opcode != Opcode::Alloca) =>
            {
                None
            }
            Value::Local(id) => self.function.value(*id).name.as_ref()?.as_str().split('.').next(),
            Value::Global(name) => name.as_str().rsplit('.').next(),
            _ => None,
        };
        name.filter(|name| !matches!(*name, "" | "agg" | "retval")).map(str::to_owned)
    }

    fn shown(&self, inst: &Inst) -> Use {
        let show = |operand: &Operand| self.function.show_value(&operand.value, &operand.ty);
        let action = match (inst.opcode, &inst.operands[..]) {
            (Opcode::Load, _) => format!("load {}", inst.ty),
            (Opcode::Store, [value, _]) if value.ty.is_pointer() => {
                format!("store {}", show(value))
            }
            (Opcode::Store, [value, _]) => format!("store {} {}", value.ty, show(value)),
            (_, [_, _, source, ..]) if calls(inst, "llvm.memcpy") => {
                format!("memcpy from {}", show(source))
            }
            (opcode, [callee, ..]) if inst.call().is_some() => {
                let callee = callee.value.as_global().map_or_else(|| show(callee), prose::global);
                format!("{} {callee}", opcode.word())
            }
            (opcode, _) => opcode.word().to_owned(),
        };
        let result = self.function.value(inst.id).name.as_ref().map(|name| format!("%{name} = "));
        Use {
            inst: inst.id,
            text: self.function.show_inst(inst),
            gist: result.unwrap_or_default() + &action,
        }
    }
}
