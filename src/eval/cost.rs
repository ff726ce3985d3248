//! What calls cost, and the limit on that.

use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::chat::Usage;

/// For a million tokens, in any one currency.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Prices {
    pub input: f64,
    pub cached: f64,
    pub cache_write: f64,
    pub output: f64,
}

impl Prices {
    pub fn cost(&self, usage: Usage) -> Option<f64> {
        let (cached, written) = (usage.cached_tokens.unwrap_or(0), usage.cache_write_tokens);
        let fresh = (usage.input_tokens?.saturating_sub(cached)).saturating_sub(written);
        let parts = [
            (fresh, self.input),
            (cached, self.cached),
            (written, self.cache_write),
            (usage.output_tokens?, self.output),
        ];
        Some(
            parts
                .iter()
                .map(|&(tokens, price)| tokens as f64 * price)
                .sum::<f64>()
                / 1e6,
        )
    }
}

pub struct Wallet {
    limit: Option<(f64, Prices)>,
    spent: Mutex<Usage>,
}

impl Wallet {
    pub fn new(limit: Option<(f64, Prices)>, spent: Usage) -> Self {
        Self {
            limit,
            spent: Mutex::new(spent),
        }
    }

    pub(super) fn spend(&self, usage: Usage) {
        let mut spent = self.spent.lock().unwrap_or_else(PoisonError::into_inner);
        *spent = spent.plus(usage);
    }

    /// Fails once no further call may start.
    pub(super) fn check(&self) -> Result<()> {
        let Some((limit, prices)) = self.limit else {
            return Ok(());
        };
        let spent = *self.spent.lock().unwrap_or_else(PoisonError::into_inner);
        let cost = (prices.cost(spent)).context(
            "the server does not count tokens, so --max-cost cannot be kept; leave it out",
        )?;
        ensure!(
            cost < limit,
            "the run has cost {}, and --max-cost is {limit}; raise it to go on",
            amount(cost)
        );
        Ok(())
    }
}

/// With two places, or as many as three digits of a small amount take.
pub fn amount(cost: f64) -> String {
    let places = if cost > 0.0 {
        2.0 - cost.log10().floor()
    } else {
        2.0
    };
    format!("{cost:.0$}", places.clamp(2.0, 8.0) as usize)
}
