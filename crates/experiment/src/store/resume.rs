//! The state that a stopped run carries on from. Saving it is what makes progress count.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tdlab_core::{Error, Result};
use tdlab_learn::{Lesson, Log, TrainerState};
use tdlab_net::{TensorFile, Weights};

use super::metrics::Progress;

/// The tensor that holds the steps kept for replay.
const REPLAY: &str = "replay";

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub progress: Progress,
    #[serde(rename = "adam_steps")]
    optimiser_updates: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    optimiser_numbers: Vec<f32>,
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
    for (number, vector) in state.optimiser.kept.vectors.iter_mut().enumerate() {
        let prefix = if state.optimiser.keeps_moments {
            ["adam.mean.", "adam.square."][number].into()
        } else {
            format!("optimiser.{number}.")
        };
        sets.push((prefix, vector));
    }
    if let Some(average) = &mut state.average {
        sets.push(("average.".into(), &mut average.mean));
    }
    for (number, network) in state
        .past
        .iter_mut()
        .flat_map(|it| &mut it.networks)
        .enumerate()
    {
        sets.push((format!("past.{number}."), network));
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
        optimiser_updates: state.optimiser.updates,
        optimiser_numbers: state.optimiser.kept.numbers.clone(),
        key: Some(key),
        rule_numbers: state.memory.numbers.clone(),
        rule_log: state.log.clone(),
        lesson: Some(lesson),
    };
    let words = state.replay.as_ref().map(|it| (REPLAY, it.to_words()));
    let sets = sets(&mut state);
    let sets: Vec<(&str, &Weights)> = sets.iter().map(|(name, set)| (&**name, &**set)).collect();
    TensorFile::save_with_words(path, &header, &sets, words)
}

/// The file, read once.
pub struct SavedState {
    pub header: Header,
    file: TensorFile,
}

impl SavedState {
    /// `None` if there is no such file.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        let file = TensorFile::open(path)?;
        let header = file.header()?;
        Ok(Some(Self { header, file }))
    }

    /// Overwrites a fresh `state` of the same configuration, if this has come further.
    pub fn restore(self, state: &mut TrainerState) -> Result<Progress> {
        let Self { header, file } = self;
        if header.progress.games == 0 {
            return Ok(header.progress);
        }
        let mut tensors = 0;
        for (prefix, weights) in sets(state) {
            tensors += weights.architecture.tensors.len();
            *weights = file.weights(&prefix, &weights.architecture)?;
        }
        if let Some(replay) = &mut state.replay {
            let inputs = state.weights.architecture.shape.inputs;
            if replay.push_words(&file.words(REPLAY)?, inputs).is_none() {
                let problem = "damaged: its steps for replay cannot be read";
                return Err(Error::in_file(&file.path, problem));
            }
            tensors += 1;
        }
        let numbers_fit = header.rule_numbers.len() == state.memory.numbers.len()
            && header.optimiser_numbers.len() == state.optimiser.kept.numbers.len();
        if !numbers_fit || file.tensor_count()? != tensors {
            let problem = "damaged, or saved before the model, the rule's `Memory` or the \
                           optimiser's `State` was changed";
            return Err(Error::in_file(&file.path, problem));
        }
        state.optimiser.updates = header.optimiser_updates;
        state.optimiser.kept.numbers = header.optimiser_numbers;
        state.memory.numbers = header.rule_numbers;
        state.log = header.rule_log;
        state.games = header.progress.games;
        state.plies = header.progress.plies;
        Ok(header.progress)
    }
}

/// [`SavedState::restore`], if there is such a file.
pub fn load(path: &Path, state: &mut TrainerState) -> Result<Progress> {
    SavedState::open(path)?.map_or(Ok(Progress::default()), |saved| saved.restore(state))
}
