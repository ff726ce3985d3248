use super::{Column, Evidence, TypeFamily, words};

/// A unit, a factor, and the unit that is that many of the first.
const MULTIPLES: [(&str, i128, &str); 15] = [
    ("milliseconds", 1000, "seconds"),
    ("milliseconds", 60_000, "minutes"),
    ("milliseconds", 3_600_000, "hours"),
    ("seconds", 60, "minutes"),
    ("seconds", 3600, "hours"),
    ("seconds", 86_400, "days"),
    ("minutes", 60, "hours"),
    ("minutes", 1440, "days"),
    ("hours", 24, "days"),
    ("hours", 168, "weeks"),
    ("days", 7, "weeks"),
    ("days", 30, "months"),
    ("days", 365, "years"),
    ("months", 3, "quarters"),
    ("months", 12, "years"),
];

/// What a column's number counts.
#[derive(Debug, Clone, PartialEq)]
pub struct Unit {
    /// `minutes`
    pub name: String,
    pub evidence: Vec<Evidence>,
}

/// What a number seems to count, if it is multiplied by the factor to give this unit.
pub fn unit_before_scaling(unit: &str, factor: i128) -> Option<&str> {
    let mut multiples = MULTIPLES.iter();
    match factor.abs() {
        1 => Some(unit),
        factor => multiples.find_map(|own| (own.0 == unit && own.1 == factor).then_some(own.2)),
    }
}

impl Column {
    /// Whether it is a number, whole or not.
    pub fn is_amount(&self) -> bool {
        self.family() == Some(TypeFamily::Number)
            || matches!(self.base_type(), Some("float" | "real"))
    }

    /// Whether it is named as the value in a table of settings is, where each row has its own meaning.
    pub fn holds_any_setting(&self) -> bool {
        (words(&self.name).iter()).any(|word| word.eq_ignore_ascii_case("value"))
    }
}
