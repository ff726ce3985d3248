//! `sp_rename` and `ALTER SCHEMA … TRANSFER`, which carry keys and descriptions along.

use super::{Catalog, Refusal, is_same_column};
use crate::model::{ObjectName, same_name};
use crate::tsql::Name;
use crate::tsql::ast::{ConstraintKind, ObjectKind};

impl Catalog {
    /// `old` is the parts of the old name. Without a `kind`, it is whatever has that name.
    pub fn rename(&mut self, old: &[String], new: &str, kind: Option<&str>) -> Result<(), Refusal> {
        let may_be = |wanted: &str| kind.is_none_or(|kind| kind.eq_ignore_ascii_case(wanted));
        let whole = Name::from_parts(old.to_vec()).object();
        let renamed = ObjectName::new(&whole.schema, new);
        if may_be("OBJECT") && self.get(&whole).is_some() {
            return self.move_object(&whole, renamed);
        }
        if may_be("OBJECT")
            && let Some((table, _)) = self.constraint(&whole)
        {
            return self.rename_constraint(&table.table.name.clone(), &whole.name, new);
        }
        if may_be("USERDATATYPE") && self.user_type(&whole).is_some() {
            self.move_type(&whole, renamed);
            return Ok(());
        }
        let table = Name::from_parts(old[..old.len().saturating_sub(1)].to_vec()).object();
        let has_column = self
            .get(&table)
            .map(|o| o.table.column(&whole.name).is_some());
        match has_column {
            Some(true) if may_be("COLUMN") => self.rename_column(&table, &whole.name, new),
            Some(_) if kind.is_none() || !may_be("COLUMN") => {
                self.rename_constraint(&table, &whole.name, new)
            }
            Some(_) => Err(Refusal::NoColumn(table, whole.name)),
            None if may_be("OBJECT") && old.len() < 3 => Err(Refusal::NoObject(whole)),
            None if may_be("COLUMN") => Err(Refusal::NoObject(table)),
            None => Ok(()),
        }
    }

    pub(super) fn transfer(
        &mut self,
        kind: ObjectKind,
        name: &ObjectName,
        schema: String,
    ) -> Result<(), Refusal> {
        if kind == ObjectKind::Type {
            self.move_type(name, ObjectName::new(schema, &name.name));
            return Ok(());
        }
        let spelled = self.get_mut(name)?.table.name.name.clone();
        for trigger in self.triggers_on(name) {
            self.move_object(&trigger, ObjectName::new(&schema, &trigger.name))?;
        }
        self.move_object(name, ObjectName::new(schema, spelled))
    }

    fn move_type(&mut self, old: &ObjectName, new: ObjectName) {
        if let Some(mut moved) = self.types.remove(&old.folded()) {
            moved.name = new;
            self.types.insert(moved.name.folded(), moved);
        }
    }

    fn move_object(&mut self, old: &ObjectName, mut new: ObjectName) -> Result<(), Refusal> {
        if self.key(old) != self.key(&new) && self.get(&new).is_some() {
            let clash = format!("{old} cannot take its name");
            return Err(Refusal::Redefined(new, clash));
        }
        new.schema = self.declare_schema(&new.schema);
        let object = self.get_mut(old)?;
        object.table.name = new.clone();
        let id = object.id;
        self.ids.remove(&self.key(old));
        self.ids.insert(self.key(&new), id);
        self.holders.add_name(&new.name, id);
        self.change_referrers(old, |object| {
            let keys = object
                .constraints
                .iter_mut()
                .filter_map(|c| match &mut c.kind {
                    ConstraintKind::ForeignKey(target, _) => Some(target),
                    _ => None,
                });
            let attached = object
                .target
                .iter_mut()
                .filter(|_| object.kind != ObjectKind::Synonym);
            let targets = keys.chain(attached).chain(&mut object.policy.filtered);
            for target in targets.filter(|target| target.stands_for(old)) {
                *target = Name::of_object(&new);
            }
        });
        Ok(())
    }

    fn rename_constraint(
        &mut self,
        table: &ObjectName,
        old: &str,
        new: &str,
    ) -> Result<(), Refusal> {
        let object = self.get_mut(table)?;
        respell(object.constraints.iter_mut().map(|c| &mut c.name), old, new);
        let id = object.id;
        self.holders.add_name(new, id);
        Ok(())
    }

    fn rename_column(&mut self, table: &ObjectName, old: &str, new: &str) -> Result<(), Refusal> {
        let is_case_sensitive = self.is_case_sensitive;
        let object = self.get_mut(table)?;
        let before = object.table.clone();
        let is_old = |name: &&mut String| is_same_column(&before, name, old);
        let taken = before
            .column(new)
            .filter(|own| !is_case_sensitive || own.name == new);
        if taken.is_some() && !is_same_column(&before, old, new) {
            let clash = format!("column {old} cannot take the name of column {new}");
            return Err(Refusal::Redefined(table.clone(), clash));
        }
        object.column_mut(old)?.name = new.to_owned();
        respell(
            object
                .constraints
                .iter_mut()
                .flat_map(|c| &mut c.columns)
                .filter(is_old),
            old,
            new,
        );
        respell(
            object
                .properties
                .iter_mut()
                .flat_map(|p| &mut p.column)
                .filter(is_old),
            old,
            new,
        );
        self.change_referrers(table, |object| {
            for constraint in &mut object.constraints {
                if let ConstraintKind::ForeignKey(target, columns) = &mut constraint.kind
                    && target.stands_for(table)
                {
                    respell(columns.iter_mut().filter(is_old), old, new);
                }
            }
        });
        Ok(())
    }
}

fn respell<'a>(names: impl Iterator<Item = &'a mut String>, old: &str, new: &str) {
    for name in names.filter(|name| same_name(name, old)) {
        new.clone_into(name);
    }
}
