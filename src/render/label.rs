//! What users see, in words: `shown as "On hold"`.

use super::descriptions::one_line;
use crate::model::Label;

/// Of a table or a column.
pub fn remark(labels: &[Label]) -> Option<String> {
    Some(format!("Shown as {}", of_value(labels)?))
}

/// What goes in brackets after a value's name.
pub fn of_value(labels: &[Label]) -> Option<String> {
    let quoted = |label: &Label| format!("\"{}\"", one_line(&label.text).replace('"', "'"));
    let texts = Vec::from_iter(labels.iter().map(quoted));
    (!texts.is_empty()).then(|| texts.join(", "))
}
