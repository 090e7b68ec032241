//! A case as a bug report. Whatever comes from the user's file stands in code, where it is only text.

use cfgscope_diagram::text::printable;

use super::Case;
use crate::view::markdown::{code, fenced, figure};

impl Case {
    /// `picture` is the name of a file beside the report.
    pub(crate) fn markdown(&self, picture: Option<&str>) -> String {
        let (problem, function) = (code(self.finding.code.name()), code(&self.function.raw()));
        let cause = self.pass.as_ref().map(|pass| format!("{} causes ", code(pass)));
        let [before, after] = self.sizes;
        // Code is not wrapped, so each sentence has a line.
        let account = [&self.finding.message, &self.finding.hint, &self.culprit];
        let account = account.map(|text| printable(text).replace(". ", ".\n") + "\n");
        let mut parts = vec![
            format!("# {}{problem} in {function}\n", cause.unwrap_or_default()),
            fenced("text", &account.concat()),
            format!("## Test\n\nReduced from {before} to {after}.\n"),
        ];
        parts.extend(self.run.iter().map(|(pipeline, version)| {
            format!("The fault shows with {} in {}.\n", code(pipeline), code(version))
        }));
        parts.push(fenced("llvm", &format!("{}\n", self.test.trim_end())));
        let description = "The finding in the reduced test";
        parts.extend(picture.map(|name| figure(name, description, &self.picture.patch)));
        parts.join("\n")
    }
}
