//! Making and changing a lesson, as the window's writer does.

use std::collections::BTreeSet;
use std::path::Path;

use super::content::Content;
use super::{Lesson, Page, VERSION};
use crate::document::Document;
use crate::formats::view::{SavedView, text_of};
use crate::formats::{self, Error, without_folders};
use crate::host::{Host, Language};
use crate::samples;
use crate::view::{Mode, PreparedView, View, WindowExtras};

impl Lesson {
    pub(crate) fn untitled() -> Self {
        let (summary, ir, program, function, pages, files, source) = Default::default();
        let title = "My lesson".into();
        Self { version: VERSION, title, summary, ir, program, function, pages, files, source }
    }

    /// The same lesson, in which each page says for itself what it shows.
    pub(crate) fn editable(&self) -> Self {
        let (title, summary) = (self.title.clone(), self.summary.clone());
        let mut lesson = Self { title, summary, files: self.files.clone(), ..Self::untitled() };
        for page in &self.pages {
            let mut share = |content: Option<&Content>, name: &str| match content? {
                Content::Text(text) => Some(lesson.store(name, text)),
                other => Some(other.clone()),
            };
            let page = Page {
                ir: share(Self::inherited(page, &page.ir, &self.ir), "lesson.ll"),
                before: share(page.before.as_ref(), "before.ll"),
                program: share(Self::inherited(page, &page.program, &self.program), "program"),
                function: Self::inherited(page, &page.function, &self.function).cloned(),
                ..page.clone()
            };
            lesson.pages.push(page);
        }
        lesson
    }

    /// A text that is there already is not stored again.
    fn store(&mut self, name: &str, text: &str) -> Content {
        if let Some((name, _)) = self.files.iter().find(|(_, known)| *known == text) {
            return Content::File(name.clone());
        }
        // Debug information knows a program by its name, so namesakes get a folder.
        let (name, mut number) = (without_folders(name), 1);
        let mut key = name.to_owned();
        while self.files.contains_key(&key) {
            number += 1;
            key = format!("{number}/{name}");
        }
        self.files.insert(key.clone(), text.into());
        Content::File(key)
    }

    /// The page with this view in place of its own. What its question says of the old view is dropped.
    pub(crate) fn page_with_view(
        &mut self,
        page: &Page,
        prepared: &PreparedView,
        mut view: View,
        extras: WindowExtras,
    ) -> Result<Page, Error> {
        // Playing a lesson must not start a tool, so it holds the tool's output.
        let is_check = view.mode.starts_a_tool();
        let document = if is_check { prepared.as_llvm_check() } else { prepared.document.clone() };
        view.appearance.source = None;
        let extras = WindowExtras { other_appearances: Default::default(), ..extras };
        let saved = SavedView::without_ir(&document, &view, extras);
        if saved.mode()? == Mode::default() && view.mode != Mode::default() {
            return Err(Error::Unrecordable);
        }
        let before =
            document.companion().map(|it| self.store(&ir_name(&it.name), it.module.source()));
        let name = if document.before().is_some() && !is_check {
            &document.source().name
        } else {
            document.name()
        };
        let ir = Some(self.store(&ir_name(name), text_of(&document)));
        let namesake = std::iter::once(page).chain(self.pages.iter().rev()).find(|it| it.ir == ir);
        let mut question = page.question.clone();
        if let Some(question) = &mut question {
            let known = prepared.targets(view.step);
            question.click.retain(|target| known.iter().any(|(_, it)| it == target));
            (question.about, question.answer) = (None, None);
        }
        Ok(Page {
            text: page.text.clone(),
            tables: page.tables,
            program: namesake.and_then(|it| it.program.clone()),
            lines: if page.ir == ir { page.lines.clone() } else { Vec::new() },
            ir,
            before,
            view: Some(saved),
            at: Some(prepared.anchor_of(view.step)),
            question,
            ..Page::default()
        })
    }

    /// A program is its name and its text.
    pub(crate) fn set_program(&mut self, index: usize, program: Option<(&str, &str)>) {
        let program = program.map(|(name, text)| self.store(name, text));
        if let Some(page) = self.pages.get_mut(index) {
            (page.program, page.lines) = (program, Vec::new());
        }
    }

    /// Whether no other page has its IR.
    pub(crate) fn is_alone_on_its_ir(&self, index: usize) -> bool {
        let own = self.pages.get(index).map(|page| &page.ir);
        self.pages.iter().filter(|page| Some(&page.ir) == own).count() == 1
    }

    pub(crate) fn program_of(&self, index: usize) -> Option<(&str, &str)> {
        let page = self.pages.get(index)?;
        let program = Self::inherited(page, &page.program, &self.program)?;
        let text = self.text_of(program, None, samples::SOURCES.iter().copied()).ok()?;
        Some((program.program_name(), text))
    }

    /// Whether the page's IR is this document's.
    pub(super) fn is_about(&self, index: usize, document: &Document) -> bool {
        let text = |content| self.text_of(content, None, samples::modules()).ok();
        self.origin(index).is_ok_and(|origin| {
            text(origin.ir) == Some(text_of(document))
                && origin.before.and_then(text) == document.companion().map(|it| it.module.source())
                && origin.checked_against == document.checked_against()
        })
    }

    /// Without the files that no page shows any longer.
    pub(crate) fn into_text(mut self) -> Result<String, Error> {
        let of_pages = self.pages.iter().flat_map(|page| [&page.ir, &page.before, &page.program]);
        let name = |content: &Option<Content>| match content {
            Some(Content::File(name)) => Some(name.clone()),
            _ => None,
        };
        let used = BTreeSet::from_iter(of_pages.chain([&self.ir, &self.program]).filter_map(name));
        self.files.retain(|name, _| used.contains(name));
        formats::to_text(&self)
    }

    pub(crate) fn read_program(host: &dyn Host, path: &Path) -> Result<String, Error> {
        formats::read_text(host, path)
    }
}

/// IR that clang made goes by the name of its program, which the lesson may hold too.
fn ir_name(name: &str) -> String {
    let is_program = Language::of(Path::new(name)).is_some();
    format!("{name}{}", if is_program { ".ll" } else { "" })
}
