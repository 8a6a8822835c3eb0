//! Which runs count, and how they fall into configurations.

pub mod calibration;
mod code;
pub mod curve;
mod earlier_champion;
pub mod evidence;
pub mod group;
mod grouping;
pub mod looks;
pub mod planning;
pub mod selection;
pub mod typical;
