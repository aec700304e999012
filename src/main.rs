//! The `eapr` command.

// Parsing and linking allocate on every core at once, where the system's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    eapr_jvm::serve_as_helper();
    eapr::command_line()
}
