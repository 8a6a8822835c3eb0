//! The doubling cube: on the left wall while it is nobody's, in its owner's left tray, or on the
//! field while it is offered.

use macroquad::prelude::*;
use tdlab_games::backgammon::Position;

use super::layout::*;
use crate::render::props::{EBONY, HAIR, IVORY, arc};
use crate::render::{Canvas, Layer, Lettering, Model, at};

const HALF: f32 = 0.52;

pub struct Cube {
    body: Model,
    lettering: Lettering,
}

fn centre_of(position: &Position) -> Vec3 {
    let x = -(TRAY_X[0] + TRAY_X[1]) / 2.0;
    let doubler = f32::from(position.on_roll().sign());
    match position.cube().owner {
        _ if position.is_doubled() => vec3(-doubler * FIELD_X / 2.0, HALF, 0.0),
        Some(owner) => vec3(x, HALF, f32::from(owner.sign()) * (TRAY_Z + FIELD_Z) / 2.0),
        None => vec3(x, WALL_HEIGHT + HALF - 0.06, 0.0),
    }
}

/// A cube that has never been turned shows 64, by custom.
fn number_on(position: &Position) -> i32 {
    match position.cube().value() {
        value if position.is_doubled() => 2 * value,
        1 => 64,
        value => value,
    }
}

impl Cube {
    pub fn new() -> Self {
        Self {
            body: Model::rounded_box(Vec3::splat(HALF), 0.1, 2).painted(|_| IVORY, 0.6),
            lettering: Lettering::new("0123456789"),
        }
    }

    /// Draws it part of the way from one position to the next.
    pub fn draw(&self, [before, after]: [&Position; 2], progress: f32, canvas: &mut Canvas) {
        let centre = arc(centre_of(before), centre_of(after), progress / 0.6, 1.6);
        let text = number_on(if progress < 0.3 { before } else { after }).to_string();
        let label = self.lettering.label(&text);
        let size = 1.45 / text.len().max(2) as f32 + if text.len() == 1 { 0.3 } else { 0.08 };
        let mut faces = Model::default();
        for tilt in [0.0, std::f32::consts::FRAC_PI_2] {
            let turned = at(centre, 1.0) * Mat4::from_rotation_x(tilt);
            faces.add(&label, turned * at(Vec3::Y * (HALF + HAIR), size), EBONY);
        }
        let body = self.body.clone().moved(at(centre, 1.0));
        canvas.draw(Layer::Solid, &body, None);
        canvas.draw(Layer::Decal, &faces, Some(&self.lettering.texture));
    }
}
