//! A vectorised GPU simulator for tgc assembly.
