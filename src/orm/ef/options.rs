//! What start-up code says about each context: its database provider and its naming plug-in.

use super::names::Naming;
use crate::csharp::{Call, Expr, ExprKind, Index, Member, Scope, TypeId, walk};

const SQL_SERVER: [&str; 3] = ["UseSqlServer", "UseAzureSql", "UseAzureSynapse"];
const OTHER_PROVIDERS: [&str; 8] = [
    "UseSqlite",
    "UseNpgsql",
    "UseMySql",
    "UseMySQL",
    "UseOracle",
    "UseCosmos",
    "UseMongoDB",
    "UseFirebird",
];

pub struct Options<'i> {
    index: &'i Index,
    uses: Vec<Use>,
}

/// One call on an options builder.
struct Use {
    method: &'static str,
    /// Empty when the code does not say which context the options are for.
    contexts: Vec<TypeId>,
    scope: Scope,
}

impl<'i> Options<'i> {
    pub fn read(index: &'i Index, contexts: &[TypeId]) -> Self {
        let namings = Naming::PLUG_INS.map(|(method, _)| method);
        let mut uses = Vec::new();
        for method in SQL_SERVER.into_iter().chain(OTHER_PROVIDERS).chain(namings) {
            for member in index.mentioning(method).into_iter().map(|id| &index[id]) {
                let subjects = subjects(index, member, method, contexts).into_iter();
                let scope = member.site.scope;
                uses.extend(subjects.map(|contexts| Use {
                    method,
                    contexts,
                    scope,
                }));
            }
        }
        Self { index, uses }
    }

    /// Whether the context is given another provider, and nothing could give it SQL Server.
    pub fn is_for_another_provider(&self, context: TypeId) -> bool {
        let mut uses = self.uses.iter();
        let other = |u: &Use| OTHER_PROVIDERS.contains(&u.method) && self.names(u, context);
        let ours = |u: &Use| SQL_SERVER.contains(&u.method) && self.may_reach(u, context);
        uses.clone().any(other) && !uses.any(ours)
    }

    pub fn namings(&self, context: TypeId) -> Vec<Naming> {
        let plug_ins = Naming::PLUG_INS.into_iter().filter(|(method, _)| {
            let mut uses = self.uses.iter();
            uses.any(|u| u.method == *method && self.may_reach(u, context))
        });
        // A plug-in is often for one provider only, so the schema has the last word.
        let plug_ins = plug_ins.map(|(_, naming)| naming);
        plug_ins.chain([Naming::AsWritten]).collect()
    }

    fn names(&self, option: &Use, context: TypeId) -> bool {
        let mut named = option.contexts.iter();
        named.any(|named| self.index.derives_from(context, *named))
    }

    fn may_reach(&self, option: &Use, context: TypeId) -> bool {
        let (index, home) = (self.index, self.index[context].scope());
        let related = index.can_see(option.scope, home) || index.can_see(home, option.scope);
        self.names(option, context) || option.contexts.is_empty() && related
    }
}

/// For each call of the method in the member, the contexts that it is made for.
fn subjects(index: &Index, member: &Member, method: &str, contexts: &[TypeId]) -> Vec<Vec<TypeId>> {
    let is_context = |class: &TypeId| contexts.contains(class);
    let mut calls: Vec<(&Call, Vec<TypeId>)> = Vec::new();
    let mut built = Vec::from_iter(Some(member.owner).filter(is_context));
    for code in &member.code {
        walk(&index.body(code).statements, &mut |expr| {
            if matches!(expr.kind, ExprKind::New(_)) {
                let named = expr.ty.arguments().iter().chain([&expr.ty]);
                built.extend(named.filter_map(|ty| ty.declared()).filter(is_context));
            }
            let Some(outer) = as_call(expr) else { return };
            // As in `AddDbContext<T>(options => options.UseSqlServer())`.
            let named = outer.type_arguments.iter().filter_map(|ty| ty.declared());
            let named: Vec<_> = named.filter(is_context).collect();
            let mut made: Vec<&Call> = vec![outer];
            for argument in outer.arguments.iter().filter(|_| !named.is_empty()) {
                argument
                    .value
                    .walk(&mut |inner| made.extend(as_call(inner)));
            }
            for call in made.into_iter().filter(|call| call.name == method) {
                if !calls.iter().any(|(seen, _)| std::ptr::eq(*seen, call)) {
                    calls.push((call, named.clone()));
                }
            }
        });
    }
    let or_built = |(_, named): (_, Vec<TypeId>)| {
        if named.is_empty() {
            built.clone()
        } else {
            named
        }
    };
    calls.into_iter().map(or_built).collect()
}

fn as_call(expr: &Expr) -> Option<&Call> {
    match &expr.kind {
        ExprKind::Call(call) => Some(call),
        _ => None,
    }
}
