//! Files on a disk, written so that a failure leaves the old one whole.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use same_file::Handle;

use crate::host::file::{MAX_BYTES, ReadError, read_from};

/// How many symbolic links in a row are followed.
const MAX_LINKS: usize = 64;

/// How long to wait for another window's lock.
const PATIENCE: Duration = Duration::from_secs(3);

pub(super) fn read(path: &Path) -> Result<Vec<u8>, ReadError> {
    let size = size(path)?;
    read_from(File::open(path)?, size)
}

/// The size of a file, if it is one that may be read.
fn size(path: &Path) -> Result<u64, ReadError> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(ReadError::Missing),
        Err(error) => Err(error.into()),
        Ok(metadata) if metadata.is_dir() => Err(ReadError::Directory),
        Ok(metadata) if metadata.len() > MAX_BYTES => Err(ReadError::TooLarge),
        Ok(metadata) => Ok(metadata.len()),
    }
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, bytes, File::sync_all)
}

/// A file that is replaced cannot bear a lock, so one beside it does.
pub(super) fn lock(path: &Path) -> Option<File> {
    let path = path.with_added_extension("lock");
    let file = File::options().create(true).append(true).read(true).open(path).ok()?;
    let start = Instant::now();
    while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(5));
    }
    Some(file)
}

pub(super) fn is_same(path: &Path, input: &Path) -> bool {
    // Opening a pipe would wait for its other end.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let input = || if input == Path::new("-") { Handle::stdin().ok() } else { open(input) };
    open(path).is_some_and(|file| Some(file) == input())
}

fn replace(path: &Path, bytes: &[u8], flush: fn(&File) -> io::Result<()>) -> io::Result<()> {
    let existing = match fs::metadata(path) {
        // A device or a pipe cannot be replaced.
        Ok(metadata) if !metadata.is_file() => return fs::write(path, bytes),
        Ok(metadata) if metadata.permissions().readonly() => {
            return Err(io::Error::other("the file is read-only"));
        }
        // Renaming asks only the folder for leave, so the file is asked here.
        Ok(metadata) => File::options().write(true).open(path).map(|_| Some(metadata))?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = end_of_links(path)?;
    let folder = target.parent().unwrap_or(&target);
    // Made by `File`, it gets ordinary permissions and not a temporary file's private ones.
    let mut draft = tempfile::Builder::new()
        .prefix(".cfgscope-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(metadata) = existing {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Anyone may keep a group that they are in, but only the superuser can keep another's ownership.
            fchown(draft.as_file(), None, Some(metadata.gid())).ok();
            fchown(draft.as_file(), Some(metadata.uid()), None).ok();
        }
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.as_file_mut().write_all(bytes)?;
    flush(draft.as_file())?;
    draft.into_temp_path().persist(&target).map_err(|failure| failure.error)?;
    // Not every system can flush a folder. Without that, a power cut may bring back the old file, whole.
    File::open(folder).and_then(|folder| folder.sync_all()).ok();
    Ok(())
}

/// Where a path leads, whether or not there is a file yet.
fn end_of_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(next);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::file::describe;

    #[test]
    fn a_write_replaces_the_file_and_leaves_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.svg");
        write(&path, b"the first and longer text").unwrap();
        write(&path, b"second").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"second");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_disk_that_is_found_full_at_the_end_leaves_only_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("graph.svg");
        write(&path, b"old").unwrap();
        let error = replace(&path, b"new", |_| Err(io::ErrorKind::StorageFull.into())).unwrap_err();
        assert_eq!(describe(&error), "no space is left on the disk");
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
