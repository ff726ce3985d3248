//! The settings of `audit`.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

const NOT_A_PERCENTAGE: &str = "expected a percentage from 0 to 100";

#[derive(Debug, Clone, Default)]
pub struct AuditSettings {
    pub min_coverage: Option<Percent>,
    pub fail_on: Option<Severity>,
    pub baseline: Option<PathBuf>,
    /// The names of rules.
    pub ignore: Vec<String>,
}

/// How much a finding matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It would help to say more
    Info,
    /// A model has to guess
    Warning,
    /// Two sources contradict each other
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "f64")]
pub struct Percent(pub f64);

impl TryFrom<f64> for Percent {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        let fits = (0.0..=100.0).contains(&number);
        fits.then_some(Self(number)).ok_or(NOT_A_PERCENTAGE)
    }
}

impl FromStr for Percent {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.strip_suffix('%').unwrap_or(text).parse::<f64>();
        number.map_err(|_| NOT_A_PERCENTAGE)?.try_into()
    }
}
