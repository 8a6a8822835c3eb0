//! Tests that need several crates at once.

mod fuzz;
mod pig;
mod recipes;
