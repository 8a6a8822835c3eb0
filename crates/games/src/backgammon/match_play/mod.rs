//! Backgammon with the cube and the score: whole matches between players, and the analysis of
//! recorded games.

pub mod account;
pub mod analysis;
pub mod stakes;
#[cfg(test)]
mod tests;
