//! The real program in a real window.

#![allow(clippy::unwrap_used)]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

/// Ends its process when the test does.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// The limit only keeps a failure from hanging.
fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let mut attempts = (0..240).map(|_| std::thread::sleep(Duration::from_millis(500)));
    attempts.find_map(|()| attempt()).unwrap_or_else(|| panic!("gave up waiting for {what}"))
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_window_opens_a_file_steps_exports_and_quits() {
    let server = Command::new("Xvfb")
        .args(["-displayfd", "1", "-screen", "0", "1500x950x24"])
        .stdout(Stdio::piped())
        .spawn();
    let mut server = Running(server.expect("Xvfb is installed"));
    let display = format!(
        ":{}",
        BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap()
    );
    let xdotool = |arguments: &[&str]| {
        let output = Command::new("xdotool")
            .args(arguments)
            .env("DISPLAY", &display)
            .output()
            .expect("xdotool is installed");
        String::from_utf8(output.stdout).unwrap().lines().next().map(str::to_owned)
    };

    let folder = tempfile::tempdir().unwrap();
    let app = Command::new(env!("CARGO_BIN_EXE_cfgscope"))
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/samples/shared-unreachable.ll"))
        .current_dir(folder.path())
        .env("DISPLAY", &display)
        .env_remove("WAYLAND_DISPLAY")
        .env("CFGSCOPE_SETTINGS", folder.path().join("settings.ron"))
        .spawn();
    let mut app = Running(app.unwrap());
    let window = eventually("the window", || {
        xdotool(&["search", "--onlyvisible", "--name", "shared-unreachable.ll - cfgscope"])
    });
    xdotool(&["windowfocus", "--sync", &window]);

    // Keys that come before the first picture do nothing, so they are sent until they take effect.
    eventually("an export of the last step", || {
        for key in ["End", "ctrl+e", "Return"] {
            xdotool(&["key", key, "sleep", "1"]);
        }
        let svg = std::fs::read_to_string(folder.path().join("shared-unreachable.svg")).ok()?;
        svg.contains("unreachable.for.entry").then_some(())
    });
    xdotool(&["key", "ctrl+q"]);
    assert!(eventually("the program to end", || app.0.try_wait().unwrap()).success());
    assert!(
        std::fs::read_to_string(folder.path().join("settings.ron"))
            .unwrap()
            .contains("shared-unreachable.ll")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_points_to_the_subcommands() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cfgscope"));
    let output = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.contains("no display") && message.contains("cfgscope export"), "{message}");
    assert_eq!(output.status.code(), Some(2));
}
