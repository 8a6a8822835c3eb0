//! Matches on paired dice.
//!
//! Each sequence of dice is played twice with the seats swapped, and the pair is one observation. A
//! deterministic player therefore scores exactly zero against itself. A pair that only
//! [repeats](super::repeats) an earlier one counts once.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use tdlab_core::game::{Game, Player, Side, Transcript};
use tdlab_core::{Result, fault};

use super::contest::{Contest, OneGame};
use super::repeats::Count;
use super::result::{MatchResult, Played};
use crate::{NetPlayer, Table};

/// Between two looks at the progress callback, each thread plays one pair at first, and more while
/// that is quick.
const MOST_PAIRS_IN_A_ROUND: u64 = 32;
const QUICK_ROUND: Duration = Duration::from_millis(200);

/// Is given the games of a contest, with the contest's number from 0. In odd ones the players have
/// swapped seats.
type Keep<'a, G> = Box<dyn Fn(u64, Vec<Transcript<G>>) + Sync + 'a>;

/// A match between two players.
#[must_use]
pub struct Match<'a, G: Game> {
    game: &'a G,
    players: [&'a dyn Player<G>; 2],
    start: G::State,
    pairs: u64,
    seed: u64,
    judge: Option<&'a NetPlayer<G>>,
    threads: usize,
    opening: u32,
    counts_repeats: bool,
    contest: &'a dyn Contest<G>,
    /// How many contests are kept, and by whom.
    keeping: Option<(u64, Keep<'a, G>)>,
}

impl<'a, G: Game> Match<'a, G> {
    /// A match of 1,000 games on the dice of seed 1, played on the calling thread.
    pub fn new(game: &'a G, players: [&'a dyn Player<G>; 2]) -> Self {
        Self {
            game,
            players,
            pairs: 500,
            seed: 1,
            judge: None,
            threads: 1,
            start: game.start(),
            opening: G::RANDOM_OPENING,
            counts_repeats: false,
            contest: &OneGame,
            keeping: None,
        }
    }

    /// Sets the length, which is rounded up to whole pairs.
    pub fn games(self, games: u64) -> Self {
        let pairs = games.div_ceil(2);
        Self { pairs, ..self }
    }

    /// Picks the dice.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Also gives the result with the luck of the dice subtracted, as this network judges it.
    pub fn luck_judge(self, judge: Option<&'a NetPlayer<G>>) -> Self {
        Self { judge, ..self }
    }

    /// Plays on all of rayon's threads. The result stays the same.
    pub fn in_parallel(mut self) -> Self {
        if !self.has_player_that_remembers() {
            self.threads = rayon::current_num_threads();
        }
        self
    }

    fn has_player_that_remembers(&self) -> bool {
        self.players.iter().any(|player| player.remembers())
    }

    /// Begins every game in this state, in place of [`Game::start`].
    pub fn starting_from(self, start: G::State) -> Self {
        Self { start, ..self }
    }

    /// Sets how many decisions start each pair of games at random, in place of
    /// [`Game::RANDOM_OPENING`].
    pub fn random_opening(self, opening: u32) -> Self {
        Self { opening, ..self }
    }

    /// For a match of which only the means are wanted. An opening that was drawn at random then
    /// counts as often as it came up, which leaves them unbiased.
    #[doc(hidden)]
    pub fn for_means_alone(mut self) -> Self {
        self.counts_repeats = self.opening > 0;
        self
    }

    /// Has something else take the place of each game.
    #[doc(hidden)]
    pub fn contest(self, contest: &'a dyn Contest<G>) -> Self {
        Self { contest, ..self }
    }

    /// Hands the games of the first `count` contests to `keep`, in any order.
    #[doc(hidden)]
    pub fn keeping(mut self, count: u64, keep: Keep<'a, G>) -> Self {
        self.keeping = Some((count, keep));
        self
    }

    /// Plays the match. It fails only if a player does, as when another program dies.
    pub fn play(&self) -> Result<MatchResult> {
        self.play_while(|_| true)
    }

    /// Plays until the match ends or `go_on`, which is given the games played so far, says no.
    pub fn play_while(&self, mut go_on: impl FnMut(u64) -> bool) -> Result<MatchResult> {
        let threads = self.pairs.min(self.threads as u64);
        let mut workers: Vec<Worker> = (0..threads).map(|_| self.worker()).collect();
        let mut count = Count::new(self.judge.is_some(), self.has_player_that_remembers());
        play_pairs(&mut workers, self.pairs, &mut go_on, &mut count)?;
        Ok(count.result(self.counts_repeats))
    }

    fn worker(&self) -> Worker<'_> {
        let mut table = Table::new(self.game, self.players);
        table.start = self.start.clone();
        table.opening = self.opening;
        let mut judge = self.judge.cloned();
        let (contest, seed, keeping) = (self.contest, self.seed, &self.keeping);
        Box::new(move |pair| {
            let mut play = |seat: Side| -> Result<Played> {
                let number = 2 * pair + seat.index() as u64;
                let keeping = keeping.as_ref().filter(|(count, _)| number < *count);
                table.kept = keeping.map(|_| Vec::new());
                let contested = contest.play(&mut table, judge.as_mut(), seed, pair)?;
                if let Some(((_, keep), games)) = keeping.zip(table.kept.take()) {
                    keep(number, games);
                }
                table.players.swap(0, 1);
                Ok(Played::new(seat, contested, &table.course))
            };
            Ok([play(Side::First)?, play(Side::Second)?])
        })
    }
}

/// One thread's table, which plays the pair of games with a given number.
type Worker<'a> = Box<dyn FnMut(u64) -> Result<[Played; 2]> + Send + 'a>;

/// Shares the pairs out among the workers, round by round, and counts them in order.
fn play_pairs(
    workers: &mut [Worker],
    pairs: u64,
    go_on: &mut dyn FnMut(u64) -> bool,
    count: &mut Count,
) -> Result<()> {
    let mut done = 0;
    let mut most_each = 1;
    while done < pairs && go_on(2 * done) {
        let clock = Instant::now();
        let each = most_each.min((pairs - done).div_ceil(workers.len() as u64));
        let play_share = |(place, worker): (usize, &mut Worker)| -> Result<Vec<_>> {
            let first = done + place as u64 * each;
            fault::catch(|| (first..pairs.min(first + each)).map(worker).collect())
        };
        let shares: Result<Vec<_>> = match workers {
            [only] => play_share((0, only)).map(|share| vec![share]),
            _ => workers.par_iter_mut().enumerate().map(play_share).collect(),
        };
        for pair in shares?.iter().flatten() {
            count.add(pair);
            done += 1;
        }
        if clock.elapsed() < QUICK_ROUND {
            most_each = MOST_PAIRS_IN_A_ROUND.min(2 * most_each);
        }
    }
    Ok(())
}
