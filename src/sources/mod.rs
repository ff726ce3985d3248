//! The user's files and folders, as decoded text.

mod application;
mod build_settings;
mod busy;
mod code;
mod encodings;
mod format_version;
mod frameworks;
mod git;
mod json;
mod links;
mod lock;
mod project;
mod real_path;
mod replace;
mod stored;
mod text;
mod texts;
mod toml;
mod walk;
pub mod xml;

pub use application::TEST_ATTRIBUTES;
pub use build_settings::{BuildSettings, Definition};
pub use code::{CodeOptions, Codebase, SourceFile, ViewFile, load_code};
pub use encodings::Encodings;
pub use format_version::check_format_version;
pub use git::Commit;
pub use json::{check_replaceable, pretty_json, read_json, without_spaces, write_json, written_by};
pub use lock::Lock;
pub use project::Project;
pub use real_path::real_path;
pub use replace::{Batch, STAGING, check_ownership, create_folder, replace_file};
pub use stored::Stored;
pub use text::{Encoding, read_bytes, read_text, read_unicode, read_unicode_from};
pub use texts::{TextFile, TextFormat, Texts, language_name};
pub use toml::{Lines, parse_toml, read_toml_text, toml_string};
