//! The source pane: which file it shows, that file's text, and the line that was clicked.

use std::sync::Arc;

use cfgscope_analysis::SourceLine;
use cfgscope_annotations::Subject;
use cfgscope_diagram::Item;
use cfgscope_ir::SourceFile;
use cfgscope_scene::{FileLines, SourceText};

use super::{Job, Session, Workers};
use crate::document::{Document, FoundSource, SourceError};
use crate::samples;

#[derive(Clone, Debug)]
pub(crate) enum SourceMessage {
    SetOpen {
        is_open: bool,
    },
    ShowFile(SourceFile),
    /// Marks a line's blocks and selects the first, or the next if the line is marked already.
    PickLine(SourceLine),
}

type Reading = (SourceFile, Result<FoundSource, SourceError>);

#[derive(Default)]
pub(crate) struct SourcePane {
    /// What the user has said, if anything.
    is_open: Option<bool>,
    chosen_file: Option<SourceFile>,
    /// It stays marked for as long as what it selected stays selected.
    picked: Option<(SourceLine, Item)>,
    /// What a saved view came with.
    held: Option<Arc<SourceText>>,
    read: Option<Reading>,
    job: Job<(Arc<Document>, SourceFile), Reading>,
}

impl SourcePane {
    pub(super) fn holding(held: Option<Arc<SourceText>>) -> Self {
        Self { held, ..Self::default() }
    }

    /// Unless the user has chosen, it gives way to a lesson.
    pub(crate) fn is_open(&self, is_in_lesson: bool) -> bool {
        self.is_open.unwrap_or(!is_in_lesson)
    }

    /// `None` while it is being read.
    pub(crate) fn text_of(&self, file: &SourceFile) -> Option<&Result<FoundSource, SourceError>> {
        self.read.as_ref().filter(|(read, _)| read == file).map(|(_, result)| result)
    }

    #[cfg(test)]
    pub(super) fn is_running(&self) -> bool {
        self.job.is_running()
    }
}

impl Session {
    /// The file that was chosen, if the function has lines in it, or else the function's own.
    pub(crate) fn source_file(&self) -> Option<&FileLines> {
        let files = &self.drawn.as_ref()?.source.as_ref()?.map.files;
        files.iter().find(|it| Some(&it.file) == self.source.chosen_file.as_ref()).or(files.first())
    }

    pub(crate) fn picked_line(&self) -> Option<&SourceLine> {
        let picked = self.source.picked.as_ref();
        picked.filter(|(_, item)| self.selection == Some(*item)).map(|(line, _)| line)
    }

    pub(super) fn update_source(&mut self, message: SourceMessage) {
        match message {
            SourceMessage::SetOpen { is_open } => self.source.is_open = Some(is_open),
            SourceMessage::ShowFile(file) => self.source.chosen_file = Some(file),
            SourceMessage::PickLine(line) => {
                if let Some(item) = self.next_item_on(&line) {
                    self.jump_to(item);
                    self.source.picked = Some((line, item));
                }
            }
        }
    }

    fn next_item_on(&self, line: &SourceLine) -> Option<Item> {
        let drawn = self.drawn.as_ref()?;
        let code = drawn.source.as_ref()?.map.code_at(line)?;
        if drawn.function().is_none() {
            let mut insts = code.insts.iter().map(|(_, inst)| Item::from(Subject::Value(*inst)));
            return insts.find(|inst| drawn.picture().rect_of(*inst).is_some());
        }
        let as_item = |block| Item::from(Subject::Block(block));
        if self.picked_line() != Some(line) {
            return Some(as_item(code.holders.first()?.block));
        }
        let blocks = Vec::from_iter(code.blocks().map(as_item));
        let current = blocks.iter().position(|block| self.selection == Some(*block));
        blocks.get(current.map_or(0, |index| (index + 1) % blocks.len())).copied()
    }

    /// Reads the file that the pane shows, and no other.
    pub(super) fn read_source(&mut self, is_in_lesson: bool, workers: &Workers) {
        if let Some(Ok(reading)) = self.source.job.poll() {
            let shared = &mut self.view.appearance.source;
            if let (Some(old), (file, Ok(found))) = (&*shared, &reading)
                && old.file == *file
            {
                *shared = Some(found.text.clone());
            }
            self.source.read = Some(reading);
        }
        let Some(wanted) = self.source_file().filter(|_| self.source.is_open(is_in_lesson)) else {
            return;
        };
        let is_current = |(document, file): &(Arc<Document>, SourceFile)| {
            Arc::ptr_eq(document, &self.document) && *file == wanted.file
        };
        if self.source.job.key().is_some_and(is_current) {
            return;
        }
        let wanted = FileLines {
            lines: Default::default(),
            file: wanted.file.clone(),
            checksum: wanted.checksum.clone(),
        };
        let (host, inputs) = (workers.host.clone(), self.files.inputs.clone());
        let held = self.source.held.clone().filter(|held| held.file == wanted.file);
        let built_in = samples::source(&wanted.file).filter(|_| self.document.path().is_none());
        self.source.job.start((self.document.clone(), wanted.file.clone()), workers, move |_| {
            let given = |text: &str| FoundSource::of(&wanted, text.as_bytes(), None);
            let found = match held {
                Some(text) => Some(FoundSource { text, path: None, has_changed: false }),
                None => built_in.map(given).filter(|found| !found.has_changed),
            };
            let found = found.map_or_else(|| FoundSource::find(&*host, &wanted, &inputs), Ok);
            Ok((wanted.file, found))
        });
    }
}
