//! Bytes as text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
pub use encoding_rs::Encoding;

use crate::model::{Location, UNDECODED, Warning, WarningId};

/// For any file. Kinds that take much more memory to parse than to hold have lower limits.
const MAX_MEGABYTES: u64 = 200;

/// Reads a text file, with every kind of line end as `\n`.
///
/// A byte order mark settles the encoding; `encoding` is for files without one.
pub fn read_text(
    path: &Path,
    encoding: &'static Encoding,
    warnings: &mut Vec<Warning>,
) -> Result<String> {
    read_text_within(MAX_MEGABYTES, path, encoding, warnings)
}

pub(super) fn read_text_within(
    megabytes: u64,
    path: &Path,
    encoding: &'static Encoding,
    warnings: &mut Vec<Warning>,
) -> Result<String> {
    let bytes =
        read_bytes(path, megabytes).with_context(|| format!("cannot read {}", path.display()))?;
    let (text, failed) = decode(&bytes, encoding);
    if let Some(used) = failed {
        let name = path.file_name().unwrap_or_default().display();
        warnings.push(Warning::at(
            WarningId::BadEncoding,
            Location::file(path),
            format!(
                "some bytes are not valid {}, so the names and texts that have them are lost; \
                 name the file's encoding with --encoding or `encoding`, for all files \
                 (windows-1251) or for a pattern of paths (windows-1251:{name}), or save it as UTF-8",
                used.name()
            ),
        ));
    }
    Ok(text)
}

/// With the encoding that was used, if some bytes are not valid in it.
pub(super) fn decode(
    bytes: &[u8],
    encoding: &'static Encoding,
) -> (String, Option<&'static Encoding>) {
    let (mut text, used, malformed) = encoding.decode(bytes);
    if malformed {
        let marked = text.replace(char::REPLACEMENT_CHARACTER, &UNDECODED.to_string());
        text = marked.into();
    }
    if text.contains('\r') {
        text = with_plain_line_ends(&text).into();
    }
    (text.into_owned(), malformed.then_some(used))
}

fn with_plain_line_ends(text: &str) -> String {
    let (mut plain, mut start) = (String::with_capacity(text.len()), 0);
    for end in memchr::memchr_iter(b'\r', text.as_bytes()) {
        plain.push_str(&text[start..end]);
        start = end + 1;
        if !text[start..].starts_with('\n') {
            plain.push('\n');
        }
    }
    plain + &text[start..]
}

pub fn read_bytes(path: &Path, megabytes: u64) -> Result<Vec<u8>> {
    let (file, limit) = (File::open(path)?, megabytes << 20);
    let size = file.metadata()?.len();
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.reserve_exact(usize::try_from(size)?);
        // A pipe has no size to go by.
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    ensure!(
        size.max(bytes.len() as u64) <= limit,
        "it is over the limit of {megabytes} MB for such a file; make it smaller"
    );
    Ok(bytes)
}

/// Reads a stream as UTF-8, or as its byte order mark says.
pub fn read_unicode_from(stream: impl Read) -> Result<String> {
    let (mut bytes, limit) = (Vec::new(), MAX_MEGABYTES << 20);
    stream.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= limit,
        "it is over the limit of {MAX_MEGABYTES} MB; make it smaller"
    );
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "it is not valid UTF-8; send it as UTF-8");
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
