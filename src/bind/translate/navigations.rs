//! The rows that a navigation leads to, and those of one class among a table's.

use super::condition::Condition;
use super::term::{Source, Term};
use super::value::{Row, Value};
use super::{RunsIn, Translator};
use crate::bind::mapping::Placed;
use crate::bind::relations::follow;
use crate::csharp::{Constant, Member, TypeId};
use crate::model::Literal;
use crate::orm::Reference;

impl Translator<'_, '_> {
    /// Which of its table's rows are objects of the row's class. `None` if that is not known.
    pub fn own_rows(&self, row: &Row) -> Option<Condition> {
        let entity = &self.placed[row.entity];
        let class = entity.entity.class;
        let mut above = self
            .neighbours(entity)
            .filter(|(_, other)| other.entity.class != class);
        match above.any(|(_, other)| self.index.derives_from(class, other.entity.class)) {
            true => self.rows_of_class(row, class),
            false => (!entity.entity.shares_table).then_some(Condition::Always(true)),
        }
    }

    /// `row is Class`
    pub(super) fn is_of_class(&self, row: &Row, class: TypeId) -> Option<Condition> {
        match self
            .index
            .derives_from(self.placed[row.entity].entity.class, class)
        {
            true => Some(Value::Row(row.clone()).is_null()?.not()),
            false => self.rows_of_class(row, class),
        }
    }

    fn rows_of_class(&self, row: &Row, class: TypeId) -> Option<Condition> {
        let entity = &self.placed[row.entity];
        let (root, discriminator) = (self.neighbours(entity))
            .find_map(|(at, other)| Some((at, other.entity.discriminator.as_ref()?)))?;
        let root = Row {
            entity: root,
            ..row.clone()
        };
        let stored = self.column(&root, &discriminator.property)?;
        let values = discriminator.values.iter();
        let own =
            Vec::from_iter(values.filter(|value| self.index.derives_from(value.class, class)));
        let lacks_value = self.neighbours(entity).any(|(_, other)| {
            let other = other.entity.class;
            self.index.derives_from(other, class)
                && !self.index[other].modifiers.is_abstract
                && own.iter().all(|value| value.class != other)
        });
        let tests = own.iter().map(|value| {
            stored.equals(&Value::Constant(match &value.stored {
                Literal::Number(number) => Constant::int(*number),
                Literal::Text(text) => Constant::Text(text.clone()),
            }))
        });
        let tests = tests.collect::<Option<Vec<_>>>()?;
        (!lacks_value && !tests.is_empty()).then(|| Condition::any(tests))
    }

    /// The entities of the same model, with their positions.
    fn model_of(&self, entity: &Placed<'_>) -> impl Iterator<Item = (usize, &Placed<'_>)> {
        let model = entity.model;
        let all = self.placed.iter().enumerate();
        all.filter(move |(_, other)| other.model == model)
    }

    /// Those of them in the same table.
    fn neighbours(&self, entity: &Placed<'_>) -> impl Iterator<Item = (usize, &Placed<'_>)> {
        let table = entity.table;
        self.model_of(entity)
            .filter(move |(_, other)| other.table == table)
    }

    /// The rest of an object that is spread over tables with one key.
    pub(super) fn other_parts(&self, row: &Row) -> impl Iterator<Item = Row> {
        let entity = &self.placed[row.entity];
        let sole_key = |placed: &Placed<'_>| {
            let table = &self.schema.tables[placed.table];
            match &table.primary_key[..] {
                [only] => table.column_position(only),
                _ => None,
            }
        };
        let parts = self.model_of(entity).filter(|(_, other)| {
            other.entity.class == entity.entity.class
                && other.table != entity.table
                && !row.is_owned
        });
        parts.filter_map(move |(at, other)| {
            let mut part = self.linked(row, at, &format!("#{at}"));
            part.via.push(Source {
                table: other.table,
                key: self.cell(&part, sole_key(other)?),
                outer: Term::Column(self.cell(row, sole_key(entity)?)),
                only: Condition::Always(true),
                is_certain: true,
            });
            Some(part)
        })
    }

    fn linked(&self, from: &Row, entity: usize, name: &str) -> Row {
        Row {
            entity,
            path: format!("{}.{name}", from.path),
            via: from.via.clone(),
            is_owned: false,
        }
    }

    pub(super) fn navigation(&self, row: &Row, name: &str) -> Option<Value> {
        let (index, entity) = (self.index, &self.placed[row.entity]);
        let mut references = entity.entity.references.iter();
        if let Some(reference) =
            references.find(|own| own.navigation.is_some_and(|id| index[id].name == name))
        {
            let (outer, key, principal) = self.sole_key(reference, entity)?;
            let (target, source) = self.source(row, outer, principal, key, name)?;
            let is_certain = source.only == Condition::Always(true);
            return Some(one(
                target,
                Source {
                    is_certain,
                    ..source
                },
            ));
        }
        let (member, ty) = index.find_value(&index[entity.entity.class].own_type(), name)?;
        let element = index.element_type(&ty);
        let class = element.as_ref().unwrap_or(&ty).declared()?;
        let mut candidates = self
            .model_of(entity)
            .filter(|(_, other)| other.entity.class == class);
        let (at, dependent) = candidates.next()?;
        if dependent.table == entity.table
            && dependent.entity.shares_table
            && !self.is_in_hierarchy(dependent)
        {
            let is_only =
                element.is_none() && candidates.all(|(_, other)| other.table != entity.table);
            let members = index.value_members(&index[entity.entity.class].own_type());
            let mut holders = members
                .iter()
                .filter(|(_, own)| own.declared() == Some(class));
            let owned = Row {
                entity: at,
                is_owned: true,
                ..row.clone()
            };
            return (is_only && holders.nth(1).is_none()).then_some(Value::Row(owned));
        }
        let reference = (dependent.entity.references.iter()).find(|own| {
            index.derives_from(entity.entity.class, own.principal)
                && self.is_inverse(&index[member], own, dependent)
        })?;
        let (key, outer, principal) = self.sole_key(reference, dependent)?;
        let (target, source) = self
            .source(row, outer, at, key, name)
            .filter(|_| self.placed[principal].table == entity.table)?;
        Some(match element {
            None => one(target, source),
            Some(_) => {
                let source = Source {
                    outer: row.reach(source.outer.clone()),
                    ..source
                };
                let each = Row {
                    via: Vec::new(),
                    ..target
                };
                Value::Rows(each, Some(Box::new(source)), Condition::Always(true))
            }
        })
    }

    fn is_in_hierarchy(&self, entity: &Placed<'_>) -> bool {
        let bases = self.index.class_chain(entity.entity.class).skip(1);
        let bases = Vec::from_iter(bases);
        self.neighbours(entity)
            .any(|(_, other)| bases.contains(&other.entity.class))
    }

    /// Whether the member leads from a reference's principal back to the dependent.
    fn is_inverse(&self, member: &Member, reference: &Reference, dependent: &Placed<'_>) -> bool {
        let by_attribute = || {
            let association = member.attribute("Association").filter(|own| {
                let narrows = |name| self.index.attribute_argument(own, None, name).is_some();
                !narrows("ExpressionPredicate") && !narrows("QueryExpressionMethod")
            })?;
            let key = dependent.entity.property(&self.index.attribute_text(
                association,
                None,
                "OtherKey",
            )?)?;
            Some(reference.columns == [key.columns.clone()])
        };
        reference.inverse.as_deref() == Some(&member.name) || by_attribute() == Some(true)
    }

    /// The positions of a one-column key, of the column that it refers to, and of that one's entity.
    fn sole_key(&self, reference: &Reference, from: &Placed<'_>) -> Option<(usize, usize, usize)> {
        let (key, principal) = follow(reference, from, self.placed, self.schema)?;
        let ([own], [referenced]) = (&key.columns[..], &key.referenced_columns[..]) else {
            return None;
        };
        Some((
            self.schema.tables[from.table].column_position(own)?,
            self.schema.tables[principal.table].column_position(referenced)?,
            self.placed
                .iter()
                .position(|other| std::ptr::addr_eq(other, principal))?,
        ))
    }

    /// The ORM loads only the rows of the right class, and that pass their table's filters.
    fn source(
        &self,
        from: &Row,
        outer: usize,
        entity: usize,
        key: usize,
        name: &str,
    ) -> Option<(Row, Source)> {
        let (target, table) = (self.linked(from, entity, name), self.placed[entity].table);
        let mut only = vec![self.own_rows(&Row {
            via: Vec::new(),
            ..target.clone()
        })?];
        if self.runs != RunsIn::Filter {
            for filter in &self.schema.tables[table].meaning.filters {
                only.push(Condition::Written(filter.sql.clone()?));
            }
        }
        let source = Source {
            table,
            key: self.cell(&target, key),
            outer: Term::Column(self.cell(from, outer)),
            only: Condition::all(only),
            is_certain: false,
        };
        Some((target, source))
    }
}

fn one(mut row: Row, source: Source) -> Value {
    row.via.push(source);
    Value::Row(row)
}
