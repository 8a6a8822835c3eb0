//! Training what is planned. A `pipeline` takes an experiment through its steps, a `runner` shares
//! out a step's runs among threads, and `one_run` is what each of those does.

pub mod card_check;
mod engine;
pub mod estimate;
mod one_run;
pub mod pipeline;
pub mod resources;
pub mod runner;
pub mod speed;
