//! Draws a recorded run.
