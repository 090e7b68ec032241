//! A page's pictures, with the panes and the detail that the window would give them.

use std::sync::Arc;

use cfgscope_annotations::{Mark, Tone};
use cfgscope_diagram::{Item, Picture, Theme, export as files};
use cfgscope_scene::{Level, Options, REVIEW_ROOM, Room};

use crate::formats::lesson::{Page, ResolvedPage};
use crate::state::Essentials;
use crate::state::drawn::DrawRequest;
use crate::state::panes::Plan;

/// A function with more blocks is never drawn with all of its code.
const MAX_FULL_BLOCKS: usize = 60;

pub(super) struct Figure {
    /// Empty for a lone one.
    pub title: String,
    pub svg: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Moment {
    Asked,
    Answered,
}

pub(super) fn figures(
    words: &Page,
    page: &ResolvedPage,
    moment: Moment,
    theme: Theme,
    room: Room,
) -> Vec<Figure> {
    let (step, marked) = match moment {
        Moment::Asked => (page.view.step, page.focus.as_slice()),
        Moment::Answered => (page.reveal, &page.answers[..]),
    };
    let (prepared, mut appearance) = (&page.prepared, page.view.appearance.clone());
    let alone = |svg| vec![Figure { title: String::new(), svg }];
    let Some(scene) = prepared.scene() else {
        return alone(files::svg(&with_marks(&prepared.picture(step, &appearance, theme), marked)));
    };
    let selection = page.focus.and_then(Item::subject).filter(|_| moment == Moment::Asked);
    if let Some(since) = page.split.changes_since(step).filter(|_| page.answers.is_empty()) {
        let options = prepared.change_options(scene, [since, step], &appearance, theme, selection);
        return alone(files::panels(&scene.changes(since, step, &options, REVIEW_ROOM)));
    }

    let function = &scene.trace().step(step).function;
    let is_large = function.block_count() > MAX_FULL_BLOCKS;
    // A reader cannot zoom in for more, so only an outline is kept to.
    if appearance.level != Some(Level::Outline) {
        appearance.level = (!is_large || appearance.focus.is_some()).then_some(Level::Code);
    }
    let source = appearance.source.clone();
    // A step's own tables may list what the next one does.
    let is_asking = moment == Moment::Asked && words.question.is_some();
    let tables = !is_asking || words.tables || appearance.overlays.iter().any(|it| it.has_tables());
    let essentials = Essentials {
        subjects: [marked, &prepared.mentions(step, &words.text).items].concat(),
        choices: match is_asking && !page.answers.is_empty() {
            true => prepared.possible_answers(step, &page.answers),
            false => Vec::new(),
        },
        answers: if is_asking { page.answers.clone() } else { Vec::new() },
        zoom: 1.0,
        wanted_zoom: 1.0,
    };
    let request = DrawRequest {
        prepared: prepared.clone(),
        step,
        appearance,
        theme,
        selection,
        is_selection_given: true,
        essentials: Some(essentials),
        line: None,
        split: page.split,
        room,
        sought: None,
        change: 0,
    };
    let mut options = Options { tables, source, ..request.options(scene, step) };
    let subjects = marked.iter().filter_map(|item| item.subject());
    let marks = subjects.filter(|it| it.block(function).is_some()).map(|subject| match moment {
        Moment::Asked => Mark::new(subject, Tone::Focus),
        Moment::Answered => Mark::new(subject, Tone::Focus).label("answer"),
    });
    Arc::make_mut(&mut options.annotations).marks.extend(marks);
    let (panes, _) = Plan::new(&request, scene, &options).panes(&options);
    panes.into_iter().map(|it| Figure { svg: files::svg(&it.picture), title: it.title }).collect()
}

/// For a picture that takes no annotations.
fn with_marks(picture: &Picture, marked: &[Item]) -> Picture {
    let mut diagram = picture.diagram().clone();
    let is_marked = |item: Item| marked.contains(&item);
    for node in &mut diagram.nodes {
        if is_marked(node.item) || node.body.lines().iter().any(|it| it.item.is_some_and(is_marked))
        {
            node.tone = Some(Tone::Focus);
        }
    }
    diagram
        .edges
        .iter_mut()
        .filter(|it| is_marked(it.item))
        .for_each(|it| it.tone = Some(Tone::Focus));
    Picture::new(diagram, picture.theme(), picture.style())
}
