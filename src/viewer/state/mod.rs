//! What the viewer is doing, apart from how it is drawn. Nothing here needs a window.

mod analysis;
mod arcade;
mod autosave;
mod data_folder;
mod live_game;
mod replay;
mod task;
#[cfg(test)]
mod tests;
mod timeline;
mod training;

pub use analysis::{Advisor, Choice};
pub use arcade::{Arcade, WINNING_SCORE};
pub use autosave::Autosave;
pub use data_folder::{DataFolder, RunEntry, player_title};
pub use live_game::LiveGame;
pub use replay::{Judges, Replay, Showing};
pub use task::Task;
pub use timeline::Timeline;
pub use training::Training;
