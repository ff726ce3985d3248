//! Takes each effect as far as what is known allows, and keeps what is left of it.

use super::*;
use crate::csharp::Type;
use crate::flow::context::Nature;
use crate::flow::text;
use crate::model::BlindKind;

/// Past this many in one summary, an effect's inputs are given up.
const MAX_OPEN_EFFECTS: usize = 2048;

impl Frame<'_> {
    pub fn emit(&mut self, effect: Effect) {
        let Effect {
            subject, object, ..
        } = &effect;
        match &effect.action {
            Action::Put => self.put(&effect),
            Action::Run => self.run(effect),
            Action::Pair => self.pair(effect),
            Action::Cast(..) if object.has_input() => self.keep(effect),
            Action::Cast(..) => self.cast(&effect),
            Action::Invoke => {
                let functions = self.contents(subject);
                for function in functions.atoms() {
                    if let Atom::Built(Shape::Function(unit), captured) = function {
                        self.invoke(*unit, captured, object, true);
                    }
                }
                self.keep(effect.causing(
                    Action::Invoke,
                    functions.only(|atom| matches!(atom, Atom::Input(_))),
                    object.clone(),
                ));
            }
            Action::Store => {
                let value = text::as_stored(&self.frozen(object));
                // A member is the union of its writes, so what is known need not wait for the rest.
                let is_member = subject
                    .atoms()
                    .iter()
                    .all(|target| matches!(target, Atom::Member(_)));
                let known = value.only(|atom| is_member && !atom.has_input());
                for part in [value.only(|atom| !is_member || atom.has_input()), known] {
                    if !part.is_nothing() {
                        self.keep(effect.causing(Action::Store, subject.clone(), part));
                    }
                }
            }
            Action::Test | Action::Mask | Action::Join => {
                let sides = [subject, object].map(|side| {
                    self.frozen(side).map(|atom| {
                        matches!(atom, Atom::Built(Shape::Text, _)).then(|| Atom::Foreign.into())
                    })
                });
                let is_named = |atom: &Atom| {
                    matches!(atom, Atom::Code(_) | Atom::Literal(..)) && !atom.is_blank()
                };
                let may_be = |side: usize, is_wanted: &dyn Fn(&Atom) -> bool| {
                    may_be(&sides[side], is_wanted)
                };
                let says_something = |column, other| {
                    may_be(column, &is_source)
                        && (effect.action == Action::Join || may_be(other, &is_named))
                };
                if says_something(0, 1) || says_something(1, 0) {
                    let [subject, object] = sides;
                    self.keep(Effect {
                        subject,
                        object,
                        ..effect
                    });
                }
            }
            Action::Parse(_) if matches!(object.atoms(), [Atom::Code(_)]) => self.emit(Effect {
                action: Action::Cast(Form::Unknown, None),
                ..effect
            }),
            Action::Measure(..) | Action::Parse(_) => {
                let subject = self.first_cell(subject);
                if may_be(&subject, &is_source) {
                    self.keep(Effect { subject, ..effect });
                }
            }
            Action::Lose(_) => {
                let subject = self.frozen(subject);
                if may_be(&subject, &|atom| {
                    matches!(atom, Atom::Code(_) | Atom::Literal(_, Some(_)))
                }) {
                    self.keep(Effect { subject, ..effect });
                }
            }
        }
    }

    fn put(&mut self, effect: &Effect) {
        let is_field = matches!(
            effect.object.atoms(),
            [Atom::Built(Shape::Setting(Setting::Field(..)), _)]
        );
        for target in effect
            .subject
            .atoms()
            .iter()
            .filter(|_| !effect.object.is_nothing())
        {
            match target {
                Atom::Handle(object) => self.add_items(*object, &effect.object),
                _ if is_field && let Some(object) = self.owner_of_fields(target) => {
                    self.add_items(object, &effect.object)
                }
                Atom::Member(Node::Value(member)) => {
                    let ty = &self.context.index[*member].ty;
                    if ty.primitive().is_none() {
                        self.emit(effect.causing(
                            Action::Store,
                            target.clone().into(),
                            effect.object.clone(),
                        ));
                    }
                }
                _ if target.waits() && target.has_input() => self.keep(effect.causing(
                    Action::Put,
                    target.clone().into(),
                    effect.object.clone(),
                )),
                _ => {}
            }
        }
    }

    fn cast(&mut self, effect: &Effect) {
        for target in self.contents(&effect.object).atoms() {
            let nature = match target {
                Atom::Type(ty) => self.context.nature(ty),
                Atom::Code(code) => Nature::Coded(code.list),
                _ => continue,
            };
            match (target, nature) {
                (Atom::Type(ty), Nature::Class | Nature::Holder) => self.fill(effect, ty),
                (Atom::Type(ty), _) if matches!(**ty, Type::Fields(_)) => self.fill(effect, ty),
                (_, Nature::Coded(_) | Nature::Open) => {
                    let cell = self.first_cell(&effect.subject);
                    if may_be(&cell, &|atom| {
                        is_source(atom) || matches!(atom, Atom::Unseen(_))
                    }) {
                        self.keep(effect.causing(
                            effect.action.clone(),
                            cell,
                            target.clone().into(),
                        ));
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn keep(&mut self, mut effect: Effect) {
        if effect.subject.is_nothing() && effect.action != Action::Run {
            return;
        }
        if effect.is_open() && self.open.len() >= MAX_OPEN_EFFECTS {
            let limit = |value: &Value| {
                if value.has_input() {
                    Atom::Limit.into()
                } else {
                    value.clone()
                }
            };
            let lost = Action::Lose(Blind::at(self.place, BlindKind::Limit, None));
            self.finished.push(effect.causing(
                lost,
                effect.object.only(|atom| !atom.has_input()),
                Value::NOTHING,
            ));
            (effect.subject, effect.object) = (limit(&effect.subject), limit(&effect.object));
        }
        if !effect.is_open() {
            (effect.subject, effect.object) =
                (self.frozen(&effect.subject), self.frozen(&effect.object));
            effect.row = effect.row.only(|entry| {
                !entry.has_input()
                    && entry
                        .parts()
                        .get(1)
                        .is_some_and(|value| self.context.is_constant(value))
            });
            return self.finished.push(effect);
        }
        self.keep_open(effect);
    }

    pub(super) fn keep_open(&mut self, effect: Effect) {
        // An effect that repeats an earlier one is dropped. But order matters to a command: in put,
        // run, put, run, the second put and the second run are both kept.
        let is_turned = |at: usize| match effect.action {
            Action::Put => self.open[at..]
                .iter()
                .any(|other| other.action == Action::Run),
            Action::Run => self.open[at..]
                .iter()
                .any(|other| other.action == Action::Put),
            _ => false,
        };
        match self
            .positions
            .get(&effect.key())
            .copied()
            .filter(|&at| !is_turned(at))
        {
            Some(at) => {
                self.open[at].row = self.open[at]
                    .row
                    .only(|entry| effect.row.atoms().contains(entry))
            }
            None => {
                self.positions.insert(effect.key(), self.open.len());
                self.open.push(effect);
            }
        }
    }
}

fn is_source(atom: &Atom) -> bool {
    matches!(atom, Atom::Column(_))
}

/// Whether it has such an atom, or could turn out to.
fn may_be(value: &Value, is_wanted: &dyn Fn(&Atom) -> bool) -> bool {
    value.atoms().iter().any(|atom| match atom {
        Atom::Built(Shape::Item(_) | Shape::Entry, parts) => {
            parts.last().is_some_and(|inner| may_be(inner, is_wanted))
        }
        _ => atom.waits() || is_wanted(atom),
    })
}
