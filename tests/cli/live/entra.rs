//! Microsoft Entra logins, with a script for the Azure CLI. The real one is never on the PATH.

use std::sync::Arc;

use super::catalog;
use super::server::{CERTIFICATE_NAME, Log, OK, Reply, Server, Tls, certificate_pem};
use crate::project::{Project, Run, assert_contains};

/// Each is for a Unix shell, and then for Windows.
type Script = [&'static str; 2];

/// Gives another token each time.
const SIGNED_IN: Script = [
    r#"echo "$@" >> calls
count=0; while read -r line; do count=$((count + 1)); done < calls
echo "{\"accessToken\": \"eyJhush$count\", \"expires_on\": 1}""#,
    r#"echo %*>> calls
set count=0
for /f %%l in (calls) do set /a count+=1
echo {"accessToken": "eyJhush%count%", "expires_on": 1}"#,
];

#[cfg(unix)]
fn with_az([script, _]: Script) -> Project {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    let script = format!("#!/bin/sh\n{script}\n");
    let project = Project::new(&[("ca.pem", &certificate_pem()), ("bin/az", &script)]);
    fs::set_permissions(project.path("bin/az"), Permissions::from_mode(0o755)).unwrap();
    project
}

#[cfg(windows)]
fn with_az([_, script]: Script) -> Project {
    let script = format!("@echo off\n{script}\n").replace('\n', "\r\n");
    Project::new(&[("ca.pem", &certificate_pem()), ("bin/az.cmd", &script)])
}

fn verified() -> String {
    format!("ServerCertificate=ca.pem;HostNameInCertificate={CERTIFICATE_NAME}")
}

fn server() -> Arc<Server> {
    Server::start(Tls::Offered, |_| OK, catalog)
}

fn pull(project: &Project, server: &Server, settings: &str) -> Run {
    let connection = format!(
        "Server=127.0.0.1,{};Authentication=Active Directory Default;ConnectRetryInterval=0;{settings}",
        server.port
    );
    let mut command = project.command("pull --schema env:DB --out db.json");
    let run = Run::of(
        command
            .env("DB", connection)
            .env("PATH", project.path("bin")),
    );
    assert!(!format!("{run:?}").contains("hush"), "{run:#?}");
    run
}

#[test]
fn each_connection_has_a_token_of_its_own() {
    let drop_once = |log: &Log| match log.queries.len() {
        1 => Reply::HangUp,
        _ => catalog(log),
    };
    let (project, server) = (
        with_az(SIGNED_IN),
        Server::start(Tls::Offered, |_| OK, drop_once),
    );
    pull(&project, &server, &verified()).succeeds();
    let logins = &server.log.lock().unwrap().logins;
    assert!(logins[0].carries("eyJhush1") && logins[1].carries("eyJhush2"));
    let call = "account get-access-token --output json --resource https://database.windows.net/\n";
    assert_eq!(project.read("calls").replace('\r', ""), call.repeat(2));
    assert!(!project.read("db.json").contains("hush"));
}

#[test]
fn no_setting_sends_the_token_to_an_unproved_server() {
    for (settings, message) in [
        ("", "certificate is not trusted"),
        ("TrustServerCertificate=True", "always checks it"),
        ("Encrypt=False", "certificate is not trusted"),
        ("Encrypt=Disable", "never sent in the clear"),
    ] {
        let server = server();
        pull(&with_az(SIGNED_IN), &server, settings).fails_with(message);
        assert!(server.log.lock().unwrap().logins.is_empty());
    }
}

#[test]
fn a_cli_that_gives_no_token_is_explained() {
    for (script, message) in [
        (
            [
                "echo 'ERROR: expired eyJhush' >&2; exit 1",
                "echo ERROR: expired eyJhush 1>&2\nexit /b 1",
            ],
            "(ERROR: expired); run `az login`",
        ),
        (
            [
                r#"echo '{"accessToken": ["eyJhush"]}'"#,
                r#"echo {"accessToken": ["eyJhush"]}"#,
            ],
            "holds no token",
        ),
        (
            ["exec /bin/sleep 60", ":again\ngoto again"],
            "no token within 2 s",
        ),
    ] {
        let settings = format!("Connect Timeout=2;{}", verified());
        pull(&with_az(script), &server(), &settings).fails_with(message);
    }
    let run = pull(&Project::new(&[]), &server(), "").fails_with("`az` is not on the PATH");
    assert_contains(&run.stderr, "AccessToken=");
}
