//! The answers of a case, one a line. Names match in any case.
//!
//! ```text
//! dbo.Orders.Status = Shop.OrderStatus: 0=New, 1=Paid
//! dbo.Orders.Extras = Shop.Extras flags: 'Gift'=Gift     (also `list` and `unknown`)
//! dbo.Orders.Level = -                                   (no enum; `?` accepts anything)
//! complete dbo.Orders.Status = no                        (of its enum or its listed values)
//! says dbo.Orders = 'PAID'                               (in its fragment; also `omits`)
//! join dbo.Lines.SkuId = dbo.Skus.Id                     (one that no key declares, or `-`)
//! tables = dbo.Orders, dbo.Lines
//! columns dbo.Lines = Id, OrderId
//! type dbo.Lines.Id = int
//! description dbo.Lines = part of the text
//! fk dbo.Lines.OrderId = dbo.Orders.Id
//! filters dbo.Orders = IsDeleted = 0; not translated     (these four list all, in any order)
//! joins dbo.Lines = SkuId to Skus.Id
//! rows dbo.Units = 1 Box; 2 Pallet
//! values dbo.Lines.Kind = G Goods; S Service
//! ```
//!
//! A table's column that no line gives an enum must have none.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

pub fn faults(expected: &str, document: &Value, read: &dyn Fn(&str) -> String) -> Vec<String> {
    let built = Built::new(document);
    let mut unlisted = built.table_columns.clone();
    let mut faults = Vec::new();
    for line in expected
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with('#'))
    {
        let (left, want) = line
            .split_once('=')
            .unwrap_or_else(|| panic!("no `=` in `{line}`"));
        let (left, want) = (left.trim().to_lowercase(), want.trim());
        let (kind, name) = match left.split_once(' ').unwrap_or((&left, "")) {
            (kind @ ("tables" | "columns" | "description" | "type" | "fk"), name)
            | (kind @ ("filters" | "joins" | "rows" | "values" | "complete"), name)
            | (kind @ ("says" | "omits" | "join"), name) => (kind, name),
            _ => ("enum", &*left),
        };
        if kind == "enum" {
            unlisted.remove(name);
        }
        faults.extend(
            built
                .mismatch(kind, name, want, read)
                .map(|got| format!("want {line}, got {got}")),
        );
    }
    for name in unlisted {
        faults.extend(
            built
                .mismatch("enum", &name, "-", read)
                .map(|got| format!("want {name} = -, got {got}")),
        );
    }
    faults
}

/// `schema.json`, by lower-case full names.
#[derive(Default)]
struct Built<'a> {
    objects: BTreeMap<String, &'a Value>,
    tables: BTreeSet<String>,
    table_columns: BTreeSet<String>,
    foreign_keys: BTreeSet<(String, String)>,
    joins: BTreeMap<String, String>,
}

impl<'a> Built<'a> {
    fn new(document: &'a Value) -> Self {
        let mut built = Self::default();
        for table in items(&document["tables"]) {
            let name = dotted(&[&table["schema"], &table["name"]]);
            let of_table = |column| dotted(&[&table["schema"], &table["name"], column]);
            let columns = items(&table["columns"])
                .iter()
                .map(|c| (of_table(&c["name"]), c));
            if table["kind"] == "table" {
                built.tables.insert(name.clone());
                built
                    .table_columns
                    .extend(columns.clone().map(|(name, _)| name));
            }
            for join in items(&table["joins"])
                .iter()
                .filter(|join| join["when"].is_null())
            {
                let to = &join["references"];
                let target = dotted(&[&to["schema"], &to["table"], &to["columns"][0]]);
                built.joins.insert(of_table(&join["columns"][0]), target);
            }
            built.objects.extend(columns.chain([(name, table)]));
            for key in items(&table["foreign_keys"]) {
                let to = &key["references"];
                for (from, column) in items(&key["columns"]).iter().zip(items(&to["columns"])) {
                    let target = dotted(&[&to["schema"], &to["table"], column]);
                    built.foreign_keys.insert((of_table(from), target));
                }
            }
        }
        built
    }

    /// What was built, when that is not what is wanted.
    fn mismatch(
        &self,
        kind: &str,
        name: &str,
        want: &str,
        read: &dyn Fn(&str) -> String,
    ) -> Option<String> {
        if kind == "tables" {
            return (self.tables != names(want)).then(|| format!("{:?}", self.tables));
        }
        let Some(object) = self.objects.get(name) else {
            return Some("no such table or column".to_owned());
        };
        match kind {
            "columns" => {
                let got: BTreeSet<_> = items(&object["columns"])
                    .iter()
                    .map(|c| dotted(&[&c["name"]]))
                    .collect();
                (got != names(want)).then(|| format!("{got:?}"))
            }
            "description" => {
                let got = object["description"].as_str().unwrap_or_default();
                (!got.contains(want)).then(|| format!("{got:?}"))
            }
            "type" => (object["type"] != want).then(|| object["type"].to_string()),
            "complete" => {
                let is_complete = ["enum", "value_list"]
                    .iter()
                    .any(|list| object[list]["complete"] == true);
                let got = if is_complete { "yes" } else { "no" };
                (got != want).then(|| got.to_owned())
            }
            "says" | "omits" => {
                let [schema, own] = ["schema", "name"].map(|key| object[key].as_str().unwrap());
                let fragment = read(&format!("tables/{schema}.{own}.txt"));
                (fragment.contains(want) != (kind == "says")).then_some(fragment)
            }
            "join" => {
                let got = self.joins.get(name).map_or("-", String::as_str);
                (got != want.to_lowercase()).then(|| got.to_owned())
            }
            "fk" => {
                let key = (name.to_owned(), want.to_lowercase());
                (!self.foreign_keys.contains(&key)).then(|| "no such key".to_owned())
            }
            "enum" => enum_mismatch(&object["enum"], want),
            _ => {
                let got = listed(kind, object);
                let want = want
                    .split(';')
                    .map(str::trim)
                    .filter(|item| !item.is_empty());
                (got != want.map(str::to_owned).collect()).then(|| format!("{got:?}"))
            }
        }
    }
}

/// A table's filters, joins or seeded rows, or a column's listed values.
fn listed(kind: &str, object: &Value) -> BTreeSet<String> {
    let bare = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    let list = match kind {
        "rows" => &object["lookup_rows"],
        "values" => &object["value_list"]["values"],
        _ => &object[kind],
    };
    let describe = |item: &Value| match kind {
        "filters" => item["sql"].as_str().unwrap_or("not translated").to_owned(),
        "joins" => {
            let (from, to) = (bare(&item["columns"][0]), &item["references"]);
            format!(
                "{from} to {}.{}",
                bare(&to["table"]),
                bare(&to["columns"][0])
            )
        }
        "rows" => format!("{} {}", bare(&item["key"]), bare(&item["name"])),
        _ => format!("{} {}", bare(&item["stored"]), bare(&item["name"])),
    };
    items(list).iter().map(describe).collect()
}

fn enum_mismatch(binding: &Value, want: &str) -> Option<String> {
    let marks = [
        (" flags", binding["flags"] == true),
        (" list", binding["list"] == true),
        (" unknown", binding["storage"] == "unknown"),
    ];
    let mut head = binding["id"].as_str().unwrap_or("-").to_owned();
    head.extend(
        marks
            .iter()
            .filter(|(_, is_set)| *is_set)
            .map(|(mark, _)| *mark),
    );
    let pair = |value: &Value| {
        let name = value["name"].as_str().unwrap();
        match &value["stored"] {
            Value::String(text) => format!("'{}'={name}", text.replace('\'', "''")),
            number => format!("{number}={name}"),
        }
    };
    let pairs: BTreeSet<String> = items(&binding["values"]).iter().map(pair).collect();
    let (want_head, want_pairs) = want.split_once(':').unwrap_or((want, ""));
    let agrees = want == "?" || (want_head.trim() == head && written_pairs(want_pairs) == pairs);
    (!agrees).then(|| format!("{head}: {}", Vec::from_iter(pairs).join(", ")))
}

/// Splits at the commas outside quotes.
fn written_pairs(text: &str) -> BTreeSet<String> {
    let mut is_quoted = false;
    let pairs = text.split(|letter| {
        is_quoted ^= letter == '\'';
        letter == ',' && !is_quoted
    });
    let pairs = pairs.map(|pair| pair.trim().trim_start_matches('N').to_owned());
    pairs.filter(|pair| !pair.is_empty()).collect()
}

fn names(list: &str) -> BTreeSet<String> {
    let names = list.split(',').map(|name| name.trim().to_lowercase());
    names.filter(|name| !name.is_empty()).collect()
}

fn dotted(parts: &[&Value]) -> String {
    let parts: Vec<_> = parts.iter().map(|part| part.as_str().unwrap()).collect();
    parts.join(".").to_lowercase()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
