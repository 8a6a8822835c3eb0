//! Which runs a report covers: those of each experiment's plan, and not whatever else lies in its
//! folder.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use tdlab_core::Result;
use tdlab_experiment::code::Code;
use tdlab_experiment::{
    Entry, GameKind, PlanRecord, RunFolder, Stage, State, StoredRun, game_of, load_runs,
};

use super::evidence::Evidence;
use super::warnings::first_few;

const CURRENT: &str = "current";

/// What a report is asked to cover.
pub(super) enum Scope {
    /// What `tdlab run` has just brought up to date, whatever another process has recorded since.
    Plan(Box<PlanRecord>),
    /// The runs that each experiment's record plans.
    Recorded,
    All,
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Evidence {
    pub fn gather(folders: &[PathBuf], scope: &Scope) -> Result<Self> {
        let (runs, unreadable) = load_runs(folders)?;
        let left_out = unreadable
            .iter()
            .map(|problem| format!("Left out: {problem}"));
        let mut evidence = Self {
            warnings: first_few(left_out, "folders were left out"),
            unreadable,
            ..Self::default()
        };
        let mut by_experiment: BTreeMap<Option<PathBuf>, Vec<StoredRun>> = BTreeMap::new();
        for run in runs {
            by_experiment
                .entry(PlanRecord::root_of(&run.folder))
                .or_default()
                .push(run);
        }
        let folders: Vec<PathBuf> = folders.iter().map(|folder| real_path(folder)).collect();
        for (root, runs) in by_experiment {
            evidence.add_experiment(&root.unwrap_or_default(), runs, &folders, scope);
        }
        if evidence.claims.is_empty() {
            evidence.claims = std::mem::take(&mut evidence.tuning);
        }
        if evidence.claims.is_empty() {
            evidence.claims = std::mem::take(&mut evidence.set_aside);
            evidence.withhold(
                "none of these runs is in its experiment's plan; `--all` compares them even so"
                    .into(),
            );
        }
        game_of(&evidence.claims)?;
        if !matches!(scope, Scope::Plan(_)) {
            evidence.mark_changed_code(scope)?;
        }
        keep_codes_apart(&mut evidence.claims);
        keep_codes_apart(&mut evidence.set_aside);
        evidence.give_each_opponent_one_name();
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
            Scope::Recorded | Scope::All => PlanRecord::read(root).unwrap_or_else(|damage| {
                self.withhold("the experiment's plan.json cannot be read".into());
                self.warnings.push(damage.to_string().replace('\n', ". "));
                None
            }),
        };
        let Some(record) = record else {
            return self.add_without_record(runs);
        };
        if folders.iter().any(|folder| root.starts_with(folder)) {
            runs.extend(
                RunFolder::set_aside_in(root)
                    .iter()
                    .filter_map(|folder| folder.read().ok()),
            );
        }
        let is_named = |run: &RunFolder| folders.iter().any(|folder| run.path.starts_with(folder));
        let planned: HashMap<PathBuf, &Entry> = (record.runs(root).into_iter())
            .filter(|(.., run)| is_named(run))
            .map(|(entry, _, run)| (real_path(&run.path), entry))
            .collect();
        // To name a folder that has nothing of the plan is to ask for what it does have.
        let unplanned_folders: Vec<&PathBuf> = folders
            .iter()
            .filter(|&folder| planned.keys().all(|run| !run.starts_with(folder)))
            .collect();

        let mut absent = planned
            .values()
            .filter(|entry| entry.stage == Stage::Final)
            .count();
        let mut found = HashSet::new();
        for mut run in runs {
            let path = real_path(&run.folder.path);
            run.code =
                PlanRecord::set_aside_under(&run.folder).map(|folder| folder.display().to_string());
            if let Some(&entry) = planned.get(&path) {
                absent -= usize::from(entry.stage == Stage::Final && found.insert(path));
                self.add_planned(run, entry, &record);
            } else if matches!(scope, Scope::All)
                || unplanned_folders
                    .iter()
                    .any(|&folder| path.starts_with(folder))
            {
                self.add(run);
            } else {
                self.set_aside.push(run);
            }
        }
        if absent > 0 {
            self.withhold(format!(
                "{absent} of the planned runs cannot be counted: not begun, gone or damaged"
            ));
        }
        self.looks = self.looks.max(record.all_looks());
        self.warnings.extend(first_few(
            record.tuning_warnings.iter().cloned(),
            "remarks on the tuning",
        ));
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
            let opponents = run
                .status
                .measures
                .opponents
                .iter()
                .map(|opponent| &opponent.name);
            self.scored_again.extend(
                opponents
                    .filter(|name| entry.was_scored_again(&run, name))
                    .cloned(),
            );
        }
        self.add(run);
    }

    /// Folders of format 1 never had a record. Their claims are the runs on seeds that did not
    /// tune.
    fn add_without_record(&mut self, runs: Vec<StoredRun>) {
        let tuning: Vec<&StoredRun> = runs
            .iter()
            .filter(|run| run.status.stage == Stage::Tuning)
            .collect();
        if tuning.iter().any(|run| run.status.key.is_some()) {
            let reason = "the experiment has no plan.json to say which settings its tuning picks; `tdlab run` writes it again";
            self.withhold(reason.into());
        }
        let tuning_seeds: HashSet<u64> = tuning.iter().map(|run| run.seed).collect();
        for run in runs {
            self.looks = self.looks.max(run.status.looks);
            if run.status.stage == Stage::Final && tuning_seeds.contains(&run.seed) {
                self.set_aside.push(run);
            } else {
                self.add(run);
            }
        }
    }

    /// Finds the runs that this program would not train as they were trained.
    fn mark_changed_code(&mut self, scope: &Scope) -> Result<()> {
        let game = GameKind::named(&self.claims[0].config.game)?;
        let mut by_configuration: BTreeMap<(PathBuf, String), Vec<&mut StoredRun>> =
            BTreeMap::new();
        for run in self
            .claims
            .iter_mut()
            .chain(&mut self.tuning)
            .filter(|run| run.config.game == game.facts.name)
        {
            let key = (
                run.folder.configuration().to_owned(),
                run.identity().to_string(),
            );
            by_configuration.entry(key).or_default().push(run);
        }
        let changed_part = |(_, seeds): (_, Vec<&mut StoredRun>)| {
            let part = match tdlab_experiment::code::examine(
                &game,
                &seeds.iter().map(|run| &**run).collect::<Vec<_>>(),
                None,
            ) {
                Code::Changed(part) => part,
                Code::Unproven(_) | Code::Unknown(_) => return None,
                Code::Same => {
                    for run in seeds {
                        run.code = None;
                    }
                    return None;
                }
            };
            let is_in_plan = seeds[0].code.is_none();
            for run in seeds {
                run.code
                    .get_or_insert_with(|| format!("earlier in {}", run.experiment));
            }
            is_in_plan.then_some(part)
        };
        let parts: Vec<String> = by_configuration
            .into_iter()
            .filter_map(changed_part)
            .collect();
        if let Some(part) = parts.first().filter(|_| !matches!(scope, Scope::All)) {
            self.withhold(format!(
                "{part} has changed after these runs were trained; `tdlab run` trains them again, and `--all` compares \
                 them as they are"
            ));
        }
        Ok(())
    }
}

/// Leaves a run's `code` set only where that tells it from other runs of its settings, which it
/// must not be pooled with.
fn keep_codes_apart(runs: &mut [StoredRun]) {
    let mut by_settings: HashMap<String, Vec<(Option<String>, &mut StoredRun)>> = HashMap::new();
    for run in runs.iter_mut() {
        let code = run.code.take();
        by_settings
            .entry(run.identity().to_string())
            .or_default()
            .push((code, run));
    }
    for mut alike in by_settings.into_values() {
        // A program that lacks the runs' parts can still compare their fingerprints.
        let usual = alike
            .iter()
            .find_map(|(code, run)| run.status.behaviour.clone().filter(|_| code.is_none()));
        for (code, run) in alike.iter_mut().filter(|(code, _)| code.is_none()) {
            let both = usual.as_ref().zip(run.status.behaviour.as_ref());
            if both.is_some_and(|(usual, own)| run.config.changed_part(usual, own).is_some()) {
                *code = Some(format!("that of {}", run.experiment));
            }
        }
        if alike.iter().any(|(code, _)| *code != alike[0].0) {
            for (code, run) in alike {
                run.code = Some(code.unwrap_or(CURRENT.into()));
            }
        }
    }
}
