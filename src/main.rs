//! The `noderender` program.

fn main() -> std::process::ExitCode {
    noderender::main()
}
