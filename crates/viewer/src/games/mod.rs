//! Each game's scene, and the way that a person enters its moves.

pub mod backgammon;
mod chess;
mod pentagame;
mod pictured;
mod pong;
mod spots;
mod ultimate;

use tdlab_core::registry::Kind;
use tdlab_games::GameKind;

use crate::app::opener;
use crate::window::Opener;

/// The built-in games, which have scenes of their own, and then a lab's.
pub fn openers() -> Vec<Opener> {
    let mut all = vec![
        opener(tdlab_games::backgammon::Backgammon),
        opener(tdlab_games::ultimate::Ultimate),
        opener(tdlab_games::pentagame::Pentagame),
        opener(tdlab_games::chess::Chess),
        opener(tdlab_games::pong::Pong::default()),
    ];
    all.extend(GameKind::added().iter().map(|game| opener(game.erased())));
    all
}
