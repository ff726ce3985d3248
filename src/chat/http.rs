//! Posts JSON to one address, and tries again where that may help. Only this file sees the key.

use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::net::IpAddr;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, Uri};
use ureq::tls::{RootCerts, TlsConfig};

use super::{Api, Error};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const MAX_BACKOFF: Duration = Duration::from_secs(30);
/// A server that asks for more is not waited for.
const MAX_WAIT: Duration = Duration::from_secs(120);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_RESPONSE_MEGABYTES: u64 = 10;
const MAX_QUOTED_CHARS: usize = 400;
/// A shorter key is a placeholder for a local server. It is not blanked out, since it may be a word
/// of a reply.
const MIN_SECRET_CHARS: usize = 8;

pub struct Endpoint {
    /// With any port. The rest of an address may hold a secret.
    pub host: String,
    api: Api,
    url: String,
    key: Option<String>,
    agent: Agent,
    retries: u32,
}

struct Failure {
    error: Error,
    may_pass: bool,
    asked_wait: Option<Duration>,
}

impl Endpoint {
    pub fn new(api: Api, base_url: &str, timeout: Duration, retries: u32) -> Result<Self> {
        const EXPECTED: &str = "--base-url takes an address such as http://localhost:8080/v1";
        let uri: Uri = base_url.parse().ok().context(EXPECTED)?;
        let (scheme, authority) = uri.scheme_str().zip(uri.authority()).context(EXPECTED)?;
        ensure!(matches!(scheme, "http" | "https"), EXPECTED);
        let variable = key_variable(api);
        ensure!(
            !authority.as_str().contains('@'),
            "--base-url must hold no login; put the key in {variable}"
        );
        let key = env::var(variable).ok().map(|key| key.trim().to_owned());
        let key = key.filter(|key| !key.is_empty());
        ensure!(
            (key.iter()).all(|key| key.bytes().all(|byte| byte.is_ascii_graphic())),
            "{variable} has a character that no key has; set it again"
        );

        let roots = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            // Another host would get the key and the schema.
            .max_redirects(0)
            .timeout_global(Some(timeout))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .user_agent(concat!("schemagloss/", env!("CARGO_PKG_VERSION")))
            .tls_config(roots.build());
        let name = authority.host().trim_matches(['[', ']']);
        if name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()) {
            config = config.proxy(None);
        }
        let query = uri
            .query()
            .map_or(String::new(), |query| format!("?{query}"));
        Ok(Self {
            host: authority.to_string(),
            api,
            url: format!("{scheme}://{authority}{}{query}", path(api, uri.path())),
            key,
            agent: config.build().new_agent(),
            retries,
        })
    }

    /// `read` gives `None` for a body that is not this API's.
    pub fn post<T>(&self, body: &Value, read: fn(&Value) -> Option<T>) -> Result<T, Error> {
        let (body, mut retried) = (body.to_string(), 0);
        loop {
            let failure = match self.post_once(&body, read) {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            let wait = failure.asked_wait.unwrap_or_else(|| backoff(retried));
            if wait > MAX_WAIT {
                let (error, seconds) = (failure.error, wait.as_secs());
                return Err(Error::lasting(format!(
                    "{error}; it asks for a wait of {seconds} seconds"
                )));
            }
            if !failure.may_pass || retried == self.retries {
                return Err(failure.error);
            }
            thread::sleep(wait);
            retried += 1;
        }
    }

    fn post_once<T>(&self, body: &str, read: fn(&Value) -> Option<T>) -> Result<T, Failure> {
        let mut request = (self.agent.post(&self.url)).header("content-type", "application/json");
        if self.api == Api::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        request = match (&self.key, self.api) {
            (Some(key), Api::Openai) => request.header("authorization", format!("Bearer {key}")),
            (Some(key), Api::Anthropic) => request.header("x-api-key", key),
            (None, _) => request,
        };
        let mut response = request
            .send(body)
            .map_err(|error| self.unanswered(&error))?;
        let limited = (response.body_mut().with_config()).limit(MAX_RESPONSE_MEGABYTES << 20);
        let bytes = limited.read_to_vec().map_err(|error| match error {
            ureq::Error::BodyExceedsLimit(_) => self.too_long(),
            _ => self.unanswered(&error),
        })?;
        let text = self.without_key(&String::from_utf8_lossy(&bytes));
        let json: Value = serde_json::from_str(&text).unwrap_or_default();
        let status = response.status().as_u16();
        if let Some(reply) = read(&json).filter(|_| response.status().is_success()) {
            return Ok(reply);
        }

        let said = (json["error"]["message"].as_str()).or(json["error"].as_str());
        let said = Vec::from_iter(said.unwrap_or(&text).split_whitespace()).join(" ");
        let said = String::from_iter(self.without_key(&said).chars().take(MAX_QUOTED_CHARS));
        let message = format!("{} answered {status}: {said}", self.host);
        let has_no_quota = ["type", "code"].map(|key| &json["error"][key]);
        let has_no_quota = has_no_quota
            .iter()
            .any(|kind| *kind == "insufficient_quota");
        let error = match status {
            _ if has_no_quota => Error::lasting(message),
            402 => Error::lasting(message),
            401 | 403 => Error::lasting(format!("{message}; check {}", key_variable(self.api))),
            300..400 | 404 | 405 => {
                Error::lasting(format!("{message}; check --base-url, --api and --model"))
            }
            400 if said.contains("temperature") => {
                Error::lasting(format!("{message}; pass --temperature default"))
            }
            200..300 => Error::passing(format!("{message}; that is no reply of a model")),
            _ => Error::passing(message),
        };
        let may_pass = match header(response.headers(), "x-should-retry") {
            Some(advice) => advice == "true",
            None => matches!(status, 200..300 | 408 | 409 | 429 | 500..),
        };
        Err(Failure {
            may_pass: may_pass && !error.is_lasting,
            asked_wait: asked_wait(response.headers()),
            error,
        })
    }

    /// Another try would cost as much, and most likely end the same way.
    fn too_long(&self) -> Failure {
        Failure {
            error: Error::passing(format!(
                "{} answered with more than the limit of {MAX_RESPONSE_MEGABYTES} MB; set \
                 --max-output-tokens, or check --base-url",
                self.host
            )),
            may_pass: false,
            asked_wait: None,
        }
    }

    fn unanswered(&self, error: &ureq::Error) -> Failure {
        let was_reached = match error {
            ureq::Error::Io(error) => matches!(
                error.kind(),
                ErrorKind::UnexpectedEof
                    | ErrorKind::ConnectionReset
                    | ErrorKind::ConnectionAborted
                    | ErrorKind::BrokenPipe
            ),
            ureq::Error::Timeout(stage) => {
                !matches!(stage, ureq::Timeout::Connect | ureq::Timeout::Resolve)
            }
            ureq::Error::Protocol(_) => true,
            _ => false,
        };
        let (host, cause) = (&self.host, self.without_key(&error.to_string()));
        Failure {
            error: match was_reached {
                true => Error::passing(format!("{host} gave no whole reply: {cause}")),
                false => Error::lasting(format!(
                    "cannot reach the model at {host}: {cause}; check --base-url, and that the \
                     server runs"
                )),
            },
            may_pass: true,
            asked_wait: None,
        }
    }

    /// Servers quote a key that they refuse.
    fn without_key(&self, text: &str) -> String {
        match self
            .key
            .as_ref()
            .filter(|key| key.len() >= MIN_SECRET_CHARS)
        {
            Some(key) => text.replace(key, "…"),
            None => text.to_owned(),
        }
    }
}

fn key_variable(api: Api) -> &'static str {
    match api {
        Api::Openai => "OPENAI_API_KEY",
        Api::Anthropic => "ANTHROPIC_API_KEY",
    }
}

/// By custom, OpenAI's base address has its version and Anthropic's has not. Either is taken.
fn path(api: Api, base: &str) -> String {
    let last = match api {
        Api::Openai => "/chat/completions",
        Api::Anthropic => "/messages",
    };
    let base = base.trim_end_matches('/').trim_end_matches(last);
    match base.is_empty() || (api == Api::Anthropic && !base.ends_with("/v1")) {
        true => format!("{base}/v1{last}"),
        false => format!("{base}{last}"),
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

fn asked_wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| header(headers, name)?.parse::<f64>().ok();
    let until_date = || {
        let date = DateTimeParser::new().parse_timestamp(header(headers, "retry-after")?);
        Some(date.ok()?.duration_since(Timestamp::now()).as_secs_f64())
    };
    let seconds = (number("retry-after-ms").map(|milliseconds| milliseconds / 1000.0))
        .or_else(|| number("retry-after"))
        .or_else(until_date)?;
    Duration::try_from_secs_f64(seconds.max(0.0)).ok()
}

/// Up to a quarter is taken off at random, so that calls that failed together do not retry
/// together.
fn backoff(retried: u32) -> Duration {
    let whole = (FIRST_WAIT * 2_u32.pow(retried.min(10))).min(MAX_BACKOFF);
    whole.mul_f64(1.0 - (RandomState::new().hash_one(retried) % 250) as f64 / 1000.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_address_may_have_its_version_or_not() {
        for base in ["/", "/v1", "/v1/", "/v1/chat/completions"] {
            assert_eq!(path(Api::Openai, base), "/v1/chat/completions");
        }
        assert_eq!(path(Api::Openai, "/v2/ai"), "/v2/ai/chat/completions");
        for base in ["/a", "/a/v1", "/a/v1/messages"] {
            assert_eq!(path(Api::Anthropic, base), "/a/v1/messages");
        }
    }

    #[test]
    fn a_wait_is_read_in_every_form() {
        let wait = |name: &'static str, value: &str| {
            let mut headers = HeaderMap::new();
            headers.insert(name, value.parse().unwrap());
            asked_wait(&headers).map(|wait| wait.as_millis())
        };
        assert_eq!(wait("retry-after", "2"), Some(2000));
        assert_eq!(wait("retry-after-ms", "250"), Some(250));
        assert_eq!(
            wait("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"),
            Some(0)
        );
        assert!(wait("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT") > Some(1_000_000));
        assert_eq!(wait("retry-after", "soon"), None);
    }
}
