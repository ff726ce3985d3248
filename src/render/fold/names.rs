//! Names for what is stated once. They come from its content, so other changes leave them alone.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use crate::render::sha256;

const MAX_NAME_CHARS: usize = 24;
const MIN_HASH_DIGITS: usize = 3;

pub struct Wish<'a> {
    pub name: String,
    pub content: &'a str,
    pub uses: usize,
}

/// A name for each wish, in order. Of those that want one name, the most used has it, and the
/// others add a hash of their content.
pub fn grant(wishes: &[Wish]) -> Vec<String> {
    let mut order = Vec::from_iter(0..wishes.len());
    order.sort_by_key(|&at| (Reverse(wishes[at].uses), wishes[at].content));
    let mut taken = FxHashSet::default();
    let mut names = vec![String::new(); wishes.len()];
    for at in order {
        let wanted = String::from_iter(wishes[at].name.chars().take(MAX_NAME_CHARS));
        let mut name = wanted.clone();
        let hash = sha256(wishes[at].content);
        for digits in MIN_HASH_DIGITS..=hash.len() {
            if taken.insert(name.to_lowercase()) {
                break;
            }
            name = format!("{wanted}_{}", &hash[..digits]);
        }
        names[at] = name;
    }
    names
}
