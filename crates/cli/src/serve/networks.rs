//! The networks that have been asked for.

use std::collections::HashMap;
use std::path::Path;

use base64::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tdlab_any_game::ErasedPlayer;
use tdlab_core::error::refuse;
use tdlab_core::{Error, Result};
use tdlab_games::GameKind;
use tdlab_net::{SavedNetwork, run_files};
use tdlab_play::{CHAMPION, names};

use crate::terminal::output::say;

/// Past this, all networks are forgotten, and read again when they are next asked for.
const MOST_WEIGHTS: usize = 1 << 27;

/// Stands for the same weights in any folder, and however far their run has gone since.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NetworkName {
    player: String,
    fingerprint: Option<String>,
}

impl NetworkName {
    /// `typed` is a network's name as a player.
    pub fn of(game: &GameKind, typed: &str) -> Result<Self> {
        game.judge(typed)?;
        if let Some(note) = names::note_if_unfinished(typed) {
            say(note);
        }
        let (bare, plies) = names::split_suffix(typed.trim());
        let mut player = CHAMPION.to_owned();
        if !bare.eq_ignore_ascii_case(CHAMPION) {
            let file = std::path::absolute(run_files::locate(Path::new(bare))?);
            let file = file.map_err(|cause| Error::in_file(Path::new(bare), cause))?;
            player = file.display().to_string();
        }
        player.extend(plies.map(|plies| format!("@{plies}")));
        Ok(Self {
            fingerprint: game.player_fingerprint(&player)?,
            player,
        })
    }
}

pub struct Network {
    pub player: Box<dyn ErasedPlayer>,
    pub saved: SavedNetwork,
}

impl Network {
    fn load(game: &GameKind, name: &NetworkName) -> Result<Self> {
        let bare = names::split_suffix(&name.player).0;
        let saved = match bare {
            CHAMPION => game.champion_network()?,
            path => game.load_network(Path::new(path))?,
        };
        let player = game.erased().player(&name.player)?;
        if game.player_fingerprint(&name.player)? != name.fingerprint {
            refuse!("{bare} has changed since this network was loaded from it");
        }
        Ok(Self { player, saved })
    }

    /// Each has its numbers as little-endian bytes.
    pub fn tensors(&self) -> Value {
        let (weights, mut tensors) = (&self.saved.weights, Vec::new());
        for (tensor, place) in weights.architecture.places() {
            let values = weights.values[place].iter();
            let bytes = Vec::from_iter(values.flat_map(|value| value.to_le_bytes()));
            let base64 = BASE64_STANDARD.encode(bytes);
            tensors.push(json!({ "name": tensor.name, "dims": tensor.dims, "base64": base64 }));
        }
        tensors.into()
    }
}

#[derive(Default)]
pub struct Networks {
    loaded: HashMap<NetworkName, Network>,
}

impl Networks {
    pub fn get(&mut self, game: &GameKind, name: &NetworkName) -> Result<&mut Network> {
        if !self.loaded.contains_key(name) {
            let sizes = self.loaded.values().map(|it| it.saved.weights.values.len());
            if sizes.sum::<usize>() > MOST_WEIGHTS {
                self.loaded.clear();
            }
            self.loaded.insert(name.clone(), Network::load(game, name)?);
        }
        Ok(self.loaded.get_mut(name).expect("it has been loaded"))
    }
}
