//! Makes names unique, by numbering the repeats.

use rustc_hash::FxHashMap;

pub(crate) struct UniqueNames {
    separator: char,
    /// For each name that is taken, the last number tried after it.
    taken: FxHashMap<String, u32>,
}

impl UniqueNames {
    /// With a dot as the separator, the names run `tile`, `tile.2`, `tile.3`.
    pub fn new(separator: char) -> Self {
        Self {
            separator,
            taken: FxHashMap::default(),
        }
    }

    pub fn take(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(wanted.to_owned()).or_default();
            *number += 1;
            name = format!("{wanted}{}{number}", self.separator);
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}
