//! A line on standard error that shows a long command at work. Only a terminal gets it, and it is
//! wiped before anything else is written.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use cfgscope_basics::{count, lock};
use cfgscope_trace::Progress;

use crate::host::native::threads;
use crate::host::{Host, Native};

/// A command that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);

// A process runs one command, and has one standard error.
static PROGRESS: LazyLock<Progress> = LazyLock::new(Progress::default);
static LINE: Mutex<Line> = Mutex::new(Line { width: 0 });

/// What the command's work reports to.
pub(super) fn shared() -> &'static Progress {
    &PROGRESS
}

/// Does the work, with `activity` on the line meanwhile.
pub(super) fn show<T>(activity: &str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (running, ended) = mpsc::channel::<()>();
    let keep_drawing = move || {
        let (start, mut pause) = (Native.now(), DELAY);
        while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            lock(&LINE)
                .draw(&mut io::stderr(), &describe(activity, shared(), Native.now() - start));
            pause = INTERVAL;
        }
        lock(&LINE).wipe(&mut io::stderr());
    };
    threads::alongside(keep_drawing, || {
        // However the work ends, dropping this ends the drawing.
        let _running = running;
        work()
    })
}

/// Keeps the line off the terminal during `read`, if the user may be typing there. It must write no message.
pub(super) fn hide_while_typing<T>(read: impl FnOnce() -> T) -> T {
    if !io::stdin().is_terminal() {
        return read();
    }
    let mut line = lock(&LINE);
    line.wipe(&mut io::stderr());
    read()
}

/// Writes a message on standard error, in place of the line. If even that fails, there is nobody
/// left to tell.
pub(super) fn write_message(message: &str) {
    let (mut line, mut stderr) = (lock(&LINE), io::stderr());
    line.wipe(&mut stderr);
    writeln!(stderr, "{message}").ok();
}

fn describe(activity: &str, progress: &Progress, elapsed: Duration) -> String {
    let seconds = elapsed.as_secs();
    match (progress.awaited(), progress.done()) {
        (Some(tool), _) => format!("Waiting for {tool}: {seconds} s"),
        (None, 0) => format!("{activity}: {seconds} s"),
        (None, done) => format!("{activity}: {seconds} s, {}", count(done, "step")),
    }
}

/// It is drawn with carriage returns and spaces, which every terminal knows.
struct Line {
    /// The columns that have been written to since it was last wiped.
    width: usize,
}

impl Line {
    fn draw(&mut self, terminal: &mut impl Write, text: &str) {
        self.width = self.width.max(text.chars().count());
        terminal.write_all(format!("\r{text:0$}", self.width).as_bytes()).ok();
    }

    fn wipe(&mut self, terminal: &mut impl Write) {
        if let width @ 1.. = std::mem::take(&mut self.width) {
            terminal.write_all(format!("\r{:width$}\r", "").as_bytes()).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_text_covers_the_last_and_wiping_leaves_nothing() {
        let (mut line, mut terminal) = (Line { width: 0 }, Vec::new());
        line.wipe(&mut terminal);
        line.draw(&mut terminal, "long");
        line.draw(&mut terminal, "so");
        line.wipe(&mut terminal);
        line.wipe(&mut terminal);
        assert_eq!(terminal, b"\rlong\rso  \r    \r");
    }

    #[test]
    fn the_line_counts_steps_or_names_the_tool() {
        let progress = Progress::default();
        let text = || describe("Tracing", &progress, Duration::from_millis(2_500));
        assert_eq!(text(), "Tracing: 2 s");
        progress.advance();
        assert_eq!(progress.waiting_for("opt", text), "Waiting for opt: 2 s");
        assert_eq!(text(), "Tracing: 2 s, 1 step");
    }
}
