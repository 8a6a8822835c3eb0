//! The comparisons beyond that of the final scores, and what withholds a verdict.

pub mod by_setting;
pub mod equal_time;
pub mod head_to_head;
pub mod obstacles;
