//! The files of Visual Studio's data designers, which were drawn from a database: Entity
//! Framework's `.edmx` and LINQ to SQL's `.dbml`.

mod dbml;
mod edmx;

use std::path::Path;

use anyhow::Result;

pub use edmx::read as read_edmx;

use super::paths::has_extension;
use super::{Candidate, Draft, Kind, Nature, ReadOptions};
use crate::model::{Location, Table, Warning, WarningId};
use crate::sources::read_text;

/// The tables and views that a model is stored in.
#[derive(Default)]
pub struct Storage {
    pub tables: Vec<Table>,
    /// Its provider, unless that is SQL Server's.
    pub other_provider: Option<String>,
}

/// What Entity Framework states beside the name of a type.
pub struct Facets {
    pub length: Option<i128>,
    pub precision: Option<i128>,
    pub scale: Option<i128>,
}

pub fn is_designed(path: &Path) -> bool {
    has_extension(path, "edmx") || has_extension(path, "dbml")
}

/// It has only the tables that were put on the canvas, as they were then. So it ranks as a model.
pub fn candidate<'i>(path: &Path, options: &ReadOptions) -> Result<Candidate<'i>> {
    let mut warnings = Vec::new();
    let text = read_text(path, options.encodings.of(path), &mut warnings)?;
    let (label, storage) = match has_extension(path, "edmx") {
        true => ("an EDMX model", edmx::read(&text, path)?),
        false => ("a LINQ to SQL model", dbml::read(&text, path)?),
    };
    let mut draft = Draft::default();
    match storage.other_provider {
        Some(provider) => warnings.push(Warning::at(
            WarningId::UnreadSource,
            Location::file(path),
            format!("this model is for {provider}; give --schema one that was made for SQL Server"),
        )),
        None => draft.tables = storage.tables,
    }
    let nature = Nature::Model;
    let kind = Kind { label, nature };
    Ok(Candidate::of_tables(path, kind, draft, warnings))
}

/// For a file that was found in a folder, whose other sources are still of use if it is broken.
pub fn found_candidate<'i>(path: &Path, options: &ReadOptions) -> Candidate<'i> {
    candidate(path, options).unwrap_or_else(|error| {
        let message = format!("this model is passed over: {error:#}");
        let warning = Warning::at(WarningId::UnreadSource, Location::file(path), message);
        let (label, nature) = ("a designer's model", Nature::Model);
        Candidate::of_tables(
            path,
            Kind { label, nature },
            Draft::default(),
            vec![warning],
        )
    })
}

fn other_provider(provider: Option<&str>) -> Option<String> {
    let is_other = |name: &&str| !name.ends_with(".Data.SqlClient");
    provider.filter(is_other).map(str::to_owned)
}

impl Facets {
    /// The type for text or bytes, whose `family` is `char`, `nchar` or `binary`.
    pub fn sized(&self, family: &str, is_fixed: bool) -> String {
        let (varying, most) = match family {
            "nchar" => ("nvarchar".to_owned(), 4000),
            _ => (format!("var{family}"), 8000),
        };
        match self.length {
            _ if is_fixed => self.on(family),
            Some(length) if length <= most => self.on(&varying),
            _ => format!("{varying}(max)"),
        }
    }

    /// The whole type. One with no length has the longest that is not `max`.
    pub fn on(&self, name: &str) -> String {
        let name = name.to_lowercase();
        match (name.as_str(), self.precision) {
            ("nchar" | "nvarchar", _) => format!("{name}({})", self.length.unwrap_or(4000)),
            ("char" | "varchar" | "binary" | "varbinary", _) => {
                format!("{name}({})", self.length.unwrap_or(8000))
            }
            ("decimal" | "numeric", precision) => {
                let scale = self.scale.unwrap_or(0);
                format!("{name}({},{scale})", precision.unwrap_or(18))
            }
            ("datetime2" | "datetimeoffset" | "time", Some(digits)) => format!("{name}({digits})"),
            _ => name,
        }
    }
}
