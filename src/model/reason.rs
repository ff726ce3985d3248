use std::fmt;

/// Why the evidence about a column was judged as it was: a row of the verdict table, or what the
/// lookup table's rows said.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reason {
    TwoLists,
    OnlyAmongOthers,
    OnlyMarkers,
    NoList,
    OwnNumbering,
    CastWithOthers,
    Cast,
    TestedWithOthers,
    ForeignWrite,
    NamedRecords,
    RecordKey,
    PureWrites,
    Copied,
    NumberMeetsEnum,
    NamedMembers,
    OnlyTested,
    TooLittle,
    /// They are a list of values, and no enum.
    SomeConstants,
    RowsRefute,
    SeveralLists,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TwoLists => "more than one list is written to the column or read from it",
            Self::OnlyAmongOthers => "it reaches the column only together with other values",
            Self::OnlyMarkers => "no member is above zero, so they mark the absence of the values that the column holds",
            Self::NoList => "the constants' class does not look like a list, and the column gets its values elsewhere",
            Self::TestedWithOthers => "the column is tested for several members, and other values are written to it too",
            Self::OwnNumbering => "the code that casts the column also expects values that the list lacks, and never writes the list",
            Self::CastWithOthers => "the column is read as the list, and other values are written to it too",
            Self::Cast => "the column is read as the list",
            Self::ForeignWrite => "values with a meaning of their own are written to the column too",
            Self::NamedRecords => "several members name rows of a table of records",
            Self::RecordKey => "the column is a key of records, and the code does not tell its rows by the list",
            Self::PureWrites => "nothing but the list is written to the column",
            Self::Copied => "the column is filled only from columns that hold the list",
            Self::NumberMeetsEnum => "the enum is written to the column or tested on it, and other values may be there too",
            Self::NamedMembers => "several members are written to the column or tested on it",
            Self::OnlyTested => "the column is tested for the list, and nothing is seen to write it",
            Self::TooLittle => "the column takes other values, and the code names at most one member",
            Self::SomeConstants => "the constants name some of the values, and others are written",
            Self::RowsRefute => "the lookup table's seeded rows contradict the list",
            Self::SeveralLists => "the lookup table holds several lists",
        })
    }
}
