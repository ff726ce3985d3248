//! `schemagloss enums`

use std::fmt::Write;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::Outcome;
use super::terminal::{self, Format};
use crate::compile;
use crate::config::{CodeFlags, ConfigFlags};
use crate::model::EnumDefinition;

#[derive(clap::Args)]
#[command(after_help = "Example:
  schemagloss enums --code src --format json")]
pub struct Args {
    /// The format of the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    code: CodeFlags,

    #[command(flatten)]
    config: ConfigFlags,
}

#[derive(Serialize)]
struct PublishedEnum<'a> {
    id: &'a str,
    flags: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    members: Vec<PublishedMember<'a>>,
}

#[derive(Serialize)]
struct PublishedMember<'a> {
    name: &'a str,
    value: Option<i128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    obsolete: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    depends_on_build: bool,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let settings = args.config.load()?.code(&args.code);
    ensure!(
        !settings.folders.is_empty(),
        "no C# to read: pass --code DIR, or set `code` in schemagloss.toml"
    );
    let mut warnings = Vec::new();
    let enums = compile::enums(&settings, &mut warnings);
    terminal::warnings(&warnings);
    let enums = enums?;
    match args.format {
        Format::Text => terminal::print(&listing(&enums)?)?,
        Format::Json => terminal::print_json(&enums.iter().map(published).collect::<Vec<_>>())?,
    }
    Ok(Outcome::Done)
}

fn listing(enums: &[EnumDefinition]) -> Result<String> {
    let mut text = String::new();
    for definition in enums {
        let flags = if definition.flags { " [Flags]" } else { "" };
        writeln!(text, "{}{flags}  ({})", definition.id, definition.location)?;
        for member in &definition.members {
            let value = member.value.map_or("?".to_owned(), |v| v.to_string());
            write!(text, "  {value} = {}", member.name)?;
            let notes = [
                member.obsolete.then_some("(obsolete)"),
                (member.depends_on_build).then_some("(depends on a build symbol)"),
                member.description.as_deref(),
            ];
            (notes.iter().flatten()).try_for_each(|note| write!(text, "  {note}"))?;
            text.push('\n');
        }
    }
    Ok(text)
}

fn published(definition: &EnumDefinition) -> PublishedEnum<'_> {
    let members = definition.members.iter().map(|member| PublishedMember {
        name: &member.name,
        value: member.value,
        description: member.description.as_deref(),
        obsolete: member.obsolete,
        depends_on_build: member.depends_on_build,
    });
    PublishedEnum {
        id: &definition.id,
        flags: definition.flags,
        description: definition.description.as_deref(),
        members: members.collect(),
    }
}
