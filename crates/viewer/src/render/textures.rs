//! Wood and cloth, made in code. They are light and nearly grey, for a model's own colour to tint.

use macroquad::prelude::*;

/// Smooth noise from 0 to 1, with features about one unit apart.
fn noise(at: Vec2) -> f32 {
    let corner = |offset: Vec2| {
        let cell = (at.floor() + offset).as_ivec2().as_uvec2();
        let mixed = (cell.x.wrapping_mul(0x9E37_79B1) ^ cell.y.wrapping_mul(0x85EB_CA77))
            .wrapping_mul(0x2C1B_3C6D);
        ((mixed ^ mixed >> 15).wrapping_mul(0x297A_2D39) >> 8) as f32 / (1 << 24) as f32
    };
    let within = at - at.floor();
    let blend = within * within * (3.0 - 2.0 * within);
    let row = |y| corner(vec2(0.0, y)).lerp(corner(vec2(1.0, y)), blend.x);
    row(0.0).lerp(row(1.0), blend.y)
}

fn paint(width: u16, height: u16, colour: impl Fn(Vec2) -> Vec3) -> Texture2D {
    let mut bytes = Vec::new();
    for y in 0..height {
        for x in 0..width {
            let uv = vec2(x.into(), y.into()) / vec2(width.into(), height.into());
            bytes.extend(<[u8; 4]>::from(Color::from_vec(colour(uv).extend(1.0))));
        }
    }
    Texture2D::from_rgba8(width, height, &bytes)
}

/// The grain runs along the texture's width.
pub fn wood() -> Texture2D {
    paint(1024, 256, |uv| {
        let rings =
            uv.y * 30.0 + 5.0 * noise(uv * vec2(5.0, 6.0)) + 0.9 * noise(uv * vec2(17.0, 25.0));
        let late_wood = (0.5 + 0.5 * (rings * std::f32::consts::TAU).sin()).powi(3);
        let dark = 0.3 * late_wood
            + 0.35 * noise(uv * vec2(45.0, 130.0))
            + 0.35 * noise(uv * vec2(3.0, 16.0));
        Vec3::ONE.lerp(vec3(0.52, 0.42, 0.36), dark)
    })
}

pub fn felt() -> Texture2D {
    paint(512, 512, |uv| {
        let fine = 0.88 + 0.07 * noise(uv * 300.0);
        Vec3::splat(fine + 0.03 * noise(uv * 60.0) + 0.02 * noise(uv * 9.0))
    })
}
