//! Where a reply says that a table is not needed.

use std::ops::Range;

use super::tokens::Token;
use crate::link::lists::lists;

const MAX_HEADING_WORDS: usize = 7;

/// For each token, whether its sentence plainly turns it down.
pub fn refused(tokens: &[Token]) -> Vec<bool> {
    let mut refused = Vec::new();
    for sentence in tokens.split_inclusive(|token| token.is_any(".;!?。")) {
        let mut marks = vec![false; sentence.len()];
        if !is_hedged(sentence) {
            for names in (0..sentence.len()).filter_map(|at| turned_down(sentence, at)) {
                marks[names].fill(true);
            }
        }
        refused.extend(marks);
    }
    refused
}

/// A short heading that has such a phrase, or a remark that starts with one: "not needed here".
pub fn says_needless(tokens: &[Token], is_heading: bool) -> bool {
    let words = &lists().replies;
    let is_short = tokens.iter().filter(|token| token.is_word()).count() <= MAX_HEADING_WORDS
        && !tokens.iter().any(|token| token.is_any(",;("));
    let may_start_anywhere = is_heading && is_short;
    let is_lead = |t: &&Token| may_start_anywhere || t.is_joiner() || words.verbs.has(&t.lower);
    let starts = 0..=tokens.iter().take_while(is_lead).count();
    let mut ends = starts.filter_map(|at| phrase_at(tokens, at, &words.needless));
    !is_hedged(tokens) && ends.any(|end| !is_taken_back(&tokens[end..]))
}

/// "Not needed for the sum, but it has the date."
fn is_taken_back(rest: &[Token]) -> bool {
    let contrast = (rest.iter()).position(|token| lists().replies.contrasts.has(&token.lower));
    contrast.is_some_and(|at| {
        !rest[at..]
            .iter()
            .any(|token| token.is_table() && token.is_exact)
    })
}

fn is_hedged(tokens: &[Token]) -> bool {
    (tokens.iter()).any(|token| lists().replies.hedges.has(&token.lower))
}

/// The names that a phrase at this place speaks of.
fn turned_down(sentence: &[Token], at: usize) -> Option<Range<usize>> {
    let words = &lists().replies;
    if let Some(end) = phrase_at(sentence, at, &words.refusals) {
        return Some(list_after(sentence, end));
    }
    let end =
        phrase_at(sentence, at, &words.needless).filter(|&end| !is_taken_back(&sentence[end..]))?;
    let is_lead = |token: &&Token| {
        token.is_any("(-–—") || token.is_joining_word() || words.verbs.has(&token.lower)
    };
    let lead = at - sentence[..at].iter().rev().take_while(is_lead).count();
    let is_heading = sentence.get(end).is_some_and(|token| token.is_any(":"));
    if is_heading || !sentence[..lead].last().is_some_and(Token::is_table) {
        return Some(list_after(sentence, end));
    }
    let is_plural = sentence[lead..end]
        .iter()
        .any(|t| words.plurals.has(&t.lower));
    let listed = sentence[..lead]
        .iter()
        .rev()
        .take_while(|t| is_in_list(t))
        .count();
    let start = lead - listed;
    // In "use Users, Orders and Roles are not needed", the list may start anywhere.
    let starts_clause = sentence[..start]
        .last()
        .is_none_or(|token| !token.is_word());
    let comma = sentence[start..lead]
        .iter()
        .rposition(|token| token.is_any(","));
    Some(match comma {
        _ if !is_plural => lead - 1..lead,
        Some(comma) if !starts_clause => start + comma..lead,
        _ => start..lead,
    })
}

/// It stops at its last comma or "and" if the sentence goes on: "no need for Roles, Users has it".
fn list_after(sentence: &[Token], start: usize) -> Range<usize> {
    let start = start + usize::from(sentence.get(start).is_some_and(|token| token.is_any(":")));
    if sentence.get(start).is_some_and(|token| token.is_any(",")) {
        return start..start;
    }
    let end = start
        + sentence[start..]
            .iter()
            .take_while(|t| is_in_list(t))
            .count();
    let goes_on = sentence.get(end).is_some_and(Token::is_word);
    let is_break =
        |token: &Token| token.is_any(",") || matches!(&*token.lower, "and" | "и" | "und");
    let last = sentence[start..end].iter().rposition(is_break);
    start..last.filter(|_| goes_on).map_or(end, |last| start + last)
}

fn is_in_list(token: &Token) -> bool {
    token.is_table() || token.is_any(",/") || token.is_joining_word()
}

/// Where the longest of the phrases that starts here ends.
fn phrase_at(tokens: &[Token], at: usize, phrases: &[String]) -> Option<usize> {
    let ends = phrases.iter().filter_map(|phrase| {
        let end = at + phrase.split(' ').count();
        let words = tokens.get(at..end)?.iter().map(|token| &*token.lower);
        words.eq(phrase.split(' ')).then_some(end)
    });
    ends.max()
}
