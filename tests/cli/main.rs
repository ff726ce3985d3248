//! Tests that run the real binary, in one crate so that they link once.

mod cases;
mod live;
mod project;
