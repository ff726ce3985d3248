//! Tests that run the real binary, in one crate so that they link once.

mod action;
mod audit;
mod build;
mod cases;
mod check;
mod completions;
mod config;
mod descriptions;
mod ef_snapshot;
mod every_command;
mod explain;
mod export;
mod init;
mod install;
mod limits;
mod live;
mod notes;
mod profile_facts;
mod project;
mod prompt;
mod saved_files;
mod select;
mod serve;
mod twins;
mod unbound_enums;
mod version_1;
