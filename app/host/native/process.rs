//! Running a program with an argument list, a time limit and a way to stop it.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use cfgscope_trace::Progress;
use wait_timeout::ChildExt;

use crate::host::encoding::decode;
use crate::host::file::MAX_BYTES;
use crate::host::program::Delivery;
use crate::host::{Ending, Invocation, Output, ToolError};

const POLL: Duration = Duration::from_millis(25);

/// The standard streams are temporary files, so that no pipe can fill up or be held open by the program's children.
pub(super) fn run(
    Invocation { program, arguments, input, delivery, limit }: Invocation<'_>,
    progress: &Progress,
) -> Result<Output, ToolError> {
    let attempt = || -> io::Result<_> {
        let (mut stdin, stdout, stderr) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        let path = match delivery {
            Delivery::StandardInput => {
                stdin.write_all(input).and_then(|()| stdin.rewind())?;
                None
            }
            Delivery::File => {
                let mut file =
                    tempfile::Builder::new().prefix("cfgscope-").suffix(".ll").tempfile()?;
                file.write_all(input)?;
                Some(file.into_temp_path())
            }
        };
        let mut command = Command::new(program);
        command
            .args(arguments)
            .args(&path)
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        #[cfg(windows)]
        super::windows::open_no_console_for(&mut command);
        let mut child = command.spawn()?;
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        let ending =
            progress.waiting_for(&name, || wait(&mut child, [&stdout, &stderr], limit, progress));
        // Does nothing if it has ended.
        child.kill().and_then(|()| child.wait())?;
        Ok((ending?, Output { stdout: read_back(stdout)?, stderr: read_back(stderr)? }))
    };
    match attempt().map_err(|cause| ToolError::Start { program: program.into(), cause })? {
        _ if progress.is_cancelled() => Err(ToolError::Cancelled),
        (None, output) => Ok(output),
        (Some(ending), Output { stdout, stderr }) => {
            let output = if stderr.trim().is_empty() { stdout } else { stderr };
            Err(ToolError::Failed { program: program.into(), ending, output })
        }
    }
}

fn wait(
    child: &mut Child,
    outputs: [&File; 2],
    limit: Duration,
    progress: &Progress,
) -> io::Result<Option<Ending>> {
    let start = Instant::now();
    while !progress.is_cancelled() {
        if let Some(status) = child.wait_timeout(POLL)? {
            return Ok(match status.code() {
                Some(0) => None,
                // Windows reports an exception as a negative status.
                Some(code @ 1..) => Some(Ending::Status(code)),
                _ => Some(Ending::Crash(status.to_string())),
            });
        }
        if start.elapsed() > limit {
            return Ok(Some(Ending::Timeout(limit)));
        }
        if outputs[0].metadata()?.len() + outputs[1].metadata()?.len() > MAX_BYTES {
            return Ok(Some(Ending::Flood));
        }
    }
    Ok(None)
}

fn read_back(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(decode(bytes))
}
