//! The window as it is in a web page. `app/web/check` tests it in a real one.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use cfgscope_basics::lock;
use eframe::egui::{Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

use super::in_memory::InMemory;
use super::{Window, sample};
use crate::host::{Host, Page};
use crate::state::{Message, OpenRequest};
use crate::ui::App;

/// Its user always picks `picked.ll`.
#[derive(Default)]
pub(super) struct Browser {
    address: Mutex<String>,
}

impl Page for Browser {
    fn pick_file(&self, on_picked: Box<dyn FnOnce(PathBuf)>) {
        on_picked("picked.ll".into());
    }

    fn link_to(&self, fragment: &str) -> String {
        *lock(&self.address) = format!("https://example.org/#{fragment}");
        lock(&self.address).clone()
    }
}

fn page_with_a_picked_file() -> (Window, Arc<InMemory>) {
    let mut host = InMemory::default();
    host.page = Some(Browser::default());
    host.write("picked.ll".as_ref(), &std::fs::read(sample("shared-unreachable.ll")).unwrap())
        .unwrap();
    let host = Arc::new(host);
    let builder = Harness::builder().with_size([1440.0, 900.0]).with_step_dt(0.2);
    let mut window =
        Window(builder.build_eframe(|it| App::new(&it.egui_ctx, host.clone(), None, Vec::new())));
    window.press_with(Modifiers::COMMAND, Key::O);
    (window, host)
}

#[test]
fn a_picked_file_opens_and_is_not_listed_as_recent() {
    let (window, _) = page_with_a_picked_file();
    assert_eq!(window.session().document.name(), "picked.ll");
    assert!(window.0.state().state.settings.recent_files.is_empty());
}

#[test]
fn a_link_from_a_page_can_be_pasted_on_the_desktop() {
    let (mut window, host) = page_with_a_picked_file();
    (0..3).for_each(|_| window.press(Key::ArrowRight));
    window.click("Export ▾");
    window.click("Copy link");
    let desktop = Window::on_text(&lock(&host.page.as_ref().unwrap().address));
    assert!(window.session().view.step >= 3);
    assert_eq!(desktop.session().view.step, window.session().view.step);
    let caption = |window: &Window| window.drawn().picture().diagram().caption.clone();
    assert_eq!(caption(&desktop), caption(&window));
}

#[test]
fn what_needs_llvm_is_off_and_says_why() {
    let (mut window, host) = page_with_a_picked_file();
    assert!(window.0.get_by_label("Check against LLVM").accesskit_node().is_disabled());
    host.write("a.c".as_ref(), b"int main() {}").unwrap();
    window.send(Message::Open(OpenRequest::Files(vec!["a.c".into()])));
    assert!(window.notice().contains("needs your `clang`, and a web page cannot run programs"));
}
