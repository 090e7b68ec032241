//! The order of the folders, and that only the host touches the platform.

use std::fs;
use std::path::{Path, PathBuf};

/// A layer may name only those before it. The last two may not name each other.
const LAYERS: [&[&str]; 7] =
    [&["host"], &["document"], &["view"], &["samples"], &["formats"], &["state"], &["ui", "cli"]];

const PLATFORM: [&str; 12] = [
    "std::fs",
    "std::process",
    "std::thread",
    "std::env",
    "path::absolute",
    "Instant",
    "SystemTime",
    "rfd::",
    "notify::",
    ".exists()",
    ".is_file()",
    ".is_dir()",
];

fn rust_files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| rust_files(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(Some(path).filter(|path| path.extension() == Some("rs".as_ref()))),
    }
}

/// Each file of a layer, without its unit tests.
fn sources(layer: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("app").join(layer);
    let root = if folder.is_dir() { folder } else { folder.with_extension("rs") };
    let read = |path| {
        let text = fs::read_to_string(&path).unwrap();
        (path, text.split("\nmod tests {").next().unwrap().to_owned())
    };
    rust_files(root).into_iter().map(read).collect()
}

/// The first word of each path from the crate's root, also of those in `crate::{a, b::c}`.
fn roots(text: &str) -> impl Iterator<Item = &str> {
    text.split("crate::").skip(1).flat_map(|rest| {
        let paths = match rest.strip_prefix('{') {
            Some(group) => group.split(';').next().unwrap().split(',').collect(),
            None => vec![rest],
        };
        paths.into_iter().filter_map(|path| path.trim().split(|c: char| !c.is_alphabetic()).next())
    })
}

#[test]
fn no_layer_names_one_above_it() {
    for (height, peers) in LAYERS.iter().enumerate() {
        let forbidden = LAYERS[height..].concat();
        for layer in *peers {
            for (path, text) in sources(layer) {
                let above = roots(&text).find(|root| root != layer && forbidden.contains(root));
                assert_eq!(above, None, "in {}", path.display());
            }
        }
    }
}

#[test]
fn only_the_host_touches_the_platform() {
    for layer in LAYERS[1..].concat() {
        // The command line has no other host than the native one.
        let native = (layer != "cli").then_some("Native");
        for (path, text) in sources(layer) {
            let text = text.replace("eframe::NativeOptions", "");
            let has = |word: &&str| text.contains(word);
            assert_eq!(PLATFORM.into_iter().chain(native).find(has), None, "in {}", path.display());
        }
    }
}
