//! One program for both a prompt and a double-click.
//!
//! It is a console program, since cmd and PowerShell wait for no other kind. Its manifest asks that no console be made for
//! it, and on a Windows too old to heed that, it closes the one that it was given.

#![allow(unsafe_code, reason = "no crate of ours makes these calls")]

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::panic::{self, AssertUnwindSafe};
use std::process::Command;

use windows_sys::Win32::System::Console::{
    FreeConsole, GetConsoleProcessList, STD_ERROR_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE,
    SetStdHandle,
};

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// For the life of the window. If that ends badly, and nobody would see why, a message box says so.
pub(crate) fn without_own_console<E: Display>(
    window: impl FnOnce() -> Result<(), E>,
) -> Result<(), E> {
    close_own_console();
    let result = panic::catch_unwind(AssertUnwindSafe(window)).unwrap_or_else(|panic| {
        alert_if_unheard("This is a fault in cfgscope. Start it from a prompt to see the details.");
        panic::resume_unwind(panic)
    });
    result.inspect_err(|error| alert_if_unheard(&format!("cfgscope {error}")))
}

/// Only if it was made for this program alone. A shell's is kept, and so are pipes and files.
fn close_own_console() {
    if programs_on_console() != 1 {
        return;
    }
    let streams = [
        (STD_INPUT_HANDLE, io::stdin().is_terminal()),
        (STD_OUTPUT_HANDLE, io::stdout().is_terminal()),
        (STD_ERROR_HANDLE, io::stderr().is_terminal()),
    ];
    // A closed handle's number may go to the next file that is opened, so none is left behind.
    for (stream, _) in streams.into_iter().filter(|(_, is_console)| *is_console) {
        // SAFETY: The standard library asks for the handle at each use, and takes null for no stream.
        unsafe { SetStdHandle(stream, std::ptr::null_mut()) };
    }
    // SAFETY: Nothing holds a handle to the console.
    unsafe { FreeConsole() };
}

fn alert_if_unheard(message: &str) {
    if io::stderr().as_raw_handle().is_null() {
        let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error);
        dialog.set_title("cfgscope cannot go on").set_description(message).show();
    }
}

/// Where there is a console the program shares it, so that Ctrl+C stops both.
pub(super) fn open_no_console_for(command: &mut Command) {
    if programs_on_console() == 0 {
        command.creation_flags(CREATE_NO_WINDOW);
    }
}

/// Zero if there is no console.
fn programs_on_console() -> u32 {
    let mut ids = [0; 2];
    // SAFETY: The length is the buffer's. If there are more programs, only their number is given.
    unsafe { GetConsoleProcessList(ids.as_mut_ptr(), 2) }
}
