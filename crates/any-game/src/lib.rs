//! x

pub mod metric;
