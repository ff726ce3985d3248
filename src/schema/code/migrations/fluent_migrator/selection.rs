//! What a migration's attributes say: whether it runs, and when.

use crate::csharp::eval::{Evaluator, Value};
use crate::csharp::{Attribute, Expr, ExprKind, Index, Type, TypeDef, TypeId};
use crate::model::{is_among, words};

const NAMESPACE: &str = "FluentMigrator";
const STEPS: usize = 10_000;
/// Words in tags, of the runs that make the database which we describe and of those that do not.
const WANTED_TAGS: &str = "sqlserver mssql server production prod live release";
const UNWANTED_TAGS: &str = "postgres postgresql npgsql pg mysql my mariadb sqlite lite oracle \
    firebird dev development debug local test tests testing qa uat staging demo sample";

pub struct Migration {
    pub class: TypeId,
    pub turn: Turn,
    /// False when that depends on the tags that the runner is given.
    pub certain: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    First,
    Version(i128),
    /// The numbers of a date, from which the attribute makes the version: its ticks, as a rule.
    Date(Vec<i128>),
    /// The numbers that the attribute is given, which most likely count up.
    Unknown(Vec<i128>),
    Last,
}

/// The attribute that makes the class one of FluentMigrator's migrations.
pub fn marker<'i>(index: &Index, class: &'i TypeDef) -> Option<&'i Attribute> {
    let is_marker = |attribute: &&Attribute| {
        let name = package_name(index, attribute);
        name == "Maintenance" || name.contains("Migration") && !name.starts_with("Skip")
    };
    let marker = class.attributes.iter().find(is_marker)?;
    let own = index.class_chain(class.id);
    let attributes = marker
        .ty
        .declared()
        .into_iter()
        .flat_map(|id| index.class_chain(id));
    let mut classes = own.chain(attributes).map(|id| &index[id]);
    let is_ours = classes.any(|class| {
        let mut written = class
            .bases
            .iter()
            .chain(class.attributes.iter().map(|own| &own.ty));
        index.imports(class.scope(), NAMESPACE)
            || written.any(|ty| index.comes_from(ty, class.scope(), NAMESPACE))
    });
    is_ours.then_some(marker)
}

/// The name of the package's attribute that this one is, or derives from.
fn package_name(index: &Index, attribute: &Attribute) -> String {
    let ancestry = index.ancestry(&attribute.ty);
    let name = ancestry
        .iter()
        .find_map(Type::external_name)
        .unwrap_or_default();
    name.trim_end_matches("Attribute").to_owned()
}

/// Those that a new database for production goes through.
pub fn in_order(index: &Index, classes: &[TypeId]) -> Vec<Migration> {
    let migration = |&class: &TypeId| {
        let marker = marker(index, &index[class])?;
        let runs = runs_by_tags(index, class);
        let is_wanted = runs != Some(false) && !is_only_for_updates(index, &index[class], marker);
        is_wanted.then(|| Migration {
            class,
            turn: turn(index, marker),
            certain: runs.is_some(),
        })
    };
    let mut all = Vec::from_iter(classes.iter().filter_map(migration));
    all.sort_by(|a, b| (&a.turn, &index[a.class].name).cmp(&(&b.turn, &index[b.class].name)));
    all
}

fn arguments<'i>(index: &'i Index, attribute: &'i Attribute) -> Vec<&'i Expr> {
    match index.body(&attribute.code).value().map(|expr| &expr.kind) {
        Some(ExprKind::New(new)) => new.arguments.iter().map(|own| &own.value).collect(),
        _ => Vec::new(),
    }
}

fn turn(index: &Index, marker: &Attribute) -> Turn {
    let (given, name) = (arguments(index, marker), package_name(index, marker));
    if name == "Maintenance" {
        return match given.first().and_then(|stage| stage.member_name()) {
            Some("BeforeAll" | "BeforeEach") => Turn::First,
            _ => Turn::Last,
        };
    }
    let made = Evaluator::new(index, (), STEPS).attribute(marker);
    // Any other attribute of a package makes its version in a way that the source does not show.
    if let Value::Object(object) = &made
        && (name == "Migration" || given.len() < 3)
        && let Some(version) = made
            .field("Version")
            .unwrap_or(object.package_argument(0))
            .as_number()
    {
        return Turn::Version(version);
    }
    let written = given
        .iter()
        .filter_map(|own| index.constant(own)?.display());
    let written = Vec::from_iter(written).join(" ");
    let numbers = written.split(|letter: char| !letter.is_ascii_digit());
    let numbers = Vec::from_iter(numbers.filter_map(|digits| digits.parse::<i128>().ok()));
    let is_year = |year: i128| (1990..2200).contains(&year);
    match numbers[..] {
        [year, 1..=12, 1..=31, ..] if is_year(year) => Turn::Date(numbers),
        [day, ..]
            if [4, 8, 10]
                .iter()
                .any(|digits| is_year(day / 10_i128.pow(*digits))) =>
        {
            Turn::Date(numbers)
        }
        _ => Turn::Unknown(numbers),
    }
}

/// A class runs if each of its `[Tags]` has one that the runner is given.
fn runs_by_tags(index: &Index, class: TypeId) -> Option<bool> {
    let attributes = index
        .class_chain(class)
        .flat_map(|id| &index[id].attributes);
    let mut runs = Some(true);
    for attribute in attributes.filter(|own| package_name(index, own) == "Tags") {
        let mut given = arguments(index, attribute);
        given.retain(|own| !matches!(own.member_name(), Some("RequireAll" | "RequireAny")));
        let tag = |own: &&Expr| {
            let stated = index
                .constant(own)
                .and_then(|own| own.as_text().map(str::to_owned));
            stated
                .or(own.member_name().map(str::to_owned))
                .unwrap_or_default()
        };
        let mut tags = Vec::from_iter(given.iter().map(tag));
        if tags.is_empty() {
            tags.push(attribute.name.clone());
        }
        let is = |list, tag: &String| words(tag).iter().any(|word| is_among(list, word));
        if tags.iter().all(|tag| is(UNWANTED_TAGS, tag)) {
            return Some(false);
        }
        if !tags.iter().any(|tag| is(WANTED_TAGS, tag)) {
            runs = None;
        }
    }
    runs
}

/// nopCommerce's migrations for upgrades, which a new database only records as applied.
fn is_only_for_updates(index: &Index, class: &TypeDef, marker: &Attribute) -> bool {
    let stated = arguments(index, marker)
        .last()
        .and_then(|own| own.member_name());
    let stated = stated.filter(|own| is_among("Installation NoMatter Update", own));
    let is_update = match marker.name.as_str() {
        "NopUpdateMigration" => true,
        "NopSchemaMigration" => stated.is_none_or(|own| own == "Update"),
        "NopMigration" => stated == Some("Update"),
        _ => false,
    };
    is_update || class.attribute("SkipMigrationOnInstall").is_some()
}
