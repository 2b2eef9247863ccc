//! Feeds damaged files to each reader, and runs whatever it accepts. Nothing may panic.
//!
//! `cargo test --test fuzz` tries a fixed few. `TGC_FUZZ_SECONDS=600` goes on for that long, and
//! `TGC_FUZZ_SEED` picks other files. A file that fails is saved, and its path is printed.

mod mutate;
mod read;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs, panic, thread};

use tgc_compiler::{NoImports, Options, Stage};
use tgc_diagnostics::SourceFile;
use tgc_driver::{Failure, Input, Job};
use tgc_mimd::{Language, Part};

const FIXED_TRIES: usize = 150;

#[test]
fn source() {
    fuzz(
        "tk",
        files("tk").into_iter().map(String::into_bytes).collect(),
    );
}

#[test]
fn assembly() {
    let compiled = compiled(|job| Some(tgc_assembler::print(&job.build().ok()?.0).into_bytes()));
    fuzz(
        "tgpu",
        files("tgpu")
            .into_iter()
            .map(String::into_bytes)
            .chain(compiled)
            .collect(),
    );
}

#[test]
fn binary() {
    fuzz(
        "tgb",
        compiled(|job| Some(tgc_assembler::encode(&job.build().ok()?.0))),
    );
}

#[test]
fn intermediate_representation() {
    fuzz(
        "tir",
        compiled(|job| Some(job.print_stage(Stage::Ir).ok()?.0.into_bytes())),
    );
}

#[test]
fn arrays() {
    let tables = ["x,y\n1,2.5\n3,nan\n", "# a\n1 2\n3 4\n", "[[1, 2], [3, 4]]"];
    fuzz("arrays", tables.map(|it| it.as_bytes().to_vec()).into());
}

#[test]
fn stack_assembly() {
    fuzz(
        "mog",
        files("mog").into_iter().map(String::into_bytes).collect(),
    );
}

fn files(extension: &str) -> Vec<String> {
    let folders = [
        "examples",
        "examples/bugs",
        "examples/mimd",
        "tests/language",
    ];
    let entries = folders.iter().flat_map(|folder| {
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap()
    });
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    paths
        .iter()
        .map(|path| fs::read_to_string(path).unwrap())
        .collect()
}

fn compiled(form: impl Fn(&Job) -> Option<Vec<u8>>) -> Vec<Vec<u8>> {
    let job = |text: &String| {
        Job::new(
            Input::Source(Arc::new(SourceFile::new("a.tk", text))),
            &NoImports,
            Options::default(),
        )
    };
    files("tk")
        .iter()
        .filter_map(|text| form(&job(text)))
        .collect()
}

fn fuzz(extension: &'static str, seeds: Vec<Vec<u8>>) {
    let number = |name| {
        env::var(name)
            .ok()
            .map(|value| value.parse::<u64>().unwrap())
    };
    let end =
        number("TGC_FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let mut random = fastrand::Rng::with_seed(number("TGC_FUZZ_SEED").unwrap_or(1));
    let work = move || {
        let (mut tries, mut accepted, mut failed) = (0, 0, Vec::new());
        while end.map_or(tries < FIXED_TRIES, |end| Instant::now() < end) && failed.len() < 20 {
            let bytes = mutate::mutate(&seeds, extension != "tgb", &mut random);
            tries += 1;
            match panic::catch_unwind(|| read(extension, &bytes)) {
                Ok(was_accepted) => accepted += usize::from(was_accepted),
                Err(_) => {
                    let path = Path::new(env!("CARGO_TARGET_TMPDIR"))
                        .join(format!("fuzz-{tries}.{extension}"));
                    fs::write(&path, &bytes).unwrap();
                    failed.push(path);
                }
            }
        }
        println!(".{extension}: {tries} files, of which {accepted} were accepted");
        assert!(failed.is_empty(), "{failed:#?}");
        assert!(0 < accepted && accepted < tries);
    };
    let thread = thread::Builder::new().stack_size(256 << 20).spawn(work);
    thread.unwrap().join().unwrap();
}

/// Says whether the file was accepted.
fn read(extension: &str, bytes: &[u8]) -> bool {
    match extension {
        "mog" => read::accepted(link(read::text("a.mog", bytes))),
        _ => read::read(extension, bytes),
    }
}

fn link(file: Arc<SourceFile>) -> Result<(), Failure> {
    let parts = [Part::new(file, Language::Assembly, &NoImports, Some(2))];
    let application = tgc_mimd::link(&parts, &tgc_mimd::Options::default())?;
    assert!(!application.listing().is_empty());
    let interpreter = SourceFile::new("interpreter.tk", &application.interpreter()?);
    let analysis = tgc_compiler::kernels(Arc::new(interpreter), &NoImports);
    assert!(!analysis.kernels.is_empty());
    Ok(())
}
