//! Functions and procedures, as a template sees them.

use serde::Serialize;

use super::Scope;
use super::descriptions::one_line;
use super::detail::{Cut, Detail};
use crate::model::Routine;

#[derive(Serialize)]
pub struct RoutineContext {
    name: String,
    comment: String,
}

pub fn listed(scope: &Scope, detail: &Detail) -> Vec<RoutineContext> {
    let routine = |routine: &Routine| RoutineContext {
        name: one_line(&routine.name.to_string()),
        comment: one_line(routine.description.as_deref().unwrap_or_default()),
    };
    match scope.is_whole() && detail.keeps_everywhere(Cut::Routines) {
        true => scope.routines.iter().map(routine).collect(),
        false => Vec::new(),
    }
}
