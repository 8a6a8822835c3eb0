//! `plan.json`: what an experiment's folder says about the experiment as a whole. Reports, `tdlab
//! status` and a cluster's tasks read it, and need no experiment file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tdlab_core::{Error, Result, files};

use super::folder::SET_ASIDE;
use super::looks::Looks;
use super::measures::Measures;
use super::plan::TUNING_FOLDER;
use super::steps::Decisions;
use super::until::Until;
use super::{Experiment, RunFolder, Stage, State, StoredRun};

const FILE: &str = "plan.json";
const FORMAT: u32 = 2;
const MAX_MIB: u64 = 64;

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct PlanRecord {
    format: u32,
    /// Of the experiment that was run here last. The decisions hold for that one alone.
    pub(super) fingerprint: String,
    pub(super) decisions: Decisions,
    /// The number of a run that the next decision waits for.
    pub(super) waiting_for: Option<usize>,
    /// Why that decision can never be made, as when every setting has diverged.
    pub(super) dead_end: Option<String>,
    /// The configurations of the steps that may start.
    pub configurations: Vec<Entry>,
    pub tuning_seeds: Vec<u64>,
    /// The seeds for claims, in the rounds that may start.
    pub final_seeds: Vec<u64>,
    /// The most that the steps after those may add.
    pub later_runs: usize,
    pub later_games: u64,
    /// The keys that tuning chooses.
    pub tuned: Vec<String>,
    pub tuning_warnings: Vec<String>,
    pub design: Design,
    /// All that format 1 has of its history: the design under which its scores were first seen.
    #[serde(default, skip_serializing)]
    pub(super) first_design: Option<Design>,
    /// The numbers of seeds at which `[until]` is to look.
    pub(super) looks: BTreeSet<usize>,
    /// The looks under every experiment that was run here before.
    #[serde(default)]
    pub(super) history: Vec<Looks>,
    /// How many of those count besides.
    #[serde(default)]
    pub(super) earlier_looks: usize,
    /// Says why, if any do.
    pub(super) design_warnings: Vec<String>,
    /// For each `start_from` that was made longer while its children were unfinished, the games
    /// that they started from.
    #[serde(default)]
    pub(super) earlier_ends: BTreeMap<PathBuf, u64>,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub label: String,
    pub stage: Stage,
    /// Below the experiment's folder.
    pub folder: PathBuf,
    /// How far its runs are to train, as things stand.
    pub games: u64,
    /// Whether successive halving has dropped it.
    pub is_dropped: bool,
    /// How its runs are to be measured. Format 1 does not say.
    pub measures: Option<Measures>,
}

impl Entry {
    /// Whether one of its runs has reached its goal, or never will.
    pub(super) fn has_ended(&self, run: &RunFolder) -> bool {
        run.read_status().is_ok_and(|status| match status.state {
            State::Finished | State::Paused => status.progress.games >= self.games,
            State::Diverged => true,
            State::Unfinished | State::Failed => false,
        })
    }

    /// Whether `tdlab run` has yet to make a run in its folder longer, or to measure it as the file
    /// now says.
    pub fn is_ahead_of(&self, run: &StoredRun) -> bool {
        let scoring = |measures: &Measures| {
            let matches = measures
                .opponents
                .iter()
                .map(|opponent| (opponent.name.clone(), opponent.final_games));
            (matches.collect::<Vec<_>>(), measures.look_ahead)
        };
        let own = Measures::new(&run.config.evaluation, &[]);
        run.config.games < self.games
            || self
                .measures
                .as_ref()
                .is_some_and(|planned| scoring(planned) != scoring(&own))
    }

    /// Whether `tdlab evaluate` has replaced the final score against an opponent that the file
    /// names.
    pub fn was_scored_again(&self, run: &StoredRun, opponent: &str) -> bool {
        let own = Measures::new(&run.config.evaluation, &[]);
        let planned = self.measures.as_ref().unwrap_or(&own).against(opponent);
        planned
            .zip(run.status.measures.against(opponent))
            .is_some_and(|(planned, played)| {
                planned.final_games != played.final_games
                    || planned.fingerprint.is_some() && planned.fingerprint != played.fingerprint
            })
    }
}

/// How the number of seeds is decided.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Design {
    /// All that may be used.
    pub seeds: Vec<u64>,
    pub until: Option<Until>,
}

impl PlanRecord {
    /// For an experiment of which nothing is decided yet, in a folder that may have an `earlier`
    /// record.
    pub(super) fn new(experiment: &Experiment, root: &Path, earlier: Option<Self>) -> Self {
        let confirm = experiment.confirm.as_ref();
        let design = Design {
            seeds: experiment.final_seeds().into(),
            until: experiment.until.clone(),
        };
        Self {
            format: FORMAT,
            fingerprint: experiment.fingerprint(),
            decisions: Decisions::default(),
            waiting_for: None,
            dead_end: None,
            configurations: Vec::new(),
            tuning_seeds: confirm.map_or(Vec::new(), |_| experiment.seeds.clone()),
            final_seeds: Vec::new(),
            later_runs: 0,
            later_games: 0,
            tuned: confirm.map_or(Vec::new(), |confirm| confirm.tune.clone()),
            tuning_warnings: Vec::new(),
            looks: design
                .until
                .iter()
                .flat_map(|until| until.looks(design.seeds.len()))
                .collect(),
            design,
            first_design: None,
            history: earlier.map_or(Vec::new(), |earlier| earlier.looks_so_far(root)),
            earlier_looks: 0,
            design_warnings: Vec::new(),
            earlier_ends: BTreeMap::new(),
        }
    }

    /// Whatever makes this folder's answer differ from that of a fresh one.
    pub fn history_in_words(&self) -> Vec<String> {
        let parent = |(path, games): (&PathBuf, &u64)| {
            format!(
                "These runs start from {} as it was after {games} games, since it was made longer while they were \
                 under way. To start from its new end, use another name.",
                path.display()
            )
        };
        self.design_warnings
            .iter()
            .cloned()
            .chain(self.earlier_ends.iter().map(parent))
            .collect()
    }

    /// Whether all its runs have come as far as they are to.
    pub(super) fn is_carried_out(&self, root: &Path) -> bool {
        self.later_runs == 0
            && self
                .runs(root)
                .iter()
                .all(|(entry, _, run)| entry.has_ended(run))
    }

    /// The planned seeds in a configuration's folder; or all that are there, if none is planned.
    pub fn seeds_in(configuration: &Path) -> Result<Vec<RunFolder>> {
        let mut seeds = RunFolder::seeds_in(configuration)?;
        let Some(root) = seeds.first().and_then(Self::root_of) else {
            return Ok(seeds);
        };
        let Some(record) = Self::read(&root)? else {
            return Ok(seeds);
        };
        let planned: BTreeSet<PathBuf> = record
            .runs(&root)
            .into_iter()
            .map(|(.., run)| run.path)
            .collect();
        let is_planned = |run: &RunFolder| {
            run.path
                .canonicalize()
                .is_ok_and(|path| planned.contains(&path))
        };
        if seeds.iter().any(is_planned) {
            seeds.retain(is_planned);
        }
        Ok(seeds)
    }

    pub fn until(&self) -> Option<&Until> {
        self.design.until.as_ref()
    }

    /// The looks that a run of this stage is part of.
    pub(super) fn looks_in(&self, stage: Stage) -> usize {
        if stage == Stage::Final {
            self.all_looks()
        } else {
            0
        }
    }

    /// Every run of the steps that may start.
    pub fn runs(&self, root: &Path) -> Vec<(&Entry, u64, RunFolder)> {
        let mut runs = Vec::new();
        for entry in &self.configurations {
            let seeds = if entry.stage == Stage::Tuning {
                &self.tuning_seeds
            } else {
                &self.final_seeds
            };
            runs.extend(seeds.iter().map(|&seed| {
                (
                    entry,
                    seed,
                    RunFolder::of_seed(&root.join(&entry.folder), seed),
                )
            }));
        }
        runs
    }

    /// The folder of the experiment that a run belongs to, with every link resolved.
    pub fn root_of(run: &RunFolder) -> Option<PathBuf> {
        let mut above = run.path.canonicalize().ok()?.ancestors().nth(2)?.to_owned();
        if above.ends_with(TUNING_FOLDER) && !Self::is_in(&above) {
            above.pop();
        }
        let outer = above
            .parent()
            .filter(|folder| folder.ends_with(SET_ASIDE))
            .and_then(Path::parent);
        Some(
            outer
                .filter(|&outer| Self::is_in(outer))
                .unwrap_or(&above)
                .to_owned(),
        )
    }

    /// Such as `set-aside/2`, if a run lies there.
    pub fn set_aside_under(run: &RunFolder) -> Option<PathBuf> {
        let path = run.path.canonicalize().ok()?;
        let below = path
            .strip_prefix(Self::root_of(run)?)
            .ok()
            .filter(|below| below.starts_with(SET_ASIDE))?;
        Some(below.iter().take(2).collect())
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    /// `None` for a folder from before there were records.
    pub fn read(root: &Path) -> Result<Option<Self>> {
        let path = root.join(FILE);
        let read = || files::parse_versioned(&path, &files::read_text(&path, MAX_MIB)?, FORMAT);
        let mut record: Option<Self> = path.exists().then(read).transpose().map_err(|cause| {
            Error::Input(format!(
                "{cause}\nRestore it, or delete it to lose the experiment's history of seeds and looks."
            ))
        })?;
        // Format 1 only warned of a change that came after a look.
        if let Some(old) = record.as_mut().filter(|record| record.format == 1) {
            old.set_earlier_looks(
                old.design_warnings.len(),
                "The experiment was changed after its scores had been compared",
            );
        }
        Ok(record)
    }

    pub(super) fn save(&self, root: &Path) -> Result<()> {
        files::save_json(&root.join(FILE), self)
    }
}
