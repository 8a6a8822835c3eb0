//! `tdlab hint`.

use std::io::{BufRead, stdin};

use serde_json::json;

use super::output::{Output, say};
use crate::error::refuse;
use crate::game::backgammon::{Backgammon, Move, Play, Position};
use crate::game::{Game, Playable, Turn};
use crate::play::{Player, load_player, ranked_moves};
use crate::report::Table;
use crate::{Error, Result};

/// Rank the plays of a backgammon position
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab hint 4HPwATDgc/ABMA 31")]
pub struct Args {
    /// A GNU Position ID, or - to read `POSITION DICE` lines from standard input
    position: String,
    /// The roll, such as 31
    dice: Option<String>,
    /// Who is asked: a baseline, or the path of a checkpoint or run folder
    #[arg(long, value_name = "P", default_value = "pubeval")]
    player: String,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let mut player = load_player(&Backgammon, &self.player)?;
        if self.position != "-" {
            return answer(&mut *player, &self.position, self.dice.as_deref(), output);
        }
        // A bad line gets an answer too, so that a program can pair the lines that it sent and received.
        let mut bad_lines = 0;
        for (number, line) in (1..).zip(stdin().lock().split(b'\n')) {
            let line = line.map_err(|cause| Error::Failed(format!("cannot read standard input: {cause}")))?;
            let line = encoding_rs::UTF_8.decode_with_bom_removal(&line).0;
            let (id, dice) = line
                .trim()
                .split_once(char::is_whitespace)
                .map_or((line.trim(), None), |(id, dice)| (id, Some(dice)));
            match (!id.is_empty()).then(|| answer(&mut *player, id, dice.or(self.dice.as_deref()), output)) {
                Some(Err(Error::Input(problem))) => {
                    bad_lines += 1;
                    say(format!("line {number}: {problem}"));
                    output.print(|| json!({ "error": problem, "line": number }), String::new)?;
                }
                other => other.unwrap_or(Ok(()))?,
            }
        }
        if bad_lines > 0 {
            refuse!("{bad_lines} of the lines could not be answered");
        }
        Ok(())
    }
}

fn answer(player: &mut dyn Player<Backgammon>, id: &str, dice: Option<&str>, output: Output) -> Result<()> {
    let position = Position::from_id(id)?;
    if let Turn::Over(_) = Backgammon.turn(&position) {
        refuse!("the game is over in `{id}`: the side not on roll has borne off all its checkers");
    }
    let Some(dice) = dice else { refuse!("give the dice after the position, such as `{id} 31`") };
    let dice = dice.parse()?;
    let rolled = Backgammon.after(&position, Move::Roll(position.on_roll(), dice));
    let ranked = ranked_moves(&Backgammon, player, &rolled)
        .into_iter()
        .filter(|&(play, _)| play != Move::Play(Play::PASS));
    let plays: Vec<_> = ranked
        .map(|(play, score)| {
            (Backgammon.write_move(&rolled, play), Backgammon.after(&rolled, play).id(), score)
        })
        .collect();
    output.print(
        || {
            let plays = plays
                .iter()
                .map(|(play, result, score)| json!({ "play": play, "result": result, "score": score }));
            json!({ "position": position.id(), "dice": dice.to_string(), "plays": plays.collect::<Vec<_>>() })
        },
        || {
            let Some(&(.., best)) = plays.first() else {
                return format!("{}: {dice} cannot be played", position.id());
            };
            let rows = plays.iter().map(|(play, result, score)| {
                vec![play.clone(), format!("{score:+.3}"), format!("{:.3}", best - score), result.clone()]
            });
            Table::new(
                format!("{}: {dice} to play", position.id()),
                &["Play", "Score", "Loss", "Result"],
                rows,
            )
            .to_string()
        },
    )
}
