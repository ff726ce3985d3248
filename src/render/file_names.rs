//! File names for tables, which are safe and distinct on Windows, macOS and Linux.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::sha256;

/// Leaves room for the folders above within Windows' 260 characters.
const MAX_STEM_BYTES: usize = 150;
const HASH_DIGITS: usize = 12;

/// Gives each name, whose parts are joined by dots, a file name without an extension.
pub fn safe_file_names<'a>(names: impl Iterator<Item = Vec<&'a str>>) -> Vec<String> {
    let stems: Vec<String> = names.map(|parts| escaped_stem(&parts)).collect();
    let mut uses = FxHashMap::<String, usize>::default();
    for stem in &stems {
        *uses.entry(folded(stem)).or_default() += 1;
    }
    let distinct = |stem: String| {
        if uses[&folded(&stem)] == 1 && stem.len() <= MAX_STEM_BYTES {
            return stem;
        }
        let start = &stem[..stem.floor_char_boundary(MAX_STEM_BYTES)];
        format!("{start}~{}", &sha256(&stem)[..HASH_DIGITS])
    };
    stems.into_iter().map(distinct).collect()
}

fn escaped_stem(parts: &[&str]) -> String {
    let mut stem = String::new();
    for (position, part) in parts.iter().enumerate() {
        if position > 0 {
            stem.push('.');
        }
        let is_device = position == 0 && is_windows_device(part);
        for (offset, letter) in part.char_indices() {
            let is_safe = letter.is_alphanumeric() || "_- $#@()".contains(letter);
            if is_safe && !(is_device && offset == 0) {
                stem.push(letter);
            } else {
                for byte in letter.encode_utf8(&mut [0; 4]).bytes() {
                    let _ = write!(stem, "%{byte:02X}");
                }
            }
        }
    }
    stem
}

/// Windows opens `nul.Orders.txt` as the device, whatever follows the first dot.
fn is_windows_device(part: &str) -> bool {
    let name = part.trim_end().to_ascii_lowercase();
    match name.strip_suffix(char::is_numeric) {
        Some(port) => matches!(port, "com" | "lpt"),
        None => matches!(&*name, "con" | "prn" | "aux" | "nul" | "conin$" | "conout$"),
    }
}

/// The name as a file system that ignores case and Unicode form compares it.
fn folded(stem: &str) -> String {
    stem.to_uppercase().to_lowercase().nfd().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stems(names: &[(&str, &str)]) -> Vec<String> {
        safe_file_names(names.iter().map(|&(schema, table)| vec![schema, table]))
    }

    #[test]
    fn ordinary_names_are_kept() {
        let got = stems(&[("dbo", "Order Lines"), ("dbo", "Заказы")]);
        assert_eq!(got, ["dbo.Order Lines", "dbo.Заказы"]);
    }

    #[test]
    fn a_name_cannot_choose_a_path_or_a_device() {
        let got = stems(&[("..", "a/b\\c:d"), ("NUL", "x"), ("com1", "x")]);
        assert_eq!(got, ["%2E%2E.a%2Fb%5Cc%3Ad", "%4EUL.x", "%63om1.x"]);
    }

    #[test]
    fn names_that_a_file_system_would_confuse_are_told_apart() {
        let long = "я".repeat(127);
        let pairs = [
            [("dbo", "Users"), ("dbo", "USERS")],
            [("a.b", "c"), ("a", "b.c")],
            [("dbo", "\u{d55c}"), ("dbo", "\u{1112}\u{1161}\u{11ab}")],
            [("dbo", &format!("{long}1")), ("dbo", &format!("{long}2"))],
        ];
        for pair in pairs {
            let got = stems(&pair);
            assert_ne!(folded(&got[0]), folded(&got[1]));
            assert!(got.iter().all(|stem| stem.len() < 200));
        }
    }
}
