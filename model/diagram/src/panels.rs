//! Several pictures that are read as one, from top to bottom.

use std::sync::Arc;

use kurbo::Size;

use crate::{Picture, Theme};

/// How many panels a description tells of.
const DESCRIBED: usize = 4;

#[derive(Clone, Debug)]
pub struct Panels {
    pub title: String,
    pub caption: String,
    /// A sentence on all of them. Each picture has its own caption and narration.
    pub summary: String,
    pub theme: Theme,
    /// The pixels that they were made for.
    pub room: Size,
    pub pictures: Vec<Arc<Picture>>,
}

impl Panels {
    /// All their words, for a reader who cannot see them.
    pub fn description(&self) -> String {
        let sentences =
            self.pictures.iter().take(DESCRIBED).map(|it| it.diagram.narration.as_str());
        let sentences = Vec::from_iter(sentences.filter(|it| !it.is_empty()));
        format!("{}: {} {}", self.title, self.summary, sentences.join(" ")).trim_end().to_owned()
    }

    pub fn in_theme(&self, theme: Theme) -> Self {
        let pictures = self.pictures.iter().map(|it| Arc::new(it.in_theme(theme))).collect();
        Self { theme, pictures, ..self.clone() }
    }
}
