//! Reads one function of llc's commented assembly, whatever the target.

use std::collections::BTreeMap;

pub(crate) struct Assembly {
    pub lines: Vec<String>,
    /// The line of each label.
    labels: BTreeMap<String, usize>,
}

/// A value in a table, with its comment.
pub(crate) struct Field {
    pub value: String,
    pub name: String,
}

impl Assembly {
    pub(crate) fn of_function(file: &str, name: &str) -> Option<Self> {
        let (_, text) =
            file.split_once(&format!("-- Begin function {}\n", name.trim_start_matches('\u{1}')))?;
        let text = text.split("-- Begin function").next()?;
        let plain = |line: &str| line.replace(" // ", " # ").replace(" @ ", " # ").replace('"', "");
        let lines = Vec::from_iter(text.lines().map(plain));
        let label = |(index, line): (usize, &String)| {
            Some((line.split(' ').next()?.strip_suffix(':')?.to_owned(), index))
        };
        let labels = lines.iter().enumerate().filter_map(label).collect();
        Some(Self { lines, labels })
    }

    /// The 32-bit values, in order.
    pub(crate) fn fields(&self) -> Vec<Field> {
        let field = |line: &String| {
            let rest = line.strip_prefix("\t.long\t").or_else(|| line.strip_prefix("\t.word\t"))?;
            let (value, name) = rest.split_once(" # ").unwrap_or((rest, ""));
            let value = value.trim().split("@IMGREL").next()?.split("@imgrel").next()?;
            Some(Field { value: value.trim_start_matches('(').to_owned(), name: name.to_owned() })
        };
        self.lines.iter().filter_map(field).collect()
    }

    pub(crate) fn line_of(&self, label: &str) -> usize {
        *self.labels.get(label).unwrap_or_else(|| panic!("no label {label}"))
    }

    /// The IR block that a comment on this line names.
    fn block_on(line: &str) -> Option<String> {
        let (_, name) = line.rsplit_once("# %")?;
        (!name.ends_with(':')).then(|| name.to_owned())
    }

    /// The block that starts at a label.
    pub(crate) fn block_after(&self, label: &str) -> String {
        self.lines[self.line_of(label)..]
            .iter()
            .find_map(|it| Self::block_on(it))
            .unwrap_or_default()
    }

    /// The block that a label lies in.
    pub(crate) fn block_around(&self, label: &str) -> String {
        self.lines[..self.line_of(label)]
            .iter()
            .rev()
            .find_map(|it| Self::block_on(it))
            .unwrap_or_default()
    }
}
