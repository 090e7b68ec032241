//! The `cfgscope` program.

fn main() -> std::process::ExitCode {
    cfgscope::main()
}
