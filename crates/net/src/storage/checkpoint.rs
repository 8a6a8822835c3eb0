//! A trained network, and its file.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use tdlab_core::error::{Invalid, refuse};
use tdlab_core::game::{Encoder, Facts, Playable, Survey};
use tdlab_core::{Error, Result, fault};

use super::fingerprints::{Fingerprints, IS_TRUSTED, STAMPED_FILES, labs_own_part, untrusted};
use super::header::Header;
pub use super::header::{fingerprint_of, game_in};
use super::run_files::locate;
use crate::{Architecture, NetworkConfig, TensorFile, Weights};

/// A network with all that it needs to play `G`. It belongs to no device.
#[derive(Clone)]
pub struct Checkpoint<G> {
    #[doc(hidden)]
    pub encoder: Arc<dyn Encoder<G>>,
    #[doc(hidden)]
    pub saved: SavedNetwork,
}

/// What a checkpoint's file holds, whatever its game.
#[derive(Clone)]
pub struct SavedNetwork {
    pub game: &'static str,
    pub config: NetworkConfig,
    pub weights: Weights,
    pub games: u64,
    /// The key of the run that saved it in its folder, by which a stray copy is noticed.
    pub run_key: Option<String>,
    /// Files from before there were any have none.
    pub fingerprints: Option<Fingerprints>,
}

impl SavedNetwork {
    pub fn save(&self, path: &Path) -> Result<()> {
        let header = Header {
            game: self.game.into(),
            network: self.config.clone(),
            games: self.games,
            run: self.run_key.clone(),
            fingerprints: self.fingerprints.clone(),
        };
        TensorFile::save(path, &header, &[("", &self.weights)])
    }
}

impl<G: Playable> Checkpoint<G> {
    /// Loads a checkpoint file, or the newest checkpoint of a run folder. It is an error if that
    /// run has diverged, or if the game, the encoder or the model behaves otherwise than when the
    /// file was saved.
    pub fn load(game: &G, path: impl AsRef<Path>) -> Result<Self> {
        let path = locate(path.as_ref())?;
        let mut checkpoint = Self::read(game, &TensorFile::open(&path)?)?;
        if checkpoint.saved.fingerprints.is_none()
            && let Some(part) = labs_own_part(&Facts::of::<G>(), checkpoint.config())
        {
            if !IS_TRUSTED.load(Ordering::Relaxed) {
                return Err(untrusted(&path, &part));
            }
            checkpoint.saved.fingerprints = Some(checkpoint.measure_fingerprints(game)?);
            checkpoint.save(&path)?;
            STAMPED_FILES.fetch_add(1, Ordering::Relaxed);
        }
        Ok(checkpoint)
    }

    /// The game's built-in champion.
    pub fn champion(game: &G) -> Result<Self> {
        let Some(bytes) = game.champion() else {
            refuse!("{} has no champion", G::NAME)
        };
        Self::read(game, &TensorFile::in_memory("champion", bytes))
    }

    fn read(game: &G, file: &TensorFile) -> Result<Self> {
        let path = &file.path;
        let header: Header = file.header()?;
        if header.game != G::NAME {
            let problem = format!("this checkpoint plays {}, not {}", header.game, G::NAME);
            return Err(Error::in_file(path, problem));
        }
        let unusable = |invalid: Invalid| {
            let problem = format!("cannot be loaded: its {}", Error::from(invalid));
            Error::in_file(path, problem)
        };
        let encoder = header.network.encoder(game).map_err(unusable)?;
        let architecture =
            Architecture::new(&header.network, encoder.inputs()).map_err(unusable)?;
        let saved = SavedNetwork {
            game: G::NAME,
            config: header.network,
            weights: file.only_weights(&architecture)?,
            games: header.games,
            run_key: header.run,
            fingerprints: header.fingerprints,
        };
        let checkpoint = Self { encoder, saved };
        if let Some(then) = &checkpoint.saved.fingerprints {
            let now = checkpoint.measure_fingerprints(game)?;
            if let Some(part) = then.changed_part(&now, G::NAME, checkpoint.config()) {
                let problem = format!(
                    "it was saved before {part} was changed, \
                     and its weights do not fit the new code"
                );
                return Err(Error::in_file(path, problem));
            }
        }
        Ok(checkpoint)
    }

    fn measure_fingerprints(&self, game: &G) -> Result<Fingerprints> {
        fault::catch(|| {
            let survey = Survey::of(game, &self.config().inputs, &*self.encoder);
            Ok(Fingerprints::of(&survey, &self.saved.weights))
        })
    }
}

impl<G> Checkpoint<G> {
    /// Saves one safetensors file, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.saved.save(path.as_ref())
    }

    /// The network's shape and encoding.
    pub fn config(&self) -> &NetworkConfig {
        &self.saved.config
    }

    /// How many games its run had played.
    pub fn games(&self) -> u64 {
        self.saved.games
    }
}

/// Names a checkpoint file, or a run folder's newest checkpoint, by what it computes.
pub fn fingerprint(path: &Path) -> Result<String> {
    fingerprint_of(&TensorFile::open(&locate(path)?)?)
}
