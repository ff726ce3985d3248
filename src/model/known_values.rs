use super::{Binding, Column, Literal, Table};

/// A stored value, with its name where it has one.
pub type KnownValue<'a> = (&'a Literal, Option<&'a str>);

impl Binding {
    /// The members, then the seeded rows that are none.
    pub fn known_values(&self) -> Vec<KnownValue<'_>> {
        let members = self.values.iter().map(|v| (&v.stored, Some(&*v.name)));
        let rows = self.other_rows.iter();
        (members.chain(rows.map(|row| (&row.key, Some(&*row.name))))).collect()
    }
}

impl Table {
    /// The values that a column has in any row, from the best source that has some.
    pub fn known_values<'a>(&'a self, column: &'a Column) -> Vec<KnownValue<'a>> {
        let meaning = &column.meaning;
        let listed = meaning.value_list.iter().flat_map(|list| &list.values);
        let rows = (self.lookup_rows.iter()).filter(|_| self.is_sole_key(&column.name));
        let sources: [Vec<_>; 4] = [
            (meaning.binding.iter().flat_map(Binding::known_values)).collect(),
            listed.map(|v| (&v.stored, v.name.as_deref())).collect(),
            rows.map(|row| (&row.key, Some(&*row.name))).collect(),
            column.allowed_values.iter().map(|v| (v, None)).collect(),
        ];
        (sources.into_iter().find(|values| !values.is_empty())).unwrap_or_default()
    }

    /// Whether the column holds an enum, or has values with names from elsewhere.
    pub fn names_values_of(&self, column: &Column) -> bool {
        column.meaning.holds_enum()
            || self
                .known_values(column)
                .iter()
                .any(|(_, name)| name.is_some())
    }
}
