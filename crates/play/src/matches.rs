//! Matches on paired dice.
//!
//! Each sequence of dice is played twice with the seats swapped, and the pair is one observation. A
//! deterministic player therefore scores exactly zero against itself. A pair that only
//! [repeats](super::repeats) an earlier one counts once.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use tdlab_core::game::{Game, Player, Side};
use tdlab_core::{Result, fault};

use super::luck::Luck;
use super::match_result::{MatchResult, Played, Score};
use super::repeats::Repeats;
use super::{NetPlayer, Table};

/// Between two looks at the progress callback, each thread plays one pair at first, and more while
/// that is quick.
const MOST_PAIRS_IN_A_ROUND: u64 = 32;
const QUICK_ROUND: Duration = Duration::from_millis(200);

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
}

/// What is played twice, with the seats swapped, to make one observation.
pub trait Contest<G: Game>: Sync {
    /// Plays contest `number` of the series `seed`, for `First`.
    fn play(
        &self,
        table: &mut Table<G>,
        judge: Option<&mut NetPlayer<G>>,
        seed: u64,
        number: u64,
    ) -> Result<Contested>;
}

/// One side's result in a contest.
pub struct Contested {
    pub points: i32,
    pub luck: Luck,
}

struct OneGame;

impl<G: Game> Contest<G> for OneGame {
    fn play(
        &self,
        table: &mut Table<G>,
        mut judge: Option<&mut NetPlayer<G>>,
        seed: u64,
        number: u64,
    ) -> Result<Contested> {
        let mut luck = Luck::default();
        let points = table.play(seed, number, &mut |state, mv| {
            if let Some(judge) = &mut judge {
                let lucky = judge.luck(state, mv);
                luck.wins += lucky.wins;
                luck.points += lucky.points;
            }
        })?;
        Ok(Contested { points, luck })
    }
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
        }
    }

    /// Sets the length, which is rounded up to whole pairs.
    pub fn games(self, games: u64) -> Self {
        Self {
            pairs: games.div_ceil(2),
            ..self
        }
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
    pub fn in_parallel(self) -> Self {
        let threads = if self.has_player_that_remembers() {
            1
        } else {
            rayon::current_num_threads()
        };
        Self { threads, ..self }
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
    pub fn for_means_alone(self) -> Self {
        Self {
            counts_repeats: self.opening > 0,
            ..self
        }
    }

    /// Has something else take the place of each game.
    #[doc(hidden)]
    pub fn contest(self, contest: &'a dyn Contest<G>) -> Self {
        Self { contest, ..self }
    }

    /// Plays the match. It fails only if a player does, as when another program dies.
    pub fn play(&self) -> Result<MatchResult> {
        self.play_while(|_| true)
    }

    /// Plays until the match ends or `go_on`, which is given the games played so far, says no.
    pub fn play_while(&self, mut go_on: impl FnMut(u64) -> bool) -> Result<MatchResult> {
        let seat = |_| -> Seat {
            let mut table = Table::new(self.game, self.players);
            table.start = self.start.clone();
            table.opening = self.opening;
            let mut judge = self.judge.cloned();
            Box::new(move |pair| self.play_pair(&mut table, judge.as_mut(), pair))
        };
        let mut seats: Vec<Seat> = (0..self.pairs.min(self.threads as u64)).map(seat).collect();
        let mut all = MatchResult {
            luck_adjusted: self.judge.map(|_| Score::default()),
            ..Default::default()
        };
        let mut distinct = all;
        let mut repeats = Repeats::new(self.has_player_that_remembers());
        play_pairs(&mut seats, self.pairs, &mut go_on, &mut |pair| {
            all.add(pair);
            if repeats.is_new(pair.each_ref().map(|game| &game.course)) {
                distinct.add(pair);
            }
        })?;
        if self.counts_repeats || repeats.are_by_chance() {
            return Ok(all);
        }
        Ok(MatchResult {
            repeats: all.games - distinct.games,
            ..distinct
        })
    }

    fn play_pair(
        &self,
        table: &mut Table<G>,
        mut judge: Option<&mut NetPlayer<G>>,
        pair: u64,
    ) -> Result<[Played; 2]> {
        let mut play = |seat: Side| -> Result<Played> {
            let Contested { points, luck } =
                self.contest
                    .play(table, judge.as_deref_mut(), self.seed, pair)?;
            table.players.swap(0, 1);
            let sign = f64::from(seat.sign());
            Ok(Played {
                points: points * i32::from(seat.sign()),
                luck: Luck {
                    wins: sign * luck.wins,
                    points: sign * luck.points,
                },
                course: table.course.clone(),
                was_endless: table.was_endless,
            })
        };
        Ok([play(Side::First)?, play(Side::Second)?])
    }
}

/// One thread's table, which plays the pair of games with a given number.
type Seat<'a> = Box<dyn FnMut(u64) -> Result<[Played; 2]> + Send + 'a>;

/// Shares the pairs out among the seats, round by round, and has `count` see them in order.
fn play_pairs(
    seats: &mut [Seat],
    pairs: u64,
    go_on: &mut dyn FnMut(u64) -> bool,
    count: &mut dyn FnMut(&[Played; 2]),
) -> Result<()> {
    let mut done = 0;
    let mut most_each = 1;
    while done < pairs && go_on(2 * done) {
        let clock = Instant::now();
        let each = (pairs - done).div_ceil(seats.len() as u64).min(most_each);
        let play_share = |(place, seat): (usize, &mut Seat)| -> Result<Vec<_>> {
            let first = done + place as u64 * each;
            fault::catch(|| (first..pairs.min(first + each)).map(seat).collect())
        };
        let shares: Vec<_> = match &mut *seats {
            [only] => vec![play_share((0, only))?],
            several => several
                .par_iter_mut()
                .enumerate()
                .map(play_share)
                .collect::<Result<_>>()?,
        };
        for pair in shares.iter().flatten() {
            count(pair);
            done += 1;
        }
        if clock.elapsed() < QUICK_ROUND {
            most_each = MOST_PAIRS_IN_A_ROUND.min(2 * most_each);
        }
    }
    Ok(())
}
