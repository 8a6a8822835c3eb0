//! A position's value and its moves, in any game.

use serde_json::{Value, json};
use tdlab_any_game::{ErasedGame, ErasedPlayer};
use tdlab_core::error::refuse;
use tdlab_core::game::{Game, Playable, Turn};
use tdlab_core::stats::signed;
use tdlab_core::{Error, Result};
use tdlab_games::GameKind;
use tdlab_play::advice::Choice;
use tdlab_report::Table;

use crate::terminal::output::Output;
use crate::terminal::prospects::prospects;

pub struct Adviser<'a> {
    game: ErasedGame,
    name: &'a str,
    player: Box<dyn ErasedPlayer>,
    top: usize,
    output: Output,
}

impl<'a> Adviser<'a> {
    pub fn new(game: &GameKind, name: &'a str, top: Option<usize>, output: Output) -> Result<Self> {
        let game = game.erased();
        let player = game.player(name)?;
        let top = if player.is_program() { Some(1) } else { top };
        Ok(Self {
            game,
            name,
            player,
            top: top.unwrap_or(usize::MAX).max(1),
            output,
        })
    }

    pub fn answer(&mut self, position: &str) -> Result<()> {
        let state = self.game.read_position(position)?;
        let turn = self.game.turn(&state);
        let Some(side) = turn.side() else {
            refuse!("the game is over in `{position}`");
        };
        let mut choices = Vec::new();
        if let Turn::Decide(_) = turn {
            choices = self.player.rank(&self.game, &state, None)?;
            choices.truncate(self.top);
        }
        let estimate = match self.player.estimate(&self.game, &state) {
            // A player with no value of its own still ranks the moves.
            Err(Error::Input(_)) if !choices.is_empty() => None,
            estimate => Some(estimate?.for_side(side)),
        };
        let side = self.game.facts.sides[side.index()];
        let json = || {
            json!({
                "position": position, "side": side, "value": estimate.map(|it| it.points),
                "win": estimate.map(|it| it.win),
                "plays": Value::from_iter(choices.iter().map(|choice| self.json(choice))),
            })
        };
        let text = || {
            let mut paragraphs = vec![self.game.diagram(&state)];
            paragraphs.extend(estimate.map(|it| prospects(self.name, side, it)));
            paragraphs.extend(choices.first().map(|best| self.text(side, best, &choices)));
            if let Turn::Chance(_) = turn {
                let event = self.game.write_move(&state, 0);
                paragraphs.push(format!(
                    "Chance acts next. Add an event, such as `{event}`, for moves."
                ));
            }
            paragraphs.join("\n\n")
        };
        self.output.print(json, text)
    }

    fn json(&self, choice: &Choice<usize>) -> Value {
        let score = (!self.player.is_program()).then_some(choice.score);
        json!({ "play": choice.text, "score": score, "is_shallow": choice.is_shallow })
    }

    fn text(&self, side: &str, best: &Choice<usize>, choices: &[Choice<usize>]) -> String {
        let name = self.name;
        if self.player.is_program() {
            return format!("{name} plays {}, and rates no other move.", best.text);
        }
        let row = |choice: &Choice<usize>| {
            let loss = (!choice.is_shallow).then(|| format!("{:.3}", best.score - choice.score));
            let score = signed(choice.score, 3);
            vec![choice.text.clone(), score, loss.unwrap_or_default()]
        };
        let title = format!("{side} to move, as {name} scores it");
        let mut table = Table::new(title, &["Move", "Score", "Loss"], choices.iter().map(row));
        if choices.iter().any(|choice| choice.is_shallow) {
            table = table.note("Moves that were not searched have no loss.");
        }
        table.to_string()
    }
}
