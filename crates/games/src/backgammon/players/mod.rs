//! The hand-written players, GNU Backgammon, and what builds on any player: the cube and rollouts.

pub mod cube_player;
pub mod gnubg;
pub mod heuristic;
pub mod optimised;
pub mod pubeval;
