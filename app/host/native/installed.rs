//! Finding one of LLVM's programs: on `PATH`, or where an installer leaves it off `PATH`.

use std::cmp::Reverse;
use std::env;
use std::path::{Path, PathBuf};

use crate::host::Installed;

/// Below the folder that a variable names. A `*` stands for the rest of a name.
const WINDOWS_FOLDERS: [(&str, &str); 5] = [
    ("ProgramFiles", "LLVM*/bin"),
    ("LOCALAPPDATA", "Programs/LLVM*/bin"),
    ("USERPROFILE", "scoop/apps/llvm/current/bin"),
    ("ProgramFiles", "Microsoft Visual Studio/*/*/VC/Tools/Llvm/x64/bin"),
    ("ProgramFiles(x86)", "Microsoft Visual Studio/*/*/VC/Tools/Llvm/x64/bin"),
];

/// The program as `name` and as its highest `name-N`, in the first folder that has either.
pub(super) fn find(name: &str) -> Option<Installed> {
    let path = env::var_os("PATH").unwrap_or_default();
    // Apple's clang has no GPU targets, and no opt to go with it.
    let is_apples = |folder: &PathBuf| cfg!(target_os = "macos") && folder == Path::new("/usr/bin");
    let (last, first): (Vec<_>, Vec<_>) = env::split_paths(&path).partition(is_apples);
    let usual = usual_folders().into_iter().flat_map(|(root, pattern)| expand(root, pattern));
    let folders = first.into_iter().chain(usual).chain(last);
    folders.filter(|folder| folder.is_absolute()).find_map(|folder| {
        let installed = Installed {
            plain: which::which(folder.join(name)).ok(),
            versioned: newest_in(&folder, name),
        };
        (installed.plain.is_some() || installed.versioned.is_some()).then_some(installed)
    })
}

/// Each is a root and a pattern below it. A program that Finder starts gets none of the shell's variables.
fn usual_folders() -> Vec<(PathBuf, &'static str)> {
    const KEGS: &str = "opt/llvm*/bin";
    if cfg!(windows) {
        let folder = |(variable, pattern)| Some((env::var_os(variable)?.into(), pattern));
        WINDOWS_FOLDERS.into_iter().filter_map(folder).collect()
    } else if let Some(homebrew) = env::var_os("HOMEBREW_PREFIX") {
        vec![(homebrew.into(), KEGS)]
    } else if cfg!(target_os = "macos") {
        let macports = ("/opt/local".into(), "libexec/llvm-*/bin");
        vec![("/opt/homebrew".into(), KEGS), ("/usr/local".into(), KEGS), macports]
    } else {
        Vec::new()
    }
}

fn expand(root: PathBuf, pattern: &str) -> Vec<PathBuf> {
    pattern.split('/').fold(vec![root], |folders, part| match part.strip_suffix('*') {
        Some(start) => folders.iter().flat_map(|folder| releases_in(folder, start)).collect(),
        None => folders.iter().map(|folder| folder.join(part)).collect(),
    })
}

/// The entries whose names start so, the newest first. One with no number is the current release.
fn releases_in(folder: &Path, start: &str) -> Vec<PathBuf> {
    let release = |entry: std::fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let mut numbers = name.strip_prefix(start)?.split(|c: char| !c.is_ascii_digit());
        let number = numbers.find_map(|digits| digits.parse().ok()).unwrap_or(u32::MAX);
        Some((Reverse(number), entry.path()))
    };
    let mut releases: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().filter_map(release).collect();
    releases.sort();
    releases.into_iter().map(|(_, path)| path).collect()
}

fn newest_in(folder: &Path, name: &str) -> Option<(u32, PathBuf)> {
    let versions = folder.read_dir().ok()?.flatten().filter_map(|entry| {
        let file_name = entry.file_name().into_string().ok()?;
        let major = file_name
            .strip_prefix(name)?
            .trim_start_matches('-')
            .split('.')
            .next()?
            .parse()
            .ok()?;
        Some((major, which::which(entry.path()).ok()?))
    });
    versions.max()
}
