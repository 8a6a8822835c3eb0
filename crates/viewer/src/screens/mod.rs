//! The panels around the board. They show the state and pass on clicks, and know no game's rules.

mod arcade;
mod comparison;
mod details;
mod graph;
mod hints;
mod library;
pub mod overlay;
mod picker;
mod play;
pub mod position;
mod replay;
mod seats;
mod shared;
mod stakes;
pub mod theme;
mod train;
mod transport;
mod widgets;

pub use arcade::ArcadeScreen;
pub use library::LibraryScreen;
pub use overlay::Overlay;
pub use play::PlayScreen;
pub use replay::ReplayScreen;
pub use shared::Shared;
pub use stakes::Stakes;
pub use train::TrainScreen;
