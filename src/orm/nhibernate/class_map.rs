//! One class's mapping, however it was written.

use crate::csharp::{Call, Index, TypeId};
use crate::model::{Literal, Location};
use crate::orm::shared::calls::as_passed;
use crate::orm::{Form, TableName};

pub struct ClassMap {
    pub class: TypeId,
    pub inheritance: Inheritance,
    pub table: Option<String>,
    pub schema: Option<String>,
    pub items: Vec<Item>,
    /// The discriminator's column.
    pub discriminator: Option<String>,
    /// When stated. The inner `None` is a value that is not known, or is no single value.
    pub discriminator_value: Option<Option<Literal>>,
    pub unions_subclasses: bool,
    /// Has a `where` condition.
    pub is_filtered: bool,
    pub location: Location,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Inheritance {
    Root,
    /// In its base class's table.
    Shared,
    /// Its own members are in a table of its own.
    Joined,
    /// All its members are in a table of its own.
    Union,
    /// Fluent NHibernate's subclasses follow their root's mapping.
    AsRootSays,
}

pub enum Item {
    Property {
        member: String,
        column: Option<String>,
        form: Form,
    },
    Reference {
        member: String,
        column: String,
    },
    Component {
        member: String,
        prefix: String,
        items: Vec<Item>,
    },
    /// A collection of plain values, one in each row of another table.
    Elements {
        member: String,
        table: TableName,
        column: String,
        form: Option<Form>,
    },
    Join {
        table: TableName,
        items: Vec<Item>,
    },
}

impl ClassMap {
    pub fn new(class: TypeId, inheritance: Inheritance, location: Location) -> Self {
        Self {
            class,
            inheritance,
            table: None,
            schema: None,
            items: Vec::new(),
            discriminator: None,
            discriminator_value: None,
            unions_subclasses: false,
            is_filtered: false,
            location,
        }
    }

    /// Applies a call that Fluent NHibernate and mapping by code spell alike, made in `mapping`.
    pub fn apply(&mut self, index: &Index, mapping: TypeId, call: &Call) {
        let argument = call
            .argument(0)
            .map(|given| as_passed(index, mapping, given));
        let constant = argument.and_then(|argument| index.constant(argument));
        let text = || constant.as_ref()?.as_text().map(str::to_owned);
        match call.name.as_str() {
            // A name that is worked out at run time matches no table.
            "Table" => self.table = Some(text().unwrap_or_default()),
            "Schema" => self.schema = text(),
            "Where" => self.is_filtered = true,
            "DiscriminatorValue" => {
                // An enum goes in as its name or its number, by the discriminator's type.
                let is_plain = argument.is_some_and(|argument| !index.is_enum(&argument.ty));
                self.discriminator_value =
                    Some(constant.filter(|_| is_plain).and_then(|c| c.stored()));
            }
            _ => {}
        }
    }
}

impl Item {
    pub fn member(&self) -> &str {
        match self {
            Self::Property { member, .. }
            | Self::Reference { member, .. }
            | Self::Component { member, .. }
            | Self::Elements { member, .. } => member,
            Self::Join { .. } => "",
        }
    }
}
