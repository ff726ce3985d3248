//! Tests that run the real binary, in one crate so that they link once.

mod build;
mod cases;
mod config;
mod export;
mod live;
mod project;
mod prompt;
mod select;
mod serve;
