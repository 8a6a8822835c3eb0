//! Which runs a report covers: those of each experiment's plan, and not whatever else lies in its
//! folder.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use tdlab_core::Result;
use tdlab_experiment::{Entry, PlanRecord, RunFolder, Stage, State, StoredRun, game_of, load_runs};

use super::code::keep_codes_apart;
use super::evidence::Evidence;
use crate::sorting::grouped;
use crate::wording::first_few;

/// What a report is asked to cover.
pub enum Scope {
    /// What `tdlab run` has just brought up to date, whatever another process has recorded since.
    Plan(Box<PlanRecord>),
    /// The runs that each experiment's record plans.
    Recorded,
    /// The same for a look at runs that are under way, which does not check their code.
    UnderWay,
    All,
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Evidence {
    pub fn gather(folders: &[PathBuf], scope: &Scope) -> Result<Self> {
        let (runs, unreadable) = load_runs(folders)?;
        let left_out = |problem| format!("Left out: {problem}");
        let left_out = unreadable.iter().map(left_out).collect();
        let mut evidence = Self {
            warnings: first_few(left_out, "folders were left out"),
            unreadable,
            ..Self::default()
        };
        let with_root = |run: StoredRun| (PlanRecord::root_of(&run.folder), run);
        let by_experiment = grouped(runs.into_iter().map(with_root).collect());
        let folders: Vec<PathBuf> = folders.iter().map(|folder| real_path(folder)).collect();
        for (root, runs) in by_experiment {
            evidence.add_experiment(&root.unwrap_or_default(), runs, &folders, scope);
        }
        if evidence.claims.is_empty() {
            evidence.claims = std::mem::take(&mut evidence.tuning);
        }
        if evidence.claims.is_empty() {
            evidence.claims = std::mem::take(&mut evidence.set_aside);
            let reason =
                "none of these runs is in its experiment's plan; `--all` compares them even so";
            evidence.withhold(reason.into());
        }
        game_of(&evidence.claims)?;
        if matches!(scope, Scope::Recorded | Scope::All) {
            let changed = evidence.mark_changed_code()?;
            if let (Some(part), Scope::Recorded) = (changed, scope) {
                evidence.withhold(format!(
                    "{part} has changed after these runs were trained; `tdlab run` trains them \
                     again, and `--all` compares them as they are"
                ));
            }
        }
        keep_codes_apart(&mut evidence.claims);
        keep_codes_apart(&mut evidence.set_aside);
        evidence.give_each_opponent_one_name();
        evidence.note_earlier_champions()?;
        evidence.keep_to_one_champion();
        Ok(evidence)
    }

    fn add_experiment(
        &mut self,
        root: &Path,
        mut runs: Vec<StoredRun>,
        folders: &[PathBuf],
        scope: &Scope,
    ) {
        let record = match scope {
            Scope::Plan(record) => Some((**record).clone()),
            _ => PlanRecord::read(root).unwrap_or_else(|damage| {
                self.withhold("the experiment's plan.json cannot be read".into());
                self.warnings.push(damage.to_string().replace('\n', ". "));
                None
            }),
        };
        let Some(record) = record else {
            return self.add_without_record(runs);
        };
        if folders.iter().any(|folder| root.starts_with(folder)) {
            let set_aside = RunFolder::set_aside_in(root);
            runs.extend(set_aside.iter().filter_map(|folder| folder.read().ok()));
        }

        let mut planned: HashMap<PathBuf, &Entry> = HashMap::new();
        for (entry, _, run) in record.runs(root) {
            if folders.iter().any(|folder| run.path.starts_with(folder)) {
                planned.insert(real_path(&run.path), entry);
            }
        }
        // To name a folder that has nothing of the plan is to ask for what it does have.
        let mut unplanned = folders.to_vec();
        unplanned.retain(|folder| planned.keys().all(|run| !run.starts_with(folder)));

        let finals = planned.values().filter(|entry| entry.stage == Stage::Final);
        let mut absent = finals.count();
        let (mut found, mut begun) = (HashSet::new(), HashSet::new());
        for mut run in runs {
            let path = real_path(&run.folder.path);
            run.code =
                PlanRecord::set_aside_under(&run.folder).map(|folder| folder.display().to_string());
            let is_asked_for = unplanned.iter().any(|folder| path.starts_with(folder));
            if let Some(&entry) = planned.get(&path) {
                absent -= usize::from(entry.stage == Stage::Final && found.insert(path));
                begun.insert(&entry.folder);
                let known = (entry.clone(), record.fate_of(entry));
                self.planning.entries.insert(run.folder.path.clone(), known);
                self.add_planned(run, entry, &record);
            } else if matches!(scope, Scope::All) || is_asked_for {
                self.add(run);
            } else {
                self.set_aside.push(run);
            }
        }
        let covered: HashSet<&PathBuf> = planned.values().map(|entry| &entry.folder).collect();
        let is_awaited = |it: &&Entry| covered.contains(&it.folder) && !begun.contains(&it.folder);
        let awaited = record.configurations.iter().filter(is_awaited);
        self.planning.awaited.extend(awaited.cloned());
        if absent > 0 {
            self.withhold(format!(
                "{absent} of the planned runs cannot be counted: not begun, gone or damaged"
            ));
        }
        self.looks = self.looks.max(record.all_looks());
        let remarks = first_few(record.tuning_warnings.clone(), "remarks on the tuning");
        self.warnings.extend(remarks);
        self.warnings.extend(record.history_in_words());
        self.records.push(record);
    }

    fn add(&mut self, run: StoredRun) {
        match run.status.stage {
            Stage::Tuning => self.tuning.push(run),
            Stage::Final => self.claims.push(run),
        }
    }

    fn add_planned(&mut self, mut run: StoredRun, entry: &Entry, record: &PlanRecord) {
        run.status.stage = entry.stage;
        if entry.is_ahead_of(&run) {
            run.config.games = run.config.games.max(entry.games);
            // One that has diverged would only do so again.
            if run.status.state != State::Diverged {
                run.status.state = State::Unfinished;
            }
        }
        if record.until().is_some() && entry.stage == Stage::Final {
            for opponent in &run.status.measures.opponents {
                if entry.was_scored_again(&run, &opponent.name) {
                    self.scored_again.push(opponent.name.clone());
                }
            }
        }
        self.add(run);
    }

    /// Folders of format 1 never had a record. Their claims are the runs on seeds that did not
    /// tune.
    fn add_without_record(&mut self, runs: Vec<StoredRun>) {
        let tuning = || runs.iter().filter(|run| run.status.stage == Stage::Tuning);
        if tuning().any(|run| run.status.key.is_some()) {
            let reason = "the experiment has no plan.json to say which settings its tuning \
                          picks; `tdlab run` writes it again";
            self.withhold(reason.into());
        }
        let tuning_seeds: HashSet<u64> = tuning().map(|run| run.seed).collect();
        for run in runs {
            self.looks = self.looks.max(run.status.looks);
            if run.status.stage == Stage::Final && tuning_seeds.contains(&run.seed) {
                self.set_aside.push(run);
            } else {
                self.add(run);
            }
        }
    }
}
