//! What each kind of EXEC runs.

use super::Reader;
use crate::model::{is_among, same_name};
use crate::tsql::ast::Execute;
use crate::tsql::resolve::Value;

/// System procedures that touch no table and return no rows.
const HARMLESS: &str =
    "sp_xml_preparedocument sp_xml_removedocument sp_getapplock sp_releaseapplock";

impl Reader<'_> {
    pub(super) fn execute(&mut self, execute: &Execute) {
        if let Some(status) = &execute.status {
            self.resolver.hold(status, Value::unknown());
        }
        let (name, arguments) = (&execute.procedure, &execute.arguments);
        if same_name(&name.name, "sp_executesql")
            && let Some((text, arguments)) = arguments.split_first()
        {
            return self.execute_text(&text.value, arguments);
        }
        if is_among(HARMLESS, &name.name.to_lowercase()) {
            return;
        }
        self.resolver.called.push(name.name.to_lowercase());
        match self.names.procedure(name) {
            // A procedure that calls itself gives its own parameters more values.
            Some(called) if Some(&called.name) == self.own_name => {
                let passed = self.resolver.passed(&called.parameters, arguments);
                self.resolver.receive(&passed);
            }
            Some(called) => {
                let passed = self.resolver.passed(&called.parameters, arguments);
                let results = self.resolver.apply(self.names, &called.links, &passed);
                self.results.extend(results);
            }
            None => {
                let passed = self.resolver.passed(&[], arguments);
                self.resolver.lose_sight(&passed);
            }
        }
    }
}
