//! What is being graded: the tests, and for each module that they import, whose file is it?
//!
//! A module beside the tests is the teacher's helper, and any other is the student's. But if all
//! that a test file imports is beside it, one of those is a starter or a solution, and stands for
//! the student's. Where that could be any of several, we refuse to guess.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use tgc_compiler::{ImportedModule, Imports, Options, imported_modules};
use tgc_diagnostics::{SourceFile, visible};
use tgc_driver::{Failure, Input, Refusal, Terms, on_big_stack};

use super::super::{Test, nothing_to_run, search};
use crate::files::Inputs;

pub struct Assignment {
    pub files: Vec<TestFile>,
}

pub struct TestFile {
    pub source: Arc<SourceFile>,
    pub tests: Vec<Terms>,
    /// The teacher's modules that it needs.
    pub helpers: BTreeMap<String, SourceFile>,
    /// The libraries that it names, which no student's file may stand in for.
    pub libraries: BTreeSet<String>,
    /// The modules that it takes from a submission.
    wanted: BTreeSet<String>,
}

impl Assignment {
    pub fn read(test: &Test, submissions: &Path) -> Result<Self, Failure> {
        let (mut files, mut deselected) = (Vec::new(), 0);
        let candidates = search::candidates(&test.paths, Some(submissions))?;
        let shared = shared_folder(&candidates);
        for candidate in &candidates {
            let inputs = Inputs::new(&candidate.path);
            let job = match inputs.job(None, Options::default()) {
                Ok(job)
                    if candidate.is_meant_for_tests
                        || job.tests().is_ok_and(|it| !it.is_empty()) =>
                {
                    job
                }
                Err(failure) if candidate.is_meant_for_tests => return Err(failure),
                _ => continue,
            };
            let mut tests = job.terms()?;
            let all = tests.len();
            tests.retain(|it| test.selects(&format!("{}::{}", job.input.name(), it.name)));
            deselected += all - tests.len();
            if let (Input::Source(source), false) = (&job.input, tests.is_empty()) {
                let name = candidate
                    .path
                    .strip_prefix(shared)
                    .unwrap_or(&candidate.path);
                let source = SourceFile::new(name.to_string_lossy(), source.text());
                files.push(TestFile::new(Arc::new(source), tests, &candidate.path)?);
            }
        }
        if files.is_empty() {
            return Err(nothing_to_run(deselected).into());
        }
        let assignment = Self { files };
        if let Some(module) = assignment
            .wanted()
            .intersection(&assignment.helpers())
            .next()
        {
            let message =
                format!("`{module}` is the student's in one test file, and your helper in another");
            return Err(Refusal::new(message).help(MOVE_STARTERS).into());
        }
        Ok(assignment)
    }

    pub fn tests(&self) -> impl Iterator<Item = (&TestFile, &Terms)> {
        (self.files.iter()).flat_map(|file| file.tests.iter().map(move |terms| (file, terms)))
    }

    /// Whose each module is, for the teacher to check.
    pub fn sides(&self) -> String {
        let sides = [
            ("from each student", self.wanted()),
            ("from beside the tests", self.helpers()),
        ];
        let mut text = String::new();
        for (side, modules) in sides.into_iter().filter(|it| !it.1.is_empty()) {
            text += &format!("{side}: {}\n", visible(&Vec::from_iter(modules).join(", ")));
        }
        text
    }

    fn wanted(&self) -> BTreeSet<&str> {
        self.files
            .iter()
            .flat_map(|it| &it.wanted)
            .map(String::as_str)
            .collect()
    }

    fn helpers(&self) -> BTreeSet<&str> {
        self.files
            .iter()
            .flat_map(|it| it.helpers.keys())
            .map(String::as_str)
            .collect()
    }
}

/// The folder that holds them all. It is left out of the tests' names, as it is no part of a grade.
fn shared_folder(candidates: &[search::Candidate]) -> &Path {
    let mut folders = candidates
        .iter()
        .take(1)
        .flat_map(|it| it.path.ancestors().skip(1));
    let holds_all = |folder: &&Path| candidates.iter().all(|it| it.path.starts_with(folder));
    folders.find(holds_all).unwrap_or(Path::new(""))
}

const MOVE_STARTERS: &str = "keep starters and solutions in another folder than the tests";

/// Refuses a solution that would pass for a helper, and a private helper that a student could reach.
fn check_helpers(
    source: &SourceFile,
    helpers: &BTreeMap<String, SourceFile>,
    wanted: &BTreeSet<String>,
) -> Result<(), Refusal> {
    let asks = |file: &SourceFile| imports_of(file).iter().any(|it| wanted.contains(&it.name));
    if !asks(source)
        && !helpers
            .iter()
            .any(|(name, it)| is_private(name) && asks(it))
    {
        return Err(asks_for_nothing(source)
            .note("a helper that imports the student's code needs a name that starts with `_`")
            .help(MOVE_STARTERS));
    }
    for (name, helper) in helpers.iter().filter(|it| !is_private(it.0)) {
        if let Some(private) = private_import(helper, helpers) {
            let message = format!("a student could reach `{private}` through `{name}`");
            return Err(Refusal::new(message).help(format!("rename `{name}` to `_{name}`")));
        }
    }
    Ok(())
}

impl TestFile {
    fn new(source: Arc<SourceFile>, tests: Vec<Terms>, path: &Path) -> Result<Self, Refusal> {
        let (mut helpers, mut libraries, mut wanted) =
            (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
        let mut wildcards = BTreeSet::new();
        let mut pending = imports_of(&source);
        while let Some(ImportedModule {
            name,
            is_wildcard,
            is_library,
        }) = pending.pop()
        {
            wildcards.extend(is_wildcard.then(|| name.clone()));
            let is_beside = |extension| path.with_file_name(format!("{name}.{extension}")).exists();
            if helpers.contains_key(&name) {
                continue;
            }
            if is_beside("tk") || is_beside("py") {
                let helper = Inputs::new(path).read(&name).map_err(Refusal::new)?;
                pending.extend(imports_of(&helper));
                helpers.insert(name, helper);
            } else if is_library {
                libraries.insert(name);
            } else {
                wanted.insert(name);
            }
        }
        if wanted.is_empty() {
            let public: Vec<String> = helpers
                .keys()
                .filter(|it| !is_private(it))
                .cloned()
                .collect();
            let refusal = asks_for_nothing(&source);
            match &public[..] {
                [] => {
                    return Err(refusal
                        .help("import the student's code, or name only the other test files"));
                }
                [starter] => _ = helpers.remove(starter),
                _ => {
                    let note = format!("these are all beside it: {}", public.join(", "));
                    return Err(refusal.note(note).help(MOVE_STARTERS));
                }
            }
            wanted.extend(public);
        }
        check_helpers(&source, &helpers, &wanted)?;
        if let Some(module) = wildcards.intersection(&wanted).next() {
            let message = format!(
                "`from {module} import *` would let a student replace `array_equal`, or any other built-in"
            );
            return Err(Refusal::new(message)
                .at(source.name())
                .help("import each name that the tests need"));
        }
        Ok(Self {
            source,
            tests,
            helpers,
            libraries,
            wanted,
        })
    }
}

/// Whether a helper of this name is for the tests alone, as one that works out the answers must be.
fn is_private(module: &str) -> bool {
    module.starts_with('_') || module.starts_with("test_")
}

/// The first such helper that a file imports.
pub fn private_import(file: &SourceFile, helpers: &BTreeMap<String, SourceFile>) -> Option<String> {
    let mut imports = imports_of(file).into_iter().map(|it| it.name);
    imports.find(|it| is_private(it) && helpers.contains_key(it))
}

fn asks_for_nothing(tests: &SourceFile) -> Refusal {
    Refusal::new(format!(
        "{} imports nothing from a submission",
        tests.name()
    ))
}

fn imports_of(file: &SourceFile) -> Vec<ImportedModule> {
    on_big_stack(|| imported_modules(file.text()))
}
