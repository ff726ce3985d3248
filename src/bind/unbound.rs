//! The enums that no column is known to hold, and which of them head for the database.
//!
//! Each lead, blind spot and lost claim is a [`Sign`] of a list. A sign counts unless its column
//! has a meaning, or a note denies or hides it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::form::declared_members;
use super::notes::hidden_columns;
use crate::csharp::{self, CodeList, CodeListKind, Index};
use crate::model::{
    BlindKind, Column, ColumnName, DeclaredMember, Literal, ObjectName, Outcome, Reason, Reasoning,
    Table, TableKind, UnboundEnum, ValueListOrigin, essence, simple_name,
};

/// A class with a longer constant holds SQL, messages or keys.
const MAX_CODE_CHARS: usize = 50;

/// Comes before the notes hide anything, since it must know what they do. Sorted by name.
pub fn unbound_enums(index: &Index, tables: &[Table], reasoning: &Reasoning) -> Vec<UnboundEnum> {
    let database = Database::new(tables, reasoning);
    let mut signs = signs(reasoning);
    for definition in &reasoning.enums {
        signs.entry(&definition.id).or_default();
    }
    let settled = database.settled_lists();
    let mut taken = BTreeSet::new();
    let mut unbound = BTreeMap::<Shape, UnboundEnum>::new();
    csharp::on_deep_stack(|| {
        for &id in &settled {
            taken.extend(
                lists_named(index, id).map(|list| shape(id, declared_members(index, &list))),
            );
        }
        for (&id, signs) in &signs {
            for list in lists_named(index, id) {
                let members = declared_members(index, &list);
                let shape = shape(id, members.clone());
                let found = database.judge(id, &list, members, signs);
                match (found, unbound.get_mut(&shape)) {
                    (Judged::Withheld, _) => drop(taken.insert(shape)),
                    (Judged::NoList, _) => {}
                    (Judged::Unbound(found), Some(twin)) => merge(twin, found),
                    (Judged::Unbound(found), None) => drop(unbound.insert(shape, found)),
                }
            }
        }
    });
    unbound.retain(|shape, _| !taken.contains(shape));
    let mut unbound: Vec<_> = unbound.into_values().collect();
    unbound.sort_by(|a, b| a.id.cmp(&b.id));
    unbound
}

/// Lists that have the same simple name and the same members are one.
type Shape = (String, Vec<DeclaredMember>);

fn shape(id: &str, mut members: Vec<DeclaredMember>) -> Shape {
    members.sort();
    (simple_name(id).to_owned(), members)
}

fn merge(list: &mut UnboundEnum, twin: UnboundEnum) {
    list.is_likely |= twin.is_likely;
    list.tables.extend(twin.tables);
    list.tables.sort();
    list.tables.dedup();
}

fn lists_named<'a>(index: &'a Index, id: &'a str) -> impl Iterator<Item = CodeList> + 'a {
    let named = index.types_named(simple_name(id)).iter();
    let own = named.filter(|&&ty| !index.is_in_package(index[ty].scope()));
    (own.filter(move |&&ty| index[ty].full_name == id)).filter_map(|&ty| index.code_list(ty))
}

/// Where a list was last seen.
enum Sign<'a> {
    Column(&'a ColumnName),
    /// At a column, but only in values that may be other things too.
    AmongOthers(&'a ColumnName),
    Table(&'a ObjectName),
    /// On its way to a table that is not known.
    Database,
    /// In a call that could not be followed.
    Call,
}

fn signs(reasoning: &Reasoning) -> BTreeMap<&str, Vec<Sign<'_>>> {
    let mut signs = BTreeMap::<&str, Vec<Sign>>::new();
    for claim in &reasoning.claims {
        let sign = match claim.reason {
            _ if claim.outcome == Outcome::Accepted => continue,
            Some(Reason::OnlyMarkers | Reason::NoList) => continue,
            Some(Reason::OnlyAmongOthers) => Sign::AmongOthers(&claim.column),
            _ => Sign::Column(&claim.column),
        };
        signs.entry(&claim.binding.id).or_default().push(sign);
    }
    for lead in &reasoning.leads {
        let of_list = signs.entry(&lead.list).or_default();
        match (&lead.column, &lead.tables[..]) {
            (Some(column), _) => of_list.push(Sign::Column(column)),
            (None, []) => of_list.push(Sign::Database),
            (None, tables) => of_list.extend(tables.iter().map(Sign::Table)),
        }
    }
    for spot in &reasoning.blind_spots {
        for list in &spot.lists {
            let of_list = signs.entry(list).or_default();
            match (spot.kind, &spot.columns[..]) {
                (BlindKind::UnknownSql | BlindKind::UnknownName, []) => {
                    of_list.push(Sign::Database)
                }
                (_, []) => of_list.push(Sign::Call),
                (_, columns) => of_list.extend(columns.iter().map(Sign::Column)),
            }
        }
    }
    signs
}

enum Judged {
    Unbound(UnboundEnum),
    /// It concerns only what the notes hide.
    Withheld,
    /// It is empty, or a class whose constants nothing shows to be codes.
    NoList,
}

struct Database<'a> {
    tables: FxHashMap<&'a ObjectName, &'a Table>,
    reasoning: &'a Reasoning,
    hidden: BTreeSet<ColumnName>,
    /// The tables that have an open column, by the column's name and by both names together.
    open_by_name: FxHashMap<Vec<String>, Vec<&'a ObjectName>>,
}

impl<'a> Database<'a> {
    fn new(tables: &'a [Table], reasoning: &'a Reasoning) -> Self {
        let mut database = Self {
            tables: tables.iter().map(|table| (&table.name, table)).collect(),
            reasoning,
            hidden: hidden_columns(tables, reasoning),
            open_by_name: FxHashMap::default(),
        };
        for table in tables.iter().filter(|table| table.kind == TableKind::Table) {
            let owner = table.nouns();
            for column in table
                .columns
                .iter()
                .filter(|column| column.can_hold_codes())
            {
                if database.is_open(&table.name.column(&column.name)) {
                    let own = essence(&column.name);
                    for name in [[&owner[..], &own].concat(), own] {
                        database
                            .open_by_name
                            .entry(name)
                            .or_default()
                            .push(&table.name);
                    }
                }
            }
        }
        database
    }

    /// The lists that a column holds, and those that seeded rows show to be wrong.
    fn settled_lists(&self) -> BTreeSet<&'a str> {
        let columns = self.tables.values().flat_map(|table| &table.columns);
        let documents = columns.clone().flat_map(|column| &column.meaning.document);
        let inside = documents
            .flat_map(|json| json.bindings())
            .map(|(_, binding)| binding);
        let bound = columns
            .flat_map(|column| column.meaning.bindings())
            .map(|(_, binding)| binding);
        let lists_constants = |name| {
            let list = self
                .column(name)
                .and_then(|(_, column)| column.meaning.value_list.as_ref());
            list.is_some_and(|list| list.origin == ValueListOrigin::Constants)
        };
        let claimed = self.reasoning.claims.iter().filter(|claim| {
            claim.outcome == Outcome::Accepted
                || claim.reason == Some(Reason::RowsRefute)
                || lists_constants(&claim.column)
        });
        (bound
            .chain(inside)
            .chain(claimed.map(|claim| &claim.binding)))
        .map(|binding| &*binding.id)
        .collect()
    }

    fn judge(
        &self,
        id: &str,
        list: &CodeList,
        members: Vec<DeclaredMember>,
        signs: &[Sign],
    ) -> Judged {
        if !signs.is_empty() && signs.iter().all(|sign| self.is_hidden(sign)) {
            return Judged::Withheld;
        }
        let is_constants = list.kind == CodeListKind::Constants;
        let counts = |sign: &&Sign| match sign {
            Sign::Column(column) => self.is_open(column),
            // Such constants are mostly error codes, returned in the place of a key.
            Sign::AmongOthers(column) => !is_constants && self.is_open(column),
            Sign::Table(_) | Sign::Database => !self.is_hidden(sign),
            // Constants go to packages as settings and secrets, and the prompt leaves the company.
            Sign::Call => !is_constants,
        };
        let signs: Vec<_> = signs.iter().filter(counts).collect();
        let is_likely = !signs.is_empty();
        let is_prose = |member: &DeclaredMember| matches!(&member.value, Some(Literal::Text(text)) if text.chars().count() > MAX_CODE_CHARS);
        if members.is_empty()
            || members.iter().any(is_prose)
            || (list.kind != CodeListKind::Enum && !is_likely)
        {
            return Judged::NoList;
        }
        let seen_at = signs.iter().filter_map(|sign| match sign {
            Sign::Column(column) | Sign::AmongOthers(column) => Some(&column.table),
            Sign::Table(table) => Some(*table),
            Sign::Database | Sign::Call => None,
        });
        let named_at = self.open_by_name.get(&essence(simple_name(id)));
        let tables: BTreeSet<_> = seen_at
            .chain(named_at.into_iter().flatten().copied())
            .collect();
        Judged::Unbound(UnboundEnum {
            id: id.to_owned(),
            flags: list.flags,
            members,
            is_likely,
            tables: tables.into_iter().cloned().collect(),
        })
    }

    fn column(&self, name: &ColumnName) -> Option<(&'a Table, &'a Column)> {
        let table = self.tables.get(&name.table)?;
        Some((table, table.column(&name.column)?))
    }

    /// Whether the column is shown, has no meaning, and may have one as far as the notes go.
    fn is_open(&self, name: &ColumnName) -> bool {
        let noted = self.reasoning.noted(&name.table, Some(&name.column));
        (self.column(name)).is_some_and(|(table, column)| !table.names_values_of(column))
            && !self.hidden.contains(name)
            && !noted.is_some_and(|noted| noted.holds_no_enum)
    }

    fn is_hidden(&self, sign: &Sign) -> bool {
        match sign {
            Sign::Column(column) | Sign::AmongOthers(column) => self.hidden.contains(column),
            Sign::Table(name) => self.tables.get(name).is_none_or(|table| {
                (table.columns.iter())
                    .all(|column| self.hidden.contains(&name.column(&column.name)))
            }),
            Sign::Database | Sign::Call => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::staged::{blind_spot, lead, reject, staged};
    use crate::model::{Model, Schema};

    const CODE: &str = r#"
        enum Stage { Open, Shut } enum Tier { Free, Gold } enum Colour { Red, Blue }
        static class Doors { public const string Front = "F", Back = "B"; }
        static class Limits { public const int MaxTries = 3, MaxDays = 9; }
        namespace Api { enum Stage { Open, Shut } }"#;
    const SQL: &str = "CREATE TABLE Jobs (A int, B int); CREATE TABLE Plans (TierId int)";

    fn compiled(notes: &str, add: impl FnOnce(&mut Schema, &mut Reasoning)) -> Model {
        staged([CODE, SQL, notes], add).0
    }

    /// Each likely list, with its tables.
    fn likely(model: &Model) -> Vec<String> {
        let line = |list: &UnboundEnum| {
            let tables = list.tables.iter().map(|table| &*table.name);
            Vec::from_iter([&*list.id].into_iter().chain(tables)).join(" ")
        };
        (model
            .unbound_enums
            .iter()
            .filter(|list| list.is_likely)
            .map(line))
        .collect()
    }

    fn ids(model: &Model) -> Vec<&str> {
        model.unbound_enums.iter().map(|list| &*list.id).collect()
    }

    #[test]
    fn leads_and_blind_spots_make_a_list_likely_and_a_name_only_adds_tables() {
        assert_eq!(likely(&compiled("", |_, _| {})), [""; 0]);
        let model = compiled("", |_, found| {
            found.leads = vec![
                lead("Stage", Some("Jobs.A")),
                lead("Doors", None),
                lead("Limits", None),
            ];
            found.blind_spots = vec![blind_spot(BlindKind::UnknownSql, None, "Tier")];
        });
        assert_eq!(likely(&model), ["Api.Stage Jobs", "Doors", "Tier Plans"]);
        assert_eq!(ids(&model), ["Api.Stage", "Colour", "Doors", "Tier"]);
    }

    #[test]
    fn constants_that_only_go_to_a_package_stay_private() {
        let model = compiled("", |_, found| {
            let sent = |list| blind_spot(BlindKind::NoLibraryRow, Some("Send"), list);
            found.blind_spots = vec![sent("Doors"), sent("Colour")];
        });
        assert_eq!(likely(&model), ["Colour"]);
        assert!(!ids(&model).contains(&"Doors"));
    }

    #[test]
    fn a_bound_list_takes_its_twin_along_and_refuted_ones_are_never_listed() {
        let notes = "columns.'Jobs.A'.enum = 'Api.Stage'\ncolumns.'Jobs.B'.enum = 'Tier'";
        let with = |reason| {
            compiled(notes, |schema, found| {
                found.leads = vec![lead("Stage", None)];
                reject(schema, found, "Jobs.B", reason);
            })
        };
        assert_eq!(likely(&with(None)), ["Tier Jobs Plans"]);
        assert_eq!(ids(&with(Some(Reason::RowsRefute))), ["Colour"]);
    }

    #[test]
    fn a_denied_column_makes_no_list_likely_and_a_hidden_one_withholds_it() {
        let notes = "columns.'Jobs.A'.enum = false\ntables.Plans.hide = true";
        let model = compiled(notes, |_, found| {
            let met = [
                ("Colour", "Jobs.A"),
                ("Tier", "Plans.TierId"),
                ("Doors", "Plans.TierId"),
                ("Doors", "Jobs.B"),
            ];
            found.leads = met.map(|(list, column)| lead(list, Some(column))).into();
        });
        assert_eq!(likely(&model), ["Doors Jobs"]);
        assert_eq!(ids(&model), ["Api.Stage", "Colour", "Doors"]);
    }
}
