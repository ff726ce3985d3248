//! Which files of an output folder a fresh build would touch.

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;

use super::{Change, ChangeKind};
use crate::artifacts::{Artifacts, Folder, Settings};
use crate::sources::read_text;

#[derive(Serialize)]
pub struct OutdatedFile {
    pub path: String,
    /// `missing`, `changed`, `obsolete`, or `stray` for what `build` will not remove.
    pub state: &'static str,
}

/// Line ends do not count, since git may have changed them.
pub fn outdated_files(folder: &Folder, fresh: &Artifacts) -> Result<Vec<OutdatedFile>> {
    let mut outdated = Vec::new();
    let mut add = |path: &str, state| {
        outdated.push(OutdatedFile {
            path: path.to_owned(),
            state,
        })
    };
    for (path, text) in fresh.files() {
        let file = folder.path.join(path);
        if !file.is_file() {
            add(path, "missing");
        } else if !read_text(&file, encoding_rs::UTF_8, &mut Vec::new())?
            .lines()
            .eq(text.lines())
        {
            add(path, "changed");
        }
    }
    for file in folder.leftovers(fresh) {
        add(&file.path, if file.is_own { "obsolete" } else { "stray" });
    }
    Ok(outdated)
}

/// The usual cause is a flag that was given to `build` and not to `check`.
pub fn changed_settings(old: &Settings, new: &Settings) -> Vec<Change> {
    let mut messages: Vec<_> = (settings(old).into_iter().zip(settings(new)))
        .filter(|(was, is)| was != is)
        .map(|((name, was), (_, is))| format!("the setting `{name}` was {was}, now {is}"))
        .collect();
    if old.templates != new.templates {
        messages.push("the templates changed".to_owned());
    }
    let change = |message| Change::general((ChangeKind::SettingChanged, message));
    messages.into_iter().map(change).collect()
}

fn settings(of: &Settings) -> [(&'static str, String); 6] {
    let languages = match of.languages.is_empty() {
        true => "none".to_owned(),
        false => of.languages.join(" and "),
    };
    let budget = of
        .budget
        .map_or("none".to_owned(), |tokens| tokens.to_string());
    [
        ("style", flag_value(of.style)),
        ("descriptions", flag_value(of.descriptions)),
        ("unbound_enums", flag_value(of.unbound_enums)),
        ("tokenizer", of.tokenizer.clone()),
        ("budget", budget),
        ("languages", languages),
    ]
}

fn flag_value(value: impl ValueEnum) -> String {
    let value = value.to_possible_value();
    value
        .map(|value| value.get_name().to_owned())
        .unwrap_or_default()
}
