//! The marks around our own part of an MS_Description, which `export` wrote there.

pub const EXPORT_START: &str = "[schemagloss]";
pub const EXPORT_END: &str = "[/schemagloss]";

/// What people wrote of a description, if anything.
pub fn without_exported_part(description: &str) -> Option<String> {
    let Some((before, rest)) = description.split_once(EXPORT_START) else {
        return Some(description.to_owned());
    };
    let after = rest.split_once(EXPORT_END).map_or("", |(_, after)| after);
    let kept = format!("{}{after}", before.trim_end());
    Some(kept.trim().to_owned()).filter(|text| !text.is_empty())
}
