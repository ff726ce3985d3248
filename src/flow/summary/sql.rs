//! Commands: what their SQL does with their parameters, and which columns their rows hold.

use std::rc::Rc;
use std::sync::Arc;

use super::steps::Key;
use super::*;
use crate::csharp::Type;
use crate::flow::text::{self, Script};
use crate::model::{
    BlindKind, DEFAULT_SCHEMA, Literal, ObjectName, ResultColumn, SqlLinks, SqlSource, SqlWrite,
    same_name,
};
use crate::tsql;
use crate::tsql::holes;

/// The SQL that has been read.
#[derive(Default)]
pub struct Commands {
    by_value: RefCell<FxHashMap<Value, Rc<[Statement]>>>,
    by_text: RefCell<FxHashMap<(String, TableTypes), Rc<SqlLinks>>>,
    /// The SQL in the code, with the first place that runs it.
    pub in_code: RefCell<FxHashMap<*const SqlLinks, (Rc<SqlLinks>, Place)>>,
    /// The parameters of procedures that some code gives a value.
    pub given: RefCell<FxHashSet<(usize, String)>>,
}

/// Parameters, each with the name of its table type.
type TableTypes = Vec<(String, String)>;

struct Statement {
    links: Rc<SqlLinks>,
    procedure: Option<usize>,
    holes: Vec<Value>,
}

/// What a command has been given.
#[derive(Default)]
struct Sent {
    /// By lower-case name, without the `@`.
    named: FxHashMap<String, Value>,
    positional: FxHashMap<usize, Value>,
    objects: Vec<Arc<Type>>,
    mappings: Vec<(String, String)>,
    nameless: Vec<Value>,
    waiting: Vec<Atom>,
}

impl Frame<'_> {
    pub(super) fn run(&mut self, mut effect: Effect) {
        let given = self
            .frozen(&effect.object)
            .only(|atom| !matches!(atom, Atom::Built(Shape::Setting(Setting::Sql), _)));
        effect = Effect {
            object: given,
            is_by_sql: true,
            ..effect
        };
        self.runs += 1;
        let mut sent = Sent::default();
        self.gather(&effect.object, &mut sent);
        let types = sent.named.iter().filter_map(|(name, value)| {
            let written = value.built(Shape::Setting(Setting::TableType)).next()?[0].literal()?;
            Some((name.clone(), text::spelled(written)))
        });
        let Some(statements) = self.statements(&effect.subject, types.collect()) else {
            return self.keep(effect);
        };
        if !sent.waiting.is_empty() {
            let mappings = effect
                .object
                .only(|atom| matches!(atom, Atom::Built(Shape::Setting(Setting::Mapping), _)));
            let waiting = sent
                .waiting
                .drain(..)
                .chain(mappings.atoms().iter().cloned());
            self.keep(effect.causing(Action::Run, effect.subject.clone(), waiting.collect()));
        }
        if statements.is_empty() {
            let all = sent
                .named
                .values()
                .chain(sent.positional.values())
                .chain(&sent.nameless)
                .cloned();
            let all: Vec<_> = all
                .chain(sent.objects.iter().flat_map(|ty| self.context.enums_in(ty)))
                .collect();
            all.into_iter()
                .for_each(|value| self.lose(&effect, Some(BlindKind::UnknownSql), None, value));
        }
        for statement in statements.iter() {
            self.send(&effect, statement, &sent);
        }
    }

    fn lose(
        &mut self,
        effect: &Effect,
        kind: Option<BlindKind>,
        links: Option<&SqlLinks>,
        value: Value,
    ) {
        let tables = links.map(|links| links.tables.clone()).unwrap_or_default();
        let blind = Blind {
            kind,
            subject: None,
            tables,
            place: effect.place,
        };
        self.emit(effect.causing(Action::Lose(blind.into()), value, Value::NOTHING));
    }

    fn gather(&mut self, given: &Value, sent: &mut Sent) {
        for atom in self.contents(given).atoms() {
            match atom {
                Atom::Built(Shape::Entry, entry) => match self.key(&entry[0]) {
                    Key::Known(names) => names.iter().for_each(|name| {
                        add(
                            sent.named.entry(parameter_name(name)).or_default(),
                            &entry[1],
                        )
                    }),
                    Key::Waiting => sent.waiting.push(atom.clone()),
                    // Reflection reads each member of an object, and sends it under its name.
                    Key::Unknown => {
                        self.gather(
                            &entry[1].only(|atom| matches!(atom, Atom::Type(_) | Atom::Input(_))),
                            sent,
                        );
                        sent.nameless.push(entry[1].clone());
                    }
                },
                Atom::Built(Shape::Item(at), item) => {
                    add(
                        sent.positional.entry(*at).or_default(),
                        &item[0].only(|inner| !matches!(inner, Atom::Built(Shape::Entry, _))),
                    );
                    self.gather(
                        &item[0].map(|inner| {
                            matches!(inner, Atom::Built(Shape::Item(_), _)).then(|| {
                                inner.parts()[0]
                                    .only(|deeper| matches!(deeper, Atom::Built(Shape::Entry, _)))
                            })
                        }),
                        sent,
                    );
                }
                Atom::Built(Shape::Setting(Setting::Mapping), pair) => {
                    let names = pair[0]
                        .built(Shape::Entry)
                        .filter_map(|pair| pair[0].literal().zip(pair[1].literal()));
                    sent.mappings
                        .extend(names.map(|(from, to)| (parameter_name(from), parameter_name(to))));
                }
                Atom::Type(ty) if ty.declared().is_some() => sent.objects.push(ty.clone()),
                _ if atom.waits() => sent.waiting.push(atom.clone()),
                _ => {}
            }
        }
    }

    fn send(&mut self, effect: &Effect, statement: &Statement, sent: &Sent) {
        let (context, links) = (self.context, &statement.links);
        let commands = &self.program.commands;
        if statement.procedure.is_none() {
            commands
                .in_code
                .borrow_mut()
                .entry(Rc::as_ptr(links))
                .or_insert((links.clone(), effect.place));
        }
        let mut used = FxHashSet::default();
        let mut value_of = |this: &mut Self, sources: &[SqlSource]| {
            let mut is_given = false;
            let values = sources.iter().map(|source| {
                let (SqlSource::Parameter(name) | SqlSource::Cell(name, _)) = source else {
                    return context.sql_value(source);
                };
                let (name, value) = this.parameter(statement, sent, name);
                is_given |= !value.is_nothing();
                used.extend(Some(name).filter(|_| !value.is_nothing()));
                match source {
                    SqlSource::Cell(_, at) => {
                        this.stepped(Step::Part, &value, &Literal::Number(*at as i128).into())
                    }
                    _ => value,
                }
            });
            let value = Value::union(values.collect::<Vec<_>>());
            // What a procedure does with no parameter is recorded once, whoever calls it.
            (is_given || statement.procedure.is_none()).then(|| this.as_declared(&value))
        };
        let mut last_row: (&[(String, SqlSource)], Value) = (&[], Value::NOTHING);
        for SqlWrite { column, value, row } in &links.writes {
            let Some(value) = value_of(self, value) else {
                continue;
            };
            if last_row.0 != row {
                let entries = row.iter().filter_map(|(name, source)| {
                    let value = match source {
                        SqlSource::Parameter(name) => self.parameter(statement, sent, name).1,
                        _ => context.sql_value(source),
                    };
                    let may_be_constant =
                        context.is_constant(&value) || matches!(value.atoms(), [Atom::Input(_)]);
                    may_be_constant.then(|| {
                        Shape::Entry.of([context.column_value(&column.table.column(name)), value])
                    })
                });
                last_row = (row, Value::union(entries.collect::<Vec<_>>()));
            }
            self.emit(Effect {
                row: last_row.1.clone(),
                ..effect.causing(Action::Store, context.column_value(column), value)
            });
        }
        for test in &links.tests {
            let Some(mut value) = value_of(self, &test.value) else {
                continue;
            };
            if !test.unless.is_empty() {
                let spared = Value::union(test.unless.iter().cloned().map(Value::from));
                value = value.map(|atom| {
                    Some(self.build(
                        Shape::Step(Step::When(false)),
                        vec![atom.clone().into(), spared.clone(), atom.clone().into()],
                    ))
                });
            }
            let action = if test.is_mask {
                Action::Mask
            } else {
                Action::Test
            };
            self.emit(effect.causing(action, context.column_value(&test.column), value));
        }
        for measure in &links.measures {
            if let Some(value) = value_of(self, &measure.value) {
                let action = Action::Measure(measure.unit.as_str().into(), measure.proves);
                self.emit(effect.causing(action, value, Value::NOTHING));
            }
        }
        let unread = (!links.is_whole).then_some(BlindKind::UnknownSql);
        for (_, value) in sent
            .named
            .iter()
            .filter(|sent| !used.contains(sent.0) && !sent.0.starts_with("item"))
        {
            self.lose(effect, unread, Some(links), value.clone());
        }
        for value in &sent.nameless {
            self.lose(
                effect,
                Some(BlindKind::UnknownName),
                Some(links),
                value.clone(),
            );
        }
        commands.given.borrow_mut().extend(
            statement
                .procedure
                .into_iter()
                .flat_map(|at| used.iter().map(move |name| (at, name.clone()))),
        );
    }

    /// The name that it was sent under, and its value.
    fn parameter(&self, statement: &Statement, sent: &Sent, name: &str) -> (String, Value) {
        let mut name = name.to_lowercase();
        if let Some(hole) = holes::position(&name).and_then(|at| statement.holes.get(at)) {
            return (name, hole.clone());
        }
        if !sent.mappings.is_empty() {
            name = sent
                .mappings
                .iter()
                .find(|pair| pair.1 == name)
                .map(|pair| pair.0.clone())
                .unwrap_or_default();
        }
        let position = match statement
            .procedure
            .map(|at| &self.context.schema.procedures[at].parameters)
        {
            Some(declared) => declared
                .iter()
                .position(|own| same_name(own, &name))
                .filter(|_| sent.positional.len() == declared.len()),
            None => name.trim_start_matches('p').parse().ok(),
        };
        let by_position = position.and_then(|at| sent.positional.get(&at));
        let of_objects = sent.objects.iter().map(|ty| self.member_named(ty, &name));
        let value = Value::union(
            sent.named
                .get(&name)
                .or(by_position)
                .cloned()
                .into_iter()
                .chain(of_objects),
        );
        (name, value)
    }

    /// ADO.NET turns an enum into its name for a parameter or a data column that is declared as text.
    fn as_declared(&mut self, value: &Value) -> Value {
        let plain = value.only(|atom| {
            !matches!(
                atom,
                Atom::Type(_) | Atom::Built(Shape::Entry | Shape::Setting(_), _)
            )
        });
        match value.atoms().contains(&Atom::Type(Type::STRING.into())) {
            true => self.build(Shape::Step(Step::Text), vec![plain]),
            false => plain,
        }
    }

    /// What the text may run. `None` while a piece of it waits.
    fn statements(&mut self, sql: &Value, table_types: TableTypes) -> Option<Rc<[Statement]>> {
        let commands = &self.program.commands;
        if let Some(known) = commands
            .by_value
            .borrow()
            .get(sql)
            .filter(|_| table_types.is_empty())
        {
            return Some(known.clone());
        }
        let read_before = self.read.len();
        // A member with several texts has one of them at a time, and we cannot tell which.
        let scripts = text::scripts(sql, self.context.schema, &mut |piece| {
            self.members.filter(|members| members.have_texts)?;
            let known = self.contents(piece);
            Some(if known.atoms().len() > 1 {
                Atom::Outside.into()
            } else {
                known
            })
        })?;
        let copies = sql.built(Shape::BulkCopy).map(|name| self.key(&name[0]));
        let mut statements = Vec::new();
        for table in copies.collect::<Vec<_>>() {
            match table {
                Key::Known(names) => statements.extend(
                    names
                        .iter()
                        .filter_map(|name| self.bulk_copy(&text::spelled(name))),
                ),
                Key::Waiting => return None,
                Key::Unknown => {}
            }
        }
        statements.extend(
            scripts
                .into_iter()
                .filter_map(|script| self.statement(script, &table_types)),
        );
        let statements: Rc<[_]> = statements.into();
        if table_types.is_empty() && self.read.len() == read_before {
            commands
                .by_value
                .borrow_mut()
                .insert(sql.clone(), statements.clone());
        }
        Some(statements)
    }

    fn statement(
        &self,
        Script { sql, holes }: Script,
        table_types: &TableTypes,
    ) -> Option<Statement> {
        let (schema, procedure) = (self.context.schema, self.context.procedure(&sql));
        let key = match procedure {
            Some(at) => schema.procedures[at].name.to_string(),
            None => text::is_sql(&sql).then(|| with_numbered_parameters(sql))?,
        };
        let mut by_text = self.program.commands.by_text.borrow_mut();
        let links = by_text
            .entry((key, table_types.clone()))
            .or_insert_with_key(|(sql, types)| match procedure {
                Some(at) => schema.procedures[at].links.clone().into(),
                None => tsql::links(sql, schema, types).into(),
            });
        Some(Statement {
            links: links.clone(),
            procedure,
            holes,
        })
    }

    /// Without mappings a bulk copy goes by position, and people keep the names the same.
    fn bulk_copy(&self, table: &str) -> Option<Statement> {
        let (schema, name) = tsql::parse_object_name(table)?;
        let table = self.context.schema.table(&ObjectName::new(
            schema.as_deref().unwrap_or(DEFAULT_SCHEMA),
            name,
        ))?;
        let writes = table.columns.iter().map(|column| SqlWrite {
            column: table.name.column(&column.name),
            value: vec![SqlSource::Parameter(column.name.clone())],
            row: Vec::new(),
        });
        let links = SqlLinks {
            writes: writes.collect(),
            tables: vec![table.name.clone()],
            is_whole: true,
            ..SqlLinks::default()
        };
        Some(Statement {
            links: links.into(),
            procedure: None,
            holes: Vec::new(),
        })
    }

    /// What these cells of the rows may hold. `None` while their SQL waits.
    pub(super) fn cells(
        &mut self,
        selection: Selection,
        [sql, cuts]: &[Value; 2],
        keys: &[Literal],
    ) -> Option<Value> {
        let (context, statements) = (self.context, self.statements(sql, Vec::new())?);
        if statements.iter().all(|statement| {
            statement.links.result_sets.is_empty() && statement.links.outputs.is_empty()
        }) {
            return Some(Atom::Unseen(Blind::at(self.place, BlindKind::UnknownSql, None)).into());
        }
        let cuts = cuts.literal().map_or("Id".to_owned(), text::spelled);
        let mut sources = Vec::new();
        for (links, key) in statements
            .iter()
            .flat_map(|statement| keys.iter().map(move |key| (&statement.links, key)))
        {
            let find = |set: &'_ Vec<ResultColumn>| {
                let set = selection.part.map_or(&set[..], |(at, count)| {
                    part_of_row(set, (at as usize, count as usize), &cuts)
                });
                let found = match key {
                    Literal::Number(at) => set.get(usize::try_from(*at).ok()?),
                    // Of two with one name, libraries differ on which is taken.
                    Literal::Text(name) => {
                        return Some(
                            set.iter()
                                .filter(|cell| context.names_cell(name, &cell.name))
                                .flat_map(|cell| cell.value.clone())
                                .collect::<Vec<_>>(),
                        )
                        .filter(|found| !found.is_empty());
                    }
                };
                Some(found?.value.clone())
            };
            let chosen = selection
                .result
                .and_then(|at| find(links.result_sets.get(usize::from(at))?));
            sources.extend(chosen.unwrap_or_else(|| {
                links
                    .result_sets
                    .iter()
                    .filter_map(find)
                    .flatten()
                    .collect()
            }));
            let outputs = links.outputs.iter().filter(|output| matches!(key, Literal::Text(name) if name.strip_prefix('@').is_some_and(|name| same_name(name, &output.0))));
            sources.extend(outputs.flat_map(|output| output.1.clone()));
        }
        Some(Value::union(
            sources.iter().map(|source| context.sql_value(source)),
        ))
    }

    /// A call that takes SQL, and whose body says nothing of it, makes a command and gives its rows.
    pub(super) fn guess(&mut self, [result, sql, arguments, ty]: [Value; 4]) -> Value {
        let command = self.new_object(&Value::union([
            Shape::Setting(Setting::Sql).of([sql.clone()]),
            arguments.clone(),
        ]));
        let effect = Effect::new(Action::Run, sql.clone(), command.clone(), self.place);
        self.emit(effect.clone());
        let mut results = vec![result.only(|atom| !matches!(atom, Atom::Unseen(_)))];
        let given = Shape::Item(0).of([command.clone()]);
        for function in arguments.atoms().iter().flat_map(|item| {
            item.parts()[..item.parts().len().min(1)]
                .iter()
                .flat_map(Value::atoms)
        }) {
            if let Atom::Built(Shape::Function(unit), captured) = function {
                results.push(self.invoke(*unit, captured, &given, true));
            }
        }
        if results.len() == 1 {
            let rows = Shape::Rows(Selection::default()).of([sql, Value::NOTHING]);
            self.emit(effect.causing(Action::Cast(Form::Unknown, None), rows.clone(), ty.clone()));
            results.push(if ty.is_nothing() {
                command
            } else {
                self.stepped(Step::As, &ty, &rows)
            });
        }
        Value::union(results)
    }
}

fn add(to: &mut Value, more: &Value) {
    *to = Value::union([std::mem::take(to), more.clone()]);
}

fn parameter_name(written: &Literal) -> String {
    text::spelled(written)
        .trim()
        .trim_start_matches('@')
        .to_lowercase()
}

/// `{0}`, as Entity Framework and LINQ to SQL take it, is `@p0`.
fn with_numbered_parameters(mut sql: String) -> String {
    for at in 0.. {
        let placeholder = format!("{{{at}}}");
        if !sql.contains(&placeholder) {
            break;
        }
        sql = sql.replace(&placeholder, &format!("@p{at}"));
    }
    sql
}

/// Dapper cuts a row from its end, before each of the named columns.
fn part_of_row<'r>(
    row: &'r [ResultColumn],
    (part, count): (usize, usize),
    cuts: &str,
) -> &'r [ResultColumn] {
    let names: Vec<_> = cuts.split(',').map(str::trim).collect();
    let mut end = row.len();
    for at in (1..count).rev() {
        let name = names[(names.len() + at).saturating_sub(count)];
        let Some(start) = row[..end]
            .iter()
            .rposition(|cell| same_name(&cell.name, name))
            .filter(|&start| start > 0)
        else {
            return &[];
        };
        if at == part {
            return &row[start..end];
        }
        end = start;
    }
    &row[..end]
}
