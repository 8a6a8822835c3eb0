//! The `cpu` device: a module's `forward` as a list of steps, each with its derivative.
//!
//! `steps.rs` runs the list both ways, and each kind of operation has a file. `tracing` makes the
//! list.

pub mod dense;
pub mod elementwise;
pub mod normalise;
pub mod operation;
pub mod pass;
pub mod rearrange;
pub mod reduce;
pub mod sparse;
pub mod steps;
mod units;
