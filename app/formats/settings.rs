//! What the window remembers between runs.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::host::{Tools, file};

const VERSION: u32 = 1;
const RECENT_FILES: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Settings {
    version: u32,
    pub window_size: (f32, f32),
    pub theme: ThemeChoice,
    pub reduced_motion: bool,
    /// The latest first.
    pub recent_files: Vec<PathBuf>,
    pub tools: Tools,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ThemeChoice {
    #[default]
    System,
    Light,
    Dark,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            window_size: (1440.0, 900.0),
            theme: ThemeChoice::default(),
            reduced_motion: false,
            recent_files: Vec::new(),
            tools: Tools::default(),
        }
    }
}

impl Settings {
    /// `CFGSCOPE_SETTINGS`, or else a file in the user's configuration folder.
    pub(crate) fn path() -> Option<PathBuf> {
        let usual = || {
            Some(
                directories::ProjectDirs::from("", "", "cfgscope")?
                    .config_dir()
                    .join("settings.ron"),
            )
        };
        std::env::var_os("CFGSCOPE_SETTINGS").map(PathBuf::from).or_else(usual)
    }

    /// The defaults if there is no file yet.
    pub(crate) fn load(path: &Path) -> Result<Self, String> {
        if !path.exists() {
            return Ok(Self::default());
        }
        super::from_text(&path.display().to_string(), &super::read_text(path)?, VERSION)
    }

    pub(crate) fn save(&self, path: &Path) -> Result<(), String> {
        let text = super::to_text(self)?;
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        let written = folder.and_then(|()| file::write(path, text.as_bytes()));
        written.map_err(|error| format!("{}: {}", path.display(), file::describe(&error)))
    }

    pub(crate) fn remember(&mut self, path: &Path) {
        // RON cannot hold a path that is not Unicode.
        let Some(path) = std::path::absolute(path).ok().filter(|path| path.to_str().is_some())
        else {
            return;
        };
        self.recent_files.retain(|known| *known != path);
        self.recent_files.insert(0, path);
        self.recent_files.truncate(RECENT_FILES);
    }
}
