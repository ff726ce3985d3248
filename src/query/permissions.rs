//! Refuses a login that can write. Nothing else makes a session of SQL Server read-only.

use std::collections::BTreeMap;

use super::{Error, ErrorKind};
use crate::model::{Model, ObjectName};
use crate::mssql::{Database, Failure, FailureKind, Row};

/// With every `VIEW …`. Any other permission counts as writing, so a new one is refused.
const READING: &[&str] = &[
    "CONNECT",
    "CONNECT ANY DATABASE",
    "CONNECT SQL",
    "REFERENCES",
    "SELECT",
    "SELECT ALL USER SECURABLES",
    "SHOWPLAN",
    "UNMASK",
];
/// These do nothing in a database that is read-only.
const CHANGING_ROWS: &[&str] = &["INSERT", "UPDATE", "DELETE"];
/// The engine edition of Azure SQL Database, whose logins have no rights on a server.
const AZURE_SQL_DATABASE: i64 = 5;
const MAX_NAMED: usize = 3;

const IDENTITY: &str = "SELECT CAST(SUSER_SNAME() AS nvarchar(128)) AS login_name, \
    CAST(SERVERPROPERTY('EngineEdition') AS int) AS edition, \
    CAST(DATABASEPROPERTYEX(DB_NAME(), 'Updateability') AS nvarchar(20)) AS updateability";

const REMEDY: &str = "Use a login that can only read, as these statements make one:
  CREATE LOGIN reader WITH PASSWORD = '...';
  CREATE USER reader FOR LOGIN reader;
  GRANT SELECT TO reader;";

/// A kind of securable, with the SQL that lists those of its kind.
struct Class {
    name: &'static str,
    /// As a message names one.
    label: &'static str,
    is_on_server: bool,
    /// Gives `securable` as permission functions take it, with `schema_name` and `own_name`.
    securables: &'static str,
    /// What to ask about, where the server cannot list the permissions.
    writing: &'static [&'static str],
    /// A permission that every login has. A list that lacks it cannot be trusted.
    witness: Option<&'static str>,
    /// Whether to try `fn_my_permissions`, which lists all of them.
    is_listed: bool,
}

const OBJECT: Class = Class {
    name: "OBJECT",
    label: "",
    is_on_server: false,
    // A function in T-SQL cannot write, though it takes EXECUTE to call one.
    securables: "SELECT QUOTENAME(SCHEMA_NAME(schema_id)) + N'.' + QUOTENAME(name) AS securable, \
        SCHEMA_NAME(schema_id) AS schema_name, name AS own_name FROM sys.objects \
        WHERE is_ms_shipped = 0 AND type IN ('U', 'V', 'ET', 'IF', 'SN', 'SO', 'SQ', 'P', 'PC', 'X', 'FS', 'FT')",
    writing: &["ALTER", "INSERT", "UPDATE", "DELETE", "EXECUTE"],
    witness: None,
    is_listed: true,
};

/// The widest first, since an owner needs no more than those to be refused.
const CLASSES: [Class; 7] = [
    Class {
        name: "SERVER",
        label: "the server",
        is_on_server: true,
        securables: "SELECT CAST(NULL AS nvarchar(128)) AS securable, N'' AS schema_name, N'' AS own_name",
        writing: &["CONTROL SERVER"],
        witness: Some("CONNECT SQL"),
        ..OBJECT
    },
    Class {
        name: "DATABASE",
        label: "the database",
        securables: "SELECT QUOTENAME(DB_NAME()) AS securable, N'' AS schema_name, N'' AS own_name",
        writing: &[
            "ALTER",
            "CREATE TABLE",
            "INSERT",
            "UPDATE",
            "DELETE",
            "EXECUTE",
        ],
        witness: Some("CONNECT"),
        ..OBJECT
    },
    Class {
        name: "SCHEMA",
        label: "the schema",
        // Whoever is in db_datareader owns the empty schema of that name.
        securables: "SELECT QUOTENAME(name) AS securable, N'' AS schema_name, name AS own_name \
            FROM sys.schemas WHERE name NOT IN ('sys', 'INFORMATION_SCHEMA') \
            AND schema_id IN (SELECT schema_id FROM sys.objects)",
        ..OBJECT
    },
    OBJECT,
    Class {
        name: "USER",
        label: "the user",
        securables: "SELECT QUOTENAME(name) AS securable, N'' AS schema_name, name AS own_name \
            FROM sys.database_principals WHERE type IN ('S', 'U', 'E') \
            AND name NOT IN (USER_NAME(), 'sys', 'INFORMATION_SCHEMA')",
        writing: &["IMPERSONATE"],
        is_listed: false,
        ..OBJECT
    },
    Class {
        name: "ROLE",
        label: "the role",
        securables: "SELECT QUOTENAME(name) AS securable, N'' AS schema_name, name AS own_name \
            FROM sys.database_principals WHERE type = 'R' AND is_fixed_role = 0 AND name <> 'public'",
        writing: &["ALTER"],
        is_listed: false,
        ..OBJECT
    },
    Class {
        name: "LOGIN",
        label: "the login",
        is_on_server: true,
        securables: "SELECT QUOTENAME(name) AS securable, N'' AS schema_name, name AS own_name \
            FROM sys.server_principals WHERE type IN ('S', 'U', 'E') AND name <> SUSER_SNAME()",
        writing: &["IMPERSONATE"],
        is_listed: false,
        ..OBJECT
    },
];

/// `fn_my_permissions` lists these with their table. Asked about the table, a server says no.
const COLUMN_GRANTS: &str = "SELECT DISTINCT CAST(TABLE_SCHEMA AS nvarchar(128)) AS schema_name, \
    CAST(TABLE_NAME AS nvarchar(128)) AS own_name, N'UPDATE' AS permission, 1 AS held \
    FROM INFORMATION_SCHEMA.COLUMNS WHERE HAS_PERMS_BY_NAME(QUOTENAME(TABLE_SCHEMA) + N'.' + \
    QUOTENAME(TABLE_NAME), 'OBJECT', 'UPDATE', QUOTENAME(COLUMN_NAME), 'COLUMN') = 1";

const NAMES: &str = "CAST(s.schema_name AS nvarchar(128)) AS schema_name, \
    CAST(s.own_name AS nvarchar(128)) AS own_name";

pub fn require_reader(database: &mut impl Database, model: &Model) -> Result<(), Error> {
    let identity = database.query(IDENTITY)?;
    let Some(identity) = identity.first() else {
        return Err(in_doubt("it did not say who the login is"));
    };
    let has_server = identity.number("edition") != Some(AZURE_SQL_DATABASE);
    let is_read_only = identity.text("updateability") == Some("READ_ONLY");
    let writes = |permission: &str| {
        let is_reading = READING.contains(&permission) || permission.starts_with("VIEW ");
        let has_no_effect = is_read_only && CHANGING_ROWS.contains(&permission);
        !is_reading && !has_no_effect
    };
    for class in CLASSES.iter().filter(|c| has_server || !c.is_on_server) {
        let mut held = BTreeMap::<_, Vec<_>>::new();
        for row in permissions(database, class)? {
            let permission = row.text("permission").unwrap_or_default();
            let on = securable(class, &row, model);
            match row.number("held") {
                None => return Err(in_doubt(&format!("it gave NULL for {permission} on {on}"))),
                Some(1) if writes(permission) => {
                    held.entry(on).or_default().push(permission.to_owned());
                }
                Some(_) => {}
            }
        }
        if !held.is_empty() {
            let login = identity.text("login_name").unwrap_or_default();
            return Err(writable(login, held));
        }
    }
    Ok(())
}

/// A row for each permission that is held, or whose answer is NULL.
fn permissions(database: &mut impl Database, class: &Class) -> Result<Vec<Row>, Error> {
    let mut listed = Vec::new();
    if class.is_listed {
        match database.query(&listing(class)) {
            Ok(rows) if is_witnessed(class, &rows) => return Ok(rows),
            Ok(rows) => listed = rows,
            Err(failure) if matches!(failure.kind, FailureKind::Rejected(_)) => {}
            Err(failure) => return Err(failure.into()),
        }
    }
    let mut rows = database.query(&asking(class)).map_err(unanswered)?;
    if rows.is_empty() && class.witness.is_some() {
        return Err(in_doubt(&format!("it said nothing of {}", class.label)));
    }
    if class.name == OBJECT.name && rows.is_empty() {
        rows = database.query(COLUMN_GRANTS).map_err(unanswered)?;
    }
    Ok([listed, rows].concat())
}

fn is_witnessed(class: &Class, rows: &[Row]) -> bool {
    let is_listed = |witness| {
        rows.iter()
            .any(|row| row.text("permission") == Some(witness))
    };
    class.witness.is_none_or(is_listed)
}

fn listing(class: &Class) -> String {
    let Class {
        name, securables, ..
    } = class;
    // For the database, the function takes no name.
    let securable = if class.witness.is_some() {
        "NULL"
    } else {
        "s.securable"
    };
    format!(
        "SELECT DISTINCT {NAMES}, CAST(p.permission_name AS nvarchar(128)) AS permission, \
         1 AS held FROM ({securables}) AS s \
         CROSS APPLY sys.fn_my_permissions({securable}, '{name}') AS p \
         WHERE p.permission_name NOT IN ('SELECT', 'VIEW DEFINITION')"
    )
}

fn asking(class: &Class) -> String {
    let Class {
        name, securables, ..
    } = class;
    let asked = Vec::from_iter(class.writing.iter().map(|name| format!("(N'{name}')"))).join(", ");
    let class_name = if *name == "SERVER" {
        "NULL".to_owned()
    } else {
        format!("'{name}'")
    };
    // The server and the database always answer, so that silence cannot pass for a no.
    let wanted = match class.witness {
        Some(_) => "",
        None => " WHERE held IS NULL OR held <> 0",
    };
    format!(
        "SELECT * FROM (SELECT {NAMES}, CAST(p.name AS nvarchar(128)) AS permission, \
         HAS_PERMS_BY_NAME(s.securable, {class_name}, p.name) AS held \
         FROM ({securables}) AS s CROSS JOIN (VALUES {asked}) AS p (name)) AS asked{wanted}"
    )
}

/// An object that the artifacts lack may be hidden, and a model reads this message too.
fn securable(class: &Class, row: &Row, model: &Model) -> String {
    let [schema, name] = ["schema_name", "own_name"].map(|at| row.text(at).unwrap_or_default());
    if class.name != OBJECT.name {
        return format!("{} {name}", class.label).trim_end().to_owned();
    }
    let name = ObjectName::new(schema, name);
    match model.tables.iter().find(|table| table.name.matches(&name)) {
        Some(table) => table.name.to_string(),
        None if row.text("permission") == Some("EXECUTE") => name.to_string(),
        None => format!("an object in the schema {schema}"),
    }
}

fn writable(login: &str, held: BTreeMap<String, Vec<String>>) -> Error {
    let grants = held.into_iter().map(|(on, mut permissions)| {
        permissions.sort_by_key(|name| (!name.starts_with("CONTROL"), name.len(), name.clone()));
        permissions.dedup();
        format!("{} on {on}", first_few(permissions, ", "))
    });
    let grants = first_few(grants.collect(), "; ");
    let message = format!("the login {login} can write, so nothing was run: it has {grants}.");
    Error::new(ErrorKind::WritableLogin, format!("{message}\n{REMEDY}"))
}

fn first_few(items: Vec<String>, separator: &str) -> String {
    let named = items[..items.len().min(MAX_NAMED)].join(separator);
    match items.len().saturating_sub(MAX_NAMED) {
        0 => named,
        more => format!("{named}{separator}and {more} more"),
    }
}

fn unanswered(failure: Failure) -> Error {
    match failure.kind {
        FailureKind::Rejected(number) => in_doubt(&format!("it gave error {number}")),
        _ => failure.into(),
    }
}

fn in_doubt(reason: &str) -> Error {
    let message =
        format!("the server did not show that the login only reads, so nothing was run: {reason}.");
    Error::new(ErrorKind::WritableLogin, message)
}
