//! `cfgscope divergence`

use cfgscope_analysis::Divergence;
use cfgscope_basics::count;
use cfgscope_ir::{BlockId, Function};
use serde_json::{Value, json};

use super::args::InputArgs;
use super::opened::OpenedInput;
use super::{Failure, Format, Report, both_names, printable, tell};
use crate::host::map_in_parallel;

pub(super) const EXAMPLES: &str = "\
Examples:
  cfgscope divergence kernels.ll --function reduce
  cfgscope divergence kernels.hip --clang-flags=-O2 --json
  cfgscope export kernels.ll --overlay divergence --select loop -o why.svg";

/// How much of its chain a branch shows. The list of values has the rest.
const MOST_LINKS: usize = 12;

pub(super) fn divergence(args: &InputArgs, format: Format) -> Result<Report, Failure> {
    let opened = OpenedInput::open(args)?;
    let (functions, status) = opened.read_functions()?;
    let results = map_in_parallel(&functions, Divergence::of);
    if let unknown @ 1.. = results.iter().filter(|it| it.is_none()).count() {
        let cure = "A line such as `target triple = \"amdgcn-amd-amdhsa\"` would.";
        tell(
            "note",
            format!(
                "Nothing names a GPU for {}, so no threads are followed there. {cure}",
                count(unknown, "function")
            ),
        );
    }
    let pairs = functions.iter().zip(&results);
    if format == Format::Json {
        let all = pairs.map(|(function, result)| to_json(function, result.as_ref()));
        return Ok(Report::json(&all.collect(), status));
    }
    let ids = opened.document.selection(opened.function);
    let titled = ids.iter().zip(pairs).map(|(id, (function, result))| {
        let info = opened.document.function(*id);
        let lines = result
            .as_ref()
            .map_or_else(|| vec!["not for a GPU".to_owned()], |it| lines(function, it));
        let body: String = lines.iter().map(|line| format!("  {}\n", printable(line))).collect();
        format!("{}\n{body}", both_names(&info.name.raw(), info.demangled.as_deref()))
    });
    Ok(Report { text: Vec::from_iter(titled).join("\n"), status })
}

fn lines(function: &Function, divergence: &Divergence) -> Vec<String> {
    let (target, values) = (divergence.target().name(), divergence.values());
    let branches = divergence.branches();
    let noun = if branches.len() == 1 { "branch" } else { "branches" };
    let mut lines = vec![format!(
        "{target}: {} divergent {noun}, {}",
        branches.len(),
        count(values.len(), "divergent value")
    )];
    for &block in branches {
        lines.push(heading(function, divergence, block));
        let mut chain = divergence.branch(block).into_iter().flat_map(|it| divergence.chain(it));
        let links = chain.by_ref().take(MOST_LINKS);
        lines.extend(links.map(|link| format!("  {}", divergence.describe(function, link))));
        lines.extend(chain.next().map(|_| "  …".to_owned()));
    }
    lines.extend((!values.is_empty()).then(|| "values".to_owned()));
    let links = values.iter().filter_map(|value| divergence.chain(*value).next());
    lines.extend(links.map(|link| format!("  {}", divergence.describe(function, link))));
    lines
}

fn heading(function: &Function, divergence: &Divergence, block: BlockId) -> String {
    let is_exit = divergence.loop_exits().binary_search_by_key(&block, |edge| edge.from).is_ok();
    let join = match divergence.rejoin(block) {
        Some(join) => format!("join again at {}", function.show_block(join)),
        None => "do not all join again".to_owned(),
    };
    let deed = if is_exit { "leave a loop at different times" } else { "part" };
    format!("{}: threads {deed}, and {join}", function.show_block(block))
}

fn to_json(function: &Function, divergence: Option<&Divergence>) -> Value {
    let values = divergence.into_iter().flat_map(Divergence::values);
    let values: Value =
        values.filter_map(|it| Some(function.value(*it).name.as_ref()?.raw())).collect();
    let branches = divergence.into_iter().flat_map(Divergence::branches);
    let branches: Value = branches.map(|block| function.block(*block).name.raw()).collect();
    json!({"function": function.name().raw(), "values": values, "branches": branches})
}
