//! `tdlab hint`.

use std::io::{BufRead, stdin};
use std::path::Path;

use serde_json::json;
use tdlab_core::error::refuse;
use tdlab_core::game::{Game, Oracle, Side, Turn};
use tdlab_core::stats::Sample;
use tdlab_core::{Error, Result};
use tdlab_games::backgammon::cube::outlook::Outlook;
use tdlab_games::backgammon::cube::remembering::Remembering;
use tdlab_games::backgammon::cube::{CubeDecision, outlook};
use tdlab_games::backgammon::formats::pasted_text::{Pasted, is_match_id_alone};
use tdlab_games::backgammon::{Backgammon, Move, Play, Position, as_oracle, roll_out};
use tdlab_play::names::Loaded;
use tdlab_play::{CHAMPION, NetPlayer, Player, judged_moves, load_net, names};

use super::advice::{CubeAdvice, PlayAdvice, RatedPlay};
use crate::terminal::arguments::count;
use crate::terminal::output::{Output, say};
use crate::terminal::progress::counting_bar;

const USUAL_PLAYS_ROLLED_OUT: usize = 3;

/// Rank the plays of a backgammon position or, without dice, give its cube action
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab hint 4HPwATDgc/ABMA 31 --player champion@2")]
pub struct Args {
    /// A GNU Position ID, with or without its Match ID, or XGID=…; or - to read `POSITION [DICE]`
    /// lines from standard input
    position: String,
    /// The roll, such as 31, if the position does not include it
    dice: Vec<String>,
    /// Who is asked, as for `match`
    #[arg(long, value_name = "P", default_value = CHAMPION)]
    player: String,
    /// Ignore the ID's score and rules: rank the plays without the cube, and judge the cube for
    /// money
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
    match count(text) {
        Ok(games @ 2..=MOST) => Ok(games),
        _ => Err(format!("expected 2 to {MOST} games")),
    }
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
        let Loaded {
            player, net, plies, ..
        } = tdlab_games::load::<Backgammon>(&self.player)?;
        if let Some(note) = names::note_if_unfinished(&self.player) {
            say(note);
        }
        let mut adviser = Adviser {
            args: &self,
            player,
            net,
            plies,
            output,
        };
        let dice = self.dice.join(" ");
        if self.position == "-" {
            adviser.answer_lines(&dice)
        } else if self.position.contains('\n') {
            // Dice after a whole diagram are not on its ID's line.
            adviser.answer(&self.position, &dice)
        } else {
            // The shell splits a paste that is not in quotes.
            adviser.answer(format!("{} {dice}", self.position).trim(), "")
        }
    }
}

/// The position that some text names, with any dice that follow its ID, or else `usual_dice`.
fn read_position(text: &str, usual_dice: &str) -> Result<Position> {
    if Path::new(text).exists() {
        refuse!(
            "{text} is a path, and `hint` takes a position's ID; `analyse` grades the games of a file"
        );
    }
    let Some(pasted) = Pasted::find(text) else {
        refuse!("`{text}` holds no Position ID, which has 14 characters, and no XGID");
    };
    let position = pasted.position()?;
    if let Turn::Over(_) = Backgammon.turn(&position) {
        refuse!(
            "the game is over in `{text}`: the side not on roll has borne off all its checkers"
        );
    }
    match (pasted.rest, usual_dice) {
        ("", "") => Ok(position),
        ("", dice) | (dice, _) => position.with_dice(dice.parse()?),
    }
}

fn check_score(position: &Position) -> Result<()> {
    let checked = position.terms.check_can_be_judged();
    checked.or_else(|cause| refuse!("{cause}; `--money` sets the score aside"))
}

impl Adviser<'_> {
    /// Answers each line of standard input. A bad line gets an answer too, so that a program can
    /// pair the lines that it sent and received.
    fn answer_lines(&mut self, usual_dice: &str) -> Result<()> {
        let unreadable = |cause| Error::Failed(format!("cannot read standard input: {cause}"));
        let mut bad_lines = 0;
        let mut text = String::new();
        for (number, line) in (1..).zip(stdin().lock().split(b'\n')) {
            let line = line.map_err(unreadable)?;
            let line = encoding_rs::UTF_8.decode_with_bom_removal(&line).0;
            let line = line.trim();
            text = if is_match_id_alone(line) {
                format!("{text}\n{line}")
            } else {
                line.into()
            };
            if line.is_empty() {
                continue;
            }
            match self.answer(&text, usual_dice) {
                Err(Error::Input(problem)) => {
                    bad_lines += 1;
                    say(format!("line {number}: {problem}"));
                    let json = || json!({ "error": problem, "line": number });
                    self.output.print(json, String::new)?;
                }
                other => other?,
            }
        }
        if bad_lines > 0 {
            refuse!("{bad_lines} of the lines could not be answered");
        }
        Ok(())
    }

    fn answer(&mut self, text: &str, usual_dice: &str) -> Result<()> {
        let mut position = read_position(text, usual_dice)?;
        if self.args.money {
            position = position.cubeless();
        }
        match position.dice() {
            Some(_) => self.plays(position),
            None => self.cube(position),
        }
    }

    /// `side`'s points from `position`, if a rollout was asked for.
    fn roll_out(&self, position: &Position, side: Side) -> Result<Option<Sample>> {
        let Some(games) = self.args.rollout else {
            return Ok(None);
        };
        let judge = match &self.net {
            Some(net) => net.clone(),
            None => load_net(&Backgammon, CHAMPION)?,
        };
        let bar = counting_bar(games, "games");
        let points = roll_out(&*self.player, &judge, position, side, games, &|| bar.inc(1))?;
        Ok(Some(points))
    }

    /// The plays by a network that knows about gammons. One search gives their equities and their
    /// chances.
    fn searched_plays(
        &self,
        net: &mut dyn Oracle<Backgammon>,
        rolled: &Position,
    ) -> Result<Vec<RatedPlay>> {
        check_score(rolled)?;
        let mut legal = Vec::new();
        Backgammon.moves(rolled, &mut legal);
        // JSON also has the points for money. At a match score a few replies differ, and only those
        // are searched again.
        let needs_money_search = self.output.json && rolled.terms.is_match() && self.plies > 0;
        let mut remembering;
        let net = if needs_money_search {
            remembering = Remembering::new(net);
            &mut remembering
        } else {
            net
        };
        let ranked = outlook::ranking(net, rolled, &legal, self.plies, None)?;
        let mut plays = Vec::new();
        for own in ranked.into_iter().take(self.most_plays()) {
            let score = if !rolled.is_cubeful() {
                own.equity
            } else if needs_money_search && own.plies > 0 {
                let outlooks = Outlook::after_each(net, &rolled.cubeless(), &[own.play], own.plies);
                outlooks[0].chances(rolled.on_roll()).points()
            } else {
                own.chances.points()
            };
            plays.push(RatedPlay {
                equity: rolled.is_cubeful().then_some(own.equity),
                chances: Some(own.chances),
                ..RatedPlay::new(rolled, own.play, own.plies, score)
            });
        }
        Ok(plays)
    }

    /// The plays by any other player, which has only a score for each.
    fn scored_plays(&mut self, rolled: &Position) -> Result<Vec<RatedPlay>> {
        let ranked = judged_moves(&Backgammon, &mut *self.player, rolled, None)?;
        let mut plays = Vec::new();
        for (play, own) in ranked.into_iter().take(self.most_plays()) {
            let depth = own.plies.unwrap_or(self.plies);
            plays.push(RatedPlay::new(rolled, play, depth, own.score));
        }
        Ok(plays)
    }

    fn most_plays(&self) -> usize {
        match self.args.top {
            Some(top) if self.args.rollout.is_none() => top.max(1),
            _ => usize::MAX,
        }
    }

    fn plays(&mut self, mut rolled: Position) -> Result<()> {
        let name = &self.args.player;
        let (bare_name, _) = names::split_suffix(name.trim());
        let is_gnubg = bare_name.eq_ignore_ascii_case("gnubg");
        let mut plays = if let Some(mut net) = self.net.take_if(|net| net.has_five_outputs()) {
            let plays = self.searched_plays(as_oracle(&mut net), &rolled);
            self.net = Some(net);
            plays?
        } else {
            if rolled.is_cubeful() && !is_gnubg {
                say(format!(
                    "note: `{name}` does not know about gammons, so it ignores the cube and the \
                     score"
                ));
                rolled = rolled.cubeless();
            }
            self.scored_plays(&rolled)?
        };
        plays.retain(|rated| rated.play != Move::Play(Play::PASS));
        let leading = self.args.top.unwrap_or(USUAL_PLAYS_ROLLED_OUT);
        for rated in plays.iter_mut().take(leading) {
            let after = Backgammon.after(&rolled.cubeless(), rated.play);
            rated.rollout = self.roll_out(&after, rolled.on_roll())?;
        }
        let advice = PlayAdvice {
            adviser: name,
            rolled,
            names_one_play: is_gnubg,
            plays,
        };
        self.output.print(|| advice.json(), || advice.text())
    }

    fn cube(&mut self, position: Position) -> Result<()> {
        let name = &self.args.player;
        let Some(net) = self.net.as_mut().filter(|net| net.has_five_outputs()) else {
            refuse!(
                "without dice this is a cube decision, and `{name}` is not a network that knows \
                 about gammons (`network.outputs = \"points\"`)"
            );
        };
        check_score(&position)?;
        let advice = CubeAdvice {
            adviser: name,
            position,
            decision: CubeDecision::of(as_oracle(net), &position, self.plies),
            depth: self.plies,
            rollout: self.roll_out(&position, position.on_roll())?,
        };
        self.output.print(|| advice.json(), || advice.text())
    }
}
