//! Times whole runs of cfgscope beside LLVM's and Graphviz's on the same input, on ten times the
//! input, and on input that is refused.
//!
//!     CFGSCOPE_SHARED=… cargo bench --bench ratios [-- FILTER]
//!
//! It needs `xz`, `dot`, LLVM 22, and GNU `time` for peak memory.

use std::error::Error;
use std::fmt::Write;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROUNDS: usize = 5;
const VERIFY: &str = "opt-22 -passes=verify -disable-output sqlite3.ll";
const STRUCTURIZE: &str = "opt-22 -passes=lower-switch,mergereturn,fix-irreducible,unify-loop-exits,structurizecfg -S sqlite3VdbeExec.ll";

/// Our arguments, and the command that they are measured against.
const RIVALS: [(&str, &str); 7] = [
    ("list sqlite3.ll", VERIFY),
    ("check sqlite3.ll", VERIFY),
    ("export sqlite3.ll --function sqlite3VdbeExec -o out.svg", VERIFY),
    ("export sqlite3WhereBegin.ll -o out.svg", "dot -Tsvg .sqlite3WhereBegin.dot"),
    ("export sqlite3WhereBegin.ll -o -", "dot -Tsvg .sqlite3WhereBegin.dot"),
    ("run report-O2.ll --pass funclets", "opt-22 -passes=win-eh-prepare -S report-O2.ll"),
    ("trace sqlite3VdbeExec.ll --pass structurize", STRUCTURIZE),
];

/// Our arguments, what is counted, the input for a count, and the count.
type Generated = (&'static str, &'static str, fn(usize) -> Result<String>, usize);

/// Each is also run on ten times its count.
const SCALINGS: [Generated; 7] = [
    ("check", "diamonds", diamonds, 3_000),
    ("export -o out.svg", "diamonds", diamonds, 1_000),
    ("trace --pass structurize", "diamonds", diamonds, 1_000),
    ("trace --pass structurize", "returns", returns, 2_000),
    ("trace --pass funclets", "funclets", |count| funclets(count, ""), 300),
    ("trace --pass funclets", "funclets that share a PHI", funclets_with_phi, 100),
    ("list", "dumps", log, 1_000),
];

/// Work that grows as the square of the input or faster, with a count that is past a limit.
const REFUSALS: [Generated; 4] = [
    ("trace --pass funclets", "funclets with a PHI each", pads_with_phis, 20_000),
    ("trace --pass funclets", "PHIs on one pad", phis_on_one_pad, 10_000),
    ("trace --pass funclets", "constant branches into one PHI", constant_branches, 10_000),
    ("run --pass structurize", "states", state_machine, 1_000),
];

fn main() -> Result<()> {
    let filter =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let shared =
        PathBuf::from(std::env::var_os("CFGSCOPE_SHARED").ok_or("CFGSCOPE_SHARED is not set")?);
    let (shared, folder) = (shared.canonicalize()?, tempfile::tempdir()?);
    std::env::set_current_dir(&folder)?;
    for name in ["sqlite3.ll", "report-O2.ll"] {
        Command::new("xz")
            .arg("-dc")
            .arg(shared.join(format!("large/{name}.xz")))
            .stdout(File::create(name)?)
            .status()?;
    }
    for function in ["sqlite3VdbeExec", "sqlite3WhereBegin"] {
        run(&format!("llvm-extract-22 -S -func={function} sqlite3.ll -o {function}.ll"))?;
    }
    run("opt-22 -passes=dot-cfg -disable-output sqlite3WhereBegin.ll")?;

    for (ours, theirs) in RIVALS.iter().filter(|(ours, _)| ours.contains(&filter)) {
        let [ours_cost, their_cost] = side_by_side([&format!("cfgscope {ours}"), theirs])?;
        println!(
            "{ours}\n    {ours_cost}; rival {their_cost}; {:.1}× as fast",
            their_cost.seconds / ours_cost.seconds
        );
    }
    for (ours, counted, input, size) in SCALINGS.iter().filter(|(ours, ..)| ours.contains(&filter))
    {
        fs::write("small.txt", input(*size)?)?;
        fs::write("large.txt", input(10 * size)?)?;
        let [small, large] = side_by_side([
            &format!("cfgscope {ours} small.txt"),
            &format!("cfgscope {ours} large.txt"),
        ])?;
        let (time, memory) = (large.seconds / small.seconds, large.megabytes / small.megabytes);
        println!(
            "{ours}, {size} {counted} and tenfold\n    {small}; {large}; {time:.1}× the time, {memory:.1}× the memory"
        );
    }
    for (ours, counted, input, size) in REFUSALS.iter().filter(|(ours, ..)| ours.contains(&filter))
    {
        fs::write("large.txt", input(*size)?)?;
        let start = Instant::now();
        let status = command(&format!("cfgscope {ours} large.txt")).output()?.status;
        if status.code() != Some(2) {
            return Err(format!("{size} {counted} were not refused").into());
        }
        println!("{ours}, {size} {counted}\n    refused after {:.1?}", start.elapsed());
    }
    Ok(())
}

struct Cost {
    seconds: f64,
    megabytes: f64,
}

impl std::fmt::Display for Cost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.1} ms, {:.0} MB", self.seconds * 1e3, self.megabytes)
    }
}

/// Each command's quickest run. They take turns, so that other load on the machine falls on both.
fn side_by_side(commands: [&str; 2]) -> Result<[Cost; 2]> {
    let megabytes = [peak_megabytes(commands[0])?, peak_megabytes(commands[1])?];
    let mut costs = megabytes.map(|megabytes| Cost { seconds: f64::MAX, megabytes });
    for turn in (0..2).cycle().take(2 * ROUNDS) {
        let start = Instant::now();
        run(commands[turn])?;
        costs[turn].seconds = costs[turn].seconds.min(start.elapsed().as_secs_f64());
    }
    Ok(costs)
}

fn command(line: &str) -> Command {
    let mut words = line
        .split(' ')
        .map(|word| if word == "cfgscope" { env!("CARGO_BIN_EXE_cfgscope") } else { word });
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).stdout(Stdio::null());
    command
}

/// Gives what the command wrote to standard error.
fn run(line: &str) -> Result<String> {
    let output = command(line).output()?;
    if !output.status.success() {
        return Err(format!("`{line}` failed").into());
    }
    Ok(String::from_utf8(output.stderr)?)
}

/// This run is not timed, since `time` itself takes a millisecond.
fn peak_megabytes(command: &str) -> Result<f64> {
    let messages = run(&format!("time -f %M {command}"))?;
    Ok(messages.lines().last().unwrap_or_default().parse::<f64>()? / 1024.0)
}

/// A chain of if/else statements, of three blocks each.
fn diamonds(count: usize) -> Result<String> {
    let mut text = String::from("define void @f(i1 %c) {\n");
    for index in 0..count {
        writeln!(text, "if{index}:\n  br i1 %c, label %then{index}, label %else{index}")?;
        writeln!(
            text,
            "then{index}:\n  br label %if{0}\nelse{index}:\n  br label %if{0}",
            index + 1
        )?;
    }
    Ok(text + &format!("if{count}:\n  ret void\n}}\n"))
}

/// A loop in which each block can return.
fn returns(count: usize) -> Result<String> {
    let mut text = String::from("define void @f(i1 %c) {\nentry:\n  br label %if0\n");
    for index in 0..count {
        let next = (index + 1) % count;
        writeln!(text, "if{index}:\n  br i1 %c, label %out{index}, label %if{next}")?;
        writeln!(text, "out{index}:\n  ret void")?;
    }
    Ok(text + "}\n")
}

/// Each block goes on to the next, or to a random one.
fn state_machine(count: usize) -> Result<String> {
    let mut text = String::from("define void @f(i1 %c) {\nentry:\n  br label %s0\n");
    let mut random = fastrand::Rng::with_seed(1);
    for index in 0..count {
        let (next, other) = (index + 1, random.usize(..count));
        writeln!(text, "s{index}:\n  br i1 %c, label %s{next}, label %s{other}")?;
    }
    Ok(text + &format!("s{count}:\n  ret void\n}}\n"))
}

/// Cleanup funclets that all end in one block, which starts with `phi` and must be cloned for each.
fn funclets(count: usize, phi: &str) -> Result<String> {
    let mut text = String::from("declare void @g()\ndeclare i32 @__CxxFrameHandler3(...)\n");
    text += "define void @f() personality ptr @__CxxFrameHandler3 {\n";
    for index in 0..count {
        writeln!(
            text,
            "try{index}:\n  invoke void @g() to label %try{} unwind label %pad{index}",
            index + 1
        )?;
        writeln!(
            text,
            "pad{index}:\n  %token{index} = cleanuppad within none []\n  br label %try{count}"
        )?;
    }
    Ok(text + &format!("try{count}:\n{phi}  unreachable\n}}\n"))
}

fn funclets_with_phi(count: usize) -> Result<String> {
    let entries: String = (0..count).map(|index| format!(", [ {index}, %pad{index} ]")).collect();
    funclets(count, &format!("  %from = phi i32 [ -1, %try{} ]{entries}\n", count - 1))
}

/// Each PHI is demoted to a slot in the entry block.
fn pads_with_phis(count: usize) -> Result<String> {
    let with_phi = |line: &str| match line.strip_prefix("pad").and_then(|it| it.strip_suffix(':')) {
        Some(index) => format!("{line}\n  %from{index} = phi i32 [ 0, %try{index} ]\n"),
        None => format!("{line}\n"),
    };
    Ok(funclets(count, "")?.lines().map(with_phi).collect())
}

fn phis_on_one_pad(count: usize) -> Result<String> {
    let phi = |index| format!("  %from{index} = phi i32 [ {index}, %try0 ]\n");
    let phis: String = (0..count).map(phi).collect();
    Ok(funclets(1, "")?.replace("pad0:\n", &format!("pad0:\n{phis}")))
}

/// Each step folds a branch, and takes its entry out of the PHI.
fn constant_branches(count: usize) -> Result<String> {
    let (mut text, mut entries) = (String::from("  br label %if0\n"), String::new());
    for index in 0..count {
        writeln!(text, "if{index}:\n  br i1 false, label %end, label %if{}", index + 1)?;
        write!(entries, ", [ {index}, %if{index} ]")?;
    }
    writeln!(
        text,
        "if{count}:\n  br label %end\nend:\n  %from = phi i32 [ -1, %if{count} ]{entries}"
    )?;
    funclets(1, &text)
}

/// Dumps of 20 kB each, in which every tenth pass changes something.
fn log(count: usize) -> Result<String> {
    let (function, mut text) = (diamonds(180)?, String::new());
    for index in 0..count {
        let changed = function
            .replace("ret void", &format!("store i32 {}, ptr null\n  ret void", index / 10));
        write!(text, "; *** IR Dump After Pass{index} on f ***\n{changed}")?;
    }
    Ok(text)
}
