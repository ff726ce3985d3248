//! Conditions that a library adds to every query on some classes.

use super::host::guards::always_runs;
use super::sites::Site;
use crate::csharp::{Expr, ExprKind, Index, Type, walk};
use crate::orm::{Condition, Entity, QueryFilter};

pub struct Filter<'i> {
    pub site: Site<'i>,
    /// The class or interface that the lambda is written for.
    pub subject: &'i Type,
    pub lambda: &'i Expr,
    /// False when the library itself decides for each query.
    pub always: bool,
}

impl<'i> Filter<'i> {
    pub fn on(&self, index: &Index) -> QueryFilter<'i> {
        let is_lambda = matches!(self.lambda.kind, ExprKind::Lambda(..));
        QueryFilter {
            condition: match is_lambda {
                true => Condition::Lambda(self.lambda),
                false => Condition::Unknown,
            },
            certain: self.always && always_runs(&self.site),
            location: self.site.location(index),
        }
    }

    /// Whether the class is the subject, or implements or extends it.
    pub fn covers(&self, index: &Index, entity: &Entity) -> bool {
        index.is_assignable(self.subject, &index[entity.class].own_type()) == Some(true)
    }

    /// Whether the entity has every property that the lambda reads.
    pub fn fits(&self, entity: &Entity) -> bool {
        let ExprKind::Lambda(parameters, statements) = &self.lambda.kind else {
            return false;
        };
        let mut names = Vec::new();
        walk(statements, &mut |expr| {
            if let ExprKind::Member { target, name, .. } = &expr.kind
                && let Some(ExprKind::Local(local)) = target.as_deref().map(|own| &own.kind)
                && parameters.contains(local)
            {
                names.push(name);
            }
        });
        !names.is_empty() && names.iter().all(|name| entity.property(name).is_some())
    }
}
