//! Finds a repository's C#, and reads everything in it that may be a schema.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use anyhow::Result;

use super::scripts;
use crate::csharp::Index;
use crate::model::{WarningId, is_among};
use crate::schema::{self, Candidate, ReadOptions};
use crate::sources::{self, CodeOptions, SourceFile, written_by};

/// Such a folder at the top is left out of `code`, unless it has most of it.
const SAMPLE_FOLDERS: &str = "sample samples example examples demo demos benchmarks templates";

pub struct Reader<'i> {
    pub root: &'i Path,
    pub options: &'i ReadOptions,
}

/// A path, and why it could not be read.
type Unreadable = (String, String);

impl<'i> Reader<'i> {
    /// The top-level folders that hold the application's C#, and that with its migrations.
    pub fn code(&self) -> (Vec<String>, Option<Index>) {
        let options = CodeOptions {
            encodings: self.options.encodings.clone(),
            include_migrations: true,
            ..CodeOptions::default()
        };
        let loaded = sources::load_code(&[self.root.to_owned()], &options, &mut Vec::new());
        let Ok(mut codebase) = loaded else {
            return (Vec::new(), None);
        };
        let top = |file: &SourceFile| {
            let path = self.relative(&file.path);
            path.split_once('/').map_or(".", |(top, _)| top).to_owned()
        };
        let is_sample = |file: &SourceFile| is_among(SAMPLE_FOLDERS, &top(file).to_lowercase());
        let samples = codebase.files.iter().filter(|file| is_sample(file)).count();
        if samples * 2 < codebase.files.len() && !codebase.files.iter().any(|file| top(file) == ".")
        {
            codebase.files.retain(|file| !is_sample(file));
            codebase.views.retain(|view| !is_sample(&view.source));
        }
        let mut folders = BTreeSet::from_iter(codebase.files.iter().map(top));
        if folders.contains(".") {
            folders.retain(|folder| folder == ".");
        }
        (
            Vec::from_iter(folders),
            Some(Index::new(codebase, &mut Vec::new())),
        )
    }

    pub fn sources(
        &self,
        index: Option<&'i Index>,
    ) -> Result<(Vec<Candidate<'i>>, Vec<Unreadable>)> {
        let files = schema::list_files(self.root, &mut Vec::new());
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
        let read: Vec<_> = singles.par_iter().map(|file| self.read(&[file])).collect();
        for (file, result) in singles.iter().zip(read) {
            match result {
                Ok(candidate) => found.push(candidate),
                Err(error) => {
                    // What follows the cause is advice about --schema.
                    let message = format!("{error:#}").replace(&*file.to_string_lossy(), "it");
                    let cause = message.split(';').next().unwrap_or_default();
                    unreadable.push((self.relative(file), cause.to_owned()));
                }
            }
        }
        found.extend(scripts::candidates(self, &loose, &project_folders));
        if let Some(index) = index {
            found.extend(schema::in_code(index, self.options, self.root)?);
        }
        for empty in found.iter().filter(|candidate| !candidate.has_statements()) {
            let mut reasons = empty
                .warnings
                .iter()
                .filter(|own| own.id == WarningId::UnreadSource);
            unreadable.extend(
                reasons
                    .next()
                    .map(|why| (self.relative(&empty.paths[0]), why.message.clone())),
            );
        }
        for warning in schema::unread_sources(&files, index, self.root) {
            let place = warning.location.map(|place| self.relative(&place.file));
            unreadable.push((place.unwrap_or_default(), warning.message));
        }
        Ok((found, unreadable))
    }

    pub fn read(&self, paths: &[&Path]) -> Result<Candidate<'i>> {
        schema::of_paths(paths, self.options)
    }

    pub fn relative(&self, path: &Path) -> String {
        match schema::relative_path(self.root, path) {
            top if top.is_empty() => ".".to_owned(),
            below => below,
        }
    }
}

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
