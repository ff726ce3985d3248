//! Which code to read: first what can bring an enum or SQL in, then what the trails lead to.
//!
//! Each test here must hold for all code in which `reader` would find an origin or a command.

use rustc_hash::FxHashSet;

use super::context::{Context, Nature};
use super::graph::Node;
use crate::csharp::{CodeListKind, Index, Member, MemberId, MemberKind, Primitive, Type, TypeKind};

/// With an enum at hand, code needs one of these to get a plain value from it or to it.
const CONVERTING_CASTS: [&str; 13] = [
    "int", "long", "short", "byte", "sbyte", "uint", "ulong", "ushort", "char", "Int16", "Int32",
    "Int64", "Byte",
];
const CONVERTING_WORDS: [&str; 12] = [
    "ToString",
    "Convert",
    "Enum",
    "Cast",
    "Join",
    "switch",
    "Serialize",
    "SerializeObject",
    "Deserialize",
    "DeserializeObject",
    "To",
    "As",
];
const ALWAYS_READ: [&str; 5] = [
    "CreateMap",
    "DestinationTableName",
    "equals",
    "GroupJoin",
    "ParameterName",
];
const SQL_WORDS: [&str; 8] = [
    "select", "insert", "update", "delete", "merge", "exec", "execute", "where",
];
const SQL_COMPANIONS: [&str; 6] = ["from", "into", "set", "values", "exec", "execute"];

type Members = FxHashSet<MemberId>;

pub fn seeds(context: &Context) -> Members {
    let index = context.index;
    let mut seeds = mentioning_any(index, ALWAYS_READ);
    seeds.extend(converting(context));
    seeds.extend(using_constants(context));
    seeds.extend(holding_sql(context));
    // `string.Join` is far more common than LINQ's, which has lambdas.
    let joins = index.mentioning("Join").into_iter();
    seeds.extend(joins.filter(|&member| index.count_in_code(member, "=>") >= 3));
    seeds
}

fn mentioning_any<'a>(index: &Index, words: impl IntoIterator<Item = &'a str>) -> Members {
    let distinct: FxHashSet<_> = words.into_iter().collect();
    distinct
        .into_iter()
        .flat_map(|word| index.mentioning(word))
        .collect()
}

fn converting(context: &Context) -> Members {
    let index = context.index;
    let is_coded = |ty: &Type| matches!(context.nature(ty), Nature::Coded(_));
    let is_class = |ty: &Type| matches!(context.nature(ty), Nature::Coded(id) if index[id].kind != TypeKind::Enum);
    let coded_types: Vec<_> = index
        .types()
        .filter(|ty| is_coded(&ty.own_type()))
        .collect();
    let type_names = || (coded_types.iter().map(|ty| ty.name.as_str())).chain(index.aliases());
    let named = |wanted: &dyn Fn(&Member) -> bool| {
        let members = index
            .members()
            .filter(|m| m.kind != MemberKind::EnumMember && wanted(m));
        mentioning_any(index, members.map(|member| member.name.as_str()))
    };
    let takes = |m: &Member, is: &dyn Fn(&Type) -> bool| {
        is(&m.ty) || m.parameters.iter().any(|p| is(&p.ty))
    };

    let mut with_enum = mentioning_any(index, type_names());
    with_enum.extend(named(&|member| is_coded(&member.ty)));
    with_enum.extend(
        index
            .members()
            .filter(|m| takes(m, &is_coded))
            .map(|m| m.id),
    );
    let mut with_conversion = mentioning_any(index, CONVERTING_WORDS);
    with_conversion.extend(
        CONVERTING_CASTS
            .iter()
            .flat_map(|name| index.casting_to(name)),
    );
    with_conversion.extend(named(&|member| may_convert(context, member)));

    let mut found: Members = with_enum.intersection(&with_conversion).copied().collect();
    found.extend(type_names().flat_map(|name| index.casting_to(name)));
    found.extend(
        with_enum
            .iter()
            .filter(|&&member| chooses_between_texts(index, member)),
    );
    let naming = mentioning_any(index, type_names());
    found.extend(
        index
            .mentioning("nameof")
            .into_iter()
            .filter(|m| naming.contains(m)),
    );
    // An enum-like class converts without a word being said.
    let classes = coded_types.iter().filter(|ty| ty.kind != TypeKind::Enum);
    found.extend(mentioning_any(
        index,
        classes.map(|class| class.name.as_str()),
    ));
    found.extend(named(&|member| {
        is_class(&member.ty) && !member.modifiers.is_static
    }));
    found.extend(
        index
            .members()
            .filter(|m| takes(m, &is_class))
            .map(|m| m.id),
    );
    found
}

fn chooses_between_texts(index: &Index, member: MemberId) -> bool {
    ["? \"", "?\"", "? '"]
        .iter()
        .any(|choice| index.count_in_code(member, choice) > 0)
}

/// A method from an enum to a plain value or back, or a table that is keyed by an enum.
fn may_convert(context: &Context, member: &Member) -> bool {
    let index = context.index;
    if member.holds_value() {
        return member.ty.arguments().len() == 2 && index.is_enum(&member.ty.arguments()[0]);
    }
    let takes_enum = |ty: &Type| {
        index.is_enum(ty) || ty.external_name() == Some("Enum") || matches!(ty, Type::Parameter(_))
    };
    let gives_plain = member
        .ty
        .primitive()
        .is_some_and(|p| p == Primitive::String || p.range().is_some());
    let is_parser = member.name.ends_with("Enum") || member.name.starts_with("Parse");
    is_parser || gives_plain && member.parameters.first().is_some_and(|p| takes_enum(&p.ty))
}

fn using_constants(context: &Context) -> Members {
    let index = context.index;
    let lists = index.types().filter_map(|ty| context.code_list(ty.id));
    let mut found = Members::default();
    for list in lists.filter(|list| list.kind == CodeListKind::Constants) {
        let naming_class = index.mentioning(&index[list.ty].name);
        let names = list.members.iter().map(|m| index[m.id].name.as_str());
        found.extend(mentioning_any(index, names).into_iter().filter(|member| {
            naming_class.binary_search(member).is_ok()
                || index.has_in_scope(index[*member].site.scope, list.ty)
        }));
    }
    found
}

fn holding_sql(context: &Context) -> Members {
    let index = context.index;
    let quoting =
        |words: &[&str]| -> Members { words.iter().flat_map(|word| index.quoting(word)).collect() };
    let mut found: Members = (quoting(&SQL_WORDS).intersection(&quoting(&SQL_COMPANIONS)))
        .copied()
        .collect();
    for procedure in &context.schema.procedures {
        let mut words = procedure
            .name
            .name
            .split(|c: char| !c.is_alphanumeric() && c != '_');
        found.extend(
            words
                .next_back()
                .into_iter()
                .flat_map(|word| index.quoting(word)),
        );
    }
    // SQL that is kept in a constant is run by whatever names the constant.
    let mut constants: Vec<_> = found.iter().copied().collect();
    while let Some(constant) = constants.pop().map(|id| &index[id]) {
        if constant.holds_value() && constant.ty == Type::STRING {
            let users = index.mentioning(&constant.name).into_iter();
            constants.extend(users.filter(|&user| found.insert(user)));
        }
    }
    found
}

/// The code that can take a value out of this node, or with `backward`, put one in.
pub fn around(context: &Context, node: Node, backward: bool) -> Vec<MemberId> {
    let index = context.index;
    let users = |id: MemberId| {
        let member = &index[id];
        let name = if member.is_constructor() {
            &index[member.owner].name
        } else {
            &member.name
        };
        let bases = index.overridden(id);
        let declarations = || [id].into_iter().chain(bases.iter().copied());
        let mut users = index.mentioning(name);
        users.retain(|&user| declarations().any(|d| index.can_name(user, d)));
        users
    };
    match node {
        Node::Column(..) => (context.mapped_members(node).iter())
            .flat_map(|&m| around(context, Node::Member(m), backward))
            .collect(),
        Node::Member(member) => {
            let is_positional = matches!(index[member].kind, MemberKind::Positional(_));
            let constructors = index.constructors(index[member].owner).into_iter();
            let callers = constructors
                .filter(|_| is_positional && backward)
                .flat_map(users);
            users(member)
                .into_iter()
                .chain([member])
                .chain(callers)
                .collect()
        }
        Node::Parameter(method, _) if backward => users(method),
        Node::Parameter(method, _) if index[method].kind == MemberKind::PrimaryConstructor => {
            index[index[method].owner].members.clone()
        }
        Node::Return(method) if !backward => users(method),
        Node::Parameter(member, _) | Node::Return(member) | Node::Site(member, _) => vec![member],
    }
}
