//! `tdlab hint`.

use std::io::{BufRead, stdin};
use std::path::Path;

use serde_json::json;
use tdlab_core::error::refuse;
use tdlab_core::game::{Game, Oracle, Side, Turn};
use tdlab_core::stats::Sample;
use tdlab_core::{Error, Result};
use tdlab_games::backgammon::cube::CubeDecision;
use tdlab_games::backgammon::outlook::{Outlook, Rated};
use tdlab_games::backgammon::pasted_text::{Pasted, is_match_id_alone};
use tdlab_games::backgammon::remembering::Remembering;
use tdlab_games::backgammon::{Backgammon, Move, Play, Position, outlook};
use tdlab_play::names::Loaded;
use tdlab_play::rollout::Rollout;
use tdlab_play::{CHAMPION, NetPlayer, Player, judged_moves, load_net, names};

use super::advice::{CubeAdvice, PlayAdvice, RatedPlay};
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
    crate::terminal::arguments::count(text)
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
        let Loaded { player, net, .. } = tdlab_games::load::<Backgammon>(&self.player)?;
        names::note_if_unfinished(&self.player)
            .into_iter()
            .for_each(say);
        let plies = names::plies_of::<Backgammon>(&self.player)?;
        let mut adviser = Adviser {
            args: &self,
            player,
            net,
            plies,
            output,
        };
        let dice = self.dice.join(" ");
        if self.position != "-" {
            // The shell parts a paste that is not in quotes. Dice after a whole diagram are not on
            // its ID's line.
            return match self.position.contains('\n') {
                true => adviser.answer(&self.position, &dice),
                false => adviser.answer(format!("{} {dice}", self.position).trim(), ""),
            };
        }
        // A bad line gets an answer too, so that a program can pair the lines that it sent and
        // received.
        let mut bad_lines = 0;
        let mut text = String::new();
        for (number, line) in (1..).zip(stdin().lock().split(b'\n')) {
            let line = line
                .map_err(|cause| Error::Failed(format!("cannot read standard input: {cause}")))?;
            let line = encoding_rs::UTF_8.decode_with_bom_removal(&line).0;
            let line = line.trim();
            text = if is_match_id_alone(line) {
                format!("{text}\n{line}")
            } else {
                line.into()
            };
            match (!line.is_empty()).then(|| adviser.answer(&text, &dice)) {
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
    match [pasted.rest, usual_dice]
        .into_iter()
        .find(|dice| !dice.is_empty())
    {
        Some(dice) => position.with_dice(dice.parse()?),
        None => Ok(position),
    }
}

fn check_score(position: &Position) -> Result<()> {
    position
        .terms
        .check_can_be_judged()
        .or_else(|cause| refuse!("{cause}; `--money` sets the score aside"))
}

impl Adviser<'_> {
    fn answer(&mut self, text: &str, usual_dice: &str) -> Result<()> {
        let position = read_position(text, usual_dice)?;
        let position = if self.args.money {
            position.cubeless()
        } else {
            position
        };
        if position.dice().is_some() {
            self.plays(position)
        } else {
            self.cube(position)
        }
    }

    fn net_with_gammons(&mut self) -> Option<&mut NetPlayer<Backgammon>> {
        self.net.as_mut().filter(|net| net.is_oracle())
    }

    /// `side`'s points from `position`, if a rollout was asked for.
    fn roll_out(&self, position: &Position, side: Side) -> Result<Option<Sample>> {
        let play = |games| {
            let judge = self
                .net
                .clone()
                .map_or_else(|| load_net(&Backgammon, CHAMPION), Ok)?;
            let bar = counting_bar(games, "games");
            let rollout = Rollout {
                game: &Backgammon,
                player: &*self.player,
                judge: &judge,
                games,
            };
            rollout.play(&position.bare(), side, || bar.inc(1))
        };
        self.args.rollout.map(play).transpose()
    }

    /// The plays by a network that knows about gammons. One search gives their equities and their
    /// chances.
    fn searched_plays(
        &self,
        net: &mut dyn Oracle<Backgammon>,
        rolled: &Position,
    ) -> Result<Vec<(Move, RatedPlay)>> {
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
        let mut ranked = outlook::ranking(net, rolled, &legal, self.plies, None)?;
        ranked.truncate(self.most_plays());
        let describe = |Rated {
                            play,
                            plies,
                            equity,
                            chances,
                            ..
                        }| {
            let score = match (rolled.is_cubeful(), needs_money_search && plies > 0) {
                (false, _) => equity,
                (true, false) => chances.points(),
                (true, true) => {
                    let outlooks = Outlook::after_each(net, &rolled.cubeless(), &[play], plies);
                    outlooks[0].chances(rolled.on_roll()).points()
                }
            };
            let equity = rolled.is_cubeful().then_some(equity);
            (
                play,
                RatedPlay {
                    equity,
                    chances: Some(chances),
                    ..RatedPlay::new(rolled, play, plies, score)
                },
            )
        };
        Ok(ranked.into_iter().map(describe).collect())
    }

    /// The plays by any other player, which has only a score for each.
    fn scored_plays(&mut self, rolled: &Position) -> Result<Vec<(Move, RatedPlay)>> {
        let ranked = judged_moves(&Backgammon, &mut *self.player, rolled, None)?;
        let shown = ranked.into_iter().take(self.most_plays());
        let plies = self.plies;
        Ok(shown
            .map(|(play, own)| {
                (
                    play,
                    RatedPlay::new(rolled, play, own.plies.unwrap_or(plies), own.score),
                )
            })
            .collect())
    }

    fn most_plays(&self) -> usize {
        self.args
            .top
            .filter(|_| self.args.rollout.is_none())
            .map_or(usize::MAX, |top| top.max(1))
    }

    fn plays(&mut self, mut rolled: Position) -> Result<()> {
        let Args {
            player: name, top, ..
        } = self.args;
        let is_gnubg = names::split_suffix(name.trim())
            .0
            .eq_ignore_ascii_case("gnubg");
        let ranked = if let Some(mut net) = self.net.take_if(|net| net.is_oracle()) {
            let ranked = self.searched_plays(&mut net, &rolled);
            self.net = Some(net);
            ranked?
        } else {
            if rolled.is_cubeful() && !is_gnubg {
                say(format!(
                    "note: `{name}` does not know about gammons, so it ignores the cube and the score"
                ));
                rolled = rolled.cubeless();
            }
            self.scored_plays(&rolled)?
        };

        let mut plays = Vec::new();
        for (play, mut rated) in ranked
            .into_iter()
            .filter(|(play, _)| *play != Move::Play(Play::PASS))
        {
            if plays.len() < top.unwrap_or(USUAL_PLAYS_ROLLED_OUT) {
                rated.rollout = self.roll_out(
                    &Backgammon.after(&rolled.cubeless(), play),
                    rolled.on_roll(),
                )?;
            }
            plays.push(rated);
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
        let (name, depth) = (&self.args.player, self.plies);
        let Some(net) = self.net_with_gammons() else {
            refuse!(
                "without dice this is a cube decision, and `{name}` is not a network that knows about gammons \
                 (`network.outputs = \"points\"`)"
            );
        };
        check_score(&position)?;
        let decision = CubeDecision::of(net, &position, depth);
        let rollout = self.roll_out(&position, position.on_roll())?;
        let advice = CubeAdvice {
            adviser: name,
            position,
            decision,
            depth,
            rollout,
        };
        self.output.print(|| advice.json(), || advice.text())
    }
}
