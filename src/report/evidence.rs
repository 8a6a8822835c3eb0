//! Which runs a claim may rest on, and which of their scores can be set side by side.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::warnings::first_few;
use crate::experiment::{Metric, Record, Stage, StoredRun};

#[derive(Default)]
pub(super) struct Evidence {
    /// Never empty: while there is nothing else, these are the tuning runs.
    pub claims: Vec<StoredRun>,
    pub tuning: Vec<StoredRun>,
    /// Runs beside a tuning that had no fresh seed, or whose settings it no longer picks.
    pub set_aside: Vec<StoredRun>,
    pub records: Vec<Record>,
    pub unreadable: Vec<String>,
    pub warnings: Vec<String>,
}

impl Evidence {
    /// `runs` were found below `folders`.
    pub fn sort(runs: Vec<StoredRun>, unreadable: Vec<String>, folders: &[PathBuf]) -> Self {
        let left_out = unreadable.iter().map(|problem| format!("Left out: {problem}"));
        let mut evidence =
            Self { warnings: first_few(left_out, "folders were left out"), unreadable, ..Self::default() };
        let mut by_experiment: BTreeMap<Option<PathBuf>, Vec<StoredRun>> = BTreeMap::new();
        for run in runs {
            by_experiment.entry(Record::root_of(&run.folder)).or_default().push(run);
        }
        let folders: Vec<PathBuf> = folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        for (root, runs) in by_experiment {
            let record = root.as_deref().map_or(Ok(None), Record::read).unwrap_or_else(|damage| {
                evidence
                    .warnings
                    .push(format!("The experiment's history is unknown: {damage}").replace('\n', ". "));
                None
            });
            evidence.add(runs, record.as_ref());
            if let Some((root, record)) = root.zip(record) {
                evidence.note_absent_runs(&root, &record, &folders);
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
                .push("These runs are not among those that confirm their experiment's tuning.".into());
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
    fn add(&mut self, runs: Vec<StoredRun>, record: Option<&Record>) {
        let (tuning, finals): (Vec<_>, Vec<_>) =
            runs.into_iter().partition(|run| run.status.stage == Stage::Tuning);
        let mut choosing_seeds: HashSet<u64> = tuning.iter().map(|run| run.seed).collect();
        choosing_seeds.extend(record.iter().flat_map(|record| &record.tuning_seeds));
        let entries = record.iter().flat_map(|record| &record.configurations);
        let winners: HashSet<&Path> =
            entries.filter(|entry| entry.stage == Stage::Final).map(|entry| &*entry.folder).collect();
        let is_winner = |run: &StoredRun| {
            let path = run.folder.path.canonicalize().unwrap_or_default();
            path.parent().and_then(Path::file_name).is_some_and(|name| winners.contains(Path::new(name)))
        };
        for run in finals {
            let counts = match record {
                Some(record) if record.tuned.is_empty() => true,
                Some(_) => is_winner(&run) && !choosing_seeds.contains(&run.seed),
                None => !choosing_seeds.contains(&run.seed),
            };
            if counts { &mut self.claims } else { &mut self.set_aside }.push(run);
        }
        self.tuning.extend(tuning);
    }

    fn note_absent_runs(&mut self, root: &Path, record: &Record, folders: &[PathBuf]) {
        let planned = record.runs(root).into_iter().filter(|(entry, ..)| entry.stage == Stage::Final);
        let asked_for = planned
            .map(|(.., run)| run.path)
            .filter(|run| folders.iter().any(|folder| run.starts_with(folder)));
        let absent = asked_for.filter(|run| !run.exists()).count();
        if absent > 0 {
            self.warnings.push(format!(
                "{absent} of the planned runs have not begun or are gone, so the verdicts may change."
            ));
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
                    run.metrics
                        .columns
                        .iter_mut()
                        .filter(|column| **column == old)
                        .for_each(|column| column.clone_from(&new));
                }
            }
        }
    }

    /// Two files under one path are two opponents. The scores against the one that most runs met are kept.
    pub fn keep_to_one_opponent(&mut self, metric: &Metric) {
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
