//! What a network sees of a position.

pub mod crowds;
pub mod encoding;
pub mod expert;
