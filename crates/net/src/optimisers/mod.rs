//! From a summed gradient to the direction in which the weights move.

pub mod adam;
mod muon;
