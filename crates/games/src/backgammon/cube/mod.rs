//! What positions, plays, doubles and rolls are worth with the cube and the score.

mod chances;
mod decision;
pub mod janowski;
pub(super) mod luck;
pub mod outlook;
pub mod remembering;

pub use chances::Chances;
pub use decision::{CubeDecision, Equities};
