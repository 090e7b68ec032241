//! The flag that lets source text into an export.

use std::path::Path;

use cfgscope_analysis::file_name;
use clap::Args;

use super::{Failure, printable, tell};
use crate::document::FoundSource;
use crate::host::Native;
use crate::view::{PreparedView, View};

#[derive(Args)]
pub(super) struct SourceArgs {
    /// Read the source file that the IR's debug information names, and show the function's lines
    #[arg(long, conflicts_with = "fit", help_heading = "Look")]
    source: bool,
}

impl SourceArgs {
    /// Even the text in a saved view is left out unless it is asked for.
    pub(super) fn apply(
        &self,
        view: &mut View,
        prepared: &PreparedView,
        input: &Path,
    ) -> Result<(), Failure> {
        let saved = view.appearance.source.take();
        if !self.source {
            return Ok(());
        }
        let scene = prepared.scene().ok_or("--source needs a view of a function's blocks")?;
        let map = scene.source_map(view.step);
        let wanted = map.files.first().ok_or(
            "--source needs debug locations, and this function has none: compile with -gline-tables-only",
        )?;
        view.appearance.source = saved.filter(|saved| saved.file == wanted.file);
        if view.appearance.source.is_none() {
            let name = printable(file_name(&wanted.file));
            let found = FoundSource::find(&Native, wanted, &[input.to_owned()]);
            let found = found.map_err(|error| format!("{name} {error}"))?;
            found.path.iter().for_each(|path| {
                tell(
                    "note",
                    format!("The picture has text from {}.", printable(&path.to_string_lossy())),
                )
            });
            if found.has_changed {
                tell(
                    "warning",
                    format!(
                        "{name} has changed since it was compiled, so its lines may be the wrong ones."
                    ),
                );
            }
            view.appearance.source = Some(found.text);
        }
        Ok(())
    }
}
