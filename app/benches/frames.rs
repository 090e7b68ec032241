//! What a frame and a change of step cost in the window, with no GPU involved.
//!
//! `CFGSCOPE_SHARED=../shared cargo bench --bench frames [-- FILTER...]`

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
use std::sync::Arc;
use std::time::{Duration, Instant};

use cfgscope_ir::Name;
use cfgscope_passes::Pass;
use cfgscope_scene::Level;
use eframe::egui::{Context, RawInput, Rect, pos2};
use state::{Message, Move, Navigate, OpenRequest, Play, Pose, Session, SessionMessage};
use view::Mode;

const JUMPS: usize = 100;
const ROUNDS: usize = 3;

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
    let zooms = [0.02, 0.05, 0.08, 0.12, 0.15, 0.18, 0.22, 0.3, 0.45, 1.0, 3.0].map(Some);
    let (sqlite, report) = (large("sqlite3.ll.xz"), large("report-O2.ll.xz"));
    let huge = generated(10_000);
    let frames = [
        Case { name: "generated", text: &huge, function: None, pass: Pass::Funclets },
        Case::in_sqlite(&sqlite, "sqlite3VdbeExec", Pass::Structurize),
        Case { name: "report-O2", text: &report, function: None, pass: Pass::Funclets },
    ];
    for case in frames.iter().filter(|case| case.is_wanted("frames")) {
        let mut window = Window::open(case);
        [None].into_iter().chain(zooms).for_each(|zoom| window.time_frames(case.name, zoom));
    }
    println!("\n| Function | To level | Wait | Frame, median | Slowest |\n|---|---|---|---|---|");
    for case in frames.iter().filter(|case| case.is_wanted("levels")) {
        Window::open(case).time_levels(case.name);
    }
    println!(
        "\n| Trace | Blocks | Steps | Jump, median | 95th percentile | Slowest | One step, slowest |\n|---|---|---|---|---|---|---|"
    );
    let steps = [
        Case { name: "generated", text: &generated(2_000), function: None, pass: Pass::Funclets },
        Case::in_sqlite(&sqlite, "sqlite3VdbeExec", Pass::Pointers),
        Case::in_sqlite(&sqlite, "sqlite3Pragma", Pass::Structurize),
        Case::in_sqlite(&sqlite, "sqlite3VdbeExec", Pass::Structurize),
    ];
    // The last trace doubles in size, so its start, which is nearest the goal's, is timed alone too.
    let runs = steps.iter().map(|case| (case, usize::MAX)).chain([(&steps[3], 2_500)]);
    for (case, most_blocks) in runs.filter(|(case, _)| case.is_wanted("steps")) {
        time_steps(case, most_blocks);
    }
}

struct Case<'a> {
    name: &'a str,
    text: &'a str,
    function: Option<&'a str>,
    pass: Pass,
}

impl<'a> Case<'a> {
    fn in_sqlite(text: &'a str, name: &'a str, pass: Pass) -> Self {
        Self { name, text, function: Some(name), pass }
    }

    /// Whether it passes the filters on the command line.
    fn is_wanted(&self, table: &str) -> bool {
        let words = format!("{table} {} {}", self.name, self.pass.name());
        std::env::args().skip(1).all(|filter| filter.starts_with('-') || words.contains(&filter))
    }
}

/// From the message to the finished picture, layout included. The same moves are made in several
/// fresh windows, and the quickest time of each counts, which leaves out the machine's own stalls.
fn time_steps(case: &Case<'_>, most_blocks: usize) {
    let mut times = [[f64::MAX; 2]; JUMPS];
    let mut sizes = String::new();
    for _ in 0..ROUNDS {
        let (mut window, mut random) = (Window::open(case), fastrand::Rng::with_seed(1));
        window.send(Navigate::SetLevel(Level::Code));
        let prepared = window.session().prepared().unwrap().clone();
        let trace = prepared.trace().unwrap();
        let small = trace.steps().iter().take_while(|it| it.function.block_count() <= most_blocks);
        let last = small.count() - 1;
        for [jump, single] in &mut times {
            let step = random.usize(..last);
            *jump = jump.min(window.time_move(step));
            // Back first: after a step forward, the way back is only the picture just left.
            let nearby = [step.saturating_sub(1), step, step + 1].map(|it| window.time_move(it));
            *single = single.min(nearby.into_iter().fold(0.0, f64::max));
        }
        let [input, output] = [0, last].map(|step| trace.step(step).function.block_count());
        sizes = format!("{input} to {output} | {last}");
    }
    let [[median, slow, slowest], [.., single]] =
        [0, 1].map(|kind| percentiles(times.map(|pair| pair[kind])));
    println!(
        "| {}, {} | {sizes} | {median:.1} ms | {slow:.1} ms | {slowest:.1} ms | {single:.1} ms |",
        case.name,
        case.pass.name()
    );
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
    fn open(&Case { text, function, pass, .. }: &Case<'_>) -> Self {
        let context = Context::default();
        let mut window =
            Self { app: ui::App::new(&context, Arc::new(host::Native), None, Vec::new()), context };
        window.send(Message::Open(OpenRequest::Paste(text.to_owned())));
        function
            .into_iter()
            .for_each(|name| window.send(SessionMessage::ShowFunction(Name::named(name))));
        window.send(SessionMessage::SetMode(Mode::of_pass(pass)));
        window
    }

    fn session(&self) -> &Session {
        self.app.state.session.as_ref().unwrap()
    }

    /// Applies a message, and waits until the window is at rest.
    fn send(&mut self, message: impl Into<Message>) {
        self.app.state.update(message);
        self.tick_until(|window| !window.app.state.is_working());
    }

    fn tick_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        self.app.state.tick(0.0);
        while !is_done(self) {
            std::thread::sleep(Duration::from_micros(50));
            self.app.state.tick(0.0);
        }
    }

    /// From rest until the step is on screen.
    fn time_move(&mut self, step: usize) -> f64 {
        self.tick_until(|window| !window.app.state.is_working());
        timed(|| {
            self.app.state.update(Play::GoTo(step));
            self.tick_until(|window| window.session().drawn.as_ref().unwrap().request.step == step);
        })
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

    /// Zooms from the outline to the code and back. Every frame counts, from the turn of the wheel
    /// that asks for a level until the passage to it is over.
    fn time_levels(&mut self, name: &str) {
        for _ in 0..3 {
            self.frame();
            self.tick_until(|window| !window.app.state.is_working());
        }
        for factor in [2.0, 2.0, 2.0, 0.5, 0.5, 0.5] {
            let level = |window: &Self| window.session().drawn.as_ref().unwrap().detail.level;
            let (before, start) = (level(self), Instant::now());
            let motion = Move::Zoom { factor, around: kurbo::Vec2::ZERO };
            self.app.state.update(Navigate::Camera { pane: 0, motion });
            let (mut times, mut wait) = (Vec::new(), None);
            loop {
                times.push(timed(|| self.frame()));
                wait = wait.or((level(self) != before).then(|| start.elapsed().as_millis()));
                if !self.app.state.is_working() && !self.app.state.is_moving() {
                    break;
                }
                std::thread::sleep(Duration::from_millis(16));
            }
            let ([median, _, slowest], wait) = (percentiles(times), wait.unwrap_or(0));
            println!(
                "| {name} | {:?} | {wait} ms | {median:.1} ms | {slowest:.1} ms |",
                level(self)
            );
        }
    }

    /// Pans while the first step that adds a block is animated. With no zoom, the graph is fitted.
    fn time_frames(&mut self, name: &str, zoom: Option<f64>) {
        let prepared = self.session().prepared().unwrap().clone();
        let trace = prepared.trace().unwrap();
        let step = trace
            .steps()
            .iter()
            .position(|step| step.function.block_count() > trace.input().block_count());
        let step = step.unwrap_or(trace.last_index());
        self.frame();
        self.send(Play::GoTo(step - 1));
        self.send(zoom.map_or(Navigate::Fit, |_| Navigate::SetLevel(Level::Code)));
        (0..20).for_each(|_| self.app.state.tick(1.0));
        if let Some((zoom, session)) = zoom.zip(self.app.state.session.as_mut()) {
            // Zooming this far out would change the level.
            let center = session.drawn.as_ref().unwrap().picture().bounds().center();
            session.navigation.cameras[0].jump(Pose { center, zoom });
        }
        self.send(Play::GoTo(step));
        let times = (0..50).map(|_| {
            self.app
                .state
                .update(Navigate::Camera { pane: 0, motion: Move::Pan((2.0, 4.0).into()) });
            assert!(self.session().playback.previous.is_some(), "the step is still being animated");
            timed(|| self.frame())
        });
        let ([median, slow, _], zoom) =
            (percentiles(times), zoom.map_or("fit".to_owned(), |zoom| zoom.to_string()));
        println!(
            "| {name} | {} | {zoom} | {median:.1} ms | {slow:.1} ms |",
            trace.input().block_count()
        );
    }
}

/// In milliseconds.
fn timed(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

fn percentiles(times: impl IntoIterator<Item = f64>) -> [f64; 3] {
    let mut times = Vec::from_iter(times);
    times.sort_by(f64::total_cmp);
    [50, 95, 100].map(|percent| times[(times.len() - 1) * percent / 100])
}
