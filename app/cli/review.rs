//! `cfgscope compare --report`: a Markdown page with the picture of each changed function.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cfgscope_compare::ModuleComparison;
use cfgscope_diagram::prose::without_backticks;
use cfgscope_diagram::{Theme, export};
use cfgscope_ir::{Name, demangle};
use cfgscope_scene::{Options, REVIEW_ROOM, Scene};

use super::differences::Entry;
use super::{Failure, printable, progress, tell};
use crate::document::Compared;
use crate::host::{Host, file};
use crate::view::markdown;

const PAGE: &str = "report.md";
/// The most of a function's name that goes into its picture's.
const NAME_LIMIT: usize = 60;

/// Where a report goes.
pub(super) struct Destination<'a> {
    pub folder: &'a Path,
    /// What must not be overwritten.
    pub inputs: Vec<PathBuf>,
}

/// What the page says of a function that differs.
pub(super) struct Section {
    name: Name,
    summary: String,
    verdict: Option<String>,
    /// `None` for a function that only one side has.
    figure: Option<Figure>,
}

struct Figure {
    svg: String,
    description: String,
    patch: String,
}

impl Section {
    pub(super) fn of(name: &Name, compared: &Compared, entry: &Entry) -> Option<Self> {
        let summary = entry.difference()?.to_owned();
        let trace = match compared {
            Compared::Kept(versions) => versions.trace(progress::shared()),
            Compared::Added(_) | Compared::Removed(_) => None,
        };
        let figure = trace.map(|trace| {
            let scene = Scene::new(Arc::new(trace));
            let light = scene.changes(0, 1, &Options::default(), REVIEW_ROOM);
            let [svg, dark] = [&light, &light.in_theme(Theme::Dark)].map(export::panels);
            let svg = export::following_scheme(&svg, &dark);
            Figure { svg, description: light.description(), patch: scene.patch(0, 1) }
        });
        Some(Self {
            name: name.clone(),
            summary,
            verdict: entry.verdict().map(str::to_owned),
            figure,
        })
    }

    fn title(&self) -> String {
        markdown::code(&demangle(self.name.as_str()).unwrap_or_else(|| format!("@{}", self.name)))
    }

    /// The number keeps names apart, also where the file system ignores case. Of the function's
    /// name only letters and digits are kept, so that it has no say in the path.
    fn file_name(&self, number: usize) -> String {
        let safe = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        let name = String::from_iter(self.name.raw().chars().map(safe).take(NAME_LIMIT));
        format!("{number:03}-{name}.svg")
    }
}

impl Destination<'_> {
    /// The page comes last, so that it never points to a picture that is missing.
    pub(super) fn write(
        &self,
        host: &dyn Host,
        sides: &[String; 2],
        conclusion: &str,
        module: &ModuleComparison,
        sections: &[Section],
    ) -> Result<(), Failure> {
        let failed = |path: &Path, error| {
            format!("cannot write {}: {}", path.display(), file::describe(&error))
        };
        let write = |name: &str, text: &str| {
            let path = self.folder.join(name);
            file::write(host, &path, text.as_bytes(), &self.inputs)
                .map_err(|error| failed(&path, error))
        };
        host.make_folder(self.folder).map_err(|error| failed(self.folder, error))?;
        let [before, after] = sides.each_ref().map(|side| markdown::code(side));
        let mut page = format!("# {before} → {after}\n\n{conclusion}\n\n");
        for section in sections {
            writeln!(page, "- {}: {}", section.title(), section.summary)?;
        }
        if !module.changes.is_empty() {
            let messages =
                module.changes.iter().map(|it| printable(&without_backticks(&it.message)) + "\n");
            write!(
                page,
                "\n## Outside the functions\n\n{}",
                markdown::fenced("text", &String::from_iter(messages))
            )?;
        }
        let figures = sections.iter().filter_map(|it| Some((it, it.figure.as_ref()?)));
        for (number, (section, figure)) in (1..).zip(figures) {
            let name = section.file_name(number);
            write(&name, &figure.svg)?;
            write!(page, "\n## {}\n\n", section.title())?;
            if let Some(verdict) = &section.verdict {
                writeln!(page, "{}", markdown::fenced("text", &(printable(verdict) + "\n")))?;
            }
            page += &markdown::figure(&name, &figure.description, &figure.patch);
        }
        write(PAGE, &page)?;
        tell("note", format!("Wrote {}.", self.folder.join(PAGE).display()));
        Ok(())
    }
}
