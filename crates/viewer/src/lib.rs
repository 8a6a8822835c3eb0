//! The 3D viewer: replays, play against the networks, and training from the window.
//!
//! `state` holds what is going on and is tested without a window. `screens` are the panels around
//! the board, and `render` is what any 3D scene needs. Each of the `games` joins by implementing
//! the traits in `scene`.
//!
//! Whatever is generic over the game is compiled five times, so most panels take plain text.

mod app;
mod board_view;
mod games;
pub mod library;
mod render;
mod scene;
mod screens;
mod start;
mod state;
mod terms;
mod window;

pub use games::openers;
pub use start::{Screen, Start};
pub use window::{Opener, Session, show};
