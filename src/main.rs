//! The `noderender` program.

#![forbid(unsafe_code)]

/// Evaluation makes many small values on all cores, which the system's allocator is slower at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    noderender::main()
}
