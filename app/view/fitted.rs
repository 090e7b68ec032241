//! A step as a file of at most a given size.

use std::sync::Arc;

use cfgscope_annotations::Subject;
use cfgscope_diagram::{Picture, Theme, export as files};
use cfgscope_scene::{Detail, Level, Options, Scene};
use kurbo::Size;

use super::export::ExportError;
use super::{Exported, Format, PreparedView, View};

/// The legend depends on what is drawn, and the room on the legend. This many rounds settle both.
const ROUNDS: usize = 5;

/// `selection` is for the overlays that follow one, such as dominators.
pub(crate) fn export_within(
    prepared: &PreparedView,
    view: &View,
    selection: Option<Subject>,
    theme: Theme,
    limit: Size,
    format: Format,
) -> Result<Exported, ExportError> {
    let mut note = None;
    let fitted = match prepared.scene() {
        Some(scene) => {
            let options = prepared.options(scene, view.step, &view.appearance, theme, selection);
            let fit = |tables| {
                let options = Options { tables, ..options.clone() };
                fit(scene, view.step, options, selection, limit)
            };
            let has_tables = view.appearance.overlays.iter().any(|overlay| overlay.has_tables());
            has_tables.then(|| fit(true)).flatten().or_else(|| {
                note = has_tables.then(|| "The tables do not fit, and are left out.".to_owned());
                fit(false)
            })
        }
        None => {
            let picture = prepared.picture(view.step, &view.appearance, theme);
            files::svg_within(&picture, limit).map(|svg| (picture, svg))
        }
    };
    let (picture, svg) = fitted.ok_or(ExportError::NoRoom(limit))?;
    let bytes = match format {
        Format::Svg => svg.into(),
        Format::Png => files::png(&svg)?,
        Format::Dot => files::dot(&picture).into(),
        Format::Html => return Err(ExportError::Unsuitable("--fit is for .svg, .png or .dot")),
    };
    Ok(Exported { bytes, note })
}

fn fit(
    scene: &Scene,
    step: usize,
    options: Options,
    selection: Option<Subject>,
    limit: Size,
) -> Option<(Arc<Picture>, String)> {
    let function = &scene.trace().step(step).function;
    let mut subjects = scene.subject_blocks(step, &options);
    if let Some(selected) = selection.and_then(|it| it.block(function)) {
        subjects.retain(|&block| block != selected);
        subjects.insert(0, selected);
    }
    let draw = |detail| scene.still(step, &Options { detail, ..options.clone() });
    let mut room = files::room_within(&draw(Detail::at(Level::Outline)), limit);
    // Tables that take most of the page would leave a graph that says nothing.
    if options.tables && room.height < limit.height / 3.0 {
        return None;
    }
    (0..ROUNDS).find_map(|_| {
        let picture = draw(scene.fit(&[(step, options.clone())], room.into(), &subjects));
        room.height = room.height.min(files::room_within(&picture, limit).height);
        files::svg_within(&picture, limit).map(|svg| (picture, svg))
    })
}
