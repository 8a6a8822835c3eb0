//! Which runs a claim may rest on, and which of their scores can be set side by side.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::warnings::first_few;
use crate::experiment::{Column, Entry, PlanRecord, RunFolder, Stage, State, StoredRun};

#[derive(Default)]
pub(super) struct Evidence {
    /// Never empty: while there is nothing else, these are the tuning runs.
    pub claims: Vec<StoredRun>,
    pub tuning: Vec<StoredRun>,
    /// Runs beside a tuning that had no fresh seed, or whose settings it no longer picks.
    pub set_aside: Vec<StoredRun>,
    pub records: Vec<PlanRecord>,
    pub unreadable: Vec<String>,
    pub warnings: Vec<String>,
    /// Completes "There is no verdict, since …", and withholds every verdict of the report.
    pub no_verdict: Option<String>,
}

impl Evidence {
    /// `runs` were found below `folders`.
    pub fn sort(runs: Vec<StoredRun>, unreadable: Vec<String>, folders: &[PathBuf]) -> Self {
        let left_out = unreadable.iter().map(|problem| format!("Left out: {problem}"));
        let mut evidence =
            Self { warnings: first_few(left_out, "folders were left out"), unreadable, ..Self::default() };
        let mut by_experiment: BTreeMap<Option<PathBuf>, Vec<StoredRun>> = BTreeMap::new();
        for run in runs {
            by_experiment.entry(PlanRecord::root_of(&run.folder)).or_default().push(run);
        }
        let folders: Vec<PathBuf> = folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        for (root, runs) in by_experiment {
            let record = root.as_deref().map_or(Ok(None), PlanRecord::read).unwrap_or_else(|damage| {
                evidence
                    .warnings
                    .push(format!("The experiment's history is unknown: {damage}").replace('\n', ". "));
                None
            });
            if let Some((root, record)) = root.as_ref().zip(record.as_ref()) {
                evidence.note_absent_runs(&runs, root, record, &folders);
            }
            evidence.add(runs, record.as_ref());
            if let Some(record) = record {
                evidence
                    .warnings
                    .extend(first_few(record.tuning_warnings.iter().cloned(), "winners are at an edge"));
                evidence.warnings.extend(record.design_warnings.iter().cloned());
                evidence.records.push(record);
            }
        }
        if evidence.claims.is_empty() && evidence.tuning.is_empty() {
            evidence.claims = std::mem::take(&mut evidence.set_aside);
            evidence
                .warnings
                .push("These runs are not among those that their experiment's claims rest on.".into());
        } else if evidence.claims.is_empty() {
            evidence.claims = std::mem::take(&mut evidence.tuning);
            evidence.warnings.push(
                "These are tuning runs. The winners have not been confirmed on fresh seeds yet.".into(),
            );
        }
        evidence.give_each_opponent_one_name();
        evidence
    }

    /// Takes the runs of one experiment.
    fn add(&mut self, runs: Vec<StoredRun>, record: Option<&PlanRecord>) {
        let (tuning, finals): (Vec<_>, Vec<_>) =
            runs.into_iter().partition(|run| run.status.stage == Stage::Tuning);
        let mut choosing_seeds: HashSet<u64> = tuning.iter().map(|run| run.seed).collect();
        choosing_seeds.extend(record.iter().flat_map(|record| &record.tuning_seeds));
        let entries = record.iter().flat_map(|record| &record.configurations);
        let planned: HashSet<&Path> =
            entries.filter(|entry| entry.stage == Stage::Final).map(|entry| &*entry.folder).collect();
        let is_planned = |run: &StoredRun| {
            let path = run.folder.path.canonicalize().unwrap_or_default();
            path.parent().and_then(Path::file_name).is_some_and(|name| planned.contains(Path::new(name)))
        };
        let is_fresh = |run: &StoredRun| !choosing_seeds.contains(&run.seed);
        match record {
            // Folders of format 1 never had a record.
            None if tuning.iter().any(|run| run.status.key.is_some()) => self.warnings.push(
                "The experiment has no plan.json, so nothing shows which settings its tuning picks now, or whether they \
                 are at an edge. `tdlab run` writes it again."
                    .into(),
            ),
            Some(record) if record.tuned.is_empty() && finals.iter().any(is_fresh) && !finals.iter().all(is_fresh) => self.warnings.push(
                "[confirm] has been removed, so seeds that chose its winners are pooled with the fresh ones.".into(),
            ),
            _ => {}
        }
        for run in finals {
            let counts = match record {
                Some(record) if !record.tuned.is_empty() => is_planned(&run) && is_fresh(&run),
                // The table must be the one that decided when to stop.
                Some(record) if record.design.until.is_some() => is_planned(&run),
                Some(_) => true,
                None => is_fresh(&run),
            };
            if counts {
                self.claims.push(run);
            } else {
                self.set_aside.push(run);
            }
        }
        self.tuning.extend(tuning);
    }

    /// Counts the planned runs that nothing else will warn of: those with no folder, and those that look finished
    /// because `games` was raised after them.
    fn note_absent_runs(
        &mut self,
        runs: &[StoredRun],
        root: &Path,
        record: &PlanRecord,
        folders: &[PathBuf],
    ) {
        let finished = runs.iter().filter(|run| run.status.state == State::Finished);
        let lengths: HashMap<PathBuf, u64> = finished
            .filter_map(|run| Some((run.folder.path.canonicalize().ok()?, run.config.games)))
            .collect();
        let is_absent = |(entry, _, run): &(&Entry, u64, RunFolder)| {
            let is_asked_for =
                entry.stage == Stage::Final && folders.iter().any(|folder| run.path.starts_with(folder));
            let is_too_short = lengths.get(&run.path).is_some_and(|&games| games < entry.games);
            is_asked_for && (is_too_short || run.has_run().is_ok_and(|has_run| !has_run))
        };
        let absent = record.runs(root).into_iter().filter(is_absent).count();
        if absent > 0 {
            self.warnings.push(format!(
                "The verdicts may change, since {absent} of the planned runs cannot be counted: not begun, not yet \
                 extended, or gone."
            ));
        }
    }

    /// Makes the runs' settings say how many games `metric` was really measured with, which `tdlab evaluate` can change.
    pub fn state_games_of(&mut self, metric: &Column) {
        for run in &mut self.claims {
            if let Some(opponent) = metric.opponent().and_then(|name| run.status.measures.against(name)) {
                run.config.evaluation.games = opponent.games;
                run.config.evaluation.final_games = Some(opponent.final_games);
            }
        }
    }

    /// How often the scores were to be looked at. Runs remember that too, in case their record is lost.
    pub fn looks(&self) -> usize {
        let recorded = self.records.iter().map(|record| record.looks.len());
        recorded.chain(self.claims.iter().map(|run| run.status.looks)).fold(1, usize::max)
    }

    /// One file under two paths is one opponent.
    fn give_each_opponent_one_name(&mut self) {
        let mut names: HashMap<String, String> = HashMap::new();
        for run in &mut self.claims {
            for place in 0..run.status.measures.opponents.len() {
                let own = run.status.measures.opponents[place].clone();
                let Some(fingerprint) = own.fingerprint.clone() else { continue };
                let name = names.entry(fingerprint).or_insert_with(|| own.name.clone());
                if run.status.measures.against(name).is_some() {
                    continue;
                }
                let renamed = &mut run.status.measures.opponents[place];
                renamed.name.clone_from(name);
                for (old, new) in own.columns().into_iter().zip(renamed.columns()) {
                    for column in run.metrics.columns.iter_mut().filter(|column| **column == old) {
                        column.clone_from(&new);
                    }
                }
            }
        }
    }

    /// Two files under one path are two opponents. The scores against the one that most runs met are kept.
    pub fn keep_to_one_opponent(&mut self, metric: &Column) {
        let mut met: BTreeMap<String, BTreeMap<Option<String>, usize>> = BTreeMap::new();
        for opponent in self.claims.iter().flat_map(|run| &run.status.measures.opponents) {
            *met.entry(opponent.name.clone())
                .or_default()
                .entry(opponent.fingerprint.clone())
                .or_default() += 1;
        }
        for (name, versions) in met.iter().filter(|(_, versions)| versions.len() > 1) {
            let commonest =
                versions.iter().max_by_key(|(_, runs)| **runs).map(|(fingerprint, _)| fingerprint);
            let mut others = Vec::new();
            for run in &mut self.claims {
                let other =
                    run.status.measures.against(name).filter(|own| Some(&own.fingerprint) != commonest);
                for column in other.iter().flat_map(|other| other.columns()) {
                    run.metrics.empty_unless(&column, |_| false);
                }
                others.extend(other.map(|_| run.folder.path.display()));
            }
            if metric.opponent() == Some(name) {
                self.warnings.push(format!(
                    "The opponent `{name}` was not the same file for all the runs, or some did not record which it was. \
                     The scores of {} of them are left out, such as {}; `tdlab evaluate` scores them all again.",
                    others.len(),
                    others[0]
                ));
            }
        }
    }
}
