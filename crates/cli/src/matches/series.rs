//! What a match and a tournament have in common.

use indicatif::ProgressBar;
use tdlab_core::Result;
use tdlab_core::stop::thread_pool;
use tdlab_games::GameKind;
use tdlab_play::MatchResult;

use crate::terminal::arguments::{count, jobs};
use crate::terminal::which_game::{WhichGame, with_game};

#[derive(clap::Args)]
pub struct Series {
    #[command(flatten)]
    game: WhichGame,
    /// Games between two players, rounded up to whole pairs [default: the game's own; 10000 for
    /// backgammon]
    #[arg(long, value_name = "N", value_parser = count)]
    pub games: Option<u64>,
    /// How many random moves start each pair of games [default: the game's own]
    #[arg(long, value_name = "N")]
    pub opening: Option<u32>,
    /// Picks the dice
    #[arg(long, value_name = "S", default_value_t = 1)]
    pub seed: u64,
    /// Threads to play on [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = jobs)]
    jobs: Option<usize>,
}

impl Series {
    /// Does the work on these players' game, and on as many threads as were asked for.
    pub fn hold(
        &self,
        players: &[String],
        work: &(dyn Fn(&GameKind) -> Result<()> + Sync),
    ) -> Result<()> {
        with_game(&self.game.given(players), |game| match self.jobs {
            Some(jobs) => thread_pool(jobs)?.install(|| work(game)),
            None => work(game),
        })
    }
}

/// Has `play` play a match, and moves the bar on by its games.
pub fn play_with_bar(
    bar: &ProgressBar,
    play: impl FnOnce(&mut dyn FnMut(u64) -> bool) -> Result<MatchResult>,
) -> Result<MatchResult> {
    let played_before = bar.position();
    let result = play(&mut |played| {
        bar.set_position(played_before + played);
        true
    })?;
    bar.set_position(played_before + result.played());
    Ok(result)
}
