//! `tdlab hint`.

use std::io::{BufRead, stdin};

use serde_json::json;

use super::output::{Output, say};
use crate::error::refuse;
use crate::game::backgammon::situation::Situation;
use crate::game::backgammon::{Backgammon, Dice, Move, Play};
use crate::game::{Game, Playable, Turn};
use crate::play::{CHAMPION, NetPlayer, Player, cube, load_net, load_player, ranked_moves, split_look_ahead};
use crate::report::Table;
use crate::{Error, Result};

/// Rank the plays of a backgammon position or, without dice, give its cube action
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab hint 4HPwATDgc/ABMA 31 --player champion@2")]
pub struct Args {
    /// A GNU Position ID, POSITION-ID:MATCH-ID or XGID=…; or - to read `POSITION [DICE]` lines from standard input
    position: String,
    /// The roll, such as 31, if the position does not include it
    dice: Option<String>,
    /// Who is asked, as for `match`
    #[arg(long, value_name = "P", default_value = CHAMPION)]
    player: String,
}

struct Adviser {
    name: String,
    player: Box<dyn Player<Backgammon>>,
    /// Loaded for the first cube decision.
    net: Option<NetPlayer<Backgammon>>,
    output: Output,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let mut adviser =
            Adviser { player: load_player(&Backgammon, &self.player)?, name: self.player, net: None, output };
        if self.position != "-" {
            return adviser.answer(&self.position, self.dice.as_deref());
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
            match (!id.is_empty()).then(|| adviser.answer(id, dice.or(self.dice.as_deref()))) {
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

impl Adviser {
    fn answer(&mut self, text: &str, dice: Option<&str>) -> Result<()> {
        let situation: Situation = text.parse()?;
        if let Turn::Over(_) = Backgammon.turn(&situation.position) {
            refuse!("the game is over in `{text}`: the side not on roll has borne off all its checkers");
        }
        if situation.is_match_play {
            say("note: this advice is for money, and ignores the match's score");
        }
        match dice.map(str::parse).transpose()?.or(situation.dice) {
            Some(dice) => self.plays(&situation, dice),
            None => self.cube(&situation),
        }
    }

    fn plays(&mut self, Situation { position, .. }: &Situation, dice: Dice) -> Result<()> {
        let rolled = Backgammon.after(position, Move::Roll(position.on_roll(), dice));
        let ranked = ranked_moves(&Backgammon, &mut *self.player, &rolled)?
            .into_iter()
            .filter(|&(play, _)| play != Move::Play(Play::PASS));
        let plays: Vec<_> = ranked
            .map(|(play, score)| {
                (Backgammon.write_move(&rolled, play), Backgammon.after(&rolled, play).id(), score)
            })
            .collect();
        self.output.print(
            || {
                let plays = plays.iter().map(|(play, result, score)| json!({ "play": play, "result": result, "score": score }));
                json!({ "position": position.id(), "dice": dice.to_string(), "plays": plays.collect::<Vec<_>>() })
            },
            || {
                let Some(&(.., best)) = plays.first() else { return format!("{position}\n\nX cannot play {dice}") };
                let rows = plays.iter().map(|(play, result, score)| vec![play.clone(), format!("{score:+.3}"), format!("{:.3}", best - score), result.clone()]);
                let title = format!("X to play {dice}, as {} scores it without the cube", self.name);
                format!("{position}\n\n{}", Table::new(title, &["Play", "Score", "Loss", "Result"], rows))
            },
        )
    }

    fn cube(&mut self, Situation { position, owner, .. }: &Situation) -> Result<()> {
        let net = match &mut self.net {
            Some(net) => net,
            empty => empty.insert(load_net(&Backgammon, &self.name).map_err(|cause| {
                Error::Input(format!("without dice this is a cube decision, and {cause}"))
            })?),
        };
        let equities = cube::equities(net, position, *owner, split_look_ahead(&self.name)?.1.unwrap_or(0))?;
        let choices = [
            ("no double", equities.no_double),
            ("double, take", equities.double_take),
            ("double, pass", equities.double_pass),
        ];
        self.output.print(
            || json!({ "position": position.id(), "cube": equities, "action": equities.action() }),
            || {
                let rows = choices.map(|(choice, equity)| vec![choice.into(), format!("{equity:+.3}")]);
                let title = format!("X on roll, for money. {} says: {}", self.name, equities.action());
                format!("{position}\n\n{}", Table::new(title, &["Choice", "X's equity"], rows))
            },
        )
    }
}
