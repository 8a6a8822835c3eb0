//! Tune, confirm and repeat: taking an experiment through its steps.
//!
//! Every decision is a function of the finished runs' stored scores. So it comes out the same after
//! any interruption, on any number of jobs, and in whichever of a cluster's tasks gets to make it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use tdlab_core::stats::{Comparison, Rules, RunScore, Sample, Scores};
use tdlab_core::{Error, Result, stop};
use tdlab_games::GameKind;
use tdlab_net::Device;

use super::arrangement::{Arrangement, Finder, OtherSeeds};
use super::inspection::{Inspected, inspect_unlocked};
use super::plan::{Configuration, Planner};
use super::record::Entry;
use super::status::Status;
use super::steps::Step;
use super::{
    Column, Experiment, Outcome, PlanRecord, PlannedRun, Stage, State, litter_in, lock,
    remove_litter,
};

/// What a pipeline may do to the experiment's folder.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    /// It takes the experiment's lock to move runs.
    Write,
    /// The same, but its caller has the lock.
    Locked,
}

pub struct Pipeline<'a> {
    game: &'a GameKind,
    device: Device,
    access: Access,
    /// What the current step's runs would need first. It is empty unless the pipeline may only
    /// read.
    arrangement: Arrangement,
    experiment: &'a Experiment,
    planner: Planner<'a>,
    steps: Vec<Step>,
    record: PlanRecord,
    /// Those of the current step.
    configurations: Vec<Configuration>,
    runs: Vec<PlannedRun>,
    /// The runs of the steps before it.
    earlier_runs: Vec<PlannedRun>,
    /// What the tuning judges by, which is the same at every rung.
    tuning_metric: Option<Column>,
    /// For each final configuration, its scores in the finished rounds.
    scores: Vec<Scores>,
    /// Why the next step cannot start.
    obstacle: Option<Error>,
    /// The decisions, in words.
    news: Vec<String>,
    /// What has moved or is measured again, and why.
    changes: Vec<String>,
}

/// How far [`Pipeline::train`] came.
pub struct Ending {
    /// One for each run of the steps that could start.
    pub outcomes: Vec<Outcome>,
    /// Why the next step could not, if one is needed.
    pub obstacle: Option<Error>,
    pub record: PlanRecord,
}

impl<'a> Pipeline<'a> {
    /// Checks the experiment and its folders, and makes every decision that the runs there allow.
    pub fn open(
        game: &'a GameKind,
        experiment: &'a Experiment,
        out: &Path,
        device: Device,
        access: Access,
    ) -> Result<Self> {
        experiment.plan(game, out)?;
        let planner = Planner::new(game, experiment, out);
        let mut pipeline = Self {
            game,
            device,
            access,
            arrangement: Arrangement::default(),
            experiment,
            steps: experiment.steps(),
            record: PlanRecord::new(experiment, &planner.root, PlanRecord::read(&planner.root)?),
            planner,
            configurations: Vec::new(),
            runs: Vec::new(),
            earlier_runs: Vec::new(),
            tuning_metric: None,
            scores: Vec::new(),
            obstacle: None,
            news: Vec::new(),
            changes: Vec::new(),
        };
        pipeline.enter_step()?;
        pipeline.advance()?;
        let ends = pipeline.planner.earlier_ends.iter();
        pipeline.record.earlier_ends = ends
            .filter_map(|(parent, &games)| Some((parent.clone(), games?)))
            .collect();
        Ok(pipeline)
    }

    /// Trains every step that is needed, with `train` for each one's runs. `tell` is given each
    /// decision.
    pub fn train(
        mut self,
        train: impl Fn(&[PlannedRun]) -> Result<Vec<Outcome>>,
        tell: impl Fn(String),
    ) -> Result<Ending> {
        self.save()?;
        // These are done, but `[output]` may have changed. One that diverged would only do so
        // again.
        let earlier = self.earlier_runs.iter().map(Outcome::as_stored);
        let (mut outcomes, sound): (Vec<_>, Vec<_>) =
            earlier.partition(|outcome| outcome.status.state == State::Diverged);
        outcomes.extend(train(
            &one_for_each_folder(sound)
                .into_iter()
                .map(|outcome| outcome.run)
                .collect::<Vec<_>>(),
        )?);
        loop {
            for news in self.changes.drain(..).chain(self.news.drain(..)) {
                tell(news);
            }
            outcomes.extend(train(&self.runs)?);
            let step = self.record.decisions.step;
            if stop::is_requested() {
                break;
            }
            self.advance()?;
            self.save()?;
            if self.record.decisions.step == step {
                break;
            }
        }
        for news in self.changes.drain(..).chain(self.news.drain(..)) {
            tell(news);
        }
        // Steps whose runs were all there already have been passed without training.
        let known: HashSet<usize> = outcomes.iter().map(|outcome| outcome.run.index).collect();
        let passed = self
            .earlier_runs
            .iter()
            .filter(|run| !known.contains(&run.index))
            .map(Outcome::as_stored);
        outcomes.extend(passed.collect::<Vec<_>>());
        Ok(Ending {
            outcomes: one_for_each_folder(outcomes),
            obstacle: self.obstacle,
            record: self.record,
        })
    }

    /// For each step from the current one on, the numbers of the runs that may need work.
    pub fn remaining(&self) -> Result<Vec<Vec<usize>>> {
        let mut current = Vec::new();
        for (run, folder) in self
            .runs
            .iter()
            .zip(self.arrangement.present_folders(&self.runs))
        {
            let found = folder
                .map(|folder| {
                    inspect_unlocked(&PlannedRun {
                        folder,
                        ..run.clone()
                    })
                })
                .transpose()?;
            if !found.flatten().is_some_and(|found| found.is_up_to_date)
                || self.arrangement.is_to_be_measured_again(run)
            {
                current.push(run.index);
            }
        }
        let later = self
            .later_steps()
            .iter()
            .map(|step| step.indices.clone().collect());
        Ok([current].into_iter().chain(later).collect())
    }

    /// How far these runs have come, wherever they lie for now.
    pub fn outcomes(&self, runs: &[PlannedRun]) -> Vec<Outcome> {
        let outcome = |(run, folder): (&PlannedRun, _)| match folder {
            Some(folder) => Outcome {
                run: run.clone(),
                ..Outcome::as_stored(&PlannedRun {
                    folder,
                    ..run.clone()
                })
            },
            None => Outcome {
                run: run.clone(),
                status: Status::new(run.stage),
            },
        };
        runs.iter()
            .zip(self.arrangement.present_folders(runs))
            .map(outcome)
            .collect()
    }

    /// What has been done to the folder since this was last called, or would be done.
    pub fn take_changes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.changes)
    }

    /// What the report will say of this experiment's history, whatever its runs show.
    pub fn design_warnings(&self) -> Vec<String> {
        self.record.history_in_words()
    }

    /// Also gives the reason why the next step cannot start, if there is one.
    pub(super) fn into_record(self) -> (PlanRecord, Option<Error>) {
        (self.record, self.obstacle)
    }

    pub fn save(&self) -> Result<()> {
        let root = &self.planner.root;
        let _lock = lock::wait_for(root)?;
        remove_litter(&litter_in(root));
        if PlanRecord::read(root)?.as_ref() == Some(&self.record) {
            Ok(())
        } else {
            self.record.save(root)
        }
    }

    fn later_steps(&self) -> &[Step] {
        if self.record.decisions.is_settled {
            &[]
        } else {
            &self.steps[self.record.decisions.step + 1..]
        }
    }

    /// Plans the runs of the step that the decisions have reached.
    fn enter_step(&mut self) -> Result<()> {
        let number = self.record.decisions.step;
        let step = self.steps[number].clone();
        let is_later_round = number > 0 && self.steps[number - 1].stage == Stage::Final;
        if !is_later_round {
            let variations = self
                .experiment
                .variations_in(number, &self.record.decisions);
            self.configurations = self.planner.configurations(step.stage, &variations)?;
            self.scores = vec![Scores::default(); variations.len()];
            self.note_configurations(&step);
        }
        let mut runs = self.runs_of(&step)?;
        // The runs that pass a rung were all put in place before the first.
        if number == 0 || step.stage == Stage::Final {
            self.arrange(
                &runs,
                if is_later_round {
                    OtherSeeds::One
                } else {
                    OtherSeeds::All
                },
            )?;
        }
        if step.stage == Stage::Final && !is_later_round && self.arrangement.is_empty() {
            self.record
                .count_earlier_looks(&runs[..self.configurations.len()]);
        }
        for run in &mut runs {
            run.looks = self.record.looks_in(step.stage);
        }
        self.earlier_runs
            .extend(std::mem::replace(&mut self.runs, runs));
        if step.stage == Stage::Final {
            self.record.final_seeds.extend(&step.seeds);
        }
        self.note_later_work()
    }

    fn arrange(&mut self, runs: &[PlannedRun], others: OtherSeeds) -> Result<()> {
        let root = &self.planner.root;
        let finder = Finder {
            game: self.game,
            root,
            device: self.device,
        };
        // Only one process may decide what moves. A folder that does not exist yet has nothing to
        // move.
        let needs_lock = self.access == Access::Write && root.exists();
        let _lock = needs_lock.then(|| lock::wait_for(root)).transpose()?;
        let arrangement = finder.anywhere(runs, others)?;
        self.changes.extend(arrangement.news(root));
        for run in arrangement.runs_of_other_code() {
            self.record.supersede(run);
        }
        match self.access {
            Access::Read => self.arrangement = arrangement,
            Access::Write | Access::Locked => arrangement.carry_out(root)?,
        }
        Ok(())
    }

    fn runs_of(&mut self, step: &Step) -> Result<Vec<PlannedRun>> {
        let mut runs = Vec::new();
        for (first_index, &seed) in step.indices.clone().step_by(step.width()).zip(&step.seeds) {
            for (index, configuration) in (first_index..).zip(&self.configurations) {
                runs.push(self.planner.run(configuration, seed, index, step.rung)?);
            }
        }
        Ok(runs)
    }

    fn note_configurations(&mut self, step: &Step) {
        let entry = |configuration: &Configuration| Entry {
            label: configuration.label.clone(),
            stage: step.stage,
            folder: configuration.folder.clone(),
            games: step
                .rung
                .map_or(configuration.config.games, |rung| configuration.rungs[rung]),
            is_dropped: false,
            measures: Some(configuration.measures.clone()),
        };
        let entries = &mut self.record.configurations;
        if step.stage == Stage::Final || entries.is_empty() {
            return entries.extend(self.configurations.iter().map(entry));
        }
        for entry in entries.iter_mut() {
            entry.is_dropped = true;
        }
        for (&number, survivor) in self
            .record
            .decisions
            .survivors
            .last()
            .into_iter()
            .flatten()
            .zip(&self.configurations)
        {
            entries[number] = entry(survivor);
        }
    }

    /// An estimate: it takes every configuration to be as long as the first.
    fn note_later_work(&mut self) -> Result<()> {
        let (experiment, current) = (self.experiment, &self.configurations[0]);
        let final_games = match &experiment.confirm {
            Some(confirm) if current.stage == Stage::Tuning => {
                experiment
                    .config_in(
                        Stage::Final,
                        &confirm.possible_finalists(&experiment.variations)[0],
                    )?
                    .games
            }
            _ => current.config.games,
        };
        let goal = |step: &Step| {
            step.rung
                .map_or(current.config.games, |rung| current.rungs[rung])
        };
        let mut runs = 0;
        let mut games = 0;
        let mut played = goal(&self.steps[self.record.decisions.step]);
        for step in self.later_steps() {
            if step.stage == Stage::Final {
                runs += step.indices.len();
                games += step.indices.len() as u64 * final_games;
            } else {
                games += step.indices.len() as u64 * (goal(step) - played);
                played = goal(step);
            }
        }
        (self.record.later_runs, self.record.later_games) = (runs, games);
        Ok(())
    }

    /// Goes from step to step for as long as their runs are done.
    fn advance(&mut self) -> Result<()> {
        while self.arrangement.is_empty() {
            let found: Vec<Option<Inspected>> = self
                .runs
                .iter()
                .map(inspect_unlocked)
                .collect::<Result<_>>()?;
            (self.record.waiting_for, self.obstacle) = (None, None);
            if self.later_steps().is_empty() {
                return Ok(());
            }
            if let Some(place) = found
                .iter()
                .position(|found| !found.as_ref().is_some_and(Inspected::is_done))
            {
                self.record.waiting_for = Some(self.runs[place].index);
                self.obstacle = Some(unfinished(&self.runs[place]));
                return Ok(());
            }
            let found: Vec<Inspected> = found.into_iter().flatten().collect();
            let decided = match self.configurations[0].stage {
                Stage::Tuning => self.choose_survivors(&found),
                Stage::Final => self.look(&found),
            };
            if let Err(obstacle) = decided {
                self.record.dead_end = Some(obstacle.to_string());
                self.obstacle = Some(obstacle);
                return Ok(());
            }
            if self.record.decisions.is_settled {
                return self.note_later_work();
            }
            self.record.decisions.step += 1;
            self.enter_step()?;
        }
        Ok(())
    }

    /// For each configuration, its runs' scores at their goal. A run that diverged before then has
    /// none.
    fn scores_now(&self, found: &[Inspected], metric: &Column) -> Result<Vec<Vec<Option<f64>>>> {
        let mut scores = vec![Vec::new(); self.configurations.len()];
        for (place, (run, found)) in self.runs.iter().zip(found).enumerate() {
            let score = metric
                .score_at(&run.config, &found.stored.metrics, run.goal())
                .filter(|_| found.is_trained);
            if found.is_trained && score.is_none() {
                let (path, games) = (run.folder.path.display(), run.goal());
                return Err(Error::Failed(format!(
                    "{path} has no checkpoint after {games} games from which to measure {}",
                    metric.name
                )));
            }
            scores[place % self.configurations.len()].push(score);
        }
        Ok(scores)
    }

    /// The best mean scores carry on, and a setting with a diverged run is out.
    fn choose_survivors(&mut self, found: &[Inspected]) -> Result<()> {
        let (experiment, step) = (self.experiment, self.record.decisions.step);
        let confirm = experiment.confirm.as_ref().expect("only [confirm] tunes");
        let metric = self
            .tuning_metric
            .clone()
            .map_or_else(|| experiment.tuning_metric(&self.configurations), Ok)?;
        self.tuning_metric = Some(metric.clone());
        let entrants = self
            .record
            .decisions
            .survivors
            .last()
            .cloned()
            .unwrap_or_else(|| (0..self.configurations.len()).collect());
        let strength = |(number, scores): (usize, Vec<Option<f64>>)| {
            Some((
                number,
                metric.sign() * scores.into_iter().collect::<Option<Sample>>()?.mean(),
            ))
        };
        let strengths: HashMap<usize, f64> = entrants
            .iter()
            .copied()
            .zip(self.scores_now(found, &metric)?)
            .filter_map(strength)
            .collect();
        let label = |number: usize| &self.record.configurations[number].label;
        let choice = confirm
            .choose(step, &experiment.variations, &strengths)
            .map_err(|member| {
                Error::Failed(format!(
                    "no winner can be picked among {} and its rivals: all that were left diverged",
                    label(member)
                ))
            })?;
        for tie in &choice.ties {
            let score = format!(
                "{} {}",
                metric.name,
                metric.show(metric.sign() * strengths[&tie.members[0]])
            );
            let warning = confirm.tie_warning(step, &experiment.variations, tie, &score);
            self.news.push(warning.clone());
            self.record.tuning_warnings.push(warning);
        }

        let survivors = choice.survivors;
        if let Some(games) = confirm.rungs.get(step) {
            self.news.push(format!(
                "After {games} games, tuning keeps {} of {} settings.",
                survivors.len(),
                entrants.len()
            ));
        } else {
            for winner in &survivors {
                let score = metric.show(metric.sign() * strengths[winner]);
                self.news.push(format!(
                    "Tuning picked {} ({} {score}).",
                    label(*winner),
                    metric.name
                ));
            }
            self.record
                .tuning_warnings
                .extend(confirm.edge_warnings(&experiment.variations, &survivors));
        }
        self.record.decisions.survivors.push(survivors);
        Ok(())
    }

    /// Settles the experiment if the table of final scores leaves no pair open.
    fn look(&mut self, found: &[Inspected]) -> Result<()> {
        let metric = self.experiment.stopping_metric(&self.configurations)?;
        let round = self.scores_now(found, &metric)?;
        for (sample, scores) in self.scores.iter_mut().zip(round) {
            for score in scores {
                sample.add(score.map_or(RunScore::Diverged, RunScore::Measured));
            }
        }
        let rules = Rules {
            sign: metric.sign(),
            bounds: metric.bounds(&self.experiment.game),
            looks: self.record.all_looks(),
            margin: self.record.until().and_then(|until| until.margin),
            baseline: None,
        };
        let comparisons = Comparison::all(&self.scores, &rules);
        let open = comparisons
            .iter()
            .filter(|comparison| !comparison.is_settled())
            .count();
        let seeds = self.record.final_seeds.len();
        if open == 0 {
            self.record.decisions.is_settled = true;
            self.news.push(format!(
                "After {seeds} seeds every comparison is settled, so no more are needed."
            ));
        } else {
            self.news.push(format!(
                "After {seeds} seeds, comparisons still open: {open} of {}.",
                comparisons.len()
            ));
        }
        Ok(())
    }
}

pub(super) fn unfinished(run: &PlannedRun) -> Error {
    Error::Failed(format!(
        "the next step cannot be decided until run {} ({}) has finished",
        run.index,
        run.title()
    ))
}

/// A run that passes a rung is in several steps. It keeps its first number, and the outcome of its
/// last step.
fn one_for_each_folder(mut outcomes: Vec<Outcome>) -> Vec<Outcome> {
    outcomes.sort_by_key(|outcome| outcome.run.index);
    let (mut kept, mut places) = (Vec::<Outcome>::new(), HashMap::new());
    for mut outcome in outcomes {
        let place = *places
            .entry(outcome.run.folder.path.clone())
            .or_insert(kept.len());
        match kept.get_mut(place) {
            Some(earlier) => {
                outcome.run.index = earlier.run.index;
                *earlier = outcome;
            }
            None => kept.push(outcome),
        }
    }
    kept
}
