//! Playing games out: one at a [`table`], and many in a match, a tournament, a rollout or a census.

pub mod census;
pub mod contest;
mod repeats;
pub mod result;
pub mod rollout;
pub mod series;
pub mod table;
pub mod tournament;
