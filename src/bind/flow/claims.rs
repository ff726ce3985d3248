//! Turns the trails that reach columns into claims, with each trail as the evidence.

use std::collections::BTreeSet;

use super::context::Context;
use super::doubts::Doubts;
use super::graph::{Code, Form, Link, Node, Place};
use super::trails::{Step, Trails};
use crate::bind::form;
use crate::csharp::{CodeListKind, StoredForm};
use crate::model::{
    Binding, Claim, Column, Evidence, EvidenceKind, Outcome, Rank, Storage, TypeFamily,
};

pub struct Claims<'a> {
    pub context: &'a Context<'a>,
    pub trails: &'a Trails<'a>,
    pub doubts: Doubts<'a>,
}

impl<'a> Claims<'a> {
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

    /// The best claim for each binding that the column's trails give.
    fn of_column(&self, node: Node) -> Vec<Claim> {
        let steps: Vec<_> = self.trails.at(node).collect();
        let is_sure = |code: &Code| !matches!(code.form, Form::Parsed | Form::Unknown);
        let is_superseded = |code: &Code| {
            !is_sure(code)
                && (steps.iter()).any(|s| s.code().list == code.list && is_sure(s.code()))
        };
        let standing = steps.iter().filter(|step| !is_superseded(step.code()));
        let mut found: Vec<_> = standing
            .filter_map(|step| Some((*step, self.claim(step)?)))
            .collect();
        // Enums that are each the other's "other values" are a conflict, and not two doubts.
        let is_close = |step: &Step<'a>| {
            (self.trails.way_to(step).skip(1))
                .all(|s| matches!(s.node, Node::Parameter(..) | Node::Site(..)))
        };
        let close: BTreeSet<_> = (found.iter().filter(|(step, _)| is_close(step)))
            .map(|(step, _)| step.code().list)
            .collect();
        for (_, claim) in found
            .iter_mut()
            .filter(|(step, _)| close.len() > 1 && is_close(step))
        {
            claim.outcome = Outcome::Accepted;
        }
        let mut all: Vec<_> = found.into_iter().map(|(_, claim)| claim).collect();
        // Among equally short trails, symbols decide, so that moving code changes no evidence.
        all.sort_by_cached_key(
            |Claim {
                 outcome, binding, ..
             }| {
                let symbol = binding.evidence[0].symbol.clone();
                (
                    *outcome != Outcome::Accepted,
                    !binding.complete,
                    binding.evidence.len(),
                    symbol,
                )
            },
        );
        let same =
            |a: &Binding, b: &Binding| (&a.id, &a.list, &a.values) == (&b.id, &b.list, &b.values);
        let mut claims: Vec<Claim> = Vec::new();
        for claim in all {
            if !claims.iter().any(|old| same(&old.binding, &claim.binding)) {
                claims.push(claim);
            }
        }
        claims
    }

    fn claim(&self, step: &Step<'a>) -> Option<Claim> {
        let (name, column) = self.context.column(step.node)?;
        let code = step.code();
        let list = self.context.code_list(code.list)?;
        let form = stored_form(code, column);
        let several = (code.several.clone()).filter(|_| column.family() == Some(TypeFamily::Text));
        let evidence = self.evidence(step, list.kind);
        let mut binding =
            form::binding(self.context.index, &list, &form, several, column, evidence)?;
        // Values that cannot be in this column show a wrong trail, not an unknown form.
        if binding.storage == Storage::Unknown && form != StoredForm::Unknown
            || !mostly_fits(&binding, column)
        {
            return None;
        }
        binding.complete &= self.doubts.lists_all_values(step, &binding);
        let objection = self.doubts.objection(step, &binding);
        Some(Claim {
            column: name,
            binding,
            rank: Rank::Flow,
            reason: None,
            outcome: objection.map_or(Outcome::Accepted, |why| Outcome::Rejected(why.to_owned())),
        })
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

fn mostly_fits(binding: &Binding, column: &Column) -> bool {
    let misfits = binding
        .values
        .iter()
        .filter(|v| !column.can_hold(&v.stored));
    binding.list.is_some() || misfits.count() * 2 <= binding.values.len()
}
