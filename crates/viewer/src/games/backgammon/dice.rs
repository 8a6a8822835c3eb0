//! Dice: their model, and their tumble.

use std::f32::consts::{PI, TAU};

use macroquad::prelude::*;
use tdlab_core::random::{Purpose, Stream};
use tdlab_games::backgammon::Position;

use super::layout::{BAR_HALF, FIELD_X};
use crate::render::Model;

const HALF: f32 = 0.43;
/// The faces from 1 to 6. Opposite ones add up to 7.
const FACES: [Vec3; 6] = [
    Vec3::Y,
    Vec3::X,
    Vec3::Z,
    Vec3::NEG_Z,
    Vec3::NEG_X,
    Vec3::NEG_Y,
];
/// The pips' places on a face, in the order in which rising numbers add them in pairs.
const PAIRS: [Vec2; 3] = [vec2(1.0, 1.0), vec2(1.0, -1.0), vec2(1.0, 0.0)];

pub fn model(body: Color, pips: Color) -> Model {
    let mut die = Model::rounded_box(Vec3::splat(HALF), 0.11, 2).painted(|_| body, 0.6);
    let pip =
        Model::lathe(&[(0.085, -0.004), (0.07, 0.012), (0.0, 0.016)], 12).painted(|_| pips, 0.1);
    for (number, face) in (1..).zip(FACES) {
        let pairs = PAIRS[..number / 2].iter().flat_map(|&pair| [pair, -pair]);
        for spot in pairs.chain((number % 2 == 1).then_some(Vec2::ZERO)) {
            let place = Mat4::from_translation(vec3(0.205 * spot.x, HALF, 0.205 * spot.y));
            let turn = Mat4::from_quat(Quat::from_rotation_arc(Vec3::Y, face));
            die.add(&pip, turn * place, WHITE);
        }
    }
    die
}

/// Each die's number and placement, part of the way through being thrown in `rolled`. Where they
/// land looks random, and is the same whenever the position is shown.
pub fn thrown(rolled: &Position, progress: f32) -> Vec<(u8, Mat4)> {
    let Some(dice) = rolled.dice() else {
        return Vec::new();
    };
    let thrower = f32::from(rolled.on_roll().sign());
    let seed = crc32c::crc32c(rolled.id().as_bytes());
    let mut stream = Stream::new(seed.into(), Purpose::Showcase, 0);
    let mut wobble = || stream.fraction() as f32 - 0.5;
    // The last fifth of the time is for reading them.
    let left = (1.0 - progress / 0.8).max(0.0);
    let place = |(number, offset): (u8, f32)| {
        let x = thrower * (BAR_HALF + FIELD_X) / 2.0 + offset + 0.4 * wobble();
        let rest = vec3(x, 0.0, 0.4 * wobble());
        let reach = thrower * (2.6 + wobble());
        let from = vec3(thrower * 2.0 + 0.6 * offset, 0.0, reach);
        let face_up = Quat::from_rotation_y(TAU * wobble())
            * Quat::from_rotation_arc(FACES[usize::from(number - 1)], Vec3::Y);
        let axis = (from.cross(Vec3::Y).normalize() + Vec3::Y * wobble()).normalize();
        let rotation =
            Quat::from_axis_angle(axis, -(10.0 + 4.0 * wobble()) * left.powf(1.6)) * face_up;
        let lowest_corner =
            (HALF - 0.11) * (rotation.inverse() * Vec3::Y).abs().element_sum() + 0.11;
        let bounce = 3.2 * left * left * (2.5 * PI * (1.0 - left)).cos().abs();
        let centre = rest + from * left * left + Vec3::Y * (lowest_corner + bounce);
        (number, Mat4::from_rotation_translation(rotation, centre))
    };
    [(dice.high(), -0.85), (dice.low(), 0.85)].map(place).into()
}

#[cfg(test)]
mod tests {
    use tdlab_games::backgammon::Dice;
    use tdlab_games::backgammon::samples::rolled;

    use super::*;

    #[test]
    fn the_dice_land_showing_their_numbers() {
        let die = model(WHITE, BLACK);
        for dice in Dice::ALL {
            for (number, place) in thrown(&rolled("4HPwATDgc/ABMA", &dice.to_string()), 1.0) {
                let thrown = die.clone().moved(place).vertices;
                let mut summits: Vec<Vec3> = thrown.iter().map(|vertex| vertex.position).collect();
                summits.retain(|at| at.y > 2.0 * HALF + 0.014);
                summits.dedup_by(|a, b| a.distance(*b) < 0.01);
                assert_eq!(summits.len(), usize::from(number));
            }
        }
    }
}
