//! The rules, one a file.

mod dead_column;
mod empty_string;
mod empty_table;
mod missing_column;
mod spelling_variants;
mod stale_profile;
mod value_outside_enum;

use super::Rule;

pub const RULES: &[&Rule] = &[
    &missing_column::RULE,
    &dead_column::RULE,
    &empty_string::RULE,
    &empty_table::RULE,
    &spelling_variants::RULE,
    &stale_profile::RULE,
    &value_outside_enum::RULE,
];
