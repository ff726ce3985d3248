//! What triggers put in each column of a table, and whether that makes it a log of their own table.

use super::Trigger;
use super::opening::opening;
use super::steps::DELETED;
use crate::model::{
    Column, Literal, SqlSource, Table, TypeFamily, Versions, is_among, sort_distinct, words,
};
use crate::tsql::parse_expression;

/// A log's own columns say who made a change, from where, and which change it was.
const STAMP_WORDS: &str = "user username by who login host hostname machine app application program \
    session spid action operation op type version revision rev seq sequence";
const OPERATIONS: &str = "i u d ins upd del insert update delete inserted updated deleted change \
    changed modify modified edit remove removed old new before after";

pub struct Copies<'a> {
    source: &'a Table,
    log: &'a Table,
    /// The source's key, or nothing if it has none.
    pub key: &'a [String],
    pub copied: Vec<Copied<'a>>,
    /// The log's other columns, each with all that is written there.
    own: Vec<(&'a Column, Vec<&'a SqlSource>)>,
}

/// A column of the log that takes one column of the changed rows.
pub struct Copied<'a> {
    pub to: &'a str,
    pub from: &'a str,
    pub takes_old: bool,
    /// From `inserted`, or from the table itself.
    pub takes_new: bool,
}

/// What one of a log's own columns is for.
#[derive(PartialEq)]
enum Role {
    Time,
    Stamp,
    /// It starts the same in every row, as `Sent = 0` does in an outbox, so the row waits for
    /// something to change it.
    Awaiting,
    /// A message, an amount or the like.
    Content,
}

impl<'a> Copies<'a> {
    /// `None` unless the triggers add rows with the key and more, and leave what they added alone.
    pub fn of(source: &'a Table, log: &'a Table, triggers: &'a [Trigger]) -> Option<Self> {
        let steps = || triggers.iter().map(|trigger| &trigger.steps);
        let reads_rows = |t: &Trigger| t.links.tables.iter().any(|name| name.schema.is_empty());
        if steps().any(|steps| steps.deletes()) || !triggers.iter().all(reads_rows) {
            return None;
        }
        let writes = triggers.iter().flat_map(|trigger| &trigger.links.writes);
        let writes = Vec::from_iter(writes.filter(|write| write.column.table == log.name));
        let (mut copied, mut own) = (Vec::new(), Vec::new());
        for column in &log.columns {
            let written = writes.iter().filter(|w| w.column.column == column.name);
            let mut values = Vec::from_iter(written.flat_map(|write| &write.value));
            sort_distinct(&mut values);
            // A column that the triggers update must start as a constant, as `ValidTo = NULL` does.
            // Otherwise it is a running value, and the table is no log.
            let is_changed = steps().any(|steps| steps.updates(&column.name));
            if is_changed {
                opening(column, log, triggers)?;
            }
            match Copied::of(column, &values, source).filter(|_| !is_changed) {
                Some(copy) => copied.push(copy),
                None if is_changed => {}
                None => own.push((column, values)),
            }
        }
        let has = |name: &String| copied.iter().any(|copy| copy.from == name);
        let keys = [&source.primary_key].into_iter().chain(&source.unique_keys);
        let keys = Vec::from_iter(keys.filter(|key| !key.is_empty()));
        let key = match keys.iter().find(|key| key.iter().all(has)) {
            Some(key) => key.as_slice(),
            None if keys.is_empty() => &[],
            None => return None,
        };
        let copies = Self {
            source,
            log,
            key,
            copied,
            own,
        };
        let has_values = copies.values().next().is_some() && !key.is_empty();
        (has_values || copies.is_whole_row()).then_some(copies)
    }

    /// The copies of other columns than the key.
    pub fn values(&self) -> impl Iterator<Item = &Copied<'a>> {
        self.copied.iter().filter(|copy| !self.is_key(copy))
    }

    pub fn is_key(&self, copy: &Copied) -> bool {
        self.key.iter().any(|name| name == copy.from)
    }

    /// Whether the log has the whole row. Three quarters of the columns will do, since a trigger
    /// cannot read a `text` column, and often lags behind its table.
    fn is_whole_row(&self) -> bool {
        let stored = (self.source.columns.iter())
            .filter(|column| column.computed.is_none() && !self.key.contains(&column.name));
        let is_copied = |column: &&Column| self.copied.iter().any(|c| c.from == column.name);
        4 * stored.clone().filter(is_copied).count() >= 3 * stored.count()
    }

    /// Which versions of the rows the log holds, if the triggers only add to it. `None` if it is no
    /// log.
    pub fn as_log(&self, triggers: &[Trigger]) -> Option<Versions> {
        let fires = |on: fn(&Trigger) -> bool| triggers.iter().any(on);
        let is_old = !fires(|t| t.firing.is_instead && !t.firing.on_update)
            && self.values().all(|copy| !copy.takes_new)
            && self.copied.iter().any(|copy| copy.takes_old);
        let versions = match fires(|t| t.firing.on_update) {
            true if is_old => Versions::Replaced,
            true => Versions::Changed,
            false if !fires(|t| t.firing.on_delete) => return None,
            false if is_old && !fires(|t| t.firing.on_insert) => Versions::Deleted,
            false => Versions::Changed,
        };
        let roles = Vec::from_iter(self.own.iter().map(|(c, values)| self.role(c, values)));
        let is_only_stamped = !roles.contains(&Role::Content)
            && (roles.contains(&Role::Time) || self.values().any(|copy| copy.takes_old));
        let is_log = !roles.contains(&Role::Awaiting)
            && (self.is_whole_row() || is_only_stamped)
            && (versions == Versions::Deleted || self.has_room_for_versions());
        is_log.then_some(versions)
    }

    /// False if the source's key is unique in the log, which is then a mirror and not a history.
    fn has_room_for_versions(&self) -> bool {
        let holds_key = |name: &String| self.copied.iter().any(|c| c.to == name && self.is_key(c));
        let mut keys = [&self.log.primary_key]
            .into_iter()
            .chain(&self.log.unique_keys);
        !keys.any(|key| !key.is_empty() && key.iter().all(holds_key))
    }

    fn role(&self, column: &Column, values: &[&SqlSource]) -> Role {
        let base_type = column.base_type().unwrap_or_default();
        if column.identity || column.computed.is_some() || base_type == "rowversion" {
            return Role::Stamp;
        }
        let default = column.default.as_deref().filter(|_| values.is_empty());
        let default = default.map(|sql| parse_expression(sql).and_then(|value| value.literal()));
        let constant = match (values, &default) {
            ([SqlSource::Literal(literal)], _) | ([], Some(Some(literal))) => Some(literal),
            _ => None,
        };
        let is_text = column.family() == Some(TypeFamily::Text);
        let is_code = |value: &&SqlSource| matches!(value, SqlSource::Literal(_));
        match constant {
            _ if values.is_empty() && self.source.column(&column.name).is_some() => Role::Stamp,
            Some(Literal::Text(text)) if is_among(OPERATIONS, &text.to_lowercase()) => Role::Stamp,
            Some(_) => Role::Awaiting,
            None if values.is_empty() && default.is_none() && !is_text => Role::Awaiting,
            None if base_type.contains("date") => Role::Time,
            None if values.iter().all(is_code)
                || self.log.primary_key.contains(&column.name)
                || words(&column.name).iter().any(|w| is_among(STAMP_WORDS, w)) =>
            {
                Role::Stamp
            }
            None => Role::Content,
        }
    }
}

impl<'a> Copied<'a> {
    /// A literal beside the column stands in for its NULL.
    fn of(column: &'a Column, values: &[&'a SqlSource], source: &Table) -> Option<Self> {
        let mut copy: Option<Self> = None;
        for value in values {
            let from = match value {
                SqlSource::Column(from) => from,
                SqlSource::Literal(_) => continue,
                _ => return None,
            };
            let is_changed_row = from.table.schema.is_empty();
            let copy = copy.get_or_insert(Self {
                to: &column.name,
                from: &from.column,
                takes_old: false,
                takes_new: false,
            });
            if copy.from != from.column || !(is_changed_row || from.table == source.name) {
                return None;
            }
            let is_old = is_changed_row && from.table.name == DELETED;
            copy.takes_old |= is_old;
            copy.takes_new |= !is_old;
        }
        copy
    }
}
