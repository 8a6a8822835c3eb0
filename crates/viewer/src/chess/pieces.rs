//! Chessmen after the Staunton pattern, in squares. They stand on the origin, and the knight looks
//! along −X.

use std::f32::consts::TAU;

use cozy_chess::Piece;
use macroquad::prelude::*;

use crate::render::Model;
use crate::render::props::{at, sphere};

const SEGMENTS: usize = 20;

/// A turned foot of this radius, with `upper` on top of it.
fn turned(radius: f32, upper: &[(f32, f32)]) -> Model {
    let foot = [
        (0.0, 0.0),
        (1.0, 0.0),
        (1.0, 0.06),
        (0.97, 0.1),
        (0.8, 0.14),
        (0.82, 0.18),
        (0.62, 0.23),
    ];
    Model::lathe(
        &[&foot.map(|(share, height)| (share * radius, height)), upper].concat(),
        SEGMENTS,
    )
}

/// `count` copies of `part` in a circle.
fn crown(model: &mut Model, part: &Model, count: u8, place: Vec3) {
    for number in 0..count {
        model.add(
            part,
            Mat4::from_rotation_y(TAU * f32::from(number) / f32::from(count)) * at(place, 1.0),
            WHITE,
        );
    }
}

pub fn model(piece: Piece) -> Model {
    match piece {
        Piece::Pawn => {
            let mut pawn = turned(
                0.29,
                &[
                    (0.11, 0.36),
                    (0.085, 0.5),
                    (0.17, 0.53),
                    (0.17, 0.56),
                    (0.07, 0.59),
                ],
            );
            pawn.add(&sphere(0.155), at(Vec3::Y * 0.71, 1.0), WHITE);
            pawn
        }
        Piece::Rook => {
            let tower = [
                (0.19, 0.4),
                (0.175, 0.68),
                (0.25, 0.75),
                (0.26, 0.77),
                (0.26, 0.88),
                (0.24, 0.89),
                (0.0, 0.86),
            ];
            let mut rook = turned(0.34, &tower);
            crown(
                &mut rook,
                &Model::rounded_box(vec3(0.045, 0.08, 0.08), 0.015, 1),
                6,
                vec3(0.208, 0.93, 0.0),
            );
            rook
        }
        Piece::Knight => knight(),
        Piece::Bishop => {
            let stem = [
                (0.12, 0.4),
                (0.085, 0.66),
                (0.2, 0.7),
                (0.2, 0.73),
                (0.1, 0.77),
            ];
            let mitre = [
                (0.15, 0.84),
                (0.17, 0.92),
                (0.15, 1.01),
                (0.09, 1.11),
                (0.025, 1.19),
            ];
            let mut bishop = turned(0.33, &[stem, mitre].concat());
            bishop.add(&sphere(0.05), at(Vec3::Y * 1.22, 1.0), WHITE);
            let slit =
                Mat4::from_translation(vec3(0.075, 1.035, 0.0)) * Mat4::from_rotation_z(-0.6);
            bishop.add(
                &Model::rounded_box(vec3(0.014, 0.075, 0.125), 0.012, 1),
                slit,
                GRAY,
            );
            bishop
        }
        Piece::Queen => {
            let stem = [
                (0.15, 0.42),
                (0.095, 0.84),
                (0.22, 0.89),
                (0.22, 0.92),
                (0.12, 0.97),
            ];
            let coronet = [
                (0.14, 1.1),
                (0.235, 1.27),
                (0.2, 1.27),
                (0.12, 1.31),
                (0.0, 1.36),
            ];
            let mut queen = turned(0.37, &[stem, coronet].concat());
            crown(&mut queen, &sphere(0.042), 8, vec3(0.22, 1.3, 0.0));
            queen.add(&sphere(0.06), at(Vec3::Y * 1.4, 1.0), WHITE);
            queen
        }
        Piece::King => {
            let stem = [
                (0.16, 0.44),
                (0.105, 0.9),
                (0.235, 0.95),
                (0.235, 0.98),
                (0.13, 1.03),
            ];
            let head = [
                (0.15, 1.16),
                (0.21, 1.31),
                (0.19, 1.34),
                (0.07, 1.39),
                (0.0, 1.4),
            ];
            let mut king = turned(0.38, &[stem, head].concat());
            for half in [vec3(0.042, 0.17, 0.04), vec3(0.13, 0.042, 0.04)] {
                king.add(
                    &Model::rounded_box(half, 0.015, 1),
                    at(Vec3::Y * if half.x > 0.1 { 1.58 } else { 1.54 }, 1.0),
                    WHITE,
                );
            }
            king
        }
    }
}

/// Each part is a row of sections: a point on one edge, a point on the other, and half the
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
    let mut knight = turned(0.34, &[(0.0, 0.24)]);
    knight.join(&Model::loft(&neck_and_head, 14), WHITE);
    knight.join(&Model::loft(&mane, 8), LIGHTGRAY);
    for side in [-1.0, 1.0] {
        knight.add(
            &Model::loft(&ear, 8),
            at(Vec3::Z * 0.055 * side, 1.0),
            WHITE,
        );
        knight.add(
            &sphere(0.024),
            at(vec3(-0.16, 0.89, 0.088 * side), 1.0),
            DARKGRAY,
        );
    }
    knight
}
