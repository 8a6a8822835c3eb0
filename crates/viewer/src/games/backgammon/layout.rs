//! Where things are on the board, in checker diameters. X runs right, Y up and Z towards White.

use std::f32::consts::FRAC_PI_2;

use macroquad::math::{Mat4, Quat, Vec3, vec3};
use tdlab_core::game::Side;
use tdlab_games::backgammon::{BAR, OFF};

pub const THICKNESS: f32 = 0.22;
pub const POINT_WIDTH: f32 = 1.08;
pub const POINT_LENGTH: f32 = 4.9;
pub const BAR_HALF: f32 = 0.62;
/// From the middle to the inner faces of the walls.
pub const FIELD_X: f32 = BAR_HALF + 6.0 * POINT_WIDTH;
pub const FIELD_Z: f32 = 5.9;
/// From the middle to a tray's inner and outer edges.
pub const TRAY_X: [f32; 2] = [FIELD_X + 0.32, FIELD_X + 1.44];
/// From the middle to where a tray begins.
pub const TRAY_Z: f32 = FIELD_Z - 15.0 * (THICKNESS + 0.012) - 0.05;
pub const OUTER_X: f32 = TRAY_X[1] + 0.5;
pub const OUTER_Z: f32 = FIELD_Z + 0.85;
pub const WALL_HEIGHT: f32 = 0.42;

/// Something that can be clicked.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    /// In White's numbering.
    Point(u8),
    Bar,
    Tray,
}

impl Place {
    pub fn of(side: Side, point: u8) -> Self {
        match point {
            BAR => Self::Bar,
            OFF => Self::Tray,
            _ => Self::Point(as_white(side, point)),
        }
    }

    pub fn point_for(self, side: Side) -> u8 {
        match self {
            Self::Bar => BAR,
            Self::Tray => OFF,
            Self::Point(point) => as_white(side, point),
        }
    }

    /// The middle of the field belongs to no point, which leaves it for the dice.
    pub fn at(spot: Vec3) -> Option<Self> {
        let (x, z) = (spot.x.abs(), spot.z.abs());
        if z > OUTER_Z || x > OUTER_X {
            None
        } else if x < BAR_HALF {
            Some(Self::Bar)
        } else if x > FIELD_X {
            (spot.x > 0.0).then_some(Self::Tray)
        } else {
            let gap = |point: &u8| point_base(*point).distance(spot);
            let nearest = (1..BAR).min_by(|a, b| gap(a).total_cmp(&gap(b)));
            nearest.filter(|_| z > FIELD_Z - 5.05).map(Self::Point)
        }
    }
}

/// Each side's tray, points and bar.
pub fn all_points() -> impl Iterator<Item = (Side, u8)> {
    let points_of = |side| (OFF..=BAR).map(move |point| (side, point));
    Side::BOTH.into_iter().flat_map(points_of)
}

/// Turns a side's number for a point into White's, and back.
pub fn as_white(side: Side, point: u8) -> u8 {
    if side == Side::First {
        point
    } else {
        BAR - point
    }
}

/// The middle of the base of White's point `point`.
pub fn point_base(point: u8) -> Vec3 {
    let (column, z) = if point <= 12 {
        (point - 1, FIELD_Z)
    } else {
        (24 - point, -FIELD_Z)
    };
    let from_the_right =
        (f32::from(column) + 0.5) * POINT_WIDTH + if column < 6 { 0.0 } else { 2.0 * BAR_HALF };
    vec3(FIELD_X - from_the_right, 0.0, z)
}

/// Where a checker's centre is, and how far it is tipped up on its edge.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Pose {
    pub centre: Vec3,
    pub tilt: f32,
}

impl Pose {
    /// The place of checker number `index`, from 0, on a side's point, bar or tray.
    pub fn of(side: Side, point: u8, index: u8) -> Self {
        let own_half = f32::from(side.sign());
        // Rows of 5, 4, 3, 2 and 1 lie on one another, each checker bridging two below it.
        let (mut layer, mut place) = (0, index);
        while layer < 4 && place >= 5 - layer {
            place -= 5 - layer;
            layer += 1;
        }
        let along = 0.51 + f32::from(place) + 0.5 * f32::from(layer);
        let up = (f32::from(layer) + 0.5) * THICKNESS;
        let flat = |centre| Self { centre, tilt: 0.0 };
        match point {
            OFF => {
                let z = FIELD_Z - (f32::from(index) + 0.6) * (THICKNESS + 0.012);
                Self {
                    centre: vec3((TRAY_X[0] + TRAY_X[1]) / 2.0, 0.5, own_half * z),
                    tilt: FRAC_PI_2,
                }
            }
            // A hit checker waits in the half where it will enter.
            BAR => flat(vec3(0.0, WALL_HEIGHT + up, -own_half * (0.7 + along))),
            _ => {
                let base = point_base(as_white(side, point));
                flat(base + vec3(0.0, up, -base.z.signum() * along))
            }
        }
    }

    /// Part of the way along an arc to `goal`, high enough to clear the bar and any stack.
    pub fn flying(self, goal: Self, progress: f32) -> Self {
        let eased = progress * progress * (3.0 - 2.0 * progress);
        let height = (1.1 + 0.09 * self.centre.distance(goal.centre))
            * (std::f32::consts::PI * progress).sin().max(0.0);
        Self {
            centre: self.centre.lerp(goal.centre, eased) + Vec3::Y * height,
            tilt: self.tilt + (goal.tilt - self.tilt) * eased,
        }
    }

    pub fn transform(self) -> Mat4 {
        Mat4::from_rotation_translation(Quat::from_rotation_x(self.tilt), self.centre)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fifteen_checkers_fit_anywhere_without_touching_and_are_found_by_a_click() {
        for (side, point) in all_points() {
            let poses: Vec<Pose> = (0..15).map(|index| Pose::of(side, point, index)).collect();
            for (at, pose) in poses.iter().enumerate() {
                assert_eq!(Place::at(pose.centre).unwrap().point_for(side), point);
                for other in &poses[..at] {
                    let gap = pose.transform().inverse().transform_point3(other.centre);
                    let is_clear = gap.y.abs() > THICKNESS - 1e-3 || gap.x.hypot(gap.z) > 0.999;
                    assert!(is_clear, "{pose:?} {other:?}");
                }
            }
        }
    }
}
