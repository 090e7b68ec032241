//! What the window remembers between runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Error;
use crate::host::{Host, Language, ToolSettings};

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
    pub tools: ToolSettings,
    /// Built-in lessons, by the names of their files, which outlast a new title or place.
    pub completed_lessons: BTreeSet<String>,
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
            tools: ToolSettings::default(),
            completed_lessons: BTreeSet::new(),
        }
    }
}

impl Settings {
    /// The defaults if there is no file yet.
    pub(crate) fn load(host: &dyn Host, path: &Path) -> Result<Self, Error> {
        if !host.exists(path) {
            return Ok(Self::default());
        }
        super::from_text(&path.display().to_string(), &super::read_text(host, path)?, VERSION)
    }

    /// Makes in the file the changes from `earlier` to these settings. The rest stays as other windows have left it.
    pub(crate) fn save_changes(
        &self,
        earlier: &Self,
        host: &dyn Host,
        path: &Path,
    ) -> Result<(), Error> {
        let failed = |cause| Error::Write { path: path.into(), cause };
        let _lock = host.lock(path).map_err(failed)?;
        let stored = Self::load(host, path)?;
        let merged = self.merged(earlier, stored.clone());
        if merged == stored && host.exists(path) {
            return Ok(());
        }
        host.write(path, super::to_text(&merged)?.as_bytes()).map_err(failed)
    }

    fn merged(&self, earlier: &Self, mut stored: Self) -> Self {
        let place = |path| earlier.recent_files.iter().position(|known| known == path);
        // Opening a file moves it up the list, and all that stand before it were opened since.
        let opened = self.recent_files.iter().enumerate();
        let opened =
            opened.rev().skip_while(|&(now, path)| place(path).is_some_and(|it| it <= now));
        opened.for_each(|(_, path)| stored.remember(path));

        let flags = |language| {
            let flags = latest([self, earlier, &stored], |it| it.tools.clang_flags.get(&language));
            Some((language, flags?.clone()))
        };
        let all = [self, earlier, &stored];
        let lessons = self.completed_lessons.union(&stored.completed_lessons);
        let is_completed = |name: &&String| latest(all, |it| it.completed_lessons.contains(*name));
        Self {
            version: VERSION,
            window_size: latest(all, |it| it.window_size),
            theme: latest(all, |it| it.theme),
            reduced_motion: latest(all, |it| it.reduced_motion),
            recent_files: stored.recent_files.clone(),
            completed_lessons: lessons.filter(is_completed).cloned().collect(),
            tools: ToolSettings {
                opt: latest(all, |it| it.tools.opt.clone()),
                clang: latest(all, |it| it.tools.clang.clone()),
                llvm_dis: latest(all, |it| it.tools.llvm_dis.clone()),
                llc: latest(all, |it| it.tools.llc.clone()),
                clang_flags: Language::ALL.into_iter().filter_map(flags).collect(),
                opt_flags: latest(all, |it| it.tools.opt_flags.clone()),
                llc_flags: latest(all, |it| it.tools.llc_flags.clone()),
                time_limit_seconds: latest(all, |it| it.tools.time_limit_seconds),
            },
        }
    }

    /// Puts an absolute path first among the recent files.
    pub(crate) fn remember(&mut self, path: &Path) {
        // RON cannot hold a path that is not Unicode.
        if path.to_str().is_none() {
            return;
        }
        self.recent_files.retain(|known| known != path);
        self.recent_files.insert(0, path.into());
        self.recent_files.truncate(RECENT_FILES);
    }
}

/// A setting as this window has it, if it has changed it, or else as it is stored.
fn latest<'a, T: PartialEq>(versions: [&'a Settings; 3], setting: impl Fn(&'a Settings) -> T) -> T {
    let [ours, earlier, stored] = versions.map(setting);
    if ours == earlier { stored } else { ours }
}
