//! The names that EF6's pluraliser may give a table.

/// Whole names with an irregular plural. The pluraliser does not split `ContactPerson`.
const IRREGULAR: [(&str, &str); 12] = [
    ("person", "people"),
    ("child", "children"),
    ("index", "indices"),
    ("vertex", "vertices"),
    ("appendix", "appendices"),
    ("criterion", "criteria"),
    ("datum", "data"),
    ("medium", "media"),
    ("curriculum", "curricula"),
    ("formula", "formulae"),
    ("alias", "aliases"),
    ("bus", "buses"),
];

/// Endings and what replaces them. The first that matches applies.
const ENDINGS: [(&str, &str); 28] = [
    ("man", "men"),
    ("mouse", "mice"),
    ("tooth", "teeth"),
    ("foot", "feet"),
    ("sis", "ses"),
    ("xis", "xes"),
    ("trix", "trices"),
    ("eau", "eaux"),
    ("ch", "ches"),
    ("sh", "shes"),
    ("ss", "sses"),
    ("s", "s"),
    ("alf", "alves"),
    ("elf", "elves"),
    ("eaf", "eaves"),
    ("life", "lives"),
    ("nife", "nives"),
    ("wife", "wives"),
    ("ay", "ays"),
    ("ey", "eys"),
    ("oy", "oys"),
    ("uy", "uys"),
    ("y", "ies"),
    ("eo", "eos"),
    ("io", "ios"),
    ("oo", "oos"),
    ("o", "oes"),
    ("x", "xes"),
];

/// The likeliest first. The pluraliser has word lists of its own (`Photos`, `Series`), whose
/// results the plain `s` and the unchanged name cover.
pub fn plurals(name: &str) -> Vec<String> {
    let lower = name.to_ascii_lowercase();
    if !name.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return vec![name.to_owned()];
    }
    let irregular = IRREGULAR.iter().find(|(singular, _)| *singular == lower);
    let by_ending = ENDINGS.iter().find(|(ending, _)| lower.ends_with(ending));
    let replaced =
        |(ending, plural): &(&str, &str)| format!("{}{plural}", &name[..name.len() - ending.len()]);
    let mut plurals: Vec<_> = irregular
        .into_iter()
        .chain(by_ending)
        .map(replaced)
        .collect();
    plurals.extend([format!("{name}s"), name.to_owned()]);
    plurals
}

#[cfg(test)]
mod tests {
    use super::plurals;

    #[test]
    fn the_likeliest_plural_is_the_pluralisers() {
        let pairs = [
            ("Person", "people"),
            ("ContactPerson", "ContactPersons"),
            ("Human", "Humen"),
            ("Category", "Categories"),
            ("Survey", "Surveys"),
            ("Address", "Addresses"),
            ("OrderStatus", "OrderStatus"),
            ("Line2", "Line2"),
            ("Заказ", "Заказ"),
        ];
        for (name, plural) in pairs {
            assert_eq!(plurals(name)[0], plural);
        }
    }
}
