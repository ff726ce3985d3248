//! The commands that connect, run against a stand-in server.

mod connection;
mod entra;
mod eval;
mod first_steps;
mod profile;
mod pull;
mod query;
mod server;
mod wire;

use serde_json::Value;

use crate::project::{Project, Run};
use server::{Log, Reply, Server};

const PASSWORD: &str = "hush;пароль";

fn fixture() -> Value {
    serde_json::from_str(include_str!("../../fixtures/live/catalog.json")).unwrap()
}

/// Answers a query of a catalog view with its rows in `views`.
fn answer_from(views: &Value, log: &Log) -> Reply {
    let view = log.queries.last().unwrap().rsplit("sys.").next().unwrap();
    Reply::Rows(views[view].as_array().cloned().unwrap_or_default())
}

fn catalog(log: &Log) -> Reply {
    answer_from(&fixture(), log)
}

/// Runs a command with `env:DB` naming the port. Whatever happens, no output has the password.
fn run_on(project: &Project, port: u16, settings: &str, arguments: &str) -> Run {
    let connection = format!(
        "Server=127.0.0.1,{port};Database=Shop;User ID=reader;Password='{PASSWORD}';\
         ConnectRetryInterval=0;{settings}"
    );
    let run = Run::of(project.command(arguments).env("DB", connection));
    assert!(!format!("{run:?}").contains("hush"), "{run:#?}");
    run
}

fn pull(project: &Project, server: &Server, settings: &str) -> Run {
    let arguments = "pull --schema env:DB --out db/schema.json";
    run_on(project, server.port, settings, arguments)
}
