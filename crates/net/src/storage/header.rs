//! What a checkpoint's file says of itself, which can be read without its game.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tdlab_core::Result;

use super::fingerprints::Fingerprints;
use crate::{NetworkConfig, TensorFile};

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub game: String,
    pub network: NetworkConfig,
    pub games: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprints: Option<Fingerprints>,
}

/// The name of the game that a checkpoint file plays.
pub fn game_in(path: &Path) -> Option<String> {
    Some(TensorFile::open(path).ok()?.header::<Header>().ok()?.game)
}

/// Names a checkpoint by what it computes.
pub fn fingerprint_of(file: &TensorFile) -> Result<String> {
    let Header { game, network, .. } = file.header()?;
    let mut meaning =
        json!([game, network.inputs, network.activation, network.outputs]).to_string();
    if !network.has_usual_model() {
        meaning += &json!([network.model, network.options, network.hidden]).to_string();
    }
    file.fingerprint(&meaning)
}
