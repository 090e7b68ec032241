//! Runs `dot` with its default spacing, and reads back the geometry.

use std::io::Write;
use std::process::{Command, Stdio};

use cfgscope_layout::{BezPath, Graph, Layout, Point, Rect, Route};

use crate::Result;

const POINTS_PER_INCH: f64 = 72.0;

pub(crate) fn layout(graph: &Graph) -> Result<Layout> {
    let mut dot =
        Command::new("dot").arg("-Tplain").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut input = dot.stdin.take().ok_or("dot has no input")?;
    writeln!(input, "digraph {{ node [shape=box fixedsize=true]")?;
    for (id, node) in graph.nodes.iter().enumerate() {
        let inches = node.size / POINTS_PER_INCH;
        writeln!(input, "{id} [width={} height={}]", inches.width, inches.height)?;
    }
    for edge in &graph.edges {
        writeln!(input, "{} -> {} [arrowhead=none]", edge.from.0, edge.to.0)?;
    }
    writeln!(input, "}}")?;
    drop(input);
    Ok(read_plain(&String::from_utf8(dot.wait_with_output()?.stdout)?))
}

fn read_plain(text: &str) -> Layout {
    let mut layout = Layout::default();
    for line in text.replace("\\\n", "").lines() {
        let numbers = line.split(' ').filter_map(|word| word.parse::<f64>().ok());
        let numbers: Vec<f64> = numbers.map(|inches| inches * POINTS_PER_INCH).collect();
        let height = layout.bounds.height();
        let point = |at: usize| Point::new(numbers[at], height - numbers[at + 1]);
        match line.split(' ').next() {
            Some("graph") => layout.bounds = Rect::new(0.0, 0.0, numbers[1], numbers[2]),
            Some("node") => {
                layout.nodes.push(Rect::from_center_size(point(1), (numbers[3], numbers[4])))
            }
            Some("edge") => {
                let mut path = BezPath::new();
                path.move_to(point(3));
                for at in (5..numbers.len()).step_by(6) {
                    path.curve_to(point(at), point(at + 2), point(at + 4));
                }
                let is_back = point(numbers.len() - 2).y < point(3).y;
                layout.edges.push(Route { path, is_back, ..Route::default() });
            }
            _ => {}
        }
    }
    layout
}
