//! Functions, procedures and triggers, written out as the statements that would create them.

use super::Element;
use crate::schema::draft::UNKNOWN_BODY;
use crate::tsql::ast::{Alteration, Definition, ObjectKind};
use crate::tsql::{TypeUse, bracketed};

impl Element<'_> {
    pub(super) fn procedure(self) -> Option<Definition> {
        let body = self.property("BodyScript").unwrap_or(UNKNOWN_BODY);
        let text = format!("CREATE PROCEDURE p {} AS {body}", self.parameters());
        self.module(ObjectKind::Procedure, text)
    }

    pub(super) fn function(self) -> Option<Definition> {
        let body = self.first("FunctionBody");
        let body = body.and_then(|body| body.property("BodyScript"));
        let returns = match self.kind() {
            "SqlScalarFunction" => format!("{} AS", self.type_text("Type")),
            "SqlInlineTableValuedFunction" if body.is_some() => "TABLE RETURN".to_owned(),
            _ => {
                let columns = self.related("Columns").filter_map(|column| {
                    let name = bracketed(&column.last_name()?);
                    Some(match column.first("TypeSpecifier") {
                        Some(_) => format!("{name} {}", column.type_text("TypeSpecifier")),
                        None => format!("{name} AS NULL"),
                    })
                });
                let variable = self.property("ReturnTableVariable").unwrap_or_default();
                format!(
                    "{variable} TABLE ({}) AS",
                    Vec::from_iter(columns).join(", ")
                )
            }
        };
        let (parameters, body) = (self.parameters(), body.unwrap_or(UNKNOWN_BODY));
        let text = format!("CREATE FUNCTION f({parameters}) RETURNS {returns} {body}");
        self.module(ObjectKind::Function, text)
    }

    pub(super) fn trigger(self) -> Option<Definition> {
        let when = match self.property("SqlTriggerType") {
            Some("3") => "INSTEAD OF",
            _ => "AFTER",
        };
        let events = ["Insert", "Update", "Delete"].into_iter();
        let events = events.filter(|event| self.is(&format!("Is{event}Trigger")));
        let text = format!(
            "CREATE TRIGGER t ON {} {when} {} AS {}",
            self.first("Parent")?.0.attribute("Name")?,
            Vec::from_iter(events).join(", "),
            self.property("BodyScript")?
        );
        self.module(ObjectKind::Trigger, text)
    }

    pub(super) fn disabled_trigger(self) -> Option<Definition> {
        if self.kind() != "SqlDmlTrigger" || !self.is("IsDisabled") {
            return None;
        }
        let switch = Alteration::EnableTriggers(vec![self.last_name()?], false);
        Some(Definition::AlterTable(
            self.first("Parent")?.name()?,
            switch,
        ))
    }

    fn module(self, kind: ObjectKind, text: String) -> Option<Definition> {
        Some(Definition::CreateModule(kind, self.name()?, text))
    }

    fn parameters(self) -> String {
        let parameters = self.related("Parameters").filter_map(|parameter| {
            let default = parameter.property("DefaultExpressionScript");
            Some(format!(
                "{} {}{}{}",
                parameter.last_name()?,
                parameter.type_text("Type"),
                default.map_or(String::new(), |value| format!(" = {value}")),
                if parameter.is("IsOutput") {
                    " OUTPUT"
                } else {
                    ""
                }
            ))
        });
        Vec::from_iter(parameters).join(", ")
    }

    fn type_text(self, relationship: &str) -> String {
        let specifier = self.first(relationship);
        let builtin = specifier.and_then(Self::data_type);
        let builtin = builtin.filter(|data_type| data_type.is_builtin());
        let named = || specifier?.first("Type")?.0.attribute("Name");
        match builtin {
            Some(data_type) => data_type.canonical(TypeUse::Column),
            None => named().unwrap_or("sql_variant").to_owned(),
        }
    }
}
