//! The state that a stopped run carries on from. Saving it is what makes progress count.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tdlab_core::{Error, Result};
use tdlab_learn::{Lesson, Log, TrainerState};
use tdlab_net::{TensorFile, Weights};

use super::status::Progress;

/// The tensor that holds the steps kept for replay.
const REPLAY: &str = "replay";

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub progress: Progress,
    adam_steps: u64,
    /// As in the run's status. Folders of format 1 have none.
    pub key: Option<String>,
    /// The numbers in the rule's memory.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rule_numbers: Vec<f32>,
    #[serde(default, skip_serializing_if = "Log::is_empty")]
    rule_log: Log,
    /// What the model and the rule did from this state. Formats 1 and 2 have none.
    pub lesson: Option<Lesson>,
}

/// Each set of weights in a state, with the prefix of its tensors' names.
fn sets(state: &mut TrainerState) -> Vec<(String, &mut Weights)> {
    let mut sets = vec![(String::new(), &mut state.weights)];
    if let Some(adam) = &mut state.adam {
        sets.extend([
            ("adam.mean.".into(), &mut adam.mean),
            ("adam.square.".into(), &mut adam.square),
        ]);
    }
    if let Some(average) = &mut state.average {
        sets.push(("average.".into(), &mut average.mean));
    }
    if let Some(pruner) = &mut state.pruner {
        sets.push(("scout.".into(), pruner));
    }
    for (number, vector) in state.memory.vectors.iter_mut().enumerate() {
        sets.push((format!("rule.{number}."), vector));
    }
    sets
}

pub fn save(
    path: &Path,
    mut state: TrainerState,
    progress: Progress,
    key: String,
    lesson: Lesson,
) -> Result<()> {
    let header = Header {
        progress,
        adam_steps: state.adam.as_ref().map_or(0, |adam| adam.steps),
        key: Some(key),
        rule_numbers: state.memory.numbers.clone(),
        rule_log: state.log.clone(),
        lesson: Some(lesson),
    };
    let words = state
        .replay
        .as_ref()
        .map(|replay| (REPLAY, replay.to_words()));
    let sets = sets(&mut state);
    let sets: Vec<(&str, &Weights)> = sets
        .iter()
        .map(|(prefix, weights)| (prefix.as_str(), &**weights))
        .collect();
    TensorFile::save_with_words(path, &header, &sets, words)
}

/// `None` if there is no such file.
pub fn header(path: &Path) -> Result<Option<Header>> {
    path.exists()
        .then(|| TensorFile::open(path)?.header())
        .transpose()
}

/// Overwrites a fresh `state` of the same configuration, if there is a file that has come further.
pub fn load(path: &Path, state: &mut TrainerState) -> Result<Progress> {
    if !path.exists() {
        return Ok(Progress::default());
    }
    let file = TensorFile::open(path)?;
    let Header {
        progress,
        adam_steps,
        rule_numbers,
        rule_log,
        ..
    } = file.header()?;
    if progress.games == 0 {
        return Ok(progress);
    }
    let sets = sets(state);
    let mut tensors: usize = sets
        .iter()
        .map(|(_, weights)| weights.architecture.tensors.len())
        .sum();
    for (prefix, weights) in sets {
        *weights = file.weights(&prefix, &weights.architecture)?;
    }
    if let Some(replay) = &mut state.replay {
        let sound = replay.push_words(
            &file.words(REPLAY)?,
            state.weights.architecture.shape.inputs,
        );
        sound
            .ok_or_else(|| Error::in_file(path, "damaged: its steps for replay cannot be read"))?;
        tensors += 1;
    }
    if rule_numbers.len() != state.memory.numbers.len() || file.tensor_count()? != tensors {
        return Err(Error::in_file(
            path,
            "damaged, or saved before the model or the rule's `Memory` was changed",
        ));
    }
    if let Some(adam) = &mut state.adam {
        adam.steps = adam_steps;
    }
    state.memory.numbers = rule_numbers;
    state.log = rule_log;
    state.games = progress.games;
    state.plies = progress.plies;
    Ok(progress)
}
