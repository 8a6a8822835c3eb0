//! Moving runs to the folders that the plan gives them.
//!
//! Whatever lies in a planned run's place and is not that run moves to `set-aside/`, from where a
//! later plan can fetch it back. No run is deleted.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use tdlab_core::error::refuse;
use tdlab_core::{Error, Result};
use tdlab_play::names::split_suffix;

use super::planned_run::PlannedRun;
use crate::measure::rescoring;
use crate::store::folder::{CONFIG, RunFolder, SET_ASIDE, next_numbered};
use crate::store::lock;
use crate::store::stored_run::StoredRun;
use crate::store::thinning::{litter_in, remove_litter};

const MOST_REASONS: usize = 5;

/// What must be done before some planned runs can be trained or counted.
#[derive(Default)]
pub(crate) struct Arrangement {
    /// The runs that are in the way, and why each is not the planned one.
    pub displaced: Vec<Displaced>,
    /// From a planned folder to where its run lies now.
    pub fetched: HashMap<PathBuf, PathBuf>,
    /// For a planned folder, the metrics and the opponents whose code has changed.
    pub outdated: HashMap<PathBuf, Vec<String>>,
}

pub struct Displaced {
    pub run: StoredRun,
    pub reason: String,
    /// If not, another of the planned configurations may want it.
    pub has_other_code: bool,
}

impl Arrangement {
    pub fn is_empty(&self) -> bool {
        self.displaced.is_empty() && self.fetched.is_empty() && self.outdated.is_empty()
    }

    pub fn displaced_paths(&self) -> HashSet<&Path> {
        let runs = self.displaced.iter().map(|displaced| &displaced.run);
        runs.map(|run| &*run.folder.path).collect()
    }

    /// Where each planned run lies before anything has moved. `None` if another run has its place.
    pub fn present_folders(&self, runs: &[PlannedRun]) -> Vec<Option<RunFolder>> {
        let displaced = self.displaced_paths();
        let present = |run: &PlannedRun| match self.fetched.get(&run.folder.path) {
            Some(source) => Some(RunFolder::new(source.clone())),
            None => (!displaced.contains(&*run.folder.path)).then(|| run.folder.clone()),
        };
        runs.iter().map(present).collect()
    }

    /// What happens, and why, in a sentence for each cause.
    pub fn news(&self, root: &Path) -> Vec<String> {
        let runs = |count: usize| match count {
            1 => "1 run".into(),
            _ => format!("{count} runs"),
        };
        let sources: HashSet<&Path> = self.fetched.values().map(PathBuf::as_path).collect();
        let mut reasons: Vec<&String> = Vec::new();
        for Displaced { run, reason, .. } in &self.displaced {
            if !sources.contains(&*run.folder.path) {
                reasons.push(reason);
            }
        }
        reasons.sort();
        let aside = next_numbered(&root.join(SET_ASIDE)).display().to_string();
        let mut news = Vec::new();
        for same in reasons.chunk_by(|a, b| a == b) {
            let (runs, reason) = (runs(same.len()), same[0]);
            news.push(format!("Setting {runs} aside in {aside}, since {reason}."));
        }
        if news.len() > MOST_REASONS {
            let more = news.split_off(MOST_REASONS).len();
            news.push(format!(
                "Setting more aside there, for {more} other reasons."
            ));
        }
        if !self.fetched.is_empty() {
            let runs = runs(self.fetched.len());
            news.push(format!(
                "Taking {runs} of this plan from other folders of the experiment."
            ));
        }
        let mut names: Vec<&String> = self.outdated.values().flatten().collect();
        names.sort();
        names.dedup();
        for name in names {
            news.push(format!(
                "The code behind `{name}` has changed, so its stored values are measured again."
            ));
        }
        news
    }

    /// Refuses to move a run that the planned ones start from or play against.
    pub fn check_spares_what_is_named(&self, runs: &[PlannedRun]) -> Result<()> {
        let fetched = self.fetched.values().map(PathBuf::as_path);
        let moving = self.displaced_paths().into_iter().chain(fetched);
        let moving = HashSet::<PathBuf>::from_iter(moving.flat_map(Path::canonicalize));
        if moving.is_empty() {
            return Ok(());
        }
        let mut named = HashSet::new();
        for PlannedRun {
            config,
            parent_path,
            ..
        } in runs
        {
            named.extend(parent_path.as_deref());
            for player in config
                .evaluation
                .opponents
                .iter()
                .chain([&config.learner.opponent])
            {
                named.insert(Path::new(split_suffix(player.trim()).0));
            }
        }
        for path in named {
            let real = path.canonicalize().unwrap_or_default();
            if real.ancestors().any(|folder| moving.contains(folder)) {
                refuse!(
                    "the experiment uses {}, which its new runs would push out of that folder; \
                     give them another `name`",
                    path.display()
                );
            }
        }
        Ok(())
    }

    /// Refuses to set a run aside for one whose parent is gone.
    pub fn check_replacements_can_begin(&self, runs: &[PlannedRun]) -> Result<()> {
        for (run, folder) in runs.iter().zip(self.present_folders(runs)) {
            if let (Some(champion), None) = (&run.earlier_champion, folder) {
                champion.network()?;
            }
        }
        Ok(())
    }

    /// The caller holds the experiment's lock.
    pub fn carry_out(&self, root: &Path) -> Result<()> {
        for Displaced { run, reason, .. } in &self.displaced {
            if lock::is_held(&run.folder.path) {
                refuse!(
                    "another process is training {}, which is not the run planned there, since \
                     {reason}",
                    run.folder.path.display()
                );
            }
        }
        let aside = next_numbered(&root.join(SET_ASIDE));
        let mut moved = HashMap::new();
        for path in self.displaced_paths() {
            let below = path.strip_prefix(root);
            let to = aside.join(below.expect("planned folders are in the experiment's"));
            move_run(path, &to, root)?;
            moved.insert(path, to);
        }
        for (to, from) in &self.fetched {
            move_run(moved.get(&**from).unwrap_or(from), to, root)?;
        }
        for (path, names) in &self.outdated {
            let _lock = lock::take(path)?;
            rescoring::forget(&mut RunFolder::new(path.clone()).read_as_it_is()?, names)?;
        }
        Ok(())
    }
}

/// Also removes the folders that this leaves empty.
fn move_run(from: &Path, to: &Path, root: &Path) -> Result<()> {
    let rename = || {
        fs::create_dir_all(to.parent().unwrap_or(root))?;
        // A run that never began may have left its lock, a save that was cut short, and the
        // settings that its plan wrote. None holds a result, and any other file stops the move.
        if to.exists() {
            remove_litter(&litter_in(to));
            for name in [lock::LOCK, CONFIG] {
                fs::remove_file(to.join(name)).ok();
            }
            fs::remove_dir(to)?;
        }
        fs::rename(from, to)
    };
    rename().map_err(Error::writing(to))?;
    for folder in from.ancestors().skip(1).take_while(|&it| it != root) {
        fs::remove_dir(folder).ok();
    }
    Ok(())
}
