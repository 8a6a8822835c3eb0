//! What Pong offers beyond its rules: inputs, players and notation.

use std::sync::Arc;

use tdlab_core::Result;
use tdlab_core::game::{Baseline, Encoder, IVORY_AND_EBONY, Picture, Playable, Side, read_listed};

use super::encoding::Encoding;
use super::players;
use super::rules::{FIELD, FULL_SPEED, Move, PLANES, Pong, RADIUS, Rally};

impl Playable for Pong {
    const NAME: &'static str = "pong";
    const IS_BUILT_IN: bool = true;
    const SIDES: [&'static str; 2] = ["Left", "Right"];
    const DEFAULTS: &'static str = include_str!("defaults.toml");
    /// Each serve from each side.
    const MATCH_GAMES: u64 = 32;

    fn encoders(&self) -> Vec<(&'static str, Arc<dyn Encoder<Self>>)> {
        vec![
            ("intercept", Arc::new(Encoding::Intercept)),
            ("raw", Arc::new(Encoding::Raw)),
        ]
    }

    fn baselines(&self) -> Vec<Baseline<Self>> {
        players::all()
    }

    fn champion(&self) -> Option<&'static [u8]> {
        Some(include_bytes!("champion.safetensors"))
    }

    fn write_move(&self, _: &Rally, mv: Move) -> String {
        match mv {
            Move::Serve([vx, vy]) => format!("serve {vx} {vy}"),
            Move::Steer(choice) => ["up", "stay", "down"][(choice + 1) as usize].into(),
            Move::Slow(side, speed) => format!("{} speed {speed}", Self::SIDES[side.index()]),
        }
    }

    fn read_move(&self, rally: &Rally, text: &str) -> Result<Move> {
        if rally.velocity == [0; 2] {
            for side in Side::BOTH {
                for mv in (1..FULL_SPEED).map(|speed| Move::Slow(side, speed)) {
                    if self.write_move(rally, mv).eq_ignore_ascii_case(text.trim()) {
                        return Ok(mv);
                    }
                }
            }
        }
        read_listed(self, rally, text)
    }

    fn diagram(&self, rally: &Rally) -> String {
        let ([x, y], [vx, vy], [left, right]) = (rally.ball, rally.velocity, rally.paddles);
        let ball = format!("ball at ({x}, {y}) going ({vx}, {vy})");
        let ticks = rally.ticks;
        format!("tick {ticks}: {ball}; paddles at {left} and {right}")
    }

    fn picture(&self, rally: &Rally) -> Picture {
        const PADDLE: [f32; 2] = [10.0, 50.0];
        let ([width, height], radius) = (FIELD.map(f32::from), f32::from(RADIUS));
        let mut picture = Picture::board([width, height], [52, 110, 150]);
        picture.tile([width / 2.0, height / 2.0], [2.0, height], [170, 200, 220]);
        for side in Side::BOTH {
            let (at, behind) = (
                side.index(),
                f32::from(side.sign()) * (radius + PADDLE[0] / 2.0),
            );
            let centre = [f32::from(PLANES[at]) - behind, rally.paddles[at].into()];
            picture.block(centre, PADDLE, IVORY_AND_EBONY[at]);
        }
        let ball = [0, 1].map(|axis| rally.ball[axis].clamp(0, FIELD[axis]).into());
        picture.disc(ball, radius, [255, 199, 46]);
        picture
    }
}
