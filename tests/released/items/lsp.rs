//! The public items of `tgc_lsp`.

use std::io;

use tgc_lsp::*;

#[rustfmt::skip]
fn items() {
    let _: io::Result<bool> = serve();
}
