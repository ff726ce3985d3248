//! Splits replies into pages that a client will accept.

use anyhow::{Context, Result};

use crate::render::Tokenizer;

/// Clients refuse replies of about 25,000 tokens, by tokenizers that count up to half as many more.
pub const PAGE_TOKENS: usize = 15_000;

/// An error is not paged. This many bytes always fit a page, since no token is shorter than a byte.
const ERROR_BYTES: usize = 4_000;

/// An error without its middle, if it is long. The remedy is at its end.
pub fn brief(error: &str) -> String {
    if error.len() <= ERROR_BYTES {
        return error.to_owned();
    }
    let head = &error[..error.floor_char_boundary(ERROR_BYTES / 2)];
    let tail = &error[error.ceil_char_boundary(error.len() - ERROR_BYTES / 2)..];
    let head = head.rsplit_once('\n').map_or(head, |(lines, _)| lines);
    let tail = tail.split_once('\n').map_or(tail, |(_, lines)| lines);
    format!("{head}\n[More of the same is left out.]\n{tail}")
}

/// Groups items in order, so that each group's sizes fit a page. A larger item is a group alone.
pub fn group<T>(sized: impl IntoIterator<Item = Result<(T, usize)>>) -> Result<Vec<Vec<T>>> {
    let (mut groups, mut used) = (Vec::<Vec<T>>::new(), 0);
    for entry in sized {
        let (item, tokens) = entry?;
        used += tokens;
        match groups.last_mut() {
            Some(group) if used <= PAGE_TOKENS => group.push(item),
            _ => {
                groups.push(vec![item]);
                used = tokens;
            }
        }
    }
    Ok(groups)
}

/// Breaks between lines, and inside a line only when it might not fit a page alone.
pub fn split(text: &str, tokenizer: &Tokenizer) -> Result<Vec<String>> {
    if tokenizer.count(text)? <= PAGE_TOKENS {
        return Ok(vec![text.to_owned()]);
    }
    let mut pieces = Vec::new();
    for mut line in text.split_inclusive('\n') {
        while !line.is_empty() {
            // No token is shorter than a byte.
            let (piece, rest) = line.split_at(line.floor_char_boundary(PAGE_TOKENS));
            pieces.push(tokenizer.count(piece).map(|tokens| (piece, tokens)));
            line = rest;
        }
    }
    Ok(group(pieces)?
        .iter()
        .map(|pieces| pieces.concat())
        .collect())
}

/// One page, counted from 1, that says how to get the next.
pub fn page(pages: &[String], number: usize) -> Result<String> {
    let count = pages.len();
    let text = (number.checked_sub(1).and_then(|at| pages.get(at)))
        .with_context(|| format!("there is no page {number}; pass a `page` from 1 to {count}"))?;
    Ok(match number < count {
        true => format!(
            "{text}\nPage {number} of {count}. For more, call again with page={}.\n",
            number + 1
        ),
        false => text.clone(),
    })
}
