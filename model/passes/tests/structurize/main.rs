//! The structurize pass, its analyses and its overlays.

#[path = "../support/cfg.rs"]
mod cfg;
#[path = "../support/llvm.rs"]
mod llvm;

mod printers;

/// Random functions, with the return of every odd block turned into an endless loop.
fn with_endless_loops(text: &str) -> String {
    let mut block = 0;
    let lines = text.lines().map(|line| {
        if let Some(label) = line.strip_suffix(':') {
            block = label.trim_start_matches('b').parse().unwrap_or(0);
        }
        if block % 2 == 0 || !line.starts_with("  ret") || line == "  ret i32 0" {
            return format!("{line}\n");
        }
        format!(
            "  br label %spin{block}\nspin{block}:\n  br i1 undef, label %turn{block}, label %spin{block}\n\
             turn{block}:\n  br label %spin{block}\n"
        )
    });
    lines.collect()
}
