//! How do a worker and the module talk? The worker fills the buffer that `reserve` gives it and calls
//! `ask`, and the module hands text back through its imports. `../../src/module.ts` is the other side.

#![allow(
    unsafe_code,
    reason = "exports and imports are declared as unsafe, though no pointer is followed here"
)]

use std::cell::RefCell;

use crate::Engine;

#[link(wasm_import_module = "worker")]
unsafe extern "C" {
    safe fn print(text: *const u8, length: usize);
    safe fn reply(text: *const u8, length: usize);
    /// Comes just before a trap.
    safe fn panic(text: *const u8, length: usize);
}

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = RefCell::default();
    static ENGINE: RefCell<Engine> = RefCell::default();
}

#[unsafe(no_mangle)]
extern "C" fn reserve(length: usize) -> *mut u8 {
    REQUEST.set(vec![0; length]);
    REQUEST.with_borrow_mut(|request| request.as_mut_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn ask() {
    std::panic::set_hook(Box::new(|info| send(panic, &info.to_string())));
    let answer = ENGINE.with_borrow_mut(|it| it.reply(&REQUEST.take(), |text| send(print, text)));
    send(reply, &answer.to_string());
}

fn send(import: extern "C" fn(*const u8, usize), text: &str) {
    import(text.as_ptr(), text.len());
}
