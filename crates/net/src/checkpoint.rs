//! A trained network, and its file.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde::{Deserialize, Serialize};
use tdlab_core::error::Invalid;
use tdlab_core::game::{Encoder, Playable, Survey, guarded};
use tdlab_core::{Error, Result};

use super::fingerprints::{Fingerprints, IS_TRUSTED, STAMPED_FILES, labs_own_part, untrusted};
use super::run_files::locate;
use super::{Architecture, NetworkConfig, TensorFile, Weights};

#[derive(Serialize, Deserialize)]
struct Header {
    game: String,
    network: NetworkConfig,
    games: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fingerprints: Option<Fingerprints>,
}

/// A network with all that it needs to play `G`. It belongs to no device.
///
/// ```
/// use tdlab::game::backgammon::Backgammon;
/// use tdlab::net::Checkpoint;
/// use tdlab::play::{Match, NetPlayer, load_player};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("net.safetensors");
/// Checkpoint::champion(&Backgammon)?.save(&path)?;
/// let net = NetPlayer::new(&Backgammon, &Checkpoint::load(&Backgammon, &path)?);
/// let result = Match::new(&Backgammon, [&net, &*load_player(&Backgammon, "pubeval")?]).games(200).play()?;
/// assert!(result.raw.points.mean() > 0.0);
/// # Ok::<(), tdlab::Error>(())
/// ```
#[derive(Clone)]
pub struct Checkpoint<G> {
    #[doc(hidden)]
    pub config: NetworkConfig,
    #[doc(hidden)]
    pub encoder: Arc<dyn Encoder<G>>,
    #[doc(hidden)]
    pub weights: Weights,
    #[doc(hidden)]
    pub games: u64,
    /// The key of the run that saved it in its folder, by which a stray copy is noticed.
    #[doc(hidden)]
    pub run_key: Option<String>,
    /// Files from before there were any have none.
    #[doc(hidden)]
    pub fingerprints: Option<Fingerprints>,
}

impl<G: Playable> Checkpoint<G> {
    /// Loads a checkpoint file, or the newest checkpoint of a run folder. It is an error if that run has diverged, or
    /// if the game, the encoder or the model behaves otherwise than when the file was saved.
    pub fn load(game: &G, path: impl AsRef<Path>) -> Result<Self> {
        let path = locate(path.as_ref())?;
        let mut checkpoint = Self::of_game(game, &TensorFile::open(&path)?)?;
        if let (None, Some(part)) = (
            &checkpoint.fingerprints,
            labs_own_part::<G>(&checkpoint.config),
        ) {
            if !IS_TRUSTED.load(Ordering::Relaxed) {
                return Err(untrusted(&path, &part));
            }
            checkpoint.fingerprints = Some(checkpoint.measure_fingerprints(game)?);
            checkpoint.save(&path)?;
            STAMPED_FILES.fetch_add(1, Ordering::Relaxed);
        }
        Ok(checkpoint)
    }

    /// The same for a network with inputs of your own.
    pub fn load_with_encoder(encoder: Arc<dyn Encoder<G>>, path: impl AsRef<Path>) -> Result<Self> {
        Self::read(&TensorFile::open(&locate(path.as_ref())?)?, |config| {
            guarded(&config.inputs, encoder)
        })
    }

    /// The game's built-in champion.
    pub fn champion(game: &G) -> Result<Self> {
        let bytes = game
            .champion()
            .ok_or_else(|| Error::Input(format!("{} has no champion", G::NAME)))?;
        Self::of_game(game, &TensorFile::in_memory("champion", bytes))
    }

    fn of_game(game: &G, file: &TensorFile) -> Result<Self> {
        let checkpoint = Self::read(file, |config| config.encoder(game))?;
        if let Some(stored) = &checkpoint.fingerprints
            && let Some(part) = stored.changed_part(
                &checkpoint.measure_fingerprints(game)?,
                G::NAME,
                &checkpoint.config,
            )
        {
            let problem = format!(
                "it was saved before {part} was changed, and its weights do not fit the new code"
            );
            return Err(Error::in_file(&file.path, problem));
        }
        Ok(checkpoint)
    }

    fn measure_fingerprints(&self, game: &G) -> Result<Fingerprints> {
        Fingerprints::of(
            &*Survey::of(game, &self.config.inputs, &*self.encoder)?,
            &self.weights,
        )
    }

    fn read(
        file: &TensorFile,
        encoder: impl FnOnce(&NetworkConfig) -> Result<Arc<dyn Encoder<G>>, Invalid>,
    ) -> Result<Self> {
        let path = &file.path;
        let Header {
            game: name,
            network: config,
            games,
            run,
            fingerprints,
        } = file.header()?;
        if name != G::NAME {
            return Err(Error::in_file(
                path,
                format!("this checkpoint plays {name}, not {}", G::NAME),
            ));
        }
        let unusable = |invalid: Invalid| {
            Error::in_file(
                path,
                format!("cannot be loaded: its {}", Error::from(invalid)),
            )
        };
        let encoder = encoder(&config).map_err(unusable)?;
        let weights =
            file.only_weights(&Architecture::new(&config, encoder.inputs()).map_err(unusable)?)?;
        Ok(Self {
            config,
            encoder,
            weights,
            games,
            run_key: run,
            fingerprints,
        })
    }

    /// Saves one safetensors file, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let header = Header {
            game: G::NAME.into(),
            network: self.config.clone(),
            games: self.games,
            run: self.run_key.clone(),
            fingerprints: self.fingerprints.clone(),
        };
        TensorFile::save(path.as_ref(), &header, &[("", &self.weights)])
    }
}

impl<G> Checkpoint<G> {
    /// The network's shape and encoding.
    pub fn config(&self) -> &NetworkConfig {
        &self.config
    }

    /// How many games its run had played.
    pub fn games(&self) -> u64 {
        self.games
    }
}

/// The name of the game that a checkpoint file plays.
pub fn game_in(path: &Path) -> Option<String> {
    Some(TensorFile::open(path).ok()?.header::<Header>().ok()?.game)
}

/// Names a checkpoint file, or a run folder's newest checkpoint, by what it computes.
pub fn fingerprint(path: &Path) -> Result<String> {
    fingerprint_of(&TensorFile::open(&locate(path)?)?)
}

pub fn fingerprint_of(file: &TensorFile) -> Result<String> {
    let Header { game, network, .. } = file.header()?;
    let mut meaning =
        serde_json::json!([game, network.inputs, network.activation, network.outputs]).to_string();
    if !network.has_usual_model() {
        meaning += &serde_json::json!([network.model, network.options, network.hidden]).to_string();
    }
    file.fingerprint(&meaning)
}
