//! Feeds one reader from libFuzzer. `TGC_FUZZ_READER` names it by its files' extension.

#![no_main]

#[path = "../../tests/fuzz/read.rs"]
mod read;

use std::sync::LazyLock;

static READER: LazyLock<String> =
    LazyLock::new(|| std::env::var("TGC_FUZZ_READER").expect("TGC_FUZZ_READER names a reader"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    read::read(&READER, bytes);
});
