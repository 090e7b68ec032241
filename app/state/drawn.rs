//! Everything that the panels show of one step, made in one go off the window's thread.

use std::sync::Arc;

use cfgscope_analysis::{PartId, SourceLine};
use cfgscope_annotations::{Annotations, Mark, Subject, Table, Tone};
use cfgscope_check::Finding;
use cfgscope_diagram::{Item, Picture, Theme};
use cfgscope_ir::Function;
use cfgscope_scene::{Detail, HandlerRow, Level, LineCode, Listing, Options, Room, Scene};
use kurbo::Rect;

use super::panes::Plan;
use super::selection::{self, Details};
use super::{Essentials, ShownChange};
use crate::view::{Appearance, PreparedView, Split, StepSource};

#[derive(Clone)]
pub(crate) struct DrawRequest {
    pub prepared: Arc<PreparedView>,
    pub step: usize,
    pub appearance: Appearance,
    pub theme: Theme,
    pub selection: Option<Subject>,
    /// Whether a lesson made the selection, and not the user.
    pub is_selection_given: bool,
    /// In a lesson, what has to be legible.
    pub essentials: Option<Essentials>,
    /// A line of the source, whose code is marked.
    pub line: Option<SourceLine>,
    pub split: Split,
    /// What each pane has to fit.
    pub room: Room,
    /// What to draw in full, if this is its step.
    pub sought: Option<(usize, Subject)>,
    /// Which panel, if only changes are shown.
    pub change: usize,
}

pub(crate) struct DrawnStep {
    pub request: DrawRequest,
    /// One, or two from left to right.
    pub panes: Vec<Pane>,
    /// The pane that shows the step itself.
    pub main: usize,
    /// That of the main pane.
    pub detail: Detail,
    /// Whether the picture has no need of levels.
    pub is_small: bool,
    /// The closed part that hides the selection.
    pub selected_part: Option<PartId>,
    /// The innermost open part around the selection.
    pub part_around: Option<PartId>,
    /// `None` unless only changes are shown.
    pub change: Option<ShownChange>,
    pub subjects: Vec<Item>,
    /// The main subject, if the focus leaves out all of them.
    pub out_of_focus: Option<Item>,
    pub listing: Option<Listing>,
    pub funclets: Vec<HandlerRow>,
    pub source: Option<StepSource>,
    pub findings: Arc<[Finding]>,
    pub details: Option<Details>,
}

pub(crate) struct Pane {
    /// Empty for a lone pane.
    pub title: String,
    pub picture: Arc<Picture>,
}

impl PartialEq for DrawRequest {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.prepared, &other.prepared)
            && (self.step, self.theme, self.selection, self.split)
                == (other.step, other.theme, other.selection, other.split)
            && (&self.line, &self.essentials) == (&other.line, &other.essentials)
            && self.is_selection_given == other.is_selection_given
            && (self.room, self.sought, self.change) == (other.room, other.sought, other.change)
            && self.appearance == other.appearance
    }
}

impl DrawnStep {
    pub(super) fn draw(request: DrawRequest) -> Self {
        let (prepared, step) = (request.prepared.clone(), request.step);
        let subjects =
            if request.gives_answer_away() { Vec::new() } else { prepared.subjects(step) };
        let subject = request.selection.or_else(|| subjects.first()?.subject());
        let mut drawn = Self {
            source: prepared.source(step, subject),
            subjects,
            findings: prepared.findings(step),
            request,
            panes: Vec::new(),
            main: 0,
            detail: Detail::default(),
            is_small: true,
            selected_part: None,
            part_around: None,
            change: None,
            out_of_focus: None,
            listing: None,
            funclets: Vec::new(),
            details: None,
        };
        match prepared.scene() {
            Some(scene) => drawn.fill_from(scene),
            None => {
                let picture =
                    prepared.picture(step, &drawn.request.appearance, drawn.request.theme);
                drawn.panes.push(Pane { title: String::new(), picture });
            }
        }
        drawn
    }

    /// The picture of the step itself.
    pub(crate) fn picture(&self) -> &Arc<Picture> {
        &self.panes[self.main].picture
    }

    /// The pass's state, and the overlays' tables.
    pub(crate) fn tables(&self) -> &[Table] {
        &self.picture().diagram().tables
    }

    /// What a fitted camera takes in of a pane.
    pub(crate) fn sight(&self, pane: usize) -> Rect {
        let picture = &self.panes[pane].picture;
        let sight = |essentials: Essentials| essentials.sight(picture, self.request.room);
        self.request.all_essentials().map_or(picture.bounds(), sight)
    }

    pub(crate) fn function(&self) -> Option<&Function> {
        Some(&self.request.prepared.trace()?.step(self.request.step).function)
    }

    /// Whether the step's own outline has this part, open or closed.
    pub(crate) fn has_part(&self, part: PartId) -> bool {
        self.function().is_some_and(|function| function.contains(part.head))
            && (self.detail.open.contains(&part)
                || self.picture().rect_of(Detail::item_of(part)).is_some())
    }

    /// Whether the subject is an instruction that has no line in the picture.
    fn elides(&self, subject: Subject) -> bool {
        let mut lines = self.picture().diagram().nodes.iter().flat_map(|node| node.body.lines());
        matches!(subject, Subject::Value(_))
            && self.function().is_some_and(|function| {
                subject
                    .block(function)
                    .is_some_and(|block| self.detail.level_of(block) > Level::Summary)
            })
            && !lines.any(|line| line.item == Some(subject.into()))
    }

    fn fill_from(&mut self, scene: &Scene) {
        let DrawRequest { step, selection, .. } = self.request;
        let trace = scene.trace();
        let mut options = Options { tables: true, ..self.request.options(scene, step) };
        // It is settled before the selection is marked, so that a click moves nothing.
        let request = self.request.clone();
        let plan = Plan::new(&request, scene, &options);
        (self.detail, self.is_small) = (plan.detail.clone(), plan.is_small);
        if let Some(selection) = selection {
            let (details, marks) =
                selection::describe(&self.request, trace, selection, &options.annotations);
            // Evidence for the block's colour would look like more of the line's code.
            let line = self.source.as_ref().zip(self.request.line.as_ref());
            let code = line.and_then(|(source, line)| source.map.code_at(line));
            let marks = code.map_or(marks, LineCode::marks);
            Arc::make_mut(&mut options.annotations)
                .merge(Annotations { marks, ..Annotations::default() });
            self.details = Some(details);
        }
        (self.panes, self.main) = plan.panes(&options);
        // A marked line is never left out.
        let essential = request.essentials.iter().flat_map(|it| it.elided(self.picture()));
        let mut elided = Vec::from_iter(essential.map(|it| Mark::new(it, Tone::Note)));
        elided.extend(selection.filter(|it| self.elides(*it)).map(|it| Mark::new(it, Tone::Focus)));
        if !elided.is_empty() {
            Arc::make_mut(&mut options.annotations).marks.extend(elided);
            (self.panes, self.main) = plan.panes(&options);
        }
        self.listing = Some(scene.listing(step));

        let function = &trace.step(step).function;
        let selected = selection.and_then(|it| it.block(function));
        if let Some(block) = selected.filter(|_| self.detail.level == Level::Outline) {
            let parts = scene.parts(step);
            let inward =
                Vec::from_iter(parts.around(block).map(|part| parts[part].id)).into_iter().rev();
            let is_open = |part: &PartId| self.detail.open.contains(part);
            self.part_around = inward.clone().take_while(is_open).skip(1).last();
            let closed = inward.clone().find(|part| !is_open(part));
            let hides =
                |part: &PartId| self.has_part(*part) && !self.detail.shown.contains_key(&block);
            self.selected_part = closed.filter(hides);
        }
        if self.request.appearance.focus.is_some() {
            let block = |item: &Item| Some(Item::Subject(item.subject()?.block(function)?.into()));
            let mut blocks = self.subjects.iter().filter_map(block);
            let is_hidden = blocks.clone().all(|block| self.picture().rect_of(block).is_none());
            self.out_of_focus = blocks.next().filter(|_| is_hidden);
        }
        self.funclets = scene.handler_rows(step);
        self.show_change(scene);
    }
}

impl DrawRequest {
    /// The page's, with what the user has sought, and with the step's own subject unless the page
    /// is waiting for the next step.
    pub(crate) fn all_essentials(&self) -> Option<Essentials> {
        let mut all = self.essentials.clone()?;
        let sought = self.sought.filter(|it| it.0 == self.step).map(|it| Item::from(it.1));
        all.subjects.splice(0..0, sought);
        if all.choices.is_empty() {
            all.subjects.extend(self.prepared.subjects(self.step).first());
        }
        Some(all)
    }

    pub(super) fn options(&self, scene: &Scene, step: usize) -> Options {
        let options =
            self.prepared.options(scene, step, &self.appearance, self.theme, self.selection);
        Options { hides_subjects: self.gives_answer_away(), ..options }
    }

    /// Whether the step has in focus an answer that has yet to be given.
    fn gives_answer_away(&self) -> bool {
        let answers = self.essentials.as_ref().map(|it| &it.answers).filter(|it| !it.is_empty());
        let Some((answers, trace)) = answers.zip(self.prepared.trace()) else { return false };
        let step = trace.step(self.step);
        let marks = step.facts().marks.into_iter().filter(|mark| mark.tone == Tone::Focus);
        let mut in_focus = marks.map(|mark| mark.subject).chain(step.subjects());
        in_focus.any(|subject| answers.contains(&Item::from(subject)))
    }
}
