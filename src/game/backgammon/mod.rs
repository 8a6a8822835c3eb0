//! Backgammon for points: 1 for a win, 2 for a gammon and 3 for a backgammon, with no cube in the rules.
//!
//! Each side counts the points from its own side: it moves from 24 towards 1, enters from [`BAR`] and bears
//! off to [`OFF`]. A move is a whole play, one for each distinct result, and a blocked roll is an explicit
//! pass. The opening roll is never a double, and its higher die picks who starts.

pub(crate) mod cube;
mod diagram;
mod encoding;
mod gnubg;
mod heuristic;
mod legal_plays;
pub(crate) mod match_file;
mod notation;
mod play;
mod position;
mod position_id;
mod pubeval;
mod reference;
pub(crate) mod situation;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;

pub use encoding::Encoding;
pub use play::{Dice, Play, Step};
pub use position::{BAR, OFF, Position};

use super::{Baseline, Encoder, Game, ImportedGame, Launcher, Playable, ReferenceDecision, Side, Turn};
use crate::Result;
use position::Phase;

/// The rules of backgammon.
#[derive(Clone, Copy, Debug, Default)]
pub struct Backgammon;

/// A roll or a play.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Move {
    /// This side rolls these dice. Before the opening roll, either side may turn out to be the roller.
    Roll(Side, Dice),
    /// The side on roll plays its dice.
    Play(Play),
}

impl Game for Backgammon {
    type State = Position;
    type Move = Move;
    const MAX_POINTS: u8 = 3;

    fn start(&self) -> Position {
        Position::start()
    }

    #[inline]
    fn turn(&self, position: &Position) -> Turn {
        match position.phase {
            Phase::Opening | Phase::ToRoll => Turn::Chance(position.on_roll),
            Phase::ToPlay(_) => Turn::Decide(position.on_roll),
            Phase::Over(points) => Turn::Over(points),
        }
    }

    fn moves(&self, position: &Position, out: &mut Vec<Move>) {
        out.clear();
        if let Some(dice) = position.dice() {
            legal_plays::generate(position, dice, out);
        }
    }

    fn chances(&self, position: &Position, out: &mut Vec<(Move, u32)>) {
        out.clear();
        match position.phase {
            Phase::Opening => {
                for dice in Dice::ALL.into_iter().filter(|dice| !dice.is_double()) {
                    out.extend(Side::BOTH.map(|starter| (Move::Roll(starter, dice), 1)));
                }
            }
            Phase::ToRoll => {
                out.extend(Dice::ALL.iter().map(|&dice| (Move::Roll(position.on_roll, dice), dice.ways())));
            }
            Phase::ToPlay(_) | Phase::Over(_) => {}
        }
    }

    #[inline]
    fn apply(&self, position: &mut Position, mv: Move) {
        match mv {
            Move::Roll(roller, dice) => (position.on_roll, position.phase) = (roller, Phase::ToPlay(dice)),
            Move::Play(play) => {
                play.steps().for_each(|step| position.take_step(step));
                position.end_turn();
            }
        }
    }
}

impl Playable for Backgammon {
    const NAME: &'static str = "backgammon";
    const SIDES: [&'static str; 2] = ["White", "Black"];

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![("tesauro", Arc::new(Encoding::Tesauro)), ("mover", Arc::new(Encoding::Mover))]
    }

    fn baselines(&self) -> Vec<Baseline<Self>> {
        vec![
            Baseline { name: "pubeval", score: pubeval::score_move, plies: 0 },
            Baseline { name: "minimax", score: heuristic::score_move, plies: 1 },
        ]
    }

    fn write_move(&self, position: &Position, mv: Move) -> String {
        notation::write_move(position, mv)
    }

    fn read_move(&self, position: &Position, text: &str) -> Result<Move> {
        notation::read_move(position, text)
    }

    fn reference_decisions(&self) -> &[ReferenceDecision<Self>] {
        &reference::DECISIONS
    }

    fn champion(&self) -> Option<&'static [u8]> {
        Some(include_bytes!("data/champion.safetensors"))
    }

    fn programs(&self) -> Vec<(&'static str, Launcher<Self>)> {
        vec![("gnubg", gnubg::launch)]
    }

    fn import(&self, text: &str) -> Vec<ImportedGame<Self>> {
        match_file::read(text)
    }
}
