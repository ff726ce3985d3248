use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
pub use encoding_rs::Encoding;

use crate::model::{Location, Warning};

/// Reads a text file, with every kind of line end as `\n`.
///
/// A byte order mark settles the encoding; `encoding` is for files without one.
pub fn read_text(
    path: &Path,
    encoding: &'static Encoding,
    warnings: &mut Vec<Warning>,
) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, used, malformed) = encoding.decode(&bytes);
    if malformed {
        warnings.push(Warning::at(
            Location::file(path),
            format!(
                "some bytes are not valid {}; name the file's encoding with --encoding \
                 (such as windows-1251), or save it as UTF-8",
                used.name()
            ),
        ));
    }
    if text.contains('\r') {
        return Ok(text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    Ok(text.into_owned())
}

/// Reads a file that `--encoding` does not apply to.
pub fn read_unicode(path: &Path) -> Result<String> {
    let mut warnings = Vec::new();
    let text = read_text(path, encoding_rs::UTF_8, &mut warnings)?;
    ensure!(
        warnings.is_empty(),
        "{} is not valid UTF-8; save it as UTF-8",
        path.display()
    );
    Ok(text)
}

/// Text pasted from a web page has no-break spaces, which TOML accepts only inside strings.
pub fn read_toml_text(
    path: &Path,
    encoding: &'static Encoding,
    warnings: &mut Vec<Warning>,
) -> Result<String> {
    let text = read_text(path, encoding, warnings)?;
    Ok(match text.parse::<toml::Table>() {
        Ok(_) => text,
        Err(_) => text.replace('\u{a0}', " "),
    })
}
