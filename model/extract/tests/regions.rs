//! A pass that is printed once for each region is one pass.

use cfgscope_extract::{Claim, Contents, Log, Regions, Version, extract};

const PASS: &str = "Structurize control flow (structurizecfg)";
const INPUT: &str = "define void @f(i1 %0) {\n  br i1 %0, label %2, label %4\n\
    2:\n  %3 = add i8 1, 1\n  br label %6\n4:\n  %5 = add i8 2, 2\n  br label %6\n6:\n  ret void\n}\n";
const ENTRY: &str = "\n  br i1 %0, label %4, label %Flow\n";
const THEN: &str = "2:\n  %3 = add i8 1, 1\n  br label %6\n";
const ELSE: &str = "4:\n  %5 = add i8 2, 2\n  br label %Flow\n";
const FLOW: &str = "Flow:\n  br i1 %0, label %2, label %6\n";
const EXIT: &str = "6:\n  ret void\n";

fn dump(moment: &str, pass: &str, ir: &[&str]) -> String {
    format!("*** IR Dump {moment} {pass} ***\n{}", ir.concat())
}

fn inner(moment: &str) -> String {
    dump(moment, PASS, &[ENTRY, ELSE, if moment == "After" { FLOW } else { "" }, THEN])
}

fn outermost(moment: &str) -> String {
    dump(moment, PASS, &[ENTRY, ELSE, FLOW, THEN, EXIT])
}

fn log(sections: &[String]) -> Log {
    match extract(sections.concat(), Claim::Unknown).expect("the text holds IR").contents {
        Contents::Log(log) => log,
        other => panic!("not a log: {other:?}"),
    }
}

fn whole_run() -> Log {
    let result = ["define void @f(i1 %0) {", ENTRY, FLOW, THEN, ELSE, EXIT, "}\n"];
    log(&[
        dump("After", "Code sinking (sink)", &[INPUT]),
        inner("After"),
        outermost("After"),
        dump("After", "Idle (idle)", &result),
    ])
}

#[test]
fn a_run_is_one_whole_version_and_the_next_pass_gets_no_credit_for_it() {
    let timeline = whole_run().timeline(0);
    let [_, version] = &timeline[..] else { panic!("{timeline:?}") };
    assert_eq!((&version.cause.passes[..], version.is_fragment()), (&[PASS.to_owned()][..], false));
    assert_eq!(version.regions(), Some(Regions::All(2)));
    assert_eq!(version.unchanged_by, ["Idle (idle)"]);
}

#[test]
fn its_numbers_rise_and_each_line_still_leads_to_the_log() {
    let log = whole_run();
    let (version, lines) = (&log.timeline(0)[1], Vec::from_iter(log.text().lines()));
    for excerpt in [log.excerpt(version), log.module_at(version.dump.number)] {
        let labels = Vec::from_iter(excerpt.text.lines().filter(|line| line.ends_with(':')));
        assert_eq!(labels, ["2:", "4:", "Flow:", "6:"]);
        for (line, number) in excerpt.text.lines().zip(1..).filter(|it| it.0.starts_with(' ')) {
            assert_eq!(lines[excerpt.placement.line(number) - 1], line);
        }
    }
}

#[test]
fn a_run_that_is_cut_short_keeps_its_last_region() {
    let timeline =
        log(&[dump("After", "Code sinking (sink)", &[INPUT]), inner("After")]).timeline(0);
    assert_eq!(Vec::from_iter(timeline.iter().map(Version::is_fragment)), [false, true]);
}

#[test]
fn with_no_whole_dump_the_regions_are_numbered_as_parts_of_one_pass() {
    let timeline = log(&[inner("Before"), inner("After"), outermost("Before"), outermost("After")])
        .timeline(0);
    assert!(timeline[1].title().ends_with("region 1 of 2"), "{}", timeline[1].title());
    let only_results = log(&[inner("After"), outermost("After")]).timeline(0);
    assert_eq!(Vec::from_iter(only_results.iter().map(Version::regions)), [Some(Regions::All(2))]);
}
