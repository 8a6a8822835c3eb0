//! Portable Game Notation.

mod fen;
mod read;
mod result;
mod tags;
#[cfg(test)]
mod tests;
mod tokens;
mod write;

pub use read::read;
pub use write::write;
