use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::Location;
use crate::render::one_line;
use crate::sources::{Encoding, read_text};

const MAX_SOURCE_CHARS: usize = 160;

/// Reads the lines that evidence points to, each file once.
pub struct SourceLines {
    encoding: &'static Encoding,
    files: RefCell<FxHashMap<Arc<Path>, String>>,
}

impl SourceLines {
    pub fn new(encoding: &'static Encoding) -> Self {
        let files = RefCell::default();
        Self { encoding, files }
    }

    pub(super) fn line(&self, location: &Location) -> Option<String> {
        let read = || read_text(&location.file, self.encoding, &mut Vec::new()).unwrap_or_default();
        let mut files = self.files.borrow_mut();
        let text = files.entry(location.file.clone()).or_insert_with(read);
        let line = one_line(text.lines().nth(location.line?.checked_sub(1)? as usize)?);
        Some(match line.char_indices().nth(MAX_SOURCE_CHARS) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        })
    }
}
