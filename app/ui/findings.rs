//! The findings panel.

use cfgscope_annotations::Tone;
use cfgscope_check::{Code, Finding, Severity};
use cfgscope_diagram::Ink;
use eframe::egui::{
    Button, CornerRadius, FontId, Frame, Margin, RichText, Role, ScrollArea, Sense, Ui, UiBuilder,
};

use super::paint::color;
use super::widgets::{self, ListRow};
use super::{Panels, prose, style};
use crate::document::Kind;
use crate::state::{Navigate, Session};

/// Findings are shown this many at a time, since their heights differ.
const PAGE: usize = 25;

impl Panels<'_> {
    pub(super) fn findings(&mut self, ui: &mut Ui, session: &Session) {
        let own = session.drawn.as_ref().map_or(&[][..], |drawn| &drawn.findings);
        let (errors, others) = session.analyses.summary.module_findings.split_at(
            session
                .analyses
                .summary
                .module_findings
                .partition_point(|it| it.severity == Severity::Error),
        );
        let count = own.len() + session.analyses.summary.module_findings.len();
        if session.drawn.is_none() && count == 0 {
            widgets::heading(ui, "Findings");
            return;
        }
        widgets::heading(ui, &format!("Findings · {count}"));
        let pages = count.div_ceil(PAGE);
        let page = &mut self.drafts.findings_page;
        *page = (*page).min(pages.saturating_sub(1));
        if pages > 1 {
            ui.horizontal(|ui| {
                *page -= usize::from(ui.add_enabled(*page > 0, Button::new("Earlier")).clicked());
                *page +=
                    usize::from(ui.add_enabled(*page + 1 < pages, Button::new("Later")).clicked());
                ui.weak(format!("{} of {pages}", *page + 1));
            });
        }
        let page = *page;
        let function = &session.view.function;
        ScrollArea::vertical().id_salt(("findings", function, page)).auto_shrink(false).show(
            ui,
            |ui| {
                if count == 0 {
                    ui.weak("Nothing wrong was found.");
                    ui.weak(cfgscope_check::UNCHECKED);
                }
                for (index, finding) in
                    errors.iter().chain(own).chain(others).enumerate().skip(page * PAGE).take(PAGE)
                {
                    widgets::if_in_sight(ui, index, |ui| self.finding(ui, session, finding));
                }
                for note in session.document.notes() {
                    prose::show(ui, self.theme, note, 12.5, Ink::Muted);
                }
            },
        );
    }

    fn finding(&mut self, ui: &mut Ui, session: &Session, finding: &Finding) {
        let ink = Ink::Tone(match finding.severity {
            Severity::Error => Tone::Error,
            Severity::Warning => Tone::Warning,
            Severity::Note => Tone::Info,
        });
        let title =
            format!("{} {}", format!("{:?}", finding.severity).to_lowercase(), finding.code.name());
        let card = ui.scope_builder(UiBuilder::new().sense(Sense::click()), |ui| {
            let wash = if ui.response().hovered() { 1.0 } else { 0.55 };
            let fill = color(self.theme.surface().mix(self.theme.tint(ink), wash));
            Frame::new()
                .fill(fill)
                .corner_radius(5)
                .inner_margin(Margin { left: 10, right: 7, top: 3, bottom: 7 })
                .show(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 3.0;
                    ListRow::inert(ui, self.theme, finding.code.name()).text(
                        &title,
                        FontId::monospace(11.0),
                        ink,
                    );
                    prose::show(ui, self.theme, &finding.message, 13.0, Ink::Plain);
                    self.place(ui, session, finding);
                    if finding.severity > Severity::Note {
                        prose::show(ui, self.theme, &finding.hint, 12.5, Ink::Muted);
                    }
                    self.trace_button(ui, session, finding);
                });
        });
        let stripe = card.response.rect.with_max_x(card.response.rect.left() + 3.0);
        ui.painter().rect_filled(
            stripe,
            CornerRadius { nw: 5, sw: 5, ne: 0, se: 0 },
            style::ink(self.theme, ink),
        );
        let mut response = widgets::named(card.response, Role::Button, &title);
        if finding.severity == Severity::Note {
            response = response.on_hover_text(prose::plain(&finding.hint));
        }
        if response.clicked() {
            self.send(Navigate::ShowFinding(Box::new(finding.clone())));
        }
    }

    /// The file, line and column and, for an error, the text there with a caret under it.
    fn place(&mut self, ui: &mut Ui, session: &Session, finding: &Finding) {
        let Some(span) = finding.span.filter(|_| session.document.kind() == Kind::Module) else {
            return;
        };
        let Some(source) =
            session.drawn.as_ref().map(|drawn| drawn.request.prepared.document.source())
        else {
            return;
        };
        let Some((before, after)) = source.module.source().split_at_checked(span.range().start)
        else {
            return;
        };
        let place = source.locate(span);
        let mut text =
            format!("{}:{}:{}", widgets::file_name(&source.name), place.line, place.column);
        if finding.severity == Severity::Error {
            let columns = (ui.available_width() / 6.7) as usize;
            let on_line = |c: &char| *c != '\n';
            let lead: Vec<char> =
                before.chars().rev().take_while(on_line).take(columns * 2 / 3).collect();
            let lead = lead.iter().rev().collect::<String>().trim_start().replace('\t', " ");
            let width = lead.chars().count();
            let rest: String =
                after.chars().take_while(on_line).take(columns.saturating_sub(width)).collect();
            text += &format!("\n{lead}{rest}\n{:width$}^", "");
        }
        ui.label(RichText::new(text).font(FontId::monospace(11.0)).weak());
    }

    fn trace_button(&mut self, ui: &mut Ui, session: &Session, finding: &Finding) {
        let Some(drawn) = session.drawn.as_ref().filter(|_| !finding.subjects.is_empty()) else {
            return;
        };
        let title = if drawn.request.prepared.has_versions() && drawn.request.step > 0 {
            "Go to the first pass with this"
        } else if session.analyses.damage.of(finding).is_some() {
            match finding.code {
                Code::LostPhiValue => "Replay what LLVM 22 does",
                _ => "Go to the step where it happens",
            }
        } else {
            return;
        };
        if ui.link(RichText::new(title).size(12.5)).clicked() {
            self.send(Navigate::TraceFinding(Box::new(finding.clone())));
        }
    }
}
