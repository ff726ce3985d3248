//! FreeSql: callbacks, fluent calls and attributes each have a say, in an order that can be set.

mod column;

use super::ClassModel;
use super::classes::{Api, Classes, Found};
use super::filters::Filter;
use super::host::{self, Callback, Run, fluent, guards};
use super::links::{self, Link};
use super::marks::Marks;
use super::settings::{Settings, Subject, underscored};
use super::sites::{self, Reach, Site};
use super::table::{ClassTable, Presence};
use crate::csharp::eval::Value;
use crate::csharp::{Attribute, Call, Constant, ExprKind, Index, Member, Type, TypeId};
use crate::orm::shared::members::class_of;
use crate::orm::{Condition, QueryFilter, TableName};

const API: Api = Api {
    creating: &["SyncStructure"],
    imported: None,
    querying: &[
        "Select",
        "Queryable",
        "Insert",
        "Update",
        "Delete",
        "InsertOrUpdate",
        "GetRepository",
        "GetGuidRepository",
    ],
    is_own: is_on_freesql,
    repositories: &[
        "IBaseRepository",
        "BaseRepository",
        "DefaultRepository",
        "GuidRepository",
        "IAuditBaseRepository",
        "AuditBaseRepository",
        "AuditDefaultRepository",
    ],
};
const ANNOTATIONS: &str = "System.ComponentModel.DataAnnotations";
const SCHEMA_ANNOTATIONS: &str = "System.ComponentModel.DataAnnotations.Schema";

/// `GetOrm().Select<Order>()` has a target of unknown type. It is FreeSql's and not LINQ's if it names
/// a class and takes no lambda.
fn is_on_freesql(call: &Call) -> bool {
    let has_lambda = call
        .operands()
        .any(|own| matches!(own.kind, ExprKind::Lambda(..)));
    let is_untyped = call
        .target
        .as_ref()
        .is_some_and(|own| own.ty == Type::Unknown);
    let is_telling = call.name == "Select" || call.name.ends_with("Repository");
    let looks_so = is_untyped && is_telling && !has_lambda && !call.type_arguments.is_empty();
    looks_so || sites::is_called_on(call, &["IFreeSql", "FreeSqlCloud", "Orm"])
}

/// The class in a `DbSet<T>` of FreeSql's own `DbContext`.
fn set_of(index: &Index, member: &Member) -> Option<TypeId> {
    let (ty, scope) = (&member.ty, member.site.scope);
    let is_own = ty.external_name() == Some("DbSet")
        && index.comes_from(ty, scope, "FreeSql")
        && !index.comes_from(ty, scope, "Microsoft.EntityFrameworkCore");
    ty.arguments().first().filter(|_| is_own)?.declared()
}

#[derive(Clone, Copy, PartialEq)]
enum Layer {
    Callbacks,
    Fluent,
    Attributes,
}

struct Reader<'a, 'i> {
    index: &'i Index,
    marks: Marks<'i>,
    reach: &'a Reach<'i>,
    run: Run<'i>,
    /// The last has the last word.
    layers: Vec<Layer>,
    conventions: Vec<(Site<'i>, Value<'i>)>,
    table_handlers: Vec<Callback<'i>>,
    column_handlers: Vec<Callback<'i>>,
    /// The types that a `TypeHandler<T>` converts.
    handled: Vec<Type>,
    links: Vec<Link<'i>>,
}

pub fn read(index: &Index) -> ClassModel<'_> {
    let namespace = "FreeSql.DataAnnotations";
    let marks = Marks { index, namespace };
    if !marks.are_in_use() && index.mentioning("FreeSqlBuilder").is_empty() {
        return ClassModel::default();
    }
    let (reach, mut run) = (Reach::new(index), host::start(index));
    fluent::run_all(&mut run);
    let configured = Vec::from_iter(run.host.configured.keys().map(|(class, _)| *class));
    let is_leaf = |class| index.derived_types(class).is_empty();
    let classes = Classes {
        index,
        reach: &reach,
        names_table: &|class| {
            let is_mapped = || configured.contains(&class) || is_active_record(index, class);
            marks.on_class(class, "Table").is_some() || (is_leaf(class) && is_mapped())
        },
        is_column: &|member| {
            let column = marks.among(&member.attributes, "Column");
            let has = |name| column.and_then(|own| index.attribute_argument(own, None, name));
            has("IsPrimary").or(has("IsIdentity")).is_some()
        },
        queried: index
            .members()
            .filter_map(|own| set_of(index, own))
            .collect(),
    };
    let mut syncing = sites::first_arguments(index, "UseAutoSyncStructure");
    syncing.extend(sites::assignments(index, "IsAutoSyncStructure"));
    syncing.retain(|site| run.value_at(*site).as_bool() != Some(false));
    let found = classes.find(&mut run, &API, &syncing);
    let handlers = index
        .types()
        .filter_map(|class| index.external_ancestor(&class.own_type(), "TypeHandler"));
    let mut reader = Reader {
        index,
        marks,
        reach: &reach,
        layers: layers(&mut run),
        conventions: conventions(&mut run),
        table_handlers: run.callbacks("ConfigEntity"),
        column_handlers: run.callbacks("ConfigEntityProperty"),
        handled: Vec::from_iter(handlers.filter_map(|own| own.arguments().first().cloned())),
        links: Vec::new(),
        run,
    };
    let filters = filters(index);
    let mut tables = Vec::new();
    for (class, mut found) in found {
        let settings = reader.table_settings(class);
        if settings.is_on("DisableSyncStructure") {
            if !is_leaf(class) {
                // It only passes its columns on.
                continue;
            }
            found = Found {
                presence: Presence::Foreign,
                ..Found::default()
            };
        }
        let mut table = reader.table(class, &settings);
        found.describe(&mut table);
        let entity = table.entity();
        for (filter, is_strict) in filters.iter().filter(|own| reach.joins(&own.0.site, class)) {
            let applies_by_names = !is_strict && filter.fits(entity);
            if filter.covers(index, entity) || applies_by_names {
                entity.filters.push(filter.on(index));
            }
        }
        entity
            .filters
            .extend(is_active_record(index, class).then(|| QueryFilter {
                condition: Condition::Equals("IsDeleted".into(), Constant::Bool(false)),
                certain: true,
                location: index.location(index[class].sites[0]),
            }));
        tables.push(table);
    }
    links::add(index, reader.links, &mut tables);
    let mut engines = sites::first_arguments(index, "UseConnectionString");
    engines.extend(sites::first_arguments(index, "UseConnectionFactory"));
    ClassModel {
        tables,
        other_engine: sites::other_engine(index, &engines),
    }
}

/// Whether it derives from the library's own `BaseEntity`, whose queries skip deleted rows.
fn is_active_record(index: &Index, class: TypeId) -> bool {
    (index.class_chain(class).skip(1)).any(|own| index[own].full_name == "FreeSql.BaseEntity")
}

impl<'i> Reader<'_, 'i> {
    fn table_settings(&mut self, class: TypeId) -> Settings<'i> {
        let index = self.index;
        let mut settings = Settings::of([
            ("Name", Value::text(&index[class].name)),
            ("DisableSyncStructure", Value::bool(false)),
            ("AsTable", Value::NULL),
        ]);
        for layer in self.layers.clone() {
            match layer {
                Layer::Attributes => {
                    for attribute in self.marks.all(&index[class].attributes, "Table") {
                        let names = (&["Name"][..], &["DisableSyncStructure", "AsTable"][..]);
                        self.run.read_attribute(attribute, names, &mut settings);
                    }
                }
                Layer::Fluent => self.overlay(&(class, None), &mut settings),
                Layer::Callbacks => {
                    if settings.text("AsTable").is_none() {
                        self.convert_name(class, &mut settings, false);
                    }
                    if let Some(table) = self.annotation(&index[class].attributes, "Table") {
                        let schema = index.attribute_text(table, None, "Schema");
                        let name = index.attribute_text(table, Some(0), "Name");
                        let parts = schema.into_iter().chain(name.or(settings.text("Name")));
                        settings.set("Name", Value::text(Vec::from_iter(parts).join(".")));
                    }
                    self.handle(class, None, &mut settings);
                }
            }
        }
        self.convert_name(class, &mut settings, true);
        settings
    }

    fn table(&mut self, class: TypeId, settings: &Settings<'i>) -> ClassTable<'i> {
        let index = self.index;
        let mut names = settings.texts("Name");
        names.extend(names.is_empty().then(|| index[class].name.clone()));
        let mut table = ClassTable::new(class, names.into_iter().map(TableName::parse).collect());
        table.doubt(settings, &["Name"], "tables' names");
        table.doubt_package_base(index);
        self.add_columns(&mut table);
        for attribute in (index.class_chain(class))
            .flat_map(|own| self.marks.all(&index[own].attributes, "Index"))
        {
            let mut stated = Settings::default();
            (self.run).read_attribute(
                attribute,
                (&["Name", "Fields", "IsUnique"], &[]),
                &mut stated,
            );
            table.add_unique(&indexed(
                stated.text("Fields").filter(|_| stated.is_on("IsUnique")),
            ));
        }
        for fields in fluent::unique_indexes(&mut self.run, class) {
            table.add_unique(&indexed(Some(fields)));
        }
        table
    }

    fn overlay(&mut self, subject: &Subject, settings: &mut Settings<'i>) {
        if let Some(&handle) = self.run.host.configured.get(subject) {
            settings.overlay(self.run.host.settings(handle));
        }
    }

    fn annotation(&self, attributes: &'i [Attribute], name: &str) -> Option<&'i Attribute> {
        let marks = [ANNOTATIONS, SCHEMA_ANNOTATIONS].map(|namespace| Marks {
            namespace,
            ..self.marks
        });
        let found = marks.iter().find_map(|marks| marks.among(attributes, name));
        // Where both namespaces are imported, an alias decides, which is nearly always the library's.
        let is_own =
            matches!(name, "Table" | "Column") && self.marks.among(attributes, name).is_some();
        found.filter(|_| !is_own)
    }

    /// Applies `UseNameConvert`. The library does so with the callbacks, and again after every layer,
    /// when it changes only the case.
    fn convert_name(&self, class: TypeId, settings: &mut Settings<'i>, is_last: bool) {
        let own = self
            .conventions
            .iter()
            .filter(|(site, _)| self.reach.joins(site, class));
        let Some(name) = settings.text("Name") else {
            return;
        };
        for (at, (site, convention)) in own.enumerate() {
            let converted = convention.as_text().map(|convention| {
                let name = match convention.contains("Underscore") {
                    true if is_last => return name.clone(),
                    true => underscored(&name),
                    false => name.clone(),
                };
                match convention {
                    _ if convention.ends_with("Lower") => name.to_lowercase(),
                    _ if convention.ends_with("Upper") => name.to_uppercase(),
                    _ => name,
                }
            });
            if converted.as_ref() != Some(&name) && !(is_last && converted.is_none()) {
                let value = converted.map_or(Value::Unknown, Value::text);
                settings.offer("Name", value, at == 0, &site.location(self.index));
            }
        }
    }

    /// Runs the application's `Aop.ConfigEntity` or, given a property, `Aop.ConfigEntityProperty`.
    fn handle(&mut self, class: TypeId, property: Option<Value<'i>>, settings: &mut Settings<'i>) {
        let handlers = match property {
            Some(_) => &self.column_handlers,
            None => &self.table_handlers,
        };
        for handler in handlers
            .iter()
            .filter(|own| self.reach.joins(&own.site, class))
        {
            self.run
                .call_back(handler, true, (settings, "Name"), |host, result| {
                    let event = Settings::of([
                        ("EntityType", Value::Type(Type::Declared(class, Vec::new()))),
                        ("Property", property.clone().unwrap_or_default()),
                        ("ModifyResult", result),
                    ]);
                    vec![Value::Unknown, Value::Handle(host.object(event))]
                });
        }
    }

    /// By `[Navigate]`, or else by a property that is named for the navigation and `Id`.
    fn add_link(&mut self, class: TypeId, member: &'i Member, ty: &Type) {
        let index = self.index;
        let element = index.element_type(ty);
        let Some(other) = class_of(index, element.as_ref().unwrap_or(ty)) else {
            return;
        };
        let mut stated = Settings::default();
        self.overlay(&(class, Some(member.name.to_string())), &mut stated);
        if let Some(navigate) = self.marks.among(&member.attributes, "Navigate") {
            (self.run).read_attribute(navigate, (&["Bind"], &["TempPrimary"]), &mut stated);
        }
        let (mut bound, key) = (
            links::names(stated.text("Bind")),
            links::names(stated.text("TempPrimary")),
        );
        if bound.is_empty() && element.is_none() {
            let names = ["Id", "_id", "_Id", "ID"].map(|end| format!("{}{end}", member.name));
            let has = |name: &String| index.find_value(&index[class].own_type(), name).is_some();
            bound.extend(names.into_iter().find(has));
        }
        let (from, to) = if element.is_some() {
            (other, class)
        } else {
            (class, other)
        };
        self.links.extend((!bound.is_empty()).then_some(Link {
            member,
            from: (from, bound),
            to: (to, key),
        }));
    }
}

/// The names in `"A, B DESC"`.
fn indexed(fields: Option<String>) -> Vec<String> {
    let fields = links::names(fields);
    let names = fields.iter().filter_map(|field| field.split(' ').next());
    names.map(str::to_owned).collect()
}

fn layers(run: &mut Run) -> Vec<Layer> {
    let calls = sites::calls(run.index, "UseMappingPriority");
    let stated = calls.iter().find_map(|(_, call)| {
        let layers = call
            .arguments
            .iter()
            .map(|own| match own.value.member_name()? {
                "Aop" => Some(Layer::Callbacks),
                "FluentApi" => Some(Layer::Fluent),
                "Attribute" => Some(Layer::Attributes),
                _ => None,
            });
        layers.collect()
    });
    stated.unwrap_or(vec![Layer::Callbacks, Layer::Fluent, Layer::Attributes])
}

fn conventions<'i>(run: &mut Run<'i>) -> Vec<(Site<'i>, Value<'i>)> {
    let index = run.index;
    let mut found = run.values(sites::first_arguments(index, "UseNameConvert"));
    for case in ["ToLower", "ToUpper"] {
        let mut sites = sites::first_arguments(index, &format!("UseSyncStructure{case}"));
        sites.extend(sites::assignments(index, &format!("IsSyncStructure{case}")));
        for (site, value) in run.values(sites) {
            match (value.as_bool(), guards::runs(run, &site)) {
                (Some(false), _) => {}
                (Some(true), Some(true)) => found.push((site, Value::text(case))),
                _ => found.push((site, Value::Unknown)),
            }
        }
    }
    found
}

/// Each with whether it is for its own type only. The others reach any class that has the members.
fn filters(index: &Index) -> Vec<(Filter<'_>, bool)> {
    let mut found = Vec::new();
    sites::visit(index, "GlobalFilter", |site| {
        if let ExprKind::Call(call) = &site.expr.kind
            && let Some(variant @ ("" | "If" | "Only" | "OnlyIf")) = call.name.strip_prefix("Apply")
            && let ([subject], None) = (&call.type_arguments[..], call.method)
            && let Some(lambda) = call.argument(1 + usize::from(variant.ends_with("If")))
        {
            let filter = Filter {
                site,
                subject,
                lambda,
                always: !variant.ends_with("If"),
            };
            found.push((filter, variant.starts_with("Only")));
        }
    });
    found
}
