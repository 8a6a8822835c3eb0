//! What a checkpoint's game, encoder and model did when it was saved. Its weights mean nothing to
//! parts that differ.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use serde::{Deserialize, Serialize};
use tdlab_core::fault::Part;
use tdlab_core::game::{AddedEncoder, Facts, InputRows, Survey};
use tdlab_core::registry::Kind;
use tdlab_core::sketch::Sketch;
use tdlab_core::{Error, files};

use crate::{ModelKind, Network, NetworkConfig, Outputs, Weights};

const POSITIONS: usize = 32;
/// Few, since a ReLU that rounding tips over changes a gradient by far more than rounding.
const POSITIONS_FOR_THE_GRADIENT: usize = 4;
const TOLERANCE: f32 = 1e-4;

/// Whether the user has vouched, with `--trust`, that a lab's parts are those that made its files
/// without fingerprints.
pub static IS_TRUSTED: AtomicBool = AtomicBool::new(false);
/// How many files have been given fingerprints on that word.
pub static STAMPED_FILES: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Fingerprints {
    game: String,
    encoder: Sketch,
    /// A hash of the tensors' names and shapes.
    tensors: String,
    /// What the model makes of these very weights.
    outputs: Sketch,
}

impl Fingerprints {
    pub fn of(survey: &Survey, weights: &Weights) -> Self {
        let tensors = weights.architecture.tensors.iter();
        let shapes = tensors.map(|tensor| format!("{} {:?};", tensor.name, tensor.dims));
        Self {
            game: survey.game.clone(),
            encoder: survey.encoder.clone(),
            tensors: files::fingerprint(shapes),
            outputs: outputs(survey, &mut Network::portable(weights)),
        }
    }

    /// The first part that differs. Each is measured on what the one before it gave, so the later
    /// ones prove nothing.
    pub fn changed_part(&self, other: &Self, game: &str, config: &NetworkConfig) -> Option<String> {
        let (kind, name) = if self.game != other.game {
            ("game", game)
        } else if !self.encoder.agrees_with(&other.encoder) {
            ("encoder", &*config.inputs)
        } else if self.tensors != other.tensors || !self.outputs.agrees_with(&other.outputs) {
            ("model", &*config.model)
        } else {
            return None;
        };
        Some(Part { kind, name }.to_string())
    }
}

/// Up to `count` of the survey's positions, from all its games.
fn positions(survey: &Survey, count: usize) -> InputRows {
    let games = survey.recorded.iter();
    let all: Vec<_> = games.flat_map(|game| &game.positions).collect();
    let mut rows = InputRows::default();
    for (inputs, _) in all.iter().step_by(all.len().div_ceil(count).max(1)) {
        rows.push(|row| row.extend_from_slice(inputs));
    }
    rows
}

pub fn outputs(survey: &Survey, network: &mut Network) -> Sketch {
    let mut numbers = Vec::new();
    for outputs in network.forward(&positions(survey, POSITIONS)) {
        numbers.extend_from_slice(&outputs[..network.architecture.shape.outputs]);
    }
    Sketch::of(&numbers, TOLERANCE)
}

/// Of the sum of the logits.
pub fn gradient(survey: &Survey, network: &mut Network) -> Sketch {
    let rows = positions(survey, POSITIONS_FOR_THE_GRADIENT);
    let mut sum = network.weights.zeros_like();
    let mut ones = Outputs::default();
    ones[..network.architecture.shape.outputs].fill(1.0);
    if rows.len() > 0 {
        network.forward(&rows);
        let Network { weights, pass, .. } = network;
        pass.backward(weights, rows.all(), &vec![ones; rows.len()], &mut sum);
    }
    Sketch::of(&network.to_weights(&sum).values, TOLERANCE)
}

/// The first of a network's parts that is not built in.
pub fn labs_own_part(game: &Facts, config: &NetworkConfig) -> Option<String> {
    let is_its_encoder =
        |added: &AddedEncoder| added.game == game.name && added.name == config.inputs;
    let (kind, name) = if !game.is_built_in {
        ("game", game.name)
    } else if AddedEncoder::added().iter().any(is_its_encoder) {
        ("encoder", &*config.inputs)
    } else if ModelKind::is_added(&config.model) {
        ("model", &*config.model)
    } else {
        return None;
    };
    Some(Part { kind, name }.to_string())
}

/// For what has no fingerprints, and was made with a lab's own `part`.
pub fn untrusted(path: &Path, part: &str) -> Error {
    let problem = format!(
        "an earlier tdlab stored this without fingerprints, so nothing shows whether {part} has \
         changed since. If it has not, give the same command once with --trust. If it has, train \
         afresh under another name"
    );
    Error::in_file(path, problem)
}
