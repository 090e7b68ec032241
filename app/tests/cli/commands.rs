//! Each subcommand's contract.

use crate::{CATCHRETS, MODULE, cfgscope, piped};

#[test]
fn help_version_and_completions() {
    cfgscope(&["--version"]).exits(0).prints(concat!("cfgscope ", env!("CARGO_PKG_VERSION")));
    cfgscope(&["--help"]).exits(0).prints("Examples:");
    cfgscope(&["completions", "bash"]).exits(0).prints("--stop-after");
}

#[test]
fn bad_usage_is_status_2_and_says_what_is_right() {
    for (arguments, message) in [
        (&["lsit", CATCHRETS][..], "neither a file nor a subcommand"),
        (&["trace", CATCHRETS], "--pass funclets"),
        (&["run", CATCHRETS, "--pass", "inline"], "structurize"),
        (&["run", CATCHRETS, "--stop-after", "clone"], "needs --pass"),
        (&["run", CATCHRETS, "--pass", "funclets", "--stop-after", "lunch"], "no phase `lunch`"),
        (
            &["run", CATCHRETS, "--pass", "funclets", "--replay", "backedge"],
            "needs --pass structurize",
        ),
    ] {
        assert_eq!(cfgscope(arguments).exits(2).says(message).stdout, "");
    }
}

#[test]
fn list_gives_both_names_and_the_counts() {
    piped(&["list", "-"], MODULE)
        .exits(0)
        .prints("     3         0  _ZN4Pool4takeEi  Pool::take(int)\n");
}

#[test]
fn a_function_is_found_by_any_of_its_names() {
    for name in [
        "_ZN4Pool4takeEi",
        "@\"_ZN4Pool4takeEi\"",
        "Pool::take(int)",
        "Pool::take( int )",
        "take(int)",
    ] {
        assert_eq!(
            piped(&["list", "-", "--json", "--function", name], MODULE).exits(0).json()[0]["blocks"],
            3
        );
    }
    piped(&["list", "-", "--function", "Pool::take"], MODULE)
        .exits(2)
        .says("any of 2")
        .says("_ZN4Pool4takeEv");
    piped(&["list", "-", "--function", "Pool::tkae"], MODULE).exits(2).says("Pool::take(int)");
}

#[test]
fn run_with_no_pass_prints_the_module() {
    let printed = piped(&["run", "-"], MODULE).exits(0).stdout;
    let code = |text: &str| {
        text.lines().map(|line| line.split(';').next().unwrap().trim()).collect::<String>()
    };
    assert_eq!(code(&printed), code(MODULE));
}
