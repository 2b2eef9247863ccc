//! The public traits, implemented with just the methods that the release asks for.

use std::path::Path;

use tgc_diagnostics::SourceFile;
use tgc_driver::{Failure, Prepared};
use tgc_simulator::Settings;

use super::any;

struct Student;

impl tgc_compiler::Imports for Student {
    fn read(&self, _module: &str) -> Result<SourceFile, String> {
        any()
    }
}

impl tgc_debugger::dap::Files for Student {
    fn load(&self, _program: &Path, _flags: &[&str]) -> Result<(Prepared, Settings), Failure> {
        any()
    }

    fn is_same(&self, _one: &Path, _other: &Path) -> bool {
        any()
    }
}
