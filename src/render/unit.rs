//! What a column's number counts, in words.

use crate::model::{Column, words};

/// Short forms that say the unit as well as its name does. `Min` may be a minimum.
const ABBREVIATIONS: [(&str, &str); 8] = [
    ("ms", "milliseconds"),
    ("millis", "milliseconds"),
    ("msec", "milliseconds"),
    ("sec", "seconds"),
    ("secs", "seconds"),
    ("mins", "minutes"),
    ("hrs", "hours"),
    ("ticks", "ticks of 100 ns"),
];

/// Nothing, where the column's name says it.
pub fn remark(column: &Column) -> Option<String> {
    let unit = &*column.meaning.unit.as_ref()?.name;
    let says_it = |word: &String| {
        let word = word.to_lowercase();
        word == unit || ABBREVIATIONS.contains(&(&*word, unit))
    };
    (!words(&column.name).iter().any(says_it)).then(|| format!("In {unit}"))
}
