//! What `learner.opponent` and `learner.starts` hold, by which runs know them.

use std::path::Path;

use tdlab_core::error::Invalid;
use tdlab_games::GameKind;
use tdlab_learn::{LearnerConfig, Opponent, starts};
use tdlab_net::run_files;
use tdlab_play::names;

use crate::config::run_config::Contents;

const OPPONENT: &str = "learner.opponent";
const STARTS: &str = "learner.starts";

pub fn of(game: &GameKind, learner: &LearnerConfig) -> Result<Contents, Invalid> {
    let mut contents = Contents::new();
    // A player with no file is known by its name, in any letter case.
    let mut opponent = learner.opponent.trim().to_lowercase();
    if let Opponent::Player(name) = learner.opponent() {
        let path = Path::new(names::split_suffix(name).0);
        run_files::check_finished(path).map_err(Invalid::unusable(OPPONENT))?;
        let fingerprint = game
            .player_fingerprint(name)
            .map_err(Invalid::unusable(OPPONENT))?;
        opponent = fingerprint.unwrap_or(opponent);
    }
    if opponent != learner.opponent {
        contents.insert(OPPONENT.into(), opponent);
    }
    if let Some(path) = &learner.starts
        && learner.start_share > 0.0
    {
        let positions = starts::fingerprint(path).map_err(Invalid::unusable(STARTS))?;
        contents.insert(STARTS.into(), positions);
    }
    Ok(contents)
}
