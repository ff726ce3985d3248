//! Finds the files that code names: by a path, as an embedded resource, or in a `.resx`.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::csharp::{Index, Scope};
use crate::schema::ReadOptions;
use crate::schema::files::{self, xml};
use crate::schema::paths::{common_folder, locate, parent, project_folder};
use crate::sources::read_text;
use crate::sources::xml::children;

pub struct Resources<'i> {
    index: &'i Index,
    options: &'i ReadOptions,
    /// The files below each folder that has been searched.
    listed: FxHashMap<PathBuf, Vec<PathBuf>>,
}

impl<'i> Resources<'i> {
    pub fn new(index: &'i Index, options: &'i ReadOptions) -> Self {
        let listed = FxHashMap::default();
        Self {
            index,
            options,
            listed,
        }
    }

    /// The file whose path ends most like the name: in the scope's project, or else anywhere in
    /// the code. Of equals, that nearest to the scope. A resource's name starts with a namespace,
    /// and a path with a folder of the build, so their starts need not match.
    pub fn find(&mut self, scope: Scope, name: &str) -> Result<PathBuf, &'static str> {
        let index = self.index;
        let from = index.path(scope);
        let wanted = parts(name);
        let everywhere = || common_folder(index.types().map(|ty| index.path(ty.scope())));
        let folders = [project_folder(from)].into_iter();
        for folder in folders.chain(std::iter::once_with(everywhere)) {
            let listed = self.listed.entry(folder);
            let listed = listed.or_insert_with_key(|folder| files::list(folder, &mut Vec::new()));
            let rated = listed.iter().filter_map(|file| {
                let own = parts(&file.file_name()?.to_string_lossy());
                wanted.first()?;
                (wanted.starts_with(&own) || own.starts_with(&wanted)).then(|| {
                    let whole = parts(&file.to_string_lossy());
                    ((shared(&whole, &wanted), shared(file, from)), file)
                })
            });
            let mut rated = Vec::from_iter(rated);
            rated.sort();
            match rated[..] {
                [] => {}
                [.., (second, _), (best, _)] if second == best => {
                    return Err("several files have that name");
                }
                [.., (_, file)] => return Ok(file.clone()),
            }
        }
        Err("no file has that name")
    }

    /// An entry of the `.resx` that belongs to this scope's file. It may stand for another file.
    pub fn string(&self, scope: Scope, name: &str) -> Option<String> {
        let code = self.index.path(scope);
        let own = code.file_stem()?.to_str()?;
        let designed = own.rsplit_once('.');
        let designed = designed.filter(|(_, last)| last.eq_ignore_ascii_case("designer"));
        let stem = designed.map_or(own, |(stem, _)| stem);
        let folder = parent(code);
        let path = locate(folder, &format!("{stem}.resx"))?;
        let text = self.read(&path)?;
        let document = xml::parse(text.trim_start(), &path).ok()?;
        let mut entries = children(document.root_element(), "data");
        let entry = entries.find(|entry| entry.attribute("name") == Some(name))?;
        let value = children(entry, "value").next()?.text()?;
        match entry.attribute("type") {
            Some(kind) if kind.contains("ResXFileRef") => {
                self.read(&locate(folder, value.split(';').next()?)?)
            }
            _ => Some(value.to_owned()),
        }
    }

    pub fn read(&self, path: &Path) -> Option<String> {
        read_text(path, self.options.encodings.of(path), &mut Vec::new()).ok()
    }
}

/// From the last, and spelled as in a resource's name, where a folder `1-0` is `_1_0`.
fn parts(name: &str) -> Vec<String> {
    let parts = name
        .rsplit(['.', '/', '\\'])
        .filter(|part| !part.is_empty());
    let plain = |part: &str| (part.trim_start_matches('_').replace(['-', ' '], "_")).to_lowercase();
    parts.map(plain).collect()
}

fn shared<T: PartialEq>(a: impl IntoIterator<Item = T>, b: impl IntoIterator<Item = T>) -> usize {
    a.into_iter().zip(b).take_while(|(a, b)| a == b).count()
}
