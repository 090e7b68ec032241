//! Reading input, and writing output so that a failure leaves the old file whole.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

/// The most that is read from a file, from standard input or from a tool.
pub(crate) const MAX_BYTES: u64 = 1 << 30;

/// How much is looked at to tell text from anything else.
const SAMPLE_BYTES: u64 = 4096;

const BITCODE_MAGICS: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

/// What a file holds.
pub(crate) enum Data {
    Text(String),
    Bitcode(Vec<u8>),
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
    let size = size(path)?;
    read_from(File::open(path)?, size)
}

pub(crate) fn read_stdin() -> Result<Data, ReadError> {
    read_from(io::stdin().lock(), 0)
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

fn read_from(reader: impl Read, expected_size: u64) -> Result<Data, ReadError> {
    let mut reader = reader.take(MAX_BYTES + 1);
    let mut bytes = Vec::with_capacity(expected_size as usize + 1);
    reader.by_ref().take(SAMPLE_BYTES).read_to_end(&mut bytes)?;
    let is_bitcode = BITCODE_MAGICS.iter().any(|magic| bytes.starts_with(magic));
    if !is_bitcode && is_binary(&decode(bytes.clone())) {
        return Err(ReadError::Binary);
    }
    reader.read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(ReadError::TooLarge);
    }
    if is_bitcode {
        return Ok(Data::Bitcode(bytes));
    }
    let text = decode(bytes);
    if text.trim_start().is_empty() { Err(ReadError::Empty) } else { Ok(Data::Text(text)) }
}

/// Text may hold a stray control character, but not one in every twenty.
fn is_binary(sample: &str) -> bool {
    let odd =
        sample.chars().filter(|&c| c.is_control() && !c.is_whitespace() && c != '\x1b').count();
    odd * 20 > sample.chars().count()
}

pub(super) fn decode(bytes: Vec<u8>) -> String {
    match encoding_rs::UTF_8.decode(&bytes).0 {
        // Keeping the buffer halves the memory that a large log needs.
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).unwrap_or_default()
        }
        text => text.into_owned(),
    }
}

/// Replaces the file at `path` in one step, once the new one is on the disk.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace(path, bytes, |file| file.sync_all())
}

/// The same without waiting for the disk, for what can be made again after a power cut.
pub(crate) fn write_unflushed(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A network's file system may report a full disk only now, and dropping the file would hide that.
    replace(path, bytes, |file| {
        cfg_select! {
            unix => { Ok(nix::unistd::close(file)?) }
            _ => { file.sync_all() }
        }
    })
}

fn replace(path: &Path, bytes: &[u8], finish: fn(File) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A device or a pipe cannot be replaced.
        return fs::write(path, bytes);
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    // Made by `File`, it gets ordinary permissions and not a temporary file's private ones.
    let mut draft = tempfile::Builder::new()
        .prefix(".cfgscope-")
        .make_in(folder, |path| File::create_new(path))?;
    draft.as_file_mut().write_all(bytes)?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    let (file, draft) = draft.into_parts();
    finish(file)?;
    draft.persist(&target).map_err(|failure| failure.error)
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
        write(&path, b"the first and longer text").unwrap();
        write(&path, b"second").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"second");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_disk_that_is_found_full_at_the_end_leaves_only_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("graph.svg");
        write_unflushed(&path, b"old").unwrap();
        let error = replace(&path, b"new", |_| Err(io::ErrorKind::StorageFull.into())).unwrap_err();
        assert_eq!(describe(&error), "no space is left on the disk");
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
