//! The user's files and folders, as decoded text.

mod format_version;
mod text;

pub use format_version::check_format_version;
pub use text::{Encoding, read_text};
