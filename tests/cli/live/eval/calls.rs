//! Calls that fail, and replies that must not be scored.

use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};

use serde_json::json;

use super::model::{Model, Says, openai, sql};
use super::stage::{KEY, PAID, Stage};
use crate::project::Run;

#[test]
fn a_busy_server_is_given_the_time_that_it_asks_for() {
    let model = Model::start(|call| match call.number {
        0 => Says::Raw(429, "retry-after: 2\r\n", json!({})),
        _ => sql(PAID),
    });
    let (stage, started) = (Stage::new(&[PAID]), Instant::now());
    stage.eval(&model, "").succeeds();
    assert!(started.elapsed() >= Duration::from_secs(2));
    stage.assert_arm("prompt", json!({"ex_at_1": 1.0, "calls": 1, "errors": 0}));
}

#[test]
fn a_failed_or_cut_reply_is_no_wrong_answer_and_is_asked_again() {
    let stage = Stage::new(&[PAID; 3]);
    let model = Model::start(|call| match call.number {
        0..3 => Says::Raw(
            500,
            "retry-after-ms: 1\r\n",
            json!({"error": {"message": KEY}}),
        ),
        3 => {
            let mut reply = openai(Says::Text("SELECT COU".into()));
            reply["choices"][0]["finish_reason"] = "length".into();
            Says::Raw(200, "", reply)
        }
        _ => sql(PAID),
    });
    (stage.eval(&model, "--retries 2 --min-accuracy 50")).fails_with("`prompt` lacks 2");
    stage.assert_arm(
        "prompt",
        json!({"ex_at_1": 1.0, "scored": 1, "errors": 2, "cut_short": 1}),
    );
    stage.eval(&model, "--min-accuracy 50").succeeds();
    stage.assert_arm("prompt", json!({"ex_at_1": 1.0, "scored": 3, "errors": 0}));
    assert_eq!(model.calls().len(), 7);
}

#[test]
fn what_no_retry_would_mend_stops_the_run() {
    let mut other = openai(sql(PAID));
    other["model"] = "m-mini".into();
    for (status, body, message) in [
        (
            401,
            json!({"error": {"message": format!("bad key {KEY}")}}),
            "check OPENAI_API_KEY",
        ),
        (
            429,
            json!({"error": {"type": "insufficient_quota", "message": "Pay up"}}),
            "Pay up",
        ),
        (307, json!({}), "check --base-url"),
        (200, other, "the model `m-mini`, where `m` was asked for"),
    ] {
        let model = Model::start(move |_| Says::Raw(status, "location: /moved\r\n", body.clone()));
        Stage::new(&[PAID; 2]).eval(&model, "").fails_with(message);
        assert_eq!(model.calls().len(), 1);
    }
    let closed = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let flags = format!("--out run --model m --base-url http://{closed} --retries 0");
    Run::of(&mut Stage::new(&[PAID]).command(&flags)).fails_with("cannot reach the model");
}

#[test]
fn tokens_that_a_server_does_not_count_are_unknown() {
    let reply = json!({"choices": [{"message": {"content": PAID}}]});
    let model = Model::start(move |_| Says::Raw(200, "", reply.clone()));
    let (stage, prices) = (Stage::new(&[PAID; 2]), "--price-input 1 --price-output 1");
    (stage.eval(&model, &format!("{prices} --max-cost 5"))).fails_with("does not count tokens");
    stage.eval(&model, prices).succeeds();
    stage.assert_arm(
        "prompt",
        json!({"ex_at_1": 1.0, "input_tokens": null, "cost": null}),
    );
}

#[test]
fn jobs_bound_the_calls_in_flight() {
    let (flying, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let (seen, three) = (Arc::clone(&most), Barrier::new(3));
    let model = Model::start(move |_| {
        seen.fetch_max(flying.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        three.wait();
        flying.fetch_sub(1, Ordering::SeqCst);
        sql(PAID)
    });
    let stage = Stage::new(&[PAID; 9]);
    Run::of(&mut stage.command(&format!("--out run --jobs 3 {}", model.flags()))).succeeds();
    assert_eq!(
        (most.load(Ordering::SeqCst), stage.attempts().len()),
        (3, 9)
    );
}

#[test]
fn a_huge_response_is_an_error_and_is_not_asked_for_again() {
    let model = Model::start(|call| match call.number {
        0 => Says::Text("x".repeat(11 << 20)),
        _ => sql(PAID),
    });
    let stage = Stage::new(&[PAID; 2]);
    stage.eval(&model, "");
    stage.assert_arm("prompt", json!({"scored": 1, "errors": 1}));
    assert_eq!(model.calls().len(), 2);
    let attempts = stage.project.read("run/attempts.jsonl");
    assert!(attempts.contains("the limit of 10 MB"), "{attempts}");
}
