//! Chessmen after the Staunton pattern, in squares. They stand on the origin, and the knight looks
//! along −X.

use std::f32::consts::TAU;

use cozy_chess::Piece;
use macroquad::prelude::*;

use crate::render::props::sphere;
use crate::render::{Model, at};

const SEGMENTS: usize = 20;

/// A turned foot of this radius, and on top of it a profile with these radii at these heights.
fn turned(radius: f32, radii: &[f32], heights: &[f32]) -> Model {
    let foot_radii = [0.0, 1.0, 1.0, 0.97, 0.8, 0.82, 0.62].map(|share| share * radius);
    let foot_heights = [0.0, 0.0, 0.06, 0.1, 0.14, 0.18, 0.23];
    let radii = [&foot_radii, radii].concat().into_iter();
    let profile: Vec<_> = radii.zip([&foot_heights, heights].concat()).collect();
    Model::lathe(&profile, SEGMENTS)
}

/// `count` copies of `point` in a circle.
fn crown(model: &mut Model, point: &Model, count: u8, place: Vec3) {
    for number in 0..count {
        let turn = Mat4::from_rotation_y(TAU * f32::from(number) / f32::from(count));
        model.add(point, turn * at(place, 1.0), WHITE);
    }
}

pub fn model(piece: Piece) -> Model {
    match piece {
        Piece::Pawn => {
            let radii = [0.11, 0.085, 0.17, 0.17, 0.07];
            let mut pawn = turned(0.29, &radii, &[0.36, 0.5, 0.53, 0.56, 0.59]);
            pawn.put(&sphere(0.155), Vec3::Y * 0.71, 1.0, WHITE);
            pawn
        }
        Piece::Rook => {
            let radii = [0.19, 0.175, 0.25, 0.26, 0.26, 0.24, 0.0];
            let mut rook = turned(0.34, &radii, &[0.4, 0.68, 0.75, 0.77, 0.88, 0.89, 0.86]);
            let merlon = Model::rounded_box(vec3(0.045, 0.08, 0.08), 0.015, 1);
            crown(&mut rook, &merlon, 6, vec3(0.208, 0.93, 0.0));
            rook
        }
        Piece::Knight => knight(),
        Piece::Bishop => {
            let radii = [0.12, 0.085, 0.2, 0.2, 0.1, 0.15, 0.17, 0.15, 0.09, 0.025];
            let heights = [0.4, 0.66, 0.7, 0.73, 0.77, 0.84, 0.92, 1.01, 1.11, 1.19];
            let mut bishop = turned(0.33, &radii, &heights);
            bishop.put(&sphere(0.05), Vec3::Y * 1.22, 1.0, WHITE);
            let slit = Model::rounded_box(vec3(0.014, 0.075, 0.125), 0.012, 1);
            let place = Mat4::from_translation(vec3(0.075, 1.035, 0.0));
            bishop.add(&slit, place * Mat4::from_rotation_z(-0.6), GRAY);
            bishop
        }
        Piece::Queen => {
            let radii = [0.15, 0.095, 0.22, 0.22, 0.12, 0.14, 0.235, 0.2, 0.12, 0.0];
            let heights = [0.42, 0.84, 0.89, 0.92, 0.97, 1.1, 1.27, 1.27, 1.31, 1.36];
            let mut queen = turned(0.37, &radii, &heights);
            crown(&mut queen, &sphere(0.042), 8, vec3(0.22, 1.3, 0.0));
            queen.put(&sphere(0.06), Vec3::Y * 1.4, 1.0, WHITE);
            queen
        }
        Piece::King => {
            let radii = [0.16, 0.105, 0.235, 0.235, 0.13, 0.15, 0.21, 0.19, 0.07, 0.0];
            let heights = [0.44, 0.9, 0.95, 0.98, 1.03, 1.16, 1.31, 1.34, 1.39, 1.4];
            let mut king = turned(0.38, &radii, &heights);
            let beam = |x, y| Model::rounded_box(vec3(x, y, 0.04), 0.015, 1);
            king.put(&beam(0.042, 0.17), Vec3::Y * 1.54, 1.0, WHITE);
            king.put(&beam(0.13, 0.042), Vec3::Y * 1.58, 1.0, WHITE);
            king
        }
    }
}

/// Each shape is a row of sections: a point on one edge, a point on the other, and half the
/// thickness between them.
fn knight() -> Model {
    let neck_and_head = [
        ([-0.19, 0.2], [0.21, 0.2], 0.19),
        ([-0.23, 0.34], [0.23, 0.36], 0.16),
        ([-0.17, 0.5], [0.26, 0.55], 0.135),
        ([-0.06, 0.63], [0.25, 0.76], 0.115),
        ([-0.04, 0.7], [0.16, 0.94], 0.11),
        ([-0.08, 0.71], [0.02, 1.03], 0.115),
        ([-0.15, 0.69], [-0.15, 0.99], 0.105),
        ([-0.23, 0.64], [-0.3, 0.85], 0.08),
        ([-0.31, 0.59], [-0.41, 0.74], 0.075),
        ([-0.36, 0.6], [-0.43, 0.69], 0.05),
        ([-0.4, 0.64], [-0.41, 0.65], 0.001),
    ];
    let mane = [
        ([0.15, 0.26], [0.24, 0.26], 0.02),
        ([0.15, 0.54], [0.32, 0.56], 0.05),
        ([0.15, 0.74], [0.315, 0.8], 0.05),
        ([0.1, 0.88], [0.21, 1.0], 0.045),
        ([0.02, 0.98], [0.06, 1.07], 0.01),
    ];
    let ear = [
        ([-0.08, 0.96], [0.04, 0.98], 0.04),
        ([-0.085, 1.07], [0.005, 1.07], 0.03),
        ([-0.07, 1.17], [-0.065, 1.17], 0.001),
    ];
    let mut knight = turned(0.34, &[0.0], &[0.24]);
    knight.join(&Model::loft(&neck_and_head, 14), WHITE);
    knight.join(&Model::loft(&mane, 8), LIGHTGRAY);
    for side in [-1.0, 1.0] {
        knight.put(&Model::loft(&ear, 8), Vec3::Z * 0.055 * side, 1.0, WHITE);
        let eye = vec3(-0.16, 0.89, 0.088 * side);
        knight.put(&sphere(0.024), eye, 1.0, DARKGRAY);
    }
    knight
}
