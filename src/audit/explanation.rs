//! What a table or column means and why, as `explain` and the audit's page show it.

use serde::Serialize;

use super::codes::{self, Code};
use super::traces::obstacle;
use super::{SourceLines, Subject};
use crate::config::DescriptionLength;
use crate::model::{
    Binding, Claim, Column, Descriptions, Evidence, EvidenceKind, ForeignKey, Location, ObjectName,
    Outcome, Rank, RowCondition, Table, TableKind, ValueListOrigin, slashed,
};
use crate::render::{Gloss, Statement, conditional, literal, literals};

#[derive(Serialize)]
pub struct TableExplanation {
    pub table: String,
    pub is_view: bool,
    pub descriptions: Vec<Description>,
    /// Row filters, joins that the schema does not declare, labels, formulas and whose history it is.
    pub reasons: Vec<Reason>,
    pub columns: Vec<ColumnExplanation>,
}

#[derive(Serialize)]
pub struct ColumnExplanation {
    pub table: String,
    pub column: String,
    pub definition: String,
    /// All that a model is told of the column.
    pub meaning: String,
    #[serde(rename = "enum")]
    pub enum_id: Option<String>,
    pub is_code_like: bool,
    pub is_explained: bool,
    pub descriptions: Vec<Description>,
    pub values: Vec<Value>,
    /// What is taken as true.
    pub reasons: Vec<Reason>,
    /// Claims that lost, and what else was looked at.
    pub considered: Vec<Reason>,
}

#[derive(Serialize)]
pub struct Description {
    /// `database`, `notes` or `code`.
    pub source: &'static str,
    pub text: String,
}

#[derive(Serialize)]
pub struct Value {
    /// As it goes in a WHERE clause.
    pub literal: String,
    pub name: Option<String>,
    pub description: Option<String>,
}

#[derive(Serialize)]
pub struct Reason {
    pub statement: String,
    pub evidence: Vec<Step>,
}

#[derive(Serialize, PartialEq)]
pub struct Step {
    pub kind: &'static str,
    pub symbol: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The text of that line.
    pub source: Option<String>,
}

impl SourceLines {
    fn step(&self, kind: &'static str, symbol: &str, location: Option<&Location>) -> Step {
        Step {
            kind,
            symbol: symbol.to_owned(),
            file: location.map(|location| slashed(&location.file)),
            line: location.and_then(|location| location.line),
            source: location.and_then(|location| self.line(location)),
        }
    }

    fn reason<'a>(
        &self,
        statement: String,
        evidence: impl IntoIterator<Item = &'a Evidence>,
    ) -> Reason {
        let step = |e: &Evidence| self.step(e.kind.label(), &e.symbol, e.location.as_ref());
        let evidence = evidence.into_iter().map(step).collect();
        Reason {
            statement,
            evidence,
        }
    }
}

impl TableExplanation {
    pub fn new(subject: &Subject, lines: &SourceLines, table: &Table) -> Self {
        let filters = table.meaning.filters.iter().map(|filter| {
            let condition = filter
                .sql
                .as_deref()
                .unwrap_or("a condition that is not translated holds");
            lines.reason(
                format!("The application reads only rows where {condition}"),
                [&filter.evidence],
            )
        });
        let joins = table.meaning.joins.iter().map(|join| {
            let statement = format!(
                "{} joins {}",
                join.key.columns.join(", "),
                target(&join.key)
            );
            lines.reason(conditional(join.when.as_ref(), statement), [&join.evidence])
        });
        let tables = |name: &ObjectName| subject.model.tables.iter().find(|t| t.name == *name);
        let statements = Statement::of_table(table, &tables)
            .into_iter()
            .map(|own| lines.reason(own.text, own.evidence));
        Self {
            table: table.name.to_string(),
            is_view: table.kind == TableKind::View,
            descriptions: descriptions(&table.description, &table.meaning.descriptions),
            reasons: filters.chain(joins).chain(statements).collect(),
            columns: (table.columns.iter())
                .map(|column| ColumnExplanation::new(subject, lines, table, column))
                .collect(),
        }
    }
}

impl ColumnExplanation {
    pub fn new(subject: &Subject, lines: &SourceLines, table: &Table, column: &Column) -> Self {
        let code = codes::classify(subject, table, column);
        let binding = column.meaning.binding.as_ref();
        let bound = binding.map_or(&[][..], |binding| &binding.values);
        let values = table.known_values(column).into_iter().enumerate();
        let values = values.map(|(at, (stored, name))| Value {
            literal: literal(stored),
            name: name.map(str::to_owned),
            description: bound.get(at).and_then(|value| value.description.clone()),
        });
        let inquiry = Inquiry {
            subject,
            lines,
            table,
            column,
        };
        Self {
            table: table.name.to_string(),
            column: column.name.clone(),
            definition: column.definition(),
            meaning: Gloss::of_column(subject.model, table, column, DescriptionLength::Full).text(),
            enum_id: binding.map(|binding| binding.id.clone()),
            is_code_like: code.is_some(),
            is_explained: code == Some(Code::Explained),
            descriptions: descriptions(&column.description, &column.meaning.descriptions),
            values: values.collect(),
            reasons: inquiry.reasons(),
            considered: inquiry.considered(code),
        }
    }
}

struct Inquiry<'a> {
    subject: &'a Subject<'a>,
    lines: &'a SourceLines,
    table: &'a Table,
    column: &'a Column,
}

impl Inquiry<'_> {
    fn claims(&self) -> &[Claim] {
        self.subject.claims(self.table, self.column)
    }

    fn reasons(&self) -> Vec<Reason> {
        let Self {
            lines,
            table,
            column,
            ..
        } = self;
        let mut reasons = Vec::new();
        for held in &column.meaning.values_when {
            reasons.push(self.holds(Some(&held.when), &held.binding));
        }
        if let Some(binding) = &column.meaning.binding {
            reasons.push(self.holds(None, binding));
            let agreeing = (self.claims().iter()).filter(|c| {
                c.outcome == Outcome::Accepted && c.binding.evidence != binding.evidence
            });
            reasons.extend(
                agreeing.map(|c| lines.reason("This agrees".to_owned(), &c.binding.evidence)),
            );
        }
        if let Some(list) = &column.meaning.value_list {
            let origin = match list.origin {
                ValueListOrigin::Check => "a CHECK constraint",
                ValueListOrigin::Lookup => "the rows of a lookup table",
                ValueListOrigin::Converter => "the converter of a bool",
                ValueListOrigin::Discriminator => "the classes that share the table",
                ValueListOrigin::Constants => "constants in the code",
            };
            reasons.push(lines.reason(format!("Has values from {origin}"), &list.evidence));
        } else if !column.allowed_values.is_empty() {
            reasons.push(lines.reason("Has values from a CHECK constraint".to_owned(), []));
        }
        let statements = Statement::of_column(table, column).into_iter();
        reasons.extend(statements.map(|own| lines.reason(own.text, own.evidence)));
        let is_own = |key: &ForeignKey| key.columns.contains(&column.name);
        for key in table.foreign_keys.iter().filter(|key| is_own(key)) {
            reasons.push(lines.reason(format!("Joins {}, by a foreign key", target(key)), []));
        }
        for join in table.meaning.joins.iter().filter(|join| is_own(&join.key)) {
            let statement = format!("Joins {}{}", target(&join.key), proviso(join.when.as_ref()));
            reasons.push(lines.reason(statement, [&join.evidence]));
        }
        let shown = column.passes_through.iter();
        reasons.extend(shown.map(|source| lines.reason(format!("Shows {source} unchanged"), [])));
        reasons
    }

    fn holds(&self, when: Option<&RowCondition>, binding: &Binding) -> Reason {
        let mut claims = self.claims().iter();
        let claim =
            claims.find(|c| c.binding.id == binding.id && c.binding.evidence == binding.evidence);
        let why =
            (claim.and_then(|claim| claim.reason)).map_or(String::new(), |why| format!(": {why}"));
        let statement = format!("Holds {}{}{why}", binding.summary(), proviso(when));
        let mut reason = self.lines.reason(statement, &binding.evidence);
        let declared = binding.declaration.iter();
        (reason.evidence)
            .extend(declared.map(|at| self.lines.step("enum", &binding.id, Some(&at.location))));
        reason
    }

    /// Where flow lost sight of the column and, if it has no enum, what else the code does with it.
    fn traces(&self) -> Vec<Reason> {
        let traces = self.subject.traces(self.table, self.column);
        let seen = |statement, kind, symbol: &str, location: Option<&Location>| Reason {
            statement,
            evidence: vec![self.lines.step(kind, symbol, location)],
        };
        let mut reasons = Vec::new();
        for spot in &traces.blind_spots {
            let statement = format!("A value cannot be followed through {}", obstacle(spot));
            reasons.push(seen(statement, "blind", &spot.symbol, Some(&spot.location)));
        }
        if self.column.meaning.holds_enum() {
            return reasons;
        }
        if let Some(typed) = traces.package_type {
            let name = &typed.name;
            let statement = match typed.is_base {
                true => format!(
                    "Its table's class derives from {name}, which is not in the source. If that \
                     declares its member, adding the package's source to `code` maps it"
                ),
                false => format!(
                    "Its member's type, {name}, is not in the source. If that is a package's enum, \
                     adding the package's source to `code` binds it"
                ),
            };
            reasons.push(seen(
                statement,
                EvidenceKind::Typed.label(),
                &typed.symbol,
                Some(&typed.location),
            ));
        }
        for lead in &traces.leads {
            let statement = format!(
                "{} comes near it, which is not enough to bind it",
                lead.list
            );
            reasons.push(seen(
                statement,
                "lead",
                &lead.symbol,
                lead.location.as_ref(),
            ));
        }
        for used in &traces.uses {
            let statement = match &used.cast_to {
                Some(ty) => format!("It is cast to {ty}"),
                None => format!("It is compared with {}", literals(&used.literals)),
            };
            reasons.push(seen(
                statement,
                EvidenceKind::Usage.label(),
                &used.symbol,
                used.location.as_ref(),
            ));
        }
        reasons
    }

    fn considered(&self, code: Option<Code>) -> Vec<Reason> {
        let Self {
            subject,
            lines,
            table,
            column,
        } = self;
        let mut considered: Vec<_> = self.claims().iter().filter_map(|c| self.lost(c)).collect();
        considered.extend(self.traces());
        if column.meaning.holds_enum() {
            return considered;
        }
        let mut add = |statement: &str, evidence| {
            let statement = statement.to_owned();
            considered.push(Reason {
                statement,
                evidence,
            });
        };
        if let Some(noted) = subject
            .noted(table, column)
            .filter(|noted| noted.holds_no_enum)
        {
            let step =
                |location| lines.step(EvidenceKind::Note.label(), &column.name, Some(location));
            add(
                "The notes say that it holds no enum",
                noted.locations.iter().map(step).collect(),
            );
            return considered;
        }
        match subject.member(&table.name.column(&column.name)) {
            _ if !self.claims().is_empty()
                || subject.traces(table, column).package_type.is_some() => {}
            Some(member) => add(
                "A member is mapped to it, but its type is no enum and no code ties it to one",
                vec![lines.step(
                    EvidenceKind::Mapping.label(),
                    &member.symbol,
                    Some(&member.location),
                )],
            ),
            None if subject.reasoning.enums.is_empty() => {
                add("No enum was read from any code", Vec::new())
            }
            None => add(
                "No member is mapped to it, and no SQL in the code ties it to an enum",
                Vec::new(),
            ),
        }
        if matches!(code, Some(Code::Unexplained(_))) {
            for likely in subject.names.enums_for(table, column) {
                let statement = format!("{} has its name, which is no evidence", likely.id);
                add(
                    &statement,
                    vec![lines.step("enum", &likely.id, Some(&likely.location))],
                );
            }
        }
        considered
    }

    fn lost(&self, claim: &Claim) -> Option<Reason> {
        let mut conditional = self.column.meaning.values_when.iter();
        let mut why = match &claim.outcome {
            _ if conditional.any(|held| held.binding.id == claim.binding.id) => return None,
            Outcome::Accepted => return None,
            Outcome::Conflicting => "conflicts with evidence that is just as strong".to_owned(),
            Outcome::Rejected(reason) => format!("was set aside: {reason}"),
            Outcome::Outranked => format!("is outranked by {}", rank_name(self.claims()[0].rank)),
        };
        if let Some(reason) = claim
            .reason
            .map(|reason| reason.to_string())
            .filter(|reason| !why.contains(reason))
        {
            why += &format!(" ({reason})");
        }
        let statement = format!(
            "{}, from {}, {why}",
            claim.binding.summary(),
            rank_name(claim.rank)
        );
        Some(self.lines.reason(statement, &claim.binding.evidence))
    }
}

fn proviso(when: Option<&RowCondition>) -> String {
    when.map_or(String::new(), |when| format!(" when {when}"))
}

fn rank_name(rank: Rank) -> &'static str {
    match rank {
        Rank::Note => "a note",
        Rank::Declared => "a declared type",
        Rank::Flow => "use in the code",
        Rank::Key => "a key or a view",
    }
}

fn target(key: &ForeignKey) -> String {
    format!(
        "{} ({})",
        key.referenced_table,
        key.referenced_columns.join(", ")
    )
}

fn descriptions(database: &Option<String>, others: &Descriptions) -> Vec<Description> {
    let texts = [
        ("database", database),
        ("notes", &others.from_notes),
        ("code", &others.from_code),
    ];
    let description = |(source, text): (_, &Option<String>)| {
        Some(Description {
            source,
            text: text.clone()?,
        })
    };
    texts.into_iter().filter_map(description).collect()
}
