//! What a test can ask about the launches so far.

use tgc_assembler::Measure::*;

use crate::builtins::Action::Cost;

builtins! {
    Host {
        /// How many launches there have been.
        "launch_cost.launches" = "launch_cost.launches", Cost(Launches);
        /// The most reads of global memory by one thread, added up over the launches so far.
        "launch_cost.global_reads" = "launch_cost.global_reads", Cost(GlobalReads);
        /// The most writes to global memory by one thread, added up over the launches so far.
        "launch_cost.global_writes" = "launch_cost.global_writes", Cost(GlobalWrites);
        /// The most reads of shared memory by one thread, added up over the launches so far.
        "launch_cost.shared_reads" = "launch_cost.shared_reads", Cost(SharedReads);
        /// The most writes to shared memory by one thread, added up over the launches so far.
        "launch_cost.shared_writes" = "launch_cost.shared_writes", Cost(SharedWrites);
        /// The most barriers that one block passed, added up over the launches so far.
        "launch_cost.barriers" = "launch_cost.barriers", Cost(Barriers);
        /// The extra passes over the banks of shared memory, in the launches so far.
        "launch_cost.bank_conflicts" = "launch_cost.bank_conflicts", Cost(BankConflicts);
        /// The atomics of all threads, in the launches so far.
        "launch_cost.atomics" = "launch_cost.atomics", Cost(Atomics);
        /// The atomics of all threads on global memory, in the launches so far.
        "launch_cost.global_atomics" = "launch_cost.global_atomics", Cost(GlobalAtomics);
        /// How often an atomic waited for a lane of its warp with the same address, in the launches so far.
        "launch_cost.atomic_conflicts" = "launch_cost.atomic_conflicts", Cost(AtomicConflicts);
        /// The sectors of global memory that warps asked for, in the launches so far.
        "launch_cost.sectors" = "launch_cost.sectors", Cost(Sectors);
        /// The cycles that the launches so far took on the modelled GPU.
        "launch_cost.cycles" = "launch_cost.cycles", Cost(Cycles);
    }
}
