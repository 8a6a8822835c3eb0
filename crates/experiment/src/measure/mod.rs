//! Scoring checkpoints, and what the scores mean. Start at `measurer` and `column`.

pub mod code;
pub mod column;
pub mod dead;
pub mod head_to_head;
pub mod measurer;
pub mod rescoring;
mod strengths;
