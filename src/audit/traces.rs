//! What the code was seen to do with each column, short of binding it.

use rustc_hash::FxHashMap;

use crate::model::{
    BlindKind, BlindSpot, CodeUse, ColumnName, Lead, Literal, PackageType, Reasoning,
};

#[derive(Clone, Default)]
pub struct Traces<'a> {
    pub leads: Vec<&'a Lead>,
    pub blind_spots: Vec<&'a BlindSpot>,
    pub uses: Vec<&'a CodeUse>,
    /// The type of its member, where a package declares that.
    pub package_type: Option<&'a PackageType>,
}

impl<'a> Traces<'a> {
    pub fn by_column(reasoning: &'a Reasoning) -> FxHashMap<&'a ColumnName, Self> {
        let mut traces = FxHashMap::<_, Self>::default();
        for lead in &reasoning.leads {
            if let Some(column) = &lead.column {
                traces.entry(column).or_default().leads.push(lead);
            }
        }
        for spot in &reasoning.blind_spots {
            for column in &spot.columns {
                traces.entry(column).or_default().blind_spots.push(spot);
            }
        }
        for used in &reasoning.code_uses {
            traces.entry(&used.column).or_default().uses.push(used);
        }
        for typed in &reasoning.package_types {
            traces.entry(&typed.column).or_default().package_type = Some(typed);
        }
        traces
    }

    /// The lists that met the column, or went into a call that it is written from.
    pub fn lists(&self) -> impl Iterator<Item = &'a str> {
        let lost = self.blind_spots.iter().flat_map(|spot| &spot.lists);
        (self.leads.iter().map(|lead| &lead.list).chain(lost)).map(String::as_str)
    }

    pub fn casts(&self) -> impl Iterator<Item = &'a str> {
        self.uses.iter().filter_map(|used| used.cast_to.as_deref())
    }

    /// What it is compared with, sorted.
    pub fn literals(&self) -> Vec<Literal> {
        let mut literals: Vec<_> = self
            .uses
            .iter()
            .flat_map(|used| used.literals.clone())
            .collect();
        literals.sort();
        literals.dedup();
        literals
    }
}

/// Where a value goes at a blind spot, or comes from: `a command whose text is unknown`.
pub fn obstacle(spot: &BlindSpot) -> String {
    let subject = spot.subject.as_deref();
    let method = subject.unwrap_or("a method");
    match spot.kind {
        BlindKind::UnknownSql => "a command whose text is unknown".to_owned(),
        BlindKind::UnknownName => match subject {
            Some(name) => format!("the name {name}, which leads to no column"),
            None => "a parameter or result whose name is unknown".to_owned(),
        },
        BlindKind::NoLibraryRow => format!("{method}, which no library row describes"),
        BlindKind::TiedOverload => format!("{method}, whose overloads cannot be told apart"),
        BlindKind::UnreadBody => format!("{method}, whose body could not be read"),
        BlindKind::Limit => "code that is over a limit of the analysis".to_owned(),
    }
}
