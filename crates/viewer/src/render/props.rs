//! What every game's table has: a floor, a wooden rim, shadows and highlights.

use macroquad::prelude::*;

use super::{LIGHT, Model};

pub const IVORY: Color = Color::new(0.95, 0.92, 0.84, 1.0);
pub const EBONY: Color = Color::new(0.13, 0.13, 0.16, 1.0);
pub const WALNUT: Color = Color::new(0.56, 0.34, 0.19, 1.0);
/// Marks what has been chosen, or can be.
pub const GOLD: Color = Color::new(1.0, 0.78, 0.18, 1.0);
/// Marks where something can go.
pub const TARGET: Color = Color::new(0.35, 0.95, 1.0, 1.0);
/// How far the floor is below the playing surface.
pub const BASE: f32 = 0.3;
/// Keeps a decal clear of the surface under it.
pub const HAIR: f32 = 0.02;

/// Black at the edge from `a` to `b`, fading to nothing over `spread`.
pub fn fade(a: Vec3, b: Vec3, spread: [Vec3; 2], darkness: f32) -> Model {
    let shade = |at: Vec3| BLACK.with_alpha(if at == a || at == b { darkness } else { 0.0 });
    Model::quad([a, b, a + spread[0], b + spread[1]]).painted(shade, 0.0)
}

pub fn corners([left, right]: [f32; 2], [far, near]: [f32; 2], y: f32) -> [Vec3; 4] {
    [(left, far), (right, far), (right, near), (left, near)].map(|(x, z)| vec3(x, y, z))
}

/// A ring of one colour, from the opacity at each radius.
pub fn fading_ring(colour: Color, radii: &[f32], alphas: &[f32], segments: usize) -> Model {
    let colours = alphas.iter().map(|&alpha| colour.with_alpha(alpha));
    let stops: Vec<_> = radii.iter().copied().zip(colours).collect();
    Model::ring(&stops, segments)
}

/// A pool of light on a dark table, for a board of this half width and half depth.
pub fn pool_of_light([x, z]: [f32; 2]) -> Model {
    let (radii, alphas) = ([0.65, 1.2, 1.6, 2.0, 2.5], [0.7, 0.62, 0.36, 0.12, 0.0]);
    let pool = fading_ring(Color::new(0.27, 0.29, 0.34, 1.0), &radii, &alphas, 48);
    pool.moved(Mat4::from_translation(-Vec3::Y * BASE) * Mat4::from_scale(vec3(x, 1.0, z)))
}

/// The same with a square-cornered board's shadow in it.
pub fn floor([x, z]: [f32; 2]) -> Model {
    let mut floor = pool_of_light([x, z]);
    let edge = corners([0.1 - x, x - 0.1], [0.1 - z, z - 0.1], -BASE);
    let outwards = |corner: Vec3| {
        let out = |along: f32| 0.8f32.copysign(along);
        vec3(out(corner.x) + 0.25, 0.0, out(corner.z) - 0.1)
    };
    for (a, b) in (0..4).map(|side| (edge[side], edge[(side + 1) % 4])) {
        floor.join(&fade(a, b, [outwards(a), outwards(b)], 0.7), WHITE);
    }
    floor
}

/// A piece of wood that stands on the floor, for the wood texture. Each `cut` shows another part of
/// the grain.
pub fn plank([left, right]: [f32; 2], [far, near]: [f32; 2], top: f32, cut: f32) -> Model {
    let (low, high) = (vec3(left, -BASE, far), vec3(right, top, near));
    let half = (high - low).abs() / 2.0;
    let grain = move |at: Vec3| {
        let [along, across] = if half.x > half.z { at.xz() } else { at.zx() }.to_array();
        let offset = 0.25 + (cut * 0.37) % 0.5;
        vec2(0.5 + along / 19.0, offset + (across + at.y) / 4.4)
    };
    let plank = Model::rounded_box(half, 0.09, 1).painted(|_| WALNUT, 0.3);
    let plank = plank.mapped(grain);
    plank.moved(Mat4::from_translation((low + high) / 2.0))
}

/// Four planks around a field of this half width and half depth.
pub fn rim([x, z]: [f32; 2], width: f32, top: f32) -> Model {
    let mut rim = Model::default();
    for sign in [-1.0, 1.0] {
        let (long, wide) = ([-x - width, x + width], [sign * z, sign * (z + width)]);
        rim.join(&plank(long, wide, top + HAIR, 2.0 + sign), WHITE);
        let (wide, long) = ([sign * x, sign * (x + width - HAIR)], [-z - 0.1, z + 0.1]);
        rim.join(&plank(wide, long, top, 3.0 + sign), WHITE);
    }
    rim
}

/// An unseen surface, for [`Layer::Decal`](super::Layer::Decal). It hides the part of a rim that
/// lies below the field.
pub fn lid(half: [f32; 2]) -> Model {
    Model::rectangle(Vec3::ZERO, half.into()).painted(|_| BLANK, 0.0)
}

pub fn disc(radius: f32) -> Model {
    fading_ring(WHITE, &[0.0, radius, radius + 0.03], &[1.0, 1.0, 0.0], 20)
}

/// A thin ring, one unit across.
pub fn halo() -> Model {
    fading_ring(WHITE, &[0.37, 0.41, 0.49, 0.54], &[0.0, 1.0, 1.0, 0.0], 28)
}

pub fn sphere(radius: f32) -> Model {
    let point = |step: u8| {
        let (sin, cos) = (f32::from(step) * std::f32::consts::PI / 10.0).sin_cos();
        (radius * sin.max(0.0), -radius * cos)
    };
    Model::lathe(&(0..=10).map(point).collect::<Vec<_>>(), 16)
}

/// Part of the way along an arc, `height` high in the middle.
pub fn arc(from: Vec3, to: Vec3, progress: f32, height: f32) -> Vec3 {
    let progress = progress.clamp(0.0, 1.0);
    let height = if from == to { 0.0 } else { height };
    let lift = height * (std::f32::consts::PI * progress).sin().max(0.0);
    from.lerp(to, progress * progress * (3.0 - 2.0 * progress)) + Vec3::Y * lift
}

/// A soft patch under something about one unit across.
pub struct Shadow(Model);

impl Shadow {
    pub fn new() -> Self {
        let (radii, alphas) = ([0.0, 0.42, 0.55, 0.68], [0.62, 0.58, 0.2, 0.0]);
        Self(fading_ring(BLACK, &radii, &alphas, 16))
    }

    /// It falls on the plane at height `floor`, and spreads and fades as its owner rises.
    pub fn cast(&self, shadows: &mut Model, centre: Vec3, floor: f32, size: f32) {
        let height = centre.y - floor;
        let place = centre - LIGHT * (height + 0.08) / LIGHT.y + Vec3::Y * (0.08 + HAIR);
        let tint = WHITE.with_alpha(1.0 / (1.0 + 0.45 * height));
        shadows.put(&self.0, place, size * (1.0 + 0.08 * height), tint);
    }
}
