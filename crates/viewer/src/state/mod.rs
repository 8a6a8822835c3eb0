//! What the viewer is doing, apart from how it is drawn. Nothing here needs a window.

mod analysis;
mod arcade;
mod autosave;
mod comparison;
mod data_folder;
mod exhibition;
mod live_game;
mod reel;
mod replay;
mod runs;
pub mod saved_match;
mod showing;
mod task;
#[cfg(test)]
mod tests;
mod timeline;
mod training;

pub use analysis::{Advisor, Choice};
pub use arcade::{Arcade, WINNING_SCORE};
pub use autosave::Autosave;
pub use comparison::Comparison;
pub use data_folder::{DataFolder, player_title};
pub use exhibition::Exhibition;
pub use live_game::{Advice, LiveGame};
pub use reel::{Judges, Reel};
pub use replay::Replay;
pub use runs::{RunCursor, RunEntry, Watcher};
pub use showing::{Contender, Showing};
pub use task::Task;
pub use timeline::Timeline;
pub use training::{Settings, Training};
