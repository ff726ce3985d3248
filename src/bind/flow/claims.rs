//! Turns the trails that reach columns into claims, with each trail as the evidence.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::context::Context;
use super::graph::{Code, Facts, Form, Link, Node, Place, Sighting};
use super::trails::{Adjacency, Step, Trails};
use crate::bind::form;
use crate::csharp::{CodeListKind, StoredForm};
use crate::model::{
    Binding, Claim, Column, Evidence, EvidenceKind, Literal, Outcome, Rank, Storage, TypeFamily,
};

const ONLY_SOME_ROWS: &str = "the server numbers this key's rows, and the code names only some";
pub const ONLY_SOME_VALUES: &str =
    "the column also takes values that are not among these constants";

pub struct Claims<'a> {
    context: &'a Context<'a>,
    trails: &'a Trails<'a>,
    edges: &'a Adjacency<'a>,
    other_writes: FxHashMap<Node, Vec<&'a Option<Literal>>>,
}

impl<'a> Claims<'a> {
    pub fn new(
        context: &'a Context<'a>,
        facts: &'a Facts,
        edges: &'a Adjacency<'a>,
        trails: &'a Trails<'a>,
    ) -> Self {
        let mut other_writes: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (node, literal) in &facts.other_writes {
            other_writes.entry(*node).or_default().push(literal);
        }
        Self {
            context,
            trails,
            edges,
            other_writes,
        }
    }

    pub fn all(&self) -> Vec<Claim> {
        let nodes = self.trails.steps.iter().map(|step| step.node);
        let columns: BTreeSet<_> = nodes
            .filter(|node| matches!(node, Node::Column(..)))
            .collect();
        columns
            .into_iter()
            .flat_map(|node| self.of_column(node))
            .collect()
    }

    fn of_column(&self, node: Node) -> Vec<Claim> {
        let mut steps: Vec<_> = self.trails.at(node).collect();
        // Among equally short trails, symbols decide, so that moving code changes no evidence.
        steps.sort_by_cached_key(|step| {
            let is_bare = step.origin.sighting != Sighting::TestedInRange;
            (
                !is_bare,
                self.trails.way_to(step).count(),
                self.context.index.symbol(step.origin.place.member),
            )
        });
        let is_sure = |code: &Code| !matches!(code.form, Form::Parsed | Form::Unknown);
        let mut claims: Vec<Claim> = Vec::new();
        for step in &steps {
            let code = step.code();
            let is_superseded = !is_sure(code)
                && steps
                    .iter()
                    .any(|s| s.code().list == code.list && is_sure(s.code()));
            let claim = self.claim(step).filter(|_| !is_superseded);
            let same = |a: &Binding, b: &Binding| {
                (&a.id, &a.list, &a.values) == (&b.id, &b.list, &b.values)
            };
            claims.extend(
                claim.filter(|new| !claims.iter().any(|old| same(&old.binding, &new.binding))),
            );
        }
        claims
    }

    fn claim(&self, step: &Step<'a>) -> Option<Claim> {
        let (name, column) = self.context.column(step.node)?;
        let code = step.code();
        let list = self.context.code_list(code.list)?;
        let form = stored_form(code, column);
        let several = code
            .several
            .clone()
            .filter(|_| column.family() == Some(TypeFamily::Text));
        let evidence = self.evidence(step, list.kind);
        let mut binding =
            form::binding(self.context.index, &list, &form, several, column, evidence)?;
        // Values that cannot be in this column show a wrong trail, not an unknown form.
        if binding.storage == Storage::Unknown && form != StoredForm::Unknown
            || !fits_length(&binding, column)
        {
            return None;
        }
        let is_bare = step.previous.is_none() && step.origin.sighting == Sighting::Tested;
        let mut outcome = Outcome::Accepted;
        if column.identity && !is_bare {
            outcome = Outcome::Rejected(ONLY_SOME_ROWS.to_owned());
        }
        if column.identity
            || step.origin.sighting == Sighting::TestedInRange && self.is_key(step.node)
        {
            binding.complete = false;
        }
        if list.kind == CodeListKind::Constants {
            let is_written = self
                .trails
                .at(step.node)
                .any(|s| s.origin.sighting == Sighting::Written);
            let is_open = self.takes_other_values(step.node, code, &binding);
            binding.complete &= is_written && !is_open;
            if is_open && self.takes_other_literals(step.node, &binding) {
                outcome = Outcome::Rejected(ONLY_SOME_VALUES.to_owned());
            }
        }
        Some(Claim {
            column: name,
            binding,
            rank: Rank::Flow,
            outcome,
        })
    }

    fn is_key(&self, node: Node) -> bool {
        matches!(node, Node::Column(table, column) if {
            let table = &self.context.schema.tables[table];
            table.primary_key == [table.columns[column].name.as_str()]
        })
    }

    /// Whether anything is written to the column that is not known to be one of the constants.
    fn takes_other_values(&self, node: Node, code: &Code, binding: &Binding) -> bool {
        let brings_code = |source| {
            let mut steps = self.trails.at(source);
            steps
                .any(|step| step.code() == code && self.trails.way_to(step).all(|s| s.node != node))
        };
        let mut writes = self.other_writes.get(&node).into_iter().flatten();
        writes.any(|literal| !literal.as_ref().is_some_and(|l| is_listed(l, binding)))
            || self
                .edges
                .incoming(node)
                .iter()
                .any(|edge| !brings_code(edge.from))
    }

    fn takes_other_literals(&self, node: Node, binding: &Binding) -> bool {
        let writes = self.other_writes.get(&node).into_iter().flatten();
        let literals: Vec<_> = writes.filter_map(|literal| literal.as_ref()).collect();
        let strangers = literals.iter().filter(|l| !is_listed(l, binding)).count();
        strangers * 2 > literals.len()
    }

    /// From the enum to the column.
    fn evidence(&self, last: &Step<'a>, kind: CodeListKind) -> Vec<Evidence> {
        let index = self.context.index;
        let at = |kind, place: Place| Evidence {
            kind,
            symbol: index.symbol(place.member),
            location: Some(index.location_at(index[place.member].site.scope, place.line)),
        };
        let edges = self
            .trails
            .way_to(last)
            .filter_map(|step| Some(step.previous?.1));
        let mut evidence: Vec<_> = edges
            .map(|edge| {
                at(
                    if edge.link == Link::Sql {
                        EvidenceKind::Sql
                    } else {
                        EvidenceKind::Copy
                    },
                    edge.place,
                )
            })
            .collect();
        let sighted = if kind == CodeListKind::Enum {
            EvidenceKind::Usage
        } else {
            EvidenceKind::Constants
        };
        evidence.push(at(sighted, last.origin.place));
        evidence.reverse();
        evidence.dedup_by(|next, before| {
            next.location == before.location && next.kind == EvidenceKind::Copy
        });
        let is_by_sql = evidence.last().is_some_and(|e| e.kind == EvidenceKind::Sql);
        let mapped = self.context.mapped_members(last.node).first();
        evidence.extend(mapped.filter(|_| !is_by_sql).map(|&member| Evidence {
            kind: EvidenceKind::Mapping,
            symbol: index.symbol(member),
            location: Some(index.location(index[member].site)),
        }));
        evidence
    }
}

fn stored_form(code: &Code, column: &Column) -> StoredForm {
    let is_numeric = matches!(column.family(), Some(TypeFamily::Number | TypeFamily::Bit));
    match &code.form {
        Form::Converted(literals) => StoredForm::Converted(literals.to_vec()),
        Form::Value => StoredForm::Value,
        Form::Parsed | Form::Unknown if is_numeric => StoredForm::Value,
        Form::Name | Form::Parsed => StoredForm::Name,
        Form::Unknown => StoredForm::Unknown,
    }
}

fn is_listed(literal: &Literal, binding: &Binding) -> bool {
    binding.values.iter().any(|value| value.stored == *literal)
}

/// Whether most of the texts are short enough for the column.
fn fits_length(binding: &Binding, column: &Column) -> bool {
    let length = column
        .sql_type
        .as_deref()
        .and_then(|t| t.split(['(', ')']).nth(1)?.parse().ok());
    let too_long = |stored: &Literal| matches!((stored, length), (Literal::Text(text), Some(length)) if text.chars().count() > length);
    binding
        .values
        .iter()
        .filter(|value| too_long(&value.stored))
        .count()
        * 2
        <= binding.values.len()
}
