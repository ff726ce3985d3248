//! Takes secrets out of everything that an artifact or a snapshot would copy from the sources.
//!
//! The notes are left alone: they are how a user says what was taken for a secret by mistake.

use std::collections::BTreeSet;

use crate::model::{
    Binding, Column, DeclaredMember, EvidenceKind, Label, Literal, Location, ObjectName, Reasoning,
    Table, UnboundEnum, Warning, WarningId, Withheld, cut_before, holds_secret, names_secret,
};
use crate::tsql::{Lexer, has_secret_literal};

pub fn withhold(
    tables: &mut [Table],
    unbound: &mut [UnboundEnum],
    reasoning: &Reasoning,
    warnings: &mut Vec<Warning>,
) {
    let mut screen = Screen {
        reasoning,
        warnings: BTreeSet::new(),
    };
    tables.iter_mut().for_each(|table| screen.table(table));
    for list in unbound {
        screen.report(
            forget_values(&mut list.members),
            None,
            &format!("a constant of {}", list.id),
        );
    }
    warnings.extend(screen.warnings);
}

struct Screen<'a> {
    reasoning: &'a Reasoning,
    /// An enum is met once for each of its columns.
    warnings: BTreeSet<Warning>,
}

impl Screen<'_> {
    fn table(&mut self, table: &mut Table) {
        self.seeded_rows(table);
        let name = table.name.clone();
        let (place, members) = (self.definition(&name), &self.reasoning.mapped_members);
        let class = || members.iter().find(|member| member.column.table == name);

        let is_cut = cut_before(&mut table.description, holds_secret);
        self.report(is_cut, place.clone(), &format!("the description of {name}"));
        if cut_before(&mut table.meaning.descriptions.from_code, holds_secret) {
            let file = class().map(|member| Location::file(member.location.file.clone()));
            self.report(true, file, &format!("the comment on {name}"));
        }
        let is_cut = table
            .checks
            .extract_if(.., |sql| has_secret_literal(sql, false))
            .count()
            > 0;
        self.report(is_cut, place, &format!("a CHECK of {name}"));
        let filters = table.meaning.filters.iter_mut();
        for filter in filters.filter(|filter| filter.evidence.kind != EvidenceKind::Note) {
            let is_cut = filter
                .sql
                .take_if(|sql| has_secret_literal(sql, names_a_secret(sql)))
                .is_some();
            self.report(
                is_cut,
                filter.evidence.location.clone(),
                &format!("the filter of {name}"),
            );
        }
        let formulas = &mut table.meaning.formulas;
        for formula in formulas.extract_if(.., |formula| has_secret_literal(&formula.sql, false)) {
            self.report(true, formula.evidence.location, &formula.evidence.symbol);
        }
        // `IsApiKey => Type == "apikey"` is most likely harmless, so it is not worth a warning.
        formulas.retain(|formula| {
            let is_for_secret = names_secret(&formula.name) || names_a_secret(&formula.sql);
            !has_secret_literal(&formula.sql, is_for_secret)
        });
        self.labels(&mut table.meaning.labels, &name.to_string());
        for column in &mut table.columns {
            self.column(&name, column);
        }
    }

    fn column(&mut self, table: &ObjectName, column: &mut Column) {
        let (name, is_secret) = (table.column(&column.name), names_secret(&column.name));
        let is_unfit = |sql: &mut String| {
            has_secret_literal(sql, is_secret && column.meaning.show_values != Some(true))
        };
        let cuts = [
            (
                "description",
                cut_before(&mut column.description, holds_secret),
            ),
            ("default", column.default.take_if(is_unfit).is_some()),
            (
                "expression",
                column
                    .computed
                    .take_if(|sql| has_secret_literal(sql, false))
                    .is_some(),
            ),
        ];
        for (part, is_cut) in cuts.into_iter().filter(|(_, is_cut)| *is_cut) {
            self.report(
                is_cut,
                self.definition(table),
                &format!("the {part} of {name}"),
            );
        }
        // Its CHECK has been reported.
        if column.allowed_values.iter().any(Literal::is_secret) {
            column.allowed_values.clear();
        }

        let meaning = &mut column.meaning;
        let was_obsolete = meaning.obsolete.is_some();
        let is_cut = cut_before(&mut meaning.descriptions.from_code, holds_secret)
            | cut_before(&mut meaning.obsolete, holds_secret);
        if was_obsolete {
            meaning.obsolete.get_or_insert_default();
        }
        if is_cut {
            let member = self
                .reasoning
                .mapped_members
                .iter()
                .find(|member| member.column == name);
            self.report(
                true,
                member.map(|m| m.location.clone()),
                &format!("the comment on {name}"),
            );
        }
        if let Some(list) = meaning
            .value_list
            .take_if(|list| list.values.iter().any(|v| v.stored.is_secret()))
        {
            let place = list.evidence.into_iter().find_map(|step| step.location);
            self.report(true, place, &format!("a value of {name}"));
        }
        self.labels(&mut meaning.labels, &name.to_string());
        for binding in meaning.all_bindings_mut() {
            self.binding(binding);
        }
    }

    fn labels(&mut self, labels: &mut Vec<Label>, owner: &str) {
        for label in labels.extract_if(.., |label| holds_secret(&label.text)) {
            self.report(
                true,
                label.evidence.location,
                &format!("a label of {owner}"),
            );
        }
    }

    fn binding(&mut self, binding: &mut Binding) {
        for value in &mut binding.values {
            self.labels(&mut value.labels, &binding.id);
        }
        let Some(declaration) = &binding.declaration else {
            return;
        };
        let (place, id) = (Some(declaration.location.clone()), &binding.id);
        let descriptions = binding
            .values
            .iter_mut()
            .map(|value| &mut value.description);
        for description in descriptions.chain([&mut binding.description]) {
            if cut_before(description, holds_secret) {
                self.report(true, place.clone(), &format!("a comment in {id}"));
            }
        }
        let secrets = binding
            .values
            .extract_if(.., |value| value.stored.is_secret())
            .count();
        binding.complete &= secrets == 0;
        if forget_values(&mut binding.declared) || secrets > 0 {
            self.report(true, place, &format!("a constant of {id}"));
        }
    }

    /// They were never copied. Rows that are only in doubt are the audit's to report.
    fn seeded_rows(&mut self, table: &Table) {
        let (cause, remedy) = match table.labelled(&table.seeded_rows, false) {
            _ if !table.lookup_rows.is_empty() => return,
            Err(Withheld::Secret) => ("one looks like a secret", "if it is one, replace it"),
            Err(Withheld::Personal) => (
                "they look personal",
                "say `show_values = true` or `false` of their label in the notes",
            ),
            _ => return,
        };
        let origin = self.reasoning.origins.get(&table.name);
        self.warnings.insert(Warning {
            id: WarningId::PrivateText,
            location: origin.and_then(|origin| origin.rows.clone().or(origin.definition.clone())),
            message: format!(
                "the seeded rows of {} are left out, since {cause}; {remedy}",
                table.name
            ),
        });
    }

    fn definition(&self, table: &ObjectName) -> Option<Location> {
        self.reasoning.origins.get(table)?.definition.clone()
    }

    fn report(&mut self, is_cut: bool, location: Option<Location>, what: &str) {
        self.warnings.extend(is_cut.then(|| Warning {
            id: WarningId::PrivateText,
            location,
            message: format!(
                "left out {what}, since it looks as if it holds a secret; remove the secret, or \
                 if there is none, put the text in the notes"
            ),
        }));
    }
}

fn forget_values(members: &mut [DeclaredMember]) -> bool {
    let forgotten =
        (members.iter_mut()).filter_map(|member| member.value.take_if(|v| v.is_secret()));
    forgotten.count() > 0
}

/// In `Password = 'open'` the constant is a secret by its column, whatever it looks like.
fn names_a_secret(sql: &str) -> bool {
    Lexer::new(sql).any(|token| token.is_name() && names_secret(&token.value()))
}
