//! `tdlab hint`. Backgammon's own advice, with the cube and the score, is in `backgammon`.

mod any_game;
pub mod command;
