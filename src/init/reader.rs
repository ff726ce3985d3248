//! Finds a repository's C#, and reads the sources at given paths in it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use crate::csharp::Index;
use crate::model::is_among;
use crate::schema::{self, Candidate, ReadOptions};
use crate::sources::{self, CodeOptions, SourceFile};

/// Such a folder at the top is left out of `code`, unless it has most of it.
const SAMPLE_FOLDERS: &str = "sample samples example examples demo demos benchmarks templates";

pub struct Reader<'i> {
    pub root: &'i Path,
    pub options: &'i ReadOptions,
}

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
