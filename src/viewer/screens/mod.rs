//! The panels around the board. They show the state and pass on clicks, and know no game's rules.

mod arcade;
mod details;
mod graph;
mod library;
mod picker;
mod play;
mod replay;
mod shared;
pub mod theme;
mod train;
mod widgets;

pub use arcade::ArcadeScreen;
pub use library::LibraryScreen;
pub use play::PlayScreen;
pub use replay::ReplayScreen;
pub use shared::Shared;
pub use train::TrainScreen;
