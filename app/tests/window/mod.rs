//! The window, driven as a user drives it.

mod big_graphs;
mod course;
mod culprits;
mod editing;
mod files;
mod following;
mod in_memory;
mod lesson_format;
mod lessons;
mod levels;
mod pace;
mod page;
mod playing;
mod practice;
mod practice_edges;
mod reducing;
mod reviews;
mod saved_views;
mod source;
mod stepping;
mod throwing;
mod views;
mod wave;
mod writing_lessons;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use cfgscope_annotations::Subject;
use cfgscope_diagram::{Item, Picture};
use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use crate::host::Native;
use crate::state::{DrawnStep, Message, OpenRequest, Pose, Session};
use crate::ui::App;

struct Window(Harness<'static, App>);

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("samples").join(name)
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("app/formats/fixtures").join(name)
}

impl Window {
    fn new(settings: Option<PathBuf>, files: &[&Path]) -> Self {
        let files = files.iter().map(|path| path.to_path_buf()).collect();
        let builder = Harness::builder().with_size([1440.0, 900.0]).with_step_dt(0.2);
        let mut window = Self(builder.build_eframe(|creation| {
            App::new(&creation.egui_ctx, Arc::new(Native), settings, files)
        }));
        window.settle();
        window
    }

    fn on_sample(name: &str) -> Self {
        Self::new(None, &[&sample(name)])
    }

    fn on_text(text: &str) -> Self {
        let mut window = Self::new(None, &[]);
        window.send(Message::Open(OpenRequest::Paste(text.into())));
        window
    }

    /// Runs frames until the condition holds. The limit only keeps a failure from hanging.
    fn until(&mut self, condition: impl Fn(&Self) -> bool) {
        for _ in 0..20_000 {
            self.0.step();
            if condition(self) {
                return;
            }
            std::thread::sleep(Duration::from_millis(3));
        }
        panic!("the window never got there");
    }

    /// Runs until all work is done and nothing moves.
    fn settle(&mut self) {
        for _ in 0..3 {
            self.until(|window| {
                !window.0.state().state.is_working() && !window.0.state().state.is_moving()
            });
        }
    }

    fn send(&mut self, message: impl Into<Message>) {
        self.0.state_mut().state.update(message);
        self.settle();
    }

    fn press(&mut self, key: Key) {
        self.press_with(Modifiers::NONE, key);
    }

    fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.0
            .query_by_label(label)
            .unwrap_or_else(|| panic!("nothing is labelled {label:?}: {}", self.notice()))
            .click();
        self.settle();
    }

    /// Replaces a field's text.
    fn fill(&mut self, label: &str, text: &str) {
        self.0.get_by_label(label).focus();
        self.settle();
        self.press_with(Modifiers::COMMAND, Key::A);
        self.0.get_by_label(label).type_text(text);
        self.settle();
    }

    fn click_at(&mut self, pos: Pos2) {
        self.press_at(pos, PointerButton::Primary);
    }

    fn press_at(&mut self, pos: Pos2, button: PointerButton) {
        self.0.hover_at(pos);
        for pressed in [true, false] {
            self.0.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        }
        self.settle();
    }

    /// Clicks on the canvas, where the picture's own hit test finds the item.
    fn click_item(&mut self, item: Item) {
        let (picture, pose) =
            (self.drawn().picture(), self.session().navigation.cameras[self.drawn().main].pose);
        self.click_in(&picture.clone(), pose, item);
    }

    fn click_in(&mut self, picture: &Picture, pose: Pose, item: Item) {
        let rect = picture.rect_of(item).expect("the item is in the picture").inflate(4.0, 0.0);
        let grid =
            (1..60).flat_map(|x| (1..60).map(move |y| (f64::from(x) / 60.0, f64::from(y) / 60.0)));
        let mut points = grid.map(|(x, y)| rect.origin() + (x * rect.width(), y * rect.height()));
        let zoom = pose.zoom * f64::from(self.0.ctx.zoom_factor());
        let finds = |point| picture.hit(point, zoom).is_some_and(|hit| hit.item == item);
        let point = points.find(|point| {
            finds(*point) && finds(*point + (1.5, 1.5)) && finds(*point - (1.5, 1.5))
        });
        let offset = (point.expect("the item can be clicked") - pose.center) * pose.zoom;
        self.click_at(
            self.0.get_by_label("Graph").rect().center() + vec2(offset.x as f32, offset.y as f32),
        );
    }

    fn session(&self) -> &Session {
        self.0.state().state.session.as_ref().expect("something is open")
    }

    fn drawn(&self) -> &DrawnStep {
        self.session().drawn.as_ref().expect("there is a picture")
    }

    fn block(&self, name: &str) -> Item {
        Subject::Block(self.drawn().function().unwrap().block_named(name).expect(name)).into()
    }

    fn titles(&self) -> Vec<&str> {
        self.drawn().picture().diagram().nodes.iter().map(|node| node.title.as_str()).collect()
    }

    fn step_kind(&self) -> &'static str {
        self.drawn().request.prepared.trace().unwrap().step(self.drawn().request.step).reason.kind()
    }

    fn notice(&self) -> &str {
        self.0.state().state.notice.as_ref().map_or("", |notice| &notice.text)
    }

    #[track_caller]
    fn assert_shows(&self, text: &str) {
        assert!(
            self.0.query_all_by_label_contains(text).next().is_some(),
            "the window does not show {text:?}"
        );
    }
}
