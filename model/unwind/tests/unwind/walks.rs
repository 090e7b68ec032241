//! Walks whose right answers follow from the source.

use cfgscope_ir::{Function, Module};
use cfgscope_testing::functions::{bodies, first_function, scrambled};
use cfgscope_testing::{eh, llvm};
use cfgscope_unwind::{Site, Thrown, Unwinder, story, tables};

const SEH: &str = include_str!("fixtures/seh.ll");
const LANDING: &str = include_str!("fixtures/landing.ll");
const EHA: &str = include_str!("fixtures/eha-store-state.ll");

fn walk(text: &str, from: &str, ty: Option<&str>) -> Vec<String> {
    let function = first_function(text);
    let site = Site::named(&function, from).expect("a site").expect("a block");
    let thrown = ty.map(|ty| Thrown::named(function.module(), ty).expect("a type"));
    let actions = Unwinder::of(&function).walk(site, thrown.as_ref()).actions;
    let line = |it: cfgscope_unwind::Action| match it.block {
        Some(block) => format!("{} {} {}", it.verb(), it.label, function.show_block(block)),
        None => it.verb().to_owned(),
    };
    actions.into_iter().map(line).collect()
}

fn cells(function: &Function, title: &str) -> Vec<String> {
    let tables = tables::of(function).into_iter().filter(|it| it.title == title);
    tables.flat_map(|it| it.rows).map(|row| row.cells.join(" | ")).collect()
}

#[test]
fn a_type_decides_which_handler_of_cxx_runs() {
    let text = llvm::read(&llvm::samples().join("try-states.ll"));
    let (guard, all) = ("cleanup ~Guard %ehcleanup", "catch catch (...) %catch4");
    assert_eq!(walk(&text, "invoke.cont", None), [guard, "may catch catch (int) %catch", all]);
    assert_eq!(walk(&text, "%invoke.cont", Some("int")), [guard, "catch catch (int) %catch"]);
    assert_eq!(walk(&text, "invoke.cont", Some("const char *")), [guard, all]);
    assert_eq!(walk(&text, "catch4", None), ["cleanup ~Guard %ehcleanup8", "caller"]);
    assert_eq!(
        cells(&first_function(&text), "Handler map"),
        ["0 | 0 | int | none | %catch", "1 | 64 | ... | none | %catch4"]
    );
}

#[test]
fn filters_run_before_anything_is_unwound() {
    let (filter, finally) = ("filter filter @filter %filtered", "finally __finally %finally");
    let all = "except __except %all";
    assert_eq!(walk(SEH, "entry", None), [filter, finally, "may catch __except %filtered", all]);
    let returning =
        |number| walk(&SEH.replace("ret i32 %answer", &format!("ret i32 {number}")), "entry", None);
    assert_eq!(returning(1), [filter, finally, "except __except %filtered"]);
    assert_eq!(returning(0), [filter, finally, all]);
    assert_eq!(returning(-1), [filter, "continue goes on where it was raised %entry"]);
    assert_eq!(walk(SEH, "plain", None), ["unknown"]);
}

#[test]
fn outlined_functions_are_tied_to_their_parent() {
    let functions = bodies(SEH);
    assert_eq!(cells(&functions[0], "Outlined functions").len(), 2);
    assert_eq!(cells(&functions[1], "Parent"), ["filter | @guarded | %filtered"]);
    assert_eq!(cells(&functions[2], "Parent"), ["__finally | @guarded | %finally"]);
}

#[test]
fn a_fault_has_the_state_of_its_block() {
    let states =
        ["%entry | -1", "%test | 0", "%fault | 0", "%leave | 0", "%after | -1", "%dtor | 0"];
    assert_eq!(cells(&first_function(EHA), "Block states"), states);
    assert_eq!(walk(EHA, "fault", None), ["cleanup cleanup: drop %dtor", "caller"]);
    assert_eq!(walk(EHA, "after:2", None), ["caller"]);
    assert_eq!(walk(EHA, "dtor", None), ["terminate"]);
    assert!(Site::named(&first_function(EHA), "test").is_err());
}

#[test]
fn a_landingpad_runs_only_the_cleanups_on_the_way_to_its_clause() {
    let (lock, file) = ("cleanup ~Lock %unlock", "cleanup ~File %close");
    let (busy, error) = ("may catch catch (Busy) %busy", "catch catch (Error) %error");
    assert_eq!(walk(LANDING, "entry", Some("Busy")), [lock, "catch catch (Busy) %busy"]);
    assert_eq!(walk(LANDING, "entry", Some("Timeout")), [lock, busy, file, error]);
    assert_eq!(walk(LANDING, "entry", Some("_ZTI7Timeout")), [lock, busy, file, error]);
    assert_eq!(walk(LANDING, "entry", None)[3..], ["may catch catch (Error) %error", "caller"]);
    assert_eq!(walk(LANDING, "entry", Some("int")).last().map(String::as_str), Some("caller"));

    let function = first_function(LANDING);
    let site = Site::named(&function, "more").unwrap().unwrap();
    let calls = &Unwinder::of(&function).walk(site, None).actions[0].calls;
    assert_eq!(*calls, [("Buffer::~Buffer".into(), false), ("Lock::~Lock".into(), true)]);
}

#[test]
fn a_webassembly_pad_goes_on_where_its_own_code_throws() {
    let text = include_str!("fixtures/wasm-rethrow-call.ll");
    let catch = "may catch catch (@Err) %start";
    assert_eq!(walk(text, "entry", None), [catch, "caller"]);
    let call = r#"call void @llvm.wasm.rethrow() [ "funclet"(token %h) ]"#;
    let invoke =
        format!("{} to label %never unwind label %guard\nnever:", call.replace("call", "invoke"));
    assert_eq!(
        walk(&text.replace(call, &invoke), "entry", None),
        [catch, "cleanup cleanup: on_exit %guard", "caller"]
    );
}

#[test]
fn a_name_that_fits_several_types_is_refused() {
    let module =
        Module::parse("@_ZTIN1a1EE = external constant ptr\n@_ZTIN1b1EE = external constant ptr");
    assert!(Thrown::named(&module, "E").unwrap_err().contains("`a::E` and `b::E`"));
    assert!(Thrown::named(&module, "const a::E &").unwrap().is_known);
    assert!(!Thrown::named(&module, "F").unwrap().is_known);
}

#[test]
fn the_story_searches_and_then_unwinds() {
    let function = first_function(SEH);
    let unwinder = Unwinder::of(&function);
    let trace = story(&function, unwinder.walk(unwinder.busiest_site().unwrap(), None), None);
    let phases = Vec::from_iter(trace.steps().iter().map(|step| step.phase().0));
    assert_eq!(phases, ["throw", "search", "search", "unwind", "unwind", "unwind"]);
    assert!(trace.step(5).narration().text.contains("no funclet"));
    let facts = trace.step(3).facts();
    let focused = facts
        .tables
        .iter()
        .flat_map(|it| &it.rows)
        .filter(|it| it.tone == cfgscope_annotations::Tone::Focus);
    assert!(
        focused.clone().count() > 2
            && focused.clone().all(|it| it.cells.contains(&"%finally".into()))
    );
}

#[test]
fn broken_and_random_functions_are_walked_to_an_end() {
    let personalities = [
        "__CxxFrameHandler3",
        "__C_specific_handler",
        "_except_handler4",
        "ProcessCLRException",
        "__gxx_wasm_personality_v0",
        "other",
    ];
    for seed in 0..llvm::case_count(240) {
        let random =
            eh::module([seed]).replace("__CxxFrameHandler3", personalities[seed as usize % 6]);
        let fixture = [SEH, LANDING, EHA][seed as usize % 3];
        let mut random_line = fastrand::Rng::with_seed(seed);
        let kept =
            [fixture, &random][seed as usize % 2].lines().filter(|_| random_line.usize(..12) > 0);
        let broken = Vec::from_iter(kept).join("\n");
        for function in [random.clone(), scrambled(&random, seed), broken]
            .iter()
            .flat_map(|it| Module::parse(it).bodies().collect::<Vec<_>>())
        {
            tables::annotate(&function);
            let unwinder = Unwinder::of(&function);
            for site in Site::all(&function) {
                let walk = unwinder.walk(site, None);
                assert!(walk.actions.last().is_some_and(|it| it.is_certain), "seed {seed}");
                let trace = story(&function, walk, None);
                trace.steps().iter().for_each(|step| drop((step.narration(), step.facts())));
            }
        }
    }
}
