//! `eval` and `select --model`, against scripted models and the stand-in server.

mod arms;
mod calls;
pub mod model;
mod runs;
mod scores;
pub mod stage;
