//! Compares lanes with Graphviz's `dot` on SQLite's functions, with the same box sizes.
//!
//! Arguments: a folder for side-by-side pictures (optional), then a function count (default 20).

mod dot;
mod measure;

use std::fmt::Write;
use std::path::Path;

use cfgscope_layout::{Graph, Layout, Style, layout};
use cfgscope_testing::graphs::sqlite_functions;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next();
    let count = arguments.next().map_or(Ok(20), |count| count.parse())?;
    println!("| Function | Blocks | Area | Edge length | Crossings, lanes | Crossings, dot |");
    println!("|---|---|---|---|---|---|");
    let mut ratios = [const { Vec::new() }; 3];
    for (name, graph) in sample(sqlite_functions(), count) {
        let layouts = [layout(&graph, Style::Lanes), dot::layout(&graph)?];
        let [ours, theirs] = layouts.each_ref().map(measure::crossings);
        let area = layouts[0].bounds.area() / layouts[1].bounds.area();
        let length = measure::length(&layouts[0]) / measure::length(&layouts[1]);
        println!(
            "| {name} | {} | {area:.2} | {length:.2} | {ours} | {theirs} |",
            graph.nodes.len()
        );
        // One is added to each count, as many functions have no crossings at all.
        let crossings = (ours + 1) as f64 / (theirs + 1) as f64;
        ratios.iter_mut().zip([area, length, crossings]).for_each(|(all, ratio)| all.push(ratio));
        if let Some(folder) = &folder {
            let [lanes, dot] = layouts;
            let curved = Some(layout(&graph, Style::Curved)).filter(|it| it.style == Style::Curved);
            let layouts: Vec<Layout> = [lanes, dot].into_iter().chain(curved).collect();
            std::fs::write(Path::new(folder).join(format!("{name}.svg")), picture(&layouts)?)?;
        }
    }
    let [area, length, crossings] = ratios.map(median);
    println!("\nMedian ratios: area {area:.2}, edge length {length:.2}, crossings {crossings:.2}");
    Ok(())
}

/// The functions nearest to sizes in geometric steps from 10 to 300 blocks.
fn sample(mut functions: Vec<(String, Graph)>, count: usize) -> Vec<(String, Graph)> {
    functions.retain(|(_, graph)| (10..=300).contains(&graph.nodes.len()));
    let nearest = |step: usize| {
        let size = (10.0 * 30_f64.powf(step as f64 / (count - 1) as f64)).round() as usize;
        let best =
            (0..functions.len()).min_by_key(|&id| functions[id].1.nodes.len().abs_diff(size));
        Some(functions.remove(best?))
    };
    (0..count).filter_map(nearest).collect()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

/// Layouts side by side, as SVG.
fn picture(layouts: &[Layout]) -> Result<String> {
    const MARGIN: f64 = 60.0;
    let (mut body, mut left, mut height) = (String::new(), MARGIN, 0.0_f64);
    for layout in layouts {
        writeln!(body, r#"<g transform="translate({left} {MARGIN})" stroke-width="2">"#)?;
        let blocks = layout.nodes.iter().map(|rect| (rect, "lightsteelblue"));
        for (rect, fill) in blocks.chain(layout.edges.iter().map(|route| (&route.label, "wheat"))) {
            let (x, y, width, height) = (rect.x0, rect.y0, rect.width(), rect.height());
            writeln!(
                body,
                r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}"/>"#
            )?;
        }
        for route in &layout.edges {
            let stroke = if route.is_back { "firebrick" } else { "black" };
            writeln!(body, r#"<path d="{}" fill="none" stroke="{stroke}"/>"#, route.path.to_svg())?;
        }
        body += "</g>\n";
        left += layout.bounds.width() + 2.0 * MARGIN;
        height = height.max(layout.bounds.height() + 2.0 * MARGIN);
    }
    Ok(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{left}" height="{height}">
<rect width="100%" height="100%" fill="white"/>{body}</svg>"#
    ))
}
