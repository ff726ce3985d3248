use std::process::ExitCode;
use std::{panic, thread};

/// The system's allocator makes a build a fifth slower, or more.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The limits on nesting count on this much, and Windows gives the main thread 1 MB.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    let builder = thread::Builder::new().stack_size(STACK_BYTES);
    match builder.spawn(schemagloss::run_command_line) {
        Ok(program) => program.join().unwrap_or_else(|p| panic::resume_unwind(p)),
        Err(_) => schemagloss::run_command_line(),
    }
}
