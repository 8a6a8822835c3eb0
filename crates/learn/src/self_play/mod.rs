//! Self-play. [`play_and_learn`] is the loop of Tesauro's TD-Gammon, and every game, network and
//! rule trains through it on the processor.

mod board;
pub mod encoded_game;
mod lock_step;
mod main_loop;
mod mover;
mod playback;
mod ply;
mod pruning;
mod setup;
pub mod starts;
mod watcher;

pub use lock_step::SelfPlay;
pub use main_loop::{Games, Student, play_and_learn};
pub use playback::{Episode, Playback};
pub use ply::{Ply, Transition, Values};
pub use pruning::Pruning;
pub use watcher::{Watcher, watch_one_game};
