//! The difference as the text of a unified diff, with a hunk for each block.

use std::fmt::Write;

use cfgscope_annotations::Tone;
use cfgscope_diagram::prose::without_backticks;
use cfgscope_diagram::text;
use cfgscope_ir::Inst;

use super::difference::{Difference, Event, Row};
use crate::cfg::words::Words;

const CONTEXT: usize = 2;

impl Difference {
    pub(super) fn patch(&self) -> String {
        let mut out = String::new();
        let mut put = |sign: char, line: &str| _ = writeln!(out, "{sign}{}", text::printable(line));
        if self.has_new_header {
            for (sign, function) in [('-', &self.before), ('+', &self.after)] {
                put(sign, Words::of_header(function).join(..).as_str());
            }
        }
        self.remarks.iter().for_each(|it| put(' ', &format!("; {}", without_backticks(it))));
        let show = |inst: &Inst| format!("  {}", Words::of(&self.after, inst).join(..).as_str());
        for block in &self.blocks {
            let sign = match block.fate.tone() {
                Tone::Added => '+',
                Tone::Removed => '-',
                _ => ' ',
            };
            put(sign, &format!("{}:", self.after.block(block.id).name));
            let (rows, mut is_skipping) = (&block.rows, false);
            for (at, row) in rows.iter().enumerate() {
                let near = &rows[at.saturating_sub(CONTEXT)..rows.len().min(at + CONTEXT + 1)];
                let was_skipping =
                    std::mem::replace(&mut is_skipping, !near.iter().any(Row::is_change));
                match (row.event, &row.was) {
                    _ if is_skipping && was_skipping => {}
                    _ if is_skipping => put(' ', "  ..."),
                    (Event::Stayed, None) => put(' ', &show(&row.inst)),
                    (Event::Stayed, Some(was)) => {
                        put('-', &show(was));
                        put('+', &show(&row.inst));
                    }
                    (Event::Added | Event::CameFrom(_), _) => put('+', &show(&row.inst)),
                    (Event::Removed | Event::WentTo(_), was) => {
                        put('-', &show(was.as_ref().unwrap_or(&row.inst)));
                    }
                }
            }
        }
        out
    }
}
