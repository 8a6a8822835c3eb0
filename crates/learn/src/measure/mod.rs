//! Measurements of a run: what its code does, its network's health, and the memory that it needs.

pub mod behaviour;
pub mod diagnostics;
pub mod footprint;
mod rank;
