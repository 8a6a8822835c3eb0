//! `tdlab tournament`.

use serde_json::{Value, json};

use super::matches::{Series, describe};
use super::output::Output;
use super::progress::games_bar;
use crate::Result;
use crate::game::{Playable, with_game};
use crate::play::load_player;
use crate::play::tournament::Tournament;
use crate::report::{Table, thousands};
use crate::stats::Interval;

/// Play every player against every other, and rate them
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab tournament pubeval random checkpoints/first-try/*/seed-1")]
pub struct Args {
    /// Two or more players, as for `match`; the first is rated 0
    #[arg(required = true, num_args = 2..=100, value_name = "PLAYER")]
    players: Vec<String>,
    #[command(flatten)]
    series: Series,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let tournament = with_game!(self.series.game, game => self.play(&game))?;
        output.print(|| self.json(&tournament), || self.text(&tournament))
    }

    fn play<G: Playable>(&self, game: &G) -> Result<Tournament> {
        let players: Vec<_> =
            self.players.iter().map(|name| load_player(game, name)).collect::<Result<_>>()?;
        let bar = games_bar(self.series.games * (players.len() * (players.len() - 1) / 2) as u64);
        Tournament::play(game, &players, 0, self.series.games, self.series.seed, |played| {
            bar.set_position(played)
        })
    }

    fn json(&self, tournament: &Tournament) -> Value {
        let players = self.players.iter().zip(&tournament.ratings);
        let players = players.map(
            |(name, (rating, interval))| json!({ "name": name, "rating": rating, "rating_ci95": interval }),
        );
        let matches = tournament
            .matches
            .iter()
            .map(|(pair, result)| describe(pair.map(|player| self.players[player].as_str()), result));
        json!({ "players": players.collect::<Vec<_>>(), "matches": matches.collect::<Vec<_>>() })
    }

    fn text(&self, Tournament { matches, ratings }: &Tournament) -> String {
        let mut order: Vec<usize> = (0..self.players.len()).collect();
        order.sort_by(|&a, &b| ratings[b].0.total_cmp(&ratings[a].0));
        let rating = |(place, &player): (usize, &usize)| {
            let (rating, Interval(low, high)) = ratings[player];
            let interval = if player == 0 { "the anchor".into() } else { format!("{low:+.0} to {high:+.0}") };
            vec![(place + 1).to_string(), self.players[player].clone(), format!("{rating:+.0}"), interval]
        };
        let ranking = Table::new(
            "Ratings",
            &["", "Player", "Elo", "95% interval"],
            order.iter().enumerate().map(rating),
        )
        .note("A Bradley–Terry fit to all the wins at once; intervals are relative to the anchor.");

        let cell = |own: usize, other: usize| {
            let Some((_, result)) =
                matches.iter().find(|(pair, _)| *pair == [own.min(other), own.max(other)])
            else {
                return String::new();
            };
            let (mut wins, mut points) = (result.raw.wins.mean(), result.raw.points.mean());
            if own > other {
                (wins, points) = (1.0 - wins - result.draw_rate(), 0.0 - points);
            }
            format!("{:.1}% {points:+.3}", 100.0 * wins)
        };
        let row = |(place, &own): (usize, &usize)| {
            [(place + 1).to_string()].into_iter().chain(order.iter().map(|&other| cell(own, other))).collect()
        };
        let title = format!(
            "Each row's wins and points a game against each column, over {} games",
            thousands(matches[0].1.games)
        );
        let mut cross = Table::new(title, &[""], order.iter().enumerate().map(row));
        cross.header.extend((1..=order.len()).map(|place| place.to_string()));
        format!("{ranking}\n\n{cross}")
    }
}
