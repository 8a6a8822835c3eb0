//! `plan.json`: what an experiment's folder says about the experiment as a whole. Reports, `tdlab
//! status` and a cluster's tasks read it, and need no experiment file.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tdlab_core::{Error, Result, files};

use super::steps::Decisions;
use crate::config::experiment::{Experiment, Stage};
use crate::config::settings::Settings;
use crate::config::until::Until;
use crate::store::folder::{PLAN, RunFolder, SET_ASIDE, TUNING};
use crate::store::measures::Measures;
use crate::store::renaming::stored_name;
use crate::store::status::State;
use crate::store::stored_run::StoredRun;

const FORMAT: u32 = 2;
const MAX_MIB: u64 = 64;

#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
pub struct PlanRecord {
    format: u32,
    /// Of the experiment that was run here last. The decisions hold for that one alone.
    pub(crate) fingerprint: String,
    pub(crate) decisions: Decisions,
    /// The number of a run that the next decision waits for.
    pub(crate) waiting_for: Option<usize>,
    /// Why that decision can never be made, as when every setting has diverged.
    pub(crate) dead_end: Option<String>,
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
    pub(crate) first_design: Option<Design>,
    /// The numbers of seeds at which `[until]` is to look.
    pub(crate) looks: BTreeSet<usize>,
    /// The looks under every experiment that was run here before.
    #[serde(default)]
    pub(crate) history: Vec<Looks>,
    /// How many of those count besides.
    #[serde(default)]
    pub(crate) earlier_looks: usize,
    /// Says why, if any do.
    pub(crate) design_warnings: Vec<String>,
    /// For each `start_from` that was made longer while its children were unfinished, the games
    /// that they started from.
    #[serde(default)]
    pub(crate) earlier_ends: BTreeMap<PathBuf, u64>,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub label: String,
    /// Whether the file has named it.
    #[serde(default)]
    pub has_own_label: bool,
    /// Its values of the keys that the experiment varies. Format 1 does not say.
    #[serde(default)]
    pub settings: Settings,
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

/// What the tuning has decided about one of its settings.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Fate {
    Dropped,
    Picked,
}

impl Entry {
    pub(crate) fn run(&self, root: &Path, seed: u64) -> RunFolder {
        RunFolder::of_seed(&root.join(&self.folder), seed)
    }

    /// Whether one of its runs has reached its goal, or never will.
    pub(crate) fn has_ended(&self, run: &RunFolder) -> bool {
        run.read_status().is_ok_and(|status| match status.state {
            State::Finished | State::Paused => status.progress.games >= self.games,
            State::Diverged => true,
            State::Unfinished | State::Failed => false,
        })
    }

    /// Whether `tdlab run` has yet to make a run in its folder longer, or to measure it as the file
    /// now says.
    pub fn is_ahead_of(&self, run: &StoredRun) -> bool {
        let own = Measures::new(&run.config.evaluation, &[]);
        let scoring = |measures: &Measures| {
            let opponents = measures.opponents.iter();
            let matches = opponents.map(|it| (it.name.clone(), it.final_games));
            (matches.collect::<Vec<_>>(), measures.look_ahead)
        };
        let planned = self.measures.as_ref().unwrap_or(&own);
        run.config.games < self.games || scoring(planned) != scoring(&own)
    }

    /// Whether `tdlab evaluate` has replaced the final score against an opponent that the file
    /// names.
    pub fn was_scored_again(&self, run: &StoredRun, opponent: &str) -> bool {
        let own = Measures::new(&run.config.evaluation, &[]);
        let planned = (self.measures.as_ref().unwrap_or(&own)).against(&stored_name(opponent));
        let (Some(planned), Some(played)) = (planned, run.status.measures.against(opponent)) else {
            return false;
        };
        planned.final_games != played.final_games
            || planned.fingerprint.is_some() && planned.fingerprint != played.fingerprint
    }
}

/// How the number of seeds is decided.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
pub struct Design {
    /// All that may be used.
    pub seeds: Vec<u64>,
    pub until: Option<Until>,
}

/// The looks that were taken at one table of scores.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Looks {
    /// A fingerprint of the configurations, their lengths and how they were scored.
    pub table: String,
    pub seeds: Vec<u64>,
    /// How many of those seeds each look had.
    pub sizes: BTreeSet<usize>,
    /// How many looks `[until]` had planned, or 0.
    pub planned: usize,
    /// Each configuration's run of the first seed, under [`name_of`] that configuration.
    pub runs: BTreeMap<String, SeenRun>,
}

#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct SeenRun {
    pub games: u64,
    pub plies: u64,
    /// Whether its configuration has been set aside since, for other code to train.
    pub is_superseded: bool,
}

impl PlanRecord {
    /// For an experiment of which nothing is decided yet, in a folder with this history.
    pub(crate) fn new(experiment: &Experiment, history: Vec<Looks>) -> Self {
        let (seeds, until) = (experiment.final_seeds().to_vec(), experiment.until.clone());
        let looks = until.iter().flat_map(|until| until.looks(seeds.len()));
        let confirm = experiment.confirm.as_ref();
        Self {
            format: FORMAT,
            fingerprint: experiment.fingerprint(),
            tuning_seeds: confirm.map_or(Vec::new(), |_| experiment.seeds.clone()),
            tuned: confirm.map_or(Vec::new(), |confirm| confirm.tune.clone()),
            looks: looks.collect(),
            design: Design { seeds, until },
            history,
            ..Self::default()
        }
    }

    /// Whatever makes this folder's answer differ from that of a fresh one.
    pub fn history_in_words(&self) -> Vec<String> {
        let mut sentences = self.design_warnings.clone();
        for (path, games) in &self.earlier_ends {
            sentences.push(format!(
                "These runs start from {} as it was after {games} games, since it was made longer \
                 while they were under way. To start from its new end, use another name.",
                path.display()
            ));
        }
        sentences
    }

    /// Whether all its runs have come as far as they are to.
    pub(crate) fn is_carried_out(&self, root: &Path) -> bool {
        let runs = self.runs(root);
        self.later_runs == 0 && runs.iter().all(|(entry, _, run)| entry.has_ended(run))
    }

    /// The planned seeds in a configuration's folder; or all that are there, if none is planned.
    pub fn seeds_in(configuration: &Path) -> Result<Vec<RunFolder>> {
        let mut seeds = RunFolder::seeds_in(configuration)?;
        if let Some(root) = seeds.first().and_then(Self::root_of)
            && let Some(record) = Self::read(&root)?
        {
            let runs = record.runs(&root);
            let planned: HashSet<&Path> = runs.iter().map(|(.., run)| &*run.path).collect();
            let is_planned = |run: &RunFolder| {
                run.path
                    .canonicalize()
                    .is_ok_and(|it| planned.contains(&*it))
            };
            if seeds.iter().any(is_planned) {
                seeds.retain(is_planned);
            }
        }
        Ok(seeds)
    }

    /// What the tuning has decided about one of its configurations, if anything.
    pub fn fate_of(&self, entry: &Entry) -> Option<Fate> {
        let survivors = self.decisions.survivors.last();
        let survivors = survivors.filter(|_| entry.stage == Stage::Tuning)?;
        let is_it = |&at: &usize| {
            self.configurations
                .get(at)
                .is_some_and(|it| it.folder == entry.folder)
        };
        let is_tuned = self.configurations.last()?.stage == Stage::Final;
        if survivors.iter().any(is_it) {
            return is_tuned.then_some(Fate::Picked);
        }
        Some(Fate::Dropped)
    }

    pub fn until(&self) -> Option<&Until> {
        self.design.until.as_ref()
    }

    pub fn all_looks(&self) -> usize {
        self.looks.len().max(1) + self.earlier_looks
    }

    /// The looks that a run of this stage takes part in.
    pub(crate) fn looks_in(&self, stage: Stage) -> usize {
        match stage {
            Stage::Tuning => 0,
            Stage::Final => self.all_looks(),
        }
    }

    pub(crate) fn set_earlier_looks(&mut self, count: usize, cause: &str) {
        self.earlier_looks = count;
        let all = self.all_looks();
        let news = format!("{cause}, so the verdicts are corrected for {all} looks in all.");
        self.design_warnings = if count > 0 { vec![news] } else { vec![] };
    }

    /// Every run of the steps that may start.
    pub fn runs(&self, root: &Path) -> Vec<(&Entry, u64, RunFolder)> {
        let mut runs = Vec::new();
        for entry in &self.configurations {
            let seeds = match entry.stage {
                Stage::Tuning => &self.tuning_seeds,
                Stage::Final => &self.final_seeds,
            };
            runs.extend(seeds.iter().map(|&it| (entry, it, entry.run(root, it))));
        }
        runs
    }

    /// The folder of the experiment that a run belongs to, with every link resolved.
    pub fn root_of(run: &RunFolder) -> Option<PathBuf> {
        let mut above = run.path.canonicalize().ok()?.ancestors().nth(2)?.to_owned();
        if above.ends_with(TUNING) && !Self::is_in(&above) {
            above.pop();
        }
        let set_aside = above.parent().filter(|it| it.ends_with(SET_ASIDE));
        match set_aside.and_then(Path::parent) {
            Some(outer) if Self::is_in(outer) => Some(outer.into()),
            _ => Some(above),
        }
    }

    /// Such as `set-aside/2`, if a run lies there.
    pub fn set_aside_under(run: &RunFolder) -> Option<PathBuf> {
        let path = run.path.canonicalize().ok()?;
        let below = path.strip_prefix(Self::root_of(run)?).ok()?;
        let first_two: PathBuf = below.iter().take(2).collect();
        first_two.starts_with(SET_ASIDE).then_some(first_two)
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(PLAN).exists()
    }

    /// `None` for a folder from before there were records.
    pub fn read(root: &Path) -> Result<Option<Self>> {
        let path = root.join(PLAN);
        if !path.exists() {
            return Ok(None);
        }
        let read = || files::parse_versioned(&path, &files::read_text(&path, MAX_MIB)?, FORMAT);
        let advice =
            "Restore it, or delete it to lose the experiment's history of seeds and looks.";
        let mut record: Self = read().map_err(|it| Error::Input(format!("{it}\n{advice}")))?;
        // Format 1 only warned of a change that came after a look.
        if record.format == 1 {
            let cause = "The experiment was changed after its scores had been compared";
            record.set_earlier_looks(record.design_warnings.len(), cause);
        }
        Ok(Some(record))
    }

    pub(crate) fn save(&self, root: &Path) -> Result<()> {
        files::save_json(&root.join(PLAN), self)
    }
}
