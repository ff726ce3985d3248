//! A literal as every JSON file of ours writes it.

use serde::{Deserialize, Serialize};

use crate::model::Literal;

/// A value as the column stores it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Stored {
    Signed(i64),
    Unsigned(u64),
    Text(String),
    /// A number beyond 64 bits, which JSON readers would round.
    Wide {
        digits: WideNumber,
    },
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub struct WideNumber(i128);

impl TryFrom<String> for WideNumber {
    type Error = std::num::ParseIntError;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        digits.parse().map(Self)
    }
}

impl From<WideNumber> for String {
    fn from(number: WideNumber) -> Self {
        number.0.to_string()
    }
}

impl From<Literal> for Stored {
    fn from(literal: Literal) -> Self {
        match literal {
            Literal::Text(text) => Self::Text(text),
            Literal::Number(number) => (number.try_into().map(Self::Signed))
                .or_else(|_| number.try_into().map(Self::Unsigned))
                .unwrap_or(Self::Wide {
                    digits: WideNumber(number),
                }),
        }
    }
}

impl From<Stored> for Literal {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Signed(number) => Self::Number(number.into()),
            Stored::Unsigned(number) => Self::Number(number.into()),
            Stored::Wide { digits } => Self::Number(digits.0),
            Stored::Text(text) => Self::Text(text),
        }
    }
}
