//! What System.Text.Json and Json.NET write for a type.

mod attributes;
mod casing;
mod enums;
mod keys;
mod options;
mod shape;

pub use casing::Casing;
pub use options::{Contract, Converter, JsonLibrary, JsonOptions, Serializer};
pub use shape::{JsonShape, MAX_JSON_DEPTH};
