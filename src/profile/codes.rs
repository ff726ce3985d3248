//! Whether an enum accounts for a value found in the rows.

use crate::model::{Binding, Literal, Storage};

/// Compares as a query would, without regard to case or trailing spaces.
pub fn explains(binding: &Binding, value: &Literal) -> bool {
    let stored = || binding.values.iter().map(|member| &member.stored);
    let is_member = |text: &str| stored().any(|member| folded(member) == text.to_lowercase());
    match binding.storage {
        Storage::Value if binding.flags => {
            let all_bits = stored().filter_map(number).fold(0, |all, bits| all | bits);
            number(value).is_some_and(|bits| bits & !all_bits == 0)
        }
        // No flag at all is written as 0, unless a member has that value.
        Storage::Name if binding.flags => {
            let names = folded(value);
            names == "0" || names.split(',').map(str::trim).all(is_member)
        }
        _ => is_member(&folded(value)),
    }
}

/// Whether every value that the column should hold is known, so that any other is a stray.
pub fn is_closed(binding: &Binding) -> bool {
    let combines_unknowably = binding.flags && binding.storage == Storage::Custom;
    binding.claims_all()
        && binding.list.is_none()
        && !binding.values.is_empty()
        && !combines_unknowably
}

fn folded(value: &Literal) -> String {
    value.unquoted().trim_end_matches(' ').to_lowercase()
}

fn number(value: &Literal) -> Option<i128> {
    folded(value).parse().ok()
}
