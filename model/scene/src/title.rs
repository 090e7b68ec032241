//! What a diagram of a function is called.

use cfgscope_analysis::names;
use cfgscope_ir::{Name, demangle, demangle_short};

/// A function's signature or, if that is long, its name alone.
pub(crate) fn title(name: &Name) -> String {
    const LIMIT: usize = 60;
    let signature = demangle(&name.raw()).filter(|signature| signature.len() <= LIMIT);
    let short = || Some(names::shorten(&demangle_short(&name.raw())?, 2 * LIMIT));
    signature.or_else(short).unwrap_or_else(|| format!("@{name}"))
}
