//! The window in a web page: what `site/page.js` starts, and hands things to.

mod rescue;

use std::any::Any;
use std::sync::Arc;

use cfgscope_annotations::Tone;
use eframe::egui::{Context, FullOutput, Galley, Pos2, Shape, Ui, ViewportCommand};
use eframe::web_sys::HtmlCanvasElement;
use eframe::{AppCreator, WebOptions, WebRunner};
use wasm_bindgen::prelude::*;

use self::rescue::Rescue;
use crate::host::Host;
use crate::host::browser::Browser;
use crate::state::{Message, OpenRequest};
use crate::ui::App;
use crate::view::Notice;

#[wasm_bindgen]
pub struct Window(WebRunner);

#[wasm_bindgen]
impl Window {
    /// Fails if the browser has no WebGL.
    pub async fn start(canvas: HtmlCanvasElement) -> Result<Window, JsValue> {
        rescue::report_panics();
        let create: AppCreator<'_> = Box::new(|creation| {
            let (context, settings) = (&creation.egui_ctx, Browser.settings_path());
            let app = App::new(context, Arc::new(Browser), settings, Vec::new());
            Ok(Box::new(AppInPage { app, rescue: Rescue::default(), texts: Vec::new() }))
        });
        let runner = WebRunner::new();
        runner.start(canvas, WebOptions::default(), create).await?;
        Ok(Self(runner))
    }

    /// The names are those of files that `files.js` holds.
    pub fn open_files(&self, names: Vec<String>) {
        self.send(Message::Open(OpenRequest::Files(names.into_iter().map(Into::into).collect())));
    }

    pub fn open_link(&self, address: String) {
        self.send(Message::Open(OpenRequest::Paste(address)));
    }

    pub fn show_error(&self, text: String) {
        self.send(Message::Tell(Notice { tone: Tone::Error, text }));
    }

    /// Each text on the canvas, after the `x` and `y` of its middle. Tests find their way by these.
    pub fn texts(&self) -> Vec<String> {
        let Some(page) = self.0.app_mut::<AppInPage>() else { return Vec::new() };
        page.texts.iter().map(|(at, text)| format!("{} {} {}", at.x, at.y, text.text())).collect()
    }

    fn send(&self, message: Message) {
        if let Some(mut page) = self.0.app_mut::<AppInPage>() {
            page.app.state.update(message);
            (page.app.state.workers.waker)();
        }
    }
}

struct AppInPage {
    app: App,
    rescue: Rescue,
    texts: Vec<(Pos2, Arc<Galley>)>,
}

impl eframe::App for AppInPage {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.app.frame(ui);
        self.rescue.follow(&self.app.state);
    }

    fn output_hook(&mut self, _: &Context, output: &mut FullOutput) {
        self.texts.clear();
        self.texts.extend(output.shapes.iter().filter_map(|clipped| {
            let Shape::Text(text) = &clipped.shape else { return None };
            let visible = text.visual_bounding_rect().intersect(clipped.clip_rect);
            visible.is_positive().then(|| (visible.center(), text.galley.clone()))
        }));
        // eframe leaves the title to the page.
        for command in output.viewport_output.values().flat_map(|it| &it.commands) {
            if let ViewportCommand::Title(title) = command
                && let Some(document) = eframe::web_sys::window().and_then(|it| it.document())
            {
                document.set_title(title);
            }
        }
    }

    fn as_any_mut(&mut self) -> Option<&mut dyn Any> {
        Some(self)
    }
}
