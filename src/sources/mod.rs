//! The user's files and folders, as decoded text.

mod text;

pub use text::{Encoding, read_text};
