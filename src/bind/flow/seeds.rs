//! The code to read first: whatever can bring an enum or SQL into the graph.
//!
//! Each test here must hold for all code in which `reader` would find an origin or a command.

use rustc_hash::FxHashSet;

use super::context::Context;
use super::converting;
use super::reach::Reach;
use crate::csharp::{CodeList, CodeListKind, Index, MemberId, Type};

const ALWAYS_READ: [&str; 5] = [
    "CreateMap",
    "DestinationTableName",
    "equals",
    "GroupJoin",
    "ParameterName",
];
/// A statement's verb, and words of which it needs one to name a column.
const SQL_PAIRS: [(&str, &[&str]); 7] = [
    ("select", &["from"]),
    ("insert", &["values", "select"]),
    ("update", &["set"]),
    ("delete", &["where"]),
    ("merge", &["using"]),
    ("exec", &["exec"]),
    ("execute", &["execute"]),
];

type Members = FxHashSet<MemberId>;

pub fn seeds(context: &Context, reach: &mut Reach) -> Members {
    let index = context.index;
    let mut seeds = mentioning_any(index, ALWAYS_READ);
    seeds.extend(converting::members(context, reach));
    seeds.extend(using_constants(context));
    seeds.extend(holding_sql(context));
    // `string.Join` is far more common than LINQ's.
    let joins = index.mentioning("Join").into_iter();
    let is_linq = |code: &str| code.matches(".Join(").count() > code.matches("tring.Join(").count();
    seeds.extend(joins.filter(|&member| index.source_of(member).any(is_linq)));
    seeds
}

fn mentioning_any<'a>(index: &Index, words: impl IntoIterator<Item = &'a str>) -> Members {
    let distinct: FxHashSet<_> = words.into_iter().collect();
    distinct
        .into_iter()
        .flat_map(|word| index.mentioning(word))
        .collect()
}

fn using_constants(context: &Context) -> Members {
    let index = context.index;
    let lists = index.types().filter_map(|ty| context.code_list(ty.id));
    let mut found = Members::default();
    for list in lists.filter(|list| list.kind == CodeListKind::Constants) {
        let naming_class = index.mentioning(&index[list.ty].name);
        let names = list.members.iter().map(|m| index[m.id].name.as_str());
        let class = format!("{}.", index[list.ty].name);
        found.extend(mentioning_any(index, names).into_iter().filter(|member| {
            naming_class.binary_search(member).is_ok()
                && index
                    .source_of(*member)
                    .any(|code| names_a_member(code, &class, &list, index))
                || index.has_in_scope(index[*member].site.scope, list.ty)
        }));
    }
    found
}

fn names_a_member(code: &str, class_and_dot: &str, list: &CodeList, index: &Index) -> bool {
    let mut after_class = code.split(class_and_dot).skip(1);
    after_class.any(|rest| {
        list.members
            .iter()
            .any(|m| rest.starts_with(&index[m.id].name))
    })
}

fn holding_sql(context: &Context) -> Members {
    let index = context.index;
    let quoting =
        |words: &[&str]| -> Members { words.iter().flat_map(|word| index.quoting(word)).collect() };
    let mut found: Members = (SQL_PAIRS.iter())
        .flat_map(|(verb, companions)| &quoting(&[verb]) & &quoting(companions))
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
