//! Sorts the final effects by column, as writes, casts and tests of plain atoms.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::{Context, Nature};
use super::effect::{Action, Effect};
use super::solve::Solution;
use super::summary::{Frame, Program};
use super::text;
use super::value::*;
use crate::csharp::Type;
use crate::model::{Evidence, EvidenceKind, Literal, ObjectName, SqlSource};
use crate::tsql::{self, ast};

/// Items inside items are looked through this far.
const MAX_NESTING: usize = 4;
/// A member is followed to its column through at most this many others.
const MAX_COPIES: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum UseKind {
    /// With any upper bound that it is under.
    Cast(Option<i64>),
    Mask,
    Write,
    Test,
}

/// A value that is written to a column, or that the column is read as or tested for.
pub struct Use<'a> {
    pub kind: UseKind,
    /// Codes, literals, columns, `Outside`, `Unseen` and `Foreign`, and a package's type for a cast.
    pub atoms: Vec<Atom>,
    /// The constants that other columns of the row hold, by their positions.
    pub row: Vec<(usize, Literal)>,
    pub origin: Origin<'a>,
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Code(&'a Effect),
    /// A procedure, a trigger, a view, or a table's default.
    Schema(&'a ObjectName),
}

pub struct Gathered<'a> {
    pub program: &'a Program<'a>,
    pub context: &'a Context<'a>,
    pub solution: &'a Solution,
    pub uses: BTreeMap<ColumnId, Vec<Use<'a>>>,
    /// The values that ran out of steps while they were being flattened.
    pub cut_short: RefCell<Vec<(Value, Effect)>>,
    stores: FxHashMap<Node, Vec<&'a Effect>>,
    /// The members and columns that each member is copied to, whole.
    copies: FxHashMap<Node, Vec<&'a Atom>>,
    flattened: RefCell<FxHashMap<(Value, bool), Vec<Atom>>>,
}

impl<'a> Gathered<'a> {
    pub fn new(program: &'a Program<'a>, solution: &'a Solution) -> Self {
        let (uses, cut_short, stores, flattened) = Default::default();
        let mut copies = FxHashMap::<_, Vec<_>>::default();
        for effect in solution
            .effects
            .iter()
            .filter(|effect| effect.action == Action::Store)
        {
            if let Some(source) = sole_member(&effect.object) {
                copies
                    .entry(source)
                    .or_default()
                    .extend(effect.subject.atoms());
            }
        }
        let mut gathered = Self {
            program,
            context: program.context,
            solution,
            uses,
            cut_short,
            stores,
            copies,
            flattened,
        };
        solution
            .effects
            .iter()
            .for_each(|effect| gathered.add_effect(effect));
        gathered
    }

    fn add_effect(&mut self, effect: &'a Effect) {
        match &effect.action {
            Action::Store => {
                for target in effect.subject.atoms() {
                    match target {
                        Atom::Member(node) => self.stores.entry(*node).or_default().push(effect),
                        Atom::Column(columns) => self.add(
                            columns,
                            UseKind::Write,
                            self.atoms(&effect.object, effect),
                            effect,
                        ),
                        _ => {}
                    }
                }
            }
            Action::Cast(form, bound) => {
                let target = effect
                    .object
                    .atoms()
                    .iter()
                    .filter_map(|target| match target {
                        Atom::Type(ty) => self.cast_target(ty, form),
                        other => Some(other.clone()),
                    });
                self.add_read(
                    effect,
                    &effect.subject,
                    UseKind::Cast(*bound),
                    target.collect(),
                );
            }
            Action::Test | Action::Mask => {
                let kind = if effect.action == Action::Test {
                    UseKind::Test
                } else {
                    UseKind::Mask
                };
                for (subject, object) in [
                    (&effect.subject, &effect.object),
                    (&effect.object, &effect.subject),
                ] {
                    self.add_read(effect, subject, kind, self.atoms(object, effect));
                }
            }
            _ => {}
        }
    }

    pub fn cast_target(&self, ty: &Arc<Type>, form: &Form) -> Option<Atom> {
        let Nature::Coded(list) = self.context.nature(ty) else {
            return ty.external_name().map(|_| Atom::Type(ty.clone()));
        };
        let own = if *form == Form::Unknown {
            self.context.sent_form(list)?
        } else {
            self.context.plain_form(list)?
        };
        Some(Atom::Code(
            Code::new(
                list,
                if own == Form::Value {
                    form.clone()
                } else {
                    own
                },
            )
            .into(),
        ))
    }

    /// Records a cast or a test for the column that its subject is a copy of. A subject that may
    /// also be a computed value, or a code of another list, proves nothing.
    fn add_read(&mut self, effect: &'a Effect, subject: &Value, kind: UseKind, atoms: Vec<Atom>) {
        let list_of = |atom: &Atom| match atom {
            Atom::Code(code) => Some(code.list),
            _ => None,
        };
        if !atoms
            .iter()
            .any(|atom| matches!(atom, Atom::Code(_) | Atom::Literal(..) | Atom::Type(_)))
        {
            return;
        }
        let (member, mut subject) = (sole_member(subject), self.atoms(subject, effect));
        if !subject.iter().any(|atom| matches!(atom, Atom::Column(_))) {
            subject.extend(
                member
                    .into_iter()
                    .flat_map(|member| self.columns_filled_from(member)),
            );
        }
        let is_alien = |atom: &Atom| {
            *atom == Atom::Foreign
                || list_of(atom)
                    .is_some_and(|list| !atoms.iter().any(|own| list_of(own) == Some(list)))
        };
        if let Some(columns) = self
            .sole_column(&subject)
            .filter(|_| !subject.iter().any(is_alien))
        {
            self.add(&columns, kind, atoms, effect);
        }
    }

    /// The columns that a member is saved to. After `order.Status = form.Status`, a test of
    /// `form.Status` counts for `Orders.Status`.
    pub(super) fn columns_filled_from(&self, member: Node) -> Vec<Atom> {
        let (mut pending, mut seen, mut columns) = (vec![member], FxHashSet::default(), Vec::new());
        while let Some(node) = pending.pop() {
            for &target in self.copies.get(&node).into_iter().flatten() {
                match target {
                    Atom::Member(next) if seen.len() < MAX_COPIES && seen.insert(*next) => {
                        pending.push(*next)
                    }
                    Atom::Column(_) => columns.push(target.clone()),
                    _ => {}
                }
            }
        }
        columns
    }

    /// Columns that refer to one key, and that key, hold one kind of value, and count as one.
    pub fn sole_column(&self, atoms: &[Atom]) -> Option<Vec<ColumnId>> {
        let groups: Vec<_> = atoms
            .iter()
            .filter_map(|atom| match atom {
                Atom::Column(columns) => Some(columns),
                _ => None,
            })
            .collect();
        let key = |columns: &&Arc<[ColumnId]>| self.context.key_of(columns[0]);
        let first = groups.first()?;
        groups[1..]
            .iter()
            .all(|other| key(other) == key(first))
            .then(|| {
                groups
                    .iter()
                    .flat_map(|group| group.iter().copied())
                    .collect()
            })
    }

    fn add(&mut self, columns: &[ColumnId], kind: UseKind, atoms: Vec<Atom>, effect: &'a Effect) {
        let conditions = effect.row.built(Shape::Entry).filter_map(|entry| {
            let other = self.sole_column(&self.atoms(&entry[0], effect))?;
            Some((other, self.context.literal_of(entry[1].atoms().first()?)?))
        });
        let conditions: Vec<_> = conditions.collect();
        for &column in columns {
            let row = conditions.iter().filter_map(|(others, literal)| {
                let other = others
                    .iter()
                    .find(|other| other.table == column.table && **other != column)?;
                Some((
                    other.column,
                    self.context.column(*other).stored(literal.clone())?,
                ))
            });
            let used = Use {
                kind,
                atoms: atoms.clone(),
                row: row.collect(),
                origin: Origin::Code(effect),
            };
            self.uses.entry(column).or_default().push(used);
        }
    }

    /// What the database does by itself, or with parameters that no code is seen to give.
    pub fn add_schema(&mut self) {
        let (context, schema) = (self.context, self.context.schema);
        let given = self.program.commands.given.borrow();
        let mut add = |column: Option<ColumnId>, kind, sources: &[SqlSource], name| {
            let atoms = Value::union(sources.iter().map(|source| context.sql_value(source)))
                .atoms()
                .to_vec();
            let used = Use {
                kind,
                atoms,
                row: Vec::new(),
                origin: Origin::Schema(name),
            };
            column
                .into_iter()
                .zip([used])
                .for_each(|(column, used)| self.uses.entry(column).or_default().push(used));
        };
        for (at, module) in schema.procedures.iter().chain(&schema.triggers).enumerate() {
            let is_given = |source: &SqlSource| matches!(source, SqlSource::Parameter(name) | SqlSource::Cell(name, _) if given.contains(&(at, name.to_lowercase())));
            for write in module
                .links
                .writes
                .iter()
                .filter(|write| !write.value.iter().any(is_given))
            {
                add(
                    context.column_id(&write.column),
                    UseKind::Write,
                    &write.value,
                    &module.name,
                );
            }
            for test in module.links.tests.iter().filter(|test| {
                !test.is_mask
                    && test
                        .value
                        .iter()
                        .all(|source| matches!(source, SqlSource::Literal(_)))
            }) {
                add(
                    context.column_id(&test.column),
                    UseKind::Test,
                    &test.value,
                    &module.name,
                );
            }
        }
        for (table_at, table) in schema.tables.iter().enumerate() {
            for (column_at, column) in table.columns.iter().enumerate() {
                let default = column.default.as_deref().and_then(default_source);
                let sources: Vec<_> = column.sources.iter().cloned().chain(default).collect();
                let id = Some(ColumnId {
                    table: table_at,
                    column: column_at,
                })
                .filter(|_| !sources.is_empty());
                add(id, UseKind::Write, &sources, &table.name);
            }
        }
    }

    /// Everything that the value may be, now that the members are known.
    pub fn atoms(&self, value: &Value, effect: &Effect) -> Vec<Atom> {
        let mut atoms = self.held(value, effect);
        let is_made = |atom: &Atom| matches!(atom, Atom::Amount(_) | Atom::Built(..));
        if atoms.iter().any(is_made) {
            atoms.retain(|atom| !is_made(atom) && *atom != Atom::Foreign);
            atoms.insert(
                atoms.partition_point(|atom| *atom < Atom::Foreign),
                Atom::Foreign,
            );
        }
        atoms
    }

    /// Like `atoms`, but amounts and documents are kept, where `atoms` makes them `Foreign`.
    pub(super) fn held(&self, value: &Value, effect: &Effect) -> Vec<Atom> {
        let key = (value.clone(), effect.is_by_sql);
        if let Some(known) = self.flattened.borrow().get(&key) {
            return known.clone();
        }
        let mut frame = Frame::new(self.program, Some(&self.solution.members), effect.place);
        let mut atoms = Vec::new();
        self.flatten(
            &mut frame,
            value,
            (effect.is_by_sql, MAX_NESTING),
            &mut atoms,
        );
        if frame.is_spent() {
            (self.cut_short.borrow_mut()).push((value.clone(), effect.clone()));
        }
        atoms.sort_unstable();
        atoms.dedup();
        atoms.shrink_to_fit();
        if !atoms.iter().any(|atom| atom.is_unseen_at(effect.place)) {
            self.flattened.borrow_mut().insert(key, atoms.clone());
        }
        atoms
    }

    fn flatten(
        &self,
        frame: &mut Frame,
        value: &Value,
        (is_sent, levels): (bool, usize),
        into: &mut Vec<Atom>,
    ) {
        for atom in frame.contents(value).atoms() {
            frame.steps_taken += atom.parts().len();
            match atom {
                Atom::Built(..) if frame.is_spent() => into.push(Atom::Outside),
                Atom::Built(Shape::Item(_) | Shape::Hole, inner) if levels > 0 => {
                    self.flatten(frame, &inner[0], (is_sent, levels - 1), into)
                }
                Atom::Built(Shape::Text | Shape::Listed, _) => {
                    match text::as_list(atom).filter(|_| levels > 0) {
                        Some((items, separator)) => {
                            let mut listed = Vec::new();
                            self.flatten(
                                frame,
                                &Value::union(items),
                                (is_sent, levels - 1),
                                &mut listed,
                            );
                            into.extend(listed.iter().map(|item| {
                                match self.context.as_code(item) {
                                    Some(code) if code.several.is_none() => Atom::Code(
                                        Code {
                                            several: Some(separator.clone()),
                                            ..code
                                        }
                                        .into(),
                                    ),
                                    _ => Atom::Foreign,
                                }
                            }));
                        }
                        None => into.push(Atom::Foreign),
                    }
                }
                Atom::Code(code) if code.form == Form::Whole => {
                    let form = if is_sent {
                        self.context.sent_form(code.list)
                    } else {
                        self.context.plain_form(code.list)
                    };
                    into.push(
                        form.map_or(Atom::Foreign, |form| Atom::Code(code.in_form(form).into())),
                    );
                }
                Atom::Code(_)
                | Atom::Literal(..)
                | Atom::Column(_)
                | Atom::Unseen(_)
                | Atom::Amount(_)
                | Atom::Built(Shape::Json(_), _) => into.push(atom.clone()),
                Atom::Foreign | Atom::Limit | Atom::Type(_) => into.push(Atom::Foreign),
                _ => into.push(Atom::Outside),
            }
        }
    }

    pub fn at(&self, kind: EvidenceKind, place: Place) -> Evidence {
        let (index, member) = (self.context.index, &self.context.index[place.member]);
        let location = if place.line == 0 {
            index.location(member.site)
        } else {
            index.location_at(member.site.scope, place.line)
        };
        Evidence {
            kind,
            symbol: index.symbol(place.member),
            location: Some(location),
        }
    }

    /// The shortest way from where the list is named to the column.
    pub fn trail(
        &self,
        column: ColumnId,
        used: &Use,
        list: crate::csharp::TypeId,
        first: EvidenceKind,
    ) -> Vec<Evidence> {
        let effect = match used.origin {
            Origin::Code(effect) => effect,
            Origin::Schema(name) => {
                return vec![Evidence {
                    kind: EvidenceKind::Sql,
                    symbol: name.to_string(),
                    location: None,
                }];
            }
        };
        let is_list = |atom: &Atom| {
            self.context
                .as_code(atom)
                .is_some_and(|code| code.list == list)
        };
        let is_column =
            |atom: &Atom| matches!(atom, Atom::Column(columns) if columns.contains(&column));
        let mut way = if used.kind == UseKind::Write {
            Vec::new()
        } else {
            self.way_to(effect, &is_column)
        };
        let mut from_list = self.way_to(effect, &is_list);
        from_list.reverse();
        from_list.push(effect);
        from_list.append(&mut way);
        let mut evidence = Vec::new();
        for step in &from_list {
            let kind = if step.is_by_sql {
                EvidenceKind::Sql
            } else {
                EvidenceKind::Copy
            };
            evidence.extend(
                step.caller
                    .map(|caller| self.at(EvidenceKind::Copy, caller)),
            );
            evidence.push(self.at(kind, step.place));
        }
        evidence.insert(
            0,
            Evidence {
                kind: first,
                ..evidence[0].clone()
            },
        );
        evidence.dedup_by(|next, before| {
            next.location == before.location && next.kind == EvidenceKind::Copy
        });
        let index = self.context.index;
        let mapped = self
            .context
            .member_of
            .get(&column)
            .filter(|_| !from_list.iter().any(|step| step.is_by_sql));
        evidence.extend(mapped.map(|&member| Evidence {
            kind: EvidenceKind::Mapping,
            symbol: index.symbol(member),
            location: Some(index.location(index[member].site)),
        }));
        evidence
    }

    fn holds(&self, member: Node, is_wanted: &dyn Fn(&Atom) -> bool) -> bool {
        let held = self.solution.members.values.get(&member);
        let mut atoms: Vec<_> = held.into_iter().flat_map(Value::atoms).collect();
        while let Some(atom) = atoms.pop() {
            if is_wanted(atom) || matches!(atom, Atom::Member(_)) {
                return true;
            }
            atoms.extend(atom.parts().iter().flat_map(Value::atoms));
        }
        false
    }

    /// The stores into members that bring such an atom to the effect, the nearest first.
    fn way_to(&self, effect: &'a Effect, is_wanted: &dyn Fn(&Atom) -> bool) -> Vec<&'a Effect> {
        let (mut pending, mut seen) =
            (VecDeque::from([(effect, Vec::new())]), FxHashSet::default());
        while let Some((step, way)) = pending.pop_front() {
            let read = if step.action == Action::Store {
                &[][..]
            } else {
                step.subject.atoms()
            };
            let mut atoms: Vec<_> = step.object.atoms().iter().chain(read).collect();
            while let Some(atom) = atoms.pop() {
                match atom {
                    _ if is_wanted(atom) => return way,
                    Atom::Member(node) if seen.insert(*node) && self.holds(*node, is_wanted) => {
                        let stores = self.stores.get(node).into_iter().flatten();
                        pending.extend(stores.map(|&store| (store, [&way[..], &[store]].concat())));
                    }
                    _ => atoms.extend(atom.parts().iter().flat_map(Value::atoms)),
                }
            }
        }
        Vec::new()
    }
}

pub(super) fn sole_member(value: &Value) -> Option<Node> {
    match value.only(|atom| !atom.is_blank()).atoms() {
        [Atom::Member(node)] => Some(*node),
        [Atom::Built(Shape::Step(Step::Number) | Shape::Hole, inner)] => sole_member(&inner[0]),
        _ => None,
    }
}

fn default_source(default: &str) -> Option<SqlSource> {
    let value = tsql::parse_expression(default).filter(|value| *value != ast::Expr::Null)?;
    Some(
        value
            .literal()
            .map_or(SqlSource::Unknown, SqlSource::Literal),
    )
}
