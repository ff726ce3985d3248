//! Reads a `.dacpac`: a zip archive whose `model.xml` lists the objects of a database.

mod modules;

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use roxmltree::Node;
use zip::ZipArchive;

use super::project::level_in;
use super::xml;
use crate::model::{Location, PeriodBound, Warning, WarningId};
use crate::schema::script::{Edit, Replay, Script};
use crate::tsql::ast::{
    Alteration, ColumnDefinition, Constraint, ConstraintKind, DataType, Definition, Expr,
    ObjectKind, PolicyChange, TableElement, Versioning,
};
use crate::tsql::{Name, parse_expression, quote_name, split_name};

/// The size of one file of the archive, once it is expanded.
const MAX_ENTRY_MEGABYTES: u64 = 128;

pub fn read(path: &Path, replay: &mut Replay) -> Result<()> {
    let damaged = || {
        format!(
            "cannot read the dacpac {}; build or extract it again",
            path.display()
        )
    };
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut archive = ZipArchive::new(BufReader::new(file)).with_context(damaged)?;
    let model = entry(&mut archive, "model.xml").with_context(damaged)?;
    let document = xml::parse(&model, path)?;
    if document.root_element().attribute("CollationCaseSensitive") == Some("True") {
        replay.catalog.set_case_sensitive(true);
    }
    let models = document
        .root_element()
        .children()
        .filter(|node| node.has_tag_name("Model"));
    let mut elements: Vec<Element> = models
        .flat_map(|model| model.children())
        .map(Element)
        .collect();
    // What is added to a table may be listed before it.
    elements.sort_by_key(|element| match element.kind() {
        "SqlTable" | "SqlView" => 0,
        "SqlExtendedProperty" => 2,
        _ => 1,
    });
    for &element in &elements {
        match element.edit() {
            // Table types have described columns too.
            Some(Some(Edit::Describe { object, .. })) if replay.catalog.get(&object).is_none() => {}
            Some(Some(edit)) => replay.edit(edit, Location::file(path)),
            Some(None) => {
                let name = element.0.attribute("Name").unwrap_or("with no name");
                let message = format!(
                    "passed over the {} {name}, which cannot be read",
                    element.kind()
                );
                replay.warn(Warning::at(
                    WarningId::SqlSyntax,
                    Location::file(path),
                    message,
                ));
            }
            None => {}
        }
    }
    for switch in elements.into_iter().filter_map(Element::disabled_trigger) {
        replay.edit(Edit::Define(switch), Location::file(path));
    }
    replay.catalog.compatibility_level = compatibility_level(document.root_element());
    if archive.index_for_name("postdeploy.sql").is_some() {
        let text = entry(&mut archive, "postdeploy.sql").with_context(damaged)?;
        replay.seed(&Script::from_text(text, path));
    }
    Ok(())
}

/// The level that the model's header or options set, or else that of its target platform.
fn compatibility_level(root: Node) -> Option<u16> {
    let is_level = |node: &Node| {
        matches!(
            node.attribute("Name"),
            Some("CompatibilityMode" | "CompatibilityLevel")
        )
    };
    let stated = root
        .descendants()
        .filter(is_level)
        .filter_map(|node| node.attribute("Value"));
    stated.chain(root.attribute("DspName")).find_map(level_in)
}

fn entry(archive: &mut ZipArchive<BufReader<File>>, name: &str) -> Result<String> {
    let limit = MAX_ENTRY_MEGABYTES << 20;
    let mut bytes = Vec::new();
    let entry = archive
        .by_name(name)
        .with_context(|| format!("cannot open its {name}"))?;
    let size = entry.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(
        size as u64 <= limit,
        "its {name} expands past the limit of {MAX_ENTRY_MEGABYTES} MB"
    );
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// An `Element` or a `References` of the model.
#[derive(Clone, Copy)]
struct Element<'a>(Node<'a, 'a>);

impl<'a> Element<'a> {
    fn kind(self) -> &'a str {
        self.0.attribute("Type").unwrap_or_default()
    }

    fn parts(self) -> Option<Vec<String>> {
        split_name(self.0.attribute("Name")?)
    }

    fn name(self) -> Option<Name> {
        self.parts().map(Name::from_parts)
    }

    fn last_name(self) -> Option<String> {
        self.parts()?.pop()
    }

    fn member(self, tag: &str, name: &str) -> Option<Node<'a, 'a>> {
        self.0
            .children()
            .find(|node| node.has_tag_name(tag) && node.attribute("Name") == Some(name))
    }

    /// A property that has its default value is not written.
    fn property(self, name: &str) -> Option<&'a str> {
        let property = self.member("Property", name)?;
        property
            .attribute("Value")
            .or_else(|| property.first_element_child()?.text())
    }

    fn is(self, property: &str) -> bool {
        self.property(property) == Some("True")
    }

    fn expression(self, property: &str) -> Option<Expr> {
        parse_expression(self.property(property)?)
    }

    fn related(self, name: &str) -> impl Iterator<Item = Self> {
        let entries = self
            .member("Relationship", name)
            .into_iter()
            .flat_map(|r| r.children());
        entries
            .filter_map(|entry| entry.first_element_child())
            .map(Self)
    }

    fn first(self, relationship: &str) -> Option<Self> {
        self.related(relationship).next()
    }

    fn last_names(self, relationship: &str) -> Vec<String> {
        let named = self
            .related(relationship)
            .map(|related| related.first("Column").unwrap_or(related));
        named.filter_map(Self::last_name).collect()
    }

    /// The outer `None` is an element of no interest.
    fn edit(self) -> Option<Option<Edit>> {
        let definition = match self.kind() {
            "SqlTable" if !self.is("IsAutoGeneratedHistoryTable") => self.table(),
            "SqlView" => self.view(),
            "SqlProcedure" => self.procedure(),
            "SqlDmlTrigger" if self.property("BodyScript").is_some() => self.trigger(),
            "SqlScalarFunction"
            | "SqlInlineTableValuedFunction"
            | "SqlMultiStatementTableValuedFunction" => self.function(),
            "SqlTableType" => self
                .name()
                .map(|name| Definition::CreateTableType(name, self.last_names("Columns"))),
            "SqlUserDefinedDataType" => self
                .name()
                .map(|name| Definition::CreateType(name, self.data_type(), None)),
            "SqlUserDefinedType" => self
                .name()
                .map(|name| Definition::CreateType(name, None, None)),
            "SqlSynonym" => {
                let target = self.property("ForObjectScript").and_then(Name::parse);
                Some(Definition::CreateSynonym(self.name()?, target?))
            }
            "SqlSecurityPolicy" => self.policy(),
            "SqlExtendedProperty" => return self.description().map(Some),
            "SqlIndex" if !self.is("IsUnique") => return None,
            "SqlIndex" | "SqlUniqueConstraint" if self.is("IsDisabled") => return None,
            "SqlIndex"
            | "SqlPrimaryKeyConstraint"
            | "SqlUniqueConstraint"
            | "SqlForeignKeyConstraint"
            | "SqlCheckConstraint"
            | "SqlDefaultConstraint" => self.constraint(),
            _ => return None,
        };
        Some(definition.map(Edit::Define))
    }

    fn table(self) -> Option<Definition> {
        let columns = self
            .related("Columns")
            .map(|column| column.column().map(TableElement::Column));
        let mut elements: Vec<TableElement> = columns.collect::<Option<_>>()?;
        let history = self.first("TemporalSystemVersioningHistoryTable");
        let versioning = history.map(|history| Versioning::On(history.name()));
        elements.extend(versioning.map(TableElement::Versioning));
        Some(Definition::CreateTable(self.name()?, elements))
    }

    fn column(self) -> Option<ColumnDefinition> {
        let number = |name| {
            self.property(name)
                .and_then(|n| n.parse::<i64>().ok())
                .map_or(1, i128::from)
        };
        let computed = self
            .property("ExpressionScript")
            .map(|text| parse_expression(text).unwrap_or_else(|| Expr::Opaque(text.to_owned())));
        Some(ColumnDefinition {
            name: self.last_name()?,
            data_type: match self.kind() {
                "SqlColumnSet" => crate::tsql::parse_data_type("xml"),
                _ => self.first("TypeSpecifier").and_then(Self::data_type),
            },
            nullable: Some(self.property("IsNullable") != Some("False")),
            identity: self
                .is("IsIdentity")
                .then(|| (number("IdentitySeed"), number("IdentityIncrement"))),
            computed,
            masked: self.property("MaskingFunction").is_some(),
            encrypted: self.first("ColumnEncryptionKey").is_some(),
            hidden: self.is("IsHidden"),
            period: match self.property("GeneratedAlwaysType") {
                Some("1") => Some(PeriodBound::Start),
                Some("2") => Some(PeriodBound::End),
                _ => None,
            },
            collation: self.property("Collation").map(str::to_owned),
        })
    }

    fn data_type(self) -> Option<DataType> {
        let name = self.first("Type")?.name()?;
        let scale = self.property("Scale").unwrap_or("0");
        let arguments = match name.name.to_ascii_lowercase().as_str() {
            _ if self.is("IsMax") => vec!["max"],
            "decimal" | "numeric" => vec![self.property("Precision").unwrap_or("18"), scale],
            "datetime2" | "datetimeoffset" | "time" => vec![scale],
            "float" => Vec::from_iter(self.property("Precision")),
            _ => Vec::from_iter(self.property("Length")),
        };
        let arguments = arguments.into_iter().map(str::to_owned).collect();
        Some(DataType { name, arguments })
    }

    fn constraint(self) -> Option<Definition> {
        let (columns, kind) = match self.kind() {
            "SqlPrimaryKeyConstraint" => ("ColumnSpecifications", ConstraintKind::PrimaryKey),
            "SqlUniqueConstraint" => ("ColumnSpecifications", ConstraintKind::Unique),
            "SqlForeignKeyConstraint" => {
                let target = self.first("ForeignTable")?.name()?;
                (
                    "Columns",
                    ConstraintKind::ForeignKey(target, self.last_names("ForeignColumns")),
                )
            }
            "SqlCheckConstraint" => (
                "",
                ConstraintKind::Check(self.expression("CheckExpressionScript")?),
            ),
            "SqlDefaultConstraint" => (
                "ForColumn",
                ConstraintKind::Default(self.expression("DefaultExpressionScript")?),
            ),
            _ => {
                let filtered = self.property("FilterPredicate").is_some();
                (
                    "ColumnSpecifications",
                    ConstraintKind::Index {
                        unique: true,
                        filtered,
                    },
                )
            }
        };
        let constraint = Constraint {
            name: self.last_name(),
            columns: self.last_names(columns),
            kind,
        };
        let table = self
            .first("DefiningTable")
            .or_else(|| self.first("IndexedObject"))?;
        let addition = Alteration::Add {
            elements: vec![TableElement::Constraint(constraint)],
            checked: !self.is("IsDisabled"),
        };
        Some(Definition::AlterTable(table.name()?, addition))
    }

    /// A predicate counts as a filter, and the policy as enabled, unless the model says otherwise.
    fn policy(self) -> Option<Definition> {
        let filters = self.related("Predicates").filter(|predicate| {
            let kind = predicate
                .property("PredicateType")
                .or(predicate.property("Type"));
            !matches!(kind, Some("Block" | "2"))
        });
        let tables =
            filters.map(|predicate| Some((predicate.first("TargetObject")?.name()?, true)));
        let state = self.property("Enabled").or(self.property("IsEnabled"));
        let change = PolicyChange {
            is_new: true,
            filters: tables.collect::<Option<_>>()?,
            enabled: Some(state != Some("False")),
        };
        Some(Definition::Policy(self.name()?, change))
    }

    fn view(self) -> Option<Definition> {
        let columns = self.last_names("Columns");
        let columns: Vec<_> = columns.iter().map(|name| quote_name(name)).collect();
        let list = if columns.is_empty() {
            String::new()
        } else {
            format!("({})", columns.join(", "))
        };
        let text = format!("CREATE VIEW v {list} AS {}", self.property("QueryScript")?);
        Some(Definition::CreateModule(
            ObjectKind::View,
            self.name()?,
            text,
        ))
    }

    /// A property's name is the kind of its host, the host's name, and then its own.
    fn description(self) -> Option<Edit> {
        let parts = self.parts()?;
        let (schema, table, column, property) = match (parts.first()?.as_str(), &parts[1..]) {
            (
                "SqlTableBase" | "SqlTable" | "SqlView" | "SqlFunction" | "SqlProcedure",
                [schema, table, property],
            ) => (schema, table, None, property),
            ("SqlColumn" | "SqlSubroutineParameter", [schema, table, column, property]) => {
                (schema, table, Some(column), property)
            }
            _ => return None,
        };
        let Expr::Text(value) = self.expression("Value")? else {
            return None;
        };
        Some(Edit::Describe {
            object: crate::model::ObjectName::new(schema, table),
            column: column.cloned(),
            property: property.clone(),
            value: Some(value),
        })
    }
}
