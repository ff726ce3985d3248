//! Objects that code fills step by step: commands, parameters, tables, lists and wrappers.
//!
//! Items with one name are alternatives if no command ran between them. Otherwise the later
//! replaces the earlier:
//!
//! ```text
//! cmd.CommandText = a; cmd.ExecuteNonQuery();  // runs a
//! cmd.CommandText = b; cmd.ExecuteNonQuery();  // runs b, and not a
//! ```

use super::*;

/// Objects and members that hold each other are followed this far.
const MAX_NESTING: usize = 6;

impl Frame<'_> {
    pub(super) fn new_object(&mut self, items: &Value) -> Value {
        let object = self.objects.len();
        self.objects.push(Vec::new());
        self.add_items(object, items);
        Atom::Handle(object).into()
    }

    pub(super) fn add_items(&mut self, object: usize, items: &Value) {
        let others = items
            .atoms()
            .iter()
            .filter(|&item| *item != Atom::Handle(object));
        if let Some(own) = self.objects.get_mut(object) {
            own.extend(others.map(|item| (self.runs, item.clone())));
        }
    }

    pub(super) fn latest_items(&self, object: usize) -> Vec<Atom> {
        latest(self.objects.get(object).cloned().unwrap_or_default())
    }

    /// The value with each object's items in its place, and each member's once they are known.
    pub fn contents(&mut self, value: &Value) -> Value {
        let is_solving = self.members.is_some();
        if !value
            .atoms()
            .iter()
            .any(|atom| matches!(atom, Atom::Handle(_)) || is_solving && atom.waits())
        {
            return value.clone();
        }
        if self.depth >= MAX_INVOKE_DEPTH + MAX_NESTING {
            return Atom::Outside.into();
        }
        self.depth += 1;
        let contents = value.map(|atom| match (atom, self.members) {
            (Atom::Handle(object), _) => {
                let mut items = Value::from_iter(latest(self.unpacked(*object, &mut Vec::new())));
                if items.atoms() == [Atom::Limit] {
                    items = self.oversize(&latest(self.unpacked(*object, &mut Vec::new())));
                }
                Some(self.contents(&items))
            }
            (Atom::Member(node), Some(members)) => {
                self.read.push(*node);
                Some(members.values.get(node).cloned().unwrap_or_default())
            }
            (Atom::Built(Shape::Step(_), _), Some(_)) if self.is_spent() => {
                Some(Atom::Outside.into())
            }
            (Atom::Built(shape @ Shape::Step(_), parts), Some(members)) => {
                let known = members.steps.as_ref();
                if let Some(result) = known.and_then(|known| known.borrow().get(atom).cloned()) {
                    return Some(result);
                }
                self.steps_taken += 1;
                let result = self.build(*shape, parts.to_vec());
                let result = self.contents(&result);
                let is_here = |atom: &Atom| atom.is_unseen_at(self.place);
                if let Some(known) = known.filter(|_| !result.atoms().iter().any(is_here)) {
                    known.borrow_mut().insert(atom.clone(), result.clone());
                }
                Some(result)
            }
            _ => None,
        });
        self.depth -= 1;
        contents
    }

    /// A parameter becomes an entry, and a table's cells get both their names and their positions.
    fn unpacked(&self, object: usize, seen: &mut Vec<usize>) -> Vec<(usize, Atom)> {
        if seen.contains(&object) {
            return Vec::new();
        }
        seen.push(object);
        let (mut items, mut names, mut columns) = (Vec::new(), Vec::new(), Vec::new());
        for (run, item) in self.objects.get(object).into_iter().flatten() {
            match item {
                Atom::Handle(inner) => items.extend(
                    self.unpacked(*inner, seen)
                        .into_iter()
                        .map(|(own, item)| (own.max(*run), item)),
                ),
                Atom::Built(Shape::Setting(Setting::Name), name) => names.push(name[0].clone()),
                Atom::Built(Shape::Setting(Setting::Column), column) => {
                    columns.extend(column[0].built(Shape::Entry).map(|entry| entry[0].clone()));
                    items.extend(
                        column[0]
                            .atoms()
                            .iter()
                            .map(|entry| (usize::MAX, entry.clone())),
                    );
                }
                _ => items.push((*run, item.clone())),
            }
        }
        if let Some(name) = names.pop() {
            let run = items.iter().map(|item| item.0).max().unwrap_or_default();
            let value = items.into_iter().map(|item| item.1).collect();
            return vec![(run, Atom::Built(Shape::Entry, [name, value].into()))];
        }
        if !columns.is_empty() {
            let twin = |(_, item): &(usize, Atom)| match item {
                Atom::Built(Shape::Item(at), cell) => Some(Atom::Built(
                    Shape::Entry,
                    [columns.get(*at)?.clone(), cell[0].clone()].into(),
                )),
                Atom::Built(Shape::Entry, cell) => {
                    let at = columns.iter().position(|name| {
                        name.literal().is_some() && name.literal() == cell[0].literal()
                    })?;
                    Some(Atom::Built(Shape::Item(at), [cell[1].clone()].into()))
                }
                _ => None,
            };
            let twins: Vec<_> = items.iter().filter_map(twin).collect();
            return items
                .into_iter()
                .map(|item| item.1)
                .chain(twins)
                .map(|item| (self.runs, item))
                .collect();
        }
        items
    }

    /// The value as it is now, with no object left in it.
    pub(super) fn frozen(&mut self, value: &Value) -> Value {
        self.frozen_within(value, MAX_NESTING)
    }

    fn frozen_within(&mut self, value: &Value, levels: usize) -> Value {
        if !value.has_handle() {
            return value.clone();
        }
        let Some(levels) = levels.checked_sub(1) else {
            return Atom::Outside.into();
        };
        self.contents(value).map(|atom| match atom {
            // Another object's fields are no part of what it holds.
            Atom::Built(Shape::Setting(Setting::Field(..)), _) => Some(Value::NOTHING),
            Atom::Built(shape, parts) if parts.iter().any(Value::has_handle) => Some(
                Atom::Built(
                    *shape,
                    parts
                        .iter()
                        .map(|part| self.frozen_within(part, levels))
                        .collect(),
                )
                .into(),
            ),
            _ => None,
        })
    }

    pub(super) fn setting(&mut self, setting: Setting, subject: &Value) -> Value {
        let waiting = |atom: &Atom| Shape::Step(Step::Get(setting)).of([atom.clone().into()]);
        let Setting::Field(node, is_object) = setting else {
            let contents = self.contents(subject);
            let own: Vec<_> = contents
                .built(Shape::Setting(setting))
                .map(|parts| parts[0].clone())
                .collect();
            return match own.is_empty() {
                true => contents.map(|atom| {
                    Some(if atom.waits() {
                        waiting(atom)
                    } else {
                        Value::NOTHING
                    })
                }),
                false => Value::union(own),
            };
        };
        subject.map(|atom| {
            let Some(object) = self.owner_of_fields(atom) else {
                return Some(waiting(atom));
            };
            let items = self.objects.get(object).into_iter().flatten();
            let fields = items.filter(
                |item| matches!(item.1, Atom::Built(Shape::Setting(own), _) if own == setting),
            );
            let mut values: Vec<_> = latest(fields.cloned().collect())
                .iter()
                .map(|field| field.parts()[0].clone())
                .collect();
            if values.is_empty() {
                values.push(Atom::Member(node).into());
                if is_object {
                    values[0] = self.new_object(&values[0]);
                    self.add_items(object, &Shape::Setting(setting).of([values[0].clone()]));
                }
            }
            Some(Value::union(values))
        })
    }

    /// The object that keeps the subject's fields. `None` while the subject depends on an input.
    pub(super) fn owner_of_fields(&mut self, subject: &Atom) -> Option<usize> {
        match subject {
            Atom::Handle(object) => Some(*object),
            _ if subject.has_input() => None,
            _ => Some(*self.shared_object.get_or_insert_with(|| {
                self.objects.push(Vec::new());
                self.objects.len() - 1
            })),
        }
    }

    /// A command may be run by code that we cannot see, so each is taken to run when its maker ends.
    pub(super) fn run_commands(&mut self) {
        for object in 0..self.objects.len() {
            let is_sql = |item: &(usize, Atom)| {
                matches!(item.1, Atom::Built(Shape::Setting(Setting::Sql), _))
            };
            if self.objects[object].iter().any(is_sql) {
                let command = Value::from(Atom::Handle(object));
                let (text, runs) = (self.setting(Setting::Sql, &command), self.runs);
                self.emit(Effect::new(Action::Run, text, command, self.place));
                self.runs = runs;
            }
        }
    }
}

/// Of the items with one name, keeps those that were put after the most runs.
fn latest(items: Vec<(usize, Atom)>) -> Vec<Atom> {
    fn name(item: &Atom) -> Option<(Shape, Option<&Value>)> {
        match item {
            Atom::Built(Shape::Entry, entry) => Some((Shape::Entry, Some(&entry[0]))),
            Atom::Built(
                shape @ Shape::Setting(Setting::Sql | Setting::Name | Setting::Field(..)),
                _,
            ) => Some((*shape, None)),
            _ => None,
        }
    }
    if items.iter().all(|item| item.0 == items[0].0) {
        return items.into_iter().map(|item| item.1).collect();
    }
    let mut newest = FxHashMap::default();
    for (run, name) in items
        .iter()
        .filter_map(|item| Some((item.0, name(&item.1)?)))
    {
        newest
            .entry(name)
            .and_modify(|newest| *newest = run.max(*newest))
            .or_insert(run);
    }
    let current = items
        .iter()
        .filter(|(run, item)| name(item).is_none_or(|name| newest[&name] == *run));
    current.map(|item| item.1.clone()).collect()
}
