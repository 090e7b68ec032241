//! The real program in a real window. `CFGSCOPE_PROGRAM` names another build of it, and an `.exe` is run by wine.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

/// Ends its process when the test does.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// An X server, and a folder for the program to work in.
struct Screen {
    display: String,
    folder: TempDir,
    _server: Running,
}

impl Screen {
    fn new(size: &str) -> Self {
        let server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-noreset", "-screen", "0", &format!("{size}x24")])
            .stdout(Stdio::piped())
            .spawn();
        let mut server = Running(server.expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap();
        let (display, folder) = (format!(":{}", number.unwrap()), tempfile::tempdir().unwrap());
        let sample = include_str!("../../samples/shared-unreachable.ll");
        std::fs::write(folder.path().join("shared-unreachable.ll"), sample).unwrap();
        Self { display, folder, _server: server }
    }

    fn program(&self) -> Command {
        let program = std::env::var_os("CFGSCOPE_PROGRAM");
        let program = PathBuf::from(program.unwrap_or(env!("CARGO_BIN_EXE_cfgscope").into()));
        let mut command = Command::new(&program);
        if program.extension() == Some("exe".as_ref()) {
            command = Command::new("wine");
            command.arg(program);
        }
        command.arg("shared-unreachable.ll").current_dir(&self.folder);
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command.env("CFGSCOPE_SETTINGS", "./settings.ron");
        command
    }

    fn xdotool(&self, arguments: &[&str]) -> String {
        let output = Command::new("xdotool").args(arguments).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("xdotool is installed").stdout).unwrap()
    }

    fn window(&self) -> String {
        let search = ["search", "--onlyvisible", "--name", "shared-unreachable.ll - cfgscope"];
        eventually("the window", || self.xdotool(&search).lines().next().map(str::to_owned))
    }

    fn geometry(&self, window: &str) -> [u32; 4] {
        let lines = self.xdotool(&["getwindowgeometry", "--shell", window]);
        let number = |name| lines.lines().find_map(|line| line.strip_prefix(name)?.parse().ok());
        ["X=", "Y=", "WIDTH=", "HEIGHT="].map(|name| number(name).unwrap())
    }

    /// Starts a window manager.
    fn manage(&self) -> Running {
        let manager = Command::new("openbox").env("DISPLAY", &self.display).spawn();
        let manager = Running(manager.expect("openbox is installed"));
        eventually("openbox", || self.xdotool(&["get_desktop"]).trim().parse::<u32>().ok());
        manager
    }

    fn read(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.folder.path().join(name)).ok()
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
    let screen = Screen::new("1500x950");
    let mut app = Running(screen.program().spawn().unwrap());
    screen.xdotool(&["windowfocus", "--sync", &screen.window()]);

    // Keys that come before the first picture do nothing, so they are sent until they take effect.
    eventually("an export of the last step", || {
        for key in ["End", "ctrl+e", "Return"] {
            screen.xdotool(&["key", key, "sleep", "1"]);
        }
        screen.read("shared-unreachable.svg")?.contains("unreachable.for.entry").then_some(())
    });
    let status = eventually("the program to end", || {
        screen.xdotool(&["key", "Escape", "ctrl+q"]);
        app.0.try_wait().unwrap()
    });
    assert!(status.success());
    assert!(screen.read("settings.ron").unwrap().contains("shared-unreachable.ll"));
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_first_window_lies_within_the_screen_at_any_scale() {
    for scale in ["1", "2", "3"] {
        let screen = Screen::new("1600x1000");
        let _app = Running(screen.program().env("WINIT_X11_SCALE_FACTOR", scale).spawn().unwrap());
        let place @ [x, y, width, height] = screen.geometry(&screen.window());
        assert!(x + width <= 1600 && y + height <= 1000 && width >= 1440, "{scale}: {place:?}");
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool and openbox"]
fn the_first_window_leaves_room_for_its_title_bar() {
    let screen = Screen::new("1600x1000");
    let _manager = screen.manage();
    let _app = Running(screen.program().env("WINIT_X11_SCALE_FACTOR", "2").spawn().unwrap());
    let window = screen.window();
    eventually("the window to be maximized", || (screen.geometry(&window)[3] < 1000).then_some(()));
}

#[test]
#[ignore = "needs Xvfb and Mesa"]
fn with_an_old_opengl_it_says_what_to_do() {
    let screen = Screen::new("800x600");
    let mut program = screen.program();
    program.env("MESA_GL_VERSION_OVERRIDE", "1.1").env("MESA_GLES_VERSION_OVERRIDE", "1.1");
    // Unlike a pipe, a file is not held open by wine's services.
    program.stderr(std::fs::File::create(screen.folder.path().join("stderr")).unwrap());
    let mut app = Running(program.spawn().unwrap());
    let status = eventually("the program to end", || app.0.try_wait().unwrap());
    let message = screen.read("stderr").unwrap();
    assert!(message.contains("needs OpenGL 2.0") && message.contains("Mesa"), "{message}");
    assert_eq!(status.code(), Some(2));
}

#[test]
fn with_no_display_it_points_to_the_subcommands() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cfgscope"));
    let output = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.contains("no display") && message.contains("cfgscope export"), "{message}");
    assert_eq!(output.status.code(), Some(2));
}
