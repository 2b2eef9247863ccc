//! A bare program's launch: its directives, with the request laid over them.

use std::ops::Range;

use tgc_assembler::{BareLaunch, Element, Program, Region};
use tgc_diagnostics::Code;
use tgc_simulator::{Entry, Settings};

use crate::{Data, Failure, Findings, LaunchRequest, Refusal};

/// The flags that only a bare program takes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BareRequest {
    pub memory_words: Option<u32>,
    pub shared_words: Option<u32>,
    pub registers: Option<u32>,
    /// Runs of initial global words, each with its address. They go over the file's own.
    pub data: Vec<(u32, Vec<i32>)>,
    /// `R` registers that start with a value, in every thread.
    pub register_values: Vec<(u32, i32)>,
    /// Whether to report the final memory and registers.
    pub dump: bool,
}

impl BareRequest {
    pub(super) fn first_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--memory", self.memory_words.is_some()),
            ("--shared", self.shared_words.is_some()),
            ("--registers", self.registers.is_some()),
            ("--data", !self.data.is_empty()),
            ("--reg", !self.register_values.is_empty()),
            ("--dump", self.dump),
        ];
        flags
            .into_iter()
            .find_map(|(flag, given)| given.then_some(flag))
    }
}

/// Leaves the launch that will run in `program.bare`.
pub(super) fn entry(
    program: &mut Program,
    request: &LaunchRequest,
    settings: &Settings,
) -> Result<Entry, Failure> {
    if request.kernel.is_some() {
        return Err(Refusal::new("a bare program is one kernel with no name")
            .help("leave out `--kernel`")
            .into());
    }
    let mut launch = program.bare.clone();
    set_sizes(&mut launch, request)?;
    fill_named_arrays(&mut launch, request, settings.max_memory)?;
    launch.data.extend(request.bare.data.iter().cloned());
    if launch != program.bare {
        program.bare = launch.clone();
        validate(program)?;
    }
    let registers = request.bare.register_values.clone();
    check_registers(&registers, launch.registers)?;
    Ok(Entry::Bare {
        launch,
        registers,
        dump: request.bare.dump,
    })
}

fn set_sizes(launch: &mut BareLaunch, request: &LaunchRequest) -> Result<(), Refusal> {
    let one_axis = |flag, size: Option<[u32; 3]>| match size {
        None => Ok(None),
        Some([x, 1, 1]) => Ok(Some(x)),
        Some(_) => Err(Refusal::new(format!(
            "a bare program has one axis, so `{flag}` takes one number"
        ))),
    };
    launch.blocks = one_axis("--blocks", request.blocks)?.unwrap_or(launch.blocks);
    launch.threads = one_axis("--threads", request.threads)?.unwrap_or(launch.threads);
    launch.memory_words = request.bare.memory_words.unwrap_or(launch.memory_words);
    launch.shared_words = request.bare.shared_words.unwrap_or(launch.shared_words);
    launch.registers = request.bare.registers.or(launch.registers);
    Ok(())
}

/// `--arg` and `--save` reach the arrays that `.array` names.
fn fill_named_arrays(
    launch: &mut BareLaunch,
    request: &LaunchRequest,
    mut memory: u64,
) -> Result<(), Refusal> {
    let regions = &launch.regions;
    let names: Vec<&str> = regions.iter().map(|region| region.name.as_str()).collect();
    let arrays: Vec<_> = regions
        .iter()
        .map(|region| (region.name.as_str(), region.shape.len()))
        .collect();
    let checked = request
        .check_argument_names(&names, "array")
        .and(request.check_saves(&arrays));
    checked.map_err(|refusal| match names.as_slice() {
        [] => refusal.help("name a part of memory with `.array NAME ADDRESS SIZE`"),
        _ => refusal.note(format!("the program's arrays are `{}`", names.join("`, `"))),
    })?;
    for region in regions {
        if let Some(data) = request.argument(&region.name) {
            launch
                .data
                .push((region.address, words_for(region, data, &mut memory)?));
        }
    }
    Ok(())
}

fn words_for(region: &Region, data: &Data, memory: &mut u64) -> Result<Vec<i32>, Refusal> {
    let shape = data.shape_for(Some(region.shape.len() as u8));
    if !shape
        .iter()
        .copied()
        .eq(region.shape.iter().copied().map(u64::from))
    {
        return Err(data.other_shape(&region.name, &region.shape));
    }
    let array = data.to_array(Element::Int32, &shape, memory)?;
    Ok(array
        .numbers()
        .map(|number| number.as_i64() as i32)
        .collect())
}

/// The file was valid as it stood, so the flags are to blame; but a bad launch is the same fault
/// here as in any other program.
fn validate(program: &Program) -> Result<(), Failure> {
    tgc_assembler::validate(program).map_err(|problems| match problems.first() {
        Some(first) if first.code != Code::BadLaunch => Refusal::new(format!(
            "the flags do not suit this program: {}",
            first.message
        ))
        .into(),
        _ => Failure::Rejected(Findings::new(program.sources.clone(), problems)),
    })
}

fn check_registers(values: &[(u32, i32)], declared: Option<u32>) -> Result<(), Refusal> {
    let available = declared.unwrap_or(tgc_assembler::limits::REGISTERS);
    match values.iter().find(|&&(register, _)| register >= available) {
        Some((register, _)) => Err(Refusal::new(format!(
            "`--reg` names R{register}, but a thread has only {available} registers"
        ))),
        None => Ok(()),
    }
}

/// The runs of addresses at which `memory` differs from what `launch` started it with.
pub(super) fn changed_words(launch: &BareLaunch, memory: &[i32]) -> Vec<Range<usize>> {
    let mut initial = vec![0; memory.len()];
    for (address, words) in &launch.data {
        let from_address = initial.get_mut(*address as usize..).unwrap_or_default();
        from_address
            .iter_mut()
            .zip(words)
            .for_each(|(cell, &word)| *cell = word);
    }
    let mut runs: Vec<Range<usize>> = Vec::new();
    for address in (0..memory.len()).filter(|&address| memory[address] != initial[address]) {
        match runs.last_mut() {
            Some(run) if run.end == address => run.end += 1,
            _ => runs.push(address..address + 1),
        }
    }
    runs
}
