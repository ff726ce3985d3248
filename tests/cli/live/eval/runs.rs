//! Runs that stop, and go on.

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use serde_json::json;

use super::model::{Model, Says, sql};
use super::stage::{PAID, Stage, WRONG};
use crate::live::server::Reply;
use crate::project::{Run, assert_contains};

#[test]
fn a_killed_run_goes_on_in_the_middle_of_a_conversation() {
    let (stage, (reached, hangs)) = (Stage::new(&[PAID; 3]), mpsc::channel());
    let model = Model::start(move |call| {
        if call.number == 4 {
            reached.send(()).unwrap();
            thread::sleep(Duration::from_secs(120));
        }
        match call.has("CREATE TABLE") {
            true => sql(if call.has("Q2?") && call.turn() == 0 {
                WRONG
            } else {
                PAID
            }),
            false => Says::Text("Orders".into()),
        }
    });
    let mut command = stage.command(&format!(
        "--out run --jobs 1 --arm linking {}",
        model.flags()
    ));
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    hangs.recv_timeout(Duration::from_secs(60)).unwrap();
    stage
        .eval(&model, "--arm linking")
        .fails_with("another run is writing");
    stage.project.run("eval --report run").succeeds();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(stage.attempts().len(), 2);
    stage
        .project
        .append("run/attempts.jsonl", r#"{"id": "q2", "ar"#);

    stage.project.run("eval --report run").succeeds();
    stage.assert_arm("linking", json!({"ex_at_1": 0.5, "unfinished": 2}));
    stage.eval(&model, "--arm linking").succeeds();
    stage.assert_arm(
        "linking",
        json!({"ex_at_1": 2.0 / 3.0, "ex_at_k": 1.0, "calls": 7}),
    );
    let calls = model.calls();
    assert_eq!((calls.len(), stage.attempts().len()), (8, 4));
    assert_eq!(calls[5].body, calls[4].body);
}

#[test]
fn a_run_may_grow_but_not_become_another() {
    let (stage, model) = (Stage::new(&[PAID; 2]), Model::start(|_| sql(PAID)));
    stage.eval(&model, "").succeeds();
    stage
        .eval(&model, "--temperature 1")
        .fails_with("another --temperature");
    stage.eval(&model, "--arm bare").succeeds();
    stage.project.edit("q.jsonl", "Q1?", "Another?");
    stage.eval(&model, "--arm prompt,bare").succeeds();
    assert_eq!(model.calls().len(), 6);
    stage.assert_arm("prompt", json!({"questions": 2, "calls": 2}));

    stage.project.edit("src/Shop.cs", "Settled", "Paid");
    stage.project.run("build").succeeds();
    stage
        .eval(&model, "")
        .fails_with("another prompt in the arm `prompt`");
}

#[test]
fn the_files_of_others_are_not_replaced() {
    let (stage, model) = (Stage::new(&[PAID]), Model::start(|_| sql(PAID)));
    stage.project.write("run/report.html", "mine");
    stage.eval(&model, "").fails_with("no run's folder");
    assert_eq!(stage.project.read("run/report.html"), "mine");
}

#[test]
fn a_database_that_goes_away_loses_no_attempt() {
    let is_gone = Arc::new(AtomicBool::new(false));
    let (seen, set) = (Arc::clone(&is_gone), Arc::clone(&is_gone));
    let stage = Stage::with(&[PAID; 3], move |_| {
        seen.load(Ordering::SeqCst).then_some(Reply::HangUp)
    });
    let model = Model::start(move |call| {
        set.store(call.number == 1, Ordering::SeqCst);
        sql(PAID)
    });
    stage
        .eval(&model, "")
        .fails_with("the database does not answer");
    stage.assert_arm(
        "prompt",
        json!({"ex_at_1": 1.0, "errors": 1, "unfinished": 1}),
    );
    is_gone.store(false, Ordering::SeqCst);
    stage.eval(&model, "").succeeds();
    stage.assert_arm("prompt", json!({"scored": 3, "errors": 0, "calls": 4}));
}

#[test]
fn a_database_that_goes_away_under_a_tool_stops_the_calls() {
    let is_gone = Arc::new(AtomicBool::new(false));
    let seen = Arc::clone(&is_gone);
    let stage = Stage::with(&[PAID; 3], move |_| {
        seen.load(Ordering::SeqCst).then_some(Reply::HangUp)
    });
    let model = Model::start(move |_| {
        is_gone.store(true, Ordering::SeqCst);
        Says::Tool("db_query", r#"{"sql": "SELECT Id FROM Orders"}"#)
    });
    stage
        .eval(&model, "--arm tools")
        .fails_with("the database does not answer");
    assert_eq!(model.calls().len(), 1);
}

#[test]
fn the_cost_is_foreseen_and_limited() {
    let (stage, model) = (Stage::new(&[PAID; 5]), Model::start(|_| sql(PAID)));
    stage
        .eval(&model, "--max-cost 1")
        .fails_with("--price-input");
    let total = || {
        let table = stage.eval(&model, "--dry-run").succeeds().stdout;
        Vec::from_iter(table.lines().last().unwrap().split_whitespace()).join(" ")
    };
    assert_contains(&total(), "total 5 5 15 ");
    assert!(model.calls().is_empty() && !stage.project.path("run").exists());
    assert!(stage.server.log.lock().unwrap().logins.is_empty());

    // A call costs 0.012.
    let limited = |most| {
        stage.eval(
            &model,
            &format!("--price-input 10 --price-output 40 --max-cost {most}"),
        )
    };
    limited(0.03).fails_with("has cost 0.0360, and --max-cost is 0.03");
    limited(0.03).fails_with("--max-cost");
    stage.assert_arm("prompt", json!({"calls": 3, "errors": 0, "unfinished": 2}));
    assert_contains(&total(), "total 2 2 6 ");
    limited(0.06).succeeds();
    stage.assert_arm("prompt", json!({"calls": 5, "cost": 0.06}));
}

#[test]
fn a_huge_file_of_attempts_is_an_error() {
    let (stage, model) = (Stage::new(&[PAID]), Model::start(|_| sql(PAID)));
    stage.eval(&model, "").succeeds();
    stage.project.grow("run/attempts.jsonl", 1001);
    let mut resume = stage.command(&format!("--out run {}", model.flags()));
    for run in [Run::of(&mut resume), stage.project.run("eval --report run")] {
        run.fails_with("attempts.jsonl: it is over the limit of 1000 MB");
    }
}
