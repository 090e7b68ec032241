//! `outline`, and `export --fit`.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::json;

use crate::{CATCHRETS, Scratch, cfgscope, execute, piped, shared_folder};

const SERVE: &str = "app/tests/serve.ll";

#[test]
fn the_tree_nests_as_the_source_does() {
    let printed = cfgscope(&["outline", SERVE]).exits(0).stdout;
    let titles = printed.lines().filter_map(|line| line.split(" · ").next());
    let is_construct =
        |title: &&str| ["loop", "try", "catch"].iter().any(|it| title.trim().starts_with(it));
    let constructs = Vec::from_iter(titles.filter(is_construct).map(|it| it.replace("const ", "")));
    let expected = [
        "  loop",
        "    try",
        "      loop",
        "        try",
        "          try",
        "          catch (std::bad_alloc &)",
        "        catch (ParseError &)",
        "          try",
        "          catch (Timeout &)",
        "    catch (Timeout &)",
        "    catch (IoError &)",
        "    catch (...)",
    ];
    assert_eq!(constructs, expected);
    assert!(printed.contains("try · 3 blocks from %102 · calls store, commit · server.cpp:50–51"));
}

#[test]
fn json_lists_each_funclet_with_its_parent_and_source() {
    let listed = cfgscope(&["outline", SERVE, "--json"]).exits(0).json();
    assert_eq!(listed[0]["function"], "?serve@@YAHPEBDH@Z");
    let funclets = listed[0]["funclets"].as_array().expect("a list");
    assert_eq!(funclets.len(), 43);
    let inner = funclets.iter().find(|it| it["block"] == "163").expect("the inner handler");
    assert_eq!((&inner["kind"], &inner["parent"]), (&json!("catch"), &json!("150")));
    assert!(inner["label"].as_str().is_some_and(|label| label.contains("Timeout")));
    assert_eq!(inner["source"], json!({"file": "server.cpp", "line": 70}));
    let plain = cfgscope(&["outline", CATCHRETS, "--json"]).exits(0).json();
    assert!(plain[0]["funclets"][0]["source"].is_null());
}

#[test]
fn broken_ir_has_an_outline_too() {
    let broken = "define void @f() {\na:\n  br label %nowhere\nb:\n  br label %b\n}\n";
    piped(&["outline", "-", "--blocks"], broken).prints("%a").prints("%b");
}

/// Reads the picture as an outside script would.
fn assert_fits(file: &str, function: &str, [width, height]: [u32; 2]) {
    let (size, chosen) = (format!("{width}x{height}"), format!("--function={function}"));
    let text = cfgscope(&["export", file, &chosen, "--fit", &size, "-o", "-"]).exits(0).stdout;
    let svg = roxmltree::Document::parse(&text).expect("well-formed XML");
    let number = |text: &str| text.parse::<f64>().expect("a number");
    let root = |key| svg.root_element().attribute(key).expect(key);
    let sides = [root("width"), root("height")].map(number);
    assert!(sides[0] <= width.into() && sides[1] <= height.into(), "{function}: {sides:?}");
    let units = Vec::from_iter(root("viewBox").split(' ').map(number));
    let scale = (sides[0] / units[2]).min(sides[1] / units[3]);
    let values = |key| svg.descendants().filter_map(move |node| node.attribute(key));
    assert!(values("font-size").all(|size| number(size) * scale >= 8.999), "{function}");

    let blocks = svg.descendants().filter(|node| node.attribute("class") == Some("block"));
    let names = blocks.filter_map(|block| block.attribute("data-name"));
    let names = Vec::from_iter(names.chain(values("data-blocks").flat_map(|it| it.split(' '))));
    let count = cfgscope(&["list", file, &chosen, "--json"]).json()[0]["blocks"].clone();
    assert_eq!(BTreeSet::from_iter(&names).len(), names.len(), "{function}");
    assert_eq!(count, names.len(), "{function}");

    let words: String =
        svg.descendants().filter(|it| it.is_text()).filter_map(|it| it.text()).collect();
    let outline = cfgscope(&["outline", file, &chosen, "--json"]).json();
    for funclet in outline[0]["funclets"].as_array().expect("a list") {
        let label = funclet["label"].as_str().expect("a label");
        assert!(funclet["kind"] != "catch" || words.contains(label), "{function}: {label}");
    }
}

#[test]
fn a_picture_fits_its_size_with_every_block_and_every_catch() {
    for size in [[1280, 900], [900, 2000], [640, 480]] {
        assert_fits(SERVE, "serve", size);
    }
}

#[test]
fn a_picture_that_fits_as_it_is_stays_as_it_is() {
    let plain = cfgscope(&["export", CATCHRETS, "-o", "-"]).exits(0).stdout;
    assert_eq!(cfgscope(&["export", CATCHRETS, "--fit", "4000x4000", "-o", "-"]).stdout, plain);
}

#[test]
fn a_size_that_is_malformed_or_too_small_is_refused() {
    for size in ["1280x", "0x0", "axb", "-5x900"] {
        cfgscope(&["export", SERVE, &format!("--fit={size}"), "-o", "-"]).exits(2).says("1280x900");
    }
    cfgscope(&["export", SERVE, "--fit", "200x200", "-o", "-"]).exits(2).says("a larger size");
}

#[test]
#[ignore = "needs shared material and LLVM 22"]
fn real_functions_fit_a_screen() {
    let (scratch, shared) = (Scratch::new(), shared_folder());
    for target in ["x86_64-pc-windows-msvc", "x86_64-linux-gnu"] {
        for flags in
            [["-O0", "-g0"], ["-O2", "-g0"], ["-O2", "-fno-discard-value-names"], ["-O2", "-g"]]
        {
            let mut clang = Command::new("clang-22");
            clang
                .args(["-std=c++23", "-S", "-emit-llvm", "-o", "-", "-target", target])
                .args(flags);
            let ir = execute(clang.arg(shared.join("cases/programs/server.cpp")), "").exits(0);
            assert_fits(&scratch.file("server.ll", ir.stdout), "serve", [1280, 900]);
        }
    }
    let report =
        execute(Command::new("xz").arg("-dc").arg(shared.join("large/report-O2.ll.xz")), "");
    let report = scratch.file("report.ll", report.stdout);
    for function in cfgscope(&["list", &report, "--json"]).json().as_array().expect("a list") {
        assert_fits(&report, function["name"].as_str().expect("a name"), [1280, 900]);
    }
}
