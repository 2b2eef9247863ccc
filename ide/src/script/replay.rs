//! The captured launches that concern one file, ready to be made again on any text of it.

use std::sync::Arc;

use tgc_assembler::FunctionId;
use tgc_compiler::excerpt::{FunctionExcerpt, KernelExcerpt};
use tgc_compiler::{Imports, revise_file};
use tgc_diagnostics::SourceFile;
use tgc_driver::{Capture, Input};

/// Each edit copies the launches, so a kernel's later ones are kept only up to so many words in all.
const MOST_WORDS: usize = 1 << 20;

pub(crate) struct Replay(Capture);

impl Replay {
    /// Takes each kernel whose first function in this file `is_wanted`. The capture knows the file,
    /// and those that it can import, by their names.
    pub fn new(
        capture: &Capture,
        file: &SourceFile,
        imports: &dyn Imports,
        is_wanted: impl Fn(&FunctionExcerpt) -> bool,
    ) -> Option<Self> {
        let (mut chosen, mut numbers) = (Capture::default(), Vec::new());
        for kernel in &capture.kernels {
            let kernel = brought_up_to_date(kernel, file, imports).filter(|kernel| {
                kernel
                    .functions
                    .iter()
                    .find(|it| it.file == 0)
                    .is_some_and(&is_wanted)
            });
            numbers.push(
                kernel
                    .is_some()
                    .then_some(FunctionId(chosen.kernels.len() as u32)),
            );
            chosen.kernels.extend(kernel);
        }
        let (mut words, mut is_launched) = (0, vec![false; chosen.kernels.len()]);
        for launch in &capture.launches {
            let Some(kernel) = numbers[launch.kernel.0 as usize] else {
                continue;
            };
            words += launch.memory.iter().map(|it| it.words.len()).sum::<usize>();
            if !std::mem::replace(&mut is_launched[kernel.0 as usize], true) || words <= MOST_WORDS
            {
                let mut launch = launch.clone();
                launch.kernel = kernel;
                chosen.launches.push(launch);
            }
        }
        (!chosen.launches.is_empty()).then_some(Self(chosen))
    }

    /// Those of the file.
    pub fn functions(&self) -> impl Iterator<Item = &FunctionExcerpt> {
        let all = self.0.kernels.iter().flat_map(|it| &it.functions);
        all.filter(|it| it.file == 0)
    }

    /// There are none if a function is gone from this text.
    pub fn kernels(&self, file: &SourceFile) -> Vec<KernelExcerpt> {
        let revised = self.0.kernels.iter().cloned().map(|mut kernel| {
            if kernel.files[0].text != file.text() {
                revise_file(&mut kernel, 0, file.text()).ok()?;
            }
            Some(kernel)
        });
        revised.collect::<Option<_>>().unwrap_or_default()
    }

    pub fn input(&self, file: &SourceFile) -> Input {
        let capture = Capture {
            kernels: self.kernels(file),
            launches: self.0.launches.clone(),
        };
        Input::Capture {
            name: file.name().to_owned(),
            capture: Arc::new(capture),
        }
    }
}

/// With the document as its first file, which is where the editor's features look.
fn brought_up_to_date(
    kernel: &KernelExcerpt,
    document: &SourceFile,
    imports: &dyn Imports,
) -> Option<KernelExcerpt> {
    let own = kernel
        .files
        .iter()
        .position(|it| it.name == document.name())?;
    let mut kernel = kernel.clone();
    kernel.files.swap(0, own);
    for function in &mut kernel.functions {
        function.file = match function.file {
            0 => own,
            file if file == own => 0,
            file => file,
        };
    }
    revise_file(&mut kernel, 0, document.text()).ok()?;
    for index in 1..kernel.files.len() {
        let module = kernel.files[index].name.strip_suffix(".py");
        let module = module.filter(|it| !it.contains(std::path::is_separator));
        if let Some(now) = module.and_then(|it| imports.read(it).ok()) {
            revise_file(&mut kernel, index, now.text()).ok()?;
        }
    }
    Some(kernel)
}
