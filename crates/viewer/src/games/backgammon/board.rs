//! The parts of the board that never move.

use macroquad::prelude::*;
use tdlab_core::game::Side;
use tdlab_games::backgammon::BAR;

use super::layout::*;
use crate::render::props::{corners, fade};
use crate::render::{Canvas, Layer, Lettering, Model, props, textures};

const BRASS: Color = Color::new(0.80, 0.62, 0.28, 1.0);
const FELT: Color = Color::new(0.11, 0.37, 0.31, 1.0);
const INK: Color = Color::new(0.98, 0.90, 0.72, 0.92);
const POINTS: [Color; 2] = [
    Color::new(0.90, 0.76, 0.52, 1.0),
    Color::new(0.72, 0.24, 0.17, 1.0),
];

pub struct Board {
    felt_texture: Texture2D,
    wood_texture: Texture2D,
    lettering: Lettering,
    floor: Model,
    felt: Model,
    wall_shadows: Model,
    frame: Model,
    hinges: Model,
    /// As White counts the points, and as Black does.
    numbers: [Model; 2],
}

impl Board {
    pub fn new() -> Self {
        let lettering = Lettering::new("0123456789");
        Self {
            felt_texture: textures::felt(),
            wood_texture: textures::wood(),
            floor: props::floor([OUTER_X, OUTER_Z]),
            felt: felt(),
            wall_shadows: wall_shadows(),
            frame: frame(),
            hinges: hinges(),
            numbers: Side::BOTH.map(|side| numbers(&lettering, side)),
            lettering,
        }
    }

    pub fn draw_ground(&self, canvas: &mut Canvas) {
        canvas.draw(Layer::Ground, &self.floor, None);
        canvas.draw(Layer::Ground, &self.felt, Some(&self.felt_texture));
        canvas.draw(Layer::Ground, &self.wall_shadows, None);
    }

    pub fn draw_frame(&self, canvas: &mut Canvas, reader: Side) {
        canvas.draw(Layer::Solid, &self.frame, Some(&self.wood_texture));
        canvas.draw(Layer::Solid, &self.hinges, None);
        let numbers = &self.numbers[reader.index()];
        canvas.draw(Layer::Decal, numbers, Some(&self.lettering.texture));
    }
}

/// The triangle of White's point `point`.
pub fn triangle(point: u8) -> Model {
    let (base, half) = (point_base(point), Vec3::X * 0.48 * POINT_WIDTH);
    let tip = base - Vec3::Z * POINT_LENGTH.copysign(base.z);
    Model::quad([tip, tip, base - half, base + half])
}

fn felt() -> Model {
    let mut felt = Model::default();
    let half = vec2(TRAY_X[1], FIELD_Z) + 0.1;
    felt.join(&Model::rectangle(Vec3::ZERO, half), FELT);
    for point in 1..BAR {
        felt.join(&triangle(point), POINTS[usize::from(point % 2)]);
    }
    felt.mapped(|at| vec2(at.x / OUTER_X, at.z / OUTER_Z) / 2.0 + 0.5)
}

/// Every hollow is darker along its walls, and most along those that face away from the lamp.
fn wall_shadows() -> Model {
    let mut shadows = Model::default();
    let fields = [[-FIELD_X, -BAR_HALF], [BAR_HALF, FIELD_X]].map(|x| (x, [-FIELD_Z, FIELD_Z]));
    let trays = [[-TRAY_X[1], -TRAY_X[0]], TRAY_X]
        .into_iter()
        .flat_map(|x| [(x, [-FIELD_Z, -TRAY_Z]), (x, [TRAY_Z, FIELD_Z])]);
    for (x, z) in fields.into_iter().chain(trays) {
        let edge = corners(x, z, 0.0);
        let (across, along) = (Vec3::X, Vec3::Z);
        let spreads = [along * 0.22, across * -0.22, along * -0.55, across * 0.55];
        for (side, inwards) in spreads.into_iter().enumerate() {
            let darkness = 0.25 + 0.55 * inwards.length();
            let shadow = fade(edge[side], edge[(side + 1) % 4], [inwards; 2], darkness);
            shadows.join(&shadow, WHITE);
        }
    }
    shadows
}

fn frame() -> Model {
    let mut frame = Model::default();
    let mut cut = 0.0;
    let mut plank = |x: [f32; 2], z: [f32; 2], top: f32| {
        cut += 1.0;
        frame.join(&props::plank(x, z, top, cut), WHITE);
    };
    let between = [-FIELD_Z - 0.1, FIELD_Z + 0.1];
    for sign in [-1.0, 1.0] {
        let span = |from: f32, to: f32| [sign * from, sign * to];
        let whole_width = [-OUTER_X, OUTER_X];
        plank(whole_width, span(FIELD_Z, OUTER_Z), WALL_HEIGHT + 0.03);
        plank(span(TRAY_X[1], OUTER_X - 0.02), between, WALL_HEIGHT);
        plank(span(FIELD_X, TRAY_X[0]), between, WALL_HEIGHT);
        let over_tray = span(TRAY_X[0] - 0.1, TRAY_X[1] + 0.1);
        plank(over_tray, [-TRAY_Z, TRAY_Z], WALL_HEIGHT - 0.06);
        // The bar is the two halves' walls, side by side.
        plank([0.0, sign * BAR_HALF], between, WALL_HEIGHT);
    }
    frame
}

fn hinges() -> Model {
    let leaves = Model::rounded_box(vec3(0.36, 0.025, 0.3), 0.02, 1).painted(|_| BRASS, 0.7);
    let pin = Model::rounded_box(vec3(0.06, 0.06, 0.32), 0.055, 2).painted(|_| BRASS, 0.9);
    let mut hinges = Model::default();
    for sign in [-1.0, 1.0] {
        let place = vec3(0.0, WALL_HEIGHT + 0.035, sign * (FIELD_Z + OUTER_Z) / 2.0);
        hinges.put(&leaves, place, 1.0, WHITE);
        hinges.put(&pin, place, 1.0, WHITE);
    }
    hinges
}

fn numbers(lettering: &Lettering, reader: Side) -> Model {
    let mut numbers = Model::default();
    for point in 1..BAR {
        let base = point_base(as_white(reader, point));
        let z = ((FIELD_Z + OUTER_Z) / 2.0).copysign(base.z);
        let label = lettering.label(&point.to_string());
        numbers.put(&label, vec3(base.x, WALL_HEIGHT + 0.05, z), 0.72, INK);
    }
    numbers
}
