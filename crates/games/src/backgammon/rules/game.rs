//! The game: whose turn it is, what may happen next, and what follows from it.

use std::iter::repeat_n;
use std::sync::LazyLock;

use tdlab_core::Stream;
use tdlab_core::game::{Chance, Game, Side, Turn, draw};

use super::{Dice, Move, Phase, Position, bear_off, legal_plays};

/// The rules of backgammon.
#[derive(Clone, Copy, Debug, Default)]
pub struct Backgammon;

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
    const SELECTIVE_SEARCH: bool = true;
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
            Move::Double => position.phase = Phase::Doubled,
            Move::Take | Move::Raccoon => position.give_cube(1),
            Move::Beaver => position.give_cube(2),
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
    /// Turns the cube for the side that was doubled, which then owns it.
    fn give_cube(&mut self, doublings: u8) {
        self.cube.doublings += doublings;
        self.cube.owner = Some(self.on_roll.opponent());
        self.phase = Phase::ToRoll;
    }
}
