//! Each thread's values.

use cfgscope_annotations::{Row, Table, Tone};
use cfgscope_interpreter::Values;
use cfgscope_ir::{Block, Function};

use crate::moment::{Beat, Moment};
use crate::standing::Standing;

/// A wider wave has a table for each so many threads.
const COLUMNS: usize = 8;
const CELL_LIMIT: usize = 14;

pub(crate) fn of(moment: &Moment) -> Vec<Table> {
    let lead = moment.lead();
    let is_borrowed = !std::ptr::eq(lead, &moment.own);
    let mut tables = match (moment.beat, lead.current()) {
        (Beat::Turn, Some(step)) => {
            let function = lead.function();
            let whose = if is_borrowed { "the other graph's " } else { "" };
            let title = format!("Values in {whose}{}", function.show_block(step.block));
            value_tables(lead, &title, &step.values, Some(function.block(step.block)))
        }
        (Beat::Start, _) => value_tables(lead, "Arguments", &lead.wave().arguments, None),
        _ => vec![fates(lead)],
    };
    // The values of a Flow block are told beside the input too, where they cannot be selected.
    if is_borrowed {
        tables.iter_mut().flat_map(|table| &mut table.rows).for_each(|row| row.subject = None);
    }
    tables.retain(|table| !table.rows.is_empty());
    tables
}

/// The one text that several threads all have.
pub(crate) fn shared(values: &Values) -> Option<&str> {
    let (_, first) = values.each.first()?;
    values.each.iter().all(|(_, text)| text == first).then_some(first.as_str())
}

fn value_tables(
    standing: &Standing,
    title: &str,
    all: &[Values],
    block: Option<&Block>,
) -> Vec<Table> {
    let condition = block.and_then(|it| it.terminator()?.locals().next());
    let is_address = |values: &Values| {
        block.is_some_and(|it| {
            it.insts.iter().any(|inst| inst.id == values.id && inst.ty.is_pointer())
        })
    };
    let (function, width) = (standing.function(), standing.wave().threads.len());
    let row = |values: &Values, cells: Vec<String>| {
        let tone = if Some(values.id) == condition { Tone::Focus } else { Tone::Info };
        Row::new(cells).about(values.id).tone(tone)
    };
    let (same, varying): (Vec<_>, Vec<_>) = all.iter().partition(|it| shared(it).is_some());
    let stretches = (0..width).step_by(COLUMNS).map(|first| first..width.min(first + COLUMNS));
    let by_thread = stretches.map(|threads| {
        let is_here = |values: &&&Values| values.each.iter().any(|it| threads.contains(&it.0));
        let rows = varying
            .iter()
            .filter(is_here)
            .map(|it| row(it, cells(function, it, is_address(it), threads.clone())));
        let columns =
            ["thread".to_owned()].into_iter().chain(threads.clone().map(|it| it.to_string()));
        Table { title: title.to_owned(), columns: columns.collect(), rows: rows.collect() }
    });
    let same = same
        .iter()
        .filter_map(|it| Some(row(it, vec![function.show_local(it.id), shared(it)?.into()])));
    by_thread.chain([Table::new(format!("{title}, the same in each thread"), &[], same)]).collect()
}

/// A value's name, and then what each of these threads has. Addresses in one object name it once.
fn cells(
    function: &Function,
    values: &Values,
    is_address: bool,
    threads: std::ops::Range<usize>,
) -> Vec<String> {
    fn object(address: &str) -> &str {
        address.rsplit_once('+').map_or(address, |(object, _)| object)
    }
    let base = values
        .each
        .first()
        .map(|it| object(&it.1))
        .filter(|base| is_address && values.each.iter().all(|it| object(&it.1) == *base));
    let cell = |thread| match (values.each.iter().find(|it| it.0 == thread), base) {
        (None, _) => "·".to_owned(),
        (Some((_, text)), Some(base)) if text == base => "+0".to_owned(),
        (Some((_, text)), Some(base)) => text[base.len()..].to_owned(),
        (Some((_, text)), None) => shortened(text),
    };
    let name =
        function.show_local(values.id) + &base.map_or(String::new(), |it| format!(" in {it}"));
    std::iter::once(name).chain(threads.map(cell)).collect()
}

fn shortened(text: &str) -> String {
    match text {
        "true" => "T".to_owned(),
        "false" => "F".to_owned(),
        _ if text.chars().count() <= CELL_LIMIT => text.to_owned(),
        _ => text.chars().take(CELL_LIMIT - 1).chain(['…']).collect(),
    }
}

/// The last thing that each thread did, and how it ended.
fn fates(standing: &Standing) -> Table {
    let rows = standing.wave().fates.iter().map(|fate| {
        let deed = fate.deeds.last().cloned().unwrap_or_default();
        Row::new([fate.thread.to_string(), fate.ending.clone(), deed])
    });
    Table::new("How each thread ends", &["thread", "end", "last call or store"], rows)
}
