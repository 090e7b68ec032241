//! What a call may do, going by its attributes.

use cfgscope_ir::{
    Access, AllocKind, Attribute, Flags, Header, Inst, MemoryEffects, MemoryLocation, Module, Name,
    Position,
};

use super::library::Library;
use super::premises::Premises;
use super::promise::Promise;

/// What is said of one value that crosses a call.
#[derive(Clone, Debug, Default)]
pub(super) struct Terms {
    /// By the call, and by the callee in the same module.
    pub own: Promise,
    /// By the callee in the other module too: a pass may have learned more about it.
    pub learned: Promise,
}

#[derive(Clone, Debug)]
pub(super) struct Effects {
    pub result: Terms,
    pub arguments: Vec<Terms>,
    /// Which arguments are pointers.
    pub is_pointer: Vec<bool>,
    /// What it may do to what its arguments point into.
    pub on_arguments: Access,
    /// What it may do to memory that has got out in some other way.
    pub elsewhere: Access,
    /// Which of those it is safe to have it do. LLVM may know of limits that are not modelled.
    pub trusted: Access,
    pub writes_nothing: bool,
    pub writes_only_arguments: bool,
    /// Whether it may use the caller's locals, which a `tail` call does not.
    pub reaches_locals: bool,
    pub never_throws: bool,
    pub never_returns: bool,
    pub will_return: bool,
    /// Whether the callee is defined with another calling convention.
    pub breaks_convention: bool,
    pub library: Option<Library>,
}

impl Effects {
    /// The call's own module comes first.
    pub(super) fn of(
        call: &Inst,
        callee: Option<&Name>,
        modules: [&Module; 2],
        premises: &Premises,
    ) -> Self {
        let own = modules[0];
        let headers = modules.map(|module| header(callee?, module));
        let stated = |side: usize, position| {
            headers[side].map(|header| modules[side].header_attributes(header, position))
        };
        let terms = |position| {
            let [here, there] = [0, 1].map(|side| stated(side, position).map(Promise::of));
            let own =
                Promise::of(own.site_attributes(call, position)).and(&here.unwrap_or_default());
            // A pass may have removed a parameter, and so moved the others.
            let is_alike = headers[1].is_some_and(|it| {
                position == Position::Result
                    || headers[0].is_none_or(|own| own.params.len() == it.params.len())
            });
            let learned = own.clone().and(&there.filter(|_| is_alike).unwrap_or_default());
            Terms { own, learned }
        };
        let attached = Promise::attached(call, own);
        let Terms { own: result, learned } = terms(Position::Result);
        let result = Terms { own: result.and(&attached), learned: learned.and(&attached) };
        let arguments = (0..call.arguments().len()).map(Position::Parameter).map(terms).collect();

        let site = own.site_attributes(call, Position::Function);
        let lists = [Some(site), stated(0, Position::Function), stated(1, Position::Function)];
        let lists = || lists.into_iter().flatten();
        let has = |attribute| lists().any(|list| list.has(attribute));
        let allocation: AllocKind = lists().map(|list| list.alloc_kind()).collect();
        let library = match allocation.is_empty() {
            true if premises.kernel.is_some() => {
                callee.and_then(|name| Library::on_gpu(name.as_str()))
            }
            true => callee.and_then(|name| Library::named(name.as_str())),
            false => Some(Library::Allocator(allocation)),
        };
        let by_name = match library {
            Some(Library::Reader) => {
                MemoryEffects::NONE.with(MemoryLocation::Arguments, Access::READ)
            }
            _ => MemoryEffects::ANY,
        };
        let memory = lists().map(|list| list.memory()).fold(by_name, MemoryEffects::intersection);
        let is_unknown = (callee.is_some() && headers.iter().all(Option::is_none))
            || !lists().all(|list| list.is_complete());
        let is_scoped =
            call.attachments().any(|it| matches!(it.name, "tbaa" | "noalias" | "alias.scope"));
        let is_at_odds = headers[0].is_some_and(|it| {
            own.parameters_with(it, Attribute::ByVal) != own.arguments_with(call, Attribute::ByVal)
        });
        let trusted = match library {
            Some(Library::Writer | Library::Allocator(_) | Library::Computation) => Access::empty(),
            _ if is_scoped || is_at_odds => Access::empty(),
            _ if is_unknown => Access::READ,
            _ => Access::all(),
        };
        let is_reader = library == Some(Library::Reader);
        let mut this = Self {
            result,
            arguments,
            is_pointer: call.arguments().iter().map(|it| it.ty.is_pointer()).collect(),
            on_arguments: memory.at(MemoryLocation::Arguments),
            elsewhere: memory.at(MemoryLocation::Other),
            trusted,
            writes_nothing: !memory.may_write() || has(Attribute::Speculatable),
            writes_only_arguments: !memory
                .with(MemoryLocation::Arguments, Access::empty())
                .may_write(),
            reaches_locals: !call.flags().intersects(Flags::TAIL | Flags::MUSTTAIL),
            never_throws: has(Attribute::NoUnwind) || is_reader,
            never_returns: has(Attribute::NoReturn),
            will_return: has(Attribute::WillReturn) || is_reader,
            breaks_convention: headers[0].is_some_and(|it| {
                it.outline.is_some()
                    && it.calling_convention().surely_differs(&call.calling_convention())
            }),
            library,
        };
        if let Some(presumed) = premises.presumed.as_ref().filter(|_| is_unknown) {
            presumed.apply(callee, call, &mut this);
        }
        this
    }

    /// Whether it may be moved, merged or deleted, so that only its result counts.
    pub(super) fn is_pure(&self) -> bool {
        self.writes_nothing && !self.never_returns
    }

    /// Whether it may be deleted once nothing reads what its arguments point to.
    pub(super) fn only_fills(&self) -> bool {
        self.writes_only_arguments && self.never_throws && self.will_return
    }

    pub(super) fn allocation(&self) -> AllocKind {
        if let Some(Library::Allocator(kind)) = self.library { kind } else { AllocKind::empty() }
    }

    /// What it may do through one of its arguments.
    pub(super) fn through(&self, index: usize) -> Access {
        let (promise, mut access) = (&self.arguments[index].learned, self.on_arguments);
        access.set(Access::READ, access.contains(Access::READ) && !promise.is_never_read);
        let is_spared = promise.is_never_written || promise.copied.is_some();
        access.set(Access::WRITE, access.contains(Access::WRITE) && !is_spared);
        access
    }
}

pub(super) fn header<'a>(name: &Name, module: &'a Module) -> Option<&'a Header> {
    // The numbers of unnamed functions need not agree between two modules.
    module.global(name).filter(|_| !name.as_str().is_empty())?.header().map(AsRef::as_ref)
}
