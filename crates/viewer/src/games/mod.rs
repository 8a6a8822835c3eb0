//! Each game's scene, and the way that a person enters its moves.

mod backgammon;
mod chess;
mod pentagame;
mod pong;
mod spots;
mod ultimate;

use crate::app::opener;
use crate::window::Opener;

/// The games that have a 3D scene.
pub fn openers() -> Vec<Opener> {
    vec![
        opener(tdlab_games::backgammon::Backgammon),
        opener(tdlab_games::ultimate::Ultimate),
        opener(tdlab_games::pentagame::Pentagame),
        opener(tdlab_games::chess::Chess),
        opener(tdlab_games::pong::Pong::default()),
    ]
}
