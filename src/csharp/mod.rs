//! C# source as an index: declarations, names, constants, expression types and callees.
//!
//! `Index::new` reads only declarations. A body is parsed and lowered to typed expressions when
//! something asks for it. Nothing outside this module sees a syntax node.

mod assemble;
mod attributes;
mod backing_fields;
mod candidates;
mod captions;
mod code_lists;
mod constant;
mod conversions;
mod declarations;
mod directives;
mod docs;
pub mod eval;
mod folding;
mod hierarchy;
mod index;
mod ir;
pub mod json;
mod lexer;
pub mod library;
mod lower;
mod mentions;
mod names;
mod nullability;
mod outline;
mod outline_extensions;
mod outline_members;
mod overloads;
mod packages;
mod razor;
mod skeleton;
mod syntax;
#[cfg(test)]
mod tests;
mod types;
mod walk;

use std::panic::resume_unwind;
use std::sync::LazyLock;
use std::{iter, thread};

pub use candidates::Candidates;
pub use captions::{Caption, Text};
pub use code_lists::*;
pub use constant::Constant;
pub use declarations::*;
pub use index::Index;
pub use ir::*;
#[cfg(test)]
pub use lexer::{Lexer, Token};
pub use names::LIBRARY_STRUCTS;
use rayon::{ThreadPool, ThreadPoolBuilder};
pub use types::*;
pub use walk::{CallSite, walk};

/// Room for recursion over the deepest body that we lower. Pages that go unused cost nothing.
const STACK_BYTES: usize = 64 << 20;
/// Stacks do take address space, which may be limited.
const MAX_THREADS: usize = 16;

/// With as many large stacks as the system grants.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let wanted = rayon::current_num_threads().min(MAX_THREADS);
    let mut counts = iter::successors(Some(wanted), |&count| (count > 1).then_some(count / 2));
    counts.find_map(|count| {
        let builder = ThreadPoolBuilder::new().num_threads(count);
        builder.stack_size(STACK_BYTES).build().ok()
    })
});

/// Runs work that recurses over bodies, and any parallel work inside it, on large stacks.
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match &*POOL {
        // A worker of another pool would take on more work while it waits, and pile that up on
        // its own small stack. One that waits for a plain thread does not.
        Some(pool)
            if rayon::current_thread_index().is_some() && pool.current_thread_index().is_none() =>
        {
            let result = thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
            result.unwrap_or_else(|panic| resume_unwind(panic))
        }
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// For the end of a step that has freed much. Otherwise the allocator keeps it for the thread that
/// used it, even if that thread has no more work.
pub fn give_back_memory() {
    POOL.iter()
        .for_each(|pool| pool.spawn_broadcast(|_| mimalloc::collect(true)));
    mimalloc::collect(true);
}
