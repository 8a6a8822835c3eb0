//! The `expert` inputs: the raw board, and hand-made features of the kind that TD-Gammon had from
//! version 1.0 on.
//!
//! Sets of points are bit masks, with bit `p` for point `p` of the side that the features describe.

use tdlab_core::game::{Candidate, Candidates, Encoder, Game, Input, Side, Turn, encode_each};

use super::encoding::{Encoding, PlayEncoder};
use crate::backgammon::rules::{
    BAR, BOARD, Backgammon, Checkers, Dice, HOME_POINTS, Move, Position, points_in,
};

const RAW_INPUTS: usize = 196;
const FOR_BOTH_SIDES: usize = 2;
const FOR_EACH_SIDE: usize = 10;
/// The points from 19 to 24, where checkers enter.
const OPPOSING_HOME: u32 = BOARD & !((1 << (BAR - HOME_POINTS)) - 1);
/// Those, and the opponent's bar point.
const ANCHOR_POINTS: u32 = OPPOSING_HOME | OPPOSING_HOME >> 1;
const PIPS_AT_THE_START: f32 = 167.0;
/// Being on roll is worth half of an average roll.
const PIPS_FOR_THE_ROLL: f32 = 4.0;

/// It predicts for the side that has just moved, whose inputs come first.
pub struct Expert;

/// One side's view of the board.
#[derive(Clone, Copy)]
struct View {
    /// With the bar.
    occupied: u32,
    made: u32,
    on_bar: u8,
    /// Points that the opponent has made.
    blocked: u32,
    opposing_blots: u32,
}

/// What one side would hit if it were on roll.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
struct Shots {
    /// Of the 36.
    rolls: u32,
    /// The pips that the costliest hit of each roll sets the opponent back, summed over the 36.
    pips: u32,
}

impl View {
    fn new(own: &Checkers, opposing: &Checkers) -> Self {
        let opposing = |count| opposing.with_at_least(count).reverse_bits() >> (31 - BAR) & BOARD;
        Self {
            occupied: own.with_at_least(1),
            made: own.with_at_least(2) & BOARD,
            on_bar: own[BAR],
            blocked: opposing(2),
            opposing_blots: opposing(1) & !opposing(2),
        }
    }

    /// Where checkers on these points can land with one die.
    #[inline(always)]
    fn landings(self, points: u32, die: u8) -> u32 {
        points >> die & BOARD & !self.blocked
    }

    /// Every point that a roll can touch down on. It overlooks that a play must use as much of the
    /// roll as it can.
    #[inline(always)]
    fn reach(self, dice: Dice) -> u32 {
        let mut reached = 0;
        if dice.is_double() {
            let (die, mut steps) = (dice.high(), 4);
            if self.on_bar > 0 {
                reached = self.landings(1 << BAR, die);
                let left = 4u8.saturating_sub(self.on_bar);
                steps = if reached == 0 { 0 } else { left };
            }
            for _ in 0..steps {
                reached |= self.landings(self.occupied | reached, die);
            }
            return reached;
        }
        let is_entering = self.on_bar > 0;
        let movable = if is_entering { 1 << BAR } else { self.occupied };
        for (first, second) in [(dice.high(), dice.low()), (dice.low(), dice.high())] {
            let landed = self.landings(movable, first);
            reached |= landed;
            if self.on_bar < 2 && landed != 0 {
                reached |= self.landings(self.occupied | landed, second);
            }
        }
        reached
    }

    fn shots(self) -> Shots {
        let mut shots = Shots::default();
        if self.opposing_blots.trailing_zeros() >= (self.occupied | 1).ilog2() {
            return shots;
        }
        for dice in Dice::ALL {
            let hit = self.reach(dice) & self.opposing_blots;
            shots.rolls += dice.ways() * u32::from(hit != 0);
            // A blot on this side's point `p` has come `p` pips.
            shots.pips += dice.ways() * (hit | 1).ilog2();
        }
        shots
    }

    /// With how many of the 36 rolls the rearmost checker could not take two steps, for the
    /// opponent's points.
    fn blocked_rolls(self) -> u32 {
        let rearmost = (self.occupied | 1).ilog2();
        // Bit `d` is for the point that is `d` pips ahead.
        let ahead = (self.blocked << (31 - rearmost)).reverse_bits();
        let is_blocked = |pips: u8| ahead >> pips & 1;
        let blocked = |dice: Dice| {
            let (high, low) = (dice.high(), dice.low());
            dice.ways() * (is_blocked(high) & is_blocked(low) | is_blocked(high + low))
        };
        Dice::ALL.into_iter().map(blocked).sum()
    }

    /// The most neighbouring points that the opponent has made in front of the rearmost checker.
    fn opposing_prime(self) -> u32 {
        let mut starts = self.blocked & ((1 << (self.occupied | 1).ilog2()) - 1);
        let mut length = 0;
        while starts != 0 {
            starts &= starts >> 1;
            length += 1;
        }
        length
    }

    fn anchors(self) -> u32 {
        (self.made & ANCHOR_POINTS).count_ones()
    }

    /// What the opponent calls the most advanced anchor's point; 0 with no anchor.
    fn best_anchor(self) -> u8 {
        let best = points_in(self.made & ANCHOR_POINTS).next();
        best.map_or(0, |point| BAR - point)
    }

    /// The chance that a roll enters no checker from the bar.
    fn dancing_chance(self) -> f32 {
        ((self.blocked & OPPOSING_HOME).count_ones() as f32 / 6.0).powi(2)
    }

    /// Each is divided by a large but ordinary value of it, so that most lie between 0 and 1.
    fn features(self, pips: u32) -> [f32; FOR_EACH_SIDE] {
        let (shots, dancing) = (self.shots(), self.dancing_chance());
        [
            pips as f32 / PIPS_AT_THE_START,
            shots.rolls as f32 / 36.0,
            shots.pips as f32 / (36.0 * 12.0),
            self.blocked_rolls() as f32 / 36.0,
            self.opposing_prime() as f32 / 6.0,
            self.anchors() as f32 / 2.0,
            f32::from(self.best_anchor()) / 7.0,
            dancing,
            if self.on_bar > 0 { dancing } else { 0.0 },
            self.opposing_blots.count_ones() as f32 / 4.0,
        ]
    }
}

/// The lead of the side that has just moved, from −1 to 1. A race's spread grows with the root of
/// its length.
fn race_lead(own_pips: u32, opposing_pips: u32) -> f32 {
    let lead = opposing_pips as f32 - own_pips as f32 - PIPS_FOR_THE_ROLL;
    lead / (lead.abs() + ((own_pips + opposing_pips) as f32).sqrt())
}

/// Appends the features of a position in which a side is about to roll.
fn encode_features(position: &Position, out: &mut Vec<Input>) {
    let (mover, roller) = (position.opposing(), position.own());
    let pips = [position.on_roll.opponent(), position.on_roll].map(|side| position.pips(side));
    let mut features = [0.0; FOR_BOTH_SIDES + 2 * FOR_EACH_SIDE];
    let (both, each) = features.split_at_mut(FOR_BOTH_SIDES);
    both.copy_from_slice(&[race_lead(pips[0], pips[1]), f32::from(position.is_race())]);
    each[..FOR_EACH_SIDE].copy_from_slice(&View::new(mover, roller).features(pips[0]));
    each[FOR_EACH_SIDE..].copy_from_slice(&View::new(roller, mover).features(pips[1]));
    let inputs = (RAW_INPUTS..)
        .zip(features)
        .map(|(index, value)| Input::new(index, value));
    out.extend(inputs.filter(|input| input.value != 0.0));
}

impl Encoder<Backgammon> for Expert {
    fn is_trusted(&self) -> bool {
        true
    }

    fn inputs(&self) -> usize {
        RAW_INPUTS + FOR_BOTH_SIDES + 2 * FOR_EACH_SIDE
    }

    fn viewpoint(&self, game: &Backgammon, position: &Position) -> Side {
        Encoding::Mover.viewpoint(game, position)
    }

    fn encode(&self, game: &Backgammon, position: &Position, out: &mut Vec<Input>) {
        Encoding::Mover.encode(game, position, out);
        encode_features(position, out);
    }

    fn encode_moves(
        &self,
        game: &Backgammon,
        position: &Position,
        moves: &[Move],
        out: &mut Candidates,
    ) {
        if position.dice().is_none() {
            return encode_each(self, game, position, moves, out);
        }
        let raw = PlayEncoder::begin(Encoding::Mover, position, out);
        for &mv in moves {
            let next = game.after(position, mv);
            match game.turn(&next) {
                Turn::Over(points) => out.push(Candidate::Over(points), |_| ()),
                _ => out.push(Candidate::Open(position.on_roll), |changes| {
                    raw.append_changes(mv, changes);
                    encode_features(&next, changes);
                }),
            }
        }
    }
}

#[cfg(test)]
mod tests;
