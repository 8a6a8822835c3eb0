//! `tdlab hint` in backgammon.

use std::path::Path;

use serde_json::json;
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Game, Oracle, Side, Turn};
use tdlab_core::stats::Sample;
use tdlab_games::backgammon::cube::outlook::Outlook;
use tdlab_games::backgammon::cube::remembering::Remembering;
use tdlab_games::backgammon::cube::{CubeDecision, outlook};
use tdlab_games::backgammon::formats::pasted_text::Pasted;
use tdlab_games::backgammon::{Backgammon, Move, Play, Position, as_oracle, roll_out};
use tdlab_play::names::Loaded;
use tdlab_play::{CHAMPION, NetPlayer, Player, judged_moves, load_net, names, valuing};

use super::advice::{CubeAdvice, PlayAdvice, RatedPlay};
use crate::terminal::arguments::count;
use crate::terminal::output::{Output, say};
use crate::terminal::progress::counting_bar;
use crate::terminal::prospects::prospects;

const USUAL_PLAYS_ROLLED_OUT: usize = 3;

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Backgammon")]
pub struct Options {
    /// Ignore the ID's score and rules: rank the plays without the cube, and judge the cube for
    /// money
    #[arg(long)]
    money: bool,
    /// Also play the position, or each of the leading plays, out this many times
    #[arg(long, value_name = "GAMES", num_args = 0..=1, default_missing_value = "216", value_parser = games)]
    rollout: Option<u64>,
}

impl Options {
    pub fn are_given(self) -> bool {
        self.money || self.rollout.is_some()
    }
}

fn games(text: &str) -> Result<u64, String> {
    const MOST: u64 = 1_000_000;
    match count(text) {
        Ok(games @ 2..=MOST) => Ok(games),
        _ => Err(format!("expected 2 to {MOST} games")),
    }
}

pub struct Adviser<'a> {
    name: &'a str,
    player: Box<dyn Player<Backgammon>>,
    net: Option<NetPlayer<Backgammon>>,
    plies: u32,
    top: Option<usize>,
    options: Options,
    output: Output,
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

impl<'a> Adviser<'a> {
    pub fn new(
        name: &'a str,
        top: Option<usize>,
        options: Options,
        output: Output,
    ) -> Result<Self> {
        let Loaded {
            player, net, plies, ..
        } = tdlab_games::load::<Backgammon>(name)?;
        Ok(Self {
            name,
            player,
            net,
            plies,
            top,
            options,
            output,
        })
    }

    pub fn answer(&mut self, text: &str, usual_dice: &str) -> Result<()> {
        let mut position = read_position(text, usual_dice)?;
        if self.options.money {
            position = position.cubeless();
        }
        match position.dice() {
            Some(_) => self.plays(position),
            None => self.before_the_roll(position),
        }
    }

    /// `side`'s points from `position`, if a rollout was asked for.
    fn roll_out(&self, position: &Position, side: Side) -> Result<Option<Sample>> {
        let Some(games) = self.options.rollout else {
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
        match self.top {
            Some(top) if self.options.rollout.is_none() => top.max(1),
            _ => usize::MAX,
        }
    }

    fn plays(&mut self, mut rolled: Position) -> Result<()> {
        let name = self.name;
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
        let leading = self.top.unwrap_or(USUAL_PLAYS_ROLLED_OUT);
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

    fn before_the_roll(&mut self, position: Position) -> Result<()> {
        let name = self.name;
        let Some(net) = &mut self.net else {
            refuse!("`{name}` is not a network, so it needs dice: it can only rank plays");
        };
        if !net.has_five_outputs() {
            if self.plies > 0 || self.options.rollout.is_some() {
                refuse!(
                    "without dice, `{name}` gives only its own value; look-ahead and rollouts need \
                     a network that knows about gammons (`network.outputs = \"points\"`)"
                );
            }
            let position = position.bare();
            let estimate = valuing::estimate(&Backgammon, net, &position);
            let estimate = estimate.for_side(position.on_roll());
            let note = "A cube action needs a network with the outputs `points`.";
            return self.output.print(
                || json!({ "position": position.id(), "value": estimate.points, "win": estimate.win }),
                || format!("{position}\n\n{}\n{note}", prospects(name, "X", estimate)),
            );
        }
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
