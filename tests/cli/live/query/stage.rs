//! One small database, on the stand-in and on the server that `SCHEMAGLOSS_TEST_DB` names.
//!
//! There, the database `schemagloss_query_test` and the login `schemagloss_reader` are replaced.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};
use std::{env, thread};

use serde_json::{Value, json};
use tiberius::{Client, Config};
use tokio_util::compat::TokioAsyncWriteCompatExt;

use crate::live::server::{Log, OK, Reply, Server, Tls};
use crate::project::{Project, Run};

const VARIABLE: &str = "SCHEMAGLOSS_TEST_DB";
const DATABASE: &str = "schemagloss_query_test";
const READER: &str = "schemagloss_reader";

const SCHEMA: &str = "
CREATE TABLE Users (Id int PRIMARY KEY, Name nvarchar(max), Status int, Rights int, Pin varchar(9))
GO
CREATE TABLE Orders (Id int PRIMARY KEY, State char(1), Days varchar(20))
GO
CREATE VIEW Checks AS SELECT Id, CAST(Pin + '' AS int) + Id AS Sum FROM Users
GO
CREATE FUNCTION PinOf(@id int) RETURNS varchar(9) AS BEGIN RETURN (SELECT Pin FROM Users WHERE Id = @id) END
GO
CREATE FUNCTION StatusOf(@id int) RETURNS TABLE AS RETURN SELECT Id, Status FROM Users WHERE Id = @id
GO
";

const ROWS: &str = "
INSERT INTO Users VALUES (1, N'Ann', 1, 5, 'hush'), (2, N'', 2, 9, 'hush'), (3, NULL, 7, 0, 'hush')
GO
INSERT INTO Orders VALUES (1, 'P', '[1,9]'), (2, 'N', '[]')
GO
CREATE SEQUENCE Numbers START WITH 1
GO
";

const NOTES: &str = r#"
[columns]
"Users.Pin".hide = true
"Users.Status".values = { 1 = "Active", 2 = "Blocked" }
"Users.Rights" = { flags = true, values = { 0 = "None", 1 = "Read", 2 = "Write", 4 = "Share" } }
"Orders.State".values = { N = "New", P = "Paid" }
"Orders.Days" = { list = "json", values = { 1 = "Monday", 2 = "Tuesday" } }

[queries.find_users]
description = "Users by status and rights."
sql = "SELECT Id, Status FROM Users WHERE Status = @status AND Rights & @rights = @rights AND (@name IS NULL OR Name = @name)"

[queries.find_users.parameters]
status = "dbo.Users.Status"
rights = { type = "Users.Rights", default = "None" }
name = { type = "nvarchar(20)", optional = true }
"#;

type Canned = Arc<Mutex<Option<Reply>>>;

pub struct Stage {
    pub project: Project,
    pub reader: String,
    pub owner: String,
    /// `None` on a real server.
    pub stand_in: Option<Arc<Server>>,
    canned: Canned,
}

/// The connection strings of the reader and of the owner.
static REAL: LazyLock<Option<[String; 2]>> = LazyLock::new(|| {
    let Some(server) = env::var(VARIABLE).ok().filter(|text| !text.is_empty()) else {
        // Unlike `eprintln!`, this is shown for a test that passes.
        let notice = format!("SKIPPED: queries on a real server, since {VARIABLE} is not set\n");
        io::stderr().write_all(notice.as_bytes()).unwrap();
        return None;
    };
    let password = format!("Aa-{}", RandomState::new().hash_one(thread::current().id()));
    let owner = format!("{server};Database={DATABASE}");
    let login = format!(
        "DROP DATABASE IF EXISTS {DATABASE}\nGO\nCREATE DATABASE {DATABASE}\nGO\n\
         IF EXISTS (SELECT * FROM sys.server_principals WHERE name = '{READER}') DROP LOGIN {READER}\nGO\n\
         CREATE LOGIN {READER} WITH PASSWORD = '{password}'"
    );
    execute(&server, &login);
    // Babelfish wants EXECUTE for a table-valued function, where SQL Server wants SELECT.
    let user = format!(
        "CREATE USER {READER} FOR LOGIN {READER}\nGO\nGRANT SELECT ON SCHEMA::dbo TO {READER}\nGO\n\
         IF @@VERSION LIKE 'Babelfish%' EXEC('GRANT EXECUTE ON dbo.StatusOf TO {READER}')"
    );
    execute(&owner, &format!("{SCHEMA}{ROWS}{user}"));
    Some([
        format!("{owner};User ID={READER};Password={password}"),
        owner,
    ])
});

/// Runs a check on the stand-in, and then on a real server if one is named.
pub fn on_each_server(check: impl Fn(&Stage)) {
    check(&Stage::stand_in(|_| None));
    if let Some([reader, owner]) = REAL.clone() {
        check(&Stage {
            project: built(),
            reader,
            owner,
            stand_in: None,
            canned: Canned::default(),
        });
    }
}

impl Stage {
    /// `special` answers a statement of schemagloss's own otherwise than SQL Server usually does.
    pub fn stand_in(special: impl Fn(&str) -> Option<Reply> + Send + Sync + 'static) -> Self {
        let canned = Canned::default();
        let next = Arc::clone(&canned);
        let answer = move |log: &Log| {
            let (sql, user) = (
                log.queries.last().unwrap(),
                &log.logins.last().unwrap().user,
            );
            (special(sql).or_else(|| routine(sql, user)))
                .unwrap_or_else(|| next.lock().unwrap().take().unwrap_or(Reply::HangUp))
        };
        let server = Server::start(Tls::Absent, |_| OK, answer);
        let [reader, owner] = ["reader", "owner"].map(|user| {
            let port = server.port;
            format!("Server=127.0.0.1,{port};User ID={user};Password=x;Encrypt=Disable")
        });
        Self {
            project: built(),
            reader,
            owner,
            stand_in: Some(server),
            canned,
        }
    }

    /// What the stand-in answers to the next query: the same as a real server does.
    pub fn expect(&self, reply: Reply) -> &Self {
        *self.canned.lock().unwrap() = Some(reply);
        self
    }

    pub fn command(&self, connection: &str, arguments: &str) -> Command {
        let mut command = (self.project).command(&format!("{arguments} --connection env:DB"));
        command.env("DB", connection);
        command
    }

    pub fn query_as(&self, connection: &str, sql: &str, flags: &str) -> Run {
        self.project.write("q.sql", sql);
        Run::of(&mut self.command(connection, &format!("query q.sql {flags}")))
    }

    pub fn query(&self, sql: &str, flags: &str) -> Run {
        self.query_as(&self.reader, sql, flags)
    }

    /// Checks what reached the stand-in.
    pub fn inspect(&self, check: impl FnOnce(&Log)) {
        if let Some(server) = &self.stand_in {
            check(&server.log.lock().unwrap());
        }
    }
}

fn built() -> Project {
    let project = Project::new(&[("db.sql", SCHEMA), ("notes.toml", NOTES)]);
    (project.run("build --schema db.sql --notes notes.toml")).succeeds();
    project
}

pub fn permissions(on: &str, names: &[&str]) -> Reply {
    let row = |name| json!({"schema_name": "dbo", "own_name": on, "permission": name, "held": 1});
    Reply::Rows(names.iter().map(row).collect())
}

pub fn columns(names: &[&str]) -> Reply {
    let row =
        |(at, name)| json!({"name_text": name, "column_id": at, "object_id": 5, "bare_id": 5});
    Reply::Rows(names.iter().enumerate().map(row).collect::<Vec<Value>>())
}

/// The answers to what schemagloss sends before and after a query.
fn routine(sql: &str, user: &str) -> Option<Reply> {
    let has = |part| sql.contains(part);
    Some(match () {
        () if has("AS login_name") => Reply::Rows(vec![json!({"login_name": user, "edition": 2})]),
        () if has("(NULL, 'SERVER')") => permissions("", &["CONNECT SQL", "VIEW ANY DATABASE"]),
        () if has("(NULL, 'DATABASE')") && user == "owner" => {
            permissions("", &["CONNECT", "ALTER", "CONTROL"])
        }
        () if has("(NULL, 'DATABASE')") => permissions("", &["CONNECT", "SHOWPLAN"]),
        () if has("[dbo].[Users]") => columns(&["Id", "Name", "Status", "Rights", "Pin"]),
        () if has("[dbo].[Orders]") => columns(&["Id", "State", "Days"]),
        () if has("[dbo].[Checks]") => columns(&["Id", "Sum"]),
        () if has("fn_my_permissions") || has("HAS_PERMS_BY_NAME") || has("TRANSACTION") => OK,
        () => return None,
    })
}

/// Runs a script on a real server, and gives the rows of its last batch.
pub fn execute(connection: &str, script: &str) -> Vec<tiberius::Row> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    runtime.unwrap().block_on(async {
        let config = Config::from_ado_string(connection).unwrap();
        let socket = tokio::net::TcpStream::connect(config.get_addr())
            .await
            .unwrap();
        let mut client = Client::connect(config, socket.compat_write())
            .await
            .unwrap();
        let mut rows = Vec::new();
        for batch in script.split("\nGO\n") {
            let answer = client.simple_query(batch).await.unwrap();
            rows = answer.into_first_result().await.unwrap();
        }
        rows
    })
}
