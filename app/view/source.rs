//! A step as lines of the programmer's source.

use std::sync::Arc;

use cfgscope_analysis::{SourceLine, input_trace};
use cfgscope_annotations::Subject;
use cfgscope_ir::Function;
use cfgscope_scene::{Scene, SourceMap};

use super::PreparedView;

pub(crate) struct StepSource {
    /// It has at least one file.
    pub map: Arc<SourceMap>,
    /// Those of the subject, each call before what was inlined at it.
    pub lines: Vec<SourceLine>,
    /// Where the subject was written, and then each call at which that was inlined.
    pub frames: Vec<InlinedFrame>,
}

pub(crate) struct InlinedFrame {
    pub function: String,
    pub place: SourceLine,
}

impl PreparedView {
    /// `None` without debug locations. A view that has no steps of a function gives its input.
    pub(crate) fn source(&self, step: usize, subject: Option<Subject>) -> Option<StepSource> {
        let of_scene = |scene: &Scene| {
            let map = Some(scene.source_map(step)).filter(|map| !map.files.is_empty())?;
            let function = &scene.trace().step(step).function;
            let lines = subject.map(|it| SourceMap::lines_of(function, it)).unwrap_or_default();
            let frames = subject.and_then(|it| frames(function, it)).unwrap_or_default();
            Some(StepSource { map, lines, frames })
        };
        if let Some(scene) = self.scene() {
            return of_scene(scene);
        }
        let id = self.function.or_else(|| Some(self.document.functions().first()?.id))?;
        of_scene(&Scene::new(Arc::new(input_trace(&self.document.body(id).ok()?.function))))
    }
}

/// A block goes by the instruction that was inlined the deepest.
fn frames(function: &Function, subject: Subject) -> Option<Vec<InlinedFrame>> {
    let chains = SourceMap::insts_of(function, subject).map(|inst| {
        let frames = function.module().source_locations(inst).filter_map(|location| {
            let function = location.subprogram.as_ref().map(|it| it.name.to_string());
            Some(InlinedFrame {
                function: function.unwrap_or_default(),
                place: SourceLine::at(location)?,
            })
        });
        Vec::from_iter(frames)
    });
    chains.min_by_key(|chain| std::cmp::Reverse(chain.len()))
}
