//! Turns what went wrong into one message that names the server, the cause and the remedy.

use std::fmt;
use std::io::ErrorKind;
use std::time::Duration;

use tiberius::error::{Error, TokenError};

use super::connection_string::{Address, ConnectionString, Credentials};

/// Errors that pass by themselves: a deadlock, a scan that lost its place, and Azure SQL while
/// it fails over, throttles or resumes.
const TRANSIENT_ERRORS: &[u32] = &[
    601, 1204, 1205, 4221, 10928, 10929, 40143, 40197, 40501, 40540, 40613, 42108, 42109, 49918,
    49919, 49920,
];
const CANNOT_OPEN_DATABASE: u32 = 4060;
const LOCK_TIMEOUT: u32 = 1222;

#[derive(Debug, Clone)]
pub struct Failure {
    pub kind: FailureKind,
    pub(super) transient: bool,
    /// The server or the database is out of reach. On a first connection that suggests a wrong
    /// connection string. On a later one it suggests a failover, and is retried.
    is_outage: bool,
    message: String,
    /// What the server said of a query that it rejected, with the line.
    pub said: Option<(String, u32)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    /// There is no connection, so the next query would fail too.
    Connection,
    /// The query ran too long, or waited too long for a lock.
    Timeout,
    /// The server refused the query, with this error number.
    Rejected(u32),
    /// The answer broke off or could not be decoded.
    Unreadable,
    /// Whoever asked no longer wants the answer.
    Cancelled,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            transient: false,
            is_outage: false,
            message: message.into(),
            said: None,
        }
    }

    pub(super) fn cannot_connect(server: &Address, reason: impl fmt::Display) -> Self {
        let message = format!("cannot connect to {server}: {reason}");
        Self::new(FailureKind::Connection, message)
    }

    fn outage(server: &Address, reason: impl fmt::Display) -> Self {
        Self {
            is_outage: true,
            ..Self::cannot_connect(server, reason)
        }
    }

    /// The same settings have connected before.
    pub(super) fn on_reconnecting(mut self) -> Self {
        if self.is_outage {
            self.transient = true;
            self.message = format!(
                "the connection was lost and has not come back; try again later, or raise \
                 ConnectRetryCount. The last try: {}",
                self.message
            );
        }
        self
    }

    pub(super) fn silent(server: &Address, waited: Duration) -> Self {
        let reason = format!(
            "no answer within {} s; check the address, the firewall and the VPN, or raise \
             Connect Timeout",
            waited.as_secs()
        );
        Self::outage(server, reason)
    }

    /// No socket could be opened.
    pub(super) fn unreachable(server: &Address, error: &Error) -> Self {
        let reason = match error {
            Error::Io {
                kind: ErrorKind::ConnectionRefused,
                ..
            } => "the connection was refused; check the port, that SQL Server is running, and \
                  that TCP/IP is enabled in SQL Server Configuration Manager"
                .to_owned(),
            Error::Io { message, .. } => {
                format!("{message}; check the server's name and the network")
            }
            _ => "SQL Server Browser (UDP port 1434) did not give the instance's port; start \
                  that service, or name the port, as in Server=host,1433"
                .to_owned(),
        };
        Self::outage(server, reason)
    }

    /// The socket opened, and TLS or the login failed.
    pub(super) fn handshake(server: &Address, settings: &ConnectionString, error: &Error) -> Self {
        let reason = match error {
            Error::Server(refusal) => {
                format!("{}; {}", quote(refusal), login_remedy(refusal, settings))
            }
            Error::Tls(cause) => format!(
                "its TLS certificate is not trusted ({}); name your CA's certificate with \
                 ServerCertificate=FILE and, if the certificate is for another name, \
                 HostNameInCertificate=NAME; {}",
                // The rest is advice for programmers who call tiberius.
                cause.split(". ").next().unwrap_or_default(),
                match settings.credentials {
                    Credentials::AzureCli => "a Microsoft Entra login always checks it",
                    _ => "or skip the check with TrustServerCertificate=True",
                }
            ),
            Error::Protocol(cause) if cause.contains("encryption level") => {
                "it does not offer encryption; enable TLS on the server, or send everything, \
                 even the password, in the clear with Encrypt=Disable"
                    .to_owned()
            }
            other => format!(
                "the handshake failed ({}); check that SQL Server listens on this port, that it \
                 has TLS 1.2, and that Encrypt=Strict is set if and only if it requires that",
                cause(other)
            ),
        };
        Self {
            transient: is_transient(error),
            is_outage: matches!(error, Error::Io { .. })
                || error.code() == Some(CANNOT_OPEN_DATABASE),
            ..Self::cannot_connect(server, reason)
        }
    }

    pub(super) fn slow_query(server: &Address, waited: Duration) -> Self {
        let message = format!(
            "{server} did not finish a query within {} s; try when it is less busy, or raise \
             Command Timeout in the connection string",
            waited.as_secs()
        );
        Self::new(FailureKind::Timeout, message)
    }

    pub(super) fn query(server: &Address, error: &Error) -> Self {
        let (kind, message) = match error {
            Error::Server(refusal) => (
                match refusal.code() {
                    LOCK_TIMEOUT => FailureKind::Timeout,
                    number => FailureKind::Rejected(number),
                },
                format!("{server} refused a query: {}", quote(refusal)),
            ),
            Error::Encoding(_) | Error::Utf8 | Error::Utf16 => (
                FailureKind::Unreadable,
                format!(
                    "cannot decode a text from {server} ({error}); cast its column to nvarchar"
                ),
            ),
            other => (
                FailureKind::Unreadable,
                format!("cannot read the answer from {server}: {}", cause(other)),
            ),
        };
        Self {
            transient: is_transient(error) || matches!(error, Error::Io { .. }),
            said: match error {
                Error::Server(refusal) => Some((refusal.message().to_owned(), refusal.line())),
                _ => None,
            },
            ..Self::new(kind, message)
        }
    }
}

fn login_remedy(refusal: &TokenError, settings: &ConnectionString) -> &'static str {
    match refusal.code() {
        911 | 916 | 4060 | 4063 => {
            "check the name in Database=, and that this login has a user in that database"
        }
        4064 => "name the database with Database=",
        18456 if settings.credentials == Credentials::AzureCli => {
            "check the account with `az account show`, and that it has a user in the database \
             that Database= names"
        }
        18456 if settings.database.is_none() => {
            "check User ID and Password, and name the database with Database="
        }
        18456 => "check User ID and Password, and that the server allows this kind of login",
        18452 => "Windows authentication was not accepted; use a SQL login",
        18470 | 18486..=18488 => "ask an administrator to enable the login or renew its password",
        40615 => "add this machine's address to the server's firewall rules",
        number if TRANSIENT_ERRORS.contains(&number) => {
            "try again later, or raise ConnectRetryCount"
        }
        _ => "the server's error log has the details",
    }
}

fn is_transient(error: &Error) -> bool {
    error
        .code()
        .is_some_and(|number| TRANSIENT_ERRORS.contains(&number))
}

fn quote(refusal: &TokenError) -> String {
    let message = refusal.message().trim_end_matches(['.', ' ']);
    format!("{message} (error {})", refusal.code())
}

fn cause(error: &Error) -> String {
    match error {
        Error::Io { message, .. } => message.clone(),
        other => other.to_string(),
    }
}
