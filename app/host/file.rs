//! Reading input, and writing output so that a failure leaves the old file whole.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::encoding::{decode, decode_lossily};

/// The most that is read from a file, from standard input or from a tool.
pub(crate) const MAX_BYTES: u64 = 1 << 30;

/// How much is looked at to tell text from anything else.
const SAMPLE_BYTES: u64 = 4096;

/// How many symbolic links in a row are followed.
const MAX_LINKS: usize = 64;

const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

/// What a file holds.
pub(crate) enum Data {
    Text(String),
    Bitcode(Vec<u8>),
}

impl Data {
    fn of(bytes: Vec<u8>) -> Result<Self, ReadError> {
        if is_bitcode(&bytes) {
            return Ok(Self::Bitcode(bytes));
        }
        let text = decode(bytes);
        if text.trim_start().is_empty() { Err(ReadError::Empty) } else { Ok(Self::Text(text)) }
    }
}

/// Each message follows the name of the file.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ReadError {
    #[error("no such file")]
    Missing,
    #[error("this is a directory, not a file")]
    Directory,
    #[error("the input is empty")]
    Empty,
    #[error(
        "this is binary data, not LLVM IR or bitcode (text must be UTF-8, or UTF-16 with a byte order mark)"
    )]
    Binary,
    #[error("the input is larger than the limit of {} GiB", MAX_BYTES >> 30)]
    TooLarge,
    #[error("cannot be read: {}", describe(.0))]
    Io(#[from] io::Error),
}

pub(crate) fn read(path: &Path) -> Result<Data, ReadError> {
    read_bytes(path).and_then(Data::of)
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    let size = size(path)?;
    read_from(File::open(path)?, size)
}

pub(crate) fn read_stdin() -> Result<Data, ReadError> {
    read_from(io::stdin().lock(), 0).and_then(Data::of)
}

/// The size of a file, if it is one that may be read.
pub(crate) fn size(path: &Path) -> Result<u64, ReadError> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(ReadError::Missing),
        Err(error) => Err(error.into()),
        Ok(metadata) if metadata.is_dir() => Err(ReadError::Directory),
        Ok(metadata) if metadata.len() > MAX_BYTES => Err(ReadError::TooLarge),
        Ok(metadata) => Ok(metadata.len()),
    }
}

fn read_from(reader: impl Read, expected_size: u64) -> Result<Vec<u8>, ReadError> {
    let mut reader = reader.take(MAX_BYTES + 1);
    let mut bytes = Vec::with_capacity(expected_size as usize + 1);
    reader.by_ref().take(SAMPLE_BYTES).read_to_end(&mut bytes)?;
    if !is_bitcode(&bytes) && is_binary(&decode_lossily(&bytes)) {
        return Err(ReadError::Binary);
    }
    reader.read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES { Err(ReadError::TooLarge) } else { Ok(bytes) }
}

pub(crate) fn is_bitcode(bytes: &[u8]) -> bool {
    BITCODE_MAGICS.iter().any(|magic| bytes.starts_with(magic))
}

/// Text may hold a stray control character, but not one in every twenty.
fn is_binary(sample: &str) -> bool {
    let odd =
        sample.chars().filter(|&c| c.is_control() && !c.is_whitespace() && c != '\x1b').count();
    odd * 20 > sample.chars().count()
}

/// Replaces the file at `path` in one step, once the new one is on the disk. It must be none of the `inputs`, where `-`
/// is standard input.
pub(crate) fn write(path: &Path, bytes: &[u8], inputs: &[PathBuf]) -> io::Result<()> {
    if inputs.iter().any(|input| is_same(path, input)) {
        return Err(io::Error::other("it is also an input, so choose another name"));
    }
    replace(path, bytes, File::sync_all)
}

/// Whether both lead to one ordinary file, by whatever links. An `input` of `-` is standard input.
pub(crate) fn is_same(path: &Path, input: &Path) -> bool {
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

/// The cause of an error in plain words, without the system's number for it.
pub(crate) fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::StorageFull => "no space is left on the disk".into(),
        io::ErrorKind::NotFound => "no such file or directory".into(),
        _ => error.to_string().split(" (os error").next().unwrap_or_default().to_lowercase(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_binary_input_is_refused_at_once() {
        assert!(matches!(read_from(io::repeat(0), 0), Err(ReadError::Binary)));
    }

    #[test]
    fn a_write_replaces_the_file_and_leaves_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.svg");
        write(&path, b"the first and longer text", &[]).unwrap();
        write(&path, b"second", &[]).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"second");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_disk_that_is_found_full_at_the_end_leaves_only_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("graph.svg");
        write(&path, b"old", &[]).unwrap();
        let error = replace(&path, b"new", |_| Err(io::ErrorKind::StorageFull.into())).unwrap_err();
        assert_eq!(describe(&error), "no space is left on the disk");
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
