//! One run in memory, from its settings to its checkpoints.

pub mod recipe;
pub mod stops;
pub mod trainer;
pub mod training;
