//! Draws a function, as a quick way to look at this crate's output.
//!
//! `cargo run -p cfgscope-scene --example draw -- IN.ll OUT.svg [WORD]...`, where a word is a
//! function, a pass, `+overlay`, a step, `dark`, `curved`, `compact`, `tables`, `pair`, `strip` or `loop`.

use std::error::Error;
use std::sync::Arc;

use cfgscope_analysis::input_trace;
use cfgscope_annotations::Annotations;
use cfgscope_diagram::{Style, Theme, export};
use cfgscope_ir::Module;
use cfgscope_passes::{Overlay, Pass};
use cfgscope_scene::{Options, Scene, Sequence};
use cfgscope_trace::Progress;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [input, output, words @ ..] = arguments.as_slice() else {
        return Err("give an input and an output".into());
    };
    let has = |word: &str| words.iter().any(|it| it == word);

    let module = Module::parse(&std::fs::read_to_string(input)?);
    let global = module
        .definitions()
        .max_by_key(|it| (has(&it.name.raw()), it.outline().map(|it| it.blocks)));
    let function = global.and_then(|it| module.body(it.id)).ok_or("no function")?;
    let trace = match Pass::ALL.iter().find(|pass| has(pass.name())) {
        Some(pass) => pass.trace(&function, &Default::default(), &Progress::default()),
        None => input_trace(&function),
    };
    let step = words.iter().find_map(|word| word.parse().ok()).unwrap_or(0);
    let mut annotations = Annotations::default();
    for overlay in words.iter().filter_map(|word| Overlay::from_name(word.strip_prefix('+')?)) {
        annotations.merge(overlay.annotate(&trace.step(step).function, None));
    }
    let options = Options {
        theme: if has("dark") { Theme::Dark } else { Theme::Light },
        style: if has("curved") { Style::Curved } else { Style::Lanes },
        annotations: Arc::new(annotations),
        compact: has("compact"),
        tables: has("tables"),
        ..Options::default()
    };

    let scene = Scene::new(Arc::new(trace));
    let text = if output.ends_with(".html") {
        export::html(&scene.frames(Sequence::Html, &options), 0)
    } else if output.ends_with(".dot") {
        export::dot(&scene.picture(step, &options))
    } else if has("pair") {
        let [before, after] = scene.before_after(0, step, &options);
        export::side_by_side(&before, &after)
    } else if has("strip") {
        export::filmstrip(&scene.frames(Sequence::Filmstrip, &options))
    } else if has("loop") {
        export::animation(&scene.frames(Sequence::Animation, &options))
    } else {
        export::svg(&scene.picture(step, &options))
    };
    Ok(std::fs::write(
        output,
        if output.ends_with(".png") { export::png(&text)? } else { text.into_bytes() },
    )?)
}
