//! The state that a stopped run carries on from. Saving it is what makes progress count.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::folder::Progress;
use crate::Result;
use crate::learn::TrainerState;
use crate::net::TensorFile;

const MOMENTS: [&str; 2] = ["adam.mean.", "adam.square."];

#[derive(Serialize, Deserialize)]
struct Header {
    progress: Progress,
    adam_steps: u64,
}

pub fn save(path: &Path, state: &TrainerState, progress: Progress) -> Result<()> {
    let adam = state.snapshot.adam.as_ref();
    let moments = adam.into_iter().flat_map(|adam| MOMENTS.into_iter().zip(&adam.moments));
    let sets: Vec<_> = [("", &state.snapshot.weights)].into_iter().chain(moments).collect();
    TensorFile::save(path, &Header { progress, adam_steps: adam.map_or(0, |adam| adam.steps) }, &sets)
}

/// Overwrites a fresh `state` of the same configuration.
pub fn load(path: &Path, state: &mut TrainerState) -> Result<Progress> {
    let file = TensorFile::open(path)?;
    let Header { progress, adam_steps } = file.header()?;
    let shape = state.snapshot.weights.shape.clone();
    state.snapshot.weights = file.weights("", &shape)?;
    if let Some(adam) = &mut state.snapshot.adam {
        adam.steps = adam_steps;
        adam.moments = [file.weights(MOMENTS[0], &shape)?, file.weights(MOMENTS[1], &shape)?];
    }
    (state.games, state.plies) = (progress.games, progress.plies);
    Ok(progress)
}
