//! An experiment's numbered runs, and how they compare with what its folders hold. Start at
//! `planner`.

pub mod arrangement;
mod contents;
mod difference;
mod earlier_champion;
pub mod finder;
pub mod inspection;
mod looks;
pub mod overview;
mod parent;
pub mod planned_run;
pub mod planner;
pub mod record;
pub mod steps;
pub mod tuning;
