//! The games that a program has, by name.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use tdlab_any_game::{AnyGame, AnyTranscript};
use tdlab_core::error::Invalid;
use tdlab_core::game::{Facts, Playable, Player};
use tdlab_core::registry::Kind;
use tdlab_core::{Error, Result};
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

    /// [`AnyGame::export_games`], unless the name would pass for a file of another game.
    pub fn export(&self, games: &[&dyn AnyTranscript], path: &Path) -> Result<()> {
        if let (Some(own), Some(given)) = (self.facts.file_extension, path.extension()) {
            let mut customary = Self::customary_extensions().into_iter();
            if customary.any(|other| other != own && given.eq_ignore_ascii_case(other)) {
                let name = self.facts.name;
                let problem =
                    format!("{name} is written as .{own}: end the name in .{own} or .json");
                return Err(Error::in_file(path, problem));
            }
        }
        self.export_games(games, path)
    }

    /// Of the files of all this program's games.
    pub fn customary_extensions() -> Vec<&'static str> {
        let games = Self::all().into_iter();
        games.filter_map(|game| game.facts.file_extension).collect()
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
