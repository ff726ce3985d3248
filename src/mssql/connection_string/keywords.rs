//! What each keyword means, under all of its names.

use std::collections::BTreeMap;

use anyhow::{Context, Error, Result, anyhow, ensure};

use super::syntax::{Setting, squash};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keyword {
    Server,
    Port,
    Instance,
    Database,
    User,
    Password,
    AccessToken,
    IntegratedSecurity,
    Authentication,
    Encrypt,
    TrustServerCertificate,
    Certificate,
    CertificateName,
    ApplicationName,
    Intent,
    MultiSubnetFailover,
    ConnectTimeout,
    QueryTimeout,
    Retries,
    RetryInterval,
    NetworkLibrary,
    /// Tunes something that one connection, which only reads, never uses.
    NoEffect,
    /// Accepted only when it is switched off.
    Unsupported,
}

/// The names of each keyword, separated by commas.
const NAMES: &[(Keyword, &str)] = &[
    (
        Keyword::Server,
        "Server,Data Source,Address,Addr,Network Address,serverName,Host",
    ),
    (Keyword::Port, "Port,portNumber"),
    (Keyword::Instance, "Instance,instanceName"),
    (Keyword::Database, "Database,Initial Catalog,databaseName"),
    (Keyword::User, "User ID,UID,User,userName"),
    (Keyword::Password, "Password,PWD"),
    (Keyword::AccessToken, "AccessToken"),
    (
        Keyword::IntegratedSecurity,
        "Integrated Security,Trusted_Connection",
    ),
    (Keyword::Authentication, "Authentication"),
    (Keyword::Encrypt, "Encrypt"),
    (Keyword::TrustServerCertificate, "TrustServerCertificate"),
    (
        Keyword::Certificate,
        "ServerCertificate,TrustServerCertificateCA,Certificate",
    ),
    (Keyword::CertificateName, "HostNameInCertificate"),
    (Keyword::ApplicationName, "Application Name,App,App Name"),
    (Keyword::Intent, "ApplicationIntent"),
    (Keyword::MultiSubnetFailover, "MultiSubnetFailover"),
    (
        Keyword::ConnectTimeout,
        "Connect Timeout,Connection Timeout,Timeout,loginTimeout",
    ),
    (Keyword::QueryTimeout, "Command Timeout,queryTimeout"),
    (Keyword::Retries, "ConnectRetryCount"),
    (Keyword::RetryInterval, "ConnectRetryInterval"),
    (Keyword::NetworkLibrary, "Network Library,Network,Net"),
    (
        Keyword::NoEffect,
        "Pooling,Min Pool Size,Max Pool Size,Pool Blocking Period,Load Balance Timeout,\
         Connection Lifetime,Connection Reset,Connection Idle Timeout,Enlist,Transaction Binding,\
         MultipleActiveResultSets,MARS_Connection,Asynchronous Processing,Async,\
         Persist Security Info,Packet Size,Workstation ID,WSID,Current Language,Language,\
         Type System Version,Replication,TransparentNetworkIPResolution,IP Address Preference,\
         Driver,Provider,sendStringParametersAsUnicode,selectMethod,responseBuffering,\
         connection_limit,pool_timeout",
    ),
    (
        Keyword::Unsupported,
        "AttachDbFilename,Extended Properties,Initial File Name,User Instance,Context Connection,\
         Failover Partner,Failover Partner SPN,Server SPN,Column Encryption Setting,\
         Column Encryption,Attestation Protocol,Enclave Attestation Url,DSN,authenticationScheme,\
         domain,trustStore,trustStorePassword,trustStoreType,clientCertificate,clientKey,\
         clientKeyPassword,socketTimeout,lockTimeout,schema",
    ),
];

/// The last value given for each keyword, with the keyword as it was written.
pub struct Values(BTreeMap<Keyword, Setting>);

impl Values {
    pub fn collect(settings: Vec<Setting>) -> Result<Self> {
        let mut values = BTreeMap::new();
        let mut may_continue_secret = false;
        for setting in settings {
            let keyword = find(&setting.keyword)
                .ok_or_else(|| unknown_keyword(&setting.keyword, may_continue_secret))?;
            let is_secret = matches!(keyword, Keyword::Password | Keyword::AccessToken);
            if !is_secret {
                check(keyword, &setting)?;
            }
            may_continue_secret = is_secret && setting.unquoted;
            values.insert(keyword, setting);
        }
        Ok(Self(values))
    }

    /// The value, even an empty one.
    pub fn given(&self, keyword: Keyword) -> Option<&str> {
        Some(&self.0.get(&keyword)?.value)
    }

    pub fn text(&self, keyword: Keyword) -> Option<&str> {
        self.given(keyword).filter(|value| !value.is_empty())
    }

    pub fn number(&self, keyword: Keyword) -> Result<Option<u16>> {
        self.read(keyword, "a number from 0 to 65535", |value| {
            value.parse().ok()
        })
    }

    pub fn is_on(&self, keyword: Keyword) -> Result<bool> {
        let on = self.read(keyword, "True or False", |value| {
            match squash(value).as_str() {
                "true" | "yes" | "sspi" | "1" => Some(true),
                "false" | "no" | "0" => Some(false),
                _ => None,
            }
        })?;
        Ok(on == Some(true))
    }

    pub fn choice<T: Copy>(&self, keyword: Keyword, choices: &[(&str, T)]) -> Result<Option<T>> {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        self.read(keyword, &format!("one of {}", names.join(", ")), |value| {
            let chosen = names.iter().position(|name| squash(name) == squash(value));
            Some(choices[chosen?].1)
        })
    }

    fn read<T>(
        &self,
        keyword: Keyword,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let setting = self.0.get(&keyword).filter(|s| !s.value.is_empty());
        setting
            .map(|s| parse(&s.value).with_context(|| format!("{} must be {expected}", s.keyword)))
            .transpose()
    }
}

/// Whether some part of the text reads as `keyword=`.
pub fn mentions_keyword(text: &str) -> bool {
    let starts_with_keyword = |part: &str| {
        let part = part.trim_start_matches(['"', '\'', ' ']);
        part.split_once('=')
            .is_some_and(|(name, _)| find(name).is_some())
    };
    text.split(';').any(starts_with_keyword) || mentions_secret(text)
}

fn all_names() -> impl Iterator<Item = (Keyword, &'static str)> {
    NAMES
        .iter()
        .flat_map(|&(keyword, names)| names.split(',').map(move |name| (keyword, name)))
}

fn find(name: &str) -> Option<Keyword> {
    let name = squash(name);
    all_names().find_map(|(keyword, known)| (squash(known) == name).then_some(keyword))
}

fn mentions_secret(text: &str) -> bool {
    let text = squash(text);
    ["password=", "pwd=", "accesstoken="]
        .iter()
        .any(|secret| text.contains(secret))
}

fn check(keyword: Keyword, setting: &Setting) -> Result<()> {
    let name = &setting.keyword;
    ensure!(
        !mentions_secret(&setting.value),
        "a `;` is missing after the value of {name}"
    );
    let value = squash(&setting.value);
    let is_off = ["", "false", "no", "disabled", "notspecified"].contains(&value.as_str());
    ensure!(
        keyword != Keyword::Unsupported || is_off,
        "{name} is not supported; remove it"
    );
    ensure!(
        keyword != Keyword::NetworkLibrary || value == "dbmssocn",
        "{name} asks for another protocol than TCP, the only one supported; remove it"
    );
    Ok(())
}

fn unknown_keyword(name: &str, may_continue_secret: bool) -> Error {
    const MIN_SIMILARITY: f64 = 0.75;
    let squashed = squash(name);
    let similar = all_names()
        .map(|(_, known)| {
            let similarity = strsim::normalized_damerau_levenshtein(&squash(known), &squashed);
            (similarity, known)
        })
        .filter(|(similarity, _)| *similarity >= MIN_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let is_word = squashed.chars().all(|c| c.is_ascii_alphabetic());
    match similar {
        Some((_, known)) if is_word => anyhow!("unknown keyword {name}; did you mean {known}?"),
        _ if may_continue_secret => anyhow!(
            "the keyword after the password is unknown, and is not shown since it may be part of \
             it; remove that keyword, or quote the password"
        ),
        _ if is_word => anyhow!("unknown keyword {name}; remove it"),
        _ => anyhow!("a keyword holds digits or punctuation; check the quotes and separators"),
    }
}
