//! Which classes a library maps, and which of them the application makes tables for.

use std::collections::{BTreeMap, BTreeSet};

use super::host::Run;
use super::host::scans::{self, Scan};
use super::sites::{self, Reach, Site};
use super::table::{ClassTable, Doubt, Presence};
use crate::csharp::{Call, ExprKind, Index, Member, Scope, Type, TypeId, TypeKind, walk};
use crate::orm::instance_members;
use crate::orm::shared::uses::stood_for;

/// Called on a query, these give it rows that are not its class's table.
const OTHER_ROW_SOURCES: [&str; 2] = ["WithMemory", "WithSql"];

/// How a library is handed its classes.
pub struct Api {
    pub creating: &'static [&'static str],
    /// Where those have a common name, the namespace that their callers import.
    pub imported: Option<&'static str>,
    /// Methods that name classes as type arguments, or else take an object of one.
    pub querying: &'static [&'static str],
    /// Whether a call of that name is the library's.
    pub is_own: fn(&Call) -> bool,
    /// Generic types whose first argument is an entity.
    pub repositories: &'static [&'static str],
}

#[derive(Default)]
pub struct Found {
    pub presence: Presence,
    pub creators: Vec<Scope>,
    pub doubts: BTreeSet<Doubt>,
}

pub struct Classes<'a, 'i> {
    pub index: &'i Index,
    pub reach: &'a Reach<'i>,
    /// Whether the class itself has the attribute that names a table.
    pub names_table: &'a dyn Fn(TypeId) -> bool,
    /// Whether the member has one of the library's attributes.
    pub is_column: &'a dyn Fn(&'i Member) -> bool,
    /// The classes that are queried in ways that an `Api` does not describe.
    pub queried: BTreeSet<TypeId>,
}

impl Found {
    pub fn created_at(&mut self, site: &Site) {
        self.presence = Presence::Created;
        self.creators.push(site.body.scope);
    }

    pub fn describe(self, table: &mut ClassTable) {
        table.presence = self.presence;
        table.creators = self.creators;
        table.doubts.extend(self.doubts);
    }
}

impl<'i> Classes<'_, 'i> {
    /// `syncing` is the code that has a table made for any class when it is first queried.
    pub fn find(&self, run: &mut Run<'i>, api: &Api, syncing: &[Site]) -> BTreeMap<TypeId, Found> {
        let index = self.index;
        let mut found = BTreeMap::<TypeId, Found>::new();
        let declared = index.types().map(|class| class.id);
        found
            .extend((declared.filter(|id| self.is_declared(*id))).map(|id| (id, Found::default())));
        let mut pending = Vec::from_iter(self.queried(api).union(&self.queried).copied());
        while let Some(class) = pending.pop() {
            let own = found.entry(class).or_default();
            if std::mem::replace(&mut own.presence, Presence::Queried) != Presence::Queried {
                pending.extend(navigated(index, class));
            }
        }
        for (class, own) in &mut found {
            if own.presence == Presence::Queried || (self.names_table)(*class) {
                let sites = syncing.iter().filter(|site| self.reach.joins(site, *class));
                sites.for_each(|site| own.created_at(site));
            }
        }
        let mut scanned = Vec::new();
        for (site, call) in api
            .creating
            .iter()
            .flat_map(|name| sites::calls(index, name))
        {
            let is_wrapper =
                (call.method).is_some_and(|id| index[index[id].owner].name != "ICodeFirst");
            let is_foreign = (api.imported).is_some_and(|own| !index.imports(site.body.scope, own));
            if is_wrapper || is_foreign {
                continue;
            }
            match written_classes(index, site, call) {
                Some(classes) => (classes.into_iter())
                    .for_each(|own| found.entry(own).or_default().created_at(&site)),
                None => scanned.extend(scans::evaluate(run, site, call).map(|scan| (site, scan))),
            }
        }
        // What is known comes first, so that a guess is made only where it adds something.
        scanned.sort_by_key(|(_, scan)| (!scan.is_settled(), scan.classes.is_empty()));
        for (site, scan) in scanned {
            self.add_scanned(site, scan, &mut found);
        }
        found.retain(|class, _| self.can_be_table(*class));
        found
    }

    fn can_be_table(&self, class: TypeId) -> bool {
        let class = &self.index[class];
        let modifiers = class.modifiers;
        class.kind == TypeKind::Class
            && class.type_parameters.is_empty()
            && !(modifiers.is_abstract
                || modifiers.is_static
                || self.index.is_in_package(self.index[class.id].scope()))
    }

    /// Whether it has the table's attribute, or else a column's. In the second case it must have no
    /// subclass, which makes it a mere base, and extend no entity, which makes it a query's result.
    fn is_declared(&self, class: TypeId) -> bool {
        let index = self.index;
        let stands_alone = || index.derived_types(class).is_empty() && !self.extends_entity(class);
        (self.names_table)(class) || (index.members_of(class).any(self.is_column) && stands_alone())
    }

    /// Whether it is written as an entity, or inherits columns from a class that is none.
    fn has_marks(&self, class: TypeId) -> bool {
        let index = self.index;
        let mut members = index
            .class_chain(class)
            .flat_map(|own| index.members_of(own));
        (self.names_table)(class) || (members.any(self.is_column) && !self.extends_entity(class))
    }

    fn extends_entity(&self, class: TypeId) -> bool {
        self.index.class_chain(class).skip(1).any(self.names_table)
    }

    fn queried(&self, api: &Api) -> BTreeSet<TypeId> {
        let index = self.index;
        let mut uses = Vec::new();
        let sources = OTHER_ROW_SOURCES
            .iter()
            .flat_map(|name| sites::calls(index, name));
        let tableless = Vec::from_iter(sources.filter_map(|(_, call)| call.target.as_ref()));
        for (site, call) in api
            .querying
            .iter()
            .flat_map(|name| sites::calls(index, name))
        {
            let reads_table = !tableless.iter().any(|own| std::ptr::eq(*own, site.expr));
            if call.method.is_none() && (api.is_own)(call) && reads_table {
                let object = call.argument(0).filter(|_| call.type_arguments.is_empty());
                let object = object.filter(|own| !matches!(own.kind, ExprKind::Lambda(..)));
                let object =
                    object.map(|own| index.element_type(&own.ty).unwrap_or(own.ty.clone()));
                let types = call.type_arguments.iter().cloned().chain(object);
                uses.extend(types.map(|ty| (ty, site.member)));
            }
        }
        let held = |ty: &Type| {
            let is_repository = |own: &Type| {
                (own.external_name()).is_some_and(|name| api.repositories.contains(&name))
            };
            let repository = index.ancestry(ty).into_iter().find(is_repository)?;
            repository.arguments().first().cloned()
        };
        for member in index.members() {
            let types = member
                .parameters
                .iter()
                .map(|own| &own.ty)
                .chain([&member.ty]);
            let generic = types.filter(|ty| !ty.arguments().is_empty());
            uses.extend(generic.filter_map(held).map(|ty| (ty, member)));
        }
        let mut classes = stood_for(index, uses);
        let bases = index.types().flat_map(|class| &class.bases);
        classes.extend(bases.filter_map(|base| held(base)?.declared()));
        classes
    }

    fn add_scanned(&self, site: Site<'i>, mut scan: Scan, found: &mut BTreeMap<TypeId, Found>) {
        let index = self.index;
        let is_settled = scan.is_settled();
        (scan.classes)
            .retain(|class, _| self.can_be_table(*class) && self.reach.joins(&site, *class));
        let is_entity = |class: TypeId| found.contains_key(&class) || self.has_marks(class);
        let is_created = |class: &TypeId| {
            found
                .get(class)
                .is_some_and(|own| own.presence == Presence::Created)
        };
        // Where the scan had to try every class, one without attributes counts only if at least half
        // of those in its namespace are entities.
        let namespace = |class: TypeId| index[class].qualifier();
        let mut lead = BTreeMap::<_, isize>::new();
        for &class in scan.classes.keys() {
            *lead.entry(namespace(class)).or_default() += if is_entity(class) { 1 } else { -1 };
        }
        let (mut taken, mut left): (Vec<TypeId>, Vec<TypeId>) =
            scan.classes.keys().partition(|&&class| {
                let is_plausible = !scan.is_wide || lead[&namespace(class)] >= 0;
                let is_certainly_given = scan.classes[&class];
                is_entity(class) || (is_certainly_given && is_plausible)
            });
        left.retain(|class| !is_created(class));
        let mut cause = left.first().map(|first| {
            let more = if left.len() > 1 {
                "and others are"
            } else {
                "is"
            };
            format!(
                "it cannot be told whether `{}` {more} created here",
                index[*first].name
            )
        });
        if !is_settled {
            let others = found.keys().filter(|&&class| {
                !taken.contains(&class)
                    && !is_created(&class)
                    && (self.names_table)(class)
                    && self.reach.joins(&site, class)
            });
            let others = Vec::from_iter(others.copied());
            if !others.is_empty() {
                cause = Some("the classes that are created here cannot be worked out".to_owned());
            }
            taken.extend(others);
            taken.retain(|class| !is_created(class));
        }
        let doubt = cause.map(|cause| {
            let cause = format!("{cause}, so those that are written as entities are taken:");
            Doubt::at(site.location(index), cause)
        });
        for class in taken {
            let entry = found.entry(class).or_default();
            entry.created_at(&site);
            entry.doubts.extend(doubt.clone());
        }
    }
}

/// The classes of `Create<A, B>()` or `Create(typeof(A), typeof(B))`.
fn written_classes(index: &Index, site: Site, call: &Call) -> Option<BTreeSet<TypeId>> {
    let given = call
        .arguments
        .iter()
        .filter(|own| own.value.ty != Type::BOOL);
    let written = given.map(|own| own.value.as_typeof());
    let types = call
        .type_arguments
        .iter()
        .chain(written.collect::<Option<Vec<_>>>()?);
    Some(stood_for(index, types.map(|ty| (ty.clone(), site.member))))
}

/// The classes that `[Navigate]` leads to or through, which a query can include.
fn navigated(index: &Index, class: TypeId) -> Vec<TypeId> {
    let mut found = Vec::new();
    for (member, ty) in instance_members(index, class) {
        if let Some(navigate) = member.attribute("Navigate") {
            found.extend(index.element_type(&ty).unwrap_or(ty).declared());
            walk(&index.body(&navigate.code).statements, &mut |expr| {
                if let ExprKind::TypeOf(middle) = &expr.kind {
                    found.extend(middle.declared());
                }
            });
        }
    }
    found
}
