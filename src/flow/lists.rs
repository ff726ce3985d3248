//! Works out which lists meet each column, and in what form, so that its uses can be judged.

use std::collections::{BTreeMap, BTreeSet};

use super::Binder;
use super::evidence::{Gathered, Use, UseKind};
use super::judge::{self, Candidate, Columns, Sighting};
use super::value::{Atom, Code, ColumnId, Form, is_blank};
use crate::csharp::{CodeList, CodeListKind, CodeMember, StoredForm, TypeId};
use crate::model::{Binding, EvidenceKind, Literal, Storage, TypeFamily};

pub fn columns(gathered: &Gathered, binder: Binder) -> Columns {
    let all = gathered.uses.iter().map(|(&column, uses)| {
        let mut lists = Lists {
            gathered,
            binder,
            column,
            uses,
            candidates: Vec::new(),
            found: BTreeMap::new(),
        };
        let mut sightings: Vec<_> = uses.iter().map(|used| lists.sighting(used)).collect();
        sightings.sort();
        sightings.dedup();
        sightings.shrink_to_fit();
        lists.add_evidence();
        (
            column,
            judge::Column {
                candidates: lists.candidates,
                sightings,
            },
        )
    });
    Columns(all.collect())
}

struct Lists<'a> {
    gathered: &'a Gathered<'a>,
    binder: Binder<'a>,
    column: ColumnId,
    uses: &'a [Use<'a>],
    candidates: Vec<Candidate>,
    /// The candidate for each list and form that has been met. `None` if this column cannot hold
    /// it.
    found: BTreeMap<Code, Option<usize>>,
}

impl Lists<'_> {
    fn sighting(&mut self, used: &Use) -> Sighting {
        let context = self.gathered.context;
        let mut sighting = Sighting {
            row: used.row.clone(),
            ..Sighting::new(used.kind)
        };
        let own_key = context.key_of(self.column);
        for atom in &used.atoms {
            let code = context.as_code(atom);
            match (atom, code.as_ref().and_then(|code| self.candidate(code))) {
                (_, Some(list)) => sighting.lists.push((
                    list,
                    code.and_then(|code| code.named)
                        .map(|id| context.index[id].name.to_string()),
                )),
                (Atom::Literal(literal, _), _) if is_blank(literal) => {}
                (Atom::Literal(literal, _), _) => sighting.literals.push(
                    context
                        .column(self.column)
                        .stored(Literal::clone(literal))
                        .unwrap_or(Literal::clone(literal)),
                ),
                (Atom::Column(columns), _) => sighting.copies.extend(
                    columns
                        .iter()
                        .filter(|&&other| context.key_of(other) != own_key),
                ),
                (Atom::Outside | Atom::Unseen(_), _) => sighting.has_outside = true,
                _ => sighting.has_foreign = true,
            }
        }
        sighting
    }

    fn codes(&self) -> impl Iterator<Item = (UseKind, Code)> {
        let codes = |used: &'_ Use| -> Vec<_> {
            used.atoms
                .iter()
                .filter_map(|atom| Some((used.kind, self.gathered.context.as_code(atom)?)))
                .collect()
        };
        self.uses.iter().flat_map(codes)
    }

    fn candidate(&mut self, code: &Code) -> Option<usize> {
        let key = Code {
            named: None,
            ..code.clone()
        };
        if !self.found.contains_key(&key) {
            let found = self
                .new_candidate(&key)
                .map(|new| judge::position_of(&mut self.candidates, new));
            self.found.insert(key.clone(), found);
        }
        let name = code.named.map(|id| &self.gathered.context.index[id].name);
        let is_listed = |binding: &Binding| {
            name.is_none_or(|name| {
                code.form != Form::Value
                    || binding
                        .values
                        .iter()
                        .any(|value| value.name.eq_ignore_ascii_case(name))
            })
        };
        self.found[&key].filter(|&at| is_listed(&self.candidates[at].binding))
    }

    fn new_candidate(&self, code: &Code) -> Option<Candidate> {
        let context = self.gathered.context;
        let column = context.column(self.column);
        let declared = context.code_list(code.list);
        let list = declared
            .as_deref()
            .cloned()
            .or_else(|| self.constants_in_use(code.list))?;
        let is_numeric = matches!(column.family(), Some(TypeFamily::Number | TypeFamily::Bit));
        let mut surer = self
            .codes()
            .map(|other| other.1)
            .filter(|other| other.list == code.list && other.form < code.form);
        let form = match &code.form {
            Form::Parsed | Form::Unknown if !is_numeric && let Some(surer) = surer.next() => {
                return self.new_candidate(&surer);
            }
            Form::Parsed | Form::Unknown if is_numeric => StoredForm::Value,
            Form::Whole | Form::Value => StoredForm::Value,
            Form::Name | Form::Parsed => StoredForm::Name,
            Form::Converted(literals)
                if list.kind == CodeListKind::Enum && self.is_amount(code, literals) =>
            {
                return None;
            }
            Form::Converted(literals) => StoredForm::Converted(literals.to_vec()),
            Form::Unknown => StoredForm::Unknown,
        };
        let several = code
            .several
            .clone()
            .filter(|_| column.family() == Some(TypeFamily::Text));
        let mut binding = (self.binder)(&list, &form, several, self.column)?;
        // Values that cannot be in this column show a wrong trail, not an unknown form.
        let misfits = binding
            .values
            .iter()
            .filter(|value| !column.can_hold(&value.stored))
            .count();
        if binding.storage == Storage::Unknown && form != StoredForm::Unknown
            || binding.list.is_none() && misfits * 2 > binding.values.len()
        {
            return None;
        }
        binding.flags |= self
            .codes()
            .any(|(kind, other)| kind == UseKind::Mask && other.list == code.list)
            && are_bits(&binding);
        Some(Candidate {
            binding,
            is_enum: list.kind != CodeListKind::Constants,
            is_doubted: declared.is_none(),
        })
    }

    /// Makes a list of the constants that meet the column, for a class that does not look like one,
    /// such as a `Settings` with `Open = 1`, `Closed = 2` and `PageSize = 50`. They must have one
    /// type, and the column must meet no real list.
    fn constants_in_use(&self, class: TypeId) -> Option<CodeList> {
        let context = self.gathered.context;
        let named: BTreeSet<_> = self
            .codes()
            .filter(|(_, code)| code.list == class)
            .filter_map(|(_, code)| code.named)
            .collect();
        let members: Vec<_> = named
            .into_iter()
            .map(|id| CodeMember {
                id,
                value: context.index.member_constant(id),
            })
            .collect();
        let has_rival = self
            .codes()
            .any(|(_, code)| context.code_list(code.list).is_some());
        let differ = members
            .iter()
            .any(|member| member.value != members[0].value);
        let ty = |member: &CodeMember| &context.index[member.id].ty;
        let are_alike = members.iter().all(|member| ty(member) == ty(&members[0]));
        (differ && are_alike && !has_rival).then_some(CodeList {
            ty: class,
            kind: CodeListKind::Constants,
            flags: false,
            members,
        })
    }

    /// Whether the numbers are amounts that depend on an enum, as in `plan switch { Free => 5, Pro
    /// => 50 }`. They are taken for codes only if the column is also tested for them, or cast.
    fn is_amount(&self, code: &Code, literals: &[Option<Literal>]) -> bool {
        let is_one = |atom: &Atom| match atom {
            Atom::Code(other) => other.form == code.form,
            Atom::Literal(literal, _) => {
                !is_blank(literal) && literals.iter().flatten().any(|own| own == &**literal)
            }
            _ => false,
        };
        let mut reads = self.uses.iter().filter(|used| used.kind != UseKind::Write);
        literals
            .iter()
            .flatten()
            .all(|literal| matches!(literal, Literal::Number(_)))
            && !reads.any(|used| used.atoms.iter().any(is_one))
    }

    /// Each list's evidence is its strongest use.
    fn add_evidence(&mut self) {
        let context = self.gathered.context;
        let mut uses: Vec<_> = self.uses.iter().collect();
        uses.sort_by_key(|used| (used.kind, used.atoms.len()));
        for (used, code) in uses.into_iter().flat_map(|used| {
            used.atoms
                .iter()
                .filter_map(move |atom| Some((used, context.as_code(atom)?)))
        }) {
            let Some(at) = self.candidate(&code) else {
                continue;
            };
            let candidate = &mut self.candidates[at];
            if candidate.binding.evidence.is_empty() {
                let kind = if context.is_list_of(code.list, CodeListKind::Enum) {
                    EvidenceKind::Usage
                } else {
                    EvidenceKind::Constants
                };
                candidate.binding.evidence =
                    self.gathered.trail(self.column, used, code.list, kind);
            }
        }
    }
}

/// Whether each member is a bit, or a sum of those that are.
fn are_bits(binding: &Binding) -> bool {
    let numbers = binding
        .values
        .iter()
        .filter_map(|value| match value.stored {
            Literal::Number(number) => Some(number),
            Literal::Text(_) => None,
        });
    let bits = numbers
        .clone()
        .filter(|number| number.count_ones() == 1)
        .fold(0, |all, bit| all | bit);
    bits.count_ones() > 1
        && numbers
            .filter(|&number| number > 0)
            .all(|number| number & !bits == 0)
}
