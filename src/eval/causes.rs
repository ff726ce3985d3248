//! Why an answer is wrong, where the query or its rows show it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Question;
use super::compare::{Datum, Rows, number};
use crate::lint::{Finding, Linter, Rule};
use crate::model::{Column, Model, Table, same_name};
use crate::mssql::{Cell, ResultSet};
use crate::query::{Error, ErrorKind};
use crate::tsql::{Lexer, Token, TokenKind};

/// Between cents and euros, grams and kilograms, seconds and hours, and the like.
const SCALES: [f64; 8] = [10.0, 100.0, 1e3, 1e4, 1e6, 60.0, 3600.0, 1024.0];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Syntax,
    Encoding,
    NullHandling,
    UnitScale,
    MissingFilter,
    Linking,
    Other,
}

impl Cause {
    pub const ALL: [Self; 7] = [
        Self::Syntax,
        Self::Encoding,
        Self::NullHandling,
        Self::UnitScale,
        Self::MissingFilter,
        Self::Linking,
        Self::Other,
    ];
}

pub struct Evidence<'a> {
    pub model: &'a Model,
    pub question: &'a Question,
    pub sql: Option<&'a str>,
    pub error: Option<&'a Error>,
    /// The gold's, then the model's.
    pub results: Option<(&'a ResultSet, &'a ResultSet)>,
    pub lost_tables: &'a [String],
}

impl Evidence<'_> {
    /// With the tables that it lies in.
    pub fn cause(&self) -> Option<(Cause, Vec<String>)> {
        if !self.lost_tables.is_empty() {
            return Some((Cause::Linking, self.lost_tables.to_vec()));
        }
        let (gold_sql, sql) = self.question.gold_sql.as_deref().zip(self.sql)?;
        let [gold, own] = [gold_sql, sql].map(|sql| Linter::new(self.model).check(sql));
        let tables = (self.model.tables.iter()).filter(|table| gold.tables.contains(&table.name));
        let names = || Vec::from_iter(gold.tables.iter().map(ToString::to_string));
        let found = |cause| {
            let findings = (own.findings.iter()).filter(|f| !self.question.ignores(f.rule));
            let fitting = Vec::from_iter(findings.filter(|f| self.cause_of(f) == Some(cause)));
            let tables = BTreeSet::from_iter(fitting.iter().filter_map(|f| f.table.clone()));
            (!fitting.is_empty()).then(|| (cause, Vec::from_iter(tables)))
        };
        if let Some(error) = self.error {
            // `Status = 'Paid'` fails on the server, for want of the code.
            return match error.kind {
                ErrorKind::Timeout => None,
                ErrorKind::Rejected(_) => found(Cause::Encoding).or(Some((Cause::Syntax, vec![]))),
                _ => Some((Cause::Syntax, vec![])),
            };
        }
        let miscoded = tables.filter(|table| has_other_codes(table, gold_sql, sql));
        let miscoded = Vec::from_iter(miscoded.map(|table| table.name.to_string()));
        let shown = |cause, shows: fn(&ResultSet, &ResultSet) -> bool| {
            let (gold, own) = self.results?;
            shows(gold, own).then(|| (cause, names()))
        };
        found(Cause::Encoding)
            .or((!miscoded.is_empty()).then_some((Cause::Encoding, miscoded)))
            .or_else(|| shown(Cause::UnitScale, differs_in_scale))
            .or_else(|| shown(Cause::NullHandling, differs_in_nulls))
            .or_else(|| found(Cause::MissingFilter))
            .or_else(|| found(Cause::NullHandling))
    }

    fn cause_of(&self, finding: &Finding) -> Option<Cause> {
        match finding.rule {
            Rule::ImpossibleValue | Rule::FlagsCompared | Rule::LostCharacters => {
                Some(Cause::Encoding)
            }
            Rule::MissingFilter => Some(Cause::MissingFilter),
            Rule::DirtyColumn => {
                let mut tables = self.model.tables.iter();
                let table = tables.find(|table| Some(table.name.to_string()) == finding.table)?;
                Some(
                    match table
                        .column(finding.column.as_ref()?)?
                        .meaning
                        .facts
                        .spellings
                    {
                        Some(_) => Cause::Encoding,
                        None => Cause::NullHandling,
                    },
                )
            }
            _ => None,
        }
    }
}

/// Both queries test a coded column in the same way, and for different codes.
fn has_other_codes(table: &Table, gold_sql: &str, sql: &str) -> bool {
    let is_coded = |column: &&Column| {
        let meaning = &column.meaning;
        meaning.holds_enum() || meaning.value_list.is_some() || !meaning.facts.values.is_empty()
    };
    let tokens = [gold_sql, sql].map(|sql| Vec::from_iter(Lexer::new(sql)));
    table.columns.iter().filter(is_coded).any(|column| {
        [&["=", "IN"][..], &["<>", "!="], &["&"]]
            .iter()
            .any(|operators| {
                let [gold, own] = [0, 1].map(|side| codes(&tokens[side], &column.name, operators));
                !gold.is_empty() && !own.is_empty() && gold != own
            })
    })
}

/// The literals that follow the column and one of the operators.
fn codes(tokens: &[Token], column: &str, operators: &[&str]) -> BTreeSet<String> {
    let is_literal = |token: &&Token| matches!(token.kind, TokenKind::Number | TokenKind::Text);
    let tests = (2..tokens.len()).filter(|&at| {
        let name = &tokens[at - 2];
        name.is_name() && same_name(&name.value(), column) && tokens[at - 1].is_any(operators)
    });
    let lists = tests.flat_map(|at| {
        (tokens[at..].iter()).take_while(|token| is_literal(token) || token.is_any(&["(", ","]))
    });
    (lists
        .filter(is_literal)
        .map(|token| token.value().to_lowercase()))
    .collect()
}

/// The rows are the gold's once some columns are multiplied or divided by one of the scales.
fn differs_in_scale(gold: &ResultSet, own: &ResultSet) -> bool {
    let total = |result: &ResultSet, at: usize| -> f64 {
        (result.rows.iter().filter_map(|row| number(&row[at])))
            .map(f64::abs)
            .sum()
    };
    let totals = Vec::from_iter((0..gold.columns.len()).map(|at| total(gold, at)));
    let mut scaled = own.clone();
    for at in 0..own.columns.len() {
        let size = total(own, at);
        let fits = |by: &f64| {
            totals
                .iter()
                .any(|sum| (size * by - sum).abs() <= sum * 1e-4)
        };
        let scales = SCALES.into_iter().flat_map(|scale| [scale, scale.recip()]);
        let Some(scale) = scales.into_iter().find(fits).filter(|_| !fits(&1.0)) else {
            continue;
        };
        for row in &mut scaled.rows {
            if let Some(value) = number(&row[at]) {
                row[at] = Cell::Float(value * scale);
            }
        }
    }
    Rows::of(&scaled).is_same(&Rows::of(gold))
}

/// The rows are the gold's once NULL, `''` and 0 are alike, or without those that lack a value.
fn differs_in_nulls(gold: &ResultSet, own: &ResultSet) -> bool {
    let is_missing = |datum: &Datum| *datum == Datum::Null || *datum == Datum::Text(String::new());
    let agree_after = |change: &dyn Fn(&mut Rows)| {
        let mut sides = [gold, own].map(Rows::of);
        sides.iter_mut().for_each(change);
        !sides[0].rows.is_empty() && sides[0].is_same(&sides[1])
    };
    agree_after(&|side| {
        let cells = side.rows.iter_mut().flatten();
        (cells.filter(|datum| is_missing(datum) || datum.is_null_or_zero()))
            .for_each(|datum| *datum = Datum::Null);
    }) || agree_after(&|side| side.rows.retain(|row| !row.iter().any(is_missing)))
}
