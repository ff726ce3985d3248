//! Which columns fill each member, for the classes that have a type map of their own.
//!
//! A map is a function from a column's name to a member, so it is tried on each likely name.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::csharp::eval::{Evaluator, Host, PackageCall, Value};
use crate::csharp::{Attribute, Constant, ExprKind, Index, Member, MemberId, TypeId, walk};
use crate::model::{Schema, same_name};
use crate::orm::shared::members::instance_members;
use crate::orm::shared::running::{
    Reachable, STEPS, chained, construct, derived_classes, run_users, selected, text, within_limits,
};

const SETTER: &str = "SetTypeMap";

/// By class: each name that was tried, with the name of the member that it fills, if any.
pub struct TypeMaps(BTreeMap<TypeId, Vec<(String, Option<String>)>>);

type Runner<'i> = Evaluator<'i, Library<'i>>;

#[derive(Default)]
struct Library<'i> {
    maps: BTreeMap<TypeId, Value<'i>>,
    /// Each `Map(x => x.Member)` of Dapper.FluentMap.
    members: Vec<MappedMember>,
    reached: BTreeSet<MemberId>,
}

struct MappedMember {
    class: TypeId,
    name: String,
    column: Option<String>,
    is_ignored: bool,
}

impl TypeMaps {
    pub fn read(index: &Index, schema: &Schema) -> Self {
        let mut runner = Evaluator::new(index, Library::default(), 0);
        let setters = index.mentioning(SETTER).into_iter().collect();
        run_users(&mut runner, &setters);
        let mut answers = BTreeMap::new();
        if !runner.host.maps.is_empty() {
            let likely = LikelyNames::new(index, schema, &setters);
            for (class, map) in std::mem::take(&mut runner.host.maps) {
                let names = likely.of(index, class).into_iter();
                let filled =
                    |name: String| (name.clone(), member_for(&mut runner, class, &map, &name));
                answers.insert(class, names.map(filled).collect());
            }
        }
        let fluent = derived_classes(index, |_, base| is_entity_map(base.external_name()));
        for (map, _) in fluent {
            within_limits(&mut runner, index[map].sites[0], |r| construct(r, map));
        }
        for member in runner.host.members {
            let column = member.column.unwrap_or(member.name.clone());
            let filled = (!member.is_ignored).then_some(member.name);
            answers
                .entry(member.class)
                .or_insert_with(Vec::new)
                .push((column, filled));
        }
        Self(answers)
    }

    /// The names of the result columns that may fill this member.
    pub fn columns(&self, class: Option<TypeId>, member: &str) -> Vec<String> {
        let tried = class
            .and_then(|class| self.0.get(&class))
            .map_or(&[][..], Vec::as_slice);
        let own = tried
            .iter()
            .filter(|(_, filled)| filled.as_deref() == Some(member));
        let was_tried = tried.iter().any(|(column, _)| same_name(column, member));
        let own = own.map(|(column, _)| column.clone());
        own.chain((!was_tried).then(|| member.to_owned())).collect()
    }
}

fn is_entity_map(name: Option<&str>) -> bool {
    matches!(name, Some("EntityMap" | "DommelEntityMap"))
}

struct LikelyNames<'s> {
    /// The schema's column names that have underscores, by their letters in lower case.
    with_underscores: FxHashMap<String, BTreeSet<&'s str>>,
    /// The strings in the classes that set type maps.
    written: BTreeSet<String>,
}

impl<'s> LikelyNames<'s> {
    fn new(index: &Index, schema: &'s Schema, setters: &BTreeSet<MemberId>) -> Self {
        let mut with_underscores: FxHashMap<_, BTreeSet<_>> = FxHashMap::default();
        let columns = schema.tables.iter().flat_map(|table| &table.columns);
        for column in columns.filter(|column| column.name.contains('_')) {
            let letters = column.name.replace('_', "").to_lowercase();
            with_underscores
                .entry(letters)
                .or_default()
                .insert(&*column.name);
        }
        let mut written = BTreeSet::new();
        let beside = setters
            .iter()
            .flat_map(|&id| index.members_of(index[id].owner));
        for code in beside.flat_map(|member| &member.code) {
            walk(&index.body(code).statements, &mut |expr| {
                if let ExprKind::Literal(Constant::Text(text)) = &expr.kind
                    && !text.contains(char::is_whitespace)
                {
                    written.insert(text.clone());
                }
            });
        }
        Self {
            with_underscores,
            written,
        }
    }

    /// The column names to try. Empty if there are none but the members' own names.
    fn of(&self, index: &Index, class: TypeId) -> BTreeSet<String> {
        let members = instance_members(index, class);
        let mut names = self.written.clone();
        for (member, _) in &members {
            names.extend(member.attributes.iter().filter_map(|a| name_in(index, a)));
            let spellings = self.with_underscores.get(&*member.name.to_lowercase());
            names.extend(
                spellings
                    .into_iter()
                    .flatten()
                    .map(|name| (*name).to_owned()),
            );
        }
        if !names.is_empty() {
            names.extend(members.iter().map(|(member, _)| member.name.to_string()));
        }
        names
    }
}

fn name_in(index: &Index, attribute: &Attribute) -> Option<String> {
    index.attribute_text(attribute, Some(0), "Name")
}

fn member_for<'i>(
    runner: &mut Runner<'i>,
    class: TypeId,
    map: &Value<'i>,
    column: &str,
) -> Option<String> {
    runner.allow_steps(STEPS);
    let name = Value::text(column);
    let found = runner.call_named(map, "GetMember", vec![name.clone()]);
    let found = found.map(|found| found.unwrap_or(Value::NULL));
    match found
        .or_else(|| built_in_member(runner, map, name))
        .unwrap_or_default()
    {
        found @ Value::Reflected(_) => selected(runner, &found),
        found if found.is_null() => None,
        _ => by_attributes(runner.index, class, column).map(|member| member.name.to_string()),
    }
}

/// What a map that cannot be evaluated does if it is the usual one, which reads `[Column]`.
fn by_attributes<'i>(index: &'i Index, class: TypeId, column: &str) -> Option<&'i Member> {
    let members: Vec<_> = instance_members(index, class)
        .into_iter()
        .map(|m| m.0)
        .collect();
    let names_it = |a: &&Attribute| name_in(index, a).is_some_and(|name| same_name(&name, column));
    let claims = members
        .iter()
        .flat_map(|&m| m.attributes.iter().filter(names_it).map(move |a| (m, a)));
    let claims: Vec<_> = claims.collect();
    if let Some((member, _)) = claims.iter().find(|(_, a)| a.name.contains("Column")) {
        return Some(member);
    }
    let own = members
        .into_iter()
        .find(|member| same_name(&member.name, column))?;
    claims
        .iter()
        .all(|(member, _)| member.id == own.id)
        .then_some(own)
}

/// `GetMember` on one of Dapper's own maps.
fn built_in_member<'i>(
    runner: &mut Runner<'i>,
    map: &Value<'i>,
    column: Value<'i>,
) -> Option<Value<'i>> {
    let Value::Object(map) = map else { return None };
    let class = map.package_argument(0);
    match map.ty.external_name()? {
        "CustomPropertyTypeMap" => {
            let found = runner.invoke(&map.package_argument(1), vec![class, column]);
            Some(found.unwrap_or(Value::NULL))
        }
        "DefaultTypeMap" => {
            let (ty, column) = (class.as_type()?, column.as_text()?);
            let mut members = instance_members(runner.index, ty.declared()?).into_iter();
            let ignores_underscores = !runner
                .index
                .mentioning("MatchNamesWithUnderscores")
                .is_empty();
            let found = members.find(|(member, _)| {
                let is_joined = || same_name(&member.name, &column.replace('_', ""));
                same_name(&member.name, column) || (ignores_underscores && is_joined())
            });
            Some(found.map_or(Value::NULL, |(member, _)| Value::reflected(member.id, ty)))
        }
        _ => None,
    }
}

impl<'i> Reachable<'i> for Library<'i> {
    fn reached(&mut self) -> &mut BTreeSet<MemberId> {
        &mut self.reached
    }
}

impl<'i> Host<'i> for Library<'i> {
    fn call(runner: &mut Runner<'i>, call: &PackageCall<'i>) -> Option<Value<'i>> {
        let (index, first) = (runner.index, call.argument(0));
        match (&call.target, call.name) {
            (_, SETTER) => {
                runner.host.reached.extend(call.scope.member);
                let class = first.as_type()?.declared()?;
                runner.host.maps.insert(class, call.argument(1));
            }
            (Value::Object(_), "GetMember") => return built_in_member(runner, &call.target, first),
            (Value::Object(map), "Map") => {
                let mut bases = index.ancestry(&map.ty).into_iter();
                let base = bases.find(|base| is_entity_map(base.external_name()))?;
                let class = base.arguments().first()?.declared()?;
                let name = selected(runner, &first)?;
                let members = &mut runner.host.members;
                members.push(MappedMember {
                    class,
                    name,
                    column: None,
                    is_ignored: false,
                });
                return Some(Value::Handle(members.len() - 1));
            }
            (Value::Handle(at), "ToColumn") => runner.host.members[*at].column = text(&first),
            (Value::Handle(at), "Ignore") => runner.host.members[*at].is_ignored = true,
            (Value::Handle(_), _) => return chained(index, call, call.target.clone()),
            _ => return None,
        }
        Some(call.target.clone())
    }
}
