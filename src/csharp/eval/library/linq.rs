//! LINQ over collections, some of whose items may not be there.

use crate::csharp::Type;
use crate::csharp::eval::logic::{both, either};
use crate::csharp::eval::value::{CollectionKind, Item};
use crate::csharp::eval::{Evaluated, Evaluator, Host, PackageCall, Thrown, Value};

impl<'i, H: Host<'i>> Evaluator<'i, H> {
    pub(super) fn query(
        &mut self,
        items: Vec<Item<'i>>,
        call: &PackageCall<'i>,
    ) -> Option<Evaluated<'i>> {
        let function = call.arguments.first();
        let items = match (call.name, function) {
            ("ToList" | "ToArray" | "ToHashSet" | "AsEnumerable" | "AsReadOnly", _)
            | ("ToImmutableArray" | "ToImmutableList" | "ToCharArray", None) => {
                if let Value::Collection(map) = &call.target
                    && call.name == "AsReadOnly"
                {
                    return Some(Ok(self.collection(map.kind, items)));
                }
                items
            }
            ("ToDictionary" | "ToImmutableDictionary" | "ToFrozenDictionary", _) => {
                return Some(Ok(self.keyed(items, call)));
            }
            ("Cast", None) => self.cast_each(items, call.type_arguments.first()?),
            ("Where" | "FindAll", Some(test)) => self.filter(items, test),
            ("OfType", None) => {
                let ty = call.type_arguments.first()?;
                self.keep(items, |evaluator, value| evaluator.is_instance(value, ty))
            }
            ("Select" | "ConvertAll" | "ForEach", Some(map)) => self.map(items, map),
            ("SelectMany", Some(map)) if call.arguments.len() == 1 => {
                let lists = self.map(items, map).into_iter();
                lists.flat_map(|list| flattened(&list)).collect()
            }
            ("Concat", Some(more)) => [items, more.items()].concat(),
            ("Append", Some(value)) => [items, vec![Item::certain(value.clone())]].concat(),
            ("Distinct", None) => self.distinct(items),
            ("OrderBy" | "Order", _) => self.sorted(items, function),
            _ => return self.aggregate(items, call),
        };
        Some(Ok(self.list(items)))
    }

    fn aggregate(&mut self, items: Vec<Item<'i>>, call: &PackageCall<'i>) -> Option<Evaluated<'i>> {
        let argument = call.arguments.first();
        let matching = |evaluator: &mut Self, items| match argument {
            Some(test) => evaluator.filter(items, test),
            None => items,
        };
        let any = |items: Vec<Item<'i>>| {
            let there = items.iter().map(|item| item.certain.then_some(true));
            there.fold(Some(false), either)
        };
        Some(Ok(match call.name {
            "Any" | "Exists" => Value::truth(any(matching(self, items))),
            "All" => {
                let tests = self.map(items, argument?).into_iter();
                let holds = tests.map(|t| t.value.as_bool().filter(|holds| *holds || t.certain));
                Value::truth(holds.fold(Some(true), both))
            }
            "Contains" if call.arguments.len() == 1 => {
                Value::truth(any(self.keep(items, |_, value| value.equals(argument?))))
            }
            "Count" => {
                let items = matching(self, items);
                let exact = items.iter().all(|item| item.certain);
                if exact {
                    Value::count(items.len())
                } else {
                    Value::Unknown
                }
            }
            "First" | "Single" | "FirstOrDefault" | "SingleOrDefault" | "Find"
                if call.arguments.len() <= 1 =>
            {
                let of_objects = items.iter().all(|item| is_reference(&item.value));
                match matching(self, items).into_iter().next() {
                    Some(Item { value, certain }) if certain => value,
                    None if matches!(call.name, "First" | "Single") => return Some(Err(Thrown)),
                    None if of_objects => Value::NULL,
                    _ => Value::Unknown,
                }
            }
            _ => return None,
        }))
    }

    /// Calls the function on each item, in doubt where the item may not be there.
    fn map(&mut self, items: Vec<Item<'i>>, function: &Value<'i>) -> Vec<Item<'i>> {
        let results = items.into_iter().enumerate().map(|(position, item)| {
            let arguments = match function.as_lambda() {
                Some(_) => vec![item.value, Value::count(position)],
                None => vec![item.value],
            };
            let value = self.doubtfully_unless(item.certain, |e| e.invoke(function, arguments));
            Item {
                value: value.unwrap_or_default(),
                certain: item.certain,
            }
        });
        results.collect()
    }

    /// A boxed enum unboxes as its number, and the reverse.
    fn cast_each(&mut self, mut items: Vec<Item<'i>>, to: &Type) -> Vec<Item<'i>> {
        for item in &mut items {
            if item.value.as_number().is_some() || to.primitive().is_some() {
                item.value = self.cast(item.value.clone(), to).unwrap_or_default();
            }
        }
        items
    }

    fn filter(&mut self, items: Vec<Item<'i>>, test: &Value<'i>) -> Vec<Item<'i>> {
        let mut results = self.map(items.clone(), test).into_iter();
        self.keep(items, |_, _| results.next()?.value.as_bool())
    }

    fn keep(
        &self,
        items: Vec<Item<'i>>,
        mut test: impl FnMut(&Self, &Value<'i>) -> Option<bool>,
    ) -> Vec<Item<'i>> {
        let kept = items.into_iter().filter_map(|Item { value, certain }| {
            let passes = test(self, &value);
            let certain = certain && passes.is_some();
            (passes != Some(false)).then_some(Item { value, certain })
        });
        kept.collect()
    }

    fn distinct(&mut self, items: Vec<Item<'i>>) -> Vec<Item<'i>> {
        let mut kept: Vec<Item<'i>> = Vec::new();
        for item in items {
            let repeats = |other: &Item<'i>| other.value.equals(&item.value) == Some(true);
            if !(self.spend(kept.len()) && kept.iter().any(repeats)) {
                kept.push(item);
            }
        }
        kept
    }

    /// Only numbers are sorted: the order of text depends on the culture.
    fn sorted(&mut self, items: Vec<Item<'i>>, key: Option<&Value<'i>>) -> Vec<Item<'i>> {
        let keys = key.map_or(items.clone(), |key| self.map(items.clone(), key));
        let keys: Option<Vec<i128>> = keys.iter().map(|key| key.value.as_number()).collect();
        let Some(keys) = keys.or_else(|| (items.len() == 1).then(|| vec![0])) else {
            // No item is certain of its place.
            return self.keep(items, |_, _| None);
        };
        let mut keyed: Vec<_> = keys.into_iter().zip(items).collect();
        keyed.sort_by_key(|(key, _)| *key);
        keyed.into_iter().map(|(_, item)| item).collect()
    }

    fn keyed(&mut self, items: Vec<Item<'i>>, call: &PackageCall<'i>) -> Value<'i> {
        let selector = |at: usize| {
            let argument = call.arguments.get(at);
            argument.filter(|value| !matches!(value, Value::Symbol(_)))
        };
        let Some(key) = selector(0) else {
            return self.collection(CollectionKind::Dictionary, items);
        };
        let keys = self.map(items.clone(), key);
        let values = selector(1).map_or(items.clone(), |value| self.map(items, value));
        let entries = keys.into_iter().zip(values).map(|(key, value)| Item {
            value: self.entry(key.value, value.value),
            ..key
        });
        let entries: Vec<_> = entries.collect();
        self.collection(CollectionKind::Dictionary, entries)
    }
}

fn flattened<'i>(list: &Item<'i>) -> Vec<Item<'i>> {
    let mut items = list.value.items();
    for item in &mut items {
        item.certain &= list.certain;
    }
    items
}

/// Whether the default of the value's type is null. A dictionary's entry is a struct.
fn is_reference(value: &Value<'_>) -> bool {
    match value {
        Value::Object(object) => object.ty.external_name() != Some("KeyValuePair"),
        Value::Type(_) | Value::Reflected(_) | Value::Handle(_) => true,
        _ => value.as_text().is_some(),
    }
}
