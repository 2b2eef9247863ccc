//! The language server, for `.tk` and `.tgpu`.
//!
//! Each answer is a plain function from an analysis and a byte offset to plain data. Only `server`
//! knows the protocol, URLs and UTF-16 columns.

mod answers;
mod assembly;
mod fixes;
#[cfg(test)]
mod fixture;
mod run;
mod server;
mod source;
mod values;

pub use server::serve;
