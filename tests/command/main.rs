//! Runs of the `tgc` binary, as a user would make them. One test program keeps linking cheap.

mod against;
mod allocating;
mod allowing;
mod asking;
mod bare;
mod building;
mod checking;
mod class;
mod classic;
mod conformance;
mod course;
mod debugging;
mod direct_launch;
mod endless;
#[cfg(unix)]
mod escapes;
mod examples;
mod explaining;
mod filming;
mod findings;
mod folder;
mod grading;
mod indices;
mod intrinsics;
mod lessons;
mod local_arrays;
mod machines;
mod manual;
mod memory;
mod merging;
mod mock_model;
mod ordering;
mod pictures;
mod png_arrays;
mod profiling;
#[cfg(unix)]
mod projects;
mod results;
mod running;
mod shaking;
mod source_types;
mod stage_files;
mod stages;
mod starting;
#[cfg(unix)]
mod unix;
mod unused;
mod usage;
mod value_notes;
mod viewing;
mod warp_tools;
mod warps;
mod whole_run;
