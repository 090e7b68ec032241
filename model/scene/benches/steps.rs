//! Times moving to a step and listing a frame's shapes, on generated functions and on any given ones.
//!
//! `cargo bench -p cfgscope-scene --bench steps -- [FILE.ll]...`

use std::fmt::Write;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use cfgscope_diagram::{Frame, Picture, export};
use cfgscope_ir::{Function, Module};
use cfgscope_passes::Pass;
use cfgscope_scene::{Options, Scene};
use cfgscope_trace::Progress;
use kurbo::Rect;

const SAMPLES: usize = 21;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut sources = vec![generated(2_000)?, generated(10_000)?];
    for path in std::env::args().skip(1).filter(|argument| !argument.starts_with('-')) {
        sources.push(std::fs::read_to_string(path)?);
    }
    for module in sources.iter().map(|source| Module::parse(source)) {
        let largest = module
            .definitions()
            .max_by_key(|global| global.outline().map(|outline| outline.blocks));
        let function = largest.and_then(|global| module.body(global.id)).ok_or("no function")?;
        Pass::ALL.iter().for_each(|&pass| measure(&function, pass));
    }
    Ok(())
}

fn measure(function: &Function, pass: Pass) {
    let trace = Arc::new(pass.trace(function, &Default::default(), &Progress::default()));
    let last = trace.last_index();
    if last == 0 {
        return;
    }
    println!("{} blocks, {} steps of {}", function.block_count(), last, pass.name());
    let options = Options::default();
    report("first picture", 3, |_| Scene::new(trace.clone()).picture(0, &options));
    let scene = Scene::new(trace.clone());
    let first = scene.picture(0, &options);
    report("SVG", 3, |_| export::svg(&first));
    report("any step", SAMPLES, |sample| {
        scene.picture((sample * 8 % SAMPLES + 1) * last / SAMPLES, &options)
    });
    report("listing", SAMPLES, |sample| scene.listing(sample * last / SAMPLES));
    let step = trace.steps().iter().position(|step| step.changes_ir).unwrap_or(last);
    let [previous, picture] = [step - 1, step].map(|step| scene.picture(step, &options));
    for zoom in [1.0, 0.43, 0.2, 0.05, 0.02, 0.005, 900.0 / picture.bounds().height()] {
        frames(&previous, &picture, zoom);
    }
}

fn frames(previous: &Picture, picture: &Picture, zoom: f64) {
    let center =
        picture.minimap(1.0).get(picture.diagram().nodes.len() / 2).map(|(rect, _)| rect.center());
    let visible = Rect::from_center_size(center.unwrap_or_default(), (1600.0 / zoom, 900.0 / zoom));
    let frame = |sample| Frame {
        previous: Some(previous),
        t: sample as f64 / SAMPLES as f64,
        visible,
        zoom,
        selection: &[],
    };
    let label =
        format!("frame at zoom {zoom:.4}, {} shapes", picture.paint(&frame(SAMPLES / 2)).len());
    report(&label, SAMPLES, |sample| picture.paint(&frame(sample)));
}

fn report<T>(label: &str, samples: usize, work: impl Fn(usize) -> T) {
    let time = |sample| {
        let start = Instant::now();
        black_box(work(sample));
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> = (0..samples).map(time).collect();
    times.sort_by(f64::total_cmp);
    println!("  {label:<40} least {:7.2} ms, median {:7.2} ms", times[0], times[samples / 2]);
}

/// Twenty chains of invokes, each of which shares a block with its cleanup.
fn generated(blocks: usize) -> Result<String, std::fmt::Error> {
    let mut text = String::from(
        "define void @f(i32 %x) personality ptr @__CxxFrameHandler3 {\nentry:\n  switch i32 %x, label %b0 [",
    );
    (1..20).try_for_each(|index| write!(text, " i32 {index}, label %b{index}"))?;
    text += " ]\n";
    let count = blocks / 4;
    for index in 0..count {
        let next = if index + 20 < count { format!("b{}", index + 20) } else { "done".into() };
        writeln!(
            text,
            "b{index}:\n  %v{index} = add i32 %x, {index}\n  %c{index} = icmp eq i32 %v{index}, 0"
        )?;
        writeln!(text, "  br i1 %c{index}, label %t{index}, label %{next}")?;
        writeln!(
            text,
            "t{index}:\n  invoke void @g(i32 %v{index}) to label %u{index} unwind label %p{index}"
        )?;
        writeln!(text, "p{index}:\n  %k{index} = cleanuppad within none []\n  br label %u{index}")?;
        writeln!(text, "u{index}:\n  unreachable")?;
    }
    Ok(text + "done:\n  ret void\n}\ndeclare void @g(i32)\ndeclare i32 @__CxxFrameHandler3(...)\n")
}
