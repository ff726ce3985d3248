//! Which queries `usual-filter` counts.

use serde_json::Value;

use crate::project::Project;

const SCHEMA: &str = "
CREATE TABLE Posts (Id int PRIMARY KEY, Gone bit NOT NULL, Pinned bit NULL, Score int NOT NULL)
CREATE TABLE Votes (Id int PRIMARY KEY, PostId int NOT NULL)
GO
";

const MODEL: &str = "
using Microsoft.EntityFrameworkCore;
public class Post {
    public int Id { get; set; }
    public bool Gone { get; set; }
    public bool? Pinned { get; set; }
    public int Score { get; set; }
}
public class Vote { public int Id { get; set; } public int PostId { get; set; } }
public class Forum : DbContext {
    public DbSet<Post> Posts { get; set; }
    public DbSet<Vote> Votes { get; set; }
}
public interface IRepository<T> {
    IQueryable<T> Table { get; }
    List<T> List(Expression<Func<T, bool>> test);
}
public static class Helpers {
    public static IQueryable<Post> Live(this IQueryable<Post> all) => all.Where(p => !p.Gone);
}";

/// Five queries that apply `Gone = 0`, each in another way.
const APPLYING: &str = "
    IQueryable<Post> Shown() => db.Posts.Live();
    int A() => db.Posts.Count(p => p.Gone == false && p.Score > 1);
    object B() => (from p in db.Posts join v in db.Votes on p.Id equals v.PostId where !p.Gone select v).ToList();
    object C() { var query = posts.Table; query = query.Where(p => !p.Gone); return query.ToList(); }
    object D() => Shown().OrderBy(p => p.Score).ToList();
    object E() => posts.List(p => !p.Gone);";

fn forum(methods: &str, modules: &str) -> Project {
    let service = format!("class Service(Forum db, IRepository<Post> posts) {{ {methods} }}");
    Project::new(&[
        (
            "schemagloss.toml",
            "code = ['src']\nschema = ['db.sql']\nnotes = 'notes.toml'",
        ),
        ("notes.toml", ""),
        ("db.sql", &format!("{SCHEMA}{modules}")),
        ("src/Model.cs", MODEL),
        ("src/Service.cs", &service),
    ])
}

fn finding(project: &Project) -> Option<Value> {
    let report = project.run("audit --format json").succeeds().json();
    let mut all = report["findings"].as_array().unwrap().iter();
    all.find(|finding| finding["rule"] == "usual-filter")
        .cloned()
}

fn message(methods: &str, modules: &str) -> Option<String> {
    Some(
        finding(&forum(methods, modules))?["message"]
            .as_str()?
            .to_owned(),
    )
}

#[test]
fn linq_is_followed_and_fetches_writes_and_optional_tests_do_not_count() {
    let others = "
        object Top() => db.Posts.Where(p => p.Score > 9).ToList();
        object One(int id) => db.Posts.Single(p => p.Id == id);
        object Some(int[] ids) => db.Posts.Where(p => ids.Contains(p.Id)).ToList();
        void Add(Post post) => db.Posts.Add(post);
        object Either(bool all) => db.Posts.Where(p => all || !p.Gone).ToList();
        object Maybe(bool all) { var q = posts.Table; if (!all) q = q.Live(); return q.ToList(); }";
    assert_eq!(
        message(&format!("{APPLYING}{others}"), "").unwrap(),
        "5 of 6 queries read only the rows where Gone = 0"
    );
}

#[test]
fn sql_counts_wherever_it_is_and_however_it_is_spelled() {
    let methods = r#"
        const string All = "SELECT * FROM Posts p";
        object A() => Run(All + " WHERE COALESCE(p.Pinned, 0) = 0");
        object B(int least) => Run($"select Id from dbo.Posts where Score > {least} and (Pinned is null or Pinned <> 1)");
        object C() => db.Posts.Where(p => p.Pinned != true).ToList();"#;
    let modules = "
        CREATE VIEW Loose AS SELECT Id FROM Posts
            WHERE Score = 1 AND ISNULL(Pinned, 0) <> 1 OR Id < 9 AND ISNULL(Pinned, 0) <> 1
        GO
        CREATE PROCEDURE Tally @id int AS
            IF EXISTS (SELECT 1 FROM Posts WHERE Pinned = 'false' OR Pinned IS NULL)
                SELECT * FROM Posts WHERE Id = @id
            SELECT v.Id FROM Votes v JOIN Posts p ON p.Id = v.PostId
            UPDATE Posts SET Score = 0";
    assert_eq!(
        message(methods, modules).unwrap(),
        "5 of 6 queries read only the rows where (Pinned = 0 OR Pinned IS NULL)"
    );
}

#[test]
fn a_condition_that_many_queries_lack_is_not_usual() {
    let lacking =
        "int F() => db.Posts.Count(); object G() => db.Posts.Where(p => p.Gone).ToList();";
    assert_eq!(message(&format!("{APPLYING}{lacking}"), ""), None);
}

#[test]
fn a_query_whose_condition_cannot_be_seen_counts_against_it() {
    let built = |name| {
        format!(
            "object {name}(Search s) {{ var test = s.Build(); return db.Posts.Where(test).ToList(); }}"
        )
    };
    let one = format!("{APPLYING}{}", built("F"));
    let found = finding(&forum(&one, "")).unwrap().to_string();
    assert!(found.contains("5 of 6 queries") && found.contains("Service.F is not seen to"));
    assert_eq!(message(&format!("{one}{}", built("G")), ""), None);
}

#[test]
fn a_few_views_that_repeat_a_subquery_make_no_habit() {
    let count = "(SELECT COUNT(*) FROM Posts WHERE Score = 7)";
    let view =
        |name| format!("CREATE VIEW {name} AS SELECT {count} + {count} + {count} AS N\nGO\n");
    let views = ["A", "B", "C"].map(view).concat();
    assert!(message("", &views).unwrap().starts_with("9 of 9 queries"));
    assert_eq!(message("int F() => db.Posts.Count();", &views), None);
}

#[test]
fn only_its_note_puts_it_in_the_prompt_and_either_note_ends_the_finding() {
    let project = forum(APPLYING, "");
    let is_in_prompt = || {
        project.run("build --out out").succeeds();
        project
            .read("out/prompt.txt")
            .contains("only rows where Gone = 0")
    };
    assert!(!is_in_prompt());
    project.write(
        "notes.toml",
        finding(&project).unwrap()["note"].as_str().unwrap(),
    );
    assert!(is_in_prompt() && finding(&project).is_none());
    project.write("notes.toml", "tables.Posts.filter = false");
    assert!(!is_in_prompt() && finding(&project).is_none());
}
