//! What a reader must know about the result of a match or a tournament. Text and JSON print the
//! same list.

use serde_json::Value;
use tdlab_core::Result;
use tdlab_games::GameKind;
use tdlab_play::{MatchResult, names};
use tdlab_report::{thousands, wrapped};

use crate::terminal::output::Output;

#[derive(Default)]
pub struct Warnings(Vec<String>);

impl Warnings {
    pub fn add_for_players(&mut self, players: &[String]) {
        let notes = players.iter().map(|name| names::note_if_unfinished(name));
        self.0.extend(notes.flatten());
    }

    pub fn add(&mut self, warning: String) {
        if !self.0.contains(&warning) {
            self.0.push(warning);
        }
    }

    pub fn add_for_games(&mut self, game: &GameKind, results: &[MatchResult]) {
        let total = |count: fn(&MatchResult) -> u64| results.iter().map(count).sum::<u64>();
        let repeats = total(|result| result.repeats);
        let endless = total(|result| result.endless);
        if repeats > 0 {
            self.add(format!(
                "{} of the {} games repeated earlier ones move for move, and are not counted. \
                 A longer --opening makes more games differ.",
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
    pub fn print(&self, output: Output, mut json: Value, mut text: String) -> Result<()> {
        json["warnings"] = self.0.clone().into();
        for warning in &self.0 {
            text += &format!("\n{}", wrapped(&format!("Warning: {warning}")));
        }
        output.print(|| json, || text)
    }
}
