//! What the code's comments and attributes say of tables, columns and enums.

mod wording;

use crate::model::Binding;
use wording::{Siblings, informative};

/// Leaves an enum and its members only the descriptions that are worth their tokens.
///
/// The column plays no part, so that an enum reads the same wherever it is printed.
pub fn filtered(mut binding: Binding) -> Binding {
    let name = binding.id.rsplit('.').next().unwrap_or_default();
    binding.description = binding
        .description
        .and_then(|text| informative(&text, name));
    if binding
        .values
        .iter()
        .any(|value| value.description.is_some())
    {
        let all = binding.values.iter();
        let siblings = Siblings::new(name, all.map(|v| (v.name.as_str(), v.description.clone())));
        for value in &mut binding.values {
            let own = value.description.take();
            let own = own.filter(|text| !siblings.is_pasted(&value.name, text));
            value.description =
                own.and_then(|text| informative(&text, &format!("{name} {}", value.name)));
        }
    }
    binding
}
