//! The ways to write where a server is.

use std::fmt;
use std::net::Ipv6Addr;

use anyhow::{Context, Result, bail, ensure};

#[derive(Debug, Clone, PartialEq)]
pub struct Address {
    pub host: String,
    pub instance: Option<String>,
    pub port: Option<u16>,
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.host)?;
        if let Some(instance) = &self.instance {
            write!(f, "\\{instance}")?;
        }
        self.port.map_or(Ok(()), |port| write!(f, ",{port}"))
    }
}

impl Address {
    /// Reads `[tcp:]host[\instance][,port]`, where `:` may stand for the comma.
    pub fn parse(text: &str) -> Result<Self> {
        let (name, port) = split_port(without_protocol(text.trim())?);
        let (host, instance) = name.split_once('\\').unwrap_or((name, ""));
        // A string copied out of JSON or C# has the backslash doubled.
        let instance = instance.trim_start_matches('\\').trim();
        let host = host.trim().trim_start_matches('[').trim_end_matches(']');
        let host = match host.to_lowercase().as_str() {
            "." | "(local)" => "localhost",
            "(localdb)" => bail!(
                "LocalDB has no TCP port; read a script, a dacpac or the EF Core model snapshot \
                 instead"
            ),
            _ => host,
        };
        let is_name = |name: &str| {
            name.chars()
                .all(|c| c.is_alphanumeric() || ".-_$#".contains(c))
        };
        let is_host = !host.is_empty() && is_name(host) || host.parse::<Ipv6Addr>().is_ok();
        ensure!(
            is_host && is_name(instance),
            "Server must be host, host,port or host\\instance"
        );
        Ok(Self {
            host: host.to_owned(),
            instance: (!instance.is_empty()).then(|| instance.to_owned()),
            port: port.map(parse_port).transpose()?,
        })
    }
}

pub fn parse_port(text: &str) -> Result<u16> {
    let port = text.trim().parse().ok().filter(|&port| port != 0);
    port.context("the server's port must be a number from 1 to 65535")
}

fn without_protocol(text: &str) -> Result<&str> {
    let (protocol, rest) = text.split_once(':').unwrap_or_default();
    let protocol = protocol.trim().to_lowercase();
    ensure!(
        !text.starts_with(r"\\") && !["np", "lpc", "admin"].contains(&protocol.as_str()),
        "Server asks for named pipes, shared memory or the administrator connection, and only \
         TCP is supported; write Server=host,port"
    );
    Ok(if protocol == "tcp" { rest } else { text })
}

fn split_port(text: &str) -> (&str, Option<&str>) {
    let after_colon = || {
        // An IPv6 address has colons of its own, and needs brackets to be followed by a port.
        text.rsplit_once(':').filter(|(name, port)| {
            !port.contains(']') && (name.contains(']') || !name.contains(':'))
        })
    };
    match text.split_once(',').or_else(after_colon) {
        Some((name, port)) => (name, Some(port)),
        None => (text, None),
    }
}
