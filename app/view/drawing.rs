//! The pictures of an export, ready to be written in a format and in either theme.

use std::sync::Arc;

use cfgscope_diagram::export::{self as files, Sight};
use cfgscope_diagram::prose::without_backticks;
use cfgscope_diagram::{Panels, Picture, Theme};
use kurbo::Size;

use super::Format;

pub(super) enum Drawing {
    Frames(Frames),
    Panels(Panels),
    Sights(Vec<Sight>, Theme),
}

#[derive(Clone)]
pub(super) struct Frames {
    /// At least one.
    pub pictures: Vec<Arc<Picture>>,
    pub arrangement: Arrangement,
    /// The pixels that they have been fitted to.
    pub limit: Option<Size>,
    /// The one that a page opens on.
    pub opening: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrangement {
    Single,
    Pair,
    /// In so many columns, or in as many as suit them.
    Strip(Option<usize>),
    Film,
}

impl Frames {
    pub(super) fn new(pictures: Vec<Arc<Picture>>, arrangement: Arrangement) -> Self {
        Self { pictures, arrangement, limit: None, opening: 0 }
    }

    /// At full size.
    pub(super) fn natural_svg(&self) -> String {
        let pictures = &self.pictures;
        match self.arrangement {
            Arrangement::Single => files::svg(&pictures[0]),
            Arrangement::Pair => files::side_by_side(&pictures[0], &pictures[1]),
            Arrangement::Strip(None) => files::filmstrip(pictures),
            Arrangement::Strip(Some(columns)) => files::grid(pictures, columns),
            Arrangement::Film => files::animation(pictures),
        }
    }

    fn svg(&self) -> String {
        let fitted = self.limit.and_then(|limit| match self.arrangement {
            Arrangement::Single => files::svg_within(&self.pictures[0], limit),
            _ => files::shrunk(&self.natural_svg(), limit),
        });
        fitted.unwrap_or_else(|| self.natural_svg())
    }
}

impl Drawing {
    /// For a PNG, the SVG to make it from.
    pub(super) fn text(&self, format: Format) -> String {
        match (self, format) {
            (Self::Frames(frames), Format::Html) => files::html(&frames.pictures, frames.opening),
            (Self::Frames(frames), Format::Dot) => files::dot(&frames.pictures[0]),
            (Self::Frames(frames), _) => frames.svg(),
            (Self::Panels(panels), Format::Html) => files::panels_page(panels),
            (Self::Panels(panels), _) => files::panels(panels),
            (Self::Sights(sights, theme), _) => files::sights(sights, *theme),
        }
    }

    pub(super) fn in_theme(&self, theme: Theme) -> Self {
        match self {
            Self::Frames(frames) => {
                let pictures = frames.pictures.iter().map(|it| Arc::new(it.in_theme(theme)));
                Self::Frames(Frames { pictures: pictures.collect(), ..frames.clone() })
            }
            Self::Panels(panels) => Self::Panels(panels.in_theme(theme)),
            Self::Sights(sights, _) => Self::Sights(sights.clone(), theme),
        }
    }

    pub(super) fn description(&self) -> String {
        let last = match self {
            Self::Panels(panels) => return panels.description(),
            Self::Frames(frames) => frames.pictures.last(),
            Self::Sights(sights, _) => sights.last().map(|sight| &sight.picture),
        };
        let Some(diagram) = last.map(|picture| picture.diagram()) else { return String::new() };
        let words = format!("{}: {}. {}", diagram.title, diagram.caption, diagram.gist());
        without_backticks(words.trim_end()).into_owned()
    }
}
