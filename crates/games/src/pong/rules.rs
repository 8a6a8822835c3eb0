//! The field, the ball and the paddles.

use tdlab_core::game::{Chance, Game, Side, Turn};

use crate::sides::first_if;

/// The field's width and height.
pub const FIELD: [i16; 2] = [400, 300];
/// The ball's radius.
pub const RADIUS: i16 = 8;
/// Where the ball's centre meets the left and the right paddle.
pub const PLANES: [i16; 2] = [38, 362];
pub(super) const MIDDLE: i16 = FIELD[1] / 2;
/// How near its wall a paddle's centre may come.
const PADDLE_MARGIN: i16 = 30;
/// How far from its centre a paddle returns the ball.
const REACH: i16 = 27;
pub(super) const FULL_SPEED: i16 = 3;
pub(super) const SPEED_LIMITS: [i16; 2] = [12, 7];
const LAST_TICK: u16 = 3000;

/// The rules of Pong.
#[derive(Clone, Copy, Debug)]
pub struct Pong {
    /// For how many ticks a choice is held.
    pub repeat: i16,
}

impl Default for Pong {
    fn default() -> Self {
        Self { repeat: 4 }
    }
}

/// A serve, a choice or a handicap.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Move {
    /// The ball sets off with this velocity.
    Serve([i16; 2]),
    /// −1 for up, 0 to stay and 1 for down.
    Steer(i16),
    /// Before the serve, a side accepts a slower paddle. It is never listed.
    Slow(Side, i16),
}

/// One moment of a rally.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Rally {
    /// The ball's centre.
    pub ball: [i16; 2],
    /// Zero before the serve.
    pub velocity: [i16; 2],
    /// The centres of the left and the right paddle.
    pub paddles: [i16; 2],
    /// How often the ball has been hit.
    pub returns: u16,
    pub(super) speeds: [i16; 2],
    /// Left's choice, while Right has still to make its own.
    pub(super) pending: Option<i16>,
    pub(super) ticks: u16,
    pub(super) result: Option<i8>,
}

impl Rally {
    /// The side that the ball is heading for.
    pub(super) fn defender(&self) -> Side {
        first_if(self.velocity[0] < 0)
    }

    pub(super) fn mover(&self) -> Side {
        first_if(self.pending.is_none())
    }

    pub(super) fn paddle_after(&self, side: Side, choice: i16, ticks: i16) -> i16 {
        let moved = self.paddles[side.index()] + choice * self.speeds[side.index()] * ticks;
        moved.clamp(PADDLE_MARGIN, FIELD[1] - PADDLE_MARGIN)
    }

    /// The ball's `y` on the tick that it reaches the defender's plane, and how many ticks off that
    /// is.
    pub(super) fn intercept(&self) -> (i16, i16) {
        let speed = self.velocity[0].abs().max(1);
        let ticks = ((PLANES[self.defender().index()] - self.ball[0]).abs() + speed - 1) / speed;
        // Unfolded, the walls repeat the field for ever, mirrored every other time.
        let span = FIELD[1] - 2 * RADIUS;
        let unfolded = (self.ball[1] - RADIUS + ticks * self.velocity[1]).rem_euclid(2 * span);
        (RADIUS + unfolded.min(2 * span - unfolded), ticks)
    }

    pub(super) fn tick(&mut self, choices: [i16; 2]) {
        self.paddles = Side::BOTH.map(|side| self.paddle_after(side, choices[side.index()], 1));
        self.ticks += 1;
        let defender = self.defender();
        let ([x, y], [vx, vy]) = (&mut self.ball, &mut self.velocity);
        (*x, *y) = (*x + *vx, *y + *vy);
        let wall = (*y).clamp(RADIUS, FIELD[1] - RADIUS);
        if wall != *y {
            (*y, *vy) = (2 * wall - *y, -*vy);
        }
        let plane = PLANES[defender.index()];
        let offset = *y - self.paddles[defender.index()];
        if (*x - plane) * vx.signum() >= 0 {
            if offset.abs() > REACH {
                self.result = Some(-defender.sign());
                return;
            }
            *x = 2 * plane - *x;
            *vx = -vx.signum() * (vx.abs() + 1).min(SPEED_LIMITS[0]);
            *vy = (*vy + offset / 6).clamp(-SPEED_LIMITS[1], SPEED_LIMITS[1]);
            self.returns += 1;
        }
        self.result = (self.ticks == LAST_TICK).then_some(0);
    }
}

impl Game for Pong {
    type State = Rally;
    type Move = Move;
    const CHANCE: Chance = Chance::AtTheStart;

    fn start(&self) -> Rally {
        Rally {
            ball: FIELD.map(|length| length / 2),
            velocity: [0; 2],
            paddles: [MIDDLE; 2],
            returns: 0,
            speeds: [FULL_SPEED; 2],
            pending: None,
            ticks: 0,
            result: None,
        }
    }

    fn turn(&self, rally: &Rally) -> Turn {
        match rally.result {
            Some(points) => Turn::Over(points),
            None if rally.velocity == [0; 2] => Turn::Chance(Side::First),
            None => Turn::Decide(rally.mover()),
        }
    }

    fn moves(&self, _: &Rally, out: &mut Vec<Move>) {
        out.clear();
        out.extend([0, -1, 1].map(Move::Steer));
    }

    fn chances(&self, _: &Rally, out: &mut Vec<(Move, u32)>) {
        out.clear();
        for vy in [1, -2, 3, -4, -1, 2, -3, 4] {
            out.extend([-3, 3].map(|vx| (Move::Serve([vx, vy]), 1)));
        }
    }

    fn apply(&self, rally: &mut Rally, mv: Move) {
        match (mv, rally.pending) {
            (Move::Serve(velocity), _) => rally.velocity = velocity,
            (Move::Slow(side, speed), _) => rally.speeds[side.index()] = speed,
            (Move::Steer(left), None) => rally.pending = Some(left),
            (Move::Steer(right), Some(left)) => {
                rally.pending = None;
                for _ in 0..self.repeat {
                    if rally.result.is_none() {
                        rally.tick([left, right]);
                    }
                }
            }
        }
    }
}
