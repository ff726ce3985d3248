//! Makes a prompt fit a number of tokens, by giving up the least useful things first.

use std::fmt;

use anyhow::{Result, bail};
use serde::Serialize;

use super::detail::{Cut, Detail};
use super::{Counted, Scope, Tokenizer};

/// One thing that a prompt gave up.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CutReport {
    pub what: &'static str,
    pub tokens_saved: usize,
    /// The tables that lost it, when the others could keep it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tables: Option<Vec<String>>,
}

impl fmt::Display for CutReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.what)?;
        match self.tables.as_deref() {
            None => {}
            Some([table]) => write!(f, " in {table}")?,
            Some(tables) => write!(f, " in {} tables", tables.len())?,
        }
        write!(f, " ({} tokens)", self.tokens_saved)
    }
}

pub fn fit(
    budget: usize,
    scope: &Scope,
    detail: Detail,
    tokenizer: &Tokenizer,
    render: impl Fn(&Detail) -> Result<Counted>,
) -> Result<(Counted, Vec<CutReport>)> {
    let mut smallest = render(&detail)?;
    let mut reports = Vec::new();
    for cut in Cut::ALL {
        if smallest.tokens <= budget {
            break;
        }
        let mut prompt = render(&detail.cut_to(cut, &[]))?;
        let mut tables = None;
        // One prompt has one syntax. Every other cut can stop part of the way.
        if prompt.tokens <= budget && cut != Cut::Syntax {
            (prompt, tables) = cut_fewest_tables(cut, prompt, budget, scope, &detail, &render)?;
        }
        if prompt.tokens < smallest.tokens {
            reports.push(CutReport {
                what: cut.label(),
                tokens_saved: smallest.tokens - prompt.tokens,
                tables,
            });
            smallest = prompt;
        }
    }
    if smallest.tokens > budget {
        bail!(
            "the prompt cannot fit in {budget} tokens: the smallest possible is {} ({}); \
             raise --budget, or take fewer tables",
            smallest.tokens,
            tokenizer.name()
        );
    }
    Ok((smallest, reports))
}

/// Spares as many tables as still fit. The last go first: `select` lists its best tables first.
fn cut_fewest_tables(
    cut: Cut,
    all_cut: Counted,
    budget: usize,
    scope: &Scope,
    detail: &Detail,
    render: &impl Fn(&Detail) -> Result<Counted>,
) -> Result<(Counted, Option<Vec<String>>)> {
    let (mut best, mut spared, mut too_many) = (all_cut, 0, scope.tables.len());
    while too_many - spared > 1 {
        let tried = spared.midpoint(too_many);
        let prompt = render(&detail.cut_to(cut, &scope.tables[..tried]))?;
        if prompt.tokens <= budget {
            (best, spared) = (prompt, tried);
        } else {
            too_many = tried;
        }
    }
    let names = scope.tables[spared..].iter().map(|t| t.name.to_string());
    Ok((best, (spared > 0).then(|| names.collect())))
}
