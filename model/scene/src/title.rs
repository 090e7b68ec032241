//! What a diagram of a function is called.

use cfgscope_ir::{Name, demangle, demangle_short};

/// A function's signature or, if that is long, its name alone.
pub(crate) fn title(name: &Name) -> String {
    const LIMIT: usize = 60;
    let signature = demangle(&name.raw()).filter(|signature| signature.len() <= LIMIT);
    signature.or_else(|| demangle_short(&name.raw())).unwrap_or_else(|| format!("@{name}"))
}
