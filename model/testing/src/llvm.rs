//! LLVM 22's tools and the shared files, for the ignored tests.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Runs a tool on `input`. Gives its output or, if it fails or crashes, its messages.
pub fn run(tool: &str, args: &[&str], input: &str) -> Result<String, String> {
    // A file cannot fill up and block, as a pipe can.
    let mut stdin = tempfile::tempfile().expect("a temporary file");
    stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).expect("a writable file");
    let mut command = Command::new(tool);
    // Symbolizing the stack of a crash takes seconds.
    command.args(args).stdin(stdin).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let output = command.output().unwrap_or_else(|error| panic!("this test needs {tool}: {error}"));
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

/// `opt-22 -S` with these arguments.
pub fn opt(args: &[&str], input: &str) -> Result<String, String> {
    run("opt-22", &[&["-S"], args].concat(), input)
}

/// What LLVM's parser or verifier has against a module.
pub fn verify(input: &str) -> Result<(), String> {
    run("opt-22", &["-passes=verify", "-disable-output"], input).map(drop)
}

/// A path in the folder that `CFGSCOPE_SHARED` names.
pub fn shared(path: &str) -> PathBuf {
    let root = std::env::var_os("CFGSCOPE_SHARED").expect("this test needs CFGSCOPE_SHARED");
    let path = Path::new(&root).join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// The `.ll` files of a folder such as `wineh` in the shared corpus.
pub fn corpus(folder: &str) -> Vec<PathBuf> {
    ll_files(&shared("corpus").join(folder))
}

/// The project's samples folder.
pub fn samples() -> PathBuf {
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    folders.map(|it| it.join("samples")).find(|it| it.is_dir()).expect("a samples folder")
}

/// The `.ll` files of a folder, in order of name. There must be some.
pub fn ll_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let paths = entries.map(|entry| entry.expect("a readable folder").path());
    let mut files: Vec<_> =
        paths.filter(|it| it.extension().is_some_and(|it| it == "ll")).collect();
    assert!(!files.is_empty(), "{} has no IR files", folder.display());
    files.sort();
    files
}

/// A file's text, unpacked if its name ends in `.xz`.
pub fn read(path: &Path) -> String {
    let text = if path.extension().is_some_and(|it| it == "xz") {
        run("xz", &["-dc", &path.to_string_lossy()], "")
    } else {
        let bytes = std::fs::read(path).map_err(|error| error.to_string());
        bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    };
    text.unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// Replaces the attribute that makes `opt` skip a function. `optnone` implies `noinline`, and
/// stating that twice keeps an attribute group from becoming empty.
pub fn without_optnone(text: &str) -> String {
    text.replace(" optnone ", " noinline ").replace(" optnone\n", " noinline\n")
}

/// How many random cases to run: `usual`, unless `CFGSCOPE_CASES` asks for more.
pub fn case_count(usual: u64) -> u64 {
    let asked = std::env::var("CFGSCOPE_CASES").ok().and_then(|count| count.parse().ok());
    asked.unwrap_or(usual).max(usual)
}
