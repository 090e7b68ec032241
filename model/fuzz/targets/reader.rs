//! Any text can be searched for IR, and every state in a log can be read.

#![no_main]

use cfgscope_extract::{Claim, Contents, extract};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let claim = if bytes.len() % 4 == 0 { Claim::Ir } else { Claim::Unknown };
    let Some(found) = extract(String::from_utf8_lossy(bytes).into_owned(), claim) else { return };
    let Contents::Log(log) = found.contents else { return };
    let lines = log.text().lines().count();
    for function in 0..log.functions().len() {
        for version in log.timeline(function) {
            assert!(log.excerpt(&version).placement.line(1) <= lines);
        }
    }
    log.module_at(log.dumps().len() / 2);
    log.module_at(usize::MAX);
});
