//! Loads, compiles and runs programs for the tgc front ends.
