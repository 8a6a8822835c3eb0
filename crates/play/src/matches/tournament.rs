//! Every player against every other.

use tdlab_core::Result;
use tdlab_core::random::{Purpose, Stream};
use tdlab_core::stats::{Interval, Pairing, bradley_terry};

use crate::MatchResult;

pub struct Tournament {
    /// Each pair of players, lower index first, with that player's result.
    pub matches: Vec<([usize; 2], MatchResult)>,
    /// For each player, on the Elo scale.
    pub ratings: Vec<(f64, Interval)>,
}

impl Tournament {
    /// Has `play` hold the match of each pair of players, on the dice that it is given. The first
    /// player is rated 0.
    pub fn play(
        players: usize,
        seed: u64,
        play: impl Fn([usize; 2], u64) -> Result<MatchResult>,
    ) -> Result<Self> {
        let pairs = (0..players).flat_map(|a| (a + 1..players).map(move |b| [a, b]));
        let (mut matches, mut pairings) = (Vec::new(), Vec::new());
        for (number, pair) in (0..).zip(pairs) {
            // The fit takes the matches to be independent, so each has dice of its own.
            let dice = Stream::derive_seed(seed, Purpose::Evaluation, number);
            let result = play(pair, dice)?;
            let score = result.raw.score.mean();
            pairings.push(Pairing::new(pair, result.games as f64, score));
            matches.push((pair, result));
        }
        let ratings = bradley_terry(players, 0, &pairings);
        Ok(Self { matches, ratings })
    }
}
