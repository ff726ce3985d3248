//! Whether an enum's name suits a column. This only ever weighs other evidence.

use crate::model::{ColumnName, is_among, stem, words};

/// The stems of the words that any enum and any column can have.
const EMPTY_STEMS: &str = "id type enum code name valu key kind text system result";

pub fn names_agree(enum_name: &str, column: &ColumnName) -> bool {
    let (of_enum, of_column) = (stems(enum_name), stems(&column.column));
    let is_telling = |word: &&String| !is_among(EMPTY_STEMS, word);
    let telling: Vec<_> = of_column.iter().filter(is_telling).collect();
    if telling.is_empty() {
        // A column that is only called Type is its table's type.
        let of_table = stems(&column.table.name);
        return (of_table.iter().filter(is_telling)).any(|word| of_enum.contains(word))
            || (of_enum.last()).is_some_and(|last| last != "name" && of_column.contains(last));
    }
    // `SiteId` is a site, and not a `SiteStage`.
    if of_column.last().is_some_and(|last| last == "id") {
        let subject = of_enum.iter().rfind(is_telling);
        return subject.is_some_and(|subject| telling.contains(&subject));
    }
    telling.iter().any(|word| of_enum.contains(word))
}

fn stems(name: &str) -> Vec<String> {
    words(name).iter().map(|word| stem(word)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ObjectName;

    fn agree(name: &str, column: &str) -> bool {
        names_agree(name, &ObjectName::new("dbo", "Orders").column(column))
    }

    #[test]
    fn a_shared_word_must_say_something() {
        assert!(agree("PaymentStatuses", "StatusId"));
        assert!(agree("Phases", "Phase"));
        assert!(agree("OrderChannel", "Type"));
        assert!(!agree("MessageType", "TransactionType"));
        assert!(!agree("ColourValues", "SizeValue"));
        assert!(!agree("OrderStatus", "Comment"));
    }

    #[test]
    fn an_id_must_be_of_what_the_enum_lists() {
        assert!(agree("RoleType", "RoleId"));
        assert!(agree("ShippingMode", "Shipping"));
        assert!(!agree("SiteStage", "SiteId"));
    }
}
