//! Mapping files in XML.

use roxmltree::{Document, Node};

use crate::csharp::Index;
use crate::model::{Location, Warning, WarningId};
use crate::sources::SourceFile;

/// Components and subclasses nested deeper than this are not read.
pub const MAX_NESTING: usize = 16;

/// The mapping files whose name ends so. One that is not XML is a warning.
pub fn documents<'i>(index: &'i Index, ending: &str) -> Vec<(&'i SourceFile, Document<'i>)> {
    let files = index.mapping_files().iter();
    let files = files.filter(|file| file.path.to_string_lossy().to_lowercase().ends_with(ending));
    let parsed = files.filter_map(|file| match Document::parse(file.text.trim_start()) {
        Ok(document) => Some((file, document)),
        Err(error) => {
            index.warn(Warning::at(
                WarningId::InvalidXml,
                Location::line(file.path.clone(), error.pos().row),
                format!(
                    "this mapping is left out, because it is not valid XML ({error}); repair it"
                ),
            ));
            None
        }
    });
    parsed.collect()
}

pub fn location(file: &SourceFile, node: Node) -> Location {
    let line = node.document().text_pos_at(node.range().start).row;
    Location::line(file.path.clone(), line)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sources::{CodeOptions, load_code};

    #[test]
    fn a_file_that_is_not_xml_is_reported_with_its_line() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("A.cs"), "class A { }").unwrap();
        std::fs::write(folder.path().join("A.hbm.xml"), "<a>\n<b></a>").unwrap();
        let options = CodeOptions::default();
        let code = load_code(&[folder.path().to_owned()], &options, &mut Vec::new());
        let index = Index::new(code.unwrap(), &mut Vec::new());
        assert!(documents(&index, ".hbm.xml").is_empty());
        let warning = index.take_warnings().remove(0).to_string();
        assert!(
            warning.contains("A.hbm.xml:2: this mapping is left out"),
            "{warning}"
        );
    }
}
