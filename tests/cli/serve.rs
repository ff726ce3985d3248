//! `serve`, through a client that writes the protocol by hand.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::project::{Project, assert_contains, built_with_every_meaning};

pub struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    /// The newer revision has no handshake, and names itself in every request.
    meta: Option<Value>,
}

impl Client {
    fn start(project: &Project) -> Self {
        Self::of(project.command("serve"))
    }

    pub fn of(mut command: Command) -> Self {
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            replies: BufReader::new(server.stdout.take().unwrap()),
            server,
            meta: Some(json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
                "io.modelcontextprotocol/clientCapabilities": {},
            })),
        }
    }

    pub fn send(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    /// Does not wait for the reply.
    pub fn begin(&mut self, id: u32, method: &str, mut params: Value) {
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        self.send(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
    }

    pub fn exchange(&mut self, method: &str, params: Value) -> Value {
        self.begin(1, method, params);
        self.receive()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.exchange(method, params);
        assert!(reply["error"].is_null(), "{reply}");
        reply["result"].take()
    }

    /// The reply's text, or the tool error's.
    pub fn call(&mut self, name: &str, arguments: Value) -> Result<String, String> {
        let result = self.request(
            "tools/call",
            json!({ "name": name, "arguments": arguments }),
        );
        let text = result["content"][0]["text"].as_str().unwrap().to_owned();
        if result["isError"] == true {
            Err(text)
        } else {
            Ok(text)
        }
    }
}

impl Drop for Client {
    /// Waiting closes stdin, which must end the server.
    fn drop(&mut self) {
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking());
    }
}

#[test]
fn speaks_the_revision_with_a_handshake() {
    let project = built_with_every_meaning("");
    let mut client = Client::start(&project);
    client.meta = None;
    let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    let server = client.request("initialize", hello);
    assert_eq!(server["protocolVersion"], "2025-11-25");
    assert_eq!(server["instructions"], "A sports club.\nTimes are UTC.");
    client.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    assert_contains(
        &client.call("db_list_tables", json!({})).unwrap(),
        "Plans (2)",
    );
}

#[test]
fn speaks_the_revision_without_one() {
    let project = built_with_every_meaning("");
    let mut client = Client::start(&project);
    let server = client.request("server/discover", json!({}));
    assert_contains(&server["supportedVersions"].to_string(), "2026-07-28");
    let list = client.request("tools/list", json!({}));
    let names: Vec<_> = list["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| &tool["name"])
        .collect();
    assert_eq!(
        names,
        ["db_list_tables", "db_describe", "db_search", "db_lint"]
    );
    assert!(list["ttlMs"].is_number() && list["cacheScope"].is_string());
}

#[test]
fn lints_a_query() {
    let project = built_with_every_meaning("");
    let mut client = Client::start(&project);
    let mut lint = |sql: &str| client.call("db_lint", json!({ "sql": sql })).unwrap();
    assert_eq!(lint("SELECT Name FROM Plans"), "No findings.\n");
    assert_contains(
        &lint("SELECT Nme FROM Plans"),
        "unknown-name: Plans has no column Nme. Did you mean Name?",
    );
    assert_contains(&lint("SELECT Name FROM"), "Not checked: line 1");
    assert_contains(
        &client.call("db_lint", json!({})).unwrap_err(),
        "pass `sql`",
    );
}

#[test]
fn describes_and_searches() {
    let project = built_with_every_meaning("");
    let mut client = Client::start(&project);
    let described = client
        .call(
            "db_describe",
            json!({ "tables": ["plans", "team entries"] }),
        )
        .unwrap();
    assert_contains(&described, "CREATE TABLE Plans");
    assert_contains(&described, "These tables join through: dbo.Members");
    for (query, found) in [
        (
            "sauna",
            "dbo.Members.Rights int -- bit flags: 0=None, 1=Pool, 2=Sauna",
        ),
        ("Plans.name", "dbo.Plans.Name nvarchar(50)"),
        ("Which big households joined?", "\"big household\" means"),
    ] {
        assert_contains(
            &client.call("db_search", json!({ "query": query })).unwrap(),
            found,
        );
    }
}

#[test]
fn a_mistake_is_a_tool_error_that_says_how_to_fix_it() {
    let project = built_with_every_meaning("");
    let mut client = Client::start(&project);
    for (tool, arguments, remedy) in [
        (
            "db_describe",
            json!({ "tables": ["Membrs"] }),
            "did you mean dbo.Members",
        ),
        (
            "db_describe",
            json!({ "table": "Members" }),
            "pass `tables`",
        ),
        ("db_search", json!({ "query": "xyzzy" }), "try other words"),
        ("db_list_tables", json!({ "page": 2 }), "from 1 to 1"),
        ("db_list_tables", json!({ "page": "2" }), "from 1 to 1"),
        ("db_list_tables", json!({ "page": 2.0 }), "from 1 to 1"),
        (
            "db_list_tables",
            json!({ "page": "next" }),
            "a whole number",
        ),
        (
            "db_list_tables",
            json!({ "schema": "dbo" }),
            "takes no `schema`",
        ),
    ] {
        assert_contains(&client.call(tool, arguments).unwrap_err(), remedy);
    }
}

#[test]
fn an_error_fits_a_page() {
    let project = built_with_every_meaning("");
    let names = Vec::from_iter((0..3000).map(|at| format!("Gone{at}")));
    let error = Client::start(&project).call("db_describe", json!({ "tables": names }));
    let error = error.unwrap_err();
    assert!(error.len() < 5000, "{error}");
    assert_contains(&error, "`Gone0`");
    assert_contains(&error, "db_search");
}

#[test]
fn an_unknown_tool_and_a_broken_line_are_errors_of_the_protocol() {
    let project = built_with_every_meaning("");
    let mut client = Client::start(&project);
    let reply = client.exchange("tools/call", json!({ "name": "nope" }));
    assert_eq!(reply["error"]["code"], -32602);
    let half_a_pair = r#""params":{"name":"db_search","arguments":{"query":"\ud83d"}}"#;
    for (line, id) in [
        (
            &*format!(r#"{{"jsonrpc":"2.0","method":"tools/call",{half_a_pair},"id":7}}"#),
            json!(7),
        ),
        (
            r#"{"jsonrpc":"2.0","id":"a","method":"tools/ca"#,
            json!("a"),
        ),
        ("hello", Value::Null),
    ] {
        writeln!(client.server.stdin.as_ref().unwrap(), "{line}").unwrap();
        let reply = client.receive();
        assert_eq!(
            (&reply["error"]["code"], &reply["id"]),
            (&json!(-32700), &id)
        );
    }
    client.call("db_list_tables", json!({})).unwrap();
}

#[test]
fn a_rebuild_is_picked_up_and_long_replies_are_paged() {
    let project = built_with_every_meaning("");
    let mut client = Client::start(&project);
    client
        .call("db_describe", json!({ "tables": "Wide" }))
        .unwrap_err();

    let columns: Vec<_> = (0..1000)
        .map(|n| format!("C{n}_1_2_3_4_5_6 decimal(18,2) NOT NULL"))
        .collect();
    project.write(
        "db.sql",
        format!("CREATE TABLE Wide ({})", columns.join(",")),
    );
    project.run("build --schema db.sql").succeeds();
    let pages = [1, 2].map(|page| {
        client
            .call("db_describe", json!({ "tables": ["Wide"], "page": page }))
            .unwrap()
    });
    assert_contains(&pages[0], "call again with page=2");
    assert_eq!(pages.concat().matches("NOT NULL").count(), 1000);
    assert!(
        pages
            .iter()
            .all(|page| tiktoken_rs::o200k_base_singleton().count_ordinary(page) < 20_000)
    );
}

#[test]
fn does_not_start_without_artifacts() {
    Project::new(&[])
        .run("serve")
        .fails_with("run `schemagloss build` first");
}

#[test]
fn finds_a_formula_that_another_class_holds() {
    let code = "using System; using System.Linq.Expressions; using Microsoft.EntityFrameworkCore;
        public class Guest { public int Id { get; set; } public int Age { get; set; } }
        public static class Rules {
            public static readonly Expression<Func<Guest, bool>> IsAdult = g => g.Age >= 18;
        }
        public class Hotel : DbContext { public DbSet<Guest> Guests { get; set; } }";
    let sql = "CREATE TABLE Guests (Id int PRIMARY KEY, Age int NOT NULL)";
    let project = Project::new(&[("src/A.cs", code), ("db.sql", sql)]);
    project.run("build --code src --schema db.sql").succeeds();
    let mut client = Client::start(&project);
    for query in ["IsAdult", "Rules.IsAdult"] {
        let found = client.call("db_search", json!({ "query": query })).unwrap();
        assert_contains(&found, "Rules.IsAdult means Age >= 18");
    }
}
