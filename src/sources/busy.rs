//! Windows refuses to change a file that another program has open, if only for a moment, as a
//! virus scanner and the search indexer have each new one.

use std::io;
use std::thread;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(20);
/// Access denied, a sharing violation, a lock violation, and a file that is mapped into memory.
const BUSY_CODES: [i32; 4] = [5, 32, 33, 1224];

/// Tries the change again for as long as the file may be busy for a moment only.
pub fn patiently<T>(mut change: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let started = Instant::now();
    loop {
        match change() {
            Err(error) if is_busy(&error) && started.elapsed() < PATIENCE => thread::sleep(PAUSE),
            Err(error) if is_busy(&error) => {
                let message = format!("{error}; if another program has it open, close that");
                return Err(io::Error::new(error.kind(), message));
            }
            result => return result,
        }
    }
}

fn is_busy(error: &io::Error) -> bool {
    cfg!(windows) && (error.raw_os_error()).is_some_and(|code| BUSY_CODES.contains(&code))
}
