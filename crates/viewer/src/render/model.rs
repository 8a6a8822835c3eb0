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

impl Model {
    /// Joins up a grid of vertices, given row by row.
    fn grid(columns: usize, vertices: Vec<Vertex>) -> Self {
        let mut indices = Vec::new();
        for at in (0..vertices.len() - columns).filter(|at| at % columns != columns - 1) {
            for [a, b, c] in [
                [at, at + 1, at + columns],
                [at + 1, at + columns + 1, at + columns],
            ] {
                let [p, q, r] = [a, b, c].map(|corner| vertices[corner]);
                let facing = (q.position - p.position)
                    .cross(r.position - p.position)
                    .dot((p.normal + q.normal + r.normal).truncate());
                if facing.abs() > 1e-9 {
                    indices.extend(
                        if facing > 0.0 { [a, b, c] } else { [a, c, b] }
                            .map(|corner| corner as u16),
                    );
                }
            }
        }
        Self { vertices, indices }
    }

    /// A flat shape that faces up, from its corners: far left, far right, near left, near right.
    /// Two may coincide.
    pub fn quad(corners: [Vec3; 4]) -> Self {
        let uvs = [
            vec2(0.0, 0.0),
            vec2(1.0, 0.0),
            vec2(0.0, 1.0),
            vec2(1.0, 1.0),
        ];
        Self::grid(
            2,
            corners
                .into_iter()
                .zip(uvs)
                .map(|(corner, uv)| vertex(corner, Vec3::Y, uv))
                .collect(),
        )
    }

    pub fn rectangle(centre: Vec3, half: Vec2) -> Self {
        Self::quad(
            [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)]
                .map(|(x, z)| centre + vec3(x * half.x, 0.0, z * half.y)),
        )
    }

    /// Spins a profile of (radius, height) points, listed from the bottom around to the top, about
    /// the Y axis.
    pub fn lathe(profile: &[(f32, f32)], segments: usize) -> Self {
        let points: Vec<Vec2> = profile.iter().map(|&point| point.into()).collect();
        let ring = |(at, point): (usize, &Vec2)| {
            // Longer neighbours count for more, which keeps flat faces flat right up to their
            // bevels.
            let along = points[(at + 1).min(points.len() - 1)] - points[at.saturating_sub(1)];
            let (point, normal) = (*point, vec2(along.y, -along.x).normalize());
            (0..=segments).map(move |segment| {
                let (sin, cos) = (TAU * segment as f32 / segments as f32).sin_cos();
                let spin = |flat: Vec2| vec3(flat.x * cos, flat.y, flat.x * sin);
                vertex(spin(point), spin(normal), Vec2::ZERO)
            })
        };
        Self::grid(
            segments + 1,
            points.iter().enumerate().flat_map(ring).collect(),
        )
    }

    /// A skin over elliptical sections that stand across the XY plane. Each is given by two
    /// opposite points in that plane, and by half its thickness along Z.
    pub fn loft(sections: &[([f32; 2], [f32; 2], f32)], segments: usize) -> Self {
        let point = |section: usize, angle: f32| {
            let (a, b, thickness) = sections[section.min(sections.len() - 1)];
            Vec2::from(a)
                .lerp(b.into(), 0.5 + 0.5 * angle.cos())
                .extend(thickness * angle.sin())
        };
        let ring = |section: usize| {
            (0..=segments).map(move |segment| {
                let angle = TAU * segment as f32 / segments as f32;
                let along = point(section + 1, angle) - point(section.saturating_sub(1), angle);
                let around = point(section, angle + 0.1) - point(section, angle - 0.1);
                vertex(
                    point(section, angle),
                    along.cross(around).normalize_or(Vec3::Y),
                    Vec2::ZERO,
                )
            })
        };
        Self::grid(segments + 1, (0..sections.len()).flat_map(ring).collect())
    }

    /// A level ring whose colour changes from its inner radius to its outer one. With radius 0 it
    /// is a disc.
    pub fn ring(stops: &[(f32, Color)], segments: usize) -> Self {
        let mut ring = Self::lathe(
            &stops
                .iter()
                .rev()
                .map(|&(radius, _)| (radius, 0.0))
                .collect::<Vec<_>>(),
            segments,
        );
        for (vertices, &(_, colour)) in ring
            .vertices
            .chunks_mut(segments + 1)
            .zip(stops.iter().rev())
        {
            for vertex in vertices.iter_mut() {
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
            outward
                .clone()
                .rev()
                .map(|at| -at)
                .chain(outward)
                .collect::<Vec<f32>>()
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
            let face = stops(along)
                .into_iter()
                .flat_map(|v| stops(across).into_iter().map(move |u| at(u, v)));
            model.add(
                &Self::grid(2 * steps + 2, face.collect()),
                Mat4::IDENTITY,
                WHITE,
            );
        }
        model
    }

    pub fn painted(mut self, paint: impl Fn(Vec3) -> Color, gloss: f32) -> Self {
        for vertex in &mut self.vertices {
            (vertex.color, vertex.normal.w) = (paint(vertex.position).into(), gloss);
        }
        self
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
        self.indices
            .extend(other.indices.iter().map(|index| first + index));
        self.vertices.extend(other.vertices.iter().map(|vertex| {
            Vertex {
                position: transform.transform_point3(vertex.position),
                normal: transform
                    .transform_vector3(vertex.normal.truncate())
                    .extend(vertex.normal.w),
                color: std::array::from_fn(|channel| {
                    (f32::from(vertex.color[channel]) * tint[channel]) as u8
                }),
                uv: vertex.uv,
            }
        }));
    }

    /// Adds `other` where it is.
    pub fn join(&mut self, other: &Self, tint: Color) {
        self.add(other, Mat4::IDENTITY, tint);
    }
}
