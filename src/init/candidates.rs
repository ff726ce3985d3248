//! Reads everything in a repository that may be a schema.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::reader::Reader;
use super::scripts;
use crate::csharp::Index;
use crate::model::WarningId;
use crate::schema::{self, Candidate};
use crate::sources::written_by;

/// A path, and why it could not be read.
type Unreadable = (String, String);

pub fn find<'i>(
    reader: &Reader<'i>,
    index: Option<&'i Index>,
) -> Result<(Vec<Candidate<'i>>, Vec<Unreadable>)> {
    let files = schema::list_files(reader.root, &mut Vec::new());
    let singles: Vec<&PathBuf> = files.par_iter().filter(|file| stands_alone(file)).collect();
    let projects = singles.iter().filter(|file| schema::is_project(file));
    let project_folders: Vec<_> = projects.filter_map(|file| file.parent()).collect();
    let loose: Vec<&Path> = (files.iter().map(PathBuf::as_path))
        .filter(|file| {
            !project_folders
                .iter()
                .any(|folder| file.starts_with(folder))
        })
        .collect();

    let (mut found, mut unreadable) = (Vec::new(), Vec::new());
    let read: Vec<_> = singles
        .par_iter()
        .map(|file| reader.read(&[file]))
        .collect();
    for (file, result) in singles.iter().zip(read) {
        match result {
            Ok(candidate) => found.push(candidate),
            Err(error) => {
                // What follows the cause is advice about --schema.
                let message = format!("{error:#}").replace(&*file.to_string_lossy(), "it");
                let cause = message.split(';').next().unwrap_or_default();
                unreadable.push((reader.relative(file), cause.to_owned()));
            }
        }
    }
    found.extend(scripts::candidates(reader, &loose, &project_folders));
    if let Some(index) = index {
        found.extend(schema::in_code(index, reader.options, reader.root)?);
    }
    for empty in found.iter().filter(|candidate| !candidate.has_statements()) {
        let mut reasons = empty
            .warnings
            .iter()
            .filter(|own| own.id == WarningId::UnreadSource);
        unreadable.extend(
            reasons
                .next()
                .map(|why| (reader.relative(&empty.paths[0]), why.message.clone())),
        );
    }
    for warning in schema::unread_sources(&files, index, reader.root) {
        let place = warning.location.map(|place| reader.relative(&place.file));
        unreadable.push((place.unwrap_or_default(), warning.message));
    }
    Ok((found, unreadable))
}

/// Whether the file is a whole source by itself.
fn stands_alone(file: &Path) -> bool {
    let name = file
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    schema::is_project(file)
        || schema::is_package(file)
        || schema::is_designed(file)
        || name.ends_with("modelsnapshot.cs")
        || name.ends_with(".json") && schema::head(file).contains(&written_by("pull"))
}
