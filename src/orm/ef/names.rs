//! The names of tables and columns: as configured, else by attribute, else by convention.

use super::context::Version;
use super::draft::{Draft, DraftId, Name, PropertyDraft, Strategy};
use super::plural::plurals;
use crate::csharp::{Attribute, Member};
use crate::orm::TableName;

/// The tables of ASP.NET Identity, by the class that an entity derives from.
const IDENTITY_TABLES: [(&str, &str); 7] = [
    ("IdentityUser", "AspNetUsers"),
    ("IdentityRole", "AspNetRoles"),
    ("IdentityUserRole", "AspNetUserRoles"),
    ("IdentityUserClaim", "AspNetUserClaims"),
    ("IdentityUserLogin", "AspNetUserLogins"),
    ("IdentityUserToken", "AspNetUserTokens"),
    ("IdentityRoleClaim", "AspNetRoleClaims"),
];

/// What EFCore.NamingConventions does to conventional names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// Also the plug-ins that change only case, which names are matched without.
    AsWritten,
    SnakeCase,
}

impl Naming {
    pub const PLUG_INS: [(&str, Self); 2] = [
        ("UseSnakeCaseNamingConvention", Self::SnakeCase),
        ("UseUpperSnakeCaseNamingConvention", Self::SnakeCase),
    ];

    fn apply(self, name: &str) -> String {
        match self {
            Self::AsWritten => name.to_owned(),
            Self::SnakeCase => snake_case(name),
        }
    }
}

impl<'i> Draft<'i> {
    /// The type whose table holds this one's own columns.
    pub fn table_owner(&self, id: DraftId) -> DraftId {
        let draft = &self.types[id];
        if let Some(ownership) = &draft.owner {
            let separate = ownership.many || self.stated_table(id).is_some();
            return if separate {
                id
            } else {
                self.table_owner(ownership.owner)
            };
        }
        let lineage = self.lineage(id);
        let Some(&base) = lineage.get(1) else {
            return id;
        };
        let shared = self.table_owner(base);
        let separate = match (self.strategy(id), self.stated_table(id)) {
            (Some(Strategy::Type | Strategy::ConcreteType), _) => true,
            (_, Some(stated)) => !self.own_tables(shared).iter().any(|t| t.name == stated),
            (_, None) => false,
        };
        if separate { id } else { shared }
    }

    pub fn strategy(&self, id: DraftId) -> Option<Strategy> {
        let mut lineage = self.lineage(id).into_iter();
        lineage.find_map(|id| self.types[id].strategy)
    }

    /// The candidates for the table that holds the type's own columns.
    pub fn tables(&self, id: DraftId) -> Vec<TableName> {
        self.own_tables(self.table_owner(id))
    }

    fn own_tables(&self, id: DraftId) -> Vec<TableName> {
        let (index, draft) = (self.index, &self.types[id]);
        let attribute = self.table_attribute(id);
        let is_abstract = index[self.class(id)].modifiers.is_abstract;
        let replaced = draft.view.is_some() && self.stated_table(id).is_none();
        let per_concrete_type = self.strategy(id) == Some(Strategy::ConcreteType);
        if draft.tableless || draft.json || replaced || is_abstract && per_concrete_type {
            return Vec::new();
        }
        let attributed = attribute.and_then(|a| index.attribute_text(a, Some(0), "name"));
        let stated = attributed.or_else(|| self.identity_table(id));
        let mut names = self.candidates(&draft.table, stated, &self.conventional_tables(id));
        if draft.table.unknown || self.has_package_conventions() {
            names.push(self.class_name(id).to_owned());
        }
        let owner_schema = || {
            self.tables(draft.owner.as_ref()?.owner)
                .first()?
                .schema
                .clone()
        };
        let schema = (draft.schema.clone())
            .or_else(|| index.attribute_text(attribute?, None, "Schema"))
            .or_else(owner_schema)
            .or_else(|| self.default_schema.clone());
        let tables = names.into_iter().map(|name| match name.split_once('.') {
            Some((schema, name)) if self.context.version == Version::Six => {
                TableName::new(Some(schema.to_owned()), name)
            }
            _ => TableName::new(schema.clone(), name),
        });
        tables.collect()
    }

    /// A package's own context class may rename tables in code that we cannot read.
    fn has_package_conventions(&self) -> bool {
        let base = self.context.base.external_name().unwrap_or_default();
        base != "DbContext" && !self.is_identity_context()
    }

    pub fn is_identity_context(&self) -> bool {
        let base = self.context.base.external_name().unwrap_or_default();
        base.contains("Identity") || base.contains("ApiAuthorization")
    }

    fn identity_table(&self, id: DraftId) -> Option<String> {
        let ty = &self.types[id].ty;
        let mut tables = IDENTITY_TABLES
            .iter()
            .filter(|_| self.is_identity_context());
        let (_, table) =
            tables.find(|(class, _)| self.index.external_ancestor(ty, class).is_some())?;
        Some((*table).to_owned())
    }

    fn stated_table(&self, id: DraftId) -> Option<String> {
        let attributed = || {
            self.index
                .attribute_text(self.table_attribute(id)?, Some(0), "name")
        };
        self.types[id].table.certain.clone().or_else(attributed)
    }

    /// The class's `[Table]`, or that of a base class which is not in the model.
    fn table_attribute(&self, id: DraftId) -> Option<&'i Attribute> {
        let index = self.index;
        let base = self.lineage(id).get(1).map(|base| self.class(*base));
        let mut own = index
            .class_chain(self.class(id))
            .take_while(|class| Some(*class) != base);
        own.find_map(|class| self.annotation(&index[class].attributes, "Table"))
    }

    /// Other data libraries have attributes of the same names, which Entity Framework ignores.
    fn annotation(&self, attributes: &'i [Attribute], name: &str) -> Option<&'i Attribute> {
        let others = [
            "Dapper.Contrib.Extensions",
            "LinqToDB.Mapping",
            "SQLite",
            "NPoco",
            "PetaPoco",
        ];
        attributes.iter().find(|attribute| {
            let from = |namespace| {
                self.index
                    .comes_from(&attribute.ty, attribute.code.scope, namespace)
            };
            attribute.name == name
                && attribute.ty.declared().is_none()
                && (from("System.ComponentModel.DataAnnotations.Schema")
                    || !others.into_iter().any(from))
        })
    }

    fn conventional_tables(&self, id: DraftId) -> Vec<String> {
        let (draft, class) = (&self.types[id], self.class_name(id));
        if let Some(ownership) = &draft.owner {
            let mut others = self.types.iter().enumerate();
            let shared = others.any(|(at, other)| at != id && other.live && other.ty == draft.ty);
            let owner = self.tables(ownership.owner).into_iter();
            let after_owner = owner.map(|table| format!("{}_{}", table.name, ownership.navigation));
            let after_class = (!shared).then(|| class.to_owned());
            return after_class.into_iter().chain(after_owner).collect();
        }
        match (self.context.version, &draft.sets[..]) {
            (Version::Core, [set]) if self.conventional_tables => vec![set.clone()],
            (Version::Six, _) if self.conventional_tables => plurals(class),
            _ => vec![class.to_owned()],
        }
    }

    /// The candidates for a property's column.
    pub fn columns(&self, id: DraftId, name: &str, configured: &PropertyDraft<'i>) -> Vec<String> {
        let member = self.member(id, name).map(|(member, _)| member);
        let attribute = member.and_then(|member| self.column_attribute(member));
        let stated = attribute.and_then(|a| self.index.attribute_text(a, Some(0), "name"));
        let mut conventional = vec![self.prefix(id) + name];
        let home = self.home(id, name);
        if self.clashes_with_sibling(home, name) {
            conventional.insert(0, format!("{}_{name}", self.class_name(home)));
        }
        conventional.extend(self.shared_key(id, name));
        self.candidates(&configured.column, stated, &conventional)
    }

    /// Under table splitting, the column of a key is that of the other entity's key.
    fn shared_key(&self, id: DraftId, name: &str) -> Option<String> {
        let draft = &self.types[id];
        let part = draft.key.iter().position(|part| part == name)?;
        let tables = self.tables(id);
        let mut others =
            (0..self.types.len()).filter(|other| *other != id && self.types[*other].live);
        let is_split = draft.table.certain.is_some();
        let other = is_split.then(|| others.find(|other| self.tables(*other) == tables))??;
        self.key(other).into_iter().nth(part)
    }

    pub fn column_attribute(&self, member: &'i Member) -> Option<&'i Attribute> {
        let found = self.attribute(member, "Column")?;
        let own = self.annotation(&member.attributes, "Column");
        own.or_else(|| self.annotation(std::slice::from_ref(found), "Column"))
    }

    /// The path from the table's own type.
    fn prefix(&self, id: DraftId) -> String {
        let ownership = self.types[id].owner.as_ref();
        let Some(ownership) = ownership.filter(|_| self.table_owner(id) != id) else {
            return String::new();
        };
        format!("{}{}_", self.prefix(ownership.owner), ownership.navigation)
    }

    /// Whether another class in the same table declares a property of this name.
    fn clashes_with_sibling(&self, home: DraftId, name: &str) -> bool {
        let root = self.root(home);
        let clashes = |other: DraftId| {
            self.member(other, name).is_some()
                && self.home(other, name) != home
                && self.table_owner(other) == self.table_owner(home)
        };
        root != home && self.family(root).into_iter().any(clashes)
    }

    fn candidates(
        &self,
        set: &Name,
        stated: Option<String>,
        conventional: &[String],
    ) -> Vec<String> {
        let rewritten = |naming: &Naming| {
            conventional
                .iter()
                .map(|name| naming.apply(name))
                .collect::<Vec<_>>()
        };
        let possible = set.possible.iter().cloned();
        let mut names: Vec<_> = match set.certain.clone().or(stated) {
            Some(stated) => [stated].into_iter().chain(possible).collect(),
            None => possible
                .chain(self.context.namings.iter().flat_map(rewritten))
                .collect(),
        };
        // A loop that rewrites every name in a way that we cannot evaluate is nearly always this.
        if set.unknown {
            names.extend(names.clone().iter().map(|name| snake_case(name)));
        }
        names
    }
}

/// An underscore goes before each word, but never beside a digit.
fn snake_case(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut snake = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let previous = at.checked_sub(1).map(|at| letters[at]);
        let before_lower = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        let starts_word =
            previous.is_some_and(|p| p.is_lowercase() || p.is_uppercase() && before_lower);
        if letter.is_uppercase() && starts_word {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}
