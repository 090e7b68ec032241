//! Captures as annotations, on the function that makes a block and on the block's own body.

use cfgscope_analysis::prose;
use cfgscope_annotations::{Annotations, Mark, Row, Table, Tone};
use cfgscope_ir::Function;

use super::{ARRAY_NOTE, Capture, Literal, recognize};

pub fn annotate(function: &Function) -> Annotations {
    let mut annotations = Annotations::default();
    if let Some(own) = recognize::own_literal(function) {
        for capture in &own.captures {
            annotations
                .marks
                .extend(capture.reads.iter().map(|read| capture_mark(capture, read.inst)));
        }
        let rows = own
            .captures
            .iter()
            .map(|it| Row { subject: it.reads.first().map(|read| read.inst.into()), ..row(it) });
        annotations.tables.push(Table::new("What this block captures", COLUMNS, rows));
    }
    for literal in recognize::literals(function) {
        annotations.merge(annotate_literal(&literal));
    }
    if annotations.tables.is_empty() {
        annotations.tables.push(Table::new(
            "Block captures",
            &[],
            [Row::new(["This function makes no block."])],
        ));
    }
    annotations
}

const COLUMNS: &[&str] = &["field", "variable", "type", "captured", "reads"];

fn row(capture: &Capture) -> Row {
    let (field, reads) = (&capture.field, capture.reads.len().to_string());
    let row = Row::new([
        field.index.to_string(),
        capture.name(),
        field.ty.to_string(),
        capture.label(),
        reads,
    ]);
    Row { subject: capture.fill.as_ref().map(|fill| fill.inst.into()), ..row.tone(tone(capture)) }
}

fn tone(capture: &Capture) -> Tone {
    if capture.is_copied_array() { Tone::Warning } else { Tone::Note }
}

fn capture_mark(capture: &Capture, inst: cfgscope_ir::ValueId) -> Mark {
    let label = format!("{}: {}", capture.name(), capture.label());
    Mark::new(inst, tone(capture)).label(label).detail(capture.explanation())
}

fn annotate_literal(literal: &Literal) -> Annotations {
    let captured = prose::list(literal.captures.iter().map(Capture::name));
    let (language, invoke) = (literal.language.name(), &literal.invoke);
    let detail = format!("This {language} block captures {captured}. Its body is @{invoke}.");
    let mut marks = vec![
        Mark::new(literal.value, Tone::Note).label(format!("block → @{invoke}")).detail(detail),
    ];
    for capture in &literal.captures {
        marks.extend(capture.fill.iter().map(|fill| capture_mark(capture, fill.inst)));
        marks.extend(capture.later_writes.iter().map(|write| {
            Mark::new(write.inst, tone(capture))
                .label("not seen by the block")
                .detail(capture.explanation())
        }));
    }
    let title = format!("Block {}: {} bytes, body @{invoke}", literal.name, literal.size);
    let mut tables = vec![match literal.captures.is_empty() {
        true => Table::new(title, &[], [Row::new(["It captures nothing."]).about(literal.value)]),
        false => Table::new(title, COLUMNS, literal.captures.iter().map(row)),
    }];
    if let Some(proposal) = &literal.proposal {
        let clauses = ARRAY_NOTE.split_inclusive(", ").flat_map(|part| part.split_inclusive(". "));
        tables.push(Table::new(
            "An array is copied",
            &[],
            clauses.map(|clause| Row::new([clause.trim()])),
        ));
        let rows = proposal.fields.iter().map(|(position, field)| {
            let capture = &literal.captures[*position];
            let label =
                if capture.is_copied_array() { "by reference".to_owned() } else { capture.label() };
            Row::new([field.index.to_string(), capture.name(), field.ty.to_string(), label])
        });
        let title =
            format!("Proposal, not what clang does: arrays by reference, {} bytes", proposal.size);
        tables.push(Table::new(title, &COLUMNS[..4], rows));
    }
    Annotations { marks, tables, ..Annotations::default() }
}
