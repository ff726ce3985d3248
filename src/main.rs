/// Parsing spends a fifth of its time in the C library's allocator, which this replaces too.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    schemagloss::run_command_line()
}
