//! Backgammon for points: 1 for a win, 2 for a gammon and 3 for a backgammon. The cube multiplies
//! them.
//!
//! Each side counts the points from its own side: it moves from 24 towards 1, enters from [`BAR`]
//! and bears off to [`OFF`]. A move is a whole play, one for each distinct result, and a blocked
//! roll is an explicit pass. The opening roll is never a double, and its higher die picks who
//! starts.

mod bear_off;
mod chances;
mod crowds;
#[doc(hidden)]
pub mod cube;
mod cube_player;
mod diagram;
mod encoding;
mod expert;
mod gnubg;
mod heuristic;
mod janowski;
mod legal_plays;
#[doc(hidden)]
pub mod luck;
mod match_equity;
mod match_file;
pub mod match_play;
mod notation;
#[doc(hidden)]
pub mod outlook;
mod pasted_ids;
#[doc(hidden)]
pub mod pasted_text;
mod play;
mod position;
mod position_id;
mod pubeval;
mod reference;
#[doc(hidden)]
pub mod remembering;
pub mod samples;
mod terms;
#[cfg(test)]
mod tests;
mod written_ids;

use std::iter::repeat_n;
use std::sync::{Arc, LazyLock};

#[doc(hidden)]
pub use chances::Chances;
pub use encoding::Encoding;
pub(crate) use match_file::full_terms;
pub use play::{Dice, Play, Step};
use position::Phase;
pub use position::{BAR, Cube, OFF, Position};
#[doc(hidden)]
pub use pubeval::terms as pubeval_terms;
use tdlab_core::game::{
    Baseline, Chance, Encoder, Game, Launcher, Outcome, OwnedOracle, Playable, Player,
    ReferenceDecision, Side, Transcript, Turn, draw,
};
use tdlab_core::{Result, Stream};
#[doc(hidden)]
pub use terms::Terms;

/// The rules of backgammon.
#[derive(Clone, Copy, Debug, Default)]
pub struct Backgammon;

/// A roll, a play or a cube action.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Move {
    /// This side rolls these dice. Before the opening roll, either side may turn out to be the
    /// roller.
    Roll(Side, Dice),
    /// The side on roll plays its dice.
    Play(Play),
    /// The side that is about to roll offers the cube. In a recorded game, this is also a beaver
    /// where it answers a double, and a raccoon where it follows a beaver.
    Double,
    /// Its opponent plays on for twice the stake, and owns the cube.
    Take,
    /// Its opponent gives up the stake as it stands.
    Drop,
}

impl Move {
    /// Anything but a play moves no checker, like a pass.
    #[inline(always)]
    fn as_play(self) -> Play {
        match self {
            Self::Play(play) => play,
            _ => Play::PASS,
        }
    }
}

/// Each side's rolls, with their weights.
static ROLLS: LazyLock<[[(Move, u32); 21]; 2]> = LazyLock::new(|| {
    Side::BOTH.map(|side| Dice::ALL.map(|dice| (Move::Roll(side, dice), dice.ways())))
});

/// The same rolls, each as often as it comes up in 36.
static THROWS: LazyLock<Vec<Dice>> = LazyLock::new(|| {
    let throws = |dice: Dice| repeat_n(dice, dice.ways() as usize);
    Dice::ALL.into_iter().flat_map(throws).collect()
});

impl Game for Backgammon {
    type State = Position;
    type Move = Move;
    const MAX_POINTS: u8 = 3;
    const CHANCE: Chance = Chance::Throughout;
    /// The dice end every game, though an untrained network's may take very long.
    const LONGEST_GAME: usize = usize::MAX;

    fn start(&self) -> Position {
        Position::start()
    }

    #[inline]
    fn turn(&self, position: &Position) -> Turn {
        match position.phase {
            Phase::Opening | Phase::ToRoll => Turn::Chance(position.on_roll),
            Phase::ToPlay(_) => Turn::Decide(position.on_roll),
            Phase::Doubled => Turn::Decide(position.on_roll.opponent()),
            Phase::Over(points) => Turn::Over(points),
        }
    }

    fn moves(&self, position: &Position, out: &mut Vec<Move>) {
        out.clear();
        if let Some(dice) = position.dice() {
            legal_plays::generate(position, dice, out);
        } else if position.phase == Phase::Doubled {
            out.extend([Move::Take, Move::Drop]);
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
            Phase::ToRoll => out.extend_from_slice(&ROLLS[position.on_roll.index()]),
            Phase::ToPlay(_) | Phase::Doubled | Phase::Over(_) => {}
        }
    }

    #[inline(always)]
    fn draw_chance(
        &self,
        position: &Position,
        stream: &mut Stream,
        scratch: &mut Vec<(Move, u32)>,
    ) -> Move {
        if position.phase == Phase::ToRoll {
            return Move::Roll(position.on_roll, THROWS[stream.below(THROWS.len())]);
        }
        self.chances(position, scratch);
        draw(scratch, stream)
    }

    #[inline]
    fn apply(&self, position: &mut Position, mv: Move) {
        match mv {
            Move::Roll(roller, dice) => {
                position.on_roll = roller;
                position.phase = Phase::ToPlay(dice);
            }
            Move::Play(play) => {
                for step in play.steps() {
                    position.take_step(step);
                }
                position.end_turn();
            }
            Move::Double | Move::Take => position.turn_cube(mv),
            Move::Drop => position.phase = Phase::Over(position.on_roll.sign()),
        }
    }

    fn known_chance(&self, position: &Position) -> Option<f32> {
        let roller = bear_off::roller_wins(position)?;
        match position.on_roll {
            Side::First => Some(roller),
            Side::Second => Some(1.0 - roller),
        }
    }

    fn points(&self, position: &Position, result: i8) -> i32 {
        i32::from(result) * position.cube.value()
    }
}

impl Position {
    /// A beaver takes a double and turns the cube again, and a raccoon turns it once more. The
    /// taker keeps it throughout.
    fn turn_cube(&mut self, action: Move) {
        let taker = self.on_roll.opponent();
        let taken = self.cube.taken_by(taker);
        (self.cube, self.phase) = match (action, self.phase) {
            (Move::Take, _) => (taken, Phase::ToRoll),
            (_, Phase::Doubled) => (taken.taken_by(taker), Phase::ToRoll),
            _ if self.cube.owner == Some(taker) => (taken, Phase::ToRoll),
            _ => (self.cube, Phase::Doubled),
        };
    }
}

impl Playable for Backgammon {
    const NAME: &'static str = "backgammon";
    const IS_BUILT_IN: bool = true;
    const SIDES: [&'static str; 2] = ["White", "Black"];
    const HAS_DRAWS: bool = false;
    const MATCH_GAMES: u64 = 10_000;
    const FILE_EXTENSION: Option<&'static str> = Some("mat");

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![
            ("tesauro", Arc::new(Encoding::Tesauro)),
            ("mover", Arc::new(Encoding::Mover)),
            ("expert", Arc::new(expert::Expert)),
        ]
    }

    fn baselines(&self) -> Vec<Baseline<Self>> {
        let mut pubeval = Baseline::new("pubeval", pubeval::score_move);
        pubeval.shortcut = Some(pubeval::best_move);
        let minimax = Baseline::new("minimax", heuristic::score_move);
        vec![pubeval.searching(0), minimax.searching(1)]
    }

    fn write_move(&self, position: &Position, mv: Move) -> String {
        notation::write_move(position, mv)
    }

    fn diagram(&self, position: &Position) -> String {
        position.diagram()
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

    fn complete_player(
        &self,
        checkers: Box<dyn Player<Self>>,
        net: Option<Box<dyn OwnedOracle<Self>>>,
        plies: u32,
    ) -> Box<dyn Player<Self>> {
        Box::new(cube_player::CubePlayer {
            checkers,
            net,
            plies,
        })
    }

    fn outcome_of(&self, last_move: Move) -> Outcome {
        match last_move {
            Move::Drop => Outcome::Dropped,
            _ => Outcome::PlayedOut,
        }
    }

    fn write_start(&self, position: &Position) -> Option<String> {
        position.is_cubeful().then(|| position.terms.to_string())
    }

    fn read_start(&self, text: &str) -> Result<Position> {
        Ok(Position::start().under(text.parse()?))
    }

    fn export(&self, games: &[Transcript<Self>]) -> Option<String> {
        Some(match_file::write(games))
    }

    fn import(&self, text: &str) -> Vec<Transcript<Self>> {
        match_file::read(text)
    }
}
