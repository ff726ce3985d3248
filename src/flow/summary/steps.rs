//! Steps from one value to another. One whose subject is not yet known waits, as an atom.

use super::*;
use crate::csharp::{Primitive, Type};
use crate::flow::context::Nature;
use crate::flow::{serialized, text};
use crate::model::{Literal, same_name};

/// How many steps may wait on one another. A longer way leads to something that may be anything.
const MAX_WAITING_STEPS: usize = 4;
const MAX_NESTED_ITEMS: usize = 4;
/// How many steps one effect may take through what members hold. Caches and tables of settings hold
/// each other, so the ways through them have no end.
pub const MAX_STEPS_ON_MEMBERS: usize = 2048;

/// A name or a position, as far as it is known.
pub enum Key {
    Known(Vec<Literal>),
    Unknown,
    Waiting,
}

impl Frame<'_> {
    pub(super) fn build(&mut self, shape: Shape, mut parts: Vec<Value>) -> Value {
        let step = match shape {
            Shape::Text => return text::joined(parts),
            Shape::Hole | Shape::Listed => {
                parts[0] = self.frozen(&parts[0]);
                return Atom::Built(shape, parts.into()).into();
            }
            Shape::Step(Step::Get(setting)) => return self.setting(setting, &parts[0]),
            Shape::Step(Step::When(holds)) if !parts[0].has_input() => {
                let passes = |atom: &Atom| {
                    let equal: Option<Vec<_>> = parts[1]
                        .atoms()
                        .iter()
                        .map(|constant| self.is_equal(atom, constant))
                        .collect();
                    equal.is_none_or(|equal| equal.contains(&true) == holds)
                };
                return if parts[0].atoms().iter().any(passes) {
                    parts[2].clone()
                } else {
                    Value::NOTHING
                };
            }
            Shape::Step(Step::When(_)) if parts[2].is_nothing() => return Value::NOTHING,
            Shape::Step(Step::OrElse) if !parts[0].has_input() => {
                return parts.swap_remove(usize::from(parts[0].is_nothing()));
            }
            Shape::Json(_) => {
                let document = Atom::Built(shape, parts.into());
                return serialized::as_list(self.context.index, &document)
                    .unwrap_or(document.into());
            }
            Shape::Step(step) if !matches!(step, Step::When(_) | Step::OrElse) => step,
            _ => return Atom::Built(shape, parts.into()).into(),
        };
        let subject = self.contents(&parts[0]);
        if self.members.is_some() {
            self.steps_taken += subject.atoms().len();
            if self.is_spent() {
                return Atom::Outside.into();
            }
        }
        let mut operand = parts.get(1).cloned().unwrap_or_default();
        if step == Step::Part {
            // A key that is partly unknown, or far from known, picks any item.
            let is_vague = |atom: &Atom| {
                matches!(
                    atom,
                    Atom::Outside | Atom::Unseen(_) | Atom::Foreign | Atom::Limit
                ) || waiting_steps(atom) > 1
            };
            operand = if operand.atoms().iter().any(is_vague) {
                Atom::Outside.into()
            } else {
                operand
            };
        }
        let is_command = subject.built(Shape::Setting(Setting::Sql)).next().is_some();
        subject.map(|atom| {
            let result = match atom {
                // What is a text or a number already stays as it is.
                Atom::Built(Shape::Step(Step::Text | Step::Number), _)
                    if matches!(step, Step::Text | Step::Number | Step::Value) =>
                {
                    return None;
                }
                // A function that is kept in a member is read as if anything might call it.
                Atom::Member(_) | Atom::Built(Shape::Step(_), _) if step == Step::Invoke => {
                    Some(Atom::Outside.into())
                }
                _ if waiting_steps(atom) >= MAX_WAITING_STEPS => Some(Atom::Outside.into()),
                _ if atom.waits() => None,
                Atom::Built(Shape::Entry, _) if is_command && step == Step::Part => {
                    Some(Value::NOTHING)
                }
                _ => self.step(step, atom, &operand),
            };
            Some(result.unwrap_or_else(|| match self.members {
                Some(_) => Value::NOTHING,
                None => Atom::Built(shape, [atom.clone().into(), operand.clone()].into()).into(),
            }))
        })
    }

    pub fn is_spent(&self) -> bool {
        self.steps_taken > MAX_STEPS_ON_MEMBERS
    }

    pub(super) fn stepped(&mut self, step: Step, subject: &Value, operand: &Value) -> Value {
        self.build(Shape::Step(step), vec![subject.clone(), operand.clone()])
    }

    /// The step, taken on an item of its subject.
    fn stepped_into(&mut self, step: Step, item: &Value, operand: &Value) -> Value {
        if self.entered.contains(item) {
            return Value::NOTHING;
        }
        if self.entered.len() >= MAX_NESTED_ITEMS {
            return Atom::Outside.into();
        }
        self.entered.push(item.clone());
        let result = self.stepped(step, item, operand);
        self.entered.pop();
        result
    }

    /// What the step makes of one atom. `None` while its key or its SQL is not yet known.
    fn step(&mut self, step: Step, subject: &Atom, operand: &Value) -> Option<Value> {
        Some(match (step, subject) {
            (Step::Part, _) => return self.part(subject, operand),
            (_, Atom::Built(Shape::Item(_), item)) => self.stepped_into(step, &item[0], operand),
            (Step::Key, Atom::Built(Shape::Entry, entry)) => entry[0].clone(),
            (Step::Key, Atom::Type(_)) => Value::NOTHING,
            (Step::Key, _) => Atom::Outside.into(),
            (Step::Value, Atom::Built(Shape::Entry, entry)) => entry[1].clone(),
            (Step::Text | Step::Number, Atom::Code(code)) => self.context.converted(code, step),
            (Step::Text | Step::Number, Atom::Type(_)) => Atom::Foreign.into(),
            (Step::Format, _) => text::formatted(subject, &mut |at| {
                self.stepped(Step::Part, operand, &Literal::Number(at).into())
            }),
            (Step::As, Atom::Type(ty)) => self.read_as(ty, operand),
            (Step::As, _) => operand.clone(),
            (Step::Invoke, Atom::Built(Shape::Function(unit), captured)) => {
                self.invoke(*unit, captured, operand, false)
            }
            (Step::Result | Step::Split(..), _)
                if let Some((mut selection, [sql, mut names])) = as_rows(subject) =>
            {
                match (step, operand.literal()) {
                    (Step::Split(at, count), _) => {
                        (selection.part, names) = (Some((at, count)), operand.clone())
                    }
                    (_, Some(Literal::Number(at))) => selection.result = u16::try_from(*at).ok(),
                    _ => {
                        selection.result = operand
                            .is_nothing()
                            .then(|| selection.result.map_or(1, |at| at.saturating_add(1)))
                    }
                }
                Shape::Rows(selection).of([sql, names])
            }
            _ => subject.clone().into(),
        })
    }

    fn part(&mut self, subject: &Atom, key: &Value) -> Option<Value> {
        let wanted = match self.key(key) {
            Key::Known(wanted) => wanted,
            Key::Unknown => Vec::new(),
            Key::Waiting => return None,
        };
        let is_named = matches!(wanted.first(), Some(Literal::Text(_)));
        let found = |is_found, value: &Value| {
            if is_found {
                value.clone()
            } else {
                Value::NOTHING
            }
        };
        Some(match subject {
            _ if let Some((selection, rows)) = as_rows(subject) => match wanted.is_empty() {
                true => Shape::SomeCell.of([Shape::Rows(selection).of(rows)]),
                false => self.cells(selection, &rows, &wanted)?,
            },
            Atom::Built(Shape::Entry, entry) => match self.key(&entry[0]) {
                Key::Known(own) if !wanted.is_empty() => found(
                    own.iter().any(|a| wanted.iter().any(|b| is_same_key(a, b))),
                    &entry[1],
                ),
                // Which entry it is cannot be told, so it may as well be another.
                _ => Value::union([entry[1].clone(), Atom::Outside.into()]),
            },
            Atom::Built(Shape::Item(_), item) if is_named => {
                self.stepped_into(Step::Part, &item[0], key)
            }
            Atom::Built(Shape::Item(at), item) => found(
                wanted.is_empty() || wanted.contains(&Literal::Number(*at as i128)),
                &item[0],
            ),
            Atom::Built(Shape::Setting(_), _) | Atom::Type(_) => Value::NOTHING,
            Atom::Unseen(_) | Atom::Built(Shape::SomeCell, _) => subject.clone().into(),
            _ if is_named => Atom::Outside.into(),
            _ => subject.clone().into(),
        })
    }

    pub(super) fn key(&mut self, value: &Value) -> Key {
        let value = self.contents(value);
        let mut known = Vec::new();
        for atom in value.atoms() {
            match atom {
                Atom::Literal(literal, _) => known.push(Literal::clone(literal)),
                // What is added to a name at run time is left out, here as in the SQL.
                Atom::Built(Shape::Text, pieces) => {
                    let mut name = String::new();
                    for piece in pieces.iter() {
                        let piece = self.contents(
                            piece
                                .built(Shape::Hole)
                                .next()
                                .map_or(piece, |hole| &hole[0]),
                        );
                        if piece.atoms().iter().any(Atom::waits) {
                            return Key::Waiting;
                        }
                        name += &piece.literal().map(text::spelled).unwrap_or_default();
                    }
                    if !name.contains(char::is_alphanumeric) {
                        return Key::Unknown;
                    }
                    known.push(Literal::Text(name));
                }
                _ if atom.waits() => return Key::Waiting,
                _ => return Key::Unknown,
            }
        }
        if known.is_empty() {
            Key::Unknown
        } else {
            Key::Known(known)
        }
    }

    fn read_as(&mut self, ty: &Type, value: &Value) -> Value {
        match (self.context.nature(ty), ty) {
            (Nature::Coded(list), _) => Code::new(list, Form::Whole).into(),
            (Nature::Class, _) => self
                .context
                .index
                .element_type(ty)
                .as_ref()
                .unwrap_or(ty)
                .into(),
            (Nature::Amount, _) => Atom::Foreign.into(),
            (_, Type::Fields(fields))
                if value.atoms().iter().any(|atom| as_rows(atom).is_some()) =>
            {
                let entries = (0..fields.len()).map(|at| {
                    let cell = self.stepped(Step::Part, value, &Literal::Number(at as i128).into());
                    Shape::Entry.of([
                        Literal::Text(crate::flow::sketch::tuple_key(at)).into(),
                        cell,
                    ])
                });
                Value::union(entries.collect::<Vec<_>>())
            }
            (Nature::Plain, _) => {
                let (cell, is_text) = (
                    self.first_cell(value),
                    ty.primitive() == Some(Primitive::String),
                );
                self.build(
                    Shape::Step(if is_text { Step::Text } else { Step::Number }),
                    vec![cell],
                )
            }
            _ => value.clone(),
        }
    }

    /// Rows that are read as one value give their first column.
    pub(super) fn first_cell(&mut self, value: &Value) -> Value {
        self.contents(value).map(|atom| {
            as_rows(atom)?;
            Some(self.stepped(Step::Part, &atom.clone().into(), &Literal::Number(0).into()))
        })
    }

    /// `None` unless both are constants.
    fn is_equal(&self, a: &Atom, b: &Atom) -> Option<bool> {
        Some(is_same_key(
            &self.context.literal_of(a)?,
            &self.context.literal_of(b)?,
        ))
    }
}

fn waiting_steps(atom: &Atom) -> usize {
    match atom {
        Atom::Built(Shape::Step(_), parts) => {
            1 + parts
                .iter()
                .flat_map(Value::atoms)
                .map(waiting_steps)
                .max()
                .unwrap_or(0)
        }
        _ => 0,
    }
}

/// Rows, or a command, which gives them.
pub fn as_rows(atom: &Atom) -> Option<(Selection, [Value; 2])> {
    match atom {
        Atom::Built(Shape::Rows(selection), parts) => {
            Some((*selection, [parts[0].clone(), parts[1].clone()]))
        }
        Atom::Built(Shape::Setting(Setting::Sql), sql) => {
            Some((Selection::default(), [sql[0].clone(), Value::NOTHING]))
        }
        _ => None,
    }
}

fn is_same_key(a: &Literal, b: &Literal) -> bool {
    match (a, b) {
        (Literal::Text(a), Literal::Text(b)) => {
            same_name(a.trim_start_matches('@'), b.trim_start_matches('@'))
        }
        _ => a == b,
    }
}
