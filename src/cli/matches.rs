//! `tdlab match`.

use serde_json::{Value, json};

use super::output::Output;
use super::progress::games_bar;
use super::which_game::WhichGame;
use crate::Result;
use crate::error::refuse;
use crate::game::{Chance, Playable, with_game};
use crate::play::{CHAMPION, Match, MatchResult, Score, load_net, load_player};
use crate::report::{Table, thousands};
use crate::stats::{Interval, Sample};

/// Play two players against each other, each game twice with the sides swapped
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab match champion pubeval --games 20000")]
pub struct Args {
    /// random, champion, uct-N, one of the game's own players, or the path of a checkpoint or run folder; add @N to look ahead
    a: String,
    /// Its opponent, in the same form
    b: String,
    #[command(flatten)]
    series: Series,
    /// Also give the result less the luck of the dice, as this network judges it [default: champion]
    #[arg(long, value_name = "JUDGE", num_args = 0..=1, require_equals = true)]
    luck: Option<Option<String>>,
    /// Play backgammon for money with the doubling cube
    #[arg(long)]
    cube: bool,
    /// How many random moves start each pair of games [default: the game's own]
    #[arg(long, value_name = "N")]
    opening: Option<u32>,
}

/// What a match and a tournament have in common.
#[derive(clap::Args)]
pub struct Series {
    #[command(flatten)]
    pub game: WhichGame,
    /// Games between two players, rounded up to whole pairs [default: the game's own; 10000 for backgammon]
    #[arg(long, value_name = "N", value_parser = super::count)]
    pub games: Option<u64>,
    /// Picks the dice
    #[arg(long, value_name = "S", default_value_t = 1)]
    pub seed: u64,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        with_game!(self.series.game.given([&self.a, &self.b]), game => self.play(&game, output))
    }

    fn play<G: Playable>(&self, game: &G, output: Output) -> Result<()> {
        if (self.cube || self.luck.is_some()) && G::CHANCE != Chance::Throughout {
            refuse!("--cube and --luck are for backgammon, not for {}", G::NAME);
        }
        let (a, b) = (load_player(game, &self.a)?, load_player(game, &self.b)?);
        let judge =
            self.luck.as_ref().map(|name| load_net(game, name.as_deref().unwrap_or(CHAMPION))).transpose()?;
        let games = self.series.games.unwrap_or(G::MATCH_GAMES);
        let (bar, opening) = (games_bar(games), self.opening.unwrap_or(G::RANDOM_OPENING));
        let contest = Match::new(game, [&*a, &*b]).games(games).seed(self.series.seed).cube(self.cube);
        let result = contest.random_opening(opening).luck_judge(judge.as_ref()).in_parallel().play_while(
            |played| {
                bar.set_position(played);
                true
            },
        )?;
        drop(bar);

        let mut table = self.table(&result, G::HAS_DRAWS);
        table.title += &match G::CHANCE {
            Chance::Throughout => {
                format!(" on paired dice{}", if self.cube { ", with the cube" } else { "" })
            }
            _ if opening > 0 => format!(", each opening of {opening} random moves from both sides"),
            _ => ", in pairs with the sides swapped".into(),
        };
        if self.cube {
            table.notes.push("Only gnubg and networks that know about gammons use the cube: others never double, and always take.".into());
        }
        if G::CHANCE == Chance::AtTheStart && games > G::MATCH_GAMES && opening == 0 {
            table.notes.push(format!(
                "Unless a player uses chance, only {} of these games differ, and the intervals are too narrow.",
                G::MATCH_GAMES
            ));
        }
        output.print(|| describe([&self.a, &self.b], &result), || table)
    }

    fn table(&self, result: &MatchResult, has_draws: bool) -> Table {
        let cells = |sample: &Sample, show: fn(f64) -> String| {
            [
                show(sample.mean()),
                sample
                    .interval()
                    .map_or("–".into(), |Interval(low, high)| format!("{} to {}", show(low), show(high))),
            ]
        };
        // Student's interval can reach past what a share can be.
        let percent = |share: f64| format!("{:.2}%", 100.0 * share.clamp(0.0, 1.0));
        let title = format!("{} against {}: {} games", self.a, self.b, thousands(result.games));
        if has_draws {
            let wins = (result.raw.wins.mean() * result.games as f64).round() as u64;
            let counts = [wins, result.draws, result.games - wins - result.draws].map(thousands);
            let row = counts.into_iter().chain(cells(&result.raw.score, percent)).collect();
            return Table::new(title, &["Wins", "Draws", "Losses", "Score", "95% interval"], [row]);
        }
        let row = |(name, score): (&str, Score)| {
            let (wins, points) = (cells(&score.wins, percent), cells(&score.points, |p| format!("{p:+.3}")));
            [name.to_owned()].into_iter().chain(wins).chain(points).collect()
        };
        let scores = [("as played", result.raw)]
            .into_iter()
            .chain(result.luck_adjusted.map(|score| ("luck-adjusted", score)));
        let mut table = Table::new(
            title,
            &["", "Wins", "95% interval", "Points a game", "95% interval"],
            scores.map(row),
        );
        if let Some(saving) = saving(result) {
            table.notes.push(format!(
                "Without the adjustment, the same precision would take {saving:.1} times the games."
            ));
        }
        table
    }
}

/// By what factor luck adjustment cuts the variance of the points.
fn saving(result: &MatchResult) -> Option<f64> {
    Some(result.raw.points.variance()? / result.luck_adjusted?.points.variance()?)
        .filter(|factor| factor.is_finite())
}

pub fn describe([a, b]: [&str; 2], result: &MatchResult) -> Value {
    let score = |Score { wins, score, points }| {
        json!({
            "win_rate": wins.mean(), "win_ci95": wins.interval(),
            "score": score.mean(), "score_ci95": score.interval(),
            "points_per_game": points.mean(), "points_ci95": points.interval(),
        })
    };
    let mut json = score(result.raw);
    (json["a"], json["b"]) = (a.into(), b.into());
    (json["games"], json["draw_rate"]) = (result.games.into(), result.draw_rate().into());
    if let Some(adjusted) = result.luck_adjusted {
        json["luck_adjusted"] = score(adjusted);
        json["luck_adjusted"]["variance_saving"] = saving(result).into();
    }
    json
}
