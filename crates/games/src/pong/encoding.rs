//! A few real inputs, mirrored so that the side to decide is on the left, with any pending choice
//! already played.

use tdlab_core::game::{Encoder, Input, Side};

use super::rules::{FIELD, MIDDLE, Pong, Rally, SPEED_LIMITS};

#[derive(Clone, Copy)]
pub enum Encoding {
    /// 7 inputs: the ball, its velocity, the paddles, and whether a choice is pending. It is hard
    /// to learn from.
    Raw,
    /// Those and 4 more: how far the defender is from where the ball will arrive (by side, then
    /// signed), and how soon.
    Intercept,
}

impl Encoder<Pong> for Encoding {
    fn is_trusted(&self) -> bool {
        true
    }

    fn inputs(&self) -> usize {
        match self {
            Self::Raw => 7,
            Self::Intercept => 11,
        }
    }

    fn viewpoint(&self, _: &Pong, rally: &Rally) -> Side {
        rally.mover()
    }

    fn encode(&self, game: &Pong, rally: &Rally, out: &mut Vec<Input>) {
        let (own, (intercept, ticks)) = (rally.mover(), rally.intercept());
        let paddles = [
            rally.paddle_after(Side::First, rally.pending.unwrap_or(0), game.repeat),
            rally.paddles[1],
        ];
        let mirror = i16::from(own.sign());
        let miss = intercept - paddles[rally.defender().index()];
        let defends = i16::from(rally.defender() == own);
        let ratios = [
            (mirror * (rally.ball[0] - FIELD[0] / 2), 162),
            (rally.ball[1] - MIDDLE, 142),
            (mirror * rally.velocity[0], SPEED_LIMITS[0]),
            (rally.velocity[1], SPEED_LIMITS[1]),
            (paddles[own.index()] - MIDDLE, 120),
            (paddles[own.opponent().index()] - MIDDLE, 120),
            (rally.pending.is_some().into(), 1),
            (defends * miss.abs(), 100),
            ((1 - defends) * miss.abs(), 100),
            (miss, 100),
            (ticks, 50),
        ];
        for (index, &(value, scale)) in ratios[..self.inputs()].iter().enumerate() {
            if value != 0 {
                out.push(Input::new(index, f32::from(value) / f32::from(scale)));
            }
        }
    }
}
