//! A blocking connection that follows redirects, keeps to its timeouts and reconnects.

use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result};
use tiberius::error::Error;
use tiberius::{AuthMethod, Config, EncryptionLevel, SqlBrowser};
use tokio::net::TcpStream;
use tokio::runtime::{self, Runtime};
use tokio_util::compat::{Compat, TokioAsyncWriteCompatExt};

use super::connection_string::{Address, ConnectionString, Credentials, Encryption, Trust};
use super::metered::{Allowance, Metered};
use super::row::convert_rows;
use super::{Database, Failure, Row, azure_cli, prelogin};

const MAX_REDIRECTS: usize = 5;

pub(super) type Client = tiberius::Client<Compat<Metered>>;

pub struct Connection {
    settings: ConnectionString,
    /// `None` before the first query, and after one that left the stream in an unknown state.
    client: Option<Client>,
    has_connected: bool,
    runtime: Runtime,
    queries_sent: usize,
}

impl Connection {
    /// The first query connects.
    pub fn new(settings: &ConnectionString) -> Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build();
        Ok(Self {
            settings: settings.clone(),
            client: None,
            has_connected: false,
            runtime: runtime.context("cannot set up networking")?,
            queries_sent: 0,
        })
    }

    /// Not counting retries.
    pub fn queries_sent(&self) -> usize {
        self.queries_sent
    }

    fn query_once(&mut self, sql: &str) -> Result<Vec<Row>, Failure> {
        let settings = &self.settings;
        let server = &settings.server;
        self.runtime.block_on(async {
            let mut client = match self.client.take() {
                Some(client) => client,
                None => establish(settings, &Allowance::unlimited())
                    .await
                    .map_err(|failure| match self.has_connected {
                        true => failure.on_reconnecting(),
                        false => failure,
                    })?,
            };
            self.has_connected = true;
            // Returning early closes the socket, which makes the server abandon the query.
            let answer = within(settings.query_timeout, run(&mut client, sql))
                .await
                .map_err(|waited| Failure::slow_query(server, waited))?;
            let rows = answer.map_err(|error| Failure::query(server, &error))?;
            self.client = Some(client);
            Ok(convert_rows(rows))
        })
    }
}

impl Database for Connection {
    fn query(&mut self, sql: &str) -> Result<Vec<Row>, Failure> {
        self.queries_sent += 1;
        for _ in 0..self.settings.retries {
            match self.query_once(sql) {
                Err(failure) if failure.transient => thread::sleep(self.settings.retry_interval),
                outcome => return outcome,
            }
        }
        self.query_once(sql)
    }
}

/// Fails with the time waited.
pub(super) async fn within<T>(
    limit: Option<Duration>,
    work: impl Future<Output = T>,
) -> Result<T, Duration> {
    match limit {
        Some(limit) => tokio::time::timeout(limit, work).await.or(Err(limit)),
        None => Ok(work.await),
    }
}

pub(super) async fn run(client: &mut Client, sql: &str) -> tiberius::Result<Vec<tiberius::Row>> {
    client.simple_query(sql).await?.into_first_result().await
}

/// Blocks while the Azure CLI runs, which is harmless on a runtime that has no other task.
pub(super) async fn establish(
    settings: &ConnectionString,
    allowance: &Allowance,
) -> Result<Client, Failure> {
    let server = &settings.server;
    let method = auth_method(settings)
        .map_err(|reason| Failure::cannot_connect(server, format!("{reason:#}")))?;
    within(
        settings.connect_timeout,
        connect(settings, &method, allowance),
    )
    .await
    .unwrap_or_else(|waited| Err(Failure::silent(server, waited)))
}

async fn connect(
    settings: &ConnectionString,
    method: &AuthMethod,
    allowance: &Allowance,
) -> Result<Client, Failure> {
    let mut server = settings.server.clone();
    let mut login_name = server.host.clone();
    for _ in 0..=MAX_REDIRECTS {
        let trust = trust(settings, &server).await?;
        let mut config = login_config(settings, &server, &login_name, trust)
            .map_err(|reason| Failure::cannot_connect(&server, format!("{reason:#}")))?;
        config.authentication(method.clone());
        let socket = Metered {
            socket: open(settings, &server).await?,
            allowance: allowance.clone(),
        };
        match log_in(settings, config, socket).await {
            Ok(client) => return Ok(client),
            // The target may be `host\instance`. The login needs it whole, the socket does not.
            Err(Error::Routing { host, port }) => {
                server = Address {
                    host: host.split('\\').next().unwrap_or_default().to_owned(),
                    instance: None,
                    port: Some(port),
                };
                login_name = host;
            }
            Err(error) => return Err(Failure::handshake(&server, settings, &error)),
        }
    }
    let reason = format!("redirected more than {MAX_REDIRECTS} times; check its routing rules");
    Err(Failure::cannot_connect(&settings.server, reason))
}

async fn open(settings: &ConnectionString, server: &Address) -> Result<TcpStream, Failure> {
    let socket = TcpStream::connect_named(&socket_config(settings, server)).await;
    socket.map_err(|error| Failure::unreachable(server, &error))
}

/// Whose certificate to accept. That may depend on whether the server requires encryption. tiberius
/// must know before it connects, so the server is asked on a separate connection.
async fn trust<'a>(settings: &'a ConnectionString, server: &Address) -> Result<&'a Trust, Failure> {
    if settings.trust != Trust::AnyoneUnlessRequired {
        return Ok(&settings.trust);
    }
    match prelogin::requires_encryption(open(settings, server).await?).await {
        Ok(true) => Ok(&Trust::System),
        Ok(false) => Ok(&Trust::Anyone),
        Err(error) => Err(Failure::handshake(server, settings, &error.into())),
    }
}

async fn log_in(
    settings: &ConnectionString,
    config: Config,
    socket: Metered,
) -> tiberius::Result<Client> {
    let mut client = Client::connect(config, socket.compat_write()).await?;
    if let Some(limit) = settings.lock_timeout {
        let statement = format!("SET LOCK_TIMEOUT {}", limit.as_millis());
        run(&mut client, &statement).await?;
    }
    Ok(client)
}

fn socket_config(settings: &ConnectionString, server: &Address) -> Config {
    let mut config = Config::new();
    config.host(&server.host);
    config.multi_subnet_failover(settings.multi_subnet_failover);
    // Given both, tiberius would look for SQL Server Browser on that port.
    match (server.port, &server.instance) {
        (Some(port), _) => config.port(port),
        (None, Some(instance)) => config.instance_name(instance),
        (None, None) => {}
    }
    config
}

fn login_config(
    settings: &ConnectionString,
    server: &Address,
    name: &str,
    trust: &Trust,
) -> Result<Config> {
    let mut config = Config::new();
    config.host(name);
    if let Some(port) = server.port {
        config.port(port);
    }
    if let Some(database) = &settings.database {
        config.database(database);
    }
    config.application_name(&settings.application_name);
    config.readonly(settings.read_only_intent);
    config.lossy_utf16_decoding(true);
    // Our own limits cover the whole of connecting and of each query.
    config.handshake_timeout(None);
    config.command_timeout(None);
    config.encryption(match settings.encryption {
        Encryption::Disabled => EncryptionLevel::NotSupported,
        Encryption::LoginOnly => EncryptionLevel::Off,
        Encryption::Required => EncryptionLevel::Required,
        Encryption::Strict => EncryptionLevel::Strict,
    });
    config.hostname_in_certificate(certificate_name(settings, server));
    match trust {
        Trust::System | Trust::AnyoneUnlessRequired => {}
        Trust::Anyone => config.trust_cert(),
        Trust::AlsoFile(path) => config.trust_cert_ca_bundle(
            fs::read(path).with_context(|| format!("cannot read the certificate {path}"))?,
        ),
    }
    Ok(config)
}

/// The name to check the certificate against. JDBC strings give a wildcard such as
/// `*.database.windows.net`, and TLS libraries need a host under that domain.
fn certificate_name(settings: &ConnectionString, server: &Address) -> String {
    let name = settings.certificate_name.as_ref().unwrap_or(&server.host);
    let Some(domain) = name.strip_prefix('*') else {
        return name.clone();
    };
    let (host, domain) = (server.host.to_lowercase(), domain.to_lowercase());
    // A redirect leads deeper into the domain, to a node with a certificate of its own.
    let is_redirected = server.host != settings.server.host;
    match host.strip_suffix(&domain) {
        Some(label) if is_redirected || !label.contains('.') => host,
        _ => format!("any{domain}"),
    }
}

fn auth_method(settings: &ConnectionString) -> Result<AuthMethod> {
    Ok(match &settings.credentials {
        Credentials::SqlLogin { user, password } => AuthMethod::sql_server(user, password.expose()),
        Credentials::AccessToken(token) => AuthMethod::aad_token(token.expose()),
        Credentials::AzureCli => AuthMethod::aad_token(azure_cli::token(
            &settings.server.host,
            settings.connect_timeout,
        )?),
        #[cfg(windows)]
        Credentials::Windows => AuthMethod::Integrated,
        #[cfg(not(windows))]
        Credentials::Windows => anyhow::bail!(
            "Integrated Security (Trusted_Connection) works only on Windows; use a SQL login \
             with User ID and Password, or Authentication=Active Directory Default"
        ),
    })
}
