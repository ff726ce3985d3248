//! What we know of the base library's and LINQ's signatures, which are not in the source.

use super::{Primitive, Type};

/// A generic type whose name ends like this is a sequence of its type argument.
const SEQUENCE_SUFFIXES: [&str; 15] = [
    "List",
    "Set",
    "Collection",
    "Enumerable",
    "Queryable",
    "Query",
    "Array",
    "Table",
    "Queue",
    "Stack",
    "Span",
    "Bag",
    "Result",
    "Segment",
    "QueryOver",
];

/// What a mapper's configuration is called on. Its arguments are the source and the destination.
pub(super) const MAPPING: &str = "IMappingExpression";

/// How a method of a sequence relates its result to the sequence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SequenceMethod {
    /// Some or all of the same elements.
    Keeps,
    /// One of the elements, or the least or greatest of what its lambda gives.
    Picks,
    /// What its last lambda gives for each element.
    Projects,
    /// The elements of what its last lambda gives.
    Flattens,
    Groups,
    /// A dictionary or a lookup.
    Indexes,
    /// It visits the elements and returns none of them.
    Visits,
}

impl SequenceMethod {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.strip_suffix("Async").unwrap_or(name) {
            "Where"
            | "OrderBy"
            | "OrderByDescending"
            | "ThenBy"
            | "ThenByDescending"
            | "Order"
            | "Skip"
            | "Take"
            | "SkipWhile"
            | "TakeWhile"
            | "Distinct"
            | "DistinctBy"
            | "Reverse"
            | "Concat"
            | "Union"
            | "Except"
            | "Intersect"
            | "Append"
            | "Prepend"
            | "DefaultIfEmpty"
            | "ToList"
            | "ToArray"
            | "ToHashSet"
            | "ToImmutableList"
            | "ToImmutableArray"
            | "AsEnumerable"
            | "AsQueryable"
            | "AsAsyncEnumerable"
            | "AsReadOnly"
            | "AsList"
            | "FindAll"
            | "Include"
            | "ThenInclude"
            | "AsNoTracking"
            | "AsTracking"
            | "AsSplitQuery"
            | "AsSingleQuery"
            | "IgnoreQueryFilters"
            | "AsNoTrackingWithIdentityResolution"
            | "TagWith"
            | "FromSql"
            | "FromSqlRaw"
            | "FromSqlInterpolated"
            | "Fetch"
            | "LoadWith"
            | "List" => Self::Keeps,
            "First" | "FirstOrDefault" | "Single" | "SingleOrDefault" | "Last"
            | "LastOrDefault" | "ElementAt" | "ElementAtOrDefault" | "Find" | "Min" | "Max"
            | "MinBy" | "MaxBy" | "Dequeue" | "Pop" | "Peek" => Self::Picks,
            "Select" | "ConvertAll" | "Join" | "GroupJoin" => Self::Projects,
            "SelectMany" => Self::Flattens,
            "GroupBy" => Self::Groups,
            "ToDictionary" | "ToLookup" => Self::Indexes,
            "Any" | "All" | "Count" | "LongCount" | "Sum" | "Average" | "Exists" | "ForEach"
            | "RemoveAll" | "FindIndex" | "TrueForAll" | "ExecuteUpdate" => Self::Visits,
            _ => return None,
        })
    }
}

/// A package's members that give back the value they are used on, for our purposes.
pub fn is_transparent(member: &str) -> bool {
    matches!(
        member,
        "ConfigureAwait" | "GetAwaiter" | "GetResult" | "AsTask" | "GetValueOrDefault"
    )
}

pub fn is_mapping(ty: &Type) -> bool {
    ty.external_name() == Some(MAPPING)
}

/// Whether the method is one of a chain, as a predicate's `And` is.
pub(super) fn returns_itself(owner: &Type, method: &str) -> bool {
    match owner.external_name() {
        Some("StringBuilder") => method.starts_with("Append") || method == "Replace",
        Some("Expression" | "ExpressionStarter") => matches!(method, "And" | "Or" | "Start"),
        _ => false,
    }
}

/// What a package's method most likely gives a lambda: the one type that the receiver, or else the
/// call, is generic over.
pub(super) fn lambda_subject(owner: &Type, type_arguments: &[Type]) -> Type {
    match (delegate_signature(owner), owner.arguments(), type_arguments) {
        (Some(([subject], _)), ..) | (None, [subject], []) | (None, _, [subject]) => {
            subject.clone()
        }
        _ => Type::Unknown,
    }
}

pub fn sequence_of(element: Type) -> Type {
    Type::named("IEnumerable", vec![element])
}

pub(super) fn element_type(ty: &Type) -> Option<Type> {
    let name = ty.external_name()?;
    match ty.arguments() {
        [_, element] if name == "IGrouping" => Some(element.clone()),
        [element, _] if name == "IIncludableQueryable" => Some(element.clone()),
        pair @ [_, _] if name == "ILookup" => Some(Type::named("IGrouping", pair.to_vec())),
        pair @ [_, _] if is_dictionary(ty) => Some(Type::named("KeyValuePair", pair.to_vec())),
        [element] if SEQUENCE_SUFFIXES.iter().any(|s| name.ends_with(s)) => Some(element.clone()),
        _ => None,
    }
}

/// A package's interface is known only by its name.
pub fn is_interface_name(name: &str) -> bool {
    (name.strip_prefix('I')).is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

pub fn is_dictionary(ty: &Type) -> bool {
    ty.external_name()
        .is_some_and(|n| n.ends_with("Dictionary"))
}

/// The parameters and the result of `Func`, `Action` and the like, inside `Expression` or not.
pub(super) fn delegate_signature(ty: &Type) -> Option<(&[Type], Option<&Type>)> {
    match (ty.external_name()?, ty.arguments()) {
        ("Expression", [inner]) => delegate_signature(inner),
        ("Func" | "Converter", [parameters @ .., result]) => Some((parameters, Some(result))),
        ("Action" | "Predicate", parameters) => Some((parameters, None)),
        _ => None,
    }
}

pub(super) fn property_type(owner: &Type, name: &str) -> Type {
    match (name, owner.arguments()) {
        ("Value", _) if matches!(owner, Type::Nullable(_)) => owner.without_nullable().clone(),
        ("Value" | "Entity", [.., value]) | ("Key", [value, _]) => value.clone(),
        ("Keys", [item, _]) | ("Values", [_, item]) | ("Local", [item]) => {
            sequence_of(item.clone())
        }
        ("Count" | "Length", _) => Type::INT,
        ("HasValue", _) => Type::BOOL,
        ("Empty", _) if *owner == Type::STRING => Type::STRING,
        ("MinValue" | "MaxValue" | "Now" | "UtcNow" | "Today", _)
            if owner.primitive().is_some()
                || matches!(owner.external_name(), Some("DateTime" | "DateTimeOffset")) =>
        {
            owner.clone()
        }
        _ => Type::Unknown,
    }
}

/// What a package's method returns, where its name and type arguments tell.
pub(super) fn method_type(owner: &Type, name: &str, type_arguments: &[Type]) -> Type {
    let name = name.strip_suffix("Async").unwrap_or(name);
    let starts = |verbs: &[&str]| verbs.iter().any(|verb| name.starts_with(verb));
    let converted = (name.strip_prefix("To").or(name.strip_prefix("Get")))
        .and_then(Primitive::from_system_name)
        .filter(|&primitive| primitive != Primitive::Object);
    match (name, type_arguments) {
        (_, []) if let Some(primitive) = converted => Type::Primitive(primitive),
        ("Parse", []) if owner.primitive().is_some() => owner.clone(),
        ("Serialize" | "SerializeObject" | "GetName", _) => Type::STRING,
        ("Equals" | "Contains" | "HasFlag" | "StartsWith" | "EndsWith", _) => Type::BOOL,
        ("IsNullOrEmpty" | "IsNullOrWhiteSpace" | "TryParse" | "IsDefined", _) => Type::BOOL,
        ("Split", _) if *owner == Type::STRING => Type::Array(Box::new(Type::STRING)),
        (_, []) if *owner == Type::STRING && !name.ends_with("IndexOf") => Type::STRING,
        ("Map" | "Adapt", [.., result]) => result.clone(),
        ("Query", [_, _, .., result]) | ("ProjectToType", [result]) => sequence_of(result.clone()),
        (
            "Set" | "Query" | "GetTable" | "CreateObjectSet" | "OfType" | "Cast" | "GetAll"
            | "GetValues" | "SqlQuery" | "SqlQueryRaw" | "Select" | "Fetch" | "QueryOver"
            | "ProjectTo" | "Empty",
            [element],
        ) => sequence_of(element.clone()),
        ("Read", [element]) => sequence_of(element.clone()),
        (_, [result])
            if starts(&[
                "Get",
                "Find",
                "Load",
                "Resolve",
                "Deserialize",
                "Parse",
                "Field",
            ]) || starts(&[
                "ReadSingle",
                "ReadFirst",
                "Single",
                "First",
                "QuerySingle",
                "QueryFirst",
                "ExecuteScalar",
            ]) =>
        {
            result.clone()
        }
        _ => Type::Unknown,
    }
}
