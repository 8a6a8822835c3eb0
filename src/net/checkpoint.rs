//! A trained network, and its file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Architecture, NetworkConfig, TensorFile, Weights};
use crate::error::Invalid;
use crate::game::{Encoder, Playable, guarded};
use crate::{Error, Result, files};

const EXTENSION: &str = "safetensors";
const RUN_SUBFOLDER: &str = "checkpoints";
pub(crate) const RUN_STATUS: &str = "status.json";

#[derive(Serialize, Deserialize)]
struct Header {
    game: String,
    network: NetworkConfig,
    games: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<String>,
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
    pub(crate) config: NetworkConfig,
    pub(crate) encoder: Arc<dyn Encoder<G>>,
    pub(crate) weights: Weights,
    pub(crate) games: u64,
    /// The key of the run that saved it in its folder, by which a stray copy is noticed.
    pub(crate) run_key: Option<String>,
}

impl<G: Playable> Checkpoint<G> {
    /// Loads a checkpoint file, or the newest checkpoint of a run folder.
    pub fn load(game: &G, path: impl AsRef<Path>) -> Result<Self> {
        Self::read(&TensorFile::open(&locate(path.as_ref())?)?, |config| config.encoder(game))
    }

    /// The same for a network with inputs of your own.
    pub fn load_with_encoder(encoder: Arc<dyn Encoder<G>>, path: impl AsRef<Path>) -> Result<Self> {
        Self::read(&TensorFile::open(&locate(path.as_ref())?)?, |config| guarded(&config.inputs, encoder))
    }

    /// The game's built-in champion.
    pub fn champion(game: &G) -> Result<Self> {
        let bytes = game.champion().ok_or_else(|| Error::Input(format!("{} has no champion", G::NAME)))?;
        Self::read(&TensorFile::in_memory("champion", bytes), |config| config.encoder(game))
    }

    fn read(
        file: &TensorFile,
        encoder: impl FnOnce(&NetworkConfig) -> Result<Arc<dyn Encoder<G>>, Invalid>,
    ) -> Result<Self> {
        let path = &file.path;
        let Header { game: name, network: config, games, run } = file.header()?;
        if name != G::NAME {
            return Err(Error::in_file(path, format!("this checkpoint plays {name}, not {}", G::NAME)));
        }
        let unusable = |invalid: Invalid| {
            Error::in_file(path, format!("cannot be loaded: its {}", Error::from(invalid)))
        };
        let encoder = encoder(&config).map_err(unusable)?;
        let weights = file.only_weights(&Architecture::new(&config, encoder.inputs()).map_err(unusable)?)?;
        Ok(Self { config, encoder, weights, games, run_key: run })
    }

    /// Saves one safetensors file, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let header = Header {
            game: G::NAME.into(),
            network: self.config.clone(),
            games: self.games,
            run: self.run_key.clone(),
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
pub(crate) fn game_in(path: &Path) -> Option<String> {
    Some(TensorFile::open(path).ok()?.header::<Header>().ok()?.game)
}

/// Names a checkpoint file, or a run folder's newest checkpoint, by what it computes.
pub(crate) fn fingerprint(path: &Path) -> Result<String> {
    fingerprint_of(&TensorFile::open(&locate(path)?)?)
}

pub(crate) fn fingerprint_of(file: &TensorFile) -> Result<String> {
    let Header { game, network, .. } = file.header()?;
    let mut meaning =
        serde_json::json!([game, network.inputs, network.activation, network.outputs]).to_string();
    if !network.has_usual_model() {
        meaning += &serde_json::json!([network.model, network.options, network.hidden]).to_string();
    }
    file.fingerprint(&meaning)
}

/// Where a run folder keeps its checkpoint after `games` games.
pub(crate) fn path_in_run(run: &Path, games: u64) -> PathBuf {
    run.join(RUN_SUBFOLDER).join(format!("{games:010}.{EXTENSION}"))
}

/// The numbers of games after which a run folder has checkpoints, in order.
pub(crate) fn saved_in_run(run: &Path) -> Result<Vec<u64>> {
    let paths = files::list(&run.join(RUN_SUBFOLDER))?;
    let named = paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
    let mut games: Vec<u64> = named.filter_map(|path| path.file_stem()?.to_str()?.parse().ok()).collect();
    games.sort_unstable();
    Ok(games)
}

/// A run's newest checkpoint, as its status records it.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub(crate) struct Newest {
    pub games: u64,
    pub fingerprint: String,
}

/// Refuses a checkpoint that cannot be read, or that is not the one on record.
pub(crate) fn check_weights(path: &Path, recorded: Option<&Newest>) -> Result<()> {
    let found = fingerprint_of(&TensorFile::open(path)?)?;
    if recorded.is_some_and(|recorded| recorded.fingerprint != found) {
        return Err(Error::in_file(path, "damaged: these are not the weights that the run saved"));
    }
    Ok(())
}

/// As much of a run's status as says which checkpoint its folder stands for.
#[derive(Default, Deserialize)]
struct RunStatus {
    state: String,
    games: u64,
    checkpoint: Option<Newest>,
}

/// A file stands for itself, and a run's folder for its newest checkpoint: never for an earlier one or a stray one.
fn locate(path: &Path) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let status_path = path.join(RUN_STATUS);
    let status: RunStatus = match status_path.exists() {
        true => files::parse_versioned(&status_path, &files::read_text(&status_path, 1)?, u32::MAX)?,
        false => RunStatus::default(),
    };
    // Folders of format 1 name no checkpoint, but a finished one has its last.
    let last = (status.state == "finished").then_some(status.games);
    let recorded = status.checkpoint.as_ref().map(|newest| newest.games).max(last);
    let newest = saved_in_run(path)?.pop();
    if let Some(games) = recorded.filter(|_| newest < recorded) {
        let problem = "the run's newest checkpoint is missing; `tdlab run` restores what it can";
        return Err(Error::in_file(&path_in_run(path, games), problem));
    }
    let Some(games) = last.or(newest) else {
        let advice = "name a run's folder, such as checkpoints/NAME/default/seed-1; \
                      `start_from` and `match` also take the folder above that, for all its seeds";
        return Err(Error::in_file(path, format!("no checkpoint here; {advice}")));
    };
    let file = path_in_run(path, games);
    check_weights(&file, status.checkpoint.as_ref().filter(|own| own.games == games))?;
    Ok(file)
}
