//! Pong in whole numbers. One rally is one game.
//!
//! The field is 400 by 300, with `y` growing downwards. At each step Left picks up, stay or down,
//! then Right does, and both choices are held for a few ticks. A return speeds the ball up and
//! bends it by where it met the paddle.

mod encoding;
mod playable;
mod players;
mod rules;
#[cfg(test)]
mod tests;

pub use rules::{FIELD, Move, PLANES, Pong, RADIUS, Rally};
