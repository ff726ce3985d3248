//! Why a query gave no rows to show.

use std::fmt;

use crate::mssql::{Failure, FailureKind};

/// Its message has the cause and what to write instead, and nothing that the notes hide.
#[derive(Debug)]
pub struct Error {
    pub kind: ErrorKind,
    message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// The query was not sent: it is no plain SELECT, or its arguments do not fit.
    Refused,
    /// It was not sent, since it names or would read something that the artifacts lack.
    UnknownName,
    /// The server rejected it, with this error number.
    Rejected(u32),
    Timeout,
    /// The login can write, or may. This and the next are no fault of the query.
    WritableLogin,
    /// There was no connection, or no answer that could be read.
    Unavailable,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
        }
    }
}

/// For a failure of our own statements.
impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure.kind {
            FailureKind::Timeout => Self::new(
                ErrorKind::Timeout,
                "the server was too slow before the query was even sent; try again later",
            ),
            _ => Self::new(ErrorKind::Unavailable, failure.to_string()),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
