//! What the viewer is doing, apart from how it is drawn. Nothing here needs a window.

mod analysis;
mod library;
mod live_game;
mod replay;
mod task;
#[cfg(test)]
mod tests;
mod timeline;
mod training;

pub use analysis::{Advisor, Choice};
pub use library::{Library, RunEntry, player_title};
pub use live_game::{HUMAN, LiveGame};
pub use replay::{Judges, Replay, Showing};
pub use task::Task;
pub use timeline::Timeline;
pub use training::Training;
