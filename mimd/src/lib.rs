//! MIMD on the simulated GPU: a different program on each thread.
