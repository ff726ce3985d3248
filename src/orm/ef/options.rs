//! What start-up code says about each context: its provider, naming plug-in and model customizer.

use super::naming::Naming;
use crate::csharp::{Call, Expr, ExprKind, Index, Member, Scope, TypeId, walk};

const SQL_SERVER: &str = "SQL Server";
/// An application often keeps this one for its tests, beside the real one.
const IN_MEMORY: &str = "an in-memory database";

/// The methods that choose a provider. Those that start with `Add` also register the context.
const PROVIDERS: [(&str, &str); 20] = [
    ("UseSqlServer", SQL_SERVER),
    ("UseAzureSql", SQL_SERVER),
    ("UseAzureSynapse", SQL_SERVER),
    ("AddSqlServer", SQL_SERVER),
    ("AddAzureSql", SQL_SERVER),
    ("AddSqlServerDbContext", SQL_SERVER),
    ("UseSqlite", "SQLite"),
    ("AddSqlite", "SQLite"),
    ("UseNpgsql", "PostgreSQL"),
    ("AddNpgsql", "PostgreSQL"),
    ("AddNpgsqlDbContext", "PostgreSQL"),
    ("UseMySql", "MySQL"),
    ("UseMySQL", "MySQL"),
    ("AddMySqlDbContext", "MySQL"),
    ("UseOracle", "Oracle"),
    ("UseCosmos", "Cosmos DB"),
    ("AddCosmosDbContext", "Cosmos DB"),
    ("UseMongoDB", "MongoDB"),
    ("UseFirebird", "Firebird"),
    ("UseInMemoryDatabase", IN_MEMORY),
];

/// What a provider's package has in its name, beside `Entity` or `EF6`.
const PROVIDER_PACKAGES: [(&str, &str); 6] = [
    ("sqlserver", SQL_SERVER),
    ("npgsql", "PostgreSQL"),
    ("postgresql", "PostgreSQL"),
    ("mysql", "MySQL"),
    ("sqlite", "SQLite"),
    ("oracle", "Oracle"),
];

pub struct Options<'i> {
    index: &'i Index,
    uses: Vec<Use>,
}

/// A class that replaces `IModelCustomizer`.
#[derive(Clone, Copy)]
pub struct Customizer {
    pub class: TypeId,
    /// False when the code does not say which context it is for.
    pub is_certain: bool,
}

/// One call on an options builder.
struct Use {
    choice: Choice,
    /// Empty when the code does not say which context the options are for.
    contexts: Vec<TypeId>,
    scope: Scope,
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Provider(&'static str),
    /// With whether it is chained to another provider's call.
    Naming(Naming, bool),
    Customizer(TypeId),
}

impl<'i> Options<'i> {
    pub fn read(index: &'i Index, contexts: &[TypeId]) -> Self {
        let providers = PROVIDERS.map(|(method, _)| method).into_iter();
        let namings = Naming::PLUG_INS.map(|(method, _)| method);
        let mut uses = Vec::new();
        for method in providers.chain(namings).chain(["ReplaceService"]) {
            for member in index.mentioning(method).into_iter().map(|id| &index[id]) {
                // As in a template, where a build symbol chooses the provider.
                let is_optional = index.mentions_in_another_build(member, "UseSqlServer");
                for (call, contexts) in subjects(index, member, method, contexts) {
                    let in_another_build = is_optional.then_some(Choice::Provider(SQL_SERVER));
                    let names_context =
                        !method.starts_with("Add") || !call.type_arguments.is_empty();
                    let choices = choice(call).into_iter().chain(in_another_build);
                    uses.extend(choices.filter(|_| names_context).map(|choice| Use {
                        choice,
                        contexts: contexts.clone(),
                        scope: member.site.scope,
                    }));
                }
            }
        }
        Self { index, uses }
    }

    /// Whether the context is given another provider, and nothing could give it SQL Server.
    pub fn is_for_another_provider(&self, context: TypeId) -> bool {
        self.is_named_for_a_provider(context)
            && !self
                .choices(context)
                .any(|choice| choice == Choice::Provider(SQL_SERVER))
    }

    /// The provider that the context may be given, if SQL Server cannot be. Where no code chooses
    /// one for it, as in EF6, the packages of the projects around it tell.
    pub fn only_other_provider(&self, context: TypeId) -> Option<&'static str> {
        let mut providers =
            Vec::from_iter(self.choices(context).filter_map(|choice| match choice {
                Choice::Provider(name) => Some(name),
                _ => None,
            }));
        if !self.is_named_for_a_provider(context) {
            providers.extend(self.providers_in_packages(context));
        }
        let real = providers.iter().min_by_key(|name| **name == IN_MEMORY);
        real.copied().filter(|_| !providers.contains(&SQL_SERVER))
    }

    fn is_named_for_a_provider(&self, context: TypeId) -> bool {
        let mut named = self.uses.iter().filter(|u| self.names(u, context));
        named.any(|u| matches!(u.choice, Choice::Provider(name) if name != IN_MEMORY))
    }

    fn providers_in_packages(&self, context: TypeId) -> Vec<&'static str> {
        let projects = self.index.related_projects(self.index[context].scope());
        let packages = projects.flat_map(|project| &project.packages);
        let provider = |package: &String| {
            let name = package.to_lowercase();
            let (_, provider) = PROVIDER_PACKAGES
                .iter()
                .find(|(mark, _)| name.contains(mark))?;
            // EF6 itself brings SQL Server's provider, whichever is used.
            let is_chosen = name.contains("entity") && name != "entityframework.sqlserver";
            (is_chosen || name.contains("ef6")).then_some(*provider)
        };
        packages.filter_map(provider).collect()
    }

    /// The likeliest first. A plug-in is often for one provider only, so the schema has the last word.
    pub fn namings(&self, context: TypeId) -> Vec<Naming> {
        let of = |is_for_another| {
            let plug_ins = Naming::PLUG_INS.into_iter().map(|(_, naming)| naming);
            plug_ins.filter(move |naming| {
                (self.choices(context))
                    .any(|choice| choice == Choice::Naming(*naming, is_for_another))
            })
        };
        of(false)
            .chain([Naming::AsWritten])
            .chain(of(true))
            .collect()
    }

    pub fn customizer(&self, context: TypeId) -> Option<Customizer> {
        let reaching = self.uses.iter().filter(|u| self.may_reach(u, context));
        let customizers = reaching.filter_map(|u| match u.choice {
            Choice::Customizer(class) => Some(Customizer {
                class,
                is_certain: self.names(u, context),
            }),
            _ => None,
        });
        customizers.max_by_key(|customizer| customizer.is_certain)
    }

    fn choices(&self, context: TypeId) -> impl Iterator<Item = Choice> {
        let reaching = self.uses.iter().filter(move |u| self.may_reach(u, context));
        reaching.map(|u| u.choice)
    }

    fn names(&self, option: &Use, context: TypeId) -> bool {
        let mut named = option.contexts.iter();
        named.any(|named| self.index.derives_from(context, *named))
    }

    fn may_reach(&self, option: &Use, context: TypeId) -> bool {
        let (index, home) = (self.index, self.index[context].scope());
        let related = index.can_see(option.scope, home) || index.can_see(home, option.scope);
        let is_for_any = option.contexts.is_empty() && related;
        self.names(option, context) || is_for_any
    }
}

fn choice(call: &Call) -> Option<Choice> {
    let provider = |call: &Call| {
        PROVIDERS
            .iter()
            .find(|(method, _)| *method == call.name)
            .map(|(_, name)| *name)
    };
    if let Some((_, naming)) = Naming::PLUG_INS
        .iter()
        .find(|(method, _)| *method == call.name)
    {
        let mut chain = std::iter::successors(Some(call), |call| as_call(call.target.as_ref()?));
        let is_for_another = chain
            .find_map(provider)
            .is_some_and(|name| name != SQL_SERVER);
        return Some(Choice::Naming(*naming, is_for_another));
    }
    match &call.type_arguments[..] {
        [service, .., class] if service.external_name() == Some("IModelCustomizer") => {
            class.declared().map(Choice::Customizer)
        }
        _ => provider(call).map(Choice::Provider),
    }
}

/// Each call of the method in the member, with the contexts that it is made for.
fn subjects<'i>(
    index: &'i Index,
    member: &'i Member,
    method: &str,
    contexts: &[TypeId],
) -> Vec<(&'i Call, Vec<TypeId>)> {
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
            // As in `AddDbContext<T>(options => options.UseSqlServer())`, where a service type may
            // come before `T`.
            let mut named = outer.type_arguments.iter().filter_map(|ty| ty.declared());
            let named = Vec::from_iter(named.rfind(is_context));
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
    let or_built = |(call, named): (_, Vec<TypeId>)| match named.is_empty() {
        true => (call, built.clone()),
        false => (call, named),
    };
    calls.into_iter().map(or_built).collect()
}

fn as_call(expr: &Expr) -> Option<&Call> {
    match &expr.kind {
        ExprKind::Call(call) => Some(call),
        _ => None,
    }
}
