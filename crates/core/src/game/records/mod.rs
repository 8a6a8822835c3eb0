//! Games that have been played: as moves, and as text.

pub mod repeats;
pub mod transcript;
pub mod written;
