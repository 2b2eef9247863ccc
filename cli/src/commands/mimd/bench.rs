//! `tgc mimd bench`: what each strategy costs, against the same work compiled natively.

use std::path::PathBuf;

use tgc_driver::Failure;
use tgc_mimd::{Measurements, Workload};

use super::{flags, run};
use crate::files::Inputs;
use crate::machine;
use crate::output::Streamed;
use crate::show::Status;

#[derive(clap::Args)]
pub struct Bench {
    /// Use the paper's sizes: a million multiply-accumulates and 10,000 factorials for each PE
    #[arg(long, conflicts_with = "scale")]
    full: bool,
    /// The share of the paper's sizes to run
    #[arg(long, value_name = "SHARE", default_value_t = Workload::default().scale, value_parser = share)]
    scale: f64,
    /// The number of PEs
    #[arg(long, value_name = "N", default_value_t = Workload::default().pes, value_parser = flags::pes)]
    pes: u32,
    /// The GPU to model: tiny, warp32, or a .toml file
    #[arg(long, value_name = "MACHINE", default_value = "warp32")]
    machine: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Bench {
    pub fn execute(self) -> Result<Status, Failure> {
        match (self.measure(), self.json) {
            (Err(failure), true) => return run::fail_as_json(failure),
            (measured, true) => {
                let json = measured?.to_json();
                Streamed::print_json(|stdout| writeln!(stdout, "{json}"))?;
            }
            (measured, false) => Streamed::print_all(measured?.to_string())?,
        }
        Ok(Status::Success)
    }

    fn measure(&self) -> Result<Measurements, Failure> {
        let mut workload = Workload::default();
        workload.scale = if self.full { 1.0 } else { self.scale };
        workload.pes = self.pes;
        workload.machine = machine::described_by(&self.machine, &Inputs::new(&self.machine))?;
        tgc_mimd::bench(&workload)
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    let share = text.parse().ok();
    share
        .filter(|&share| share > 0.0 && share <= 1.0)
        .ok_or("expected a number above 0 and at most 1, such as `0.01`")
}
