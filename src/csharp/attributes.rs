//! The arguments of attributes.

use super::{Attribute, Constant, Expr, ExprKind, Index, Initializer};

impl Index {
    /// The argument of this name, in any case, or else the unnamed one at this position.
    pub fn attribute_argument<'a>(
        &'a self,
        attribute: &'a Attribute,
        position: Option<usize>,
        name: &str,
    ) -> Option<&'a Expr> {
        let ExprKind::New(new) = &self.body(&attribute.code).value()?.kind else {
            return None;
        };
        let assigned = new.initializers.iter().filter_map(|item| match item {
            Initializer::Member { name, value, .. } => Some((name, value)),
            _ => None,
        });
        let labelled = (new.arguments.iter()).filter_map(|a| Some((a.name.as_ref()?, &a.value)));
        let named = (assigned.chain(labelled)).find(|(given, _)| given.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value).or_else(|| {
            let argument = new.arguments.get(position?)?;
            argument.name.is_none().then_some(&argument.value)
        })
    }

    pub fn attribute_text(
        &self,
        attribute: &Attribute,
        position: Option<usize>,
        name: &str,
    ) -> Option<String> {
        let value = self.constant(self.attribute_argument(attribute, position, name)?)?;
        value.as_text().map(str::to_owned)
    }

    pub fn attribute_number(
        &self,
        attribute: &Attribute,
        position: Option<usize>,
        name: &str,
    ) -> Option<i128> {
        self.constant(self.attribute_argument(attribute, position, name)?)?
            .as_integer()
    }

    pub fn attribute_flag(
        &self,
        attribute: &Attribute,
        position: Option<usize>,
        name: &str,
    ) -> Option<bool> {
        match self.constant(self.attribute_argument(attribute, position, name)?)? {
            Constant::Bool(is_on) => Some(is_on),
            _ => None,
        }
    }
}
