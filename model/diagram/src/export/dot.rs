//! A picture's content for Graphviz to lay out.

use cfgscope_annotations::{Lane, Mask};

use super::writer::Writer;
use crate::paint::Pen;
use crate::{Chip, Ink, Node, NodeKind, Picture, measure, text};

/// The nodes, edges and clusters of a picture, with their text and colours.
pub fn dot(picture: &Picture) -> String {
    let (diagram, theme) = (&picture.diagram, picture.theme);
    let mut out = Writer::new(theme);
    let font = format!(r#"fontname="monospace", fontcolor="{}""#, theme.ink(Ink::Plain));
    let heading =
        label([&diagram.title, &diagram.caption].into_iter().filter(|line| !line.is_empty()));
    writeln!(out, "digraph cfg {{");
    writeln!(
        out,
        r#"  graph [label={heading}, labelloc=t, labeljust=l, bgcolor="{}", {font}];"#,
        theme.background()
    );
    writeln!(out, "  node [shape=box, fontsize=11, {font}];\n  edge [fontsize=10, {font}];");
    for (index, node) in diagram.nodes.iter().enumerate() {
        let ink = node.ink().unwrap_or(Ink::Muted);
        let rounded = if node.radius() > 0.0 { "rounded," } else { "" };
        let (fill, border) = (theme.tint(ink), theme.ink(node.ring().map_or(ink, Ink::Tone)));
        let dashed =
            if node.kind == NodeKind::Absent || node.opacity() < 1.0 { ",dashed" } else { "" };
        write!(
            out,
            r#"  n{index} [label={}, style="{rounded}filled{dashed}", "#,
            label(rows(node))
        );
        writeln!(
            out,
            r#"fillcolor="{fill}", color="{border}", penwidth={}];"#,
            if node.ring().is_some() { 3 } else { 1 }
        );
    }
    write_clusters(&mut out, picture);
    for (index, edge) in diagram.edges.iter().enumerate() {
        let stroke = Pen::of(picture, index).stroke;
        let style =
            stroke.dash.map_or("solid", |[dash, _]| if dash < 3.0 { "dotted" } else { "dashed" });
        let chips = edge.chips.iter().map(|chip| chip.text.to_string());
        let chips = label(chips.chain(edge.mask.map(cells)));
        write!(
            out,
            r#"  n{} -> n{} [label={chips}, class="{}", "#,
            edge.from,
            edge.to,
            escape(edge.kind.name)
        );
        writeln!(out, r#"color="{}", style={style}, penwidth={}];"#, stroke.color, stroke.width);
    }
    out.text + "}\n"
}

fn write_clusters(out: &mut Writer, picture: &Picture) {
    let clusters = &picture.diagram.clusters;
    let mut members = vec![String::new(); clusters.len()];
    for (index, node) in picture.diagram.nodes.iter().enumerate() {
        if let Some(list) = node.cluster.and_then(|cluster| members.get_mut(cluster)) {
            *list += &format!(" n{index};");
        }
    }
    // The last list holds the outermost clusters. `None` on the stack closes a cluster.
    let mut children = vec![Vec::new(); clusters.len() + 1];
    for (index, cluster) in clusters.iter().enumerate().rev() {
        children[cluster.parent.filter(|&parent| parent < index).unwrap_or(clusters.len())]
            .push(Some(index));
    }
    let mut pending = children.pop().unwrap_or_default();
    while let Some(next) = pending.pop() {
        let Some(index) = next else {
            writeln!(out, "  }}");
            continue;
        };
        let (title, color) =
            (label([&clusters[index].title]), picture.theme.ink(clusters[index].ink));
        writeln!(
            out,
            r#"  subgraph cluster_{index} {{ label={title}; color="{color}";{}"#,
            members[index]
        );
        pending.push(None);
        pending.append(&mut children[index]);
    }
}

fn rows(node: &Node) -> Vec<String> {
    let chips =
        |chips: &[Chip]| chips.iter().map(|chip| format!("  [{}]", chip.text)).collect::<String>();
    let mut rows = vec![format!("{}:{}", node.title, chips(&node.chips))];
    rows.extend(node.mask.map(cells));
    for (line, offset) in node.body.placed() {
        let sign = line.tone.and_then(crate::tone_sign);
        let text = format!("{}{}", line.text.as_str(), chips(&line.chips));
        match rows.last_mut().filter(|_| !measure::starts_row(offset)) {
            Some(row) => *row += &format!(" {}{text}", sign.unwrap_or_default()),
            None => {
                let indent = if offset.x > measure::GUTTER { "  " } else { "" };
                rows.push(format!("{} {indent}{text}", sign.unwrap_or(" ")));
            }
        }
    }
    rows
}

fn cells(mask: Mask) -> String {
    let sign = |lane| match lane {
        Lane::Running => '■',
        Lane::Waiting => '□',
        Lane::Passed => '▪',
        Lane::Off => '·',
    };
    mask.lanes().map(sign).collect()
}

/// Left-aligned lines. Each is a string of its own, as Graphviz limits the length of one.
fn label(lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let lines = lines
        .into_iter()
        .map(|line| format!(r#""{}\l""#, escape(&text::shorten(line.as_ref(), 1000))));
    lines.reduce(|all, line| all + " + " + &line).unwrap_or_else(|| r#""""#.into())
}

/// Graphviz reads HTML's entities even in a quoted string.
fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', r#"\""#).replace('&', "&amp;")
}
