//! Tests that need several crates at once.

mod connect_four;
mod experiments;
mod fuzz;
mod learnt;
mod pig;
mod recipes;
