use serde::{Deserialize, Serialize};

use crate::model;

/// A function or a procedure that a query can use.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Routine {
    schema: String,
    name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    description: Option<String>,
}

impl From<model::Routine> for Routine {
    fn from(routine: model::Routine) -> Self {
        Self {
            schema: routine.name.schema,
            name: routine.name.name,
            description: routine.description,
        }
    }
}

impl From<Routine> for model::Routine {
    fn from(routine: Routine) -> Self {
        Self {
            name: model::ObjectName::new(routine.schema, routine.name),
            description: routine.description,
        }
    }
}
