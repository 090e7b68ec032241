//! What may be read and written, on any host.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::Host;
use super::encoding::{decode, decode_lossily};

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

pub(crate) fn read(host: &dyn Host, path: &Path) -> Result<Data, ReadError> {
    host.read(path).and_then(Data::of)
}

pub(crate) fn read_stdin(host: &dyn Host) -> Result<Data, ReadError> {
    host.read_stdin().and_then(Data::of)
}

/// How every host reads: binary data is refused at once, and nothing is read past the limit.
pub(crate) fn read_from(reader: impl Read, expected_size: u64) -> Result<Vec<u8>, ReadError> {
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

/// Replaces the file at `path`, which must be none of the `inputs`. An input of `-` is standard input.
pub(crate) fn write(
    host: &dyn Host,
    path: &Path,
    bytes: &[u8],
    inputs: &[PathBuf],
) -> io::Result<()> {
    if inputs.iter().any(|input| host.is_same(path, input)) {
        return Err(io::Error::other("it is also an input, so choose another name"));
    }
    host.write(path, bytes)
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
}
