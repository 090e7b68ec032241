//! `unwind`, `tables`, and the numbering of states.

use serde_json::json;

use crate::{cfgscope, piped};

const STATES: &str = "samples/try-states.ll";
const SEH: &str = "model/unwind/tests/unwind/fixtures/seh.ll";

#[test]
fn a_walk_is_printed_in_words_and_as_json() {
    let from = ["unwind", STATES, "--from", "invoke.cont"];
    cfgscope(&from).exits(0).prints("in state 3").prints("may catch  catch (int)");
    let walks = cfgscope(&[&from[..], &["--type", "int", "--json"]].concat()).exits(0).json();
    assert_eq!(walks[0]["function"], "?nested@@YAXXZ");
    assert_eq!(walks[0]["block"], "invoke.cont");
    let actions = walks[0]["actions"].as_array().unwrap().iter();
    let actions = Vec::from_iter(actions.map(|it| json!([it["kind"], it["block"], it["label"]])));
    assert_eq!(
        actions,
        [json!(["cleanup", "ehcleanup", "~Guard"]), json!(["catch", "catch", "catch (int)"])]
    );
    assert_eq!(cfgscope(&["unwind", STATES, "--json"]).json().as_array().unwrap().len(), 4);
}

#[test]
fn a_place_that_cannot_throw_is_refused() {
    cfgscope(&["unwind", STATES, "--from", "nowhere"]).exits(2).says("no block `nowhere`");
    cfgscope(&["unwind", STATES, "--from", "try.cont"])
        .exits(2)
        .says("nothing in %try.cont can throw");
}

#[test]
fn tables_are_printed_for_each_function_that_has_any() {
    cfgscope(&["tables", STATES]).exits(0).prints("Unwind map").prints("Handler map");
    let functions = cfgscope(&["tables", SEH, "--json"]).exits(0).json();
    assert_eq!(functions[0]["tables"][1]["rows"][0], json!(["state 2", "__finally", "%finally"]));
    assert_eq!(functions[1]["tables"][0]["title"], "Parent");
    piped(&["tables", "-"], "define void @f() {\n  ret void\n}\n")
        .exits(0)
        .prints("no personality");
}

#[test]
fn numbering_adds_steps_at_the_end_and_changes_nothing() {
    let run = |command, more: &[&str]| {
        cfgscope(&[&[command, STATES, "--pass", "funclets"], more].concat())
    };
    let [plain, numbered] =
        [&["--json"][..], &["--json", "--number-states"]].map(|it| run("trace", it).json());
    let [plain, numbered] = [&plain, &numbered].map(|it| it["steps"].as_array().unwrap());
    assert_eq!(numbered[..plain.len()], plain[..]);
    assert_eq!(numbered[plain.len()]["title"], "State 0: cleanup");
    assert_eq!(run("run", &["--number-states"]).stdout, run("run", &[]).stdout);
}

#[test]
fn only_what_is_emitted_as_a_funclet_is_called_one() {
    let told =
        cfgscope(&["trace", SEH, "--pass", "funclets"]).exits(0).prints("`__finally` funclet");
    assert!(!told.prints("`__except` pad").stdout.contains("`__except` funclet"));
    let wasm = cfgscope(&["trace", "samples/wasm-demotion.ll", "--pass", "funclets"]).exits(0);
    assert!(!wasm.prints("not emitted as a funclet").stdout.contains("emitted on its own"));
}
