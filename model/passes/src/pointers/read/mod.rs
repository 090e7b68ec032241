//! Reads the facts about pointers out of globals and instructions.

mod calls;

use std::sync::Arc;

use cfgscope_ir::{
    ConstantKind, Detail, Function, Global, GlobalKind, Inst, Module, Name, Opcode, Operand, Type,
    Value, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Access, Facts, GlobalNodes, How, Link, LinkKind, Pointer, Role, Site};
use super::shape::{Node, Shape};

impl Facts {
    /// Gives nodes to all that a body can refer to before it has been read.
    pub(super) fn declare_globals(&mut self, module: &Module) {
        for global in module.globals() {
            self.new_pointer(Role::Global(global.name.clone()), global.address_space);
        }
        for global in module.globals() {
            let nodes = global.header().map(|header| {
                self.declare_function(Self::global_node(global.id), &header.signature)
            });
            self.globals.push(Arc::new(nodes.unwrap_or_default()));
        }
    }

    fn new_pointer(&mut self, role: Role, space: u32) -> Node {
        let node = self.shapes.new_node();
        self.pointers.resize(node.index(), Pointer::default());
        self.pointers.push(Pointer { role, space });
        node
    }
}

/// Adds the facts of one global.
pub(super) struct Reader<'a> {
    facts: &'a mut Facts,
    module: &'a Module,
    global: &'a Global,
    inst: Option<ValueId>,
    nodes: GlobalNodes,
    locals: FxHashMap<ValueId, Node>,
    /// The locals whose definitions are still to come.
    undefined: FxHashSet<Node>,
    mentioned: FxHashSet<Node>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(facts: &'a mut Facts, module: &'a Module, global: &'a Global) -> Self {
        let declared = GlobalNodes::clone(&facts.globals[global.id.index()]);
        let nodes = GlobalNodes { locals: Vec::new(), mentions: Vec::new(), ..declared };
        let (locals, undefined, mentioned) = Default::default();
        Self { facts, module, global, inst: None, nodes, locals, undefined, mentioned }
    }

    pub(super) fn read(mut self, body: Option<&Function>) {
        let node = Facts::global_node(self.global.id);
        match &self.global.kind {
            GlobalKind::Variable { initializer, .. } => {
                let shape = self.facts.shapes.fresh(&self.global.value_type);
                self.access(node, shape.clone(), How::Variable);
                if let Some(initializer) = initializer {
                    self.initializer(&shape, initializer);
                    self.constructors(node, &shape, initializer);
                }
            }
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                let shape = self.facts.shapes.fresh(&self.global.value_type);
                self.access(node, shape, How::Alias);
                let target =
                    self.node(target).filter(|_| matches!(self.global.kind, GlobalKind::Alias(_)));
                self.link(target, Some(node), LinkKind::Alias);
            }
            GlobalKind::Function(header) => self.header(node, header),
        }
        if let Some(function) = body {
            self.body(function);
        }
        self.facts.globals[self.global.id.index()] = Arc::new(self.nodes);
    }

    fn site(&self) -> Site {
        Site { global: self.global.id, inst: self.inst }
    }

    fn access(&mut self, pointer: impl Into<Option<Node>>, shape: Shape, how: How) {
        let Some(pointer) = pointer.into() else { return };
        let is_forward = match self.facts.role(pointer) {
            Role::Global(_) => pointer >= Facts::global_node(self.global.id),
            _ => self.undefined.contains(&pointer),
        };
        self.facts.accesses.push(Access { pointer, shape, how, site: self.site(), is_forward });
    }

    fn link(&mut self, from: Option<Node>, to: Option<Node>, kind: LinkKind) {
        if let (Some(from), Some(to)) = (from, to) {
            self.facts.links.push(Link { from, to, kind, site: self.site() });
        }
    }

    /// The shape of a value of type `ty`, which is `node` if it is a pointer.
    fn shape_of(&mut self, ty: &Type, node: Option<Node>) -> Shape {
        match (ty.address_space(), node) {
            (Some(space), Some(node)) => Shape::pointer(space, node),
            _ => self.facts.shapes.fresh(ty),
        }
    }

    /// `None` if the operand is no pointer. Notes each getelementptr in a constant.
    fn node(&mut self, operand: &Operand) -> Option<Node> {
        let space = operand.ty.address_space();
        let node = match &operand.value {
            Value::Local(id) => return self.locals.get(id).copied().filter(|_| space.is_some()),
            Value::Null | Value::Zero => return Some(self.constant(operand, space?, Role::Null)),
            Value::Global(name) => match self.module.global(name) {
                Some(global) => space.map(|_| Facts::global_node(global.id))?,
                None => self.constant(operand, space?, Role::Global(name.clone())),
            },
            Value::Constant(constant) if constant.kind != ConstantKind::InlineAsm => {
                let inner: Vec<_> =
                    constant.operands.iter().map(|operand| self.node(operand)).collect();
                let (space, base) = (space?, inner.first().copied().flatten());
                // LLVM folds these two as it reads them.
                let is_zero = |index: &Operand| matches!(index.value, Value::Int(0) | Value::Zero);
                match &constant.kind {
                    ConstantKind::ElementPointer(_)
                        if constant.operands.iter().skip(1).all(is_zero) =>
                    {
                        return base;
                    }
                    ConstantKind::Expression(Opcode::BitCast) => return base,
                    _ => {}
                }
                let node = self.constant(operand, space, Role::Expression(constant.text.clone()));
                match &constant.kind {
                    ConstantKind::ElementPointer(source) => {
                        self.element(source, &constant.operands, base, Some(node))
                    }
                    _ => self.link(base, Some(node), LinkKind::Cast),
                }
                node
            }
            _ => return Some(self.constant(operand, space?, Role::Typeless)),
        };
        if let Some(inst) = self.inst.filter(|_| self.mentioned.insert(node)) {
            self.nodes.mentions.push((inst, node));
        }
        Some(node)
    }

    /// As in LLVM, equal constants are one value.
    fn constant(&mut self, operand: &Operand, space: u32, role: Role) -> Node {
        let key = Operand::new(Type::Ptr(space), operand.value.clone());
        if let Some(node) = self.facts.constants.get(&key) {
            return *node;
        }
        let node = self.facts.new_pointer(role, space);
        self.facts.constants.insert(key, node);
        node
    }

    fn element(
        &mut self,
        source: &Type,
        operands: &[Operand],
        base: Option<Node>,
        result: Option<Node>,
    ) {
        let source = self.facts.shapes.fresh(source);
        let arrived = operands.iter().skip(2).try_fold(source.clone(), |shape, index| {
            let index = if let Value::Int(index) = index.value { index as u64 } else { 0 };
            self.facts.shapes.member(self.module, &shape, index)
        });
        self.access(base, source, How::Index(result.unwrap_or(Node::UNKNOWN)));
        if let Some(arrived) = arrived {
            self.access(
                result,
                arrived,
                if operands.len() > 2 { How::Element } else { How::Offset },
            );
        }
    }

    fn initializer(&mut self, shape: &Shape, operand: &Operand) {
        let Some(aggregate) =
            operand.value.as_constant().filter(|it| it.kind == ConstantKind::Aggregate)
        else {
            let value = self.node(operand);
            return self.link(value, shape.as_pointer(), LinkKind::Initializer);
        };
        let spelled: Vec<Shape> = shape.members().collect();
        for (index, member) in aggregate.operands.iter().enumerate() {
            if matches!(member.value, Value::Global(_) | Value::Constant(_)) {
                let field = spelled.get(index).or(spelled.last()).cloned();
                if let Some(field) =
                    field.or_else(|| self.facts.shapes.member(self.module, shape, index as u64))
                {
                    self.initializer(&field, member);
                }
            }
        }
    }

    fn constructors(&mut self, node: Node, shape: &Shape, list: &Operand) {
        if self.global.name.as_str() == "llvm.global_ctors"
            && let Some(entry) =
                list.value.as_constant().and_then(|list| list.operands.first()?.value.as_constant())
        {
            let slots: Arc<[Node]> =
                entry.operands.iter().filter_map(|member| self.node(member)).collect();
            if slots.len() == shape.slots.len() {
                self.facts.constructors = Some((node, Shape { ty: shape.ty.clone(), slots }));
            }
        }
    }

    fn body(&mut self, function: &Function) {
        let role = |id| {
            Role::Local(
                function.global().id,
                function.value(id).name.clone().unwrap_or(Name::named("")),
            )
        };
        for (param, node) in function.params().iter().zip(&self.nodes.params) {
            if let Some(node) = *node {
                self.facts.pointers[node.index()].role = role(param.id);
                self.nodes.locals.push((param.id, node));
            }
        }
        for (_, inst) in function.insts() {
            if let Some(space) = inst.ty.address_space() {
                let node = self.facts.new_pointer(role(inst.id), space);
                self.nodes.locals.push((inst.id, node));
                self.undefined.insert(node);
            }
        }
        self.locals = self.nodes.locals.iter().copied().collect();
        for (_, inst) in function.insts() {
            self.inst = Some(inst.id);
            let result = self.locals.get(&inst.id).copied();
            let operands: Vec<_> = inst.operands.iter().map(|operand| self.node(operand)).collect();
            self.instruction(inst, &operands, result);
            result.map(|node| self.undefined.remove(&node));
        }
    }

    fn instruction(&mut self, inst: &Inst, operands: &[Option<Node>], result: Option<Node>) {
        match (inst.opcode, &inst.detail, operands) {
            (Opcode::Alloca, Detail::Element(ty), _) => {
                let shape = self.facts.shapes.fresh(ty);
                self.access(result, shape, How::Alloca);
            }
            (Opcode::GetElementPtr, Detail::Element(source), &[base, ..]) => {
                self.element(source, &inst.operands, base, result);
            }
            (Opcode::Load, _, &[address]) => {
                let shape = self.shape_of(&inst.ty, result);
                self.access(address, shape, How::Load);
            }
            (Opcode::Store, _, &[value, address]) => {
                let shape = self.shape_of(&inst.operands[0].ty, value);
                self.access(address, shape, How::Store);
            }
            (Opcode::AtomicRmw | Opcode::CmpXchg, _, &[address, value, ..]) => {
                let shape = self.shape_of(&inst.operands[1].ty, value);
                self.access(address, shape, How::Atomic);
                for other in [operands.get(2).copied().flatten(), result] {
                    self.link(other, value, LinkKind::Compare);
                }
            }
            (Opcode::Phi | Opcode::Select, ..) => {
                operands.iter().for_each(|arm| self.link(*arm, result, LinkKind::Arm))
            }
            (Opcode::AddrSpaceCast | Opcode::Freeze, _, &[value]) => {
                self.link(value, result, LinkKind::Cast)
            }
            (Opcode::BitCast, _, &[value]) => self.link(value, result, LinkKind::BitCast),
            (Opcode::ICmp, _, &[left, right]) => self.link(right, left, LinkKind::Compare),
            (Opcode::Ret, _, &[value]) => self.link(value, self.nodes.result, LinkKind::Return),
            (_, Detail::Call(call), &[Some(callee), ref rest @ ..]) => {
                self.call(inst, callee, &rest[..call.argument_count], result)
            }
            _ => {}
        }
    }
}
