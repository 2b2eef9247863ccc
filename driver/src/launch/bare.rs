//! A bare program's launch: its directives, with the request laid over them.

use std::ops::Range;

use tgc_assembler::{BareLaunch, Dtype, Layout, Region, limits};
use tgc_diagnostics::count;
use tgc_simulator::{Entry, Settings};

use crate::{Data, LaunchRequest, Refusal};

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

pub(super) fn entry(
    directives: &BareLaunch,
    request: &LaunchRequest,
    settings: &Settings,
) -> Result<Entry, Refusal> {
    if request.kernel.is_some() {
        return Err(
            Refusal::new("a bare program is one kernel with no name").help("leave out `--kernel`")
        );
    }
    let mut launch = directives.clone();
    set_sizes(&mut launch, request)?;
    check_flags(&request.bare, &launch)?;
    fill_named_arrays(&mut launch, request, settings.max_memory)?;
    launch.data.extend(request.bare.data.iter().cloned());
    Ok(Entry::Bare {
        launch,
        registers: request.bare.register_values.clone(),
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
        .map(|region| {
            (
                region.name.as_str(),
                region.shape.iter().map(|&size| size.into()).collect(),
            )
        })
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
    let array = data.to_array((Dtype::Int32, Layout::C), &shape, memory)?;
    Ok(array
        .numbers()
        .map(|number| number.as_i64() as i32)
        .collect())
}

/// The simulator judges the launch as a whole. These two faults lie in a flag alone.
fn check_flags(request: &BareRequest, launch: &BareLaunch) -> Result<(), Refusal> {
    for (address, words) in &request.data {
        let end = u64::from(*address) + words.len() as u64;
        if end > launch.memory_words.into() {
            let memory = count(launch.memory_words as usize, "word");
            let message = format!(
                "`--data` reaches address {}, but global memory has {memory}",
                end - 1
            );
            return Err(Refusal::new(message).help(format!("add `--memory {end}`")));
        }
    }
    let available = launch.registers.unwrap_or(limits::REGISTERS);
    if let Some((register, _)) = request
        .register_values
        .iter()
        .find(|&&(register, _)| register >= available)
    {
        let available = count(available as usize, "register");
        return Err(Refusal::new(format!(
            "`--reg` names R{register}, but a thread has only {available}"
        )));
    }
    Ok(())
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
