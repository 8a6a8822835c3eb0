//! From an experiment to its numbered runs, with everything checked before any training starts.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tdlab_core::Result;
use tdlab_core::error::Invalid;
use tdlab_games::GameKind;
use tdlab_learn::Recipe;
use tdlab_net::{Architecture, NetworkConfig, run_files};
use tdlab_play::names;

use super::earlier_champion::EarlierChampion;
use super::planned_run::PlannedRun;
use super::record::PlanRecord;
use super::steps::Step;
use super::{contents, parent};
use crate::config::experiment::{Experiment, Stage};
use crate::config::repeats::check_distinct;
use crate::config::run_config::{Config, Contents};
use crate::config::settings::{Settings, differing_keys, label, label_with, plain, whole_label};
use crate::config::sweep::MAX_RUNS;
use crate::config::until::FEWEST_SEEDS;
use crate::measure::column::Column;
use crate::store::folder::{RunFolder, TUNING};
use crate::store::measures::Measures;
use crate::store::status::Parent;

const MAX_FOLDER_BYTES: usize = 120;

/// An experiment that has been checked, and its first stage.
pub struct Plan<'a> {
    pub(crate) planner: Planner<'a>,
    pub(crate) configurations: Vec<Configuration>,
    /// Those that are known before any has finished: all of them or, with `[confirm]`, those that
    /// tune.
    pub runs: Vec<PlannedRun>,
}

impl<'a> Plan<'a> {
    /// This also finds the faults that would otherwise show only after hours of training.
    pub fn new(game: &'a GameKind, experiment: &'a Experiment, out: &Path) -> Result<Self> {
        let variations = &experiment.variations;
        let count = variations.len() * experiment.seeds.len();
        if count + experiment.confirming_runs() > MAX_RUNS {
            let problem = format!("times the sweep is over the limit of {MAX_RUNS} runs");
            return Err(experiment.blame(Invalid::new("seeds", problem)));
        }
        let mut planner = Planner::new(game, experiment, out);
        let first = experiment.steps().remove(0);
        let configurations = planner.configurations(first.stage, variations)?;
        // With `[until]`, these are more than the first step's.
        let all_seeds = Step {
            indices: 0..count,
            seeds: experiment.seeds.clone(),
            ..first
        };
        let runs = planner.runs(&all_seeds, &configurations)?;
        if let Some(confirm) = &experiment.confirm {
            experiment.deciding_metric(Stage::Tuning, &configurations)?;
            let finalists = confirm.possible_finalists(variations);
            let finalists = planner.configurations(Stage::Final, &finalists)?;
            for finalist in &finalists {
                for &seed in &confirm.seeds {
                    planner.parent(&finalist.config, seed)?;
                }
            }
            experiment.check_until(&finalists)?;
        } else {
            experiment.check_until(&configurations)?;
        }
        Ok(Self {
            planner,
            configurations,
            runs,
        })
    }

    /// Those of the first stage.
    pub fn configs(&self) -> Vec<&Config> {
        configs_of(&self.configurations)
    }

    /// For each of those, the label that the file gives it.
    pub fn own_labels(&self) -> Vec<Option<&str>> {
        let all = self.configurations.iter();
        all.map(|it| it.has_own_label.then_some(&*it.label))
            .collect()
    }
}

impl Experiment {
    /// The runs of its [`Plan`].
    pub fn plan(&self, game: &GameKind, out: &Path) -> Result<Vec<PlannedRun>> {
        Ok(Plan::new(game, self, out)?.runs)
    }

    /// What the tuning chooses by, or what `[until]` stops by. All these configurations must end
    /// with it.
    pub(crate) fn deciding_metric(&self, stage: Stage, among: &[Configuration]) -> Result<Column> {
        let (key, name) = match (stage, &self.confirm, &self.until) {
            (Stage::Tuning, Some(confirm), _) => ("confirm.metric", confirm.metric.as_deref()),
            (_, _, Some(until)) => ("until.metric", until.metric.as_deref()),
            _ => ("until.metric", None),
        };
        let strengths = Column::planned(&configs_of(among));
        if strengths.is_empty() {
            let cause = "the runs end with no games against an opponent that they share";
            return Err(self.unusable(key, &cause));
        }
        Column::choose(name, &strengths).map_err(|cause| self.unusable(key, &cause))
    }

    fn check_until(&self, finalists: &[Configuration]) -> Result<()> {
        let Some(until) = &self.until else {
            return Ok(());
        };
        let refuse = |key, problem: &str| Err(self.blame(Invalid::new(key, problem)));
        if finalists.len() < 2 {
            return refuse("until", "needs two or more configurations to compare");
        }
        if self.final_seeds().len() < FEWEST_SEEDS {
            let key = self.confirm.as_ref().map_or("seeds", |_| "confirm.seeds");
            let problem =
                format!("draws on `{key}`, which must be the most that it may use, such as 20");
            return refuse("until", &problem);
        }
        let metric = self.deciding_metric(Stage::Final, finalists)?;
        if until.margin >= Some(metric.bounds(&self.game).width()) {
            let name = metric.name;
            let problem = format!("is more than {name} can differ by; write one percent as 0.01");
            return refuse("until.margin", &problem);
        }
        Ok(())
    }
}

/// All that the seeds of one configuration share.
pub struct Configuration {
    pub label: String,
    /// Whether the file has named it.
    pub has_own_label: bool,
    pub stage: Stage,
    pub config: Config,
    pub architecture: Arc<Architecture>,
    /// Below the experiment's folder.
    pub folder: PathBuf,
    pub rungs: Vec<u64>,
    pub measures: Measures,
}

impl Configuration {
    /// How far its runs train in a step.
    pub fn goal(&self, step: &Step) -> u64 {
        step.rung.map_or(self.config.games, |rung| self.rungs[rung])
    }
}

fn configs_of(configurations: &[Configuration]) -> Vec<&Config> {
    configurations.iter().map(|each| &each.config).collect()
}

/// Makes runs, and opens each file that they depend on once.
pub struct Planner<'a> {
    pub game: &'a GameKind,
    pub experiment: &'a Experiment,
    pub root: PathBuf,
    /// Their fingerprints.
    opponents: HashMap<String, Option<String>>,
    /// By `learner.opponent` and `learner.starts`.
    contents: HashMap<(String, Option<PathBuf>, bool), Contents>,
    /// By the path that they are read from, and whether that is of one seed alone.
    parents: HashMap<(PathBuf, bool), (Parent, NetworkConfig)>,
    /// By `start_from`: the games after which this experiment's runs left it, if it has been made
    /// longer since.
    pub earlier_ends: HashMap<PathBuf, Option<u64>>,
    earlier_champion: OnceCell<Option<EarlierChampion>>,
}

impl<'a> Planner<'a> {
    pub fn new(game: &'a GameKind, experiment: &'a Experiment, out: &Path) -> Self {
        Self {
            game,
            experiment,
            root: experiment.checkpoints_folder(out),
            opponents: HashMap::new(),
            contents: HashMap::new(),
            parents: HashMap::new(),
            earlier_ends: HashMap::new(),
            earlier_champion: OnceCell::new(),
        }
    }

    pub fn configurations(
        &mut self,
        stage: Stage,
        variations: &[Settings],
    ) -> Result<Vec<Configuration>> {
        let experiment = self.experiment;
        let blame = |invalid| experiment.blame(invalid);
        let mut folders = HashSet::new();
        let mut configurations = Vec::new();
        for variation in variations {
            let configuration = self.configuration(stage, variation)?;
            if !folders.insert(configuration.folder.to_string_lossy().to_lowercase()) {
                let problem = format!("makes `{}` twice", configuration.label);
                return Err(blame(Invalid::new("sweep", problem)));
            }
            configurations.push(configuration);
        }
        check_distinct(variations, &configs_of(&configurations)).map_err(blame)?;
        Ok(configurations)
    }

    pub fn configuration(&mut self, stage: Stage, variation: &Settings) -> Result<Configuration> {
        let experiment = self.experiment;
        let blame = |invalid| experiment.blame(invalid);
        let config = experiment.config(stage, variation)?;
        let mut config = config.checked(self.game).map_err(blame)?;
        let recipe = config.recipe(self.game, 0).map_err(blame)?;
        config.contents = self.contents_of(&recipe).map_err(blame)?;
        let rungs = match &experiment.confirm {
            Some(confirm) if stage == Stage::Tuning => confirm.rungs_for(&config).map_err(blame)?,
            _ => Vec::new(),
        };
        let final_at = [&rungs[..], &[config.games]].concat();
        let mut measures = Measures::new(&config.evaluation, &final_at);
        for opponent in &mut measures.opponents {
            let unusable = |cause| experiment.unusable("evaluation.opponents", &cause);
            opponent.fingerprint = self.fingerprint_of(&opponent.name).map_err(unusable)?;
        }
        let own_label = experiment.labels.of(variation);
        Ok(Configuration {
            has_own_label: own_label.is_some(),
            label: own_label.unwrap_or_else(|| whole_label(variation)),
            stage,
            architecture: recipe.architecture,
            config,
            folder: folder_of(stage, variation),
            rungs,
            measures,
        })
    }

    /// A step may have fewer configurations than it has numbers for.
    pub fn runs(&mut self, step: &Step, among: &[Configuration]) -> Result<Vec<PlannedRun>> {
        let mut runs = Vec::new();
        for first_of_seed in step.indices.clone().step_by(step.width()) {
            for (index, configuration) in (first_of_seed..).zip(among) {
                runs.push(self.run(step, configuration, index)?);
            }
        }
        Ok(runs)
    }

    pub fn run(&mut self, step: &Step, of: &Configuration, index: usize) -> Result<PlannedRun> {
        let seed = step.seeds[(index - step.indices.start) / step.width()];
        let (parent_path, parent) = self.parent(&of.config, seed)?.unzip();
        Ok(PlannedRun {
            index,
            experiment: self.experiment.name.clone(),
            stage: of.stage,
            label: of.label.clone(),
            config: of.config.clone(),
            architecture: of.architecture.clone(),
            seed,
            folder: RunFolder::of_seed(&self.root.join(&of.folder), seed),
            parent_path,
            parent,
            earlier_champion: self.earlier_champion(&of.config),
            measures: of.measures.clone(),
            pause_at: step.rung.map(|rung| of.rungs[rung]),
            rungs: of.rungs.clone(),
            looks: 0,
            work: None,
        })
    }

    /// This also finds an opponent that cannot play, and a line of the starts that cannot be read.
    fn contents_of(&mut self, recipe: &Recipe) -> Result<Contents, Invalid> {
        let learner = &recipe.learner;
        let has_starts = learner.start_share > 0.0;
        let names = (learner.opponent.clone(), learner.starts.clone(), has_starts);
        if !self.contents.contains_key(&names) {
            recipe.game.set_up(learner)?;
            let contents = contents::of(self.game, learner)?;
            self.contents.insert(names.clone(), contents);
        }
        Ok(self.contents[&names].clone())
    }

    fn fingerprint_of(&mut self, opponent: &str) -> Result<Option<String>> {
        if !self.opponents.contains_key(opponent) {
            self.game.player(opponent)?;
            run_files::check_finished(Path::new(names::split_suffix(opponent.trim()).0))?;
            let fingerprint = self.game.player_fingerprint(opponent)?;
            self.opponents.insert(opponent.into(), fingerprint);
        }
        Ok(self.opponents[opponent].clone())
    }

    fn parent(&mut self, config: &Config, seed: u64) -> Result<Option<(PathBuf, Parent)>> {
        let Some(start_from) = &config.start_from else {
            return Ok(None);
        };
        let opened = match self.earlier_champion(config) {
            Some(champion) => {
                // Without a copy, the only runs that can train were checked when they began.
                let network = champion.network().map_or(&config.network, |it| &it.config);
                let known = (champion.parent.clone(), network.clone());
                Ok((start_from.clone(), known))
            }
            None => self.open_parent(start_from, seed),
        };
        let unusable = |cause| self.experiment.unusable("start_from", &cause);
        let (path, (parent, network)) = opened.map_err(unusable)?;
        let hidden = config.network.hidden.clone();
        let obstacle = network.obstacle_to_growing(&hidden);
        let resized = NetworkConfig {
            hidden,
            ..network.clone()
        };
        let differs_in_size_alone = resized == config.network;
        if network == config.network || (differs_in_size_alone && obstacle.is_none()) {
            return Ok(Some((path, parent)));
        }
        let mut theirs = config.clone();
        theirs.network = network;
        let (theirs, ours) = (theirs.settings(), config.settings());
        let keys = differing_keys(&[&theirs, &ours]);
        let (theirs, ours) = (label(&theirs, &keys), label(&ours, &keys));
        let mut problem = format!("has {theirs}, but this experiment's [network] has {ours}");
        if let Some(obstacle) = obstacle.filter(|_| differs_in_size_alone) {
            problem += &format!(", and {obstacle}");
            if parent::is_champion(start_from) {
                problem += "; CHANGELOG.md locates any earlier champion's file";
            }
        }
        Err(self.experiment.blame(Invalid::new("start_from", problem)))
    }

    fn open_parent(
        &mut self,
        start_from: &Path,
        seed: u64,
    ) -> Result<(PathBuf, (Parent, NetworkConfig))> {
        let own = parent::run_of_seed(start_from, seed)?;
        let mut path = own.clone().unwrap_or(start_from.into());
        if !self.earlier_ends.contains_key(start_from) {
            let games = self.earlier_end(start_from);
            self.earlier_ends.insert(start_from.into(), games);
        }
        if let Some(games) = self.earlier_ends[start_from] {
            path = RunFolder::new(path).checkpoint_path(games);
        }
        let key = (path.clone(), own.is_some());
        if !self.parents.contains_key(&key) {
            let (network, weights) = parent::load(self.game, &path)?;
            let parent = match own {
                Some(run) => parent::of_one_seed(run, network.games, weights)?,
                None => Parent::of_all_seeds(weights),
            };
            self.parents.insert(key.clone(), (parent, network.config));
        }
        Ok((path, self.parents[&key].clone()))
    }

    /// An experiment keeps the champion that it started from when a release replaces that, for as
    /// long as it has a network of a size that it had then.
    fn earlier_champion(&self, config: &Config) -> Option<EarlierChampion> {
        if !parent::is_champion(config.start_from.as_ref()?) {
            return None;
        }
        let find = || {
            let (experiment, mut sizes) = (self.experiment, HashSet::new());
            for stage in [experiment.first_stage(), Stage::Final] {
                let configs =
                    (experiment.variations.iter()).flat_map(|it| experiment.config(stage, it));
                sizes.extend(configs.map(|it| it.network.hidden));
            }
            EarlierChampion::in_experiment(self.game, &self.root, &sizes)
        };
        self.earlier_champion.get_or_init(find).clone()
    }

    /// An experiment that is under way when its parent is made longer keeps the weights that it
    /// started from, for good. One that had finished starts afresh from the new end.
    fn earlier_end(&self, start_from: &Path) -> Option<u64> {
        if !start_from.is_dir() {
            return None;
        }
        let (experiment, root) = (self.experiment, &self.root);
        let stage = experiment.first_stage();
        let begun = |variation: &Settings| {
            let child = RunFolder::any_seed_in(&root.join(folder_of(stage, variation)))?;
            let child = child.read_as_it_is().ok()?;
            let config = experiment.config(stage, variation).ok()?;
            let mut config = config.with_all_options().ok()?;
            config.contents = contents::of(self.game, &config.learner).ok()?;
            let is_planned = config.run_key(0, None) == child.config.run_key(0, None);
            (is_planned && config.start_from.as_deref() == Some(start_from)).then_some(child)
        };
        let child = experiment.variations.iter().find_map(begun)?;
        let games = parent::earlier_end(start_from, &child)?;
        let is_kept = PlanRecord::read(root).ok()?.is_none_or(|record| {
            record.earlier_ends.contains_key(start_from) || !record.is_carried_out(root)
        });
        is_kept.then_some(games)
    }
}

/// Below the experiment's folder.
fn folder_of(stage: Stage, variation: &Settings) -> PathBuf {
    let parent = if stage == Stage::Tuning { TUNING } else { "" };
    Path::new(parent).join(folder_name(variation))
}

/// The settings' label without its spaces. Values that are unsafe or too long for a name give way
/// to a checksum.
fn folder_name(variation: &Settings) -> String {
    let keys = Vec::from_iter(variation.keys().cloned());
    let exact = label_with(variation, &keys, plain).replace(", ", ",");
    let is_unsafe = |c: char| !(c.is_ascii_alphanumeric() || "=,._-".contains(c));
    let mut safe = exact.replace(is_unsafe, "_");
    safe.truncate(MAX_FOLDER_BYTES);
    if exact.is_empty() {
        "default".into()
    } else if safe == exact {
        exact
    } else {
        format!("{safe}-{:08x}", crc32c::crc32c(exact.as_bytes()))
    }
}
