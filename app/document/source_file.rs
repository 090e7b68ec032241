//! Finds the source file that debug information names. The IR's word for its path is not trusted.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use cfgscope_analysis::file_name;
use cfgscope_ir::SourceFile;
use cfgscope_scene::{FileLines, SourceText};

use crate::host::Host;
use crate::host::encoding::decode_lossily;
use crate::host::file::{ReadError, is_bitcode};

/// The amalgamation of SQLite has 9 MB.
const MAX_BYTES: u64 = 16 << 20;
/// What lies in these is the system's state, or is mounted from the network when it is looked at.
const SPECIAL_FOLDERS: [&str; 4] = ["/proc", "/sys", "/net", "/afs"];

#[derive(Clone, Debug)]
pub(crate) struct FoundSource {
    pub text: Arc<SourceText>,
    /// `None` if it did not come from a file.
    pub path: Option<PathBuf>,
    /// Whether the IR's checksum says that it was compiled from other text.
    pub has_changed: bool,
}

/// Each message follows the name of the file.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SourceError {
    #[error("was not found")]
    Missing,
    #[error("is not read, because it is not an ordinary file on this machine")]
    NotOrdinary,
    #[error("is not read, because it is larger than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("is not read, because a web page cannot look for files")]
    InPage,
    #[error("is not text")]
    Binary,
    #[error("{0}")]
    Unreadable(ReadError),
}

impl FoundSource {
    /// Looks where the IR says, and then beside the `inputs`. A file with the right checksum wins.
    pub(crate) fn find(
        host: &dyn Host,
        wanted: &FileLines,
        inputs: &[PathBuf],
    ) -> Result<Self, SourceError> {
        if host.page().is_some() {
            return Err(SourceError::InPage);
        }
        let mut best = Err(SourceError::Missing);
        for path in candidates(&wanted.file, inputs) {
            let found = read(host, &path).map(|bytes| Self::of(wanted, &bytes, Some(path)));
            match (found, &best) {
                (Ok(found), _) if !found.has_changed => return Ok(found),
                (found @ Ok(_), Err(_)) | (found, Err(SourceError::Missing)) => best = found,
                _ => {}
            }
        }
        best
    }

    pub(crate) fn of(wanted: &FileLines, bytes: &[u8], path: Option<PathBuf>) -> Self {
        let text = SourceText::new(wanted.file.clone(), &decode_lossily(bytes));
        // A checkout on another system may have other line ends.
        let has_changed = wanted.checksum.as_ref().is_some_and(|sum| {
            let fits =
                |bytes: &[u8]| format!("{:x}", md5::compute(bytes)).eq_ignore_ascii_case(sum);
            let plain = text.as_str();
            !(fits(bytes) || fits(plain.as_bytes()) || fits(plain.replace('\n', "\r\n").as_bytes()))
        });
        Self { text, path, has_changed }
    }
}

/// A relative path may start at the IR's folder, or at the current one.
fn candidates(file: &SourceFile, inputs: &[PathBuf]) -> Vec<PathBuf> {
    let [directory, name] = [&file.directory, &file.name].map(|it| it.replace('\\', "/"));
    let stated = Path::new(&directory).join(name);
    let folders = || inputs.iter().rev().filter_map(|input| input.parent());
    let mut paths = Vec::from_iter(folders().map(|folder| folder.join(&stated)));
    paths.push(stated);
    paths.extend(folders().map(|folder| folder.join(file_name(file))));
    paths.dedup();
    paths
}

fn read(host: &dyn Host, path: &Path) -> Result<Vec<u8>, SourceError> {
    // Even to ask whether a network path exists would call its host.
    if is_remote(path) || is_special(&host.absolute(path)) {
        return Err(SourceError::NotOrdinary);
    }
    let Some(stamp) = host.stamp(path) else {
        return Err(if host.exists(path) {
            SourceError::NotOrdinary
        } else {
            SourceError::Missing
        });
    };
    if is_special(&stamp.target) {
        return Err(SourceError::NotOrdinary);
    } else if stamp.length > MAX_BYTES {
        return Err(SourceError::TooLarge);
    }
    match host.read(&stamp.target) {
        Ok(bytes) if !is_bitcode(&bytes) => Ok(bytes),
        Ok(_) | Err(ReadError::Binary) => Err(SourceError::Binary),
        Err(error) => Err(SourceError::Unreadable(error)),
    }
}

/// On Windows, two slashes start the name of a host or a device, and `/??/` leads to either.
fn is_remote(path: &Path) -> bool {
    let path = path.to_string_lossy().replace('\\', "/");
    path.starts_with("//") || path.starts_with("/??/") || path.contains("://")
}

/// Whether an absolute path passes through one of [`SPECIAL_FOLDERS`].
fn is_special(path: &Path) -> bool {
    let mut reached = PathBuf::new();
    path.components().any(|part| {
        match part {
            Component::ParentDir => _ = reached.pop(),
            _ => reached.push(part),
        }
        SPECIAL_FOLDERS.iter().any(|folder| reached == Path::new(folder))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn network_and_system_paths_are_known_by_their_spelling() {
        for path in
            [r"\\host\share\a.c", "//host/a.c", r"\\?\UNC\host\a.c", r"\??\UNC\h", "smb://h/a"]
        {
            assert!(is_remote(Path::new(path)), "{path}");
        }
        for path in ["/proc/self/environ", "/tmp/../sys/a", "/net/host/../../a.c"] {
            assert!(is_special(Path::new(path)), "{path}");
        }
        let ordinary = Path::new("/home/dev/network/a.c");
        assert!(!is_remote(ordinary) && !is_special(ordinary));
    }
}
