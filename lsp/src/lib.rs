//! The language server: how do the answers of `tgc_ide` reach an editor?
//!
//! Through tower-lsp, on one async thread that only moves messages and applies edits. Analyses,
//! runs and answers are worked out on other threads. Only this crate knows the protocol, URLs and
//! UTF-16 columns.
//!
//! 1. `intake.rs` reads the messages, and `protocol.rs` hands each to its feature.
//! 2. `workspace.rs` keeps the open documents. Each edit makes a new [`revision::Revision`].
//! 3. `checking.rs` analyses and runs the newest revision, and publishes what is found.
//! 4. `features/` answers a request from the revision that was the newest when it arrived.

mod capabilities;
mod captures;
mod checking;
mod diagnostics;
mod features;
mod importers;
mod intake;
mod neighbours;
mod protocol;
mod revision;
mod text;
mod workspace;

use std::io;
use std::pin::pin;
use std::time::Duration;

use tower_lsp::{LspService, Server};

use protocol::Backend;

/// The compiler recurses over the program. Only the pages in use take memory.
const STACK_SIZE: usize = 64 << 20;
/// So many that requests which wait for a run do not hold up the edits behind them.
const REQUESTS_AT_ONCE: usize = 1024;
const PIPE_SIZE: usize = 64 << 10;
/// After `exit`, answers that are under way get this long to be written.
const LAST_ANSWERS: Duration = Duration::from_secs(2);

/// Serves an editor on standard input and output, until it sends `exit` or closes the input.
/// Tells whether it asked for a `shutdown` first, as it should.
pub fn serve() -> io::Result<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(STACK_SIZE)
        .build()?;
    let was_shut_down = runtime.block_on(async {
        let (service, socket) = LspService::build(Backend::new)
            .custom_method("tgc/assembly", Backend::assembly)
            .custom_method("tgc/launches", Backend::launches)
            .custom_method("tgc/focus", Backend::focus)
            .custom_method(intake::UNREADABLE, Backend::unreadable)
            .finish();
        let (to_server, from_intake) = tokio::io::duplex(PIPE_SIZE);
        let server = Server::new(from_intake, tokio::io::stdout(), socket)
            .concurrency_level(REQUESTS_AT_ONCE)
            .serve(service);
        let mut server = pin!(server);
        let mut intake = pin!(intake::forward(tokio::io::stdin(), to_server));
        let was_shut_down = tokio::select! {
            was_shut_down = &mut intake => was_shut_down,
            () = &mut server => return false,
        };
        _ = tokio::time::timeout(LAST_ANSWERS, server).await;
        was_shut_down
    });
    // Nobody is left to want the end of a run.
    runtime.shutdown_background();
    Ok(was_shut_down)
}
