//! On Windows, gives the program its stack, icon, version and manifest.

use std::env;

/// What the main thread has on Linux and macOS. Windows would give it 1 MiB.
const STACK_BYTES: usize = 8 << 20;

fn main() {
    println!("cargo::rerun-if-changed=assets/icon.ico");
    println!("cargo::rerun-if-changed=assets/cfgscope.manifest");
    let is = |variable: &str, value: &str| env::var(variable).is_ok_and(|it| it == value);
    if !is("CARGO_CFG_TARGET_OS", "windows") {
        return;
    }
    let flag = if is("CARGO_CFG_TARGET_ENV", "msvc") { "/STACK:" } else { "-Wl,--stack," };
    println!("cargo::rustc-link-arg-bins={flag}{STACK_BYTES}");

    let mut resources = winresource::WindowsResource::new();
    resources.set_icon("assets/icon.ico").set_manifest_file("assets/cfgscope.manifest");
    resources.set("FileDescription", "cfgscope").set("OriginalFilename", "cfgscope.exe");
    // The resource compiler comes with the SDK that Rust links against, but not with the GNU toolchain.
    if let Err(error) = resources.compile() {
        println!("cargo::warning=cfgscope.exe gets no icon, version or manifest: {error}");
    }
}
