//! The state that a stopped run carries on from. Saving it is what makes progress count.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::status::Progress;
use crate::Result;
use crate::learn::TrainerState;
use crate::net::TensorFile;

const MOMENTS: [&str; 2] = ["adam.mean.", "adam.square."];
const AVERAGE: &str = "average.";

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub progress: Progress,
    adam_steps: u64,
    /// As in the run's status. Folders of format 1 have none.
    pub key: Option<String>,
}

pub fn save(path: &Path, state: &TrainerState, progress: Progress, key: String) -> Result<()> {
    let adam = state.snapshot.adam.as_ref();
    let moments = adam.into_iter().flat_map(|adam| MOMENTS.into_iter().zip(&adam.moments));
    let average = state.average.iter().map(|average| (AVERAGE, &average.mean));
    let sets: Vec<_> = [("", &state.snapshot.weights)].into_iter().chain(moments).chain(average).collect();
    let header = Header { progress, adam_steps: adam.map_or(0, |adam| adam.steps), key: Some(key) };
    TensorFile::save(path, &header, &sets)
}

/// `None` if there is no such file.
pub fn header(path: &Path) -> Result<Option<Header>> {
    path.exists().then(|| TensorFile::open(path)?.header()).transpose()
}

/// Overwrites a fresh `state` of the same configuration, if there is a file that has come further.
pub fn load(path: &Path, state: &mut TrainerState) -> Result<Progress> {
    if !path.exists() {
        return Ok(Progress::default());
    }
    let file = TensorFile::open(path)?;
    let Header { progress, adam_steps, .. } = file.header()?;
    if progress.games == 0 {
        return Ok(progress);
    }
    let shape = state.snapshot.weights.shape.clone();
    state.snapshot.weights = file.weights("", &shape)?;
    if let Some(adam) = &mut state.snapshot.adam {
        adam.steps = adam_steps;
        adam.moments = [file.weights(MOMENTS[0], &shape)?, file.weights(MOMENTS[1], &shape)?];
    }
    if let Some(average) = &mut state.average {
        average.mean = file.weights(AVERAGE, &shape)?;
    }
    (state.games, state.plies) = (progress.games, progress.plies);
    Ok(progress)
}
