//! Finds a lesson's anchors and names in the real traces.

use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_diagram::Item;
use cfgscope_ir::Name;
use cfgscope_passes::Overlay;
use cfgscope_scene::SourceText;
use cfgscope_trace::Progress;

use super::content::{Content, Origin};
use super::{Lesson, Page, Question, Show};
use crate::document::Document;
use crate::formats::Error;
use crate::host::Tools;
use crate::view::{Miss, Mode, PreparedView, Split, View, WindowExtras};

/// What a page shows, and the answers to its question.
pub(crate) struct ResolvedPage {
    pub document: Arc<Document>,
    pub prepared: Arc<PreparedView>,
    pub view: View,
    pub split: Split,
    pub focus: Option<Item>,
    pub program: Option<Arc<SourceText>>,
    /// The step that the question is about.
    pub reveal: usize,
    /// What to click. A question with choices has none.
    pub answers: Vec<Item>,
}

/// Pages share what they can, so that nothing is made twice, and going from one to the next is animated.
struct Resolver<'a> {
    lesson: &'a Lesson,
    tools: &'a Tools,
    progress: &'a Progress,
    documents: Vec<(Origin<'a>, Arc<Document>)>,
    programs: Vec<(&'a Content, Arc<SourceText>)>,
    views: Vec<(ViewKey<'a>, Arc<PreparedView>)>,
}

type ViewKey<'a> = (Origin<'a>, Option<Name>, Mode);

impl Lesson {
    /// Runs each page's pass, so that any mistake in the lesson is reported before it starts.
    pub(crate) fn resolved_pages(
        &self,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<Vec<ResolvedPage>, Error> {
        let mut resolver = self.resolver(tools, progress);
        (0..self.pages.len()).map(|index| resolver.page(index)).collect()
    }

    /// One page, which takes the document that is `open` if that has its IR.
    pub(crate) fn resolved_page(
        &self,
        index: usize,
        open: Option<Arc<Document>>,
        tools: &Tools,
        progress: &Progress,
    ) -> Result<ResolvedPage, Error> {
        let mut resolver = self.resolver(tools, progress);
        if let Some(open) = open.filter(|open| self.is_about(index, open)) {
            resolver.documents.push((self.origin(index)?, open));
        }
        resolver.page(index)
    }

    fn resolver<'a>(&'a self, tools: &'a Tools, progress: &'a Progress) -> Resolver<'a> {
        let (documents, programs, views) = Default::default();
        Resolver { lesson: self, tools, progress, documents, programs, views }
    }
}

fn shared<K: PartialEq, V>(
    known: &mut Vec<(K, Arc<V>)>,
    key: K,
    make: impl FnOnce() -> Result<Arc<V>, Error>,
) -> Result<Arc<V>, Error> {
    match known.iter().find(|(other, _)| *other == key) {
        Some((_, value)) => Ok(value.clone()),
        None => Ok(known.push_mut((key, make()?)).1.clone()),
    }
}

impl Resolver<'_> {
    fn page(&mut self, index: usize) -> Result<ResolvedPage, Error> {
        let Self { lesson, tools, progress, .. } = *self;
        let (page, origin) = (&lesson.pages[index], lesson.origin(index)?);
        let on_page = |word: &str, expected: &str| lesson.mistake(Some(index), word, expected);
        let document =
            shared(&mut self.documents, origin, || lesson.document(index).map(Arc::new))?;
        let (mut view, extras) =
            page.view().map_err(|error| on_page("view", &format!("a view. {error}")))?;
        view.function = lesson.function_of(index, &document, view.function)?;
        let prepared =
            shared(&mut self.views, (origin, view.function.clone(), view.mode.clone()), || {
                PreparedView::build(&document, view.function.as_ref(), &view.mode, tools, progress)
                    .map(Arc::new)
                    .map_err(|error| on_page("show", &format!("something to show. {error}")))
            })?;
        let program = Lesson::inherited(page, &page.program, &lesson.program)
            .map(|it| shared(&mut self.programs, it, || lesson.program(index, it)))
            .transpose()?;
        ResolvedPage::of(page, prepared, view, extras, program)
            .map_err(|miss| on_page(&miss.word, &miss.expected))
    }
}

impl Lesson {
    /// The view's function, or else the page's, or else the lesson's.
    fn function_of(
        &self,
        index: usize,
        document: &Document,
        in_view: Option<Name>,
    ) -> Result<Option<Name>, Error> {
        if document.functions().iter().any(|info| Some(&info.name) == in_view.as_ref()) {
            return Ok(in_view);
        }
        let page = &self.pages[index];
        let place = (in_view.is_some() || page.function.is_some()).then_some(index);
        let name = in_view.map(|name| name.raw().into_owned());
        let name = name.as_ref().or(Self::inherited(page, &page.function, &self.function));
        let found = name.map(|name| match document.find_function(name) {
            Ok(id) => Ok(document.function(id).name.clone()),
            Err(error) => {
                Err(self.mistake(place, &format!("\"{name}\""), &format!("a function. {error}")))
            }
        });
        found.transpose()
    }
}

impl Page {
    fn view(&self) -> Result<(View, WindowExtras), Error> {
        let (mut view, extras) = match &self.view {
            Some(saved) => saved.clone().into_view()?,
            None => {
                let mode = self.show.as_ref().map(Show::mode).unwrap_or_default();
                (View { mode, ..View::default() }, WindowExtras::default())
            }
        };
        view.appearance
            .overlays
            .extend(self.overlays.iter().filter_map(|it| Overlay::from_name(it)));
        Ok((view, extras))
    }
}

impl ResolvedPage {
    fn of(
        page: &Page,
        prepared: Arc<PreparedView>,
        view: View,
        extras: WindowExtras,
        program: Option<Arc<SourceText>>,
    ) -> Result<Self, Miss> {
        let question = page.question.as_ref();
        let about =
            question.and_then(|it| it.about.as_ref()).map(|it| prepared.find(it)).transpose()?;
        let usual = about.map_or(view.step.min(prepared.last_step()), |it| it.saturating_sub(1));
        let step = page.at.as_ref().map_or(Ok(usual), |at| prepared.find(at))?;
        let reveal = about.unwrap_or(step);
        let answers = question.map_or(Ok(Vec::new()), |it| it.answers(&prepared, step, reveal))?;

        let shown = prepared.trace().map(|trace| &trace.step(step).function);
        let focus = page.focus.as_ref().map(|name| {
            shown.and_then(|it| it.block_named(name)).map(Subject::Block).ok_or_else(|| Miss {
                word: format!("\"{name}\""),
                expected: "a block of this step".into(),
            })
        });
        // What was selected when the page was made must not give its answer away.
        let is_safe = |subject: &Subject| !answers.contains(&(*subject).into());
        let selection = || extras.selection.as_ref()?.find(shown?).filter(is_safe);
        let focus = focus.transpose()?.or_else(selection);

        let count = program.as_ref().map_or(0, |program| program.line_count());
        if page.lines.iter().any(|&line| !(1..=count).contains(&(line as usize))) {
            let expected = format!("lines of the page's program, which has {count}");
            return Err(Miss { word: "lines".into(), expected });
        }
        let function = prepared.function.map(|id| prepared.document.function(id).name.clone());
        Ok(Self {
            document: prepared.document.clone(),
            prepared,
            split: extras.split.unwrap_or(Split::suiting(&view.mode)),
            view: View { function, step, ..view },
            focus: focus.map(Item::from),
            program,
            reveal,
            answers,
        })
    }
}

impl Question {
    fn answers(
        &self,
        prepared: &PreparedView,
        step: usize,
        reveal: usize,
    ) -> Result<Vec<Item>, Miss> {
        if let Some(expected) = self.answer {
            let answers =
                Some(prepared.answers(step, reveal, expected)).filter(|it| !it.is_empty());
            return answers.ok_or_else(|| Miss {
                word: format!("{expected:?}"),
                expected: "a kind of answer that this step is about".into(),
            });
        }
        let mut answers = Vec::new();
        for target in &self.click {
            let (count, known) = (answers.len(), prepared.targets(step).into_iter());
            answers.extend(known.filter(|(_, it)| it == target).map(|(item, _)| item));
            if answers.len() == count {
                let expected = format!("something that this step has, and it has no {target:?}");
                return Err(Miss { word: format!("\"{}\"", target.name()), expected });
            }
        }
        Ok(answers)
    }
}
