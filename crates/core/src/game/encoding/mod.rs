//! From states to the sparse inputs of a network.

pub mod candidates;
pub mod encoder;
pub mod guarded;
pub mod input;
pub mod input_rows;
