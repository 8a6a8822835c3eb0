//! `tdlab hint`.

use std::io::{BufRead, stdin};

use serde_json::json;

use super::advice::{CubeAdvice, PlayAdvice, RatedPlay};
use super::output::{Output, say};
use super::progress::counting_bar;
use crate::error::refuse;
use crate::game::backgammon::cube::CubeDecision;
use crate::game::backgammon::outlook::Outlook;
use crate::game::backgammon::{Backgammon, Chances, Move, Play, Position};
use crate::game::{Game, Playable, Side, Turn};
use crate::play::names::Loaded;
use crate::play::rollout::Rollout;
use crate::play::{CHAMPION, NetPlayer, Player, judged_moves, load_net, names};
use crate::stats::Sample;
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
    /// Ignore the ID's score and rules: rank the plays without the cube, and judge the cube for money
    #[arg(long)]
    money: bool,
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

struct Adviser<'a> {
    args: &'a Args,
    player: Box<dyn Player<Backgammon>>,
    net: Option<NetPlayer<Backgammon>>,
    plies: u32,
    output: Output,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let Loaded { player, net } = names::load(&Backgammon, &self.player)?;
        let plies = names::plies_of::<Backgammon>(&self.player)?;
        let mut adviser = Adviser { args: &self, player, net, plies, output };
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

impl Adviser<'_> {
    fn answer(&mut self, text: &str, dice: Option<&str>) -> Result<()> {
        let position = Position::from_any_id(text)?;
        let position = if self.args.money { position.cubeless() } else { position };
        if let Turn::Over(_) = Backgammon.turn(&position) {
            refuse!("the game is over in `{text}`: the side not on roll has borne off all its checkers");
        }
        if let Some(caveat) = position.terms.caveat() {
            say(format!("note: {caveat}"));
        }
        match dice.map(str::parse).transpose()?.or(position.dice()) {
            Some(dice) => self.plays(Backgammon.after(&position, Move::Roll(position.on_roll(), dice))),
            None => self.cube(position),
        }
    }

    fn net_with_gammons(&mut self) -> Option<&mut NetPlayer<Backgammon>> {
        self.net.as_mut().filter(|net| net.knows_gammons())
    }

    /// `side`'s points from `position`, if a rollout was asked for.
    fn roll_out(&self, position: &Position, side: Side) -> Result<Option<Sample>> {
        let play = |games| {
            let judge = self.net.clone().map_or_else(|| load_net(&Backgammon, CHAMPION), Ok)?;
            let bar = counting_bar(games, "games");
            let rollout = Rollout { game: &Backgammon, player: &*self.player, judge: &judge, games };
            rollout.play(&position.bare(), side, || bar.inc(1))
        };
        self.args.rollout.map(play).transpose()
    }

    /// The mover's chances after each play. None at all from a player that does not know them.
    fn chances(&mut self, rolled: &Position, plays: &[Move], plies: u32) -> Vec<Chances> {
        let outlooks = self.net_with_gammons().map(|net| Outlook::after_each(net, rolled, plays, plies));
        outlooks.iter().flatten().map(|outlook| outlook.chances(rolled.on_roll())).collect()
    }

    fn plays(&mut self, rolled: Position) -> Result<()> {
        let Args { player: name, rollout, top, .. } = self.args;
        let has_equities = rolled.is_cubeful() && self.net_with_gammons().is_some();
        let is_gnubg = names::split_suffix(name.trim()).0.eq_ignore_ascii_case("gnubg");
        let is_cubeful = has_equities || rolled.is_cubeful() && is_gnubg;
        if rolled.is_cubeful() && !is_cubeful {
            say(format!("note: `{name}` does not know about gammons, so it ignores the cube and the score"));
        }
        let rolled = if is_cubeful { rolled } else { rolled.cubeless() };

        let mut ranked = judged_moves(&Backgammon, &mut *self.player, &rolled, None)?;
        ranked.retain(|&(play, _)| play != Move::Play(Play::PASS));
        ranked.truncate(top.filter(|_| rollout.is_none()).map_or(usize::MAX, |top| top.max(1)));
        // The network is far quicker with all the plays at once.
        let mut legal = Vec::new();
        Backgammon.moves(&rolled, &mut legal);
        let unsearched: Vec<_> = legal.iter().zip(self.chances(&rolled, &legal, 0)).collect();
        let mut plays = Vec::new();
        for (rank, (play, judged)) in ranked.into_iter().enumerate() {
            let depth = judged.plies.unwrap_or(self.plies);
            let chances = match depth {
                0 => unsearched.iter().find(|(own, _)| **own == play).map(|&(_, chances)| chances),
                _ => self.chances(&rolled, &[play], depth).pop(),
            };
            // At a match score the replies differ, so the points for money take a search of their own.
            let for_money = match rolled.terms.is_match() && depth > 0 {
                true => self.chances(&rolled.cubeless(), &[play], depth).pop(),
                false => chances,
            };
            let result = Backgammon.after(&rolled.cubeless(), play);
            let is_rolled_out = rank < top.unwrap_or(USUAL_PLAYS_ROLLED_OUT);
            plays.push(RatedPlay {
                text: Backgammon.write_move(&rolled, play),
                result: result.id(),
                depth,
                score: for_money.filter(|_| has_equities).map_or(judged.score, Chances::points),
                equity: has_equities.then_some(judged.score),
                chances,
                rollout: if is_rolled_out { self.roll_out(&result, rolled.on_roll())? } else { None },
            });
        }
        let advice = PlayAdvice { adviser: name, rolled, names_one_play: is_gnubg, plays };
        self.output.print(|| advice.json(), || advice.text())
    }

    fn cube(&mut self, position: Position) -> Result<()> {
        let (name, depth) = (&self.args.player, self.plies);
        let Some(net) = self.net_with_gammons() else {
            refuse!(
                "without dice this is a cube decision, and `{name}` is not a network that knows about gammons \
                 (`network.outputs = \"points\"`)"
            );
        };
        let decision = CubeDecision::of(net, &position, depth);
        let rollout = self.roll_out(&position, position.on_roll())?;
        let advice = CubeAdvice { adviser: name, position, decision, depth, rollout };
        self.output.print(|| advice.json(), || advice.text())
    }
}
