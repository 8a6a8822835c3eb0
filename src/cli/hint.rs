//! `tdlab hint`.

use std::io::{BufRead, stdin};

use serde_json::{Value, json};

use super::output::{Output, say};
use super::progress::counting_bar;
use crate::error::refuse;
use crate::game::backgammon::situation::Situation;
use crate::game::backgammon::{Backgammon, Dice, Move, Play, Position, cube};
use crate::game::{Game, Playable, Side, Turn};
use crate::net::Head;
use crate::play::names::Loaded;
use crate::play::rollout::Rollout;
use crate::play::{CHAMPION, Judgement, NetPlayer, Player, judged_moves, load_net, names};
use crate::report::Table;
use crate::stats::{Interval, Sample};
use crate::{Error, Result};

const USUAL_PLAYS_ROLLED_OUT: usize = 3;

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
    /// Also play the position, or each of the leading plays, out this many times
    #[arg(long, value_name = "GAMES", num_args = 0..=1, default_missing_value = "216", value_parser = games)]
    rollout: Option<u64>,
    /// How many plays to show or, with --rollout, to roll out [default: all, or 3]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
}

fn games(text: &str) -> Result<u64, String> {
    const MOST: u64 = 1_000_000;
    super::count(text)
        .ok()
        .filter(|games| (2..=MOST).contains(games))
        .ok_or(format!("expected 2 to {MOST} games"))
}

/// The points for the side on roll, and their interval.
fn rolled_out(sample: &Sample) -> String {
    format!("{:+.3} ± {:.3}", sample.mean(), sample.interval().map_or(0.0, Interval::half_width))
}

fn describe(sample: &Sample) -> Value {
    json!({ "games": sample.count(), "points": sample.mean(), "points_ci95": sample.interval() })
}

fn rollout_note(games: u64) -> String {
    format!(
        "The rollout is {games} games without the cube, less the luck of the dice, with its 95% interval."
    )
}

struct Adviser {
    name: String,
    player: Box<dyn Player<Backgammon>>,
    net: Option<NetPlayer<Backgammon>>,
    rollout: Option<u64>,
    top: Option<usize>,
    output: Output,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let Loaded { player, net } = names::load(&Backgammon, &self.player)?;
        let name = self.player.clone();
        let mut adviser = Adviser { player, net, name, rollout: self.rollout, top: self.top, output };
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
        if let Some(caveat) = situation.caveat() {
            say(format!("note: {caveat}"));
        }
        match dice.map(str::parse).transpose()?.or(situation.dice) {
            Some(dice) => self.plays(&situation, dice),
            None => self.cube(&situation),
        }
    }

    /// `side`'s points from `position`, if a rollout was asked for.
    fn roll_out(&self, position: &Position, side: Side) -> Result<Option<Sample>> {
        let play = |games| {
            let judge = self.net.clone().map_or_else(|| load_net(&Backgammon, CHAMPION), Ok)?;
            let bar = counting_bar(games, "games");
            let rollout = Rollout { game: &Backgammon, player: &*self.player, judge: &judge, games };
            rollout.play(position, side, || bar.inc(1))
        };
        self.rollout.map(play).transpose()
    }

    fn plays(&mut self, Situation { position, .. }: &Situation, dice: Dice) -> Result<()> {
        let rolled = Backgammon.after(position, Move::Roll(position.on_roll(), dice));
        let ranked = judged_moves(&Backgammon, &mut *self.player, &rolled, None)?
            .into_iter()
            .filter(|&(play, _)| play != Move::Play(Play::PASS))
            .take(self.top.filter(|_| self.rollout.is_none()).map_or(usize::MAX, |top| top.max(1)));
        let describe_play = |(rank, (play, judged)): (usize, _)| {
            let result = Backgammon.after(&rolled, play);
            let rollout = if rank < self.top.unwrap_or(USUAL_PLAYS_ROLLED_OUT) {
                self.roll_out(&result, position.on_roll())?
            } else {
                None
            };
            Ok((Backgammon.write_move(&rolled, play), result.id(), judged, rollout))
        };
        let asked_plies = names::split_look_ahead::<Backgammon>(&self.name)?.1.unwrap_or(0);
        let depth = |judged: &Judgement| judged.plies.unwrap_or(asked_plies);
        let plays: Vec<(_, _, Judgement, _)> =
            ranked.enumerate().map(describe_play).collect::<Result<_>>()?;
        let json = || {
            let plays = plays.iter().map(|(play, result, judged, rollout)| {
                let mut entry =
                    json!({ "play": play, "result": result, "score": judged.score, "depth": depth(judged) });
                if let Some(sample) = &rollout {
                    entry["rollout"] = describe(sample);
                }
                entry
            });
            json!({ "position": position.id(), "dice": dice.to_string(), "plays": plays.collect::<Vec<_>>() })
        };
        let text = || {
            let Some(&(_, _, best, _)) = plays.first() else {
                return format!("{position}\n\nX cannot play {dice}");
            };
            let rows = plays.iter().map(|(play, result, judged, rollout)| {
                let rollout = rollout.as_ref().map(rolled_out).unwrap_or_default();
                let loss = format!("{:.3}", best.score - judged.score);
                vec![
                    play.clone(),
                    if depth(&best) > 0 { depth(judged).to_string() } else { String::new() },
                    format!("{:+.3}", judged.score),
                    if depth(judged) == depth(&best) { loss } else { String::new() },
                    rollout,
                    result.clone(),
                ]
            });
            let title = format!("X to play {dice}, as {} scores it without the cube", self.name);
            let mut table = Table::new(title, &["Play", "Plies", "Score", "Loss", "Rollout", "Result"], rows)
                .without_empty_columns();
            if plays.iter().any(|(_, _, judged, _)| depth(judged) < depth(&best)) {
                table.notes.push("Scores at different depths cannot be compared, so plays that were not searched have no loss.".into());
            }
            table.notes.extend(self.rollout.map(rollout_note));
            format!("{position}\n\n{table}")
        };
        self.output.print(json, text)
    }

    fn cube(&mut self, Situation { position, owner, .. }: &Situation) -> Result<()> {
        let Some(net) = self.net.as_mut().filter(|net| net.head() == Head::Points) else {
            refuse!(
                "without dice this is a cube decision, and `{}` is not a network that knows about gammons \
                 (`network.outputs = \"points\"`)",
                self.name
            );
        };
        let plies = names::split_look_ahead::<Backgammon>(&self.name)?.1.unwrap_or(0);
        let equities = cube::equities(net, position, *owner, plies);
        let rollout = self.roll_out(position, position.on_roll())?;
        let json = || {
            let mut json =
                json!({ "position": position.id(), "cube": equities, "action": equities.action() });
            if let Some(sample) = &rollout {
                json["rollout"] = describe(sample);
            }
            json
        };
        let text = || {
            let choices = [
                ("no double", equities.no_double),
                ("double, take", equities.double_take),
                ("double, pass", equities.double_pass),
            ];
            let rows = choices.map(|(choice, equity)| vec![choice.into(), format!("{equity:+.3}")]);
            let title = format!("X on roll, for money. {} says: {}", self.name, equities.action());
            let mut table = Table::new(title, &["Choice", "X's equity"], rows);
            table.rows.extend(rollout.iter().map(|sample| vec!["rollout".into(), rolled_out(sample)]));
            table.notes.extend(self.rollout.map(rollout_note));
            format!("{position}\n\n{table}")
        };
        self.output.print(json, text)
    }
}
