//! Every player against every other.

use super::{Match, MatchResult, Player};
use crate::Result;
use crate::game::Game;
use crate::random::{Purpose, Stream};
use crate::stats::{Interval, Pairing, bradley_terry};

pub struct Tournament {
    /// Each pair of players, lower index first, with that player's result.
    pub matches: Vec<([usize; 2], MatchResult)>,
    /// For each player, on the Elo scale.
    pub ratings: Vec<(f64, Interval)>,
}

impl Tournament {
    /// Plays `games` games for each pair, and rates everyone against the player `anchor`. `progress` is given the
    /// games played so far.
    pub fn play<G: Game>(
        game: &G,
        players: &[Box<dyn Player<G>>],
        anchor: usize,
        games: u64,
        seed: u64,
        progress: impl Fn(u64),
    ) -> Result<Self> {
        let pairs = (0..players.len()).flat_map(|a| (a + 1..players.len()).map(move |b| [a, b]));
        let play = |(number, pair): (u64, [usize; 2])| {
            // The fit takes the matches to be independent, so each has dice of its own.
            let seed = Stream::derive_seed(seed, Purpose::Evaluation, number);
            let contest = Match::new(game, pair.map(|player| &*players[player])).games(games).seed(seed);
            let result = contest.in_parallel().play_while(|played| {
                progress(number * games + played);
                true
            });
            Ok((pair, result?))
        };
        let matches: Vec<_> = (0..).zip(pairs).map(play).collect::<Result<_>>()?;
        let pairing = |&(players, result): &([usize; 2], MatchResult)| Pairing {
            players,
            games: result.games as f64,
            score: result.raw.score.mean(),
        };
        let ratings = bradley_terry(players.len(), anchor, &matches.iter().map(pairing).collect::<Vec<_>>());
        Ok(Self { matches, ratings })
    }
}
