//! From an experiment to its numbered runs, with everything checked before any training starts.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use tdlab_core::error::Invalid;
use tdlab_core::{Error, Result};
use tdlab_games::GameKind;
use tdlab_net::{Device, NetworkConfig, run_files};
use tdlab_play::names;

use super::measures::Measures;
use super::parent::Parent;
use super::settings::{Settings, differing_keys, label};
use super::status::Status;
use super::sweep::MAX_RUNS;
use super::{Config, Experiment, Metrics, PlanRecord, RunFolder, Stage, StoredRun};

const MAX_FOLDER_BYTES: usize = 120;
pub(super) const TUNING_FOLDER: &str = "tuning";

#[derive(Clone)]
pub struct PlannedRun {
    /// Its number for `--only`.
    pub index: usize,
    pub experiment: String,
    pub stage: Stage,
    /// What sets its configuration apart, such as `hidden=80`; empty if there is only one.
    pub label: String,
    pub config: Config,
    pub seed: u64,
    pub folder: RunFolder,
    /// The checkpoint or run that this seed starts from, and what that holds now.
    pub(super) parent_path: Option<PathBuf>,
    pub(super) parent: Option<Parent>,
    pub(super) measures: Measures,
    /// The games at which successive halving judges it, in whole batches.
    pub(super) rungs: Vec<u64>,
    /// The rung at which it is to wait.
    pub(super) pause_at: Option<u64>,
    /// The looks that its verdicts are corrected for, or 0 if it only tunes.
    pub(super) looks: usize,
}

impl PlannedRun {
    pub fn title(&self) -> String {
        let label = if self.label.is_empty() {
            &self.experiment
        } else {
            &self.label
        };
        format!("{label}, seed {}", self.seed)
    }

    /// How far it is to train for now.
    pub fn goal(&self) -> u64 {
        self.pause_at.unwrap_or(self.config.games)
    }

    pub fn joins_fleet(&self, device: Device) -> bool {
        device == Device::Wgpu
            && tdlab_fleet::unmet_needs(
                &self.config.game,
                &self.config.network,
                &self.config.learner,
            )
            .is_empty()
    }

    pub(super) fn key(&self) -> String {
        self.config.run_key(self.seed, self.parent.as_ref())
    }

    pub(super) fn unstarted(&self) -> StoredRun {
        StoredRun {
            folder: self.folder.clone(),
            experiment: self.experiment.clone(),
            config: self.config.clone(),
            seed: self.seed,
            status: Status {
                measures: self.measures.clone(),
                ..Status::new(self.stage)
            },
            metrics: Metrics::default(),
            code: None,
        }
    }
}

impl Experiment {
    pub fn checkpoints_folder(&self, out: &Path) -> PathBuf {
        out.join("checkpoints").join(&self.name)
    }

    pub fn plots_folder(&self, out: &Path) -> PathBuf {
        out.join("plots").join(&self.name)
    }

    /// The runs that are known before any has finished: all of them or, with `[confirm]`, those
    /// that tune. This also finds the faults that would otherwise show only after hours of
    /// training.
    pub fn plan(&self, game: &GameKind, out: &Path) -> Result<Vec<PlannedRun>> {
        if self.variations.len() * self.seeds.len() + self.confirming_runs() > MAX_RUNS {
            return Err(self.blame(Invalid::new(
                "seeds",
                format!("times the sweep is over the limit of {MAX_RUNS} runs"),
            )));
        }
        let mut planner = Planner::new(game, self, out);
        let first = self.steps().remove(0);
        let configurations = planner.configurations(first.stage, &self.variations)?;
        let mut runs = Vec::new();
        for &seed in &self.seeds {
            for configuration in &configurations {
                runs.push(planner.run(configuration, seed, runs.len(), first.rung)?);
            }
        }
        let mut finalists = configurations;
        if let Some(confirm) = &self.confirm {
            self.tuning_metric(&finalists)?;
            finalists = planner
                .configurations(Stage::Final, &confirm.possible_finalists(&self.variations))?;
            for configuration in &finalists {
                confirm
                    .seeds
                    .iter()
                    .try_for_each(|&seed| planner.parent(&configuration.config, seed).map(drop))?;
            }
        }
        self.check_until(&finalists)?;
        Ok(runs)
    }

    pub(super) fn config(&self, variation: &Settings) -> Result<Config> {
        let settings = self
            .base
            .clone()
            .into_iter()
            .chain(variation.clone())
            .collect();
        Config::from_settings(&settings).map_err(|invalid| self.blame(invalid))
    }

    /// The same for a stage. `[confirm]` sets no key that the variations do.
    pub(super) fn config_in(&self, stage: Stage, variation: &Settings) -> Result<Config> {
        let confirm = self.confirm.as_ref().filter(|_| stage == Stage::Final);
        let overrides = confirm.into_iter().flat_map(|confirm| confirm.set.clone());
        self.config(&overrides.chain(variation.clone()).collect())
    }
}

/// All that the seeds of one configuration share.
#[derive(Clone)]
pub(super) struct Configuration {
    pub label: String,
    pub stage: Stage,
    pub config: Config,
    /// Below the experiment's folder.
    pub folder: PathBuf,
    pub rungs: Vec<u64>,
    pub measures: Measures,
}

/// Makes runs, and opens each file that they depend on once.
pub(super) struct Planner<'a> {
    game: &'a GameKind,
    experiment: &'a Experiment,
    pub root: PathBuf,
    opponents: HashMap<String, Option<String>>,
    /// By `start_from` and, where each seed has its own parent, by the seed.
    parents: HashMap<(PathBuf, Option<u64>), (Parent, NetworkConfig)>,
    /// By `start_from`: the games after which this experiment's runs left it, if it has been made
    /// longer since.
    pub earlier_ends: BTreeMap<PathBuf, Option<u64>>,
}

impl<'a> Planner<'a> {
    pub fn new(game: &'a GameKind, experiment: &'a Experiment, out: &Path) -> Self {
        let root = experiment.checkpoints_folder(out);
        Self {
            game,
            experiment,
            root,
            opponents: HashMap::new(),
            parents: HashMap::new(),
            earlier_ends: BTreeMap::new(),
        }
    }

    pub fn configurations(
        &mut self,
        stage: Stage,
        variations: &[Settings],
    ) -> Result<Vec<Configuration>> {
        let mut folders = HashSet::new();
        let mut configurations = Vec::new();
        for variation in variations {
            let configuration = self.configuration(stage, variation)?;
            if !folders.insert(configuration.folder.to_string_lossy().to_lowercase()) {
                return Err(self.experiment.blame(Invalid::new(
                    "sweep",
                    format!("makes `{}` twice", configuration.label),
                )));
            }
            configurations.push(configuration);
        }
        super::repeats::check_distinct(variations, &configurations)
            .map_err(|invalid| self.experiment.blame(invalid))?;
        Ok(configurations)
    }

    pub fn configuration(&mut self, stage: Stage, variation: &Settings) -> Result<Configuration> {
        let experiment = self.experiment;
        let blame = |invalid| experiment.blame(invalid);
        let config = experiment
            .config_in(stage, variation)?
            .checked(self.game)
            .map_err(blame)?;
        let tuning = experiment
            .confirm
            .as_ref()
            .filter(|_| stage == Stage::Tuning);
        let rungs = tuning
            .map_or(Ok(Vec::new()), |confirm| confirm.rungs_for(&config))
            .map_err(blame)?;
        let mut measures =
            Measures::new(&config.evaluation, &[&rungs[..], &[config.games]].concat());
        for opponent in &mut measures.opponents {
            opponent.fingerprint = self
                .opponent(&opponent.name)
                .map_err(unusable("evaluation.opponents"))
                .map_err(blame)?;
        }
        Ok(Configuration {
            label: label(variation, &variation.keys().cloned().collect::<Vec<_>>()),
            stage,
            config,
            folder: folder_of(stage, variation),
            rungs,
            measures,
        })
    }

    /// `rung` is the number of the rung that it trains to, if it is not to train to its end.
    pub fn run(
        &mut self,
        configuration: &Configuration,
        seed: u64,
        index: usize,
        rung: Option<usize>,
    ) -> Result<PlannedRun> {
        let Configuration {
            label,
            stage,
            config,
            folder,
            rungs,
            measures,
        } = configuration.clone();
        let (parent_path, parent) = self.parent(&config, seed)?.unzip();
        Ok(PlannedRun {
            index,
            experiment: self.experiment.name.clone(),
            stage,
            label,
            config,
            seed,
            folder: RunFolder::of_seed(&self.root.join(folder), seed),
            parent_path,
            parent,
            measures,
            pause_at: rung.map(|rung| rungs[rung]),
            rungs,
            looks: 0,
        })
    }

    /// Gives its fingerprint.
    fn opponent(&mut self, name: &str) -> Result<Option<String>> {
        if !self.opponents.contains_key(name) {
            self.game.player(name)?;
            run_files::check_finished(Path::new(names::split_suffix(name.trim()).0))?;
            self.opponents
                .insert(name.into(), self.game.player_fingerprint(name)?);
        }
        Ok(self.opponents[name].clone())
    }

    fn parent(&mut self, config: &Config, seed: u64) -> Result<Option<(PathBuf, Parent)>> {
        let Some(start_from) = &config.start_from else {
            return Ok(None);
        };
        let experiment = self.experiment;
        let (path, parent, network) = self
            .open_parent(start_from, seed)
            .map_err(|cause| experiment.blame(unusable("start_from")(cause)))?;
        if network != config.network {
            let [theirs, ours] = [&network, &config.network].map(|network| {
                Config {
                    network: network.clone(),
                    ..config.clone()
                }
                .settings()
            });
            let keys = differing_keys(&[&theirs, &ours]);
            let problem = format!(
                "has {}, but this experiment's [network] has {}",
                label(&theirs, &keys),
                label(&ours, &keys)
            );
            return Err(experiment.blame(Invalid::new("start_from", problem)));
        }
        Ok(Some((path, parent)))
    }

    fn open_parent(
        &mut self,
        start_from: &Path,
        seed: u64,
    ) -> Result<(PathBuf, Parent, NetworkConfig)> {
        let own = Parent::run_of_seed(start_from, seed)?;
        let key = (start_from.to_owned(), own.as_ref().map(|_| seed));
        let run = own.as_deref().unwrap_or(start_from);
        let path = match self.earlier_end(start_from) {
            Some(games) => RunFolder::new(run.into()).checkpoint_path(games),
            None => run.to_owned(),
        };
        if !self.parents.contains_key(&key) {
            let (checkpoint, weights) = Parent::load(self.game, &path)?;
            let parent = match own {
                Some(run) => Parent::own(&run, checkpoint.games, weights)?,
                None => Parent::of_all_seeds(weights),
            };
            self.parents
                .insert(key.clone(), (parent, checkpoint.config));
        }
        let (parent, network) = self.parents[&key].clone();
        Ok((path, parent, network))
    }

    /// An experiment that is under way when its parent is made longer keeps the weights that it
    /// started from, for good. One that had finished starts afresh from the new end.
    fn earlier_end(&mut self, start_from: &Path) -> Option<u64> {
        let Self {
            experiment,
            root,
            earlier_ends,
            ..
        } = self;
        let stage = if experiment.confirm.is_some() {
            Stage::Tuning
        } else {
            Stage::Final
        };
        let begun = |variation: &Settings| {
            let child = RunFolder::any_seed_in(&root.join(folder_of(stage, variation)))?
                .read_as_it_is()
                .ok()?;
            let config = experiment
                .config_in(stage, variation)
                .ok()?
                .with_all_options()
                .ok()?;
            let is_planned = config.run_key(0, None) == child.config.run_key(0, None);
            (is_planned && config.start_from.as_deref() == Some(start_from)).then_some(child)
        };
        let is_kept = |record: PlanRecord| {
            record.earlier_ends.contains_key(start_from) || !record.is_carried_out(root)
        };
        let find = || {
            let games =
                Parent::earlier_end(start_from, &experiment.variations.iter().find_map(begun)?)?;
            PlanRecord::read(root)
                .ok()?
                .is_none_or(is_kept)
                .then_some(games)
        };
        *earlier_ends
            .entry(start_from.into())
            .or_insert_with(|| start_from.is_dir().then(find).flatten())
    }
}

/// Below the experiment's folder.
fn folder_of(stage: Stage, variation: &Settings) -> PathBuf {
    Path::new(if stage == Stage::Tuning {
        TUNING_FOLDER
    } else {
        ""
    })
    .join(folder_name(variation))
}

fn unusable(key: &'static str) -> impl Fn(Error) -> Invalid {
    move |cause| Invalid::new(key, format!("cannot be used: {cause}"))
}

/// The label without its spaces. Values that are unsafe or too long for a name give way to a
/// checksum.
fn folder_name(variation: &Settings) -> String {
    let exact = label(variation, &variation.keys().cloned().collect::<Vec<_>>()).replace(", ", ",");
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "=,._-".contains(c);
    if exact.is_empty() {
        "default".into()
    } else if exact.len() <= MAX_FOLDER_BYTES && exact.chars().all(is_safe) {
        exact
    } else {
        let kept: String = exact
            .chars()
            .map(|c| if is_safe(c) { c } else { '_' })
            .take(MAX_FOLDER_BYTES)
            .collect();
        format!("{kept}-{:08x}", crc32c::crc32c(exact.as_bytes()))
    }
}
