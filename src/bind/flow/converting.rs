//! Finds, from its text alone, the code that may turn an enum into a plain value or back.

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, Nature};
use super::reach::Reach;
use crate::csharp::{Member, MemberId, MemberKind, Primitive, Type, TypeKind, library};

const NUMBER_TYPES: [&str; 13] = [
    "int", "long", "short", "byte", "sbyte", "uint", "ulong", "ushort", "char", "Int16", "Int32",
    "Int64", "Byte",
];

/// The names in one member's code that can stand for an enum, and for a conversion of one.
#[derive(Default)]
struct Names<'a> {
    values: Vec<&'a str>,
    converters: Vec<&'a str>,
}

pub fn members(context: &Context, reach: &mut Reach) -> FxHashSet<MemberId> {
    let index = context.index;
    let coded = |ty: &Type| match context.nature(ty) {
        Nature::Coded(id) => Some(index[id].kind),
        _ => None,
    };
    let mut enum_types = FxHashSet::default();
    let mut candidates: FxHashMap<MemberId, Names> = FxHashMap::default();
    // An enum-like class converts without a word being said, so all code that has one is read.
    let mut found = FxHashSet::default();
    let declared = index.types().map(|ty| (ty.name.as_str(), ty.own_type()));
    for (name, ty) in declared.chain(index.aliases()) {
        match coded(&ty) {
            Some(TypeKind::Enum) if enum_types.insert(name) => {
                found.extend(index.casting_to(name));
                candidates.extend(
                    index
                        .mentioning(name)
                        .into_iter()
                        .map(|m| (m, Names::default())),
                );
            }
            Some(TypeKind::Enum) | None => {}
            Some(_) => found.extend(index.mentioning(name)),
        }
    }
    for member in index.members().filter(|m| m.kind != MemberKind::EnumMember) {
        let parameters = member.parameters.iter().map(|p| (&*p.name, &p.ty));
        for (name, ty) in parameters.chain([("value", &member.ty)]) {
            match coded(ty) {
                Some(TypeKind::Enum) => candidates.entry(member.id).or_default().values.push(name),
                Some(_) => found.extend([member.id]),
                None => {}
            }
        }
        match coded(&member.ty) {
            Some(TypeKind::Enum) => (reach.users(member.id).into_iter()).for_each(|user| {
                candidates
                    .entry(user)
                    .or_default()
                    .values
                    .push(&member.name)
            }),
            Some(_) => found.extend(reach.users(member.id)),
            None => {}
        }
    }
    for converter in index.members().filter(|m| may_convert(context, m)) {
        for user in reach.users(converter.id) {
            candidates
                .entry(user)
                .and_modify(|names| names.converters.push(&converter.name));
        }
    }
    for (member, mut names) in candidates {
        let mut statements = index.source_of(member).flat_map(|code| code.split(';'));
        if !found.contains(&member) && statements.any(|s| converts(s, &mut names, &enum_types)) {
            found.insert(member);
        }
    }
    found
}

/// Whether a statement has both an enum and something that could make a plain value of it. The
/// variables that it declares from an enum are added to the names.
fn converts<'a>(statement: &'a str, names: &mut Names<'a>, enum_types: &FxHashSet<&str>) -> bool {
    let words = statement.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let is_enum = |word: &&str| enum_types.contains(word) || names.values.contains(word);
    if !words.iter().any(is_enum) {
        return false;
    }
    let has = |marks: &[&str]| marks.iter().any(|mark| statement.contains(mark));
    let is_conversion = |(at, &word): (usize, &&str)| {
        let (before, after) = (&words[at.saturating_sub(2)..at], &words[at + 1..]);
        match word {
            "Enum" | "Serialize" | "SerializeObject" | "Deserialize" | "DeserializeObject" => true,
            "ToString" => before.iter().any(is_enum),
            "Convert" | "Join" => after.iter().take(5).any(is_enum),
            "nameof" | "Cast" | "To" | "As" => {
                after.first().is_some_and(|next| enum_types.contains(next))
            }
            "switch" => {
                has(&["=> \"", "=> '", "= \"", "= '"])
                    || words.iter().any(|w| w.parse::<u64>().is_ok())
            }
            _ if NUMBER_TYPES.contains(&word) => statement.match_indices(word).any(|(at, _)| {
                let after = &statement[at + word.len()..];
                after.starts_with(')')
                    || after.starts_with("?)")
                    || statement[..at].ends_with("Cast<")
            }),
            _ => names.converters.contains(&word),
        }
    };
    let is_lone_hole = |rest: &str| {
        rest.split_once('}')
            .is_some_and(|(_, after)| after.starts_with('"'))
    };
    let found = words.iter().enumerate().any(is_conversion)
        || has(&["? \"", "?\"", "? '"]) && has(&["==", "!=", " is "])
        || statement.split("$\"{").skip(1).any(is_lone_hole);
    let declared =
        (words.windows(2)).filter(|pair| pair[0] == "var" || enum_types.contains(pair[0]));
    names.values.extend(
        declared
            .map(|pair| pair[1])
            .filter(|name| !name.starts_with(char::is_uppercase)),
    );
    found
}

/// A method from an enum to a plain value or back, or a table that is keyed by an enum.
fn may_convert(context: &Context, member: &Member) -> bool {
    let index = context.index;
    if member.holds_value() {
        return library::is_dictionary(&member.ty)
            && member
                .ty
                .arguments()
                .first()
                .is_some_and(|key| index.is_enum(key));
    }
    let takes_enum = |ty: &Type| {
        index.is_enum(ty) || ty.external_name() == Some("Enum") || matches!(ty, Type::Parameter(_))
    };
    let gives_plain =
        (member.ty.primitive()).is_some_and(|p| p == Primitive::String || p.range().is_some());
    let is_parser = !member.type_parameters.is_empty()
        && (member.name.ends_with("Enum") || member.name.starts_with("Parse"));
    is_parser || gives_plain && member.parameters.first().is_some_and(|p| takes_enum(&p.ty))
}
