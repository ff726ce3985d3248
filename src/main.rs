/// The system's allocator makes a build a fifth slower, or more.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    schemagloss::run_command_line()
}
