//! From a finding's card, through its culprit, a reduction and a test, to a bug report.

use cfgscope_annotations::Tone;
use cfgscope_basics::count;
use cfgscope_check::{Finding, Severity};
use cfgscope_diagram::Ink;
use eframe::egui::{Label, RichText, ScrollArea, Ui};

use super::Dialog;
use super::path::{path_row, warn_if_replaced};
use crate::state::{Message, ReportMessage, Reporting, Session, SessionMessage};
use crate::ui::{Panels, prose, widgets};
use crate::view::tabs::ReduceTab;
use crate::view::{Case, CaseRequest};

pub(crate) struct Draft {
    request: CaseRequest,
    path: String,
}

impl Panels<'_> {
    /// The end of a finding's card.
    pub(in crate::ui) fn report_link(&mut self, ui: &mut Ui, session: &Session, finding: &Finding) {
        let drawn = session.drawn.as_ref().filter(|_| finding.severity > Severity::Note);
        let Some(drawn) = drawn.filter(|drawn| drawn.findings.contains(finding)) else { return };
        let blame = session.analyses.culprits.inquiry.of_finding(finding.code);
        if let Some(blame) = blame {
            prose::show(ui, self.theme, &blame.to_string(), 12.5, Ink::Plain);
        }
        if ui.link(RichText::new("Reduce, test and report…").size(12.5)).clicked() {
            let pipeline = blame.and(session.document.pipeline()).filter(|_| !self.is_in_page());
            let pipeline = pipeline.unwrap_or_default().to_owned();
            let request =
                CaseRequest { finding: finding.clone(), step: drawn.request.step, pipeline };
            self.send(Message::Report(ReportMessage::Start(Box::new(request.clone()))));
            let path = self.suggested_path(&format!("{}.md", finding.code.name()));
            self.drafts.dialog = Some(Dialog::Report(Box::new(Draft { request, path })));
        }
    }

    pub(super) fn report_dialog(&mut self, ui: &mut Ui, draft: &mut Draft) {
        let Some(session) = &self.state.session else { return ui.close() };
        let (reporting, code) = (&self.state.reporting, draft.request.finding.code);
        ui.set_width(680.0);
        ui.heading(format!("Report {}", code.name()));
        if session.analyses.culprits.inquiry.of_finding(code).is_some() && !self.is_in_page() {
            self.pipeline_row(ui, &mut draft.request);
        }
        match (&reporting.case, reporting.progress()) {
            (Some(Ok(case)), _) => return self.case(ui, case, &mut draft.path),
            (Some(Err(error)), _) => {
                prose::show(ui, self.theme, error, 13.0, Ink::Tone(Tone::Error))
            }
            (None, progress) => {
                let tried = count(progress.map_or(0, |it| it.done()), "step");
                ui.horizontal(|ui| (ui.spinner(), ui.label(format!("Reducing… {tried}"))));
            }
        }
        if ui.button("Cancel").clicked() {
            ui.close();
        }
    }

    fn pipeline_row(&mut self, ui: &mut Ui, request: &mut CaseRequest) {
        ui.weak("With the opt pipeline that makes the finding, the test is one of that pipeline. With none, no LLVM is needed.");
        ui.horizontal(|ui| {
            let width = ui.available_width() - 130.0;
            let field =
                widgets::field(ui, &mut request.pipeline, "Passes, as after -passes=", width);
            if ui.button("Reduce again").clicked() || widgets::was_entered(&field) {
                self.send(Message::Report(ReportMessage::Start(Box::new(request.clone()))));
            }
        });
    }

    fn case(&mut self, ui: &mut Ui, case: &Case, path: &mut String) {
        widgets::heading(ui, "1 · Culprit");
        prose::show(ui, self.theme, &case.culprit, 13.0, Ink::Plain);

        widgets::heading(ui, "2 · Reduction");
        ui.horizontal_wrapped(|ui| {
            ui.label(format!("From {} to {}.", case.sizes[0], case.sizes[1]));
            let is_module =
                self.state.session.as_ref().is_some_and(|it| it.document.log().is_none());
            if is_module && ui.link("Play it").clicked() {
                let finding = case.finding.code.name().into();
                self.send(SessionMessage::SetMode(
                    ReduceTab { finding, ..Default::default() }.into(),
                ));
                ui.close();
            }
        });

        widgets::heading(ui, "3 · Test");
        let height = (ui.ctx().content_rect().height() - 460.0).clamp(60.0, 320.0);
        let area = ScrollArea::both().max_height(height).min_scrolled_height(height);
        area.auto_shrink([false, true]).show(ui, |ui| {
            ui.add(Label::new(RichText::new(&case.test).monospace().size(11.5)).extend())
        });

        widgets::heading(ui, "4 · Report");
        ui.weak("The report is Markdown, with its picture beside it. A name that ends in .ll saves only the test.");
        let is_entered = path_row(ui, self.state.host(), path, true);
        let chosen = widgets::typed_path(path);
        let written = [Some(chosen.clone()), Reporting::picture_beside(&chosen)];
        if let Some(file) = written.iter().flatten().find(|it| self.state.host().is_file(it)) {
            warn_if_replaced(ui, self.state.host(), file);
        }
        let copies = |_: &mut Self, ui: &mut Ui| {
            if ui.button("Copy report").clicked() {
                ui.ctx().copy_text(case.markdown(None));
            }
            if ui.button("Copy test").clicked() {
                ui.ctx().copy_text(case.test.clone());
            }
        };
        if self.confirm(ui, "Save report", is_entered, copies) && !path.trim().is_empty() {
            self.send(Message::Report(ReportMessage::Save(chosen)));
        }
    }
}
