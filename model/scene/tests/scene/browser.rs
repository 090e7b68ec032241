//! The exports in the programs that people view them with.

use std::net::TcpListener;
use std::path::Path;
use std::process::Command;

use cfgscope_diagram::export;
use cfgscope_scene::{Options, Sequence};
use resvg::tiny_skia::Pixmap;

use crate::shared_join;

fn run(folder: &Path, program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).current_dir(folder).output().expect(program);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn chromium(folder: &Path, arguments: &[&str]) -> String {
    let profile = format!("--user-data-dir={}", folder.join("profile").display());
    let common = [
        "--headless",
        "--disable-gpu",
        "--hide-scrollbars",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        &profile,
    ];
    // Chromium's sandbox refuses to start as root.
    let is_root = run(folder, "id", &["-u"]).trim() == "0";
    let sandbox: &[&str] = if is_root { &["--no-sandbox"] } else { &[] };
    run(folder, "chromium", &[&common, sandbox, arguments].concat())
}

fn folder_with(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().expect("a folder");
    files
        .iter()
        .for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).expect("a file"));
    folder
}

/// The share of the first picture's pixels that are plainly different in the second.
fn difference(folder: &Path, names: [&str; 2]) -> f64 {
    let [a, b] = names.map(|name| Pixmap::load_png(folder.join(name)).expect(name));
    let differs = |&(x, y): &(u32, u32)| {
        a.pixel(x, y).zip(b.pixel(x, y)).is_none_or(|(a, b)| a.red().abs_diff(b.red()) > 40)
    };
    let pixels = (0..a.height()).flat_map(|y| (0..a.width()).map(move |x| (x, y)));
    pixels.filter(differs).count() as f64 / f64::from(a.width() * a.height())
}

#[test]
#[ignore = "needs Chromium"]
fn the_animation_plays_in_an_img() {
    let svg = export::animation(&shared_join().frames(Sequence::Animation, &Options::default()));
    // An image's clock ignores virtual time. So a second image, from a server that never answers,
    // keeps the page loading until the screenshot is due.
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let late =
        format!("<img src=film.svg><img hidden src=http://{}>", silent.local_addr().unwrap());
    let folder = folder_with(&[
        ("film.svg", svg.as_bytes()),
        ("early.html", b"<img src=film.svg>"),
        ("late.html", late.as_bytes()),
    ]);
    chromium(folder.path(), &["--screenshot=early.png", "early.html"]);
    chromium(folder.path(), &["--screenshot=late.png", "--timeout=8000", "late.html"]);
    assert!(difference(folder.path(), ["early.png", "late.png"]) > 0.005);
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_steps_by_keyboard() {
    let script = r#"<script>
        for (const key of ["End", "Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"])
            dispatchEvent(new KeyboardEvent("keydown", { key }));
        setTimeout(() => document.body.textContent = document.querySelector("section:not([hidden]) h2").textContent
            + " at " + Math.floor(svg.getCurrentTime() / (HOLD + MOVE)), 2000);
    </script></body>"#;
    let html = export::html(&shared_join().frames(Sequence::Html, &Options::default()), 0)
        .replace("</body>", script);
    let folder = folder_with(&[("page.html", html.as_bytes())]);
    let dom = chromium(folder.path(), &["--dump-dom", "--virtual-time-budget=3000", "page.html"]);
    assert!(dom.contains("<body>Step 2 of ") && dom.contains(" at 2</body>"), "{dom}");
}

#[test]
#[ignore = "needs Chromium, rsvg-convert and Graphviz"]
fn other_renderers_agree_with_ours() {
    let picture = shared_join().picture(0, &Options::default());
    let (svg, dot) = (export::svg(&picture), export::dot(&picture));
    let folder = folder_with(&[
        ("a.svg", svg.as_bytes()),
        ("ours.png", &export::png(&svg).unwrap()),
        ("a.dot", dot.as_bytes()),
    ]);
    run(folder.path(), "rsvg-convert", &["--zoom=2", "--output=rsvg.png", "a.svg"]);
    chromium(
        folder.path(),
        &[
            "--screenshot=chromium.png",
            "--window-size=1500,1500",
            "--force-device-scale-factor=2",
            "a.svg",
        ],
    );
    for other in ["rsvg.png", "chromium.png"] {
        let difference = difference(folder.path(), ["ours.png", other]);
        assert!(difference < 0.025, "{other}: {difference}");
    }
    assert_eq!(
        run(folder.path(), "dot", &["-Tplain", "a.dot"])
            .lines()
            .filter(|line| line.starts_with("edge"))
            .count(),
        8
    );
}
