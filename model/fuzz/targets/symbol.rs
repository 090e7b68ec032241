//! Any symbol is demangled quickly, or left as it is.

#![no_main]

use cfgscope_ir::{demangle, has_path};

libfuzzer_sys::fuzz_target!(|symbol: &str| {
    demangle(symbol);
    has_path(symbol, "f");
});
