//! A filter or a grouping on text with several spellings, or a test for NULL that misses `''`.

use rustc_hash::FxHashMap;

use super::as_of;
use crate::lint::reading::{Reading, Test, TestKind};
use crate::lint::subject::Subject;
use crate::lint::{Finding, Rule};
use crate::model::{Literal, Spellings, is_among};
use crate::render::literals;
use crate::tsql::ast::{Expr, Select};
use crate::tsql::quote_name;

/// With these a query shows that it has thought of empty text.
const MEASURING: &str = "LEN DATALENGTH NULLIF";

pub fn check(reading: &Reading) -> Vec<Finding> {
    let misspelled = filtered(reading).into_iter().chain(grouped(reading));
    let misspelled = misspelled.filter_map(|subject| spelled(&subject));
    misspelled.chain(tested_for_null(reading)).collect()
}

/// `LOWER` or `TRIM` is enough only where the spellings differ in nothing but case and spaces.
fn spellings<'m>(subject: &Subject<'_, 'm>) -> Option<&'m Spellings> {
    let spellings = subject.base.column.meaning.facts.spellings.as_ref();
    spellings.filter(|spellings| spellings.id_column.is_some() || !subject.is_evened)
}

fn is_blank(value: &Literal) -> bool {
    matches!(value, Literal::Text(text) if text.trim().is_empty())
}

fn filtered<'q, 'm>(reading: &Reading<'q, 'm>) -> Vec<Subject<'q, 'm>> {
    let mut tested: Vec<(Subject, Vec<Literal>)> = Vec::new();
    for test in &reading.tests {
        let Some(subject) = reading.subject(test.subject) else {
            continue;
        };
        let counts = spellings(&subject).is_some_and(|spellings| match test.kind {
            TestKind::Equal => true,
            TestKind::Like => spellings.id_column.is_some(),
            TestKind::Range | TestKind::Mask => false,
        });
        let written = test.values.iter().filter_map(|value| value.literal());
        let written = written.filter(|value| counts && !is_blank(value));
        match tested.iter_mut().find(|(own, _)| own.base == subject.base) {
            Some((_, all)) => all.extend(written),
            None if counts => tested.push((subject, written.collect())),
            None => {}
        }
    }
    tested.retain(|(subject, written)| !written.is_empty() && !lists_all(subject, written));
    tested.into_iter().map(|(subject, _)| subject).collect()
}

/// Whether the query has every known spelling of each thing that it asks for.
fn lists_all(subject: &Subject, written: &[Literal]) -> bool {
    let is_written = |spelling: &Literal| written.iter().any(|own| own.is_same(spelling));
    let examples = spellings(subject).into_iter().flat_map(|all| &all.examples);
    let asked = Vec::from_iter(examples.filter(|one| one.iter().any(is_written)));
    written.len() > 1
        && !asked.is_empty()
        && (asked.into_iter().flatten()).all(|spelling| is_blank(spelling) || is_written(spelling))
}

fn grouped<'q, 'm>(reading: &Reading<'q, 'm>) -> Vec<Subject<'q, 'm>> {
    let keys = |select: &&'q Select| {
        let keys = Vec::from_iter(select.keys.iter().filter_map(|key| reading.subject(key)));
        // Grouping by the table's key as well makes the spelling harmless.
        let is_carried = |key: &Subject| {
            let is_its_key = |own: &Subject| own.base.table.is_sole_key(&own.base.column.name);
            (keys.iter()).any(|own| own.base.table.name == key.base.table.name && is_its_key(own))
        };
        Vec::from_iter(keys.iter().filter(|key| !is_carried(key)).cloned())
    };
    let counted = reading.exprs.iter().filter_map(|seen| match seen.expr {
        Expr::Distinct(value) => reading.subject(value),
        _ => None,
    });
    reading
        .selects
        .iter()
        .flat_map(keys)
        .chain(counted)
        .collect()
}

fn spelled(subject: &Subject) -> Option<Finding> {
    let spellings = spellings(subject)?;
    let examples = Vec::from_iter(spellings.examples.iter().map(|one| literals(one)));
    let examples = match examples.is_empty() {
        true => String::new(),
        false => format!(", such as {}", examples.join("; ")),
    };
    let (name, date) = (
        subject.name(),
        as_of(subject.base.column.meaning.facts.as_of.as_deref()),
    );
    let message = match &spellings.id_column {
        Some(id) => {
            let id = match subject.place == subject.base {
                true => subject.beside(id),
                false => format!("{} in its table", quote_name(id)),
            };
            format!(
                "{name} spells one thing in several ways{examples}{date}. Filter and group by {id}."
            )
        }
        None => format!(
            "{name} has spellings that differ in case or spaces{examples}{date}. Filter and group \
             by LOWER(LTRIM(RTRIM({}))).",
            subject.written()
        ),
    };
    Some(subject.finding(Rule::DirtyColumn, message))
}

fn tested_for_null(reading: &Reading) -> Vec<Finding> {
    let mut heeded = FxHashMap::default();
    let findings = reading.exprs.iter().filter_map(|seen| {
        let Expr::IsNull(value) = seen.expr else {
            return None;
        };
        let subject = reading.subject(value)?;
        let facts = &subject.base.column.meaning.facts;
        // After an outer join, NULL may stand for no row at all.
        let is_joined = reading.trace.sources[subject.source].optional
            || (!subject.base.column.nullable && subject.place.column.nullable);
        if !facts.has_empty_text
            || facts.dead.is_some()
            || is_joined
            || *(heeded.entry(subject.base.name()))
                .or_insert_with(|| heeds_blanks(reading, &subject))
        {
            return None;
        }
        let column = subject.written();
        let measured = match subject.base.column.base_type() {
            Some("text" | "ntext") => format!("CAST({column} AS nvarchar(max))"),
            _ => column.clone(),
        };
        let test = match seen.negated {
            true => format!("{measured} <> ''"),
            false => format!("({column} IS NULL OR {measured} = '')"),
        };
        let (name, date) = (subject.name(), as_of(facts.as_of.as_deref()));
        let message = format!("In {name}, '' also means missing{date}. Write {test}.");
        Some(subject.finding(Rule::DirtyColumn, message))
    });
    findings.collect()
}

/// Whether the query also tests the column's text, or measures it.
fn heeds_blanks(reading: &Reading, subject: &Subject) -> bool {
    fn has(reading: &Reading, expr: &Expr, subject: &Subject) -> bool {
        let is_it = |own: Subject| std::ptr::eq(own.base.column, subject.base.column);
        reading.subject(expr).is_some_and(is_it)
            || (expr.children().into_iter()).any(|child| has(reading, child, subject))
    }
    let measures = |expr: &&Expr| {
        expr.as_builtin()
            .is_some_and(|(name, _)| is_among(MEASURING, &name))
    };
    let measured = reading.exprs.iter().map(|seen| seen.expr).filter(measures);
    let keeps_blanks = |test: &&Test| {
        let is_other = |value: &&Expr| value.literal().is_some_and(|own| !is_blank(&own));
        test.negated && test.values.iter().all(is_other)
    };
    let tests = reading.tests.iter().filter(|test| !keeps_blanks(test));
    (tests.map(|test| test.subject).chain(measured)).any(|expr| has(reading, expr, subject))
}
