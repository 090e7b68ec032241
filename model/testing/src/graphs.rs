//! Reads the graphs of SQLite's functions, with boxes about the size that the app gives them.

use std::collections::HashMap;

use cfgscope_layout::{Edge, Graph, Node, NodeId, Size};

use crate::llvm;

/// Each function's name and graph, in file order.
pub fn sqlite_functions() -> Vec<(String, Graph)> {
    let text = llvm::read(&llvm::shared("large/sqlite3.ll.xz"));
    text.split("\ndefine ").skip(1).filter_map(function).collect()
}

fn function(text: &str) -> Option<(String, Graph)> {
    let (head, body) = text.split_once("\n}")?.0.split_once('\n')?;
    let name = head.split_once('@')?.1.split_once('(')?.0;
    let blocks: Vec<&str> = body.split("\n\n").collect();
    let labels = blocks.iter().enumerate();
    let ids: HashMap<&str, usize> =
        labels.filter_map(|(id, block)| Some((block.split_once(':')?.0, id))).collect();
    let mut graph = Graph::default();
    for (id, block) in blocks.iter().enumerate() {
        let lines: Vec<&str> = block.lines().filter(|line| line.starts_with(' ')).collect();
        let columns = lines.iter().map(|line| line.split(", !").next().map_or(0, str::len)).max();
        let width = 16.0 + 7.25 * columns.unwrap_or(0).clamp(20, 72) as f64;
        let size = Size::new(width.round(), 30.0 + 15.0 * lines.len().min(24) as f64);
        graph.nodes.push(Node { size, ..Node::default() });
        let targets: Vec<&str> = block.split("label %").skip(1).collect();
        let label = if targets.len() > 1 { Size::new(35.0, 14.0) } else { Size::ZERO };
        for target in targets {
            let to = *ids.get(target.split([',', ' ', '\n']).next()?)?;
            graph.edges.push(Edge { from: NodeId(id), to: NodeId(to), label });
        }
    }
    Some((name.to_owned(), graph))
}
