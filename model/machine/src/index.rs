//! Finds each function's dumps in a text.

use std::ops::Range;

use memchr::memmem;
use rustc_hash::FxHashMap;

const START: &str = "# Machine code for function ";
const END: &str = "# End machine code";
const BANNER: &str = "*** IR Dump ";

/// All the Machine IR of a log, a `.mir` file or a paste.
#[derive(Debug, Default)]
pub struct MachineCode {
    names: Vec<String>,
    dumps: FxHashMap<String, Vec<Dump>>,
    /// Where it is in the text, in order.
    places: Vec<Range<usize>>,
}

/// The first of a run of dumps that have the same text.
#[derive(Debug)]
pub(crate) struct Dump {
    pub(crate) heading: Heading,
    pub(crate) text: String,
    pub(crate) form: Form,
    pub(crate) unchanged_by: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Heading {
    pub(crate) line: usize,
    /// Empty if there is no banner.
    pub(crate) pass: String,
    pub(crate) is_before: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// It lists every successor.
    Whole,
    /// A dump with no end.
    Cut,
    /// A `.mir` file that may leave out the successors which follow from the instructions.
    Simplified,
}

/// A quick test, which rules out most other text.
pub fn may_hold_machine_ir(text: &str) -> bool {
    memmem::find(text.as_bytes(), START.as_bytes()).is_some()
        || memmem::find_iter(text.as_bytes(), "body:").any(|at| starts_body(&text[at..]))
}

/// In IR, `body:` is a label.
fn starts_body(text: &str) -> bool {
    text.strip_prefix("body:")
        .is_some_and(|rest| rest.trim_start_matches([' ', '\t']).starts_with('|'))
}

impl MachineCode {
    pub fn read(text: &str) -> Self {
        let mut code = Self::default();
        let mut lines = Lines { text, offset: 0, number: 0 };
        let mut banner: Option<Heading> = None;
        loop {
            let start = lines.offset;
            let Some(line) = lines.next() else { return code };
            let unmarked = line.strip_prefix('+').unwrap_or(line).trim_start();
            if let Some(rest) = unmarked.strip_prefix(START) {
                let heading = Heading { line: lines.number, ..Heading::default() };
                let name = rest.rsplit_once(':').map_or(rest, |(name, _)| name);
                // `-print-changed=diff` puts a mark or a space before every line.
                let (body, form) = lines.dump(line.len() == unmarked.len() + 1);
                code.add(name, banner.take().unwrap_or(heading), body, form);
                code.places.push(start..lines.offset);
            } else if let Some(name) = unmarked.strip_prefix("name:") {
                let heading = Heading { line: lines.number, ..Heading::default() };
                if let Some((body, form)) = lines.document(indent(line)) {
                    code.add(&unquote(name.trim()), heading, body, form);
                    code.places.push(start..lines.offset);
                }
            } else if let Some(title) = banner_title(line) {
                banner = code.read_banner(title, lines.number);
            } else if !unmarked.is_empty() && !unmarked.starts_with(['-', '#']) {
                banner = None;
            }
        }
    }

    /// The raw names of the functions that have blocks, in order of appearance.
    pub fn functions(&self) -> &[String] {
        &self.names
    }

    pub fn has(&self, function: &str) -> bool {
        self.dumps.contains_key(function)
    }

    /// The text that this was read from, with empty lines for its Machine IR.
    pub fn blanked(&self, text: &str) -> String {
        let (mut rest, mut copied) = (String::new(), 0);
        for place in &self.places {
            rest += &text[copied..place.start];
            rest.extend(text[place.clone()].matches('\n'));
            copied = place.end;
        }
        rest + &text[copied..]
    }

    pub(crate) fn dumps(&self, function: &str) -> &[Dump] {
        self.dumps.get(function).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, name: &str, mut heading: Heading, text: String, form: Form) {
        // Before instruction selection, a function has no blocks.
        if !text.lines().any(crate::function::starts_block) {
            return;
        }
        if let Some(pass) = heading.pass.strip_suffix(name).and_then(|it| it.strip_suffix(" on ")) {
            heading.pass = pass.into();
        }
        if !self.has(name) {
            self.names.push(name.into());
        }
        let dumps = self.dumps.entry(name.into()).or_default();
        match dumps.last_mut().filter(|last| last.text == text && last.form == form) {
            Some(last) => last.unchanged_by.extend(heading.finished_pass()),
            None => dumps.push(Dump { heading, text, form, unchanged_by: Vec::new() }),
        }
    }

    /// `None` unless a dump is to follow.
    fn read_banner(&mut self, title: &str, line: usize) -> Option<Heading> {
        let (moment, rest) = title.split_once(' ')?;
        if let Some(rest) = rest.strip_suffix(" omitted because no change") {
            let (pass, function) = rest.rsplit_once(" on ")?;
            self.dumps.get_mut(function)?.last_mut()?.unchanged_by.push(pass.into());
            return None;
        }
        Some(Heading { line, pass: rest.into(), is_before: moment == "Before" })
    }
}

impl Heading {
    pub(crate) fn finished_pass(&self) -> Option<String> {
        (!self.is_before && !self.pass.is_empty()).then(|| self.pass.clone())
    }
}

fn banner_title(line: &str) -> Option<&str> {
    let title = line.trim_start_matches(['#', ';', ' ']).strip_prefix(BANNER)?;
    Some(title.split_once(" ***")?.0)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// A scalar of YAML.
fn unquote(name: &str) -> String {
    let within = |quote: char| name.strip_prefix(quote).and_then(|it| it.strip_suffix(quote));
    let single = within('\'').map(|it| it.replace("''", "'"));
    single.or_else(|| Some(within('"')?.replace("\\x01", "\u{1}"))).unwrap_or_else(|| name.into())
}

#[derive(Clone)]
struct Lines<'a> {
    text: &'a str,
    offset: usize,
    /// Of the line that was read last.
    number: usize,
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let rest = Some(&self.text[self.offset..]).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |end| end + 1);
        self.offset += length;
        self.number += 1;
        Some(rest[..length].trim_end())
    }
}

impl<'a> Lines<'a> {
    fn next_if(&mut self, is_wanted: impl Fn(&str) -> bool) -> Option<&'a str> {
        let mut ahead = self.clone();
        let line = ahead.next().filter(|line| is_wanted(line))?;
        *self = ahead;
        Some(line)
    }

    /// The rest of a dump. Of a diff, the later side.
    fn dump(&mut self, is_diff: bool) -> (String, Form) {
        let mut text = String::new();
        let is_own =
            |line: &str| banner_title(line).is_none() && !line.trim_start().starts_with(START);
        while let Some(line) = self.next_if(is_own) {
            let line = match line.split_at_checked(1).filter(|_| is_diff) {
                Some(("-", _)) => continue,
                Some(("+" | " ", rest)) => rest,
                _ => line,
            };
            if line.trim_start().starts_with(END) {
                return (text, Form::Whole);
            }
            text.extend([line, "\n"]);
        }
        (text, Form::Cut)
    }

    /// The body of the YAML document whose name has just been read, with keys at this depth.
    fn document(&mut self, depth: usize) -> Option<(String, Form)> {
        let mut form = Form::Simplified;
        let is_key = |line: &str| {
            let key = line.trim_start();
            let is_next = ["name:", "---", "...", START].iter().any(|it| key.starts_with(it));
            indent(line) > depth || !(is_next || banner_title(line).is_some())
        };
        loop {
            let key = self.next_if(is_key)?.trim_start();
            if starts_body(key) {
                break;
            }
            // `-simplify-mir` leaves this out, and so do people.
            if key.starts_with("exposesReturnsTwice:") {
                form = Form::Whole;
            }
        }
        let mut text = String::new();
        let is_own = |line: &str| line.is_empty() || indent(line) > depth || line.starts_with('#');
        while let Some(line) = self.next_if(is_own) {
            text.extend([line, "\n"]);
        }
        Some((text, form))
    }
}
