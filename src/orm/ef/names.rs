//! The names of tables and columns: as configured, else by attribute, else by convention.

use super::DraftId;
use super::context::Version;
use super::draft::{Draft, PropertyDraft, Strategy};
use super::naming::{Name, Naming};
use super::plural::plurals;
use crate::csharp::{Attribute, Member};
use crate::orm::TableName;

/// The tables of ASP.NET Identity, by the class that an entity derives from. They are for a
/// context that extends Identity's in a package whose declarations we lack.
const IDENTITY_TABLES: [(&str, &str); 7] = [
    ("IdentityUser", "AspNetUsers"),
    ("IdentityRole", "AspNetRoles"),
    ("IdentityUserRole", "AspNetUserRoles"),
    ("IdentityUserClaim", "AspNetUserClaims"),
    ("IdentityUserLogin", "AspNetUserLogins"),
    ("IdentityUserToken", "AspNetUserTokens"),
    ("IdentityRoleClaim", "AspNetRoleClaims"),
];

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
        let has_no_rows = is_abstract && per_concrete_type;
        if draft.tableless || draft.json || replaced || has_no_rows {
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
        let is_base = |name: &str| {
            let mut bases = self
                .index
                .class_chain(self.class(id))
                .map(|base| &self.index[base]);
            self.index.external_ancestor(ty, name).is_some()
                || bases.any(|base| base.name == name && self.index.is_in_package(base.scope()))
        };
        let (_, table) = tables.find(|(class, _)| is_base(class))?;
        Some((*table).to_owned())
    }

    pub fn stated_table(&self, id: DraftId) -> Option<String> {
        let attributed = || {
            self.index
                .attribute_text(self.table_attribute(id)?, Some(0), "name")
        };
        self.types[id].table.certain.clone().or_else(attributed)
    }

    /// The class's `[Table]`, or that of a base class which is not in the model.
    fn table_attribute(&self, id: DraftId) -> Option<&'i Attribute> {
        let index = self.index;
        (self.own_classes(id)).find_map(|class| self.annotation(&index[class].attributes, "Table"))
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
        let (draft, class) = (&self.types[id], self.entity_name(id));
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
        let home = self.home(id, name);
        let rivals = self.rivals(home, name);
        let mut conventional = match self.context.version {
            _ if rivals.len() < 2 => vec![self.prefix(id) + name],
            // Which of them keeps the bare name differs between versions, so the schema is asked.
            Version::Core if name.starts_with(self.class_name(home)) => {
                vec![self.conventional_column(id, name)]
            }
            Version::Core => vec![format!("{}_{name}", self.class_name(home)), name.to_owned()],
            Version::Six if self.is_order_known(&rivals, name) => {
                vec![self.conventional_column(id, name)]
            }
            Version::Six => Vec::new(),
        };
        conventional.extend(self.shared_key(id, name));
        self.candidates(
            &configured.column,
            self.attributed_name(id, name),
            &conventional,
        )
    }

    /// The column that the library would make, unless its name could not be evaluated.
    pub fn column(
        &self,
        id: DraftId,
        name: &str,
        configured: &PropertyDraft<'i>,
    ) -> Option<String> {
        let conventional = [self.conventional_column(id, name)];
        let names = self.candidates(
            &configured.column,
            self.attributed_name(id, name),
            &conventional,
        );
        let name = configured
            .column
            .likeliest
            .clone()
            .or(names.into_iter().next());
        name.filter(|_| !configured.column.unknown)
    }

    fn conventional_column(&self, id: DraftId, name: &str) -> String {
        let home = self.home(id, name);
        let rivals = self.rivals(home, name);
        let member = |id| self.member(id, name).map(|(member, _)| member.id);
        match (
            rivals.iter().position(|rival| *rival == home),
            self.context.version,
        ) {
            (None | Some(0), _) => self.prefix(id) + name,
            (Some(rank), Version::Six) => format!("{name}{rank}"),
            // Both inherit it from a class that is not in the model.
            _ if member(home).is_some() && member(home) == member(rivals[0]) => name.to_owned(),
            (Some(rank), _) if name.starts_with(self.class_name(home)) => format!("{name}{rank}"),
            _ => format!("{}_{name}", self.class_name(home)),
        }
    }

    /// The classes of one table that each declare a property of this name, as `Cat.Size` and
    /// `Dog.Size` do. The first keeps the name for its column.
    fn rivals(&self, home: DraftId, name: &str) -> Vec<DraftId> {
        let root = self.root(home);
        if root == home {
            return Vec::new();
        }
        let stated = |id| {
            self.configuration(id, name)
                .column
                .certain
                .or_else(|| self.attributed_name(id, name))
        };
        let mut rivals = self.family(root);
        rivals.retain(|&other| {
            self.column_property(other, name)
                .is_some_and(|own| own == name)
                && self.home(other, name) == other
                && self.table_owner(other) == self.table_owner(home)
                && stated(other).is_none_or(|column| column == name)
        });
        if rivals.len() > 1 {
            let order = self.naming_order(root);
            let turn = |id| {
                order
                    .iter()
                    .position(|own| self.lineage(*own).contains(&id))
            };
            rivals.sort_by_cached_key(|&id| (stated(id).is_none(), turn(id)));
        }
        rivals
    }

    /// The order in which a hierarchy's classes name their columns: that of their full names,
    /// except that EF Core puts a class first if none of its bases came before it.
    fn naming_order(&self, root: DraftId) -> Vec<DraftId> {
        let mut family = self.family(root);
        family.sort_by_key(|id| &self.index[self.class(*id)].full_name);
        let mut order = Vec::new();
        for id in family {
            let follows_base = self.lineage(id).iter().any(|base| order.contains(base));
            match follows_base || self.context.version == Version::Six {
                true => order.push(id),
                false => order.insert(0, id),
            }
        }
        order
    }

    /// EF6 maps derived classes by their names only when it reaches them from their root. Their
    /// order does not matter where all have the same type.
    fn is_order_known(&self, rivals: &[DraftId], name: &str) -> bool {
        let root = self.root(rivals[0]);
        let ty = self.property_type(rivals[0], name);
        rivals.iter().all(|id| *id > root)
            || rivals.iter().all(|id| self.property_type(*id, name) == ty)
    }

    fn attributed_name(&self, id: DraftId, name: &str) -> Option<String> {
        self.attributed_column(self.member(id, name)?.0)
    }

    pub fn attributed_column(&self, member: &'i Member) -> Option<String> {
        self.index
            .attribute_text(self.column_attribute(member)?, Some(0), "name")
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

    /// `Address_` for the columns of a type that is owned through `Address` in its owner's table.
    fn prefix(&self, id: DraftId) -> String {
        let ownership = self.types[id].owner.as_ref();
        let Some(ownership) = ownership.filter(|_| self.table_owner(id) != id) else {
            return String::new();
        };
        format!("{}{}_", self.prefix(ownership.owner), ownership.navigation)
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
        // A loop that rewrites every name in a way that we cannot evaluate nearly always makes snake case.
        if set.unknown {
            names.extend(names.clone().iter().map(|name| Naming::Snake.apply(name)));
        }
        names
    }
}
