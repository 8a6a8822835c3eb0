//! `plan.json`: what an experiment's folder says about the experiment as a whole. Reports, `tdlab status` and a
//! cluster's tasks read it, and need no experiment file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::plan::TUNING_FOLDER;
use super::steps::Decisions;
use super::until::Until;
use super::{Config, Experiment, RunFolder, Stage, State};
use crate::{Error, Result, files};

const FILE: &str = "plan.json";
const FORMAT: u32 = 1;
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
    /// The design under which a verdict could first be seen, once the experiment has been changed after that.
    first_design: Option<Design>,
    /// The numbers of seeds at which `[until]` was ever to look. Reports correct for all of them.
    pub looks: BTreeSet<usize>,
    /// What such changes mean for the verdicts. They are never taken back.
    pub design_warnings: Vec<String>,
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
}

/// How the number of seeds is decided.
#[derive(Clone, PartialEq, Debug, Serialize, Deserialize)]
pub struct Design {
    /// All that may be used.
    pub seeds: Vec<u64>,
    pub until: Option<Until>,
    is_tuned: bool,
    /// The first opponent, the final games and the look-ahead, which make the scores that are looked at.
    #[serde(default)]
    scoring: String,
}

impl Design {
    fn looks(&self) -> Vec<usize> {
        self.until.as_ref().map_or(Vec::new(), |until| until.looks(self.seeds.len()))
    }
}

fn scoring(experiment: &Experiment) -> String {
    let describe = |Config { evaluation, .. }| {
        let games = evaluation.final_games.unwrap_or(evaluation.games);
        format!(
            "{}, {games}, {}",
            evaluation.opponents.first().map_or("", String::as_str),
            evaluation.look_ahead
        )
    };
    experiment.config_in(Stage::Final, &experiment.variations[0]).map(describe).unwrap_or_default()
}

impl PlanRecord {
    /// For an experiment of which nothing is decided yet, in a folder that may have an `earlier` record.
    pub(super) fn new(experiment: &Experiment, root: &Path, earlier: Option<Self>) -> Self {
        let confirm = experiment.confirm.as_ref();
        let design = Design {
            seeds: experiment.final_seeds().into(),
            until: experiment.until.clone(),
            is_tuned: confirm.is_some(),
            scoring: scoring(experiment),
        };
        let mut record = Self {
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
            looks: design.looks().into_iter().collect(),
            design,
            first_design: None,
            design_warnings: Vec::new(),
        };
        // Adding `[confirm]` starts afresh, since the claims then rest on seeds that nobody has seen.
        if let Some(earlier) = earlier.filter(|earlier| earlier.design.is_tuned || confirm.is_none()) {
            record.remember(earlier, root);
        }
        record
    }

    /// A verdict that was seen has spent its chance of being false, whatever the file says now.
    fn remember(&mut self, earlier: Self, root: &Path) {
        let is_changed = earlier.fingerprint != self.fingerprint;
        let just_seen = || (is_changed && earlier.has_had_a_verdict(root)).then(|| earlier.design.clone());
        let Some(first) = earlier.first_design.clone().or_else(just_seen) else { return };
        let known: BTreeSet<&u64> = first.seeds.iter().collect();
        let has_more_seeds = self.design.seeds.iter().any(|seed| !known.contains(seed));
        let count = first.seeds.len();
        let warning = match (&first.until, &self.design.until) {
            (None, _) if has_more_seeds => Some(format!(
                "Seeds were added after the first {count} had given a verdict. If that verdict was the reason, false \
                 claims are likelier than the 5% stated. An experiment that has [until] from its start adds seeds soundly."
            )),
            (Some(_), _) if has_more_seeds => Some(format!(
                "The cap of [until] was raised from {count} seeds after results had been seen, so false claims may be \
                 likelier than the 5% stated."
            )),
            (Some(then), Some(now)) if then != now => Some(
                "[until] was changed after results had been seen, so false claims may be likelier than the 5% stated.".into(),
            ),
            (Some(_), _) if first.scoring != self.design.scoring => Some(
                "The evaluation was changed after [until] had seen results. Its rounds were decided again on the new \
                 scores, so false claims may be likelier than the 5% stated."
                    .into(),
            ),
            _ => None,
        };
        self.design_warnings = earlier.design_warnings;
        self.design_warnings.extend(warning.filter(|warning| !self.design_warnings.contains(warning)));
        self.looks.extend(earlier.looks);
        self.first_design = Some(first);
    }

    /// Whether two or more configurations had finished the seeds of the first look.
    fn has_had_a_verdict(&self, root: &Path) -> bool {
        let count = self.design.looks().first().copied().unwrap_or(self.design.seeds.len());
        let finals: Vec<&Entry> =
            self.configurations.iter().filter(|entry| entry.stage == Stage::Final).collect();
        let has_ended = |entry: &Entry, seed: u64| {
            let status = RunFolder::of_seed(&root.join(&entry.folder), seed).read_status();
            status.is_ok_and(|status| status.state != State::Unfinished)
        };
        let seeds = self.design.seeds.iter().take(count);
        finals.len() > 1
            && count > 1
            && finals.iter().all(|entry| seeds.clone().all(|&seed| has_ended(entry, seed)))
    }

    /// The rule of `[until]`, which outlives its removal from the file.
    pub fn until(&self) -> Option<&Until> {
        self.design.until.as_ref().or_else(|| self.first_design.as_ref()?.until.as_ref())
    }

    /// The looks that a run of this stage is part of.
    pub(super) fn looks_in(&self, stage: Stage) -> usize {
        if stage == Stage::Final { self.looks.len() } else { 0 }
    }

    /// Every run of the steps that may start.
    pub fn runs(&self, root: &Path) -> Vec<(&Entry, u64, RunFolder)> {
        let mut runs = Vec::new();
        for entry in &self.configurations {
            let seeds = if entry.stage == Stage::Tuning { &self.tuning_seeds } else { &self.final_seeds };
            runs.extend(
                seeds.iter().map(|&seed| (entry, seed, RunFolder::of_seed(&root.join(&entry.folder), seed))),
            );
        }
        runs
    }

    /// The folder of the experiment that a run belongs to, with every link resolved.
    pub fn root_of(run: &RunFolder) -> Option<PathBuf> {
        let above = run.path.canonicalize().ok()?.ancestors().nth(2)?.to_owned();
        let is_tuning_folder = above.ends_with(TUNING_FOLDER) && !above.join(FILE).exists();
        Some(if is_tuning_folder { above.parent()?.to_owned() } else { above })
    }

    /// `None` for a folder from before there were records.
    pub fn read(root: &Path) -> Result<Option<Self>> {
        let path = root.join(FILE);
        let read = || files::parse_versioned(&path, &files::read_text(&path, MAX_MIB)?, FORMAT);
        path.exists().then(read).transpose().map_err(|cause| {
            Error::Input(format!(
                "{cause}\nRestore it, or delete it to lose the experiment's history of seeds and looks."
            ))
        })
    }

    pub(super) fn save(&self, root: &Path) -> Result<()> {
        files::save_json(&root.join(FILE), self)
    }
}
