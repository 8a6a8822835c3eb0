//! `tdlab tournament`.

use serde_json::{Value, json};
use tdlab_any_game::MatchRules;
use tdlab_core::Result;
use tdlab_core::stats::Interval;
use tdlab_games::GameKind;
use tdlab_play::tournament::Tournament;
use tdlab_report::Table;

use super::command::{Ranges, Series, describe, play_with_bar};
use super::match_warnings::Warnings;
use super::unit::Unit;
use crate::terminal::output::Output;
use crate::terminal::progress::counting_bar;
use crate::terminal::which_game::with_game;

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
        with_game(&self.series.game.given(&self.players), |game| {
            self.execute_for(game, output)
        })
    }

    fn execute_for(&self, game: &GameKind, output: Output) -> Result<()> {
        self.series.on_threads(|| self.play(game, output))
    }

    fn play(&self, game: &GameKind, output: Output) -> Result<()> {
        let players: Vec<_> = self
            .players
            .iter()
            .map(|name| game.player(name))
            .collect::<Result<_>>()?;
        let games = self.series.games.unwrap_or(game.facts.match_games);
        let bar = counting_bar(
            games * (players.len() * (players.len() - 1) / 2) as u64,
            "games",
        );
        let tournament = Tournament::play(players.len(), self.series.seed, |pair, dice| {
            let rules = MatchRules {
                random_opening: self.series.opening,
                ..MatchRules::new(games, dice)
            };
            play_with_bar(&bar, |go_on| {
                game.play(pair.map(|player| &players[player]), rules, go_on)
            })
        })?;
        bar.finish_and_clear();
        let results: Vec<_> = tournament
            .matches
            .iter()
            .map(|&(_, result)| result)
            .collect();
        let mut warnings = Warnings::about_players(&self.players);
        warnings.add_for_games(game, &results);
        warnings.print(
            output,
            || self.json(&tournament, Ranges::of(game, false)),
            || {
                self.text(
                    &tournament,
                    &Unit::Games.count(&results),
                    game.facts.has_draws,
                )
            },
        )
    }

    fn json(&self, tournament: &Tournament, ranges: Ranges) -> Value {
        let players = self.players.iter().zip(&tournament.ratings);
        let players = players.map(
            |(name, (rating, interval))| json!({ "name": name, "rating": rating, "rating_ci95": interval }),
        );
        let matches = tournament.matches.iter().map(|(pair, result)| {
            describe(
                pair.map(|player| self.players[player].as_str()),
                result,
                ranges,
            )
        });
        json!({ "players": players.collect::<Vec<_>>(), "matches": matches.collect::<Vec<_>>() })
    }

    fn text(
        &self,
        Tournament { matches, ratings }: &Tournament,
        games: &str,
        has_draws: bool,
    ) -> String {
        let mut order: Vec<usize> = (0..self.players.len()).collect();
        order.sort_by(|&a, &b| ratings[b].0.total_cmp(&ratings[a].0));
        let rating = |(place, &player): (usize, &usize)| {
            let (rating, Interval(low, high)) = ratings[player];
            let interval = if player == 0 {
                "the anchor".into()
            } else {
                format!("{low:+.0} to {high:+.0}")
            };
            vec![
                (place + 1).to_string(),
                self.players[player].clone(),
                format!("{rating:+.0}"),
                interval,
            ]
        };
        let ranking = Table::new(
            "Ratings",
            &["", "Player", "Elo", "95% interval"],
            order.iter().enumerate().map(rating),
        )
        .note(
            "A Bradley–Terry fit to all the results at once; intervals are relative to the anchor.",
        );

        let cell = |own: usize, other: usize| {
            let Some((_, result)) = matches
                .iter()
                .find(|(pair, _)| *pair == [own.min(other), own.max(other)])
            else {
                return String::new();
            };
            let mut score = result.raw.score.mean();
            let mut points = result.raw.points.mean();
            if own > other {
                (score, points) = (1.0 - score, 0.0 - points);
            }
            format!(
                "{:.1}%{}",
                100.0 * score,
                if has_draws {
                    String::new()
                } else {
                    format!(" {points:+.3}")
                }
            )
        };
        let row = |(place, &own): (usize, &usize)| {
            [(place + 1).to_string()]
                .into_iter()
                .chain(order.iter().map(|&other| cell(own, other)))
                .collect()
        };
        let title = format!(
            "Each row's {} against each column, over {games}",
            if has_draws {
                "score"
            } else {
                "wins and points a game"
            }
        );
        let mut cross = Table::new(title, &[""], order.iter().enumerate().map(row));
        cross
            .header
            .extend((1..=order.len()).map(|place| place.to_string()));
        format!("{ranking}\n\n{cross}")
    }
}
