//! Finds the places where a library is set up, and tells which classes each can affect.

use std::collections::BTreeMap;

use crate::csharp::{
    Body, Call, CallSite, Expr, ExprKind, Index, Initializer, Member, Scope, TypeId, walk,
};
use crate::model::Location;

/// An expression, with what it stands in.
#[derive(Clone, Copy)]
pub struct Site<'i> {
    pub member: &'i Member,
    pub body: &'i Body,
    pub expr: &'i Expr,
}

impl<'i> Site<'i> {
    pub fn location(&self, index: &Index) -> Location {
        index.location_at(self.body.scope, self.expr.line)
    }

    pub fn with(self, expr: &'i Expr) -> Self {
        Self { expr, ..self }
    }
}

/// Every expression in the members that have this word.
pub fn visit<'i>(index: &'i Index, word: &str, mut visit: impl FnMut(Site<'i>)) {
    for member in index.mentioning(word).into_iter().map(|id| &index[id]) {
        for body in member.code.iter().map(|code| index.body(code)) {
            walk(&body.statements, &mut |expr| {
                visit(Site { member, body, expr })
            });
        }
    }
}

pub fn calls<'i>(index: &'i Index, name: &str) -> Vec<(Site<'i>, &'i Call)> {
    let located = |CallSite {
                       member,
                       body,
                       expr,
                       call,
                   }| (Site { member, body, expr }, call);
    index.calls_named(name).into_iter().map(located).collect()
}

/// The first argument of each call of a package's method.
pub fn first_arguments<'i>(index: &'i Index, name: &str) -> Vec<Site<'i>> {
    let calls = calls(index, name).into_iter();
    let own = calls.filter(|(_, call)| call.method.is_none());
    Vec::from_iter(own.filter_map(|(site, call)| Some(site.with(call.argument(0)?))))
}

/// The values that a package's property or event of this name is given.
pub fn assignments<'i>(index: &'i Index, name: &str) -> Vec<Site<'i>> {
    let mut found = Vec::new();
    visit(index, name, |site| match &site.expr.kind {
        ExprKind::Assign(_, place, value)
            if place.member_name() == Some(name) && place.member().is_none() =>
        {
            found.push(site.with(value));
        }
        ExprKind::New(new) => {
            found.extend(new.initializers.iter().filter_map(|own| match own {
                Initializer::Member {
                    name: given,
                    member: None,
                    value,
                } if given == name => Some(site.with(value)),
                _ => None,
            }));
        }
        _ => {}
    });
    found
}

/// Whether a call's receiver has one of these as its own name or its type's.
pub fn is_called_on(call: &Call, names: &[&str]) -> bool {
    call.target.as_ref().is_some_and(|target| {
        let own = [target.member_name(), target.ty.external_name()];
        own.iter().flatten().any(|name| names.contains(name))
    })
}

/// The first of these choices of an engine, when each is a constant and none is SQL Server.
pub fn other_engine(index: &Index, choices: &[Site]) -> Option<(String, Location)> {
    let other = |site: &Site| match &site.expr.without_casts().kind {
        ExprKind::Member { target, name, .. } if !name.contains("SqlServer") && name != "Value" => {
            is_engine_enum(target.as_deref()?).then(|| (name.to_string(), site.location(index)))
        }
        _ => None,
    };
    let all: Vec<_> = choices.iter().map(other).collect::<Option<_>>()?;
    all.into_iter().next()
}

/// Whether the expression is the name of a library's enum of engines.
pub fn is_engine_enum(expr: &Expr) -> bool {
    let name = match &expr.kind {
        ExprKind::TypeName => expr.ty.external_name(),
        _ => expr.member_name().filter(|_| expr.member().is_none()),
    };
    matches!(name, Some("DbType" | "IocDbType" | "DataType"))
}

/// Which projects run together, since one repository may hold several applications.
pub struct Reach<'i> {
    index: &'i Index,
    /// Some code of each project.
    projects: Vec<Scope>,
}

impl<'i> Reach<'i> {
    pub fn new(index: &'i Index) -> Self {
        let scopes = index.types().map(|class| class.scope());
        let projects = BTreeMap::from_iter(scopes.map(|scope| (index.project_id(scope), scope)));
        Self {
            index,
            projects: projects.into_values().collect(),
        }
    }

    /// Whether some project has both the code and the class.
    pub fn joins(&self, site: &Site, class: TypeId) -> bool {
        let index = self.index;
        let both = [site.body.scope, index[class].scope()];
        let has_both = |from: &Scope| both.iter().all(|to| index.can_see(*from, *to));
        both.iter().chain(&self.projects).any(has_both)
    }
}
