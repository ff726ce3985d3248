//! What `FluentMappingBuilder` is told.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::MAPPING;
use crate::csharp::{Body, Call, Expr, Index, TypeId};
use crate::orm::shared::calls::{chains, selected, text};

#[derive(Default)]
pub struct Configured<'i> {
    pub table: Option<String>,
    pub schema: Option<String>,
    pub columns_required: Option<bool>,
    /// By member name.
    pub columns: BTreeMap<String, Column<'i>>,
}

#[derive(Default)]
pub struct Column<'i> {
    pub name: Option<String>,
    pub ignored: bool,
    /// The function that makes the stored value, and the body that it is in.
    pub converter: Option<(&'i Body, &'i Expr)>,
}

pub fn read(index: &Index) -> BTreeMap<TypeId, Configured<'_>> {
    let mut configured: BTreeMap<TypeId, Configured> = BTreeMap::new();
    let mut methods = index.mentioning("Entity");
    methods.retain(|&id| {
        let scope = index[id].site.scope;
        index.imports(scope, MAPPING) && !index.imports(scope, "Microsoft.EntityFrameworkCore")
    });
    for code in methods.into_iter().flat_map(|id| &index[id].code) {
        let mut builders = FxHashMap::default();
        let body = index.body(code);
        for chain in chains(&body.statements) {
            let mut class = chain
                .receiver
                .and_then(|local| builders.get(&local).copied());
            let mut member = None;
            for call in chain.calls {
                if call.name == "Entity" {
                    class = call.type_arguments.first().and_then(|ty| ty.declared());
                }
                if let Some(class) = class {
                    configured
                        .entry(class)
                        .or_default()
                        .apply(index, body, call, &mut member);
                }
            }
            builders.extend(chain.declares.zip(class));
        }
    }
    configured
}

impl<'i> Configured<'i> {
    /// `member` is the one that the chain last picked.
    fn apply(
        &mut self,
        index: &Index,
        body: &'i Body,
        call: &'i Call,
        member: &mut Option<String>,
    ) {
        let name = call.name.as_str();
        match name {
            "Entity" | "Association" => *member = None,
            "Property" | "Member" | "HasColumn" | "Ignore" => *member = selected(index, call),
            "HasTableName" => self.table = text(index, call, 0),
            "HasSchemaName" => self.schema = text(index, call, 0),
            "IsColumnRequired" => self.columns_required = Some(true),
            "IsColumnNotRequired" => self.columns_required = Some(false),
            _ => {}
        }
        let Some(member) = member else {
            return;
        };
        let column = self.columns.entry(member.clone()).or_default();
        match name {
            "HasColumnName" => column.name = text(index, call, 0),
            "Ignore" | "IsNotColumn" | "IsAlias" | "IsExpression" => column.ignored = true,
            "HasConversion" | "HasConversionFunc" => {
                column.converter = Some(body).zip(call.argument(0))
            }
            _ => {}
        }
    }
}
