//! The panels around the board. They show the state and pass on clicks, and know no game's rules.

mod arcade;
mod choices;
mod comparison;
mod details;
mod graph;
mod hints;
mod library;
pub mod overlay;
mod picker;
mod play;
mod playing;
pub mod position;
mod replay;
mod seats;
mod shared;
mod study;
pub mod theme;
mod top_bar;
mod train;
mod trained_curves;
mod transport;
mod turns;
mod widgets;

pub use arcade::ArcadeScreen;
pub use library::LibraryScreen;
pub use overlay::Overlay;
pub use play::PlayScreen;
pub use playing::Playing;
pub use replay::ReplayScreen;
pub use shared::Shared;
pub use top_bar::{GameMenu, TopBar};
pub use train::TrainScreen;
