//! Stands in for SqlSugar and FreeSql while the code that sets them up is run.

pub mod fluent;
pub mod guards;
pub mod scans;

use std::collections::BTreeMap;

use super::settings::{Settings, Subject, underscored};
use super::sites::Site;
use crate::csharp::eval::{Evaluator, Host, PackageCall, Value};
use crate::csharp::{Attribute, Index, Member, Type, TypeId};
use crate::model::Location;
use crate::orm::shared::members::reflected;

/// For one callback on one member, or one attribute.
const CALLBACK_STEPS: usize = 20_000;
const NAMESPACES: [&str; 3] = ["SqlSugar", "FreeSql", "Data"];

pub type Run<'i> = Evaluator<'i, Setup<'i>>;

#[derive(Default)]
pub struct Setup<'i> {
    /// One for each handle.
    objects: Vec<Settings<'i>>,
    /// The handle of whatever fluent calls have configured.
    pub configured: BTreeMap<Subject, usize>,
    pub scan: Option<scans::Scan<'i>>,
    /// The callback or method that is being run.
    pub running: Option<Location>,
    /// The member whose callback is being run.
    member: Option<(&'i Member, Type)>,
}

/// A function that the library calls for each class or member.
pub struct Callback<'i> {
    pub site: Site<'i>,
    pub function: Value<'i>,
}

pub fn start(index: &Index) -> Run<'_> {
    Evaluator::new(index, Setup::default(), CALLBACK_STEPS)
}

impl<'i> Setup<'i> {
    pub fn object(&mut self, settings: Settings<'i>) -> usize {
        self.objects.push(settings);
        self.objects.len() - 1
    }

    pub fn settings(&mut self, handle: usize) -> &mut Settings<'i> {
        &mut self.objects[handle]
    }

    /// Fluent calls are often inside lambdas that a container runs, so they count as certain.
    pub fn configure(&mut self, handle: usize, name: &str, value: Value<'i>) {
        if let Some(by) = &self.running {
            self.objects[handle].offer(name, value, true, by);
        }
    }
}

impl<'i> Run<'i> {
    /// Copies the attribute's arguments: the first ones by these names, and those with a name.
    pub fn read_attribute(
        &mut self,
        attribute: &'i Attribute,
        (positional, named): (&[&str], &[&str]),
        settings: &mut Settings<'i>,
    ) {
        self.allow_steps(CALLBACK_STEPS);
        let value = self.attribute(attribute);
        let at = (self.index).location_at(attribute.code.scope, self.line_of(attribute));
        if let Value::Object(object) = &value {
            for (position, name) in positional.iter().enumerate() {
                let argument = object.package_argument(position);
                if argument.is_known() {
                    settings.set(name, argument);
                }
            }
        }
        for name in positional.iter().chain(named) {
            if let Some(given) = value.field(name) {
                settings.offer(name, given, true, &at);
            }
        }
    }

    fn line_of(&self, attribute: &'i Attribute) -> u32 {
        let body = self.index.body(&attribute.code);
        body.value().map_or(1, |expr| expr.line)
    }

    /// The functions that are assigned, or added, to a package's property or event of this name.
    pub fn callbacks(&mut self, name: &str) -> Vec<Callback<'i>> {
        let values = self.values(super::sites::assignments(self.index, name));
        let given = values.into_iter().filter(|(_, value)| !value.is_null());
        Vec::from_iter(given.map(|(site, function)| Callback { site, function }))
    }

    /// The value of each, but for those that only another engine gets.
    pub fn values(&mut self, mut sites: Vec<Site<'i>>) -> Vec<(Site<'i>, Value<'i>)> {
        sites.retain(|site| guards::runs(self, site) != Some(false));
        Vec::from_iter(sites.into_iter().map(|site| (site, self.value_at(site))))
    }

    pub fn value_at(&mut self, site: Site<'i>) -> Value<'i> {
        self.allow_steps(CALLBACK_STEPS);
        self.value_in(site.body, site.expr).unwrap_or_default()
    }

    /// Runs a callback that may change the settings. `arguments` makes its arguments from their
    /// handle. If it cannot be run, the setting called `name` is in doubt.
    pub fn call_back(
        &mut self,
        callback: &Callback<'i>,
        is_certain: bool,
        (settings, name): (&mut Settings<'i>, &str),
        arguments: impl FnOnce(&mut Setup<'i>, Value<'i>) -> Vec<Value<'i>>,
    ) {
        let at = callback.site.location(self.index);
        let kept = self.host.objects.len();
        let handle = self.host.object(std::mem::take(settings));
        let arguments = arguments(&mut self.host, Value::Handle(handle));
        self.host.running = Some(at.clone());
        self.allow_steps(CALLBACK_STEPS);
        let run = |run: &mut Self| run.invoke(&callback.function, arguments).is_ok();
        let returned = match is_certain {
            true => run(self),
            false => self.doubtfully(run),
        };
        *settings = std::mem::take(self.host.settings(handle));
        // Emptied and not removed, since the callback may have kept a handle.
        self.host.objects[kept..].fill(Settings::default());
        if !returned || self.is_cut_short() || !callback.function.is_known() {
            settings.offer(name, Value::Unknown, false, &at);
        }
    }

    /// The `PropertyInfo` for the callbacks that are run next.
    pub fn reflect(&mut self, class: TypeId, member: &'i Member, ty: &Type) -> Value<'i> {
        self.host.member = Some((member, ty.clone()));
        reflected(self.index, class, member)
    }

    /// `new NullabilityInfoContext().Create(property)`
    fn nullability(&mut self) -> Option<Value<'i>> {
        let (member, ty) = self.host.member.as_ref()?;
        let is_nullable = matches!(ty, Type::Nullable(_)) || member.modifiers.has_question_mark;
        let state = Value::text(if is_nullable { "Nullable" } else { "NotNull" });
        let info = Settings::of([("ReadState", state.clone()), ("WriteState", state)]);
        Some(Value::Handle(self.host.object(info)))
    }

    /// SqlSugar's `column.IfTable<T>().UpdateProperty(x => x.Name, …)`.
    fn column_call(&mut self, handle: usize, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let settings = self.host.settings(handle);
        if call.name == "IfTable" {
            let class = &self.index[call.subject_type()?.declared()?];
            let is_its_table = settings.text("EntityName").as_ref() == Some(&class.name);
            return Some(Value::Handle(match is_its_table {
                true => handle,
                false => self.host.object(Settings::default()),
            }));
        }
        let path = call.arguments.first()?.as_lambda()?.selected_path()?;
        if settings.text("PropertyName").as_deref() == path.first()?.member_name() {
            match call.name {
                "UpdateProperty" => drop(self.invoke(&call.argument(1), vec![call.target.clone()])),
                _ => settings.set("IsIgnore", Value::bool(true)),
            }
        }
        Some(call.target.clone())
    }
}

impl<'i> Host<'i> for Setup<'i> {
    fn call(run: &mut Run<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
        if let Some(value) = scans::call(run, call).or_else(|| fluent::call(run, call)) {
            return Some(value);
        }
        match (&call.target, call.name, &call.arguments[..]) {
            (Value::Handle(handle), ..) => run.column_call(*handle, call),
            (Value::Symbol(_), "ToUnderLine", [name, rest @ ..]) => {
                let name = name.as_text()?;
                Some(Value::text(
                    match rest.first().map_or(Some(false), Value::as_bool)? {
                        _ if name.contains('_') => name.to_owned(),
                        true => underscored(name).to_uppercase(),
                        false => underscored(name).to_lowercase(),
                    },
                ))
            }
            (_, "Create", [Value::Reflected(_)]) => run.nullability(),
            _ => None,
        }
    }

    fn property(run: &mut Run<'i>, handle: usize, name: &str) -> Value<'i> {
        run.host.objects[handle].get(name)
    }

    fn assign(run: &mut Run<'i>, handle: usize, name: &str, value: Value<'i>) {
        let is_certain = !run.in_doubt();
        if let Some(by) = &run.host.running {
            run.host.objects[handle].offer(name, value, is_certain, by);
        }
    }

    /// The engine is taken to be SQL Server, and the members of these enums are their names.
    fn constant(name: &str) -> Option<Value<'i>> {
        let mut parts = name.rsplit('.');
        Some(Value::text(match (parts.next()?, parts.next()?) {
            ("DbType" | "DataType", holder) if !NAMESPACES.contains(&holder) => "SqlServer",
            ("CodeFirst_BigString", "StaticConfig") => "nvarchar(max)",
            (
                member,
                "DbType"
                | "DataType"
                | "IocDbType"
                | "NullabilityState"
                | "NameConvertType"
                | "StringConvertType"
                | "MappingPriorityType",
            ) => member,
            _ => return None,
        }))
    }
}
