use jiff::Timestamp;

use super::Literal;

/// What a profile shows of a column's data. It holds no counts, which would soon be wrong.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ColumnFacts {
    pub dead: Option<Dead>,
    /// Some rows hold `''`, or only spaces.
    pub has_empty_text: bool,
    pub spellings: Option<Spellings>,
    /// Codes in the rows that the column's enum or lookup table lacks.
    pub unknown_codes: Vec<Literal>,
    /// The few values of a column that nothing else explains, sorted.
    pub values: Vec<Literal>,
    /// The column may hold more than `values`: some were rare, or only a sample was read.
    pub may_hold_others: bool,
    /// Sample values, with every letter as `X` or `x` and every digit as `9`.
    pub shapes: Vec<String>,
}

/// A column that tells no row from another.
#[derive(Debug, Clone, PartialEq)]
pub enum Dead {
    /// NULL or `''` in every row.
    NeverFilled,
    Always {
        value: Literal,
        or_null: bool,
    },
}

/// One thing is written in several ways.
#[derive(Debug, Clone, PartialEq)]
pub struct Spellings {
    /// The column whose one value goes with several spellings. Without it, the spellings differ
    /// only in case or spaces.
    pub id_column: Option<String>,
    /// The spellings of a few things. Empty when the profile holds no values.
    pub examples: Vec<Vec<Literal>>,
}

/// How well a profile suits the schema that it was applied to.
#[derive(Debug, Clone)]
pub struct ProfileFit {
    pub made_at: Timestamp,
    /// The configured limit.
    pub max_age_days: Option<u32>,
    /// Each table or column that was added, dropped or retyped since, in words.
    pub changes: Vec<String>,
}

impl ProfileFit {
    /// Says so, if the profile is more than this many days old.
    pub fn older_than(&self, days: u32) -> Option<String> {
        let age = Timestamp::now().duration_since(self.made_at).as_hours() / 24;
        (age > days.into()).then(|| {
            let date = self.made_at.strftime("%F");
            format!("The profile of {date} is {age} days old, and the limit is {days}")
        })
    }
}
