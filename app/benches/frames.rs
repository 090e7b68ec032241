//! What a frame and a change of step cost in the window, with no GPU involved.
//!
//! `CFGSCOPE_SHARED=../shared cargo bench --bench frames [-- FILTER]`

// The window is private to the program, so its sources are compiled in here once more.
#![allow(unused, clippy::unwrap_used)]

#[path = "../document/mod.rs"]
mod document;
#[path = "../formats/mod.rs"]
mod formats;
#[path = "../host/mod.rs"]
mod host;
#[path = "../samples.rs"]
mod samples;
#[path = "../state/mod.rs"]
mod state;
#[path = "../ui/mod.rs"]
mod ui;
#[path = "../view/mod.rs"]
mod view;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use cfgscope_ir::Name;
use cfgscope_passes::Pass;
use eframe::egui::{Context, RawInput, Rect, pos2};
use state::{Message, Move, Navigate, Play, Session, Source};
use view::Mode;

fn main() {
    let large = |name: &str| {
        let path = Path::new(&std::env::var_os("CFGSCOPE_SHARED").expect("CFGSCOPE_SHARED is set"))
            .join("large")
            .join(name);
        String::from_utf8(Command::new("xz").arg("-dc").arg(path).output().unwrap().stdout).unwrap()
    };
    println!(
        "| Function | Blocks | Zoom | Frame, median | 95th percentile |\n|---|---|---|---|---|"
    );
    let mut huge = Window::open(generated(10_000), None, Pass::Funclets);
    let zooms = [0.02, 0.05, 0.08, 0.12, 0.15, 0.18, 0.22, 0.3, 0.45, 1.0, 3.0].map(Some);
    for zoom in [None].into_iter().chain(zooms) {
        huge.time_frames("generated", zoom);
    }
    let mut sqlite =
        Window::open(large("sqlite3.ll.xz"), Some("sqlite3VdbeExec"), Pass::Structurize);
    let mut pragma = Window::open(large("sqlite3.ll.xz"), Some("sqlite3Pragma"), Pass::Structurize);
    let mut report = Window::open(large("report-O2.ll.xz"), None, Pass::Funclets);
    for zoom in [None, Some(0.12), Some(0.45), Some(1.0)] {
        sqlite.time_frames("sqlite3VdbeExec", zoom);
        report.time_frames("report-O2", zoom);
    }
    println!(
        "\n| Trace | Blocks | Steps | Random jump, median | 95th percentile | Next step, median |\n|---|---|---|---|---|---|"
    );
    Window::open(generated(2_000), None, Pass::Funclets).time_steps("generated, funclets");
    report.time_steps("report-O2, funclets");
    pragma.time_steps("sqlite3Pragma, structurize");
    sqlite.time_steps("sqlite3VdbeExec, structurize");
    sqlite.send(Message::SetMode(Mode::of_pass(Pass::Pointers)));
    sqlite.time_steps("sqlite3VdbeExec, pointers");
}

/// Wide rows of invokes whose cleanups share a block with the body.
fn generated(blocks: usize) -> String {
    const ARMS: usize = 24;
    let mut text =
        "define void @generated(i32 %n) personality ptr @__CxxFrameHandler3 {\n".to_owned();
    let rows = blocks / (1 + 4 * ARMS) + 1;
    for row in 0..rows {
        let cases: String =
            (1..ARMS).map(|arm| format!(" i32 {arm}, label %try{row}.{arm}")).collect();
        writeln!(text, "row{row}:\n  switch i32 %n, label %try{row}.0 [{cases} ]").unwrap();
        for at in (0..ARMS).map(|arm| format!("{row}.{arm}")) {
            writeln!(text, "try{at}:\n  %v{at} = mul i32 %n, 3\n  invoke void @work(i32 %v{at}) to label %ok{at} unwind label %pad{at}").unwrap();
            writeln!(text, "ok{at}:\n  %c{at} = icmp eq i32 %v{at}, 0\n  br i1 %c{at}, label %stop{at}, label %row{}", row + 1).unwrap();
            writeln!(text, "pad{at}:\n  %p{at} = cleanuppad within none []\n  br label %stop{at}\nstop{at}:\n  unreachable").unwrap();
        }
    }
    text + &format!("row{rows}:\n  ret void\n}}\n")
}

struct Window {
    context: Context,
    app: ui::App,
}

impl Window {
    fn open(text: String, function: Option<&str>, pass: Pass) -> Self {
        let context = Context::default();
        let mut window = Self { app: ui::App::new(&context, None, Vec::new()), context };
        window.send(Message::Open(Source::Paste(text)));
        function.into_iter().for_each(|name| window.send(Message::ShowFunction(Name::named(name))));
        window.send(Message::SetMode(Mode::of_pass(pass)));
        window
    }

    fn session(&self) -> &Session {
        self.app.state.session.as_ref().unwrap()
    }

    /// Applies a message, and waits for its picture.
    fn send(&mut self, message: impl Into<Message>) {
        self.app.state.update(message.into());
        self.app.state.tick(0.0);
        while self.app.state.is_working() {
            std::thread::sleep(Duration::from_micros(50));
            self.app.state.tick(0.0);
        }
    }

    /// All panels, and tessellation.
    fn frame(&mut self) {
        let screen_rect = Some(Rect::from_min_max(pos2(0.0, 0.0), pos2(1440.0, 900.0)));
        let mut output = self
            .context
            .run_ui(RawInput { screen_rect, ..RawInput::default() }, |ui| self.app.frame(ui));
        std::hint::black_box(
            self.context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point),
        );
        output.drop_without_applying_deltas();
    }

    /// Pans while the first step that adds a block is animated. With no zoom, the graph is fitted.
    fn time_frames(&mut self, name: &str, zoom: Option<f64>) {
        if !is_wanted(name) {
            return;
        }
        let stage = self.session().stage().unwrap().clone();
        let trace = stage.trace().unwrap();
        let step = trace
            .steps()
            .iter()
            .position(|step| step.function.block_count() > trace.input().block_count());
        let step = step.unwrap_or(trace.last_index());
        self.frame();
        self.send(Play::GoTo(step - 1));
        self.send(Navigate::Fit);
        (0..20).for_each(|_| self.app.state.tick(1.0));
        if let Some(zoom) = zoom {
            let factor = zoom / self.session().cameras[0].pose.zoom;
            self.send(Navigate::Camera {
                pane: 0,
                motion: Move::Zoom { factor, around: kurbo::Vec2::ZERO },
            });
        }
        self.send(Play::GoTo(step));
        let times = (0..50).map(|_| {
            self.app
                .state
                .update(Navigate::Camera { pane: 0, motion: Move::Pan((2.0, 4.0).into()) }.into());
            assert!(self.session().playback.previous.is_some(), "the step is still being animated");
            timed(|| self.frame())
        });
        let ([median, slow], zoom) =
            (percentiles(times), zoom.map_or("fit".to_owned(), |zoom| zoom.to_string()));
        println!(
            "| {name} | {} | {zoom} | {median:.1} ms | {slow:.1} ms |",
            trace.input().block_count()
        );
    }

    /// From the message to the finished picture, layout included.
    fn time_steps(&mut self, name: &str) {
        if !is_wanted(name) {
            return;
        }
        let stage = self.session().stage().unwrap().clone();
        let (trace, mut random) = (stage.trace().unwrap(), fastrand::Rng::with_seed(1));
        let (mut jumps, mut strides) = (Vec::new(), Vec::new());
        for step in (0..60).map(|_| random.usize(..trace.last_index())) {
            jumps.push(timed(|| self.send(Play::GoTo(step))));
            strides.push(timed(|| self.send(Play::Step(1))));
        }
        let ([median, slow], [next, _]) = (percentiles(jumps), percentiles(strides));
        let blocks = format!("{} to {}", trace.input().block_count(), trace.output().block_count());
        println!(
            "| {name} | {blocks} | {} | {median:.1} ms | {slow:.1} ms | {next:.1} ms |",
            trace.last_index()
        );
    }
}

/// Whether a row's name passes the filter on the command line.
fn is_wanted(name: &str) -> bool {
    std::env::args().skip(1).all(|argument| argument.starts_with('-') || name.contains(&argument))
}

/// In milliseconds.
fn timed(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

fn percentiles(times: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let mut times = Vec::from_iter(times);
    times.sort_by(f64::total_cmp);
    [50, 95].map(|percent| times[times.len() * percent / 100])
}
