//! What the viewer is doing, apart from how it is drawn. Nothing here needs a window.

mod arcade;
mod autosave;
mod background;
mod comparison;
mod data_folder;
mod exhibition;
mod live_game;
mod playhead;
mod reel;
mod replay;
mod runs;
mod series;
mod showing;
mod study;
#[cfg(test)]
mod tests;
mod timeline;
mod training;

pub use arcade::{Arcade, WINNING_SCORE};
pub use autosave::Autosave;
pub use background::Background;
pub use comparison::Comparison;
pub use data_folder::{DataFolder, player_title, run_number};
pub use exhibition::Exhibition;
pub use live_game::{Advice, LiveGame};
pub use playhead::Playhead;
pub use reel::{Blunders, Reel};
pub use replay::Replay;
pub use runs::{RunCursor, RunEntry, Watcher};
pub use series::Series;
pub use showing::{Contender, Showing};
pub use study::{Study, StudyReader};
pub use timeline::{Offer, Standings, Timeline};
pub use training::{Settings, UsualRecipe, WindowRun};
