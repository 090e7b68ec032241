//! The window on a desktop: opening it, fitting it to the screen, and closing it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use eframe::egui::{self, Context, Ui, Vec2, ViewportCommand, vec2};
use winit::dpi::{LogicalSize, PhysicalPosition};

use super::App;
use crate::formats::settings::Settings;
use crate::host::Host;
use crate::state::Message;

const MIN_WINDOW: Vec2 = vec2(760.0, 480.0);
/// About what a title bar and a task bar take of a screen. winit does not know.
const BARS: Vec2 = vec2(0.0, 80.0);
/// What a window that is not maximized leaves free.
const SCREEN_MARGIN: Vec2 = vec2(40.0, 120.0);

const OPENGL_ADVICE: &str = if cfg!(windows) {
    "Install the graphics card's driver. Over remote desktop or in a virtual machine, put the DLLs of Mesa's software OpenGL \
     (opengl32.dll and those that come with it) beside cfgscope.exe"
} else {
    "Install the graphics card's driver, or Mesa, and set LIBGL_ALWAYS_SOFTWARE=1 to draw without the card"
};

#[derive(Debug, thiserror::Error)]
#[error(
    "cannot open the window: {cause}.\nThe subcommands need no display: try `cfgscope export FILE -o graph.svg`, or see `cfgscope --help`"
)]
pub(crate) struct WindowError {
    cause: String,
}

impl From<eframe::Error> for WindowError {
    fn from(error: eframe::Error) -> Self {
        use eframe::Error::{Glutin, NoGlutinConfigs, OpenGL, Winit, WinitEventLoop};
        let lacks_opengl = |detail: &dyn std::fmt::Display| {
            let detail = detail.to_string();
            format!("it needs OpenGL 2.0 or later ({}).\n{OPENGL_ADVICE}", detail.trim())
        };
        let cause = match error {
            Winit(_) | WinitEventLoop(_) => "there is no display".to_owned(),
            Glutin(error) => lacks_opengl(&error),
            NoGlutinConfigs(_, error) => lacks_opengl(&error),
            OpenGL(error) => lacks_opengl(&error),
            other => other.to_string(),
        };
        Self { cause }
    }
}

/// Opens the window, and returns when it is closed.
pub(crate) fn run(host: Arc<dyn Host>, files: Vec<PathBuf>) -> Result<(), WindowError> {
    let open = || open(host, files);
    #[cfg(windows)]
    let open = || crate::host::native::windows::without_own_console(open);
    open()
}

fn open(host: Arc<dyn Host>, files: Vec<PathBuf>) -> Result<(), WindowError> {
    let settings_path = host.settings_path();
    let settings = settings_path.as_deref().and_then(|path| Settings::load(&*host, path).ok());
    let wanted = Vec2::from(settings.unwrap_or_default().window_size).max(MIN_WINDOW);
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("cfgscope")
        .with_inner_size(wanted)
        .with_icon(super::icon());
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let create = |creation: &eframe::CreationContext<'_>| -> Result<Box<dyn eframe::App>, _> {
        let context = &creation.egui_ctx;
        let mut app = App::new(context, host, settings_path, files);
        app.zoom =
            creation.winit_window().map_or(1.0, |window| fit_to_screen(window, context, wanted));
        context.set_zoom_factor(app.zoom);
        Ok(Box::new(Window::new(app, context)))
    };
    Ok(eframe::run_native("cfgscope", options, Box::new(create))?)
}

/// How a window opens on a screen. Sizes are in the system's points.
#[derive(Debug, PartialEq)]
struct Fit {
    size: Vec2,
    /// Only the window manager knows how much room there is, so a window that wants it all is left to that.
    is_maximized: bool,
    /// At which the panels fit.
    zoom: f32,
}

impl Fit {
    fn of(wanted: Vec2, screen: Vec2) -> Self {
        let less = |margin: Vec2| (screen - margin).max(screen / 2.0);
        let room = less(SCREEN_MARGIN);
        let is_maximized = wanted.x > room.x && wanted.y > room.y;
        let (bounds, least) = if is_maximized { (screen, less(BARS)) } else { (room, room) };
        let zoom = (least / MIN_WINDOW).min_elem().min(1.0);
        Self { size: wanted.min(bounds), is_maximized, zoom }
    }
}

/// Gives the zoom.
fn fit_to_screen(window: &winit::window::Window, context: &Context, wanted: Vec2) -> f32 {
    let logical = |size: Vec2| LogicalSize::new(size.x, size.y);
    // Wayland does not say where a window is until it is shown.
    let monitor = window.current_monitor().or_else(|| window.available_monitors().next());
    let Some(monitor) = monitor.filter(|it| it.size().width.min(it.size().height) > 1) else {
        window.set_min_inner_size(Some(logical(MIN_WINDOW)));
        return 1.0;
    };
    let scale = monitor.scale_factor() as f32;
    let screen = vec2(monitor.size().width as f32, monitor.size().height as f32) / scale;
    let Fit { size, is_maximized, zoom } = Fit::of(wanted, screen);
    window.set_min_inner_size(Some(logical(MIN_WINDOW * zoom)));
    _ = window.request_inner_size(logical(size));
    // The title bar takes its place from the space below, and most task bars are there too.
    let offset = (screen - size) * vec2(0.5, 0.25) * scale;
    let PhysicalPosition { x, y } = monitor.position();
    window.set_outer_position(PhysicalPosition::new(x + offset.x as i32, y + offset.y as i32));
    if is_maximized {
        // This takes effect after the first frame. X11 would ignore it now, while the window is hidden.
        context.send_viewport_cmd(ViewportCommand::Maximized(true));
    }
    zoom
}

/// Guards unsaved work from the ways to quit that come while no frame is drawn.
struct Window {
    app: App,
    has_unsaved_work: Arc<AtomicBool>,
}

impl Window {
    #[cfg_attr(not(target_os = "macos"), expect(unused_variables))]
    fn new(app: App, context: &Context) -> Self {
        let has_unsaved_work = Arc::new(AtomicBool::new(false));
        #[cfg(target_os = "macos")]
        {
            let (context, has_unsaved_work) = (context.clone(), has_unsaved_work.clone());
            crate::host::native::macos::ask_before_quitting(move || {
                let must_ask = has_unsaved_work.load(Ordering::Relaxed);
                if must_ask {
                    context.send_viewport_cmd(ViewportCommand::Close);
                }
                !must_ask
            });
        }
        Self { app, has_unsaved_work }
    }
}

impl eframe::App for Window {
    /// Unlike `ui`, this is called while the window is minimized or covered.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        let is_closing = context.input(|input| input.viewport().close_requested());
        if is_closing && self.has_unsaved_work.load(Ordering::Relaxed) {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            context.send_viewport_cmd(ViewportCommand::Minimized(false));
            context.send_viewport_cmd(ViewportCommand::Focus);
            self.app.state.update(Message::Quit);
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.app.frame(ui);
        let state = &self.app.state;
        let must_ask = !state.should_quit && state.must_ask_before(&Message::Quit);
        self.has_unsaved_work.store(must_ask, Ordering::Relaxed);
    }

    fn on_exit(&mut self, gl: Option<&eframe::glow::Context>) {
        self.app.on_exit(gl);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_window_and_its_panels_fit_at_any_scale() {
        let wanted = Vec2::from(Settings::default().window_size);
        for pixels in [vec2(1024.0, 600.0), vec2(1600.0, 1000.0), vec2(3840.0, 2160.0)] {
            for scale in [1.0, 1.25, 1.5, 2.0, 3.0] {
                let (screen, fit) = (pixels / scale, Fit::of(wanted, pixels / scale));
                let size = fit.size.min(screen - BARS);
                assert!((screen - fit.size).min_elem() >= 0.0, "{screen}: {fit:?}");
                assert!((size / fit.zoom - MIN_WINDOW).min_elem() > -0.1, "{screen}: {fit:?}");
            }
        }
        let plain = |size| Fit { size, is_maximized: false, zoom: 1.0 };
        assert_eq!(Fit::of(wanted, vec2(1920.0, 1080.0)), plain(wanted));
        assert_eq!(Fit::of(wanted, vec2(1536.0, 864.0)), plain(vec2(1440.0, 744.0)));
    }

    #[test]
    fn a_hidden_window_with_unsaved_work_comes_back_and_does_not_close() {
        let context = Context::default();
        let app = App::new(&context, Arc::new(crate::host::Native), None, Vec::new());
        let mut window = Window { app, has_unsaved_work: Arc::new(true.into()) };
        let mut input = egui::RawInput::default();
        let root = input.viewports.entry(egui::ViewportId::ROOT).or_default();
        root.events.push(egui::ViewportEvent::Close);
        let mut frame = eframe::Frame::_new_kittest();
        let output = context
            .run_logic(&input, |context| eframe::App::logic(&mut window, context, &mut frame));
        let commands = &output.viewport_commands[&egui::ViewportId::ROOT];
        assert!(commands.contains(&ViewportCommand::CancelClose));
        assert!(commands.contains(&ViewportCommand::Minimized(false)));
    }
}
