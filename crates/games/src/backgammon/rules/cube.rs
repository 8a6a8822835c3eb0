//! Where the doubling cube stands.

use tdlab_core::game::Side;

/// The doubling cube.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Cube {
    pub(crate) doublings: u8,
    /// The side that took it last, and alone may turn it again.
    pub owner: Option<Side>,
}

impl Cube {
    /// The number that it stands at.
    pub fn value(self) -> i32 {
        1 << self.doublings
    }

    #[doc(hidden)]
    pub fn taken_by(self, side: Side) -> Self {
        Self {
            doublings: self.doublings + 1,
            owner: Some(side),
        }
    }
}
