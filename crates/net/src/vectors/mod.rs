//! A number for each parameter, laid out for the kernels: weights, traces and gradients.

pub mod gradient;
pub mod layout;
pub mod matrix;
pub mod place;
mod row_set;
pub mod vector;
pub mod weight_by_weight;
