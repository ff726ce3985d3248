//! `schemagloss init`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Outcome;
use super::terminal::{self, Format, quantity};
use crate::config::FILE_NAME;
use crate::init::{self, CONNECTION_VARIABLE, Found, Relation, Survey};
use crate::model::slashed;
use crate::render::one_line;
use crate::sources::{Encodings, replace_file};

const MAX_LISTED: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "Example:
  schemagloss init
  schemagloss build")]
pub struct Args {
    /// The top of the repository, where the configuration is written
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,

    /// The encoding of files without a byte order mark, or of those that match a pattern;
    /// repeat for more [default: utf-8]
    #[arg(long, value_name = "NAME[:PATTERN]")]
    encoding: Vec<String>,

    /// Replace a configuration that is already there
    #[arg(long)]
    force: bool,

    /// The format of the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let path = args.folder.join(FILE_NAME);
    let shown = path.strip_prefix(".").unwrap_or(&path);
    ensure!(
        args.force || path.symlink_metadata().is_err(),
        "{} already exists; edit it, or pass --force to start again",
        shown.display()
    );
    let encodings = Encodings::parse(&args.encoding, &args.folder)?;
    let spinner = terminal::spinner().with_message("Looking for the code and the schema");
    let survey = init::survey(&args.folder, encodings)?;
    drop(spinner);
    replace_file(shown, &survey.configuration())?;
    match args.format {
        Format::Text => terminal::print(&text(&survey, shown))?,
        Format::Json => terminal::print_json(&published(&survey, shown))?,
    }
    Ok(Outcome::Done)
}

fn text(survey: &Survey, path: &Path) -> String {
    let code = match survey.code_files {
        0 => "none found, so only the schema will be compiled".to_owned(),
        files => format!("{}: {}", survey.code.join(", "), quantity(files, "C# file")),
    };
    let mut rows = vec![("Code", code)];
    match &survey.chosen {
        Some(chosen) => rows.extend(choice_rows(survey, chosen)),
        None if survey.others.is_empty() => rows.push(("Schema", "none found in files".to_owned())),
        None => rows.push(("Schema", "none in files fits the code".to_owned())),
    }
    let other =
        |(other, relation): &(Found, Relation)| format!("{} ({})", source(other), relation.label());
    let unreadable = |(path, why): &(String, String)| format!("{path}: {why}");
    rows.extend(capped(
        "Also saw",
        survey.others.iter().map(other).collect(),
    ));
    rows.extend(capped(
        "Not read",
        survey.unreadable.iter().map(unreadable).collect(),
    ));
    rows.push(("Wrote", slashed(path)));
    let build = format!("`schemagloss build`, which writes {}/", survey.out);
    rows.push(match survey.chosen {
        Some(_) => ("Next", build),
        None => (
            "Next",
            format!("put a connection string in {CONNECTION_VARIABLE}, then {build}"),
        ),
    });
    let line = |(label, text): (_, String)| format!("{label:<10} {}\n", one_line(&text));
    rows.into_iter().map(line).collect()
}

fn choice_rows(survey: &Survey, chosen: &Found) -> Vec<(&'static str, String)> {
    let mut rows = vec![("Schema", source(chosen))];
    let fit = match &chosen.fit {
        fit if fit.is_bad() => format!("bad: {fit}; `schemagloss pull` saves the real schema"),
        fit if fit.is_measured() => fit.to_string(),
        _ => "not measured, since the code names no table or procedure".to_owned(),
    };
    rows.extend((survey.code_files > 0).then_some(("Fit", fit)));
    if chosen.is_inferred {
        let text = "this is what the classes map, and the database may have more; `schemagloss pull` saves all of it";
        rows.push(("Note", text.to_owned()));
    }
    if survey
        .others
        .iter()
        .any(|(_, relation)| *relation == Relation::Used)
    {
        let text = "the code seems to use several databases, and this one the most; add to `schema` any that is a part of it";
        rows.push(("Note", text.to_owned()));
    }
    rows
}

fn source(found: &Found) -> String {
    format!("{}: {found}", found.paths.join(", "))
}

fn capped(label: &'static str, mut lines: Vec<String>) -> Vec<(&'static str, String)> {
    if lines.len() > MAX_LISTED + 1 {
        let rest = lines.split_off(MAX_LISTED).len();
        lines.push(format!("{rest} more, which --format json lists"));
    }
    lines.into_iter().map(|line| (label, line)).collect()
}

fn published(survey: &Survey, path: &Path) -> Value {
    let source = |found: &Found, relation| {
        json!({
            "paths": found.paths,
            "kind": found.kinds.join(" and "),
            "tables": found.tables,
            "same_database": relation == Relation::Same,
            "used": matches!(relation, Relation::Same | Relation::PlugIn | Relation::Used),
            "fit": {
                "classes": found.fit.entities,
                "members": found.fit.members,
                "tables_in_sql": found.fit.queried,
                "bad": found.fit.is_bad(),
            },
        })
    };
    let unreadable = |(path, why): &(String, String)| json!({ "path": path, "reason": why });
    json!({
        "config": slashed(path),
        "code": survey.code,
        "schema": survey.chosen.as_ref().map(|chosen| source(chosen, Relation::Same)),
        "others": Vec::from_iter(survey.others.iter().map(|(other, relation)| source(other, *relation))),
        "not_read": Vec::from_iter(survey.unreadable.iter().map(unreadable)),
        "out": survey.out,
    })
}
