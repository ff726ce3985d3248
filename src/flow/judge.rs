//! Turns each column's sightings into the facts that the verdict table asks for, and its verdict
//! into claims. A copy of another column stands for what that one is bound to, so far.

use std::collections::{BTreeMap, BTreeSet};

use super::evidence::UseKind;
use super::value::ColumnId;
use super::verdict::{Facts, Verdict, verdict};
use crate::model::{
    Binding, BoundValue, Claim, ColumnName, ConditionalBinding, Evidence, EvidenceKind, Literal,
    Outcome, Rank, Reason, RowCondition, Schema, Storage, TypeFamily,
};

/// The evidence about every column that has any.
#[derive(Default)]
pub struct Columns(pub(super) BTreeMap<ColumnId, Column>);

#[derive(Clone)]
pub struct Column {
    pub candidates: Vec<Candidate>,
    pub sightings: Vec<Sighting>,
}

/// A list as this column would store it.
#[derive(Clone)]
pub struct Candidate {
    pub binding: Binding,
    pub is_enum: bool,
    pub is_doubted: bool,
}

/// One write, cast or test.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sighting {
    pub kind: UseKind,
    /// Positions among the candidates, each with any member that is spelled out.
    pub lists: Vec<(usize, Option<String>)>,
    pub literals: Vec<Literal>,
    /// Other columns, but for those that hold the same key.
    pub copies: Vec<ColumnId>,
    pub has_outside: bool,
    pub has_foreign: bool,
    /// What it copies holds the list, and may hold more.
    pub is_partial: bool,
    pub row: Vec<(usize, Literal)>,
}

impl Sighting {
    pub fn new(kind: UseKind) -> Self {
        let (lists, literals, copies, row) = Default::default();
        Self {
            kind,
            lists,
            literals,
            copies,
            has_outside: false,
            has_foreign: false,
            is_partial: false,
            row,
        }
    }

    fn sole_list(&self) -> Option<usize> {
        let first = self.lists.first()?.0;
        self.lists
            .iter()
            .all(|list| list.0 == first)
            .then_some(first)
    }

    /// Its only list, unless something else could explain the sighting. A write that spells out a
    /// member always counts.
    fn vouches_for(&self) -> Option<usize> {
        let is_named = self.lists.iter().any(|list| list.1.is_some());
        let counts = match self.kind {
            UseKind::Write => is_named || !self.has_outside && !self.has_foreign,
            _ => !self.has_foreign && !self.has_outside && self.copies.is_empty(),
        };
        self.sole_list().filter(|_| counts)
    }
}

/// The position of the list among the candidates, where it is added if it is new. Two lists are one
/// if they give the same names to the same literals, or if one only lacks some members of the
/// other. The longer is kept.
pub fn position_of(candidates: &mut Vec<Candidate>, new: Candidate) -> usize {
    let is_behind = |short: &Binding, long: &Binding| {
        let is_in_long = |own: &BoundValue| {
            long.values
                .iter()
                .any(|other| other.name == own.name && other.stored == own.stored)
        };
        (short.storage, &short.list) == (long.storage, &long.list)
            && short.values.len() > 1
            && short.values.iter().all(is_in_long)
    };
    for (at, old) in candidates.iter_mut().enumerate() {
        if old.binding.agrees_with(&new.binding) || is_behind(&new.binding, &old.binding) {
            return at;
        }
        if is_behind(&old.binding, &new.binding) {
            *old = new;
            return at;
        }
    }
    candidates.push(new);
    candidates.len() - 1
}

impl Columns {
    pub fn claims(&self, schema: &Schema) -> Vec<Claim> {
        self.judged(schema)
            .flat_map(|(id, column)| column.claims(id, schema))
            .collect()
    }

    /// For the columns that have no binding.
    pub fn values_when(&self, schema: &Schema) -> Vec<(ColumnId, Vec<ConditionalBinding>)> {
        let open = self
            .judged(schema)
            .filter(|(id, _)| id.of(schema).1.meaning.binding.is_none());
        open.filter_map(|(id, column)| Some((id, column.by_row(id, schema)?)))
            .collect()
    }

    /// Each column that is filled from one other and from nothing else, with that one.
    pub fn plain_copies(&self) -> impl Iterator<Item = (ColumnId, ColumnId)> {
        self.0.iter().filter_map(|(&id, column)| {
            let mut writes = column.writes();
            let is_plain = |write: &Sighting| {
                write.lists.is_empty()
                    && write.literals.is_empty()
                    && !write.has_outside
                    && !write.has_foreign
            };
            let sources: BTreeSet<_> = column.writes().flat_map(|write| &write.copies).collect();
            Some((id, **sources.first()?)).filter(|_| sources.len() == 1 && writes.all(is_plain))
        })
    }

    /// The columns that are written to this one.
    pub fn sources(&self, column: ColumnId) -> impl Iterator<Item = ColumnId> {
        self.0
            .get(&column)
            .into_iter()
            .flat_map(Column::writes)
            .flat_map(|write| write.copies.clone())
    }

    fn judged<'a>(&'a self, schema: &'a Schema) -> impl Iterator<Item = (ColumnId, Column)> {
        let is_bound = |source: ColumnId| source.of(schema).1.meaning.binding.is_some();
        let with_lists = self.0.iter().filter(move |(id, column)| {
            !column.candidates.is_empty() || self.sources(**id).any(is_bound)
        });
        with_lists.map(|(&id, column)| (id, self.with_copies_resolved(id, column.clone(), schema)))
    }

    fn with_copies_resolved(&self, id: ColumnId, mut column: Column, schema: &Schema) -> Column {
        for write in column
            .sightings
            .iter_mut()
            .filter(|sighting| sighting.kind == UseKind::Write)
        {
            for source in std::mem::take(&mut write.copies) {
                let (table, own) = source.of(schema);
                let Some(binding) = own
                    .meaning
                    .binding
                    .as_ref()
                    .and_then(|binding| copied(binding, source.name(schema), id, schema))
                else {
                    let has_meaning = |other: &Column| {
                        other.candidates.len() > 1 || other.writes().any(|write| write.has_foreign)
                    };
                    let is_foreign = own.identity
                        || table.is_record_key(own, schema)
                        || self.0.get(&source).is_some_and(has_meaning);
                    *(if is_foreign {
                        &mut write.has_foreign
                    } else {
                        &mut write.has_outside
                    }) = true;
                    continue;
                };
                write.is_partial |= !binding.complete;
                let candidate = Candidate {
                    binding: Binding {
                        complete: true,
                        ..binding
                    },
                    is_enum: true,
                    is_doubted: false,
                };
                write
                    .lists
                    .push((position_of(&mut column.candidates, candidate), None));
            }
        }
        column
    }
}

/// Another column's binding, as this one would store it.
fn copied(binding: &Binding, from: ColumnName, to: ColumnId, schema: &Schema) -> Option<Binding> {
    let (mut binding, column) = (binding.clone(), to.of(schema).1);
    for value in binding.values.iter_mut().filter(|_| binding.list.is_none()) {
        value.stored = column
            .stored(value.stored.clone())
            .filter(|stored| column.can_hold(stored))?;
    }
    // A column that is copied back and forth would otherwise be its own proof.
    let (own, symbol) = (to.name(schema).to_string(), from.to_string());
    if let Some(at) = binding
        .evidence
        .iter()
        .position(|step| step.symbol == own || step.symbol == symbol)
    {
        binding.evidence.truncate(at);
    }
    binding.evidence.push(Evidence {
        kind: EvidenceKind::Copy,
        symbol,
        location: None,
    });
    Some(binding).filter(|_| column.family() != Some(TypeFamily::Other))
}

impl Column {
    fn writes(&self) -> impl Iterator<Item = &Sighting> {
        self.sightings
            .iter()
            .filter(|sighting| sighting.kind == UseKind::Write)
    }

    fn claims(&self, id: ColumnId, schema: &Schema) -> Vec<Claim> {
        let vouched: BTreeSet<_> = self
            .sightings
            .iter()
            .filter_map(Sighting::vouches_for)
            .collect();
        let lists =
            (0..self.candidates.len()).filter(|list| vouched.is_empty() || vouched.contains(list));
        let claims = lists.map(|list| {
            let facts = Facts {
                lists: vouched.len(),
                ..self.facts(list, self.sightings.iter(), id, schema)
            };
            let (verdict, mut reason) = verdict(&facts);
            let mut binding = self.candidates[list].binding.clone();
            binding.complete &= verdict == Verdict::Complete;
            let names_only_some = verdict == Verdict::Partial
                && !facts.is_enum
                && !facts.is_written()
                && facts.has_other_write;
            if names_only_some {
                reason = Reason::SomeConstants;
            }
            let outcome = match verdict {
                Verdict::Conflict => Outcome::Conflicting,
                _ if verdict == Verdict::None || names_only_some => {
                    Outcome::Rejected(reason.to_string())
                }
                _ => Outcome::Accepted,
            };
            Claim {
                column: id.name(schema),
                binding,
                rank: Rank::Flow,
                outcome,
                reason: Some(reason),
            }
        });
        claims.collect()
    }

    fn facts<'s>(
        &self,
        list: usize,
        sightings: impl Iterator<Item = &'s Sighting>,
        id: ColumnId,
        schema: &Schema,
    ) -> Facts {
        let (
            Candidate {
                binding,
                is_enum,
                is_doubted,
            },
            (table, column),
        ) = (&self.candidates[list], id.of(schema));
        let key = table.key_from(&column.name).and_then(|key| {
            Some((
                schema.table(&key.referenced_table)?,
                key.referenced_columns.first()?,
            ))
        });
        let greatest = binding.values.iter().map(|value| &value.stored).max();
        let mut facts = Facts {
            is_enum: *is_enum,
            is_doubted: *is_doubted,
            has_positive_member: greatest.is_none()
                || !binding.values.iter().all(|value| value.stored.is_marker()),
            is_number: matches!(column.family(), Some(TypeFamily::Number | TypeFamily::Bit)),
            is_identity: column.identity,
            is_numbered: column.identity
                || key
                    .is_some_and(|(table, key)| table.column(key).is_some_and(|key| key.identity)),
            is_record_key: table.is_record_key(column, schema),
            refers_to_lookup: key.is_some_and(|(table, _)| !table.holds_records())
                || table.is_sole_key(&column.name) && !table.holds_records(),
            ..Facts::default()
        };
        let (mut named, mut bare, mut strays) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for sighting in sightings {
            let own_strays: Vec<_> = sighting
                .literals
                .iter()
                .filter(|literal| is_stray(literal, binding))
                .collect();
            let counts = sighting.vouches_for() == Some(list);
            named.extend(
                sighting
                    .lists
                    .iter()
                    .filter(|_| counts)
                    .filter_map(|list| list.1.as_ref()),
            );
            if !sighting.has_foreign && sighting.copies.is_empty() {
                let members = binding.values.iter().filter(|value| {
                    sighting
                        .literals
                        .iter()
                        .any(|literal| literal.is_same(&value.stored))
                });
                bare.extend(members.map(|value| &value.name));
                strays.extend(own_strays.iter().copied());
            }
            match sighting.kind {
                UseKind::Cast(None) if sighting.row.is_empty() => facts.is_cast |= counts,
                UseKind::Mask => facts.is_cast |= counts && binding.flags,
                UseKind::Cast(bound) => {
                    facts.is_weakly_cast |= counts;
                    let is_beyond = bound.zip(greatest).is_some_and(|(bound, greatest)| {
                        Literal::Number(i128::from(bound) - 1) > *greatest
                    });
                    facts.expects_others |= counts && is_beyond && !binding.flags;
                }
                UseKind::Test => {
                    facts.is_tested |= counts;
                    facts.expects_others |= !own_strays.is_empty()
                        && !sighting.has_foreign
                        && sighting.copies.is_empty();
                }
                UseKind::Write => {
                    let has_list = sighting.sole_list() == Some(list);
                    let has_foreign =
                        sighting.has_foreign || !has_list && !sighting.lists.is_empty();
                    let has_more = has_foreign || sighting.has_outside || !own_strays.is_empty();
                    facts.has_foreign_write |= has_foreign;
                    facts.has_mixed_write |= has_list && has_more;
                    facts.has_other_write |= !has_list && has_more;
                    facts.has_partial_copy |= has_list && !has_more && sighting.is_partial;
                    facts.has_pure_write |= has_list && !has_more && !sighting.is_partial;
                    facts.has_stray_write |= !own_strays.is_empty();
                }
            }
        }
        Facts {
            named: named.len(),
            members_seen: named.union(&bare).count(),
            strays: strays.len(),
            ..facts
        }
    }

    /// For a column whose list depends on another column: `Status` is an `OrderStatus` where `Kind
    /// = 1`, and a `QuoteStatus` where `Kind = 2`. That other column must be known at every write
    /// and cast.
    fn by_row(&self, id: ColumnId, schema: &Schema) -> Option<Vec<ConditionalBinding>> {
        let is_placed = |sighting: &&Sighting| match sighting.kind {
            UseKind::Write => {
                !sighting.lists.is_empty() || sighting.has_foreign || sighting.has_outside
            }
            UseKind::Cast(_) => !sighting.lists.is_empty(),
            _ => false,
        };
        let placed: Vec<_> = self.sightings.iter().filter(is_placed).collect();
        placed.first()?.row.iter().find_map(|&(other, _)| {
            let constant = |sighting: &'_ Sighting| {
                sighting
                    .row
                    .iter()
                    .find(|entry| entry.0 == other)
                    .map(|entry| entry.1.clone())
            };
            let constants: BTreeSet<_> = placed
                .iter()
                .map(|sighting| constant(sighting))
                .collect::<Option<_>>()?;
            let mut found = Vec::new();
            for equals in constants.iter().filter(|_| constants.len() > 1) {
                let own = self
                    .sightings
                    .iter()
                    .filter(|sighting| constant(sighting).as_ref() == Some(equals));
                let own: Vec<_> = own
                    .map(|sighting| Sighting {
                        row: Vec::new(),
                        ..sighting.clone()
                    })
                    .collect();
                let lists: BTreeSet<_> = own.iter().filter_map(Sighting::vouches_for).collect();
                let Some(&list) = lists.first() else { continue };
                let complete = match verdict(&Facts {
                    lists: lists.len(),
                    ..self.facts(list, own.iter(), id, schema)
                })
                .0
                {
                    Verdict::Conflict => return None,
                    Verdict::None => continue,
                    verdict => verdict == Verdict::Complete,
                };
                let (binding, column) = (
                    &self.candidates[list].binding,
                    schema.tables[id.table].columns[other].name.clone(),
                );
                let binding = Binding {
                    complete: binding.complete && complete,
                    ..binding.clone()
                };
                found.push(ConditionalBinding {
                    when: RowCondition {
                        column,
                        equals: equals.clone(),
                    },
                    binding,
                });
            }
            Some(found).filter(|found| !found.is_empty())
        })
    }
}

/// Whether the literal is no member's value. With flags, lists or an unknown form, that cannot be
/// told.
fn is_stray(literal: &Literal, binding: &Binding) -> bool {
    let is_combined =
        binding.list.is_some() || binding.flags || binding.storage == Storage::Unknown;
    !is_combined
        && !binding
            .values
            .iter()
            .any(|value| value.stored.is_same(literal))
}
