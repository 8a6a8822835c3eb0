//! A camera that circles the board and always fits it in.

use std::f32::consts::FRAC_PI_2;

use macroquad::math::{Mat4, Vec2, Vec3, vec3};

const FIELD_OF_VIEW: f32 = 0.55;
const LOWEST: f32 = 0.2;
const MARGIN: f32 = 1.05;

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Orbit {
    yaw: f32,
    pitch: f32,
    /// 1 just fits the board.
    zoom: f32,
}

#[derive(Clone, Copy)]
pub struct Ray {
    origin: Vec3,
    direction: Vec3,
}

impl Ray {
    /// Where it crosses the level plane at height `y`.
    pub fn at_height(self, y: f32) -> Option<Vec3> {
        let distance = (y - self.origin.y) / self.direction.y;
        (distance > 0.0 && distance.is_finite()).then(|| self.origin + self.direction * distance)
    }
}

/// An orbit's view of one board through one viewport.
#[derive(Clone, Copy, PartialEq)]
pub struct Lens {
    pub eye: Vec3,
    pub matrix: Mat4,
}

impl Lens {
    /// Where a point of the scene is seen, as [`Lens::ray`] counts places in the viewport.
    pub fn project(&self, point: Vec3) -> Vec2 {
        self.matrix.project_point3(point).truncate()
    }

    /// The ray through a point of the viewport, whose corners are at ±1 with Y up.
    pub fn ray(&self, point: Vec2) -> Ray {
        Ray {
            origin: self.eye,
            direction: self.matrix.inverse().project_point3(point.extend(1.0)) - self.eye,
        }
    }
}

impl Orbit {
    pub const HOME: Self = Self {
        yaw: 0.0,
        pitch: 0.92,
        zoom: 1.0,
    };
    pub const TOP: Self = Self {
        yaw: 0.0,
        pitch: FRAC_PI_2,
        zoom: 1.0,
    };

    pub fn turn(&mut self, yaw: f32, pitch: f32) {
        self.yaw += yaw;
        self.pitch = (self.pitch + pitch).clamp(LOWEST, FRAC_PI_2);
    }

    pub fn zoom(&mut self, factor: f32) {
        self.zoom = (self.zoom * factor).clamp(0.6, 2.6);
    }

    /// Eases towards `goal`, and arrives exactly so that a still scene need not be drawn again.
    pub fn approach(&mut self, goal: Self, seconds: f32) {
        let whole_turns = ((self.yaw - goal.yaw) / std::f32::consts::TAU).round();
        self.yaw -= whole_turns * std::f32::consts::TAU;
        let share = (-14.0 * seconds).exp();
        let ease = |value: f32, goal: f32| {
            let gap = value - goal;
            if gap.abs() < 1e-3 {
                goal
            } else {
                goal + gap * share
            }
        };
        self.yaw = ease(self.yaw, goal.yaw);
        self.pitch = ease(self.pitch, goal.pitch);
        self.zoom = ease(self.zoom, goal.zoom);
    }

    pub fn lens(self, [half_width, half_depth]: [f32; 2], aspect: f32) -> Lens {
        let (sin_yaw, cos_yaw) = self.yaw.sin_cos();
        let (sin_pitch, cos_pitch) = self.pitch.sin_cos();
        let back = vec3(sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch);
        let right = vec3(cos_yaw, 0.0, -sin_yaw);
        let up = back.cross(right);
        // Perspective enlarges the near edge, so the camera aims a little in front of the middle.
        let target = vec3(sin_yaw, 0.0, cos_yaw) * half_depth * 0.17 * cos_pitch;
        let slope = (FIELD_OF_VIEW / 2.0).tan() / MARGIN;
        let needed = |corner: Vec3| {
            corner.dot(back) + (corner.dot(right).abs() / aspect).max(corner.dot(up).abs()) / slope
        };
        let mut distance = 0.0f32;
        for (x, z) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
            distance = distance.max(needed(vec3(x * half_width, 0.3, z * half_depth) - target));
        }
        distance /= self.zoom;
        // A 16-bit depth buffer needs tight clip planes.
        let reach = half_width.hypot(half_depth);
        let near = (distance - 2.0 * reach).max(0.2 * distance);
        let far = distance + 4.0 * reach;
        let eye = target + back * distance;
        let projection = Mat4::perspective_rh_gl(FIELD_OF_VIEW, aspect, near, far);
        let matrix = projection * Mat4::look_at_rh(eye, target, up);
        Lens { eye, matrix }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_board_fits_any_window_and_rays_find_its_corners() {
        let (yaw, pitch, zoom) = (2.0, 0.4, 1.0);
        for orbit in [Orbit::HOME, Orbit::TOP, Orbit { yaw, pitch, zoom }] {
            for aspect in [0.3, 1.0, 4.0] {
                let lens = orbit.lens([9.0, 7.0], aspect);
                for (x, z) in [(9.0, 7.0), (-9.0, -7.0), (-9.0, 7.0)] {
                    let corner = vec3(x, 0.3, z);
                    let seen = lens.matrix.project_point3(corner);
                    assert!(seen.abs().max_element() < 1.0, "{orbit:?} at {aspect}");
                    let found = lens.ray(seen.truncate()).at_height(0.3).unwrap();
                    assert!(found.distance(corner) < 0.05);
                }
            }
        }
    }
}
