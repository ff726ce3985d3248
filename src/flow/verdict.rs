//! The verdict on a column: the first row of the table that fits what is known of it.

use crate::model::Reason;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Conflict,
    None,
    /// The column holds these values, and may hold others.
    Partial,
    Complete,
}

/// What is known of one column and one list.
#[derive(Debug, Clone, Copy, Default)]
pub struct Facts {
    /// The lists among its casts, tests, pure writes and named members.
    pub lists: usize,
    /// An enum or an enum-like class, as opposed to constants.
    pub is_enum: bool,
    /// Constants from a class that does not look like a list.
    pub is_doubted: bool,
    /// The members that are spelled out, in writes and tests.
    pub named: usize,
    /// The same, with those that are given as bare literals.
    pub members_seen: usize,
    pub has_positive_member: bool,

    pub is_cast: bool,
    /// Under an upper bound, or where another column of the row equals a constant.
    pub is_weakly_cast: bool,
    pub is_tested: bool,
    /// Tested for a literal that is no member, or bounded beyond the last member.
    pub expects_others: bool,

    /// A write holds the list and nothing else.
    pub has_pure_write: bool,
    /// A write copies a column that holds the list and may hold more.
    pub has_partial_copy: bool,
    /// A write holds the list and more.
    pub has_mixed_write: bool,
    /// A write lacks the list.
    pub has_other_write: bool,
    pub has_foreign_write: bool,
    pub has_stray_write: bool,
    /// The literals that are written or tested for, and are no members.
    pub strays: usize,

    pub is_number: bool,
    pub is_identity: bool,
    /// An identity, or a column that refers to one.
    pub is_numbered: bool,
    /// The key of a table of records, or a column that refers to one.
    pub is_record_key: bool,
    pub refers_to_lookup: bool,
}

type Row = (Reason, fn(&Facts) -> bool, Verdict);

#[rustfmt::skip]
const TABLE: [Row; 16] = [
    (Reason::TwoLists,        |f| f.lists > 1,                                                  Verdict::Conflict),
    (Reason::OnlyAmongOthers, |f| f.lists == 0,                                                 Verdict::None),
    (Reason::OnlyMarkers,    |f| !f.has_positive_member && (f.is_numbered || !f.holds_only_list()),Verdict::None),
    (Reason::NoList,          |f| f.is_doubted && !f.is_written() && (f.has_other_write || f.is_record_key), Verdict::None),
    (Reason::OwnNumbering,    |f| f.is_cast && f.expects_others && !f.is_written(),             Verdict::None),
    (Reason::CastWithOthers,  |f| f.is_cast && (f.has_foreign_write || f.has_stray_write),      Verdict::Partial),
    (Reason::Cast,            |f| f.is_cast,                                                    Verdict::Complete),
    (Reason::TestedWithOthers,|f| f.has_foreign_write && f.is_tested && f.named > f.strays.max(1), Verdict::Partial),
    (Reason::ForeignWrite,    |f| f.has_foreign_write,                                          Verdict::None),
    (Reason::NamedRecords,    |f| f.is_record_key && f.named >= 2 && (f.is_tested || !f.is_identity),              Verdict::Partial),
    (Reason::RecordKey,       |f| f.is_record_key,                                              Verdict::None),
    (Reason::PureWrites,      |f| f.has_pure_write && f.has_only_list() && !f.has_partial_copy, Verdict::Complete),
    (Reason::Copied,          |f| f.has_partial_copy && f.has_only_list(),                      Verdict::Partial),
    (Reason::NumberMeetsEnum, |f| (f.is_number || f.refers_to_lookup) && f.is_enum && f.meets_list(), Verdict::Partial),
    (Reason::NamedMembers,    |f| f.named > 0 && f.members_seen > f.strays.max(1),              Verdict::Partial),
    (Reason::OnlyTested,      |f| f.is_tested && !f.is_written() && !f.has_other_write && f.strays <= f.named.max(1), Verdict::Partial),
];

impl Facts {
    pub fn is_written(&self) -> bool {
        self.has_pure_write || self.has_partial_copy || self.has_mixed_write
    }

    fn has_only_list(&self) -> bool {
        !self.has_mixed_write && !self.has_other_write
    }

    fn holds_only_list(&self) -> bool {
        self.has_only_list() && (self.is_cast || self.is_written())
    }

    fn meets_list(&self) -> bool {
        self.has_pure_write || self.is_tested || self.is_weakly_cast && !self.is_identity
    }
}

pub fn verdict(facts: &Facts) -> (Verdict, Reason) {
    let row = TABLE.iter().find(|row| row.1(facts));
    let (verdict, reason) = row.map_or((Verdict::None, Reason::TooLittle), |row| (row.2, row.0));
    let may_hold_more = facts.is_numbered || facts.expects_others || facts.is_doubted;
    (
        if may_hold_more {
            verdict.min(Verdict::Partial)
        } else {
            verdict
        },
        reason,
    )
}
