//! What a run carries from batch to batch, and saves in order to resume.

pub mod average;
pub mod past;
pub mod replay;
pub mod trainer_state;
