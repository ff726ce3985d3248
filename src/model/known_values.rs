use super::{Column, Literal, Table};

impl Table {
    /// A column's values, with their names where they have any, from the best source that has some.
    pub fn known_values<'a>(&'a self, column: &'a Column) -> Vec<(&'a Literal, Option<&'a str>)> {
        let meaning = &column.meaning;
        let bound = meaning.binding.iter().flat_map(|binding| &binding.values);
        let listed = meaning.value_list.iter().flat_map(|list| &list.values);
        let rows = (self.lookup_rows.iter()).filter(|_| self.is_sole_key(&column.name));
        let sources: [Vec<_>; 4] = [
            bound.map(|v| (&v.stored, Some(&*v.name))).collect(),
            listed.map(|v| (&v.stored, v.name.as_deref())).collect(),
            rows.map(|row| (&row.key, Some(&*row.name))).collect(),
            column.allowed_values.iter().map(|v| (v, None)).collect(),
        ];
        (sources.into_iter().find(|values| !values.is_empty())).unwrap_or_default()
    }
}
