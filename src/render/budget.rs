//! Makes a prompt fit a number of tokens, by giving up the least useful things first.

use std::fmt;

use anyhow::{Result, ensure};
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
    let mut current = render(&detail)?;
    let mut smallest = current.tokens;
    let mut reports = Vec::new();
    for cut in Cut::ALL {
        if current.tokens <= budget {
            break;
        }
        let mut prompt = render(&detail.cut_to(cut, &[]))?;
        let mut tables = None;
        // These three cuts apply to the whole prompt. Any other can spare some tables.
        if prompt.tokens <= budget && !matches!(cut, Cut::Syntax | Cut::Routines | Cut::Examples) {
            (prompt, tables) = cut_fewest_tables(cut, prompt, budget, scope, &detail, &render)?;
        }
        if prompt.text != current.text {
            reports.push(CutReport {
                what: cut.label(),
                tokens_saved: current.tokens.saturating_sub(prompt.tokens),
                tables,
            });
        }
        // In a tiny prompt, the line that explains a cut can cost more than the cut saves.
        smallest = smallest.min(prompt.tokens);
        current = prompt;
    }
    ensure!(
        current.tokens <= budget,
        "the prompt cannot fit in {budget} tokens: the smallest possible is {smallest} ({}); \
         raise --budget, or take fewer tables",
        tokenizer.name()
    );
    Ok((current, reports))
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
