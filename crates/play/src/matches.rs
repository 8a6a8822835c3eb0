//! Matches on paired dice.
//!
//! Each sequence of dice is played twice with the seats swapped, and the pair is one observation. A
//! deterministic player therefore scores exactly zero against itself. A pair that only [repeats](super::repeats)
//! an earlier one counts once.

use std::time::{Duration, Instant};

use rayon::prelude::*;
use tdlab_core::game::{Game, Side};
use tdlab_core::stats::Sample;
use tdlab_core::{Result, fault};

use super::luck::Luck;
use super::repeats::{Course, Repeats};
use super::{NetPlayer, Player, Table};

/// Between two looks at the progress callback, each thread plays one pair at first, and more while that is quick.
const MOST_PAIRS_IN_A_ROUND: u64 = 32;
const QUICK_ROUND: Duration = Duration::from_millis(200);

/// The first player's results, with one observation for each pair of games.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct Score {
    /// The share of games won.
    pub wins: Sample,
    /// The share of games won, with a draw as a half.
    pub score: Sample,
    /// Points a game.
    pub points: Sample,
}

/// How a match went for its first player.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
#[non_exhaustive]
pub struct MatchResult {
    /// The games that count, on which all the other figures rest.
    pub games: u64,
    /// Games that do not count, since players that use no chance had played them before.
    pub repeats: u64,
    /// Games that nobody won.
    pub draws: u64,
    /// Those of the draws that had not ended by [`Game::LONGEST_GAME`].
    pub endless: u64,
    /// What happened.
    pub raw: Score,
    /// The same with the luck of the dice subtracted, if the match had a judge.
    pub luck_adjusted: Option<Score>,
}

/// A match between two players.
///
/// ```
/// use tdlab::game::backgammon::Backgammon;
/// use tdlab::play::{Match, load_player};
///
/// let (pubeval, random) = (load_player(&Backgammon, "pubeval")?, load_player(&Backgammon, "random")?);
/// let result = Match::new(&Backgammon, [&*pubeval, &*random]).games(200).play()?;
/// assert!(result.raw.wins.mean() > 0.95);
/// # Ok::<(), tdlab::Error>(())
/// ```
#[must_use]
pub struct Match<'a, G: Game> {
    game: &'a G,
    players: [&'a dyn Player<G>; 2],
    pairs: u64,
    seed: u64,
    judge: Option<&'a NetPlayer<G>>,
    threads: usize,
    has_cube: bool,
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

/// One of a pair's two contests, for the first player.
#[derive(Default)]
struct Played {
    points: i32,
    luck: Luck,
    course: Course,
    was_endless: bool,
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
        let points = table.play(seed, number, |state, mv| {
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
            has_cube: false,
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

    /// Lets the players double, in a game that has a cube. Those that can also move with the cube in mind.
    pub fn cube(self, has_cube: bool) -> Self {
        Self { has_cube, ..self }
    }

    /// Sets how many decisions start each pair of games at random, in place of [`Game::RANDOM_OPENING`].
    pub fn random_opening(self, opening: u32) -> Self {
        Self { opening, ..self }
    }

    /// For a match of which only the means are wanted. An opening that was drawn at random then counts as often as it
    /// came up, which leaves them unbiased.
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
        let mut all = MatchResult {
            luck_adjusted: self.judge.map(|_| Score::default()),
            ..Default::default()
        };
        let mut distinct = all;
        let mut repeats = Repeats::new(self.has_player_that_remembers());
        let start = if self.has_cube {
            self.game.with_cube(self.game.start())
        } else {
            self.game.start()
        };
        let seat = |_| {
            (
                Table {
                    start: start.clone(),
                    has_cube: self.has_cube,
                    opening: self.opening,
                    ..Table::new(self.game, self.players)
                },
                self.judge.cloned(),
            )
        };
        let mut seats: Vec<_> = (0..self.pairs.min(self.threads as u64)).map(seat).collect();
        let mut pairs_each = 1;
        while all.games < 2 * self.pairs && go_on(all.games) {
            let done = all.games / 2;
            let clock = Instant::now();
            let share = pairs_each.min((self.pairs - done).div_ceil(self.threads as u64));
            let play_share =
                |(thread, (table, judge)): (usize, &mut (Table<G>, Option<NetPlayer<G>>))| {
                    let first = done + thread as u64 * share;
                    let pairs = first..(first + share).min(self.pairs);
                    pairs
                        .map(|pair| self.play_pair(table, judge.as_mut(), pair))
                        .collect::<Result<Vec<_>>>()
                };
            let shares: Vec<_> = match &mut seats[..] {
                [only] => vec![play_share((0, only))?],
                several => several
                    .par_iter_mut()
                    .enumerate()
                    .map(play_share)
                    .collect::<Result<_>>()?,
            };
            for pair in shares.iter().flatten() {
                all.add(pair);
                if repeats.is_new(pair.each_ref().map(|game| &game.course)) {
                    distinct.add(pair);
                }
            }
            if clock.elapsed() < QUICK_ROUND {
                pairs_each = MOST_PAIRS_IN_A_ROUND.min(2 * pairs_each);
            }
        }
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
        fault::catch(|| Ok([play(Side::First)?, play(Side::Second)?]))?
    }
}

impl MatchResult {
    /// From the first player's points in each game of whole pairs.
    #[doc(hidden)]
    pub fn of_games(points: &[i8]) -> Self {
        let mut result = Self::default();
        for pair in points.as_chunks::<2>().0 {
            result.add(&pair.map(|points| Played {
                points: points.into(),
                ..Played::default()
            }));
        }
        result
    }

    fn add(&mut self, pair: &[Played; 2]) {
        let mean = |of: &dyn Fn(&Played) -> f64| (of(&pair[0]) + of(&pair[1])) / 2.0;
        let wins = mean(&|game| f64::from(u8::from(game.points > 0)));
        let points = mean(&|game| game.points.into());
        let score = mean(&|game| f64::from(game.points.signum() + 1) / 2.0);
        self.games += 2;
        self.raw.score.add(score);
        self.draws += pair.iter().filter(|game| game.points == 0).count() as u64;
        self.endless += pair.iter().filter(|game| game.was_endless).count() as u64;
        self.raw.wins.add(wins);
        self.raw.points.add(points);
        if let Some(adjusted) = &mut self.luck_adjusted {
            adjusted.wins.add(wins - mean(&|game| game.luck.wins));
            adjusted.score.add(score - mean(&|game| game.luck.wins));
            adjusted.points.add(points - mean(&|game| game.luck.points));
        }
    }

    /// All the games that were played, the repeats included.
    pub fn played(&self) -> u64 {
        self.games + self.repeats
    }

    /// The share of games that nobody won.
    pub fn draw_rate(&self) -> f64 {
        self.draws as f64 / self.games as f64
    }
}
