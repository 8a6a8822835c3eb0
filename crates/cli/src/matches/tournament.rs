//! `tdlab tournament`.

use serde_json::{Value, json};
use tdlab_any_game::MatchRules;
use tdlab_core::Result;
use tdlab_core::stats::{Interval, signed};
use tdlab_games::GameKind;
use tdlab_play::tournament::Tournament;
use tdlab_report::Table;

use super::intervals::Ranges;
use super::result::{self, counted};
use super::series::{Series, play_with_bar};
use super::warnings::Warnings;
use crate::terminal::output::Output;
use crate::terminal::progress::counting_bar;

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
        let play = |game: &GameKind| self.play(game, output);
        self.series.hold(&self.players, &play)
    }

    fn play(&self, game: &GameKind, output: Output) -> Result<()> {
        let players = self.players.iter().map(|name| game.player(name));
        let players = players.collect::<Result<Vec<_>>>()?;
        let games = self.series.games.unwrap_or(game.facts.match_games);
        let pairs = players.len() * (players.len() - 1) / 2;
        let bar = counting_bar(games * pairs as u64, "games");
        let tournament = Tournament::play(players.len(), self.series.seed, |[a, b], dice| {
            let mut rules = MatchRules::new(games, dice);
            rules.random_opening = self.series.opening;
            let pair = [&players[a], &players[b]];
            play_with_bar(&bar, |go_on| game.play(pair, rules, go_on))
        })?;
        bar.finish_and_clear();

        let results = Vec::from_iter(tournament.matches.iter().map(|&(_, result)| result));
        let mut warnings = Warnings::about_players(&self.players);
        warnings.add_for_games(game, &results);
        let json = self.json(&tournament, Ranges::new(game, 1.0));
        let text = self.text(&tournament, &counted(&results), game.facts.has_draws);
        warnings.print(output, json, text)
    }

    fn json(&self, tournament: &Tournament, ranges: Ranges) -> Value {
        let (mut players, mut matches) = (Vec::new(), Vec::new());
        for (name, (rating, interval)) in self.players.iter().zip(&tournament.ratings) {
            players.push(json!({ "name": name, "rating": rating, "rating_ci95": interval }));
        }
        for (pair, result) in &tournament.matches {
            let names = pair.map(|player| self.players[player].as_str());
            matches.push(result::json(names, result, ranges));
        }
        json!({ "players": players, "matches": matches })
    }

    fn text(&self, tournament: &Tournament, games: &str, has_draws: bool) -> String {
        let ratings = &tournament.ratings;
        let mut order: Vec<usize> = (0..self.players.len()).collect();
        order.sort_by(|&a, &b| ratings[b].0.total_cmp(&ratings[a].0));

        let mut ranking = Table::new("Ratings", &["", "Player", "Elo", "95% interval"], []).note(
            "A Bradley–Terry fit to all the results at once; intervals are relative to the anchor.",
        );
        let figures = if has_draws {
            "score"
        } else {
            "wins and points a game"
        };
        let title = format!("Each row's {figures} against each column, over {games} games");
        let mut cross = Table::new(title, &[""], []);
        for (place, &player) in (1u32..).zip(&order) {
            let (rating, Interval(low, high)) = ratings[player];
            let interval = match player {
                0 => "the anchor".into(),
                _ => format!("{} to {}", signed(low, 0), signed(high, 0)),
            };
            let name = self.players[player].clone();
            let row = vec![place.to_string(), name, signed(rating, 0), interval];
            ranking.rows.push(row);

            let mut row = vec![place.to_string()];
            for &other in &order {
                row.push(cross_cell(tournament, player, other, has_draws));
            }
            cross.rows.push(row);
            cross.header.push(place.to_string());
        }
        format!("{ranking}\n\n{cross}")
    }
}

/// How the player `own` did against `other`.
fn cross_cell(tournament: &Tournament, own: usize, other: usize, has_draws: bool) -> String {
    let wanted = [own.min(other), own.max(other)];
    let Some((_, result)) = tournament.matches.iter().find(|(pair, _)| *pair == wanted) else {
        return String::new();
    };
    let mut score = result.raw.score.mean();
    let mut points = result.raw.points.mean();
    if own > other {
        score = 1.0 - score;
        // Negating 0 would print its sign.
        points = 0.0 - points;
    }
    if has_draws {
        return format!("{:.1}%", 100.0 * score);
    }
    format!("{:.1}% {}", 100.0 * score, signed(points, 3))
}
