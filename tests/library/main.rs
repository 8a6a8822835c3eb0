//! Tests that need several crates at once.

mod experiments;
mod fuzz;
mod pig;
mod recipes;
