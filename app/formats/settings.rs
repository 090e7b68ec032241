//! What the window remembers between runs.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::host::{Language, Tools, file};

const VERSION: u32 = 1;
const RECENT_FILES: usize = 10;

/// How long a save waits for that of another window.
const PATIENCE: Duration = Duration::from_secs(3);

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

    /// Makes in the file the changes from `earlier` to these settings. The rest stays as other windows have left it.
    pub(crate) fn save_changes(&self, earlier: &Self, path: &Path) -> Result<(), String> {
        let failed = |error| format!("{}: {}", path.display(), file::describe(&error));
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
        let _lock = lock(path);
        let stored = Self::load(path)?;
        let merged = self.merged(earlier, stored.clone());
        if merged == stored && path.exists() {
            return Ok(());
        }
        file::write(path, super::to_text(&merged)?.as_bytes(), &[]).map_err(failed)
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
        Self {
            version: VERSION,
            window_size: latest(all, |it| it.window_size),
            theme: latest(all, |it| it.theme),
            reduced_motion: latest(all, |it| it.reduced_motion),
            recent_files: stored.recent_files.clone(),
            tools: Tools {
                opt: latest(all, |it| it.tools.opt.clone()),
                clang: latest(all, |it| it.tools.clang.clone()),
                llvm_dis: latest(all, |it| it.tools.llvm_dis.clone()),
                clang_flags: Language::ALL.into_iter().filter_map(flags).collect(),
                time_limit_seconds: latest(all, |it| it.tools.time_limit_seconds),
            },
        }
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

/// A setting as this window has it, if it has changed it, or else as it is stored.
fn latest<'a, T: PartialEq>(versions: [&'a Settings; 3], setting: impl Fn(&'a Settings) -> T) -> T {
    let [ours, earlier, stored] = versions.map(setting);
    if ours == earlier { stored } else { ours }
}

/// Keeps other windows from saving until it is dropped. The settings file is replaced, so it cannot bear the lock.
fn lock(settings: &Path) -> Option<File> {
    let path = settings.with_added_extension("lock");
    let file = File::options().create(true).append(true).read(true).open(path).ok()?;
    let start = Instant::now();
    while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(5));
    }
    Some(file)
}
