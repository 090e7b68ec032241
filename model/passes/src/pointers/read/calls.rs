//! The facts in signatures and calls.

use std::sync::Arc;

use cfgscope_ir::{Attribute, Attributes, Global, Header, Inst, Name, Position, Signature, Type};

use super::Reader;
use crate::pointers::facts::{Facts, GlobalNodes, How, LinkKind, Role};
use crate::pointers::shape::{Node, Shape};

/// Library functions whose pointers are `void *`, so that their callers need not agree on a type.
const RAW_FUNCTIONS: &[&str] = &[
    "aligned_alloc",
    "bcmp",
    "calloc",
    "free",
    "malloc",
    "memchr",
    "memcmp",
    "memcpy",
    "memmove",
    "memset",
    "realloc",
];
/// The same for intrinsics, and for `operator new` and `operator delete` in both C++ ABIs.
const RAW_PREFIXES: &[&str] = &[
    "llvm.mem",
    "llvm.lifetime",
    "llvm.va_",
    "_Znw",
    "_Zna",
    "_Zdl",
    "_Zda",
    "??2@",
    "??3@",
    "??_U@",
    "??_V@",
];
/// Intrinsics that give back their first argument, as far as its type goes.
const CAST_PREFIXES: &[&str] = &[
    "llvm.threadlocal.address",
    "llvm.ptrmask",
    "llvm.launder.",
    "llvm.strip.",
    "llvm.ptr.annotation",
];

/// Intrinsics that give the address of one element of a resource.
const RESOURCE_PREFIXES: &[&str] = &["llvm.dx.resource.getpointer", "llvm.spv.resource.getpointer"];

impl Facts {
    pub(super) fn declare_function(
        &mut self,
        function: Node,
        signature: &Signature,
    ) -> GlobalNodes {
        let mut part = |ty: &Type, role| match ty.address_space() {
            Some(space) => Shape::pointer(space, self.new_pointer(role, space)),
            None => self.shapes.fresh(ty),
        };
        let result = part(&signature.result, Role::Result(function));
        let params = signature.params.iter().enumerate();
        let params: Vec<_> =
            params.map(|(index, ty)| part(ty, Role::Parameter(function, index))).collect();
        GlobalNodes {
            signature: Some(function_shape(&result, &params, signature.variadic)),
            result: result.as_pointer(),
            params: params.iter().map(Shape::as_pointer).collect(),
            ..GlobalNodes::default()
        }
    }
}

impl Reader<'_> {
    pub(super) fn header(&mut self, node: Node, header: &Header) {
        let nodes = self.nodes.clone();
        self.signature(node, &nodes, header.outline.is_none() && is_raw(&self.global.name));
        for (index, node) in nodes.params.into_iter().enumerate() {
            let attributes = self.module.header_attributes(header, Position::Parameter(index));
            if let Some(ty) = node.and_then(|_| attribute_type(attributes)) {
                self.access(node, Shape::new(ty, &[]), How::Attribute);
            }
        }
    }

    fn signature(&mut self, function: Node, nodes: &GlobalNodes, is_raw: bool) {
        if let Some(signature) = nodes.signature.clone() {
            self.access(function, signature, How::Function);
        }
        if is_raw {
            self.raw_accesses(&nodes.params, nodes.result);
        }
    }

    fn raw_accesses(&mut self, arguments: &[Option<Node>], result: Option<Node>) {
        for pointer in arguments.iter().chain([&result]).flatten() {
            self.access(*pointer, Shape::new(Type::Int(8), &[]), How::Raw);
        }
    }

    pub(super) fn call(
        &mut self,
        inst: &Inst,
        callee: Node,
        arguments: &[Option<Node>],
        result: Option<Node>,
    ) {
        let Some(name) = inst.callee_name() else {
            return self.indirect_call(inst, callee, arguments, result);
        };
        let global = self.module.global(name);
        let is_raw = global.and_then(Global::outline).is_none() && is_raw(name);
        let nodes = match global {
            Some(function) if function.header().is_some() => {
                self.facts.globals[function.id.index()].clone()
            }
            Some(_) => return self.indirect_call(inst, callee, arguments, result),
            None => self.undeclared(inst, callee, is_raw),
        };
        let is_untyped = is_raw || name.as_str().starts_with("llvm.");
        let kind = |typed| if is_untyped { LinkKind::Untyped } else { typed };
        for (argument, param) in arguments.iter().zip(&nodes.params) {
            self.link(*argument, *param, kind(LinkKind::Argument));
        }
        self.link(nodes.result, result, kind(LinkKind::Result));
        if is_raw {
            self.raw_accesses(arguments, result);
        } else if has_prefix(name, CAST_PREFIXES) {
            self.link(arguments.first().copied().flatten(), result, LinkKind::Cast);
        } else if let Some(element) = self.resource_element(name, inst) {
            // A byte address buffer holds values of any type.
            let how = if element == Type::Int(8) { How::Raw } else { How::Resource };
            let shape = self.facts.shapes.fresh(&element);
            self.access(result, shape, how);
        }
    }

    /// A constant buffer is reached by offset, and a SPIR-V image names only a component, so neither tells.
    fn resource_element(&self, callee: &Name, call: &Inst) -> Option<Type> {
        let resource =
            &call.arguments().first().filter(|_| has_prefix(callee, RESOURCE_PREFIXES))?.ty;
        let contents = self.module.target_parameter(resource)?;
        match (self.module.resolve(resource).target_name()?, contents) {
            ("dx.RawBuffer" | "dx.TypedBuffer" | "dx.Texture", element) => Some(element),
            ("spirv.VulkanBuffer", Type::Array(0, element)) => Some(Type::clone(&element)),
            _ => None,
        }
    }

    /// LLVM declares an intrinsic by its first call. So do we, for any function that a fragment lacks.
    fn undeclared(&mut self, inst: &Inst, callee: Node, is_raw: bool) -> Arc<GlobalNodes> {
        let nodes = self.facts.undeclared.get(&callee).cloned().unwrap_or_else(|| {
            let params = inst.arguments().iter().map(|argument| argument.ty.clone()).collect();
            let signature = Signature { result: inst.ty.clone(), params, variadic: false };
            Arc::new(self.facts.declare_function(callee, &signature))
        });
        self.facts.undeclared.insert(callee, nodes.clone());
        self.signature(callee, &nodes, is_raw);
        nodes
    }

    fn indirect_call(
        &mut self,
        inst: &Inst,
        callee: Node,
        arguments: &[Option<Node>],
        result: Option<Node>,
    ) {
        let arguments = inst.arguments().iter().zip(arguments);
        let params: Vec<_> =
            arguments.map(|(argument, node)| self.shape_of(&argument.ty, *node)).collect();
        let shape = function_shape(&self.shape_of(&inst.ty, result), &params, false);
        self.access(callee, shape, How::Call);
    }
}

fn function_shape(result: &Shape, params: &[Shape], variadic: bool) -> Shape {
    let slots: Vec<Node> =
        std::iter::once(result).chain(params).flat_map(|it| it.slots.iter().copied()).collect();
    let params = params.iter().map(|param| Type::clone(&param.ty)).collect();
    let signature = Signature { result: Type::clone(&result.ty), params, variadic };
    Shape::new(Type::Function(Arc::new(signature)), &slots)
}

fn has_prefix(name: &Name, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.as_str().starts_with(prefix))
}

fn is_raw(function: &Name) -> bool {
    RAW_FUNCTIONS.contains(&function.as_str()) || has_prefix(function, RAW_PREFIXES)
}

/// The `T` of a parameter's `byval(T)` or the like, where that is a name or a word.
fn attribute_type(attributes: Attributes<'_>) -> Option<Type> {
    use Attribute::{ByRef, ByVal, InAlloca, Preallocated, StructRet};
    let typed = attributes
        .iter()
        .find(|it| matches!(it, ByRef | ByVal | InAlloca | Preallocated | StructRet))?;
    attributes.ty(typed).filter(|ty| matches!(ty, Type::Named(_) | Type::Int(_) | Type::Float(_)))
}
