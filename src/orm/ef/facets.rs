//! What shapes a property's column, beside its name and its conversion.

use super::store::Generated;
use crate::csharp::Expr;
use crate::csharp::eval::Value;

/// The length of a `[MaxLength]` that gives none.
pub const UNLIMITED: i128 = -1;

/// Each is `None` until something states it.
#[derive(Clone, Default)]
pub struct Facets<'i> {
    pub column_type: Option<String>,
    pub required: Option<bool>,
    pub max_length: Option<i128>,
    pub precision: Option<i128>,
    pub scale: Option<i128>,
    pub unicode: Option<bool>,
    pub fixed_length: Option<bool>,
    pub concurrency_token: Option<bool>,
    pub generated: Option<Generated>,
    pub identity: Option<bool>,
    /// As evaluated, and as written.
    pub default_value: Option<(Value<'i>, &'i Expr)>,
    pub default_sql: Option<String>,
    pub computed: Option<String>,
    pub order: Option<i128>,
    /// Its type or size is set to something that could not be evaluated.
    pub has_unknown_type: bool,
}

impl Facets<'_> {
    /// Takes from the others what these leave open.
    pub fn fill_from(&mut self, other: &Self) {
        fn fill<T: Clone>(own: &mut Option<T>, other: &Option<T>) {
            if own.is_none() {
                own.clone_from(other);
            }
        }
        self.has_unknown_type |= other.has_unknown_type && self.column_type.is_none();
        fill(&mut self.column_type, &other.column_type);
        fill(&mut self.required, &other.required);
        fill(&mut self.max_length, &other.max_length);
        fill(&mut self.precision, &other.precision);
        fill(&mut self.scale, &other.scale);
        fill(&mut self.unicode, &other.unicode);
        fill(&mut self.fixed_length, &other.fixed_length);
        fill(&mut self.concurrency_token, &other.concurrency_token);
        fill(&mut self.generated, &other.generated);
        fill(&mut self.identity, &other.identity);
        fill(&mut self.default_value, &other.default_value);
        fill(&mut self.default_sql, &other.default_sql);
        fill(&mut self.computed, &other.computed);
        fill(&mut self.order, &other.order);
    }

    pub fn make_row_version(&mut self) {
        self.concurrency_token = Some(true);
        self.generated = Some(Generated::OnAddOrUpdate);
    }

    /// By the name of a `DatabaseGeneratedOption`.
    pub fn set_generation(&mut self, option: &str) {
        self.generated = match option {
            "None" => Some(Generated::Never),
            "Identity" => Some(Generated::OnAdd),
            "Computed" => Some(Generated::OnAddOrUpdate),
            _ => None,
        };
    }
}
