//! What the window does differently in a web page.

use std::sync::mpsc::channel;

use cfgscope_annotations::Tone;
use eframe::egui::{Button, Ui};

use super::Panels;
use super::dialogs::FilePurpose;
use crate::formats::link;
use crate::host::Page;
use crate::state::Message;
use crate::view::Notice;

const WHY_ABSENT: &str =
    "This needs your LLVM, and a web page cannot run programs. The desktop app can.";

/// In place of a button that would start a program.
pub(super) fn absent(ui: &mut Ui, title: &str) {
    ui.add_enabled(false, Button::new(title)).on_disabled_hover_text(WHY_ABSENT);
}

impl Panels<'_> {
    pub(super) fn is_in_page(&self) -> bool {
        self.state.host().page().is_some()
    }

    pub(super) fn pick_file(&mut self, page: &dyn Page, purpose: FilePurpose) {
        let ((sender, receiver), waker) = (channel(), self.state.workers.waker.clone());
        self.drafts.picked = Some(receiver);
        page.pick_file(Box::new(move |path| {
            sender.send(purpose.message(path)).ok();
            waker();
        }));
    }

    pub(super) fn take_picked_file(&mut self) {
        self.messages.extend(self.drafts.picked.iter().flat_map(|picked| picked.try_iter()));
    }

    pub(super) fn open_menu_of_page(&mut self, ui: &mut Ui) {
        if self.state.session.is_some() {
            if ui.button("Compare with a later file…").clicked() {
                self.ask_for_path(FilePurpose::Compare);
            }
            if ui.button("Start page").clicked() {
                self.send(Message::Close);
            }
        }
        ui.separator();
        ui.weak("Bitcode, C and C++ sources, and pipelines\nneed your LLVM, which only the desktop\napp can run.");
    }

    pub(super) fn link_button(&mut self, ui: &mut Ui) {
        let Some((page, session)) = self.state.host().page().zip(self.state.session.as_ref())
        else {
            return;
        };
        let hint = "The link itself holds the IR and your notes, so nothing is uploaded";
        if ui.button("Copy link").on_hover_text(hint).clicked() {
            let (tone, text) = match link::fragment(&session.saved_view()) {
                Ok(fragment) => {
                    ui.ctx().copy_text(page.link_to(&fragment));
                    let text = "The link is copied, and is in the address bar. Whoever has it can read this IR.";
                    (Tone::Added, text.to_owned())
                }
                Err(error) => (Tone::Error, error.to_string()),
            };
            self.send(Message::Tell(Notice { tone, text }));
        }
    }
}
