//! The commands and options that are backgammon's alone.

mod advice;
pub mod analyse;
pub mod hint;
mod review;
pub mod stakes;
