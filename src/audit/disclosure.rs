//! Every text in the artifacts that somebody wrote or a row held, with where it comes from.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Subject;
use crate::model::{
    Binding, Column, Dead, Descriptions, Evidence, EvidenceKind, Label, Literal, Location, Routine,
    Table, ValueListOrigin, slashed,
};
use crate::render::literal;
use crate::tsql::{Lexer, TokenKind};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Disclosed {
    pub kind: Kind,
    /// A table, a column, an enum or its member, a term or a saved query.
    pub subject: String,
    pub text: String,
    pub origin: &'static str,
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Read from a database's rows, or seeded into them.
    Row,
    Comment,
    /// A text constant in the schema or the code.
    Literal,
}

/// The files that are no table's own.
pub struct Files<'a> {
    pub notes: Option<&'a Path>,
    pub profile: Option<&'a Path>,
}

/// Sorted, with the rows first.
pub fn disclosed(subject: &Subject, files: &Files) -> Vec<Disclosed> {
    let rows = (subject.model.tables.iter()).flat_map(|table| &table.lookup_rows);
    let mut list = List {
        subject,
        files,
        row_names: rows.map(|row| &*row.name).collect(),
        found: BTreeSet::new(),
    };
    let notes = files.notes.map(Location::file);
    list.add(
        Kind::Comment,
        "about",
        subject.model.about.clone(),
        "notes",
        &notes,
    );
    for term in &subject.model.terms {
        list.add(
            Kind::Comment,
            &term.name,
            [term.definition.clone()],
            "notes",
            &notes,
        );
    }
    for query in &subject.model.queries {
        let (name, parameters) = (format!("queries.{}", query.name), query.parameters.iter());
        let remarks = parameters.clone().filter_map(|p| p.description.clone());
        let remarks = remarks.chain([query.description.clone()]);
        list.add(Kind::Comment, &name, remarks, "notes", &notes);
        let defaults = parameters.filter_map(|parameter| parameter.default.clone());
        let written = defaults.chain([query.sql.clone()]);
        list.add(Kind::Literal, &name, written, "notes", &notes);
    }
    for table in &subject.model.tables {
        list.table(table);
        table
            .columns
            .iter()
            .for_each(|column| list.column(table, column));
    }
    for routine in &subject.model.routines {
        list.routine(routine);
    }
    for unbound in &subject.model.unbound_enums {
        let place = subject
            .definition(&unbound.id)
            .map(|found| found.location.clone());
        let values = unbound.members.iter().flat_map(|member| &member.value);
        list.add(Kind::Literal, &unbound.id, texts(values), "code", &place);
    }
    Vec::from_iter(list.found)
}

struct List<'a> {
    subject: &'a Subject<'a>,
    files: &'a Files<'a>,
    /// The names in the rows of every lookup table.
    row_names: FxHashSet<&'a str>,
    found: BTreeSet<Disclosed>,
}

impl List<'_> {
    fn table(&mut self, table: &Table) {
        let (name, place) = (table.name.to_string(), self.definition(table));
        let members = &self.subject.reasoning.mapped_members;
        let member = table
            .meaning
            .descriptions
            .from_code
            .as_ref()
            .and_then(|_| members.iter().find(|m| m.column.table == table.name));
        let class = member.map(|member| Location::file(member.location.file.clone()));
        self.descriptions(
            table,
            None,
            (&table.description, &table.meaning.descriptions),
            &class,
        );

        let origin = self.subject.reasoning.origins.get(&table.name);
        let seed = origin
            .and_then(|origin| origin.rows.clone())
            .or(place.clone());
        let is_profiled = seed
            .as_ref()
            .is_some_and(|seed| Some(&*seed.file) == self.files.profile);
        let rows = table
            .lookup_rows
            .iter()
            .map(|row| format!("{}={}", literal(&row.key), row.name));
        self.add(
            Kind::Row,
            &name,
            rows,
            if is_profiled { "profile" } else { "seed" },
            &seed,
        );

        self.add(
            Kind::Literal,
            &name,
            with_text(table.checks.iter().chain(&table.definition)),
            "schema",
            &place,
        );
        for filter in &table.meaning.filters {
            self.add(
                Kind::Literal,
                &name,
                with_text(&filter.sql),
                origin_of(&filter.evidence),
                &filter.evidence.location,
            );
        }
        for formula in &table.meaning.formulas {
            let (sql, place) = (with_text([&formula.sql]), &formula.evidence.location);
            self.add(Kind::Literal, &name, sql, "code", place);
        }
        let current = table.meaning.history.iter().flat_map(|own| &own.current);
        self.add(Kind::Literal, &name, with_text(current), "schema", &place);
        self.labels(&name, &table.meaning.labels);
        self.synonyms(&name, &table.meaning.synonyms);
    }

    fn column(&mut self, table: &Table, column: &Column) {
        let (full, meaning) = (table.name.column(&column.name), &column.meaning);
        let (name, facts) = (full.to_string(), &meaning.facts);
        let member = self
            .subject
            .member(&full)
            .map(|member| member.location.clone());
        self.descriptions(
            table,
            Some(column),
            (&column.description, &meaning.descriptions),
            &member,
        );
        self.add(
            Kind::Comment,
            &name,
            meaning.obsolete.clone(),
            "code",
            &member,
        );
        let expressions = column.default.iter().chain(&column.computed);
        self.add(
            Kind::Literal,
            &name,
            with_text(expressions),
            "schema",
            &self.definition(table),
        );

        let always = facts.dead.iter().filter_map(|dead| match dead {
            Dead::Always { value, .. } => Some(value),
            Dead::NeverFilled => None,
        });
        let examples = facts
            .spellings
            .iter()
            .flat_map(|found| found.examples.iter().flatten());
        let values = facts
            .values
            .iter()
            .chain(&facts.unknown_codes)
            .chain(examples)
            .chain(always);
        let rows = values
            .map(literal)
            .chain(facts.shapes.iter().map(|shape| format!("shape {shape}")));
        self.add(
            Kind::Row,
            &name,
            rows,
            "profile",
            &self.files.profile.map(Location::file),
        );

        if let Some(list) = meaning
            .value_list
            .as_ref()
            .filter(|list| list.origin != ValueListOrigin::Lookup)
        {
            let place = list.evidence.iter().find_map(|step| step.location.clone());
            self.add(
                Kind::Literal,
                &name,
                texts(list.values.iter().map(|v| &v.stored)),
                "code",
                &place,
            );
        }
        self.labels(&name, &meaning.labels);
        self.synonyms(&name, &meaning.synonyms);
        let in_json = meaning
            .document
            .iter()
            .flat_map(|json| json.bindings().map(|own| own.1));
        for binding in meaning.bindings().map(|own| own.1).chain(in_json) {
            self.binding(binding);
        }
    }

    fn routine(&mut self, routine: &Routine) {
        let name = routine.name.to_string();
        let of_fields = routine.fields().flat_map(|field| &field.description);
        let descriptions = routine.description.iter().chain(of_fields).cloned();
        self.add(Kind::Comment, &name, descriptions, "schema", &None);
        let defaults = with_text(routine.fields().flat_map(|field| &field.default));
        self.add(Kind::Literal, &name, defaults, "schema", &None);
    }

    fn labels(&mut self, subject: &str, labels: &[Label]) {
        for Label { text, evidence, .. } in labels {
            let (kind, origin) = match evidence.kind {
                // It is listed with the rows of its table.
                EvidenceKind::Lookup if self.row_names.contains(&**text) => continue,
                EvidenceKind::Lookup => (Kind::Row, "seed"),
                _ => (Kind::Comment, "code"),
            };
            self.add(kind, subject, [text.clone()], origin, &evidence.location);
        }
    }

    fn synonyms(&mut self, subject: &str, synonyms: &[String]) {
        let notes = self.files.notes.map(Location::file);
        self.add(Kind::Comment, subject, synonyms.to_vec(), "notes", &notes);
    }

    fn binding(&mut self, binding: &Binding) {
        let Some(declaration) = &binding.declaration else {
            let place = binding
                .evidence
                .iter()
                .find_map(|step| step.location.clone());
            let values = binding
                .values
                .iter()
                .map(|v| format!("{}={}", literal(&v.stored), v.name));
            return self.add(Kind::Comment, &binding.id, values, "notes", &place);
        };
        let place = Some(declaration.location.clone());
        self.add(
            Kind::Comment,
            &binding.id,
            binding.description.clone(),
            "code",
            &place,
        );
        for value in &binding.values {
            let name = format!("{}.{}", binding.id, value.name);
            self.labels(&name, &value.labels);
            self.add(
                Kind::Comment,
                &name,
                value.description.clone(),
                "code",
                &place,
            );
        }
        let stored = binding
            .values
            .iter()
            .filter(|v| v.stored != Literal::Text(v.name.clone()))
            .map(|v| &v.stored);
        let declared = binding.declared.iter().flat_map(|member| &member.value);
        self.add(
            Kind::Literal,
            &binding.id,
            texts(stored.chain(declared)),
            "code",
            &place,
        );
    }

    fn descriptions(
        &mut self,
        table: &Table,
        column: Option<&Column>,
        (own, others): (&Option<String>, &Descriptions),
        code: &Option<Location>,
    ) {
        let column = column.map(|column| column.name.as_str());
        let (name, noted) = (
            table.name.with_part(column),
            self.subject.reasoning.noted(&table.name, column),
        );
        let note = noted.and_then(|noted| noted.locations.last().cloned());
        self.add(
            Kind::Comment,
            &name,
            own.clone(),
            "schema",
            &self.definition(table),
        );
        self.add(
            Kind::Comment,
            &name,
            others.from_notes.clone(),
            "notes",
            &note,
        );
        self.add(Kind::Comment, &name, others.from_code.clone(), "code", code);
    }

    fn definition(&self, table: &Table) -> Option<Location> {
        self.subject
            .reasoning
            .origins
            .get(&table.name)?
            .definition
            .clone()
    }

    fn add(
        &mut self,
        kind: Kind,
        subject: &str,
        texts: impl IntoIterator<Item = String>,
        origin: &'static str,
        place: &Option<Location>,
    ) {
        let texts = texts.into_iter().filter(|text| !text.is_empty());
        self.found.extend(texts.map(|text| Disclosed {
            kind,
            subject: subject.to_owned(),
            text,
            origin,
            file: place.as_ref().map(|place| slashed(&place.file)),
            line: place.as_ref().and_then(|place| place.line),
        }));
    }
}

fn origin_of(evidence: &Evidence) -> &'static str {
    match evidence.kind {
        EvidenceKind::Note => "notes",
        _ => "code",
    }
}

fn texts<'a>(values: impl Iterator<Item = &'a Literal>) -> impl Iterator<Item = String> {
    values
        .filter(|value| matches!(value, Literal::Text(_)))
        .map(literal)
}

/// The expressions that have a text in quotes.
fn with_text<'a>(
    expressions: impl IntoIterator<Item = &'a String>,
) -> impl Iterator<Item = String> {
    let has_text = |sql: &&String| Lexer::new(sql).any(|token| token.kind == TokenKind::Text);
    expressions.into_iter().filter(has_text).cloned()
}
