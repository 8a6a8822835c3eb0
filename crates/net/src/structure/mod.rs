//! What a network is, on any device: its settings, its model, its outputs and its weights.

pub mod architecture;
pub mod config;
mod growing;
pub mod head;
pub mod model;
pub mod model_kind;
pub mod shape;
pub mod weights;
