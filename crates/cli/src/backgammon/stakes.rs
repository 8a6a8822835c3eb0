//! The options `--cube` and `--length` of `tdlab match`.

use serde_json::Value;
use tdlab_any_game::{AnyPlayer, MatchRules};
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::Playable;
use tdlab_games::GameKind;
use tdlab_games::backgammon::match_play::stakes::Stakes;
use tdlab_games::backgammon::{Backgammon, Terms};
use tdlab_play::MatchResult;
use tdlab_report::Table;

use crate::terminal::arguments::number_in;

const USUAL_MATCHES: u64 = 1000;
const HIGHEST_USUAL_CUBE: f64 = 64.0;

/// Without either option, these methods describe a plain match of any game.
#[derive(clap::Args)]
pub struct StakesArgs {
    /// Play backgammon for money with the doubling cube
    #[arg(long)]
    cube: bool,
    /// Play backgammon matches to this many points, with the cube; --games then counts matches
    /// [default: 1000]
    #[arg(long, value_name = "N", value_parser = match_length, conflicts_with = "opening")]
    length: Option<u8>,
}

pub fn match_length(text: &str) -> Result<u8, String> {
    const MOST: u8 = Terms::LONGEST_JUDGED_MATCH;
    number_in(1..=MOST, text).ok_or_else(|| format!("expected from 1 to {MOST} points"))
}

impl StakesArgs {
    pub fn check_game(&self, name: &str) -> Result<()> {
        if name != Backgammon::NAME && self.length.is_some() {
            refuse!("--length is for backgammon, not for {name}");
        }
        if name != Backgammon::NAME && self.cube {
            refuse!("--cube is for backgammon: {name} has no doubling cube");
        }
        Ok(())
    }

    pub fn check_judge(&self, judge: &AnyPlayer) -> Result<()> {
        if self.length.is_some() && !judge.has_five_outputs {
            refuse!(
                "in matches, --luck needs a judge that knows about gammons \
                 (`network.outputs = \"points\"`)"
            );
        }
        Ok(())
    }

    /// For a `player` that ignores the cube. `name` is what the user called it.
    pub fn warning(&self, game: &GameKind, name: &str, player: &str) -> Result<Option<String>> {
        if !self.cube && self.length.is_none() {
            return Ok(None);
        }
        let player = game.player(player)?;
        let warning = format!(
            "`{name}` never doubles, always takes, and ignores the cube and the score when it \
             moves. Only gnubg and networks with `network.outputs = \"points\"` use the cube."
        );
        Ok((!player.is_program && !player.has_five_outputs).then_some(warning))
    }

    pub fn play(
        &self,
        game: &GameKind,
        players: [&AnyPlayer; 2],
        rules: MatchRules,
        go_on: &mut dyn FnMut(u64) -> bool,
    ) -> Result<MatchResult> {
        match self.length {
            Some(length) => Stakes::MatchTo(length).play(players, rules, go_on),
            None if self.cube => Stakes::Money.play(players, rules, go_on),
            None => game.play(players, rules, go_on),
        }
    }

    /// The default of `--games`.
    pub fn usual_count(&self, game: &GameKind) -> u64 {
        match self.length {
            Some(_) => USUAL_MATCHES,
            None => game.facts.match_games,
        }
    }

    /// The most by which a game's points are multiplied.
    pub fn highest(&self) -> f64 {
        if self.cube { HIGHEST_USUAL_CUBE } else { 1.0 }
    }

    /// What `--games` counts.
    pub fn plural(&self) -> &'static str {
        self.length.map_or("games", |_| "matches")
    }

    /// The same, for a title.
    pub fn unit(&self) -> String {
        match self.length {
            Some(length) => format!("matches to {length}"),
            None => "games".into(),
        }
    }

    /// Adapts a table of games that ends with its columns about points, which matches do not have.
    pub fn adapt_table(&self, mut table: Table) -> Table {
        if self.cube {
            table.title += ", with the cube";
        }
        match self.length {
            Some(_) => table.up_to_column("Points a game"),
            None => table,
        }
    }

    /// Adapts a result that is described as if it were of games.
    pub fn adapt_json(&self, mut json: Value) -> Value {
        if let Some(length) = self.length {
            as_matches(&mut json);
            json["length"] = length.into();
        }
        json
    }
}

fn as_matches(json: &mut Value) {
    match json {
        Value::Array(entries) => entries.iter_mut().for_each(as_matches),
        Value::Object(fields) => {
            fields.retain(|name, _| !name.starts_with("points"));
            if let Some(count) = fields.remove("games") {
                fields.insert("matches".into(), count);
            }
            fields.values_mut().for_each(as_matches);
        }
        _ => {}
    }
}
