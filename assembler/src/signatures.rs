//! The entry points of the text and binary forms, without their bodies.

use crate::Program;
use std::sync::Arc;
use tgc_diagnostics::{Diagnostic, SourceFile, Sources};

#[derive(Debug)]
pub struct Rejected {
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}
#[derive(Debug, thiserror::Error)]
#[error("not a program")]
pub struct DecodeError;
pub fn parse(_: Arc<SourceFile>) -> Result<Program, Rejected> {
    unimplemented!()
}
pub fn print(_: &Program) -> String {
    unimplemented!()
}
pub fn print_listing(_: &Program) -> String {
    unimplemented!()
}
pub fn print_instruction(_: &Program, _: u32) -> String {
    unimplemented!()
}
pub fn encode(_: &Program) -> Vec<u8> {
    unimplemented!()
}
pub fn decode(_: &[u8]) -> Result<Program, DecodeError> {
    unimplemented!()
}
pub fn validate(_: &Program) -> Result<(), Vec<Diagnostic>> {
    Ok(())
}
