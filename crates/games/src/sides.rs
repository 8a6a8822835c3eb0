//! Picking a side.

use tdlab_core::game::Side;

/// The first side if the condition holds, and otherwise the second.
#[inline]
pub fn first_if(condition: bool) -> Side {
    if condition { Side::First } else { Side::Second }
}
