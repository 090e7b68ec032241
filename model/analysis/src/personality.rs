//! The kinds of exception handling that a personality function stands for.

use cfgscope_ir::{Function, Name, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Personality {
    MsvcCxx,
    /// Structured exception handling on 32-bit x86.
    X86Seh,
    /// Structured exception handling elsewhere.
    TableSeh,
    CoreClr,
    Wasm,
    /// Any personality that LLVM does not give funclets.
    Other,
}

impl Personality {
    pub fn of(function: &Function) -> Option<Self> {
        function.header().personality.as_ref()?;
        let name = Self::name(function).map_or("", Name::as_str);
        // Arm64EC marks the names of native functions with `#`.
        let is_arm64ec = function.module().triple().starts_with("arm64ec");
        Some(match name.strip_prefix('#').filter(|_| is_arm64ec).unwrap_or(name) {
            "__CxxFrameHandler3" => Self::MsvcCxx,
            "_except_handler3" | "_except_handler4" => Self::X86Seh,
            "__C_specific_handler" => Self::TableSeh,
            "ProcessCLRException" => Self::CoreClr,
            "__gxx_wasm_personality_v0" => Self::Wasm,
            _ => Self::Other,
        })
    }

    pub fn name(function: &Function) -> Option<&Name> {
        function.header().personality.as_ref()?.value.as_global()
    }

    /// Whether funclet preparation runs.
    pub fn uses_funclets(self) -> bool {
        self != Self::Other
    }

    /// Whether the back end makes a function of a pad's code. An `__except` body runs in its parent,
    /// and WebAssembly's pads become nested blocks.
    pub fn emits_funclet(self, pad: Opcode) -> bool {
        match pad {
            Opcode::CatchPad => matches!(self, Self::MsvcCxx | Self::CoreClr),
            _ => !matches!(self, Self::Wasm | Self::Other),
        }
    }

    /// Whether it also catches hardware faults, which even a `nounwind` callee can raise.
    pub fn is_seh(self) -> bool {
        matches!(self, Self::X86Seh | Self::TableSeh)
    }
}
