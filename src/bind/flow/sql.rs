//! Finds which SQL each command, reader and row holds, and links what is done with it to columns.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, Nature};
use super::graph::*;
use crate::csharp::{MemberId, Type};
use crate::model::{
    ColumnName, DEFAULT_SCHEMA, ObjectName, SqlJoin, SqlSource, TypeFamily, same_name,
};
use crate::tsql;

#[derive(Default)]
pub struct SqlLinks {
    parameters: Vec<ParameterLink>,
    result_sets: Vec<Vec<ResultColumn>>,
    pub joins: Vec<SqlJoin>,
}

struct ParameterLink {
    parameter: String,
    column: ColumnName,
    role: ParameterRole,
}

#[derive(Clone, Copy, PartialEq)]
enum ParameterRole {
    Written,
    Read,
}

struct ResultColumn {
    name: String,
    source: Option<ColumnName>,
}

impl From<&crate::model::SqlLinks> for SqlLinks {
    fn from(links: &crate::model::SqlLinks) -> Self {
        let link = |parameter: &String, column: &ColumnName, role| ParameterLink {
            parameter: parameter.clone(),
            column: column.clone(),
            role,
        };
        let sent = (links.writes.iter().map(|w| (&w.column, &w.value)))
            .chain(links.tests.iter().map(|t| (&t.column, &t.value)))
            .filter(|(_, value)| !value.contains(&SqlSource::Computed))
            .flat_map(|(column, value)| {
                value.iter().filter_map(move |source| match source {
                    SqlSource::Parameter(name) => Some(link(name, column, ParameterRole::Written)),
                    _ => None,
                })
            });
        let read = links.outputs.iter().flat_map(|(name, value)| {
            let columns = value.iter().filter_map(SqlSource::column);
            columns.map(move |column| link(name, column, ParameterRole::Read))
        });
        let result = |result: &crate::model::ResultColumn| ResultColumn {
            name: result.name.clone(),
            source: match &result.value[..] {
                [only] => only.column().cloned(),
                _ => None,
            },
        };
        let sets = links.result_sets.iter();
        Self {
            parameters: sent.chain(read).collect(),
            result_sets: sets.map(|set| set.iter().map(result).collect()).collect(),
            joins: links.joins.clone(),
        }
    }
}

/// What the commands that have been found so far prove.
pub struct Commands {
    /// In the order of `Facts::commands`.
    pub links: Vec<Arc<SqlLinks>>,
    ignores_underscores: bool,
}

/// The edges and origins that SQL adds to the graph, and the nodes that hold some SQL.
#[derive(Default)]
pub struct Linked {
    pub edges: Vec<Edge>,
    pub origins: Vec<Origin>,
    /// With whether a command adopts the node, so that its sources matter too.
    pub holders: Vec<(Node, bool)>,
}

impl Commands {
    pub fn new(context: &Context) -> Self {
        Self {
            links: Vec::new(),
            ignores_underscores: !(context.index.mentioning("MatchNamesWithUnderscores"))
                .is_empty(),
        }
    }

    pub fn link(&mut self, context: &Context, facts: &Facts) -> Linked {
        let new = facts.commands[self.links.len()..].iter();
        (self.links).extend(new.map(|(_, statement, _)| Arc::new(links_of(context, statement))));
        let mut linker = Linker {
            context,
            ignores_underscores: self.ignores_underscores,
            linked: Linked::default(),
        };
        let handovers = Handovers::new(facts);
        for ((command, ..), links) in facts.commands.iter().zip(&self.links) {
            if links.parameters.is_empty() && links.result_sets.is_empty() {
                continue;
            }
            for (holder, is_adopted) in handovers.holders_of(*command) {
                linker.linked.holders.push((holder, is_adopted));
                let accesses = handovers.accesses.get(&holder).into_iter().flatten();
                accesses.for_each(|access| linker.access(access, links));
            }
        }
        linker.linked
    }
}

fn links_of(context: &Context, statement: &Statement) -> SqlLinks {
    match statement {
        Statement::Text(sql) => (&tsql::links(sql, context.schema, &[])).into(),
        Statement::Procedure(at) => (&context.schema.procedures[*at].links).into(),
        Statement::BulkCopy(table, pairs) => SqlLinks {
            parameters: bulk_copy_links(context, table, pairs).unwrap_or_default(),
            ..SqlLinks::default()
        },
    }
}

/// Without mappings the copy goes by position, and people keep the names the same.
fn bulk_copy_links(
    context: &Context,
    table: &str,
    pairs: &[(String, String)],
) -> Option<Vec<ParameterLink>> {
    let (schema, name) = tsql::parse_object_name(table)?;
    let table = (context.schema).table(&ObjectName::new(
        schema.as_deref().unwrap_or(DEFAULT_SCHEMA),
        name,
    ))?;
    let same = (table.columns.iter().filter(|_| pairs.is_empty())).map(|c| (&c.name, &c.name));
    let links = pairs
        .iter()
        .map(|(from, to)| (from, to))
        .chain(same)
        .filter_map(|(from, to)| {
            Some(ParameterLink {
                parameter: from.clone(),
                column: table.name.column(&table.column(to)?.name),
                role: ParameterRole::Written,
            })
        });
    Some(links.collect())
}

#[derive(Default)]
struct Handovers<'a> {
    to: FxHashMap<Node, Vec<Node>>,
    from: FxHashMap<Node, Vec<Node>>,
    accesses: FxHashMap<Node, Vec<&'a Access>>,
    commands: FxHashSet<Node>,
}

impl<'a> Handovers<'a> {
    fn new(facts: &'a Facts) -> Self {
        let mut all = Self::default();
        for &(from, to) in &facts.handovers {
            all.to.entry(from).or_default().push(to);
            all.from.entry(to).or_default().push(from);
        }
        for access in &facts.accesses {
            all.accesses.entry(access.holder).or_default().push(access);
        }
        all.commands = facts.commands.iter().map(|command| command.0).collect();
        all
    }

    /// Where the command is copied to, and where what it adopts came from.
    ///
    /// A parameter may be given other callers' bags, so only a command's own maker adopts.
    fn holders_of(&self, command: Node) -> Vec<(Node, bool)> {
        let accesses = self.accesses.get(&command).into_iter().flatten();
        let adopted = accesses.filter_map(|access| match access.kind {
            AccessKind::Adopt(bag) => Some((bag, true)),
            _ => None,
        });
        let mut pending: Vec<_> = adopted.chain([(command, false)]).collect();
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        while let Some((node, is_adopted)) = pending.pop() {
            if node != command && self.commands.contains(&node) || !seen.insert((node, is_adopted))
            {
                continue;
            }
            found.push((node, is_adopted));
            // Only its own body knows which text a command in a field has at the moment.
            let onward = self.to.get(&node).into_iter().flatten();
            let is_shared = |to: &Node| matches!(to, Node::Member(_)) && self.from[to].len() > 1;
            pending.extend(onward.filter(|to| !is_shared(to)).map(|&to| (to, false)));
            let sources = self.from.get(&node).filter(|_| is_adopted);
            pending.extend(sources.into_iter().flatten().map(|&from| (from, true)));
        }
        found
    }
}

struct Linker<'a> {
    context: &'a Context<'a>,
    ignores_underscores: bool,
    linked: Linked,
}

impl Linker<'_> {
    fn access(&mut self, access: &Access, links: &SqlLinks) {
        let place = access.place;
        let sent = || (links.parameters.iter()).filter(|link| link.role != ParameterRole::Read);
        let named = |link: &&ParameterLink, name: &str| {
            same_name(&link.parameter, name.trim_start_matches('@'))
        };
        match &access.kind {
            AccessKind::Send(name, value) => {
                for link in sent().filter(|link| named(link, name)) {
                    self.edges(&[*value], &self.column(&link.column), place);
                }
            }
            AccessKind::SendObject(ty) => {
                for (member, member_type) in self.context.index.value_members(ty) {
                    let name = &self.context.index[member].name;
                    for link in sent().filter(|link| named(link, name)) {
                        self.pair(
                            &link.column,
                            (ty, member, &member_type),
                            Sighting::Written,
                            place,
                        );
                    }
                }
            }
            AccessKind::Read(key, value) => {
                let outputs =
                    (links.parameters.iter()).filter(|link| link.role == ParameterRole::Read);
                let outputs =
                    outputs.filter(|link| matches!(key, Key::Name(name) if named(link, name)));
                for column in outputs
                    .map(|link| &link.column)
                    .chain(result_column(links, key))
                {
                    self.edges(&self.column(column), &[*value], place);
                }
            }
            AccessKind::ReadObjects(types) => self.read_objects(types, links, place),
            AccessKind::Adopt(_) => {}
        }
    }

    /// With several types to a row, a name that two of them have could go to either.
    fn read_objects(&mut self, types: &[Type], links: &SqlLinks, place: Place) {
        let index = self.context.index;
        let members: Vec<_> = (types.iter())
            .flat_map(|ty| {
                index
                    .value_members(ty)
                    .into_iter()
                    .map(move |m| (ty, m.0, m.1))
            })
            .filter(|(_, member, _)| !index[*member].modifiers.is_static)
            .collect();
        for result in links.result_sets.iter().flatten() {
            let plain = result
                .name
                .replace('_', if self.ignores_underscores { "" } else { "_" });
            let named: Vec<_> = (members.iter())
                .filter(|m| {
                    [&result.name, &plain]
                        .iter()
                        .any(|name| same_name(&index[m.1].name, name))
                })
                .collect();
            let source = result_column(links, &Key::Name(result.name.clone()));
            if let ([(owner, member, ty)], Some(column)) = (&named[..], source) {
                self.pair(column, (owner, *member, ty), Sighting::Cast, place);
            }
        }
    }

    /// Links a column to an object's member, which is written to it or read from it.
    fn pair(
        &mut self,
        column: &ColumnName,
        (owner, member, ty): (&Type, MemberId, &Type),
        sighting: Sighting,
        place: Place,
    ) {
        let (context, columns) = (self.context, self.column(column));
        // A collection is a list for `IN`, or else stored in a way that we do not know.
        let is_text = (columns.iter().filter_map(|&c| context.column(c)))
            .any(|(_, c)| c.family() == Some(TypeFamily::Text));
        if is_text && context.index.element_type(ty).is_some() {
            return;
        }
        let members = context.member_nodes(member, owner, false);
        let code = match (context.nature(ty), sighting) {
            (Nature::Plain, Sighting::Written) => return self.edges(&members, &columns, place),
            (Nature::Plain, _) => return self.edges(&columns, &members, place),
            (Nature::Coded(list), Sighting::Written) => context.sent_code(list),
            (Nature::Coded(list), _) => context.read_code(list),
            _ => None,
        };
        let origins = code.into_iter().zip(columns);
        (self.linked.origins).extend(origins.map(|(code, node)| Origin {
            node,
            code,
            sighting,
            place,
        }));
    }

    fn column(&self, name: &ColumnName) -> Vec<Node> {
        self.context.column_node(name).into_iter().collect()
    }

    fn edges(&mut self, sources: &[Node], targets: &[Node], place: Place) {
        for (&from, &to) in sources
            .iter()
            .flat_map(|from| targets.iter().map(move |to| (from, to)))
        {
            let link = Link::Sql;
            (self.linked.edges).extend((from != to).then_some(Edge {
                from,
                to,
                link,
                place,
            }));
        }
    }
}

/// The column behind a result, unless the name or position could mean more than one.
fn result_column<'a>(links: &'a SqlLinks, key: &Key) -> Option<&'a ColumnName> {
    let matching = |set: &'a Vec<ResultColumn>| -> Vec<_> {
        match key {
            Key::Name(name) => set.iter().filter(|c| same_name(&c.name, name)).collect(),
            Key::Position(at) => set.get(*at).into_iter().collect(),
        }
    };
    let mut results = links.result_sets.iter().flat_map(matching);
    let first = results.next()?.source.as_ref()?;
    results
        .all(|other| other.source.as_ref() == Some(first))
        .then_some(first)
}
