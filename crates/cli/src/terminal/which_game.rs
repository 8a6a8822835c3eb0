//! The option `--game`, which files make needless.

use std::path::Path;

use tdlab_core::error::refuse;
use tdlab_core::registry::Kind;
use tdlab_core::{Result, fault};
use tdlab_experiment::{GameKind, load_runs};
use tdlab_net::checkpoint;
use tdlab_play::names::split_suffix;
use tdlab_play::record;

#[derive(clap::Args)]
pub struct WhichGame {
    /// backgammon, ultimate, pentagame, chess, pong or a lab's own [default: that of any file
    /// named, or else backgammon]
    #[arg(long, value_name = "G")]
    game: Option<String>,
}

impl WhichGame {
    /// `named` are the paths and the players' names on the command line.
    pub fn given<T: AsRef<Path>>(&self, named: impl IntoIterator<Item = T>) -> String {
        if let Some(game) = &self.game {
            return game.clone();
        }
        let mut games = named.into_iter().filter_map(|name| game_of(name.as_ref()));
        // A file of an unknown game is left to its reader, whose refusal names it.
        let known = games.find(|game| GameKind::named(game).is_ok());
        known.unwrap_or_else(|| GameKind::usual().facts.name.into())
    }
}

/// The game of a file or of a folder of runs or of games, whose name may end in a look-ahead.
pub fn game_of(name: &Path) -> Option<String> {
    let first_game = |is_meant: &dyn Fn(&GameKind) -> bool| {
        let game = GameKind::all().into_iter().find(is_meant)?;
        Some(game.facts.name.into())
    };
    let path = name
        .to_str()
        .map_or(name, |name| Path::new(split_suffix(name).0));
    if path.is_dir() {
        let Ok((runs, _)) = load_runs(&[path.to_owned()]) else {
            return record::game_in(record::files_in(path).ok()?.first()?);
        };
        return first_game(&|game| runs.iter().any(|run| run.config.game == game.facts.name));
    }
    match path.extension()?.to_str()?.to_lowercase().as_str() {
        "safetensors" => checkpoint::game_in(path),
        "json" => record::game_in(path),
        extension => first_game(&|game| game.facts.file_extension == Some(extension)),
    }
}

/// The game that a user means by this name.
pub fn game_named(name: &str) -> Result<GameKind> {
    let name = name.trim().to_lowercase().replace('_', "-");
    GameKind::named(&name).or_else(|_| {
        let names = GameKind::names();
        refuse!("unknown game `{name}`; the games are: {names}")
    })
}

/// Does a command's work on that game.
pub fn with_game(name: &str, work: impl FnOnce(&GameKind) -> Result<()>) -> Result<()> {
    let game = game_named(name)?;
    fault::catch_in_game(game.name(), || work(&game))
}
