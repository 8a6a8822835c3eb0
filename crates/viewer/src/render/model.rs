//! Meshes made in code.

use std::f32::consts::{FRAC_PI_4, TAU};

use macroquad::prelude::*;

/// Triangles that face the way their normals point. A normal's fourth number is the surface's
/// gloss.
#[derive(Clone, Default)]
pub struct Model {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u16>,
}

fn vertex(position: Vec3, normal: Vec3, uv: Vec2) -> Vertex {
    Vertex {
        position,
        uv,
        color: [255; 4],
        normal: normal.extend(0.0),
    }
}

/// Moves a model to `place` and enlarges it.
pub fn at(place: Vec3, size: f32) -> Mat4 {
    Mat4::from_translation(place) * Mat4::from_scale(Vec3::splat(size))
}

impl Model {
    /// Joins up a grid of vertices, given row by row.
    fn grid(columns: usize, vertices: Vec<Vertex>) -> Self {
        let mut indices = Vec::new();
        for at in (0..vertices.len() - columns).filter(|at| at % columns != columns - 1) {
            let below = at + columns;
            for [a, b, c] in [[at, at + 1, below], [at + 1, below + 1, below]] {
                let [p, q, r] = [vertices[a], vertices[b], vertices[c]];
                let across = (q.position - p.position).cross(r.position - p.position);
                let facing = across.dot((p.normal + q.normal + r.normal).truncate());
                if facing.abs() > 1e-9 {
                    let corners = if facing > 0.0 { [a, b, c] } else { [a, c, b] };
                    indices.extend(corners.map(|corner| corner as u16));
                }
            }
        }
        Self { vertices, indices }
    }

    /// A flat shape that faces up, from its corners: far left, far right, near left, near right.
    /// Two may coincide.
    pub fn quad(corners: [Vec3; 4]) -> Self {
        let uvs = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
        let vertices = (0..4).map(|at| vertex(corners[at], Vec3::Y, uvs[at]));
        Self::grid(2, vertices.collect())
    }

    pub fn rectangle(centre: Vec3, half: Vec2) -> Self {
        let corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];
        Self::quad(corners.map(|(x, z)| centre + vec3(x * half.x, 0.0, z * half.y)))
    }

    /// Spins a profile of (radius, height) points, listed from the bottom around to the top, about
    /// the Y axis.
    pub fn lathe(profile: &[(f32, f32)], segments: usize) -> Self {
        let points: Vec<Vec2> = profile.iter().map(|&point| point.into()).collect();
        let mut vertices = Vec::new();
        for (at, &point) in points.iter().enumerate() {
            // Longer neighbours count for more, which keeps flat faces flat right up to their
            // bevels.
            let along = points[(at + 1).min(points.len() - 1)] - points[at.saturating_sub(1)];
            let normal = vec2(along.y, -along.x).normalize();
            for segment in 0..=segments {
                let (sin, cos) = (TAU * segment as f32 / segments as f32).sin_cos();
                let spin = |flat: Vec2| vec3(flat.x * cos, flat.y, flat.x * sin);
                vertices.push(vertex(spin(point), spin(normal), Vec2::ZERO));
            }
        }
        Self::grid(segments + 1, vertices)
    }

    /// A skin over elliptical sections that stand across the XY plane. Each is given by two
    /// opposite points in that plane, and by half its thickness along Z.
    pub fn loft(sections: &[([f32; 2], [f32; 2], f32)], segments: usize) -> Self {
        let point = |section: usize, angle: f32| {
            let (a, b, thickness) = sections[section.min(sections.len() - 1)];
            let in_plane = Vec2::from(a).lerp(b.into(), 0.5 + 0.5 * angle.cos());
            in_plane.extend(thickness * angle.sin())
        };
        let mut vertices = Vec::new();
        for section in 0..sections.len() {
            for segment in 0..=segments {
                let angle = TAU * segment as f32 / segments as f32;
                let along = point(section + 1, angle) - point(section.saturating_sub(1), angle);
                let around = point(section, angle + 0.1) - point(section, angle - 0.1);
                let normal = along.cross(around).normalize_or(Vec3::Y);
                vertices.push(vertex(point(section, angle), normal, Vec2::ZERO));
            }
        }
        Self::grid(segments + 1, vertices)
    }

    /// A level ring whose colour changes from its inner radius to its outer one. With radius 0 it
    /// is a disc.
    pub fn ring(stops: &[(f32, Color)], segments: usize) -> Self {
        let inwards = || stops.iter().rev();
        let profile: Vec<_> = inwards().map(|&(radius, _)| (radius, 0.0)).collect();
        let mut ring = Self::lathe(&profile, segments);
        for (circle, &(_, colour)) in ring.vertices.chunks_mut(segments + 1).zip(inwards()) {
            for vertex in circle {
                vertex.color = colour.into();
            }
        }
        ring
    }

    /// A box around the origin with its edges rounded in `2 · steps` facets.
    pub fn rounded_box(half: Vec3, radius: f32, steps: usize) -> Self {
        let core = half - radius;
        let stops = |axis: usize| {
            let outward = (0..=steps).map(move |step| {
                core[axis] + radius * (FRAC_PI_4 * step as f32 / steps as f32).tan()
            });
            let inward = outward.clone().rev().map(|at| -at);
            inward.chain(outward).collect::<Vec<f32>>()
        };
        let mut model = Self::default();
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let (across, along) = ((axis + 1) % 3, (axis + 2) % 3);
            let at = |u: f32, v: f32| {
                let on_cube = Vec3::AXES[axis] * sign * half[axis]
                    + Vec3::AXES[across] * u
                    + Vec3::AXES[along] * v;
                let anchor = on_cube.clamp(-core, core);
                let normal = (on_cube - anchor).normalize();
                vertex(anchor + normal * radius, normal, Vec2::ZERO)
            };
            let mut face = Vec::new();
            for v in stops(along) {
                face.extend(stops(across).into_iter().map(|u| at(u, v)));
            }
            model.join(&Self::grid(2 * steps + 2, face), WHITE);
        }
        model
    }

    pub fn painted(mut self, paint: impl Fn(Vec3) -> Color, gloss: f32) -> Self {
        for vertex in &mut self.vertices {
            vertex.color = paint(vertex.position).into();
        }
        self.glossed(gloss)
    }

    pub fn glossed(mut self, gloss: f32) -> Self {
        for vertex in &mut self.vertices {
            vertex.normal.w = gloss;
        }
        self
    }

    pub fn moved(self, transform: Mat4) -> Self {
        let mut moved = Self::default();
        moved.add(&self, transform, WHITE);
        moved
    }

    pub fn mapped(mut self, uv: impl Fn(Vec3) -> Vec2) -> Self {
        for vertex in &mut self.vertices {
            vertex.uv = uv(vertex.position);
        }
        self
    }

    /// Adds a moved and tinted copy of `other`.
    pub fn add(&mut self, other: &Self, transform: Mat4, tint: Color) {
        let (first, tint) = (self.vertices.len() as u16, tint.to_vec());
        let indices = other.indices.iter().map(|index| first + index);
        self.indices.extend(indices);
        self.vertices.extend(other.vertices.iter().map(|vertex| {
            let normal = transform.transform_vector3(vertex.normal.truncate());
            Vertex {
                position: transform.transform_point3(vertex.position),
                normal: normal.extend(vertex.normal.w),
                color: std::array::from_fn(|at| (f32::from(vertex.color[at]) * tint[at]) as u8),
                uv: vertex.uv,
            }
        }));
    }

    /// Adds an enlarged and tinted copy of `other` at a place.
    pub fn put(&mut self, other: &Self, place: Vec3, size: f32, tint: Color) {
        self.add(other, at(place, size), tint);
    }

    /// Adds `other` where it is.
    pub fn join(&mut self, other: &Self, tint: Color) {
        self.add(other, Mat4::IDENTITY, tint);
    }
}
