//! `tdlab match`.

use serde_json::{Value, json};

use super::output::Output;
use super::progress::games_bar;
use crate::Result;
use crate::game::{Playable, with_game};
use crate::play::{CHAMPION, Match, MatchResult, Score, load_net, load_player};
use crate::report::{Table, thousands};
use crate::stats::{Interval, Sample};

/// Play two players against each other on paired dice
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab match checkpoints/first-try/hidden=40/seed-1 pubeval --games 20000")]
pub struct Args {
    /// random, pubeval, minimax, champion, gnubg, or the path of a checkpoint or run folder; add @N to look ahead
    a: String,
    /// Its opponent, in the same form
    b: String,
    #[command(flatten)]
    series: Series,
    /// Also give the result less the luck of the dice, as this network judges it [default: champion]
    #[arg(long, value_name = "JUDGE", num_args = 0..=1, require_equals = true)]
    luck: Option<Option<String>>,
}

/// What a match and a tournament have in common.
#[derive(clap::Args)]
pub struct Series {
    /// The game to play
    #[arg(long, default_value = "backgammon")]
    pub game: String,
    /// Games between two players, rounded up to whole pairs
    #[arg(long, value_name = "N", default_value = "10000", value_parser = super::count)]
    pub games: u64,
    /// Picks the dice
    #[arg(long, value_name = "S", default_value_t = 1)]
    pub seed: u64,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let result = with_game!(self.series.game, game => self.play(&game))?;
        output.print(|| describe([&self.a, &self.b], &result), || self.table(&result))
    }

    fn play<G: Playable>(&self, game: &G) -> Result<MatchResult> {
        let (a, b) = (load_player(game, &self.a)?, load_player(game, &self.b)?);
        let judge =
            self.luck.as_ref().map(|name| load_net(game, name.as_deref().unwrap_or(CHAMPION))).transpose()?;
        let bar = games_bar(self.series.games);
        let contest = Match::new(game, [&*a, &*b]).games(self.series.games).seed(self.series.seed);
        contest.luck_judge(judge.as_ref()).in_parallel().play_while(|played| {
            bar.set_position(played);
            true
        })
    }

    fn table(&self, result: &MatchResult) -> Table {
        let cells = |sample: &Sample, show: fn(f64) -> String| {
            [
                show(sample.mean()),
                sample
                    .interval()
                    .map_or("–".into(), |Interval(low, high)| format!("{} to {}", show(low), show(high))),
            ]
        };
        let row = |(name, score): (&str, Score)| {
            let (wins, points) = (
                cells(&score.wins, |w| format!("{:.2}%", 100.0 * w)),
                cells(&score.points, |p| format!("{p:+.3}")),
            );
            [name.to_owned()].into_iter().chain(wins).chain(points).collect()
        };
        let scores = [("as played", result.raw)]
            .into_iter()
            .chain(result.luck_adjusted.map(|score| ("luck-adjusted", score)));
        let title =
            format!("{} against {}: {} games on paired dice", self.a, self.b, thousands(result.games));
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
    let score = |Score { wins, points }| json!({ "win_rate": wins.mean(), "win_ci95": wins.interval(), "points_per_game": points.mean(), "points_ci95": points.interval() });
    let mut json = score(result.raw);
    (json["a"], json["b"]) = (a.into(), b.into());
    (json["games"], json["draw_rate"]) = (result.games.into(), result.draw_rate().into());
    if let Some(adjusted) = result.luck_adjusted {
        json["luck_adjusted"] = score(adjusted);
        json["luck_adjusted"]["variance_saving"] = saving(result).into();
    }
    json
}
