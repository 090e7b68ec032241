//! The left panel: the functions, the funclet tree and the findings.

use cfgscope_annotations::Tone;
use cfgscope_basics::count;
use cfgscope_diagram::Ink;
use cfgscope_ir::BlockId;
use cfgscope_scene::GoneNote;
use eframe::egui::{FontId, Rect, Ui, vec2};

use super::side_pane::{self, SidePane};
use super::widgets::{self, ListRow, ROW_HEIGHT};
use super::{Panels, style};
use crate::document::FunctionInfo;
use crate::state::{DrawnStep, Session, SessionMessage};

const FUNCTION_HEIGHT: f32 = 40.0;

impl Panels<'_> {
    pub(super) fn sidebar(&mut self, ui: &mut Ui, session: &Session) {
        let height = ui.available_height();
        ui.take_available_width();
        let has_passes = session.analyses.culprits.passes.len() > 1;
        let (functions, funclets) = if has_passes { (0.19, 0.13) } else { (0.42, 0.27) };
        SidePane::show(ui, "functions", height * functions, |ui, pane| {
            self.function_list(ui, session, pane)
        });
        if has_passes {
            SidePane::show(ui, "passes", height * 0.37, |ui, pane| {
                self.pass_list(ui, session, pane)
            });
        }
        if let Some(drawn) = session.drawn.as_ref().filter(|drawn| drawn.funclets.len() > 1) {
            SidePane::show(ui, "funclets", height * funclets, |ui, pane| {
                self.funclet_tree(ui, drawn, pane)
            });
        }
        if !session.view.appearance.gone_notes.is_empty() {
            SidePane::show(ui, "notes", height * 0.24, |ui, pane| {
                self.gone_notes(ui, session, pane)
            });
        }
        style::section().show(ui, |ui| self.findings(ui, session));
    }

    fn gone_notes(&mut self, ui: &mut Ui, session: &Session, pane: SidePane) {
        let notes = &session.view.appearance.gone_notes;
        widgets::heading(ui, &format!("Notes whose block is gone · {}", notes.len()));
        pane.list(ui).show(ui, |ui| {
            for note in notes {
                ui.label(&note.text);
                ui.horizontal_wrapped(|ui| {
                    ui.weak(format!("Was on {}", note.place));
                    self.delete_button(ui, session, note);
                });
            }
        });
    }

    pub(super) fn delete_button(&mut self, ui: &mut Ui, session: &Session, note: &GoneNote) {
        if ui.small_button("Delete note").clicked() {
            self.change_appearance(session, |appearance| {
                appearance.gone_notes.retain(|other| other != note)
            });
        }
    }

    fn function_list(&mut self, ui: &mut Ui, session: &Session, pane: SidePane) {
        let all = session.document.functions();
        widgets::heading(ui, &format!("Functions · {}", all.len()));
        if all.len() > 1 {
            widgets::field(ui, &mut self.drafts.filter, "Filter functions", f32::INFINITY);
        }
        let filter = if all.len() > 1 { self.drafts.filter.to_lowercase() } else { String::new() };
        let fits = |index: &usize| {
            let has = |text: &str, word: &str| text.to_lowercase().contains(word);
            let (function, badges) = (&all[*index], session.analyses.summary.badges.get(*index));
            filter.split_whitespace().all(|word| {
                has(&function.name.raw(), word)
                    || function.demangled.as_deref().is_some_and(|name| has(name, word))
                    || badges
                        .is_some_and(|badges| badges.words().any(|(badge, _)| badge.contains(word)))
            })
        };
        let shown: Vec<usize> = (0..all.len()).filter(fits).collect();
        let mut area = pane.list(ui);
        if self.drafts.listed_function != session.view.function {
            // Bring a function into sight that was not chosen here.
            self.drafts.listed_function.clone_from(&session.view.function);
            let row = shown
                .iter()
                .position(|index| Some(&all[*index].name) == session.view.function.as_ref());
            area = area
                .vertical_scroll_offset((row.unwrap_or(0) as f32 - 2.0).max(0.0) * FUNCTION_HEIGHT);
        }
        area.show(ui, |ui| {
            widgets::visible_rows(ui, shown.len(), FUNCTION_HEIGHT, |ui, row| {
                self.function_row(ui, session, &all[shown[row]], shown[row])
            });
        });
    }

    fn function_row(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        function: &FunctionInfo,
        index: usize,
    ) {
        let (badges, title) = (session.analyses.summary.badges.get(index), function.title());
        let name = badges.and_then(|badges| badges.short_name.as_deref()).unwrap_or(&title);
        let mut row = ListRow::new(
            ui,
            self.theme,
            &title,
            FUNCTION_HEIGHT,
            session.view.function.as_ref() == Some(&function.name),
        );
        let (upper, lower) = row.free.shrink2([0.0, 3.0].into()).split_top_bottom_at_fraction(0.5);
        row.free = upper;
        row.qualified_name(name);
        row.free = lower;
        for (word, tone) in badges.iter().flat_map(|badges| badges.words()) {
            row.badge(&word, Ink::Tone(tone));
        }
        if session.has_gone_notes(&function.name) {
            row.badge("gone note", Ink::Tone(Tone::Note));
        }
        let mut size = count(function.outline.blocks, "block");
        if function.outline.funclets > 0 {
            size += &format!(", {}", count(function.outline.funclets, "funclet"));
        }
        row.text(&size, FontId::proportional(11.5), Ink::Muted);
        let response = row.response.on_hover_ui(|ui| {
            function.demangled.iter().for_each(|name| _ = ui.monospace(name));
            ui.weak(format!("@{}\n{size}", function.name));
        });
        if response.clicked() {
            self.drafts.listed_function = Some(function.name.clone());
            self.send(SessionMessage::ShowFunction(function.name.clone()));
        }
    }

    fn funclet_tree(&mut self, ui: &mut Ui, drawn: &DrawnStep, pane: SidePane) {
        let outline = drawn.function().and_then(|function| function.global().outline());
        let has_funclets = outline.is_some_and(|it| it.funclets > 0);
        widgets::heading(ui, if has_funclets { "Funclets" } else { "Handlers" });
        pane.list(ui).show(ui, |ui| {
            let holders = holders(drawn).unwrap_or_default();
            let first = drawn.funclets.iter().position(|row| holders.contains(&row.head));
            if side_pane::is_new_to(ui, "funclets", drawn.request.selection)
                && let Some(index) = first
            {
                let top = ui.cursor().min + vec2(0.0, index as f32 * ROW_HEIGHT);
                let row = Rect::from_min_size(top, vec2(1.0, ROW_HEIGHT));
                ui.scroll_to_rect(row.expand2(vec2(0.0, ROW_HEIGHT)), None);
            }
            widgets::visible_rows(ui, drawn.funclets.len(), ROW_HEIGHT, |ui, index| {
                let funclet = &drawn.funclets[index];
                self.handler_row(ui, funclet, holders.contains(&funclet.head));
            });
        });
    }
}

/// The heads of the handlers that the selection is in, or else of the body.
fn holders(drawn: &DrawnStep) -> Option<Vec<BlockId>> {
    let (function, scene) = (drawn.function()?, drawn.request.prepared.scene()?);
    let block = drawn.request.selection?.block(function)?;
    let handlers = scene.handlers(drawn.request.step);
    let holders = handlers.all().iter().filter(|handler| handler.blocks.contains(&block));
    let heads = Vec::from_iter(holders.map(|handler| handler.block));
    Some(if heads.is_empty() { vec![function.entry()?] } else { heads })
}
