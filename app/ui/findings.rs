//! The findings panel.

use cfgscope_analysis::SourceLine;
use cfgscope_annotations::Tone;
use cfgscope_check::{Code, Finding, Severity};
use cfgscope_diagram::{Ink, text};
use cfgscope_ir::BlockId;
use eframe::egui::{
    Button, CornerRadius, FontId, Frame, Margin, RichText, Role, ScrollArea, Sense, Stroke,
    StrokeKind, Ui, UiBuilder,
};

use super::paint::color;
use super::widgets::{self, ListRow};
use super::{Panels, prose, side_pane, style};
use crate::document::Kind;
use crate::state::{Navigate, Session};

/// Findings are shown this many at a time, since their heights differ.
const PAGE: usize = 25;

/// So many findings with one code are shown as one, until the user asks for the rest.
const GROUP: usize = 3;

#[derive(Default)]
pub(super) struct Draft {
    page: usize,
    opened: Vec<Code>,
}

enum Entry<'a> {
    Finding(&'a Finding),
    /// The switch for the others that have this code.
    Others {
        code: Code,
        count: usize,
        is_open: bool,
    },
}

/// Like findings stand together. A closed group shows the one in the selected block, or its first.
fn entries<'a>(
    findings: impl Iterator<Item = &'a Finding>,
    opened: &[Code],
    selected: Option<BlockId>,
) -> Vec<Entry<'a>> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    for finding in findings {
        let is_like = |it: &&mut Vec<&Finding>| {
            (it[0].code, it[0].severity) == (finding.code, finding.severity)
        };
        match groups.iter_mut().find(is_like) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    let mut entries = Vec::new();
    for mut group in groups {
        if group.len() >= GROUP {
            let (code, is_open) = (group[0].code, opened.contains(&group[0].code));
            let is_selected =
                |it: &&Finding| !is_open && selected.is_some() && it.block == selected;
            let shown = group.remove(group.iter().position(is_selected).unwrap_or(0));
            entries.extend([
                Entry::Finding(shown),
                Entry::Others { code, count: group.len(), is_open },
            ]);
            group.retain(|_| is_open);
        }
        entries.extend(group.into_iter().map(Entry::Finding));
    }
    entries
}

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
        let function = session.drawn.as_ref().and_then(|drawn| drawn.function());
        let selected = session.selected_subject().and_then(|it| it.block(function?));
        let all = errors.iter().chain(own).chain(others);
        let entries = entries(all, &self.drafts.findings.opened, selected);
        let pages = entries.len().div_ceil(PAGE);
        let page = &mut self.drafts.findings.page;
        let is_selected = |entry: &Entry<'_>| matches!(entry, Entry::Finding(it) if selected.is_some() && it.block == selected);
        let is_new = side_pane::is_new_to(ui, "findings", session.selection);
        // Whoever clicks a finding is looking at it already.
        let is_followed = is_new && !ui.rect_contains_pointer(ui.available_rect_before_wrap());
        let sought = entries.iter().position(is_selected).filter(|_| is_followed);
        *page = sought.map_or(*page, |index| index / PAGE).min(pages.saturating_sub(1));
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
                if matches!(session.view.mode, crate::view::Mode::Machine(_))
                    && session.document.has_machine_ir()
                {
                    ui.weak("Machine IR is not checked.");
                } else if count == 0 {
                    ui.weak("Nothing wrong was found.");
                    ui.weak(cfgscope_check::UNCHECKED);
                }
                for (index, entry) in entries.iter().enumerate().skip(page * PAGE).take(PAGE) {
                    let top = ui.cursor().top();
                    widgets::if_in_sight(ui, index, |ui| {
                        self.entry_of_findings(ui, session, entry)
                    });
                    let bottom = ui.cursor().top() - ui.spacing().item_spacing.y;
                    let card = ui.max_rect().with_min_y(top).with_max_y(bottom);
                    if is_selected(entry) {
                        let stroke = Stroke::new(1.5, color(self.theme.selection()));
                        ui.painter().rect_stroke(card, 5, stroke, StrokeKind::Inside);
                    }
                    if sought == Some(index) {
                        ui.scroll_to_rect(card, None);
                    }
                }
                for note in session.document.notes() {
                    prose::show(ui, self.theme, note, 12.5, Ink::Muted);
                }
            },
        );
    }

    fn entry_of_findings(&mut self, ui: &mut Ui, session: &Session, entry: &Entry<'_>) {
        match *entry {
            Entry::Finding(finding) => self.finding(ui, session, finding),
            Entry::Others { code, count, is_open } => {
                let title =
                    format!("{} {count} more like this", if is_open { "Hide" } else { "Show" });
                if ui.link(RichText::new(title).size(12.5)).clicked() {
                    self.drafts.findings.opened.retain(|other| *other != code);
                    self.drafts.findings.opened.extend((!is_open).then_some(code));
                }
            }
        }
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
                    if let Some(line) = source_of(session, finding) {
                        let line = text::printable(&line.to_string()).into_owned();
                        ui.label(RichText::new(line).font(FontId::monospace(11.0)));
                    }
                    self.place(ui, session, finding);
                    if finding.severity > Severity::Note {
                        prose::show(ui, self.theme, &finding.hint, 12.5, Ink::Muted);
                    }
                    self.trace_button(ui, session, finding);
                    self.report_link(ui, session, finding);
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

/// A pass's findings are those of its input.
fn source_of(session: &Session, finding: &Finding) -> Option<SourceLine> {
    let request = &session.drawn.as_ref()?.request;
    let step = if request.prepared.has_versions() { request.step } else { 0 };
    finding.source(&request.prepared.trace()?.step(step).function)
}
