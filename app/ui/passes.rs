//! A log's timeline as a list of passes.

use cfgscope_annotations::Tone;
use cfgscope_basics::count;
use cfgscope_check::{Code, Severity};
use cfgscope_diagram::Ink;
use eframe::egui::{Button, FontId, RichText, Ui};

use super::side_pane::SidePane;
use super::widgets::{self, ListRow, ROW_HEIGHT};
use super::{Panels, prose};
use crate::document::Blame;
use crate::state::{CulpritSearch, Culprits, Navigate, PassRow, Play, Session, SessionMessage};
use crate::view::Mode;
use crate::view::tabs::{BehaviourTab, ChangesTab, SinceTab};

#[derive(Default)]
pub(super) struct Draft {
    filter: String,
    /// The step that the list has last been scrolled to.
    listed_step: Option<usize>,
}

impl Panels<'_> {
    pub(super) fn pass_list(&mut self, ui: &mut Ui, session: &Session, pane: SidePane) {
        let culprits = &session.analyses.culprits;
        widgets::heading(ui, &format!("Passes · {}", culprits.passes.len() - 1));
        widgets::field(ui, &mut self.drafts.passes.filter, "Filter passes", f32::INFINITY);
        ui.horizontal_wrapped(|ui| {
            self.culprit_button(ui, culprits);
            self.since_button(ui, session);
        });
        if culprits.search == CulpritSearch::Done {
            self.culprit_verdict(ui, culprits);
        }

        let filter = self.drafts.passes.filter.to_lowercase();
        let fits = |step: &usize| {
            let problems = culprits.blames_at(*step).map(Blame::problem);
            let name = culprits.passes[*step].name.to_lowercase();
            let words = problems.fold(name, |words, problem| words + " " + problem);
            filter.split_whitespace().all(|word| words.contains(word))
        };
        let shown: Vec<usize> = (0..culprits.passes.len()).filter(fits).collect();
        // A long verdict must not squeeze the list out.
        let mut area = pane.list(ui).min_scrolled_height(4.0 * ROW_HEIGHT);
        let step = session.view.step;
        if self.drafts.passes.listed_step.replace(step) != Some(step) {
            let row = shown.partition_point(|it| *it < step) as f32;
            area = area.vertical_scroll_offset((row - 2.0).max(0.0) * ROW_HEIGHT);
        }
        area.show(ui, |ui| {
            widgets::visible_rows(ui, shown.len(), ROW_HEIGHT, |ui, row| {
                self.pass_row(ui, session, shown[row])
            });
            if shown.is_empty() {
                ui.weak("No pass fits the filter.");
            }
        });
    }

    fn culprit_button(&mut self, ui: &mut Ui, culprits: &Culprits) {
        let is_idle = matches!(culprits.search, CulpritSearch::NotAsked | CulpritSearch::Done);
        let hint = "Looks for the first pass after which a finding appears or a run differs";
        if ui.add_enabled(is_idle, Button::new("Find the culprit")).on_hover_text(hint).clicked() {
            self.send(Navigate::FindCulprit);
        }
    }

    fn since_button(&mut self, ui: &mut Ui, session: &Session) {
        let step = session.view.step;
        if matches!(session.view.mode, Mode::Since(_)) {
            if ui.button("Stop comparing").clicked() {
                self.send(Navigate::ShowStep { mode: ChangesTab.into(), step });
            }
            return;
        }
        let last = session.analyses.culprits.passes.len() - 1;
        let hint = "Each later step then shows all that has changed since this one. \
                    Or shift-click another pass";
        let button = ui.add_enabled(step < last, Button::new("Compare…"));
        if button.on_hover_text(hint).clicked() {
            self.compare_steps(step, last);
        }
    }

    fn compare_steps(&mut self, one: usize, other: usize) {
        let mode = SinceTab { step: one.min(other) }.into();
        self.send(Navigate::ShowStep { mode, step: one.max(other) });
    }

    fn culprit_verdict(&mut self, ui: &mut Ui, culprits: &Culprits) {
        let inquiry = &culprits.inquiry;
        for blame in &inquiry.blames {
            let text = format!("{}: {blame}", blame.problem());
            prose::show(ui, self.theme, &text, 12.5, Ink::Tone(tone(blame)));
        }
        if inquiry.behaviour().is_some()
            && ui.link(RichText::new("Show the run").size(12.5)).clicked()
        {
            self.send(SessionMessage::SetMode(BehaviourTab.into()));
        }
        let mut sentences = Vec::new();
        if inquiry.blames.is_empty() {
            let changes = count(inquiry.cleared, "change");
            sentences.push(format!("No new finding, and no run differs in {changes}."));
        }
        if let unjudged @ 1.. = inquiry.unjudged.len() {
            sentences.push(format!("No verdict on {}, marked ?.", count(unjudged, "change")));
        }
        if !sentences.is_empty() {
            prose::show(ui, self.theme, &sentences.join(" "), 12.5, Ink::Muted);
        }
    }

    fn pass_row(&mut self, ui: &mut Ui, session: &Session, step: usize) {
        let culprits = &session.analyses.culprits;
        let PassRow { name, dump, size, is_fragment } = &culprits.passes[step];
        let mut unjudged = culprits.inquiry.unjudged.iter();
        let unjudged = unjudged.find(|it| culprits.step_of(it.version.dump.number) == step);
        let problems = culprits.blames_at(step).map(|it| format!(", {} starts here", it.problem()));
        let label = format!("{step}. {name}{}", String::from_iter(problems));
        let mut row = ListRow::new(ui, self.theme, &label, ROW_HEIGHT, step == session.view.step);
        let worst = culprits.blames_at(step).map(tone).max_by_key(|tone| *tone == Tone::Error);
        if let Some(tone) = worst {
            row.badge("!", Ink::Tone(tone));
        } else if unjudged.is_some() {
            row.badge("?", Ink::Tone(Tone::Note));
        }
        if session.view.mode == (SinceTab { step }).into() {
            row.badge("from", Ink::Tone(Tone::Info));
        }
        let parts = ["+", "−", "~"].into_iter().zip(size).filter(|(_, number)| **number > 0);
        let sizes = Vec::from_iter(parts.map(|(sign, number)| format!("{sign}{number}")));
        row.badge(&sizes.join(" "), Ink::Muted);
        let left = row.free.min.x;
        row.text(&step.to_string(), FontId::monospace(10.5), Ink::Muted);
        row.free.min.x = row.free.min.x.max(left + 21.0);
        // Nearly every name ends so, and the column is narrow.
        let short = format!("{name} ").replace("Pass ", " ").replace("Pass,", ",");
        row.text(short.trim_end(), FontId::proportional(12.5), worst.map_or(Ink::Plain, Ink::Tone));

        let response = row.response.on_hover_ui(|ui| {
            ui.strong(name);
            ui.weak(format!("Dump {dump}{}", if *is_fragment { ", a fragment" } else { "" }));
            let trace = session.prepared().and_then(|prepared| prepared.trace());
            let told = trace.map(|trace| (trace.step(step).narration().text, Ink::Plain));
            let blames = culprits.blames_at(step).map(|it| (it.message(), Ink::Tone(tone(it))));
            let doubt = unjudged.map(|it| (format!("No verdict: {}.", it.reason), Ink::Muted));
            for (text, ink) in told.into_iter().chain(blames).chain(doubt) {
                prose::show(ui, self.theme, &text, 12.5, ink);
            }
        });
        if response.clicked() {
            self.drafts.passes.listed_step = Some(step);
            if ui.input(|input| input.modifiers.shift) && step != session.view.step {
                self.compare_steps(session.view.step, step);
            } else {
                self.send(Play::GoTo(step));
            }
        }
    }
}

fn tone(blame: &Blame) -> Tone {
    match blame.code().map(Code::severity) {
        Some(Severity::Warning) => Tone::Warning,
        _ => Tone::Error,
    }
}
