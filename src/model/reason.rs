use std::fmt;

/// Why the evidence about a column was judged as it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reason {
    RowsRefute,
    SeveralLists,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::RowsRefute => "the lookup table's seeded rows contradict the list",
            Self::SeveralLists => "the lookup table holds several lists",
        })
    }
}
