//! The games that a program has, by name.

use std::ops::Deref;
use std::sync::Arc;

use tdlab_any_game::AnyGame;
use tdlab_core::Result;
use tdlab_core::error::Invalid;
use tdlab_core::game::{Facts, Playable, Player};
use tdlab_core::registry::Kind;
use tdlab_play::names::Loaded;

use crate::backgammon::Backgammon;
use crate::chess::Chess;
use crate::pentagame::Pentagame;
use crate::pong::Pong;
use crate::ultimate::Ultimate;

/// A handle on one game. It has all the methods of [`AnyGame`].
#[derive(Clone)]
pub struct GameKind {
    pub facts: Facts,
    game: Arc<dyn AnyGame>,
}

impl GameKind {
    /// This is where a game's loops are compiled.
    pub fn of<G: Playable>(game: G) -> Self {
        Self {
            facts: Facts::of::<G>(),
            game: Arc::new(game),
        }
    }

    pub fn named(name: &str) -> Result<Self, Invalid> {
        Self::find("game", name)
    }

    /// The game of an experiment or a command that names none.
    pub fn usual() -> Self {
        Self::built_in().remove(0)
    }
}

impl Kind for GameKind {
    const NOUN: &'static str = "game";

    fn name(&self) -> &str {
        self.facts.name
    }

    fn built_in() -> Vec<Self> {
        vec![
            Self::of(Backgammon),
            Self::of(Ultimate),
            Self::of(Pentagame),
            Self::of(Chess),
            Self::of(Pong::default()),
        ]
    }
}

impl Deref for GameKind {
    type Target = dyn AnyGame;

    fn deref(&self) -> &Self::Target {
        &*self.game
    }
}

/// [`tdlab_play::names::load`] for a game of this program. Its searches are then the fully
/// optimised ones of the crate that added the game, and the caller compiles none.
pub fn load<G: Playable>(name: &str) -> Result<Loaded<G>> {
    Ok(GameKind::named(G::NAME)?.player(name)?.into_typed())
}

/// The same, without the network behind the player.
pub fn load_player<G: Playable>(name: &str) -> Result<Box<dyn Player<G>>> {
    Ok(load(name)?.player)
}
