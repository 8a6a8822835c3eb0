//! The commands that train an experiment and report on it.

pub mod bench;
mod card_check;
pub mod devices;
pub mod evaluate;
mod following;
pub mod new;
pub mod report;
pub mod run;
pub mod signals;
pub mod status;
