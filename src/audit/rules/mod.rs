//! The rules, one a file.

mod missing_column;

use super::Rule;

pub const RULES: &[&Rule] = &[&missing_column::RULE];
