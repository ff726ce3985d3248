//! The one path by which a file is known, however it was reached.

use std::io;
use std::path::{self, Path, PathBuf};

/// The absolute path, with every link followed.
///
/// On Windows, some drives cannot say where a link leads, as RAM disks and a virtual machine's
/// shared folders may not. Their paths are taken as they are.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    match path.canonicalize() {
        Err(_) if cfg!(windows) && path.exists() => path::absolute(path),
        result => result,
    }
}
