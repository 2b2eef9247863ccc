//! Programs for tests. `$0` marks the cursor, and a line `#- name` starts the file `name.tk`.

use std::sync::Arc;

use tgc_compiler::Imports;
use tgc_diagnostics::SourceFile;

use crate::source::Source;

pub(crate) struct Fixture {
    /// The text before the first `#- name`, without its `$0`.
    pub file: Arc<SourceFile>,
    /// 0 if nothing is marked.
    pub cursor: u32,
    modules: Vec<(String, String)>,
}

impl Fixture {
    pub fn new(text: &str) -> Self {
        Self::named("main.tk", text)
    }

    pub fn named(name: &str, text: &str) -> Self {
        let mut parts = text.split("#- ");
        let main = parts.next().unwrap_or_default();
        let modules = parts.filter_map(|part| part.split_once('\n'));
        Self {
            file: Arc::new(SourceFile::new(name, &main.replace("$0", ""))),
            cursor: main.find("$0").unwrap_or(0) as u32,
            modules: modules
                .map(|(name, text)| (name.into(), text.into()))
                .collect(),
        }
    }

    pub fn source(&self) -> Source {
        Source::analyse(self.file.clone(), self)
    }
}

impl Imports for Fixture {
    fn read(&self, module: &str) -> Result<SourceFile, String> {
        let found = self.modules.iter().find(|(name, _)| name == module);
        let (name, text) = found.ok_or("there is no such file")?;
        Ok(SourceFile::new(format!("{name}.tk"), text))
    }
}
