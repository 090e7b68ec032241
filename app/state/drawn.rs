//! Everything that the panels show of one step, made in one go off the window's thread.

use std::sync::Arc;

use cfgscope_analysis::SourceLine;
use cfgscope_annotations::{Annotations, Mark, Subject, Table, Tone};
use cfgscope_check::Finding;
use cfgscope_diagram::{Item, Picture, Theme};
use cfgscope_ir::Function;
use cfgscope_scene::{Changes, HandlerRow, LineCode, Listing, Options, Scene};

use super::selection::{self, Details};
use crate::view::{Appearance, PreparedView, Split, StepSource};

#[derive(Clone)]
pub(crate) struct DrawRequest {
    pub prepared: Arc<PreparedView>,
    pub step: usize,
    pub appearance: Appearance,
    pub theme: Theme,
    pub selection: Option<Subject>,
    /// A line of the source, whose code is marked.
    pub line: Option<SourceLine>,
    pub split: Split,
}

pub(crate) struct DrawnStep {
    pub request: DrawRequest,
    /// One, or two from left to right.
    pub panes: Vec<Pane>,
    /// The pane that shows the step itself.
    pub main: usize,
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
            && self.line == other.line
            && self.appearance == other.appearance
    }
}

impl DrawnStep {
    pub(super) fn draw(request: DrawRequest) -> Self {
        let (prepared, step) = (request.prepared.clone(), request.step);
        let subjects = prepared.subjects(step);
        let subject = request.selection.or_else(|| subjects.first()?.subject());
        let mut drawn = Self {
            source: prepared.source(step, subject),
            subjects,
            findings: prepared.findings(step),
            request,
            panes: Vec::new(),
            main: 0,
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

    pub(crate) fn function(&self) -> Option<&Function> {
        Some(&self.request.prepared.trace()?.step(self.request.step).function)
    }

    /// Whether the subject is an instruction that has no line in the picture.
    fn elides(&self, subject: Subject) -> bool {
        let mut lines = self.picture().diagram().nodes.iter().flat_map(|node| node.body.lines());
        matches!(subject, Subject::Value(_))
            && self.function().is_some_and(|function| subject.block(function).is_some())
            && !lines.any(|line| line.item == Some(subject.into()))
    }

    fn fill_from(&mut self, scene: &Scene) {
        let DrawRequest { step, selection, .. } = self.request;
        let trace = scene.trace();
        let mut options = Options { tables: true, ..self.request.options(scene, step) };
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
        (self.panes, self.main) = self.request.panes(scene, options.clone());
        if let Some(elided) = selection.filter(|it| self.elides(*it)) {
            // A marked line is never left out.
            Arc::make_mut(&mut options.annotations).marks.push(Mark::new(elided, Tone::Focus));
            (self.panes, self.main) = self.request.panes(scene, options);
        }
        self.listing = Some(scene.listing(step));

        let function = &trace.step(step).function;
        if self.request.appearance.focus.is_some() {
            let block = |item: &Item| Some(Item::Subject(item.subject()?.block(function)?.into()));
            let mut blocks = self.subjects.iter().filter_map(block);
            let is_hidden = blocks.clone().all(|block| self.picture().rect_of(block).is_none());
            self.out_of_focus = blocks.next().filter(|_| is_hidden);
        }
        self.funclets = scene.handler_rows(step);
    }
}

impl DrawRequest {
    fn options(&self, scene: &Scene, step: usize) -> Options {
        self.prepared.options(scene, step, &self.appearance, self.theme, self.selection)
    }

    /// The panes, and which of them shows this step, whose options are given.
    fn panes(&self, scene: &Scene, options: Options) -> (Vec<Pane>, usize) {
        let step = self.step;
        let pane = |title: &str, picture| Pane { title: title.to_owned(), picture };
        let marked = |step, changes, options| scene.picture(step, &Options { changes, ..options });
        let beside_earlier = |title, earlier| {
            let before = marked(earlier, Changes::Until(step), self.options(scene, earlier));
            (
                vec![
                    pane(title, before),
                    pane("This step", marked(step, Changes::Since(earlier), options.clone())),
                ],
                1,
            )
        };
        let beside = |titles: [&str; 2], other| {
            (vec![pane(titles[0], scene.picture(step, &options)), pane(titles[1], other)], 0)
        };
        match (self.split, &self.prepared.rival) {
            (Split::PreviousStep, _) => beside_earlier("Before", step.saturating_sub(1)),
            (Split::Input, _) => beside_earlier("Input", 0),
            (Split::Result, _) => {
                let last = self.prepared.last_step();
                beside(
                    ["This step", "Result"],
                    marked(last, Changes::Since(step), self.options(scene, last)),
                )
            }
            (Split::Plain, _) => beside(
                ["This view", "Plain"],
                scene.picture(step, &Options { theme: self.theme, ..Options::default() }),
            ),
            (Split::Rival, Some(rival)) => {
                beside(rival.titles, rival.scene.picture(step, &self.options(&rival.scene, step)))
            }
            (Split::Off | Split::Rival, _) => (vec![pane("", scene.picture(step, &options))], 0),
        }
    }
}
