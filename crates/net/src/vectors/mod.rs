//! A number for each parameter, laid out for a device: weights, traces and gradients.

pub mod gradient;
pub mod layout;
pub mod vector;
