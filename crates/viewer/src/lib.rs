//! The 3D viewer: replays, play against the networks, and training from the window.
//!
//! `state` holds what is going on and is tested without a window. `screens` are the panels around
//! the board, and `render` is what any 3D scene needs. A game joins by implementing the traits in
//! `scene`.

mod app;
mod backgammon;
mod board_view;
mod capture;
mod chess;
mod clipboard;
pub mod library;
mod pentagame;
mod pong;
mod render;
mod scene;
mod screens;
mod spots;
mod start;
mod state;
mod ultimate;
mod window;

pub use start::{Opener, Screen, Start};
pub use window::{Session, show};

/// The games that have a 3D scene.
pub fn openers() -> Vec<Opener> {
    use tdlab_games::backgammon::Backgammon;
    use tdlab_games::chess::Chess;
    use tdlab_games::pentagame::Pentagame;
    use tdlab_games::pong::Pong;
    use tdlab_games::ultimate::Ultimate;
    vec![
        app::opener(Backgammon),
        app::opener(Ultimate),
        app::opener(Pentagame),
        app::opener(Chess),
        app::opener(Pong::default()),
    ]
}
