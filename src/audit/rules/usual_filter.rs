//! A condition that nearly every query on a table applies is likely one that a model should add.
//! Only the team can say so, which is why it is a finding and no part of the prompt.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::audit::{Finding, Rule, Subject};
use crate::config::Severity;
use crate::model::{Table, TableRead};
use crate::sources::toml_string;

const MIN_QUERIES: usize = 5;
const MIN_PERCENT: usize = 80;
/// Methods, procedures and views, of which most must apply it too: one may repeat a subquery often.
const MIN_AUTHORS: usize = 3;
/// Of the queries that apply it, of those that do not, and of those that may not.
const MAX_PLACES: usize = 3;

pub const RULE: Rule = Rule {
    name: "usual-filter",
    severity: Severity::Warning,
    summary: "A condition that nearly every query on a table applies, and that the prompt lacks",
    check,
};

fn check(subject: &Subject) -> Vec<Finding> {
    let mut reads: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for read in &subject.reasoning.table_reads {
        reads.entry(&read.table).or_default().push(read);
    }
    let is_open = |table: &&Table| {
        let noted = subject.reasoning.noted(&table.name, None);
        table
            .meaning
            .filters
            .iter()
            .all(|filter| filter.sql.is_none())
            && !noted.is_some_and(|noted| noted.settles_filter)
    };
    let open = subject.tables().filter(is_open);
    open.filter_map(|table| finding(table, reads.get(&table.name)?))
        .collect()
}

/// The queries that apply all of some conditions, and those that lack one.
struct Count<'a> {
    with: Vec<&'a TableRead>,
    without: Vec<&'a TableRead>,
}

impl<'a> Count<'a> {
    /// A query that leaves the choice to its caller is on neither side. One whose conditions
    /// cannot be seen lacks them.
    fn of(reads: &[&'a TableRead], conditions: &[&str]) -> Self {
        let has_all = |read: &TableRead, or_optional: bool| {
            let applied = read
                .tests
                .iter()
                .filter(|test| or_optional || !test.is_optional);
            conditions
                .iter()
                .all(|sql| applied.clone().any(|test| test.sql == *sql))
        };
        let all = reads.iter().copied();
        Self {
            with: all.clone().filter(|read| has_all(read, false)).collect(),
            without: all.filter(|read| !has_all(read, true)).collect(),
        }
    }

    fn total(&self) -> usize {
        self.with.len() + self.without.len()
    }

    fn is_usual(&self) -> bool {
        let authors =
            |reads: &[&TableRead]| BTreeSet::from_iter(reads.iter().map(|read| &read.symbol)).len();
        let is_most = |with: usize, without: usize| with * 100 >= (with + without) * MIN_PERCENT;
        self.with.len() >= MIN_QUERIES
            && is_most(self.with.len(), self.without.len())
            && authors(&self.with) >= MIN_AUTHORS
            && is_most(authors(&self.with), authors(&self.without))
    }
}

fn finding(table: &Table, reads: &[&TableRead]) -> Option<Finding> {
    let tests = reads.iter().flat_map(|read| &read.tests);
    let shown = tests.filter(|test| table.column(&test.column).is_some());
    let mut candidates = Vec::from_iter(BTreeSet::from_iter(shown.map(|test| &*test.sql)));
    candidates.sort_by_cached_key(|sql| Reverse(Count::of(reads, &[sql]).with.len()));
    let mut conditions = Vec::new();
    for sql in candidates {
        conditions.push(sql);
        if !Count::of(reads, &conditions).is_usual() {
            conditions.pop();
        }
    }
    conditions.first()?;
    let (count, sql) = (Count::of(reads, &conditions), conditions.join(" AND "));
    let (applying, total) = (count.with.len(), count.total());
    let message = format!("{applying} of {total} queries read only the rows where {sql}");
    let fix =
        "If a query should always add that, say so in the notes; if not, write `filter = false`";
    let mut finding = Finding::new(message, fix)
        .on_table(table)
        .with_note(&format!("filter = {}", toml_string(&sql)))
        .with_weight((applying * 100 / (total + 2)) as u32);
    let (open, closed) = count.without.into_iter().partition(|read| read.is_open);
    for (mut reads, verb) in [
        (count.with, "applies it"),
        (closed, "does not"),
        (open, "is not seen to"),
    ] {
        reads.sort_by_key(|read| (&read.symbol, &read.location));
        reads.dedup_by_key(|read| &read.symbol);
        let places = reads
            .iter()
            .filter_map(|read| Some((read.location.clone()?, &read.symbol)));
        for (location, symbol) in places.take(MAX_PLACES) {
            finding = finding.with_place(location, format!("{symbol} {verb}"));
        }
    }
    Some(finding)
}
