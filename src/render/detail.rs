use rustc_hash::FxHashSet;

use crate::config::{DescriptionLength, Style};
use crate::model::{ObjectName, Table};

/// Something that a prompt can give up to fit a budget, least useful first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cut {
    Syntax,
    UnboundEnums,
    Extras,
    Routines,
    Examples,
    LaterSentences,
    MemberDescriptions,
    CodeDescriptions,
    ViewQueries,
    Formulas,
    JsonKeys,
    Types,
    Nullability,
    WrittenDescriptions,
    Values,
}

impl Cut {
    pub const ALL: [Self; 15] = [
        Self::Syntax,
        Self::UnboundEnums,
        Self::Extras,
        Self::Routines,
        Self::Examples,
        Self::LaterSentences,
        Self::MemberDescriptions,
        Self::CodeDescriptions,
        Self::ViewQueries,
        Self::Formulas,
        Self::JsonKeys,
        Self::Types,
        Self::Nullability,
        Self::WrittenDescriptions,
        Self::Values,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Syntax => "T-SQL keywords and type lengths",
            Self::UnboundEnums => "enums that are tied to no column",
            Self::Extras => "defaults, unique keys and computed expressions",
            Self::Routines => "functions and procedures",
            Self::Examples => "saved queries as examples",
            Self::LaterSentences => "the code's comments after their first sentence",
            Self::MemberDescriptions => "descriptions of enum members",
            Self::CodeDescriptions => "descriptions from the code",
            Self::ViewQueries => "the queries of views",
            Self::Formulas => "named conditions and computed members",
            Self::JsonKeys => "the keys of JSON columns",
            Self::Types => "column types",
            Self::Nullability => "nullability and line breaks",
            Self::WrittenDescriptions => "descriptions from the database and the notes",
            Self::Values => "enum values",
        }
    }
}

/// How much one text says about each table.
#[derive(Clone)]
pub struct Detail {
    style: Style,
    descriptions: DescriptionLength,
    /// This cut is made, and all those before it.
    deepest: Option<Cut>,
    /// The tables that the deepest cut leaves alone.
    spared: FxHashSet<ObjectName>,
}

impl Detail {
    pub fn new(style: Style, descriptions: DescriptionLength) -> Self {
        Self {
            style,
            descriptions,
            deepest: None,
            spared: FxHashSet::default(),
        }
    }

    pub fn cut_to(&self, cut: Cut, spared: &[&Table]) -> Self {
        Self {
            deepest: Some(cut),
            spared: spared.iter().map(|table| table.name.clone()).collect(),
            ..*self
        }
    }

    pub fn style(&self) -> Style {
        self.deepest.map_or(self.style, |_| Style::Compact)
    }

    pub fn keeps(&self, cut: Cut, table: &Table) -> bool {
        self.keeps_everywhere(cut)
            || (self.deepest == Some(cut) && self.spared.contains(&table.name))
    }

    pub fn keeps_everywhere(&self, cut: Cut) -> bool {
        self.deepest.is_none_or(|deepest| cut > deepest)
    }

    /// How much is kept of the code's comments of the kind that `cut` removes.
    pub fn length(&self, cut: Cut, table: &Table) -> DescriptionLength {
        match self.descriptions {
            _ if !self.keeps(cut, table) => DescriptionLength::None,
            DescriptionLength::Full if !self.keeps(Cut::LaterSentences, table) => {
                DescriptionLength::Short
            }
            length => length,
        }
    }
}
