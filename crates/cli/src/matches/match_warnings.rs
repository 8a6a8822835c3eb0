//! What a reader must know about the result of a match or a tournament. Text and JSON print the
//! same list.

use std::fmt::Display;

use serde_json::Value;
use tdlab_core::Result;
use tdlab_games::GameKind;
use tdlab_play::{MatchResult, names};
use tdlab_report::{thousands, wrapped};

use crate::terminal::output::Output;

#[derive(Default)]
pub struct Warnings(Vec<String>);

impl Warnings {
    pub fn about_players<'a>(players: impl IntoIterator<Item = &'a String>) -> Self {
        Self(
            players
                .into_iter()
                .filter_map(|name| names::note_if_unfinished(name))
                .collect(),
        )
    }

    pub fn add(&mut self, warning: String) {
        if !self.0.contains(&warning) {
            self.0.push(warning);
        }
    }

    /// For a match with the cube. `player` is the one that the user's `name` stands for.
    pub fn add_if_ignoring_the_cube(
        &mut self,
        game: &GameKind,
        name: &str,
        player: &str,
    ) -> Result<()> {
        let player = game.player(player)?;
        if !player.is_program && !player.is_oracle {
            self.add(format!(
                "`{name}` never doubles, always takes, and ignores the cube and the score when it moves. Only gnubg \
                 and networks with `network.outputs = \"points\"` use the cube."
            ));
        }
        Ok(())
    }

    pub fn add_for_games(&mut self, game: &GameKind, results: &[MatchResult]) {
        let total = |count: fn(&MatchResult) -> u64| results.iter().map(count).sum::<u64>();
        let (repeats, endless) = (
            total(|result| result.repeats),
            total(|result| result.endless),
        );
        if repeats > 0 {
            self.add(format!(
                "{} of the {} games repeated earlier ones move for move, and are not counted. A longer --opening \
                 makes more games differ.",
                thousands(repeats),
                thousands(total(MatchResult::played))
            ));
        }
        if endless > 0 {
            self.add(format!(
                "Games that count as draws because they had not ended after {} moves: {}.",
                thousands(game.facts.longest_game as u64),
                thousands(endless)
            ));
        }
    }

    /// Prints a result with them.
    pub fn print<T: Display>(
        &self,
        output: Output,
        json: impl FnOnce() -> Value,
        text: impl FnOnce() -> T,
    ) -> Result<()> {
        let json = || {
            let mut json = json();
            json["warnings"] = self.0.clone().into();
            json
        };
        let text = || {
            let warnings = self
                .0
                .iter()
                .map(|warning| wrapped(&format!("Warning: {warning}")));
            [text().to_string()]
                .into_iter()
                .chain(warnings)
                .collect::<Vec<_>>()
                .join("\n")
        };
        output.print(json, text)
    }
}
