//! Funclet preparation as `opt` has it.

use cfgscope_compare::{Comparison, Strictness};
use cfgscope_ir::Function;
use cfgscope_trace::Progress;

use super::{CLEANUP, CLONE, DEMOTE, Loss};
use crate::{InLlvm, OptCommand, OptPasses, Options, Pass, Replay, Results};

pub(super) const IN_LLVM: InLlvm = InLlvm { command, declines_safely: true, explain };

fn command(options: &Options, release: u32) -> Option<OptCommand> {
    let mut flags = match options.stop_after.unwrap_or(CLEANUP.0) {
        stop if stop == CLEANUP.0 => vec![],
        stop if stop == DEMOTE.0 => vec!["-disable-cleanups"],
        stop if stop == CLONE.0 => vec!["-disable-demotion", "-disable-cleanups"],
        _ => return None,
    };
    flags.extend(options.catchswitch_only.then_some("-demote-catchswitch-only"));
    let passes = match release {
        ..=17 => OptPasses::Legacy("-winehprepare"),
        _ => OptPasses::Pipeline("win-eh-prepare".into()),
    };
    Some(OptCommand { passes, flags })
}

fn explain(
    &Results { input, options, ours, theirs }: &Results<'_>,
    progress: &Progress,
) -> Option<String> {
    let is_same = |it: &Function| Comparison::of(it, theirs, Strictness::Lenient).is_same();
    if options.replay.is_some() || is_same(ours) {
        return None;
    }
    let replay = Options { replay: Some(Replay::LostPhi), ..*options };
    let replayed = Pass::Funclets.run(input, &replay, progress).ok()??;
    let loss = Loss::all(input, options).first().map(|loss| loss.describe(input));
    let (loss, rest) = match (loss, is_same(&replayed)) {
        (Some(loss), true) => {
            (loss, "That is the only difference: `--replay lost-phi` gives LLVM's result.")
        }
        (Some(loss), false) => (loss, "`--replay lost-phi` leaves only the other differences."),
        (None, true) => (
            "It does no harm here, as that path is then deleted.".to_owned(),
            "`--replay lost-phi` gives LLVM's result.",
        ),
        (None, false) => return None,
    };
    Some(format!("LLVM 22 loses a value that cfgscope keeps (`lost-phi-value`). {loss} {rest}"))
}
