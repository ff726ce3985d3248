//! Whether an enum's name suits a column. This only ever weighs other evidence.

use crate::model::{ColumnName, words};

/// Words that any enum and any column can have.
const EMPTY_WORDS: [&str; 11] = [
    "id", "type", "enum", "code", "name", "value", "key", "kind", "text", "system", "result",
];

pub fn names_agree(enum_name: &str, column: &ColumnName) -> bool {
    let (of_enum, of_column) = (stems(enum_name), stems(&column.column));
    let is_telling = |word: &&String| !EMPTY_WORDS.contains(&word.as_str());
    let telling: Vec<_> = of_column.iter().filter(is_telling).collect();
    if !telling.is_empty() {
        return telling.iter().any(|word| of_enum.contains(word));
    }
    // A column that is only called Type is its table's type.
    let of_table = stems(&column.table.name);
    (of_table.iter().filter(is_telling)).any(|word| of_enum.contains(word))
        || of_enum
            .last()
            .is_some_and(|last| last != "name" && of_column.contains(last))
}

fn stems(name: &str) -> Vec<String> {
    let singular = |word: String| match word.strip_suffix("ies") {
        Some(stem) => format!("{stem}y"),
        None => word
            .trim_end_matches("ses")
            .trim_end_matches('s')
            .to_owned(),
    };
    words(name).into_iter().map(singular).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ObjectName;

    #[test]
    fn a_shared_word_must_say_something() {
        let agree =
            |name, column| names_agree(name, &ObjectName::new("dbo", "Orders").column(column));
        assert!(agree("PaymentStatuses", "StatusId"));
        assert!(agree("OrderChannel", "Type"));
        assert!(!agree("MessageType", "TransactionType"));
        assert!(!agree("OrderStatus", "Comment"));
    }
}
