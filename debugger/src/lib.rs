//! Steps through a run, forwards and backwards.
