//! `tdlab match`.

use indicatif::ProgressBar;
use serde_json::{Value, json};
use tdlab_any_game::MatchRules;
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Chance, Playable};
use tdlab_core::stats::{Bounds, Interval, Sample};
use tdlab_core::stop::thread_pool;
use tdlab_games::GameKind;
use tdlab_games::backgammon::Backgammon;
use tdlab_games::backgammon::match_play::stakes::Stakes;
use tdlab_play::{CHAMPION, MatchResult, Score};
use tdlab_report::{Table, thousands};

use super::match_of_seeds::SeedMatches;
use super::match_warnings::Warnings;
use super::unit::Unit;
use crate::terminal::output::Output;
use crate::terminal::progress::counting_bar;
use crate::terminal::which_game::{WhichGame, with_game};

const USUAL_MATCHES: u64 = 1000;

/// Play two players against each other, each game twice with the sides swapped
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab match champion pubeval --games 20000")]
pub struct Args {
    /// random, champion, uct-N, one of the game's own players, or the path of a checkpoint, a run's
    /// folder or a configuration's, whose seeds each play; add @N to look ahead
    a: String,
    /// Its opponent, in the same form
    b: String,
    #[command(flatten)]
    series: Series,
    /// Also give the result less the luck of the dice, as this network judges it [default:
    /// champion]
    #[arg(long, value_name = "JUDGE", num_args = 0..=1, require_equals = true)]
    luck: Option<Option<String>>,
    /// Play backgammon for money with the doubling cube
    #[arg(long)]
    cube: bool,
    /// Play backgammon matches to this many points, with the cube; --games then counts matches
    /// [default: 1000]
    #[arg(long, value_name = "N", value_parser = crate::terminal::arguments::match_length, conflicts_with = "opening")]
    length: Option<u8>,
}

/// What a match and a tournament have in common.
#[derive(clap::Args)]
pub struct Series {
    #[command(flatten)]
    pub game: WhichGame,
    /// Games between two players, rounded up to whole pairs [default: the game's own; 10000 for
    /// backgammon]
    #[arg(long, value_name = "N", value_parser = crate::terminal::arguments::count)]
    pub games: Option<u64>,
    /// How many random moves start each pair of games [default: the game's own]
    #[arg(long, value_name = "N")]
    pub opening: Option<u32>,
    /// Picks the dice
    #[arg(long, value_name = "S", default_value_t = 1)]
    pub seed: u64,
    /// Threads to play on [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = crate::terminal::arguments::jobs)]
    jobs: Option<usize>,
}

impl Series {
    /// Does the work on as many threads as were asked for.
    pub fn on_threads(&self, work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
        match self.jobs {
            Some(jobs) => thread_pool(jobs)?.install(work),
            None => work(),
        }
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

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let game = self.series.game.given([&self.a, &self.b]);
        with_game(&game, |game| {
            self.series.on_threads(|| self.play(game, output))
        })
    }

    /// Backgammon's stakes, if the options ask for any.
    fn stakes(&self, game: &GameKind) -> Result<Option<Stakes>> {
        let name = game.facts.name;
        match self.length {
            Some(_) if name != Backgammon::NAME => {
                refuse!("--length is for backgammon, not for {name}")
            }
            Some(length) => Ok(Some(Stakes::MatchTo(length))),
            None if self.cube && name != Backgammon::NAME => {
                refuse!("--cube is for backgammon: {name} has no doubling cube")
            }
            None => Ok(self.cube.then_some(Stakes::Money)),
        }
    }

    fn play(&self, game: &GameKind, output: Output) -> Result<()> {
        let stakes = self.stakes(game)?;
        if self.luck.is_some() && game.facts.chance != Chance::Throughout {
            refuse!(
                "--luck is for backgammon and other games with dice, not for {}",
                game.facts.name
            );
        }
        let judge = self
            .luck
            .as_ref()
            .map(|name| game.judge(name.as_deref().unwrap_or(CHAMPION)))
            .transpose()?;
        if self.length.is_some() && judge.as_ref().is_some_and(|judge| !judge.is_oracle) {
            refuse!(
                "in matches, --luck needs a judge that knows about gammons (`network.outputs = \"points\"`)"
            );
        }
        let unit = self.length.map_or(Unit::Games, Unit::MatchesTo);
        let games = self.series.games.unwrap_or(if self.length.is_some() {
            USUAL_MATCHES
        } else {
            game.facts.match_games
        });
        let opening = self.series.opening.unwrap_or(game.facts.random_opening);
        let mut warnings = Warnings::about_players([&self.a, &self.b]);
        let of_seeds = SeedMatches::between([&self.a, &self.b], self.series.seed, &mut warnings)?;
        if stakes.is_some() {
            let names = [&self.a, &self.b];
            let players = of_seeds
                .as_ref()
                .map_or(names, |matches| matches.fixtures[0].players.each_ref());
            for (name, player) in names.into_iter().zip(players) {
                warnings.add_if_ignoring_the_cube(game, name, player)?;
            }
        }
        let bar = counting_bar(
            games
                * of_seeds
                    .as_ref()
                    .map_or(1, |matches| matches.fixtures.len() as u64),
            unit.plural(),
        );
        let play = |[a, b]: [&String; 2], seed: u64| {
            let players = [&game.player(a)?, &game.player(b)?];
            let rules = MatchRules {
                random_opening: Some(opening),
                luck_judge: judge.as_ref(),
                ..MatchRules::new(games, seed)
            };
            play_with_bar(&bar, |go_on| match stakes {
                Some(stakes) => stakes.play(players, rules, go_on),
                None => game.play(players, rules, go_on),
            })
        };
        let ranges = Ranges::of(game, self.cube);
        let conditions = match game.facts.chance {
            Chance::Throughout if self.cube => " on paired dice, with the cube".into(),
            Chance::Throughout => " on paired dice".into(),
            _ if opening > 0 => format!(", each opening of {opening} random moves from both sides"),
            _ => ", in pairs with the sides swapped".into(),
        };
        if let Some(matches) = of_seeds {
            let results = matches
                .fixtures
                .iter()
                .map(|fixture| play(fixture.players.each_ref(), fixture.dice));
            let results: Vec<MatchResult> = results.collect::<Result<_>>()?;
            bar.finish_and_clear();
            warnings.add_for_games(game, &results);
            let mut table = matches.table(game, &results, ranges.points, unit);
            table.title += &conditions;
            let json = || unit.relabel(matches.json(&results, ranges.points));
            return warnings.print(output, json, || table.narrow());
        }
        let result = play([&self.a, &self.b], self.series.seed)?;
        bar.finish_and_clear();
        warnings.add_for_games(game, &[result]);
        let mut table = self.table(&result, ranges, unit, game.facts.has_draws);
        table.title += &conditions;
        warnings.print(
            output,
            || unit.relabel(describe([&self.a, &self.b], &result, ranges)),
            || table,
        )
    }

    fn table(&self, result: &MatchResult, ranges: Ranges, unit: Unit, has_draws: bool) -> Table {
        let cells = |sample: &Sample, interval: Option<Interval>, show: fn(f64) -> String| {
            [
                show(sample.mean()),
                interval.map_or("–".into(), |Interval(low, high)| {
                    format!("{} to {}", show(low), show(high))
                }),
            ]
        };
        let percent = |share: f64| format!("{:.2}%", 100.0 * share.clamp(0.0, 1.0));
        let as_played = ranges.as_played(&result.raw, self.a == self.b);
        let adjusted = result
            .luck_adjusted
            .map(|score| ("luck-adjusted", score, ranges.adjusted(&score)));
        let title = format!("{} against {}: {}", self.a, self.b, unit.count(&[*result]));
        let mut table = if has_draws {
            let wins = (result.raw.wins.mean() * result.games as f64).round() as u64;
            let counts = [wins, result.draws, result.games - wins - result.draws].map(thousands);
            let mut rows = vec![
                [
                    &counts[..],
                    &cells(&result.raw.score, as_played.score, percent),
                ]
                .concat(),
            ];
            if let Some((name, score, intervals)) = adjusted {
                let label = [name, "", ""].map(String::from);
                rows.push([&label[..], &cells(&score.score, intervals.score, percent)].concat());
            }
            Table::new(
                title,
                &["Wins", "Draws", "Losses", "Score", "95% interval"],
                rows,
            )
        } else {
            let row = |(name, score, intervals): (&str, Score, Intervals)| {
                let wins = cells(&score.wins, intervals.wins, percent);
                let points = cells(&score.points, intervals.points, |points| {
                    format!("{points:+.3}")
                });
                [name.to_owned()]
                    .into_iter()
                    .chain(wins)
                    .chain(points)
                    .collect()
            };
            let scores = [("as played", result.raw, as_played)]
                .into_iter()
                .chain(adjusted);
            Table::new(
                title,
                &["", "Wins", "95% interval", "Points a game", "95% interval"],
                scores.map(row),
            )
        };
        if let Some(saving) = saving(result) {
            table.notes.push(format!(
                "Without the adjustment, the same precision would take {saving:.1} times the {}.",
                unit.plural()
            ));
        }
        unit.without_points(table)
    }
}

/// By what factor luck adjustment cuts the variance of the points.
fn saving(result: &MatchResult) -> Option<f64> {
    Some(result.raw.points.variance()? / result.luck_adjusted?.points.variance()?)
        .filter(|factor| factor.is_normal())
}

/// What the results of a game can be.
#[derive(Clone, Copy)]
pub struct Ranges {
    has_cube: bool,
    points: Bounds,
}

/// The intervals of a [`Score`].
struct Intervals {
    wins: Option<Interval>,
    score: Option<Interval>,
    points: Option<Interval>,
}

impl Ranges {
    pub fn of(game: &GameKind, has_cube: bool) -> Self {
        const HIGHEST_USUAL_CUBE: f64 = 64.0;
        let most = f64::from(game.facts.max_points);
        let points = Bounds::either_side_of_zero(if has_cube {
            HIGHEST_USUAL_CUBE * most
        } else {
            most
        });
        Self { has_cube, points }
    }

    fn as_played(
        self,
        Score {
            wins,
            score,
            points,
        }: &Score,
        is_against_itself: bool,
    ) -> Intervals {
        // A deterministic player gets exactly even with itself, and no more games could change
        // that.
        if is_against_itself && points.variance() == Some(0.0) && points.mean() == 0.0 {
            return Intervals {
                wins: wins.interval().map(|wins| Bounds::SHARE.clip(wins)),
                score: score.interval(),
                points: points.interval(),
            };
        }
        // The cube's rare high stakes would swamp an allowance for unseen results, so it gets
        // Student's interval.
        let points = if self.has_cube && points.variance() > Some(0.0) {
            points.interval()
        } else {
            self.points.interval_over_games(points)
        };
        Intervals {
            wins: Bounds::SHARE.interval_over_games(wins),
            score: Bounds::SHARE.interval_over_games(score),
            points,
        }
    }

    /// An adjusted result can lie anywhere, but its true mean cannot.
    fn adjusted(
        self,
        Score {
            wins,
            score,
            points,
        }: &Score,
    ) -> Intervals {
        let within = |bounds: Bounds, sample: &Sample| {
            sample.interval().map(|interval| bounds.clip(interval))
        };
        Intervals {
            wins: within(Bounds::SHARE, wins),
            score: within(Bounds::SHARE, score),
            points: within(self.points, points),
        }
    }
}

pub fn describe([a, b]: [&str; 2], result: &MatchResult, ranges: Ranges) -> Value {
    let score = |Score {
                     wins,
                     score,
                     points,
                 },
                 intervals: Intervals| {
        json!({
            "win_rate": wins.mean(), "win_ci95": intervals.wins,
            "score": score.mean(), "score_ci95": intervals.score,
            "points_per_game": points.mean(), "points_ci95": intervals.points,
        })
    };
    let mut json = score(result.raw, ranges.as_played(&result.raw, a == b));
    (json["a"], json["b"]) = (a.into(), b.into());
    (json["games"], json["draw_rate"]) = (result.games.into(), result.draw_rate().into());
    json["repeats"] = result.repeats.into();
    if let Some(adjusted) = result.luck_adjusted {
        json["luck_adjusted"] = score(adjusted, ranges.adjusted(&adjusted));
        json["luck_adjusted"]["variance_saving"] = saving(result).into();
    }
    json
}
