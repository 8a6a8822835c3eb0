//! Self-play. [`play_and_learn`] is the loop of Tesauro's TD-Gammon, and every game, network and
//! rule trains through it on the processor.

mod board;
mod lock_step;
mod main_loop;
mod mover;
mod ply;

pub use board::Board;
pub use lock_step::{LockStep, SelfPlay, Settings};
pub use main_loop::{Games, Student, Watcher, play_and_learn};
pub use ply::{Ending, Ply, Transition, Values};
