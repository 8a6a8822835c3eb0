//! How a rule's summed changes reach the weights: the trait [`Optimiser`], and the built-in ones.
//!
//! [`Optimiser`]: optimiser::Optimiser

pub mod adam;
pub mod kind;
pub mod muon;
pub mod optimiser;
mod revival;
pub mod sgd;
pub mod stepper;
