//! Tune, confirm and repeat: taking an experiment through its steps.
//!
//! Every decision is a function of the finished runs' stored scores. So it comes out the same after
//! any interruption, on any number of jobs, and in whichever of a cluster's tasks gets to make it.

use std::collections::{HashMap, HashSet};

use tdlab_core::stats::{Comparison, Rules, RunScore, Sample, Scores};
use tdlab_core::{Error, Result, stop};
use tdlab_net::Device;

use super::runner::Outcome;
use crate::config::experiment::Stage;
use crate::measure::column::Column;
use crate::plan::arrangement::Arrangement;
use crate::plan::finder::{Finder, OtherSeeds};
use crate::plan::inspection::{Inspected, inspect_unlocked, work_for};
use crate::plan::planned_run::{PlannedRun, Work};
use crate::plan::planner::{Configuration, Plan, Planner};
use crate::plan::record::{Entry, PlanRecord};
use crate::plan::steps::Step;
use crate::store::lock;
use crate::store::status::{State, Status};
use crate::store::thinning::{litter_in, remove_litter};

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
    device: Device,
    access: Access,
    /// Is told at once what moves or is measured again, and why.
    tell: &'a dyn Fn(String),
    /// What the current step's runs would need first. It is empty unless the pipeline may only
    /// read.
    arrangement: Arrangement,
    planner: Planner<'a>,
    steps: Vec<Step>,
    pub(crate) record: PlanRecord,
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
    pub(crate) obstacle: Option<Error>,
    /// The decisions that are yet to be told. Only a pipeline that trains tells them.
    news: Vec<String>,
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
    /// Checks the plan's folders, and makes every decision that the runs there allow.
    pub fn open(
        mut plan: Plan<'a>,
        device: Device,
        access: Access,
        tell: &'a dyn Fn(String),
    ) -> Result<Self> {
        let (experiment, root) = (plan.planner.experiment, &plan.planner.root);
        let history = PlanRecord::read(root)?.map(|earlier| earlier.looks_so_far(root));
        let mut pipeline = Self {
            device,
            access,
            tell,
            arrangement: Arrangement::default(),
            planner: plan.planner,
            steps: experiment.steps(),
            record: PlanRecord::new(experiment, history.unwrap_or_default()),
            configurations: plan.configurations,
            runs: Vec::new(),
            earlier_runs: Vec::new(),
            tuning_metric: None,
            scores: Vec::new(),
            obstacle: None,
            news: Vec::new(),
        };
        plan.runs.truncate(pipeline.step().indices.len());
        pipeline.enter_step(plan.runs)?;
        pipeline.advance()?;
        for (parent, games) in &pipeline.planner.earlier_ends {
            if let Some(games) = *games {
                pipeline.record.earlier_ends.insert(parent.clone(), games);
            }
        }
        Ok(pipeline)
    }

    /// Trains every step that is needed, with `train` for each one's runs.
    pub fn train(
        mut self,
        train: &mut dyn FnMut(&[PlannedRun]) -> Result<Vec<Outcome>>,
    ) -> Result<Ending> {
        self.save()?;
        // These are done, but `[output]` may have changed. One that diverged would only do so
        // again.
        let earlier = self.earlier_runs.iter().map(Outcome::as_stored);
        let (diverged, sound): (Vec<_>, Vec<_>) =
            earlier.partition(|outcome| outcome.status.state == State::Diverged);
        let mut outcomes = diverged;
        let sound = one_for_each_folder(sound).into_iter().map(|it| it.run);
        outcomes.extend(train(&sound.collect::<Vec<_>>())?);
        loop {
            self.news.drain(..).for_each(self.tell);
            outcomes.extend(train(&self.runs)?);
            let step = self.record.decisions.step;
            if stop::is_requested() {
                break;
            }
            if !self.later_steps().is_empty() {
                self.advance()?;
            }
            self.save()?;
            if self.record.decisions.step == step {
                break;
            }
        }
        self.news.drain(..).for_each(self.tell);
        // Steps whose runs were all there already have been passed without training.
        let known: HashSet<usize> = outcomes.iter().map(|outcome| outcome.run.index).collect();
        self.earlier_runs.retain(|run| !known.contains(&run.index));
        outcomes.extend(self.earlier_runs.iter().map(Outcome::as_stored));
        Ok(Ending {
            outcomes: one_for_each_folder(outcomes),
            obstacle: self.obstacle,
            record: self.record,
        })
    }

    /// For each step from the current one on, the numbers of the runs that may need work.
    pub fn remaining(&self) -> Result<Vec<Vec<usize>>> {
        let mut current = Vec::new();
        let folders = self.arrangement.present_folders(&self.runs);
        for (run, folder) in self.runs.iter().zip(folders) {
            let work = match (run.work, folder) {
                (Some(work), _) => work,
                (None, Some(it)) => work_for(run, inspect_unlocked(&run.in_folder(it))?.as_ref()),
                (None, None) => Work::Training,
            };
            if work == Work::Training || self.arrangement.outdated.contains_key(&run.folder.path) {
                current.push(run.index);
            }
        }
        let mut steps = vec![current];
        for step in self.later_steps() {
            steps.push(step.indices.clone().collect());
        }
        Ok(steps)
    }

    /// How far these runs have come, wherever they lie for now.
    pub fn outcomes(&self, runs: &[PlannedRun]) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        for (run, folder) in runs.iter().zip(self.arrangement.present_folders(runs)) {
            let status = folder.map(|folder| Outcome::as_stored(&run.in_folder(folder)).status);
            outcomes.push(Outcome::new(run, status.unwrap_or(Status::new(run.stage))));
        }
        outcomes
    }

    /// What the report will say of this experiment's history, whatever its runs show.
    pub fn design_warnings(&self) -> Vec<String> {
        self.record.history_in_words()
    }

    pub fn save(&self) -> Result<()> {
        let root = &self.planner.root;
        let _lock = lock::wait_for(root)?;
        remove_litter(&litter_in(root));
        if PlanRecord::read(root)?.as_ref() != Some(&self.record) {
            self.record.save(root)?;
        }
        Ok(())
    }

    fn step(&self) -> &Step {
        &self.steps[self.record.decisions.step]
    }

    fn later_steps(&self) -> &[Step] {
        if self.record.decisions.is_settled {
            return &[];
        }
        &self.steps[self.record.decisions.step + 1..]
    }

    /// Whether the current step only adds seeds to the one before.
    fn is_later_round(&self) -> bool {
        let number = self.record.decisions.step;
        number > 0 && self.steps[number - 1].stage == Stage::Final
    }

    /// Goes from step to step for as long as their runs are done.
    fn advance(&mut self) -> Result<()> {
        while self.arrangement.is_empty() {
            let (mut done, mut awaited) = (Vec::new(), None);
            for (place, run) in self.runs.iter_mut().enumerate() {
                let found = inspect_unlocked(run)?;
                run.work = Some(work_for(run, found.as_ref()));
                match found.filter(Inspected::is_done) {
                    Some(found) => done.push(found),
                    None => awaited = awaited.or(Some(place)),
                }
            }
            self.record.waiting_for = None;
            self.obstacle = None;
            if self.later_steps().is_empty() {
                return Ok(());
            }
            if let Some(place) = awaited {
                self.record.waiting_for = Some(self.runs[place].index);
                self.obstacle = Some(unfinished(&self.runs[place]));
                return Ok(());
            }
            let decided = match self.step().stage {
                Stage::Tuning => self.choose_survivors(&done),
                Stage::Final => self.look(&done),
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
            let runs = self.plan_step()?;
            self.enter_step(runs)?;
        }
        Ok(())
    }

    /// The runs of the step that the decisions have reached.
    fn plan_step(&mut self) -> Result<Vec<PlannedRun>> {
        let (experiment, decisions) = (self.planner.experiment, &self.record.decisions);
        let step = &self.steps[decisions.step];
        if !self.is_later_round() {
            let variations = experiment.variations_in(decisions.step, decisions);
            self.configurations = self.planner.configurations(step.stage, &variations)?;
        }
        self.planner.runs(step, &self.configurations)
    }

    /// Puts the current step's runs in their places, and on record.
    fn enter_step(&mut self, mut runs: Vec<PlannedRun>) -> Result<()> {
        let (step, width) = (self.step().clone(), self.configurations.len());
        if self.is_later_round() {
            self.arrange(&runs, OtherSeeds::One)?;
        } else {
            self.scores = vec![Scores::default(); width];
            self.note_configurations(&step);
            // The runs that pass a rung were all put in place before the first.
            if self.record.decisions.step == 0 || step.stage == Stage::Final {
                self.arrange(&runs, OtherSeeds::All)?;
            }
            if step.stage == Stage::Final && self.arrangement.is_empty() {
                self.record.count_earlier_looks(&runs[..width]);
            }
        }
        for run in &mut runs {
            run.looks = self.record.looks_in(step.stage);
        }
        self.earlier_runs.append(&mut self.runs);
        self.runs = runs;
        if step.stage == Stage::Final {
            self.record.final_seeds.extend(&step.seeds);
        }
        self.note_later_work()
    }

    fn arrange(&mut self, runs: &[PlannedRun], others: OtherSeeds) -> Result<()> {
        let root = &self.planner.root;
        // Only one process may decide what moves. A folder that does not exist yet has nothing to
        // move.
        let needs_lock = self.access == Access::Write && root.exists();
        let _lock = needs_lock.then(|| lock::wait_for(root)).transpose()?;
        let mut finder = Finder::new(self.planner.game, self.device, runs, others)?;
        finder.fetch_from(root)?;
        let arrangement = finder.arrangement;
        arrangement.check_spares_what_is_named(runs)?;
        arrangement.check_replacements_can_begin(runs)?;
        let news = arrangement.news(root);
        for displaced in arrangement.displaced.iter().filter(|it| it.has_other_code) {
            self.record.supersede(&displaced.run);
        }
        match self.access {
            Access::Read => self.arrangement = arrangement,
            Access::Write | Access::Locked => arrangement.carry_out(root)?,
        }
        news.into_iter().for_each(self.tell);
        Ok(())
    }

    fn note_configurations(&mut self, step: &Step) {
        let varied = self.planner.experiment.varied_keys();
        let is_varied = |(key, _): &(String, _)| varied.contains(key);
        let current = self.configurations.iter().map(|configuration| Entry {
            label: configuration.label.clone(),
            has_own_label: configuration.has_own_label,
            settings: configuration
                .config
                .stated()
                .into_iter()
                .filter(is_varied)
                .collect(),
            stage: step.stage,
            folder: configuration.folder.clone(),
            games: configuration.goal(step),
            is_dropped: false,
            measures: Some(configuration.measures.clone()),
        });
        let entries = &mut self.record.configurations;
        match self.record.decisions.survivors.last() {
            Some(survivors) if step.stage == Stage::Tuning => {
                for entry in entries.iter_mut() {
                    entry.is_dropped = true;
                }
                for (&number, survivor) in survivors.iter().zip(current) {
                    entries[number] = survivor;
                }
            }
            _ => entries.extend(current),
        }
    }

    /// An estimate: it takes every configuration to be as long as the first.
    fn note_later_work(&mut self) -> Result<()> {
        let (experiment, first) = (self.planner.experiment, &self.configurations[0]);
        let final_games = match &experiment.confirm {
            Some(confirm) if first.stage == Stage::Tuning => {
                let finalists = confirm.possible_finalists(&experiment.variations);
                experiment.config(Stage::Final, &finalists[0])?.games
            }
            _ => first.config.games,
        };
        let (mut runs, mut games) = (0, 0);
        let mut played = first.goal(self.step());
        for step in self.later_steps() {
            if step.stage == Stage::Final {
                runs += step.indices.len();
                games += step.indices.len() as u64 * final_games;
            } else {
                games += step.indices.len() as u64 * (first.goal(step) - played);
                played = first.goal(step);
            }
        }
        self.record.later_runs = runs;
        self.record.later_games = games;
        Ok(())
    }

    /// For each configuration, its runs' scores at their goal. A run that diverged before then has
    /// none.
    fn scores_now(&self, found: &[Inspected], metric: &Column) -> Result<Vec<Vec<Option<f64>>>> {
        let mut scores = vec![Vec::new(); self.configurations.len()];
        for (place, (run, found)) in self.runs.iter().zip(found).enumerate() {
            let (path, games, name) = (run.folder.path.display(), run.goal(), &metric.name);
            let score = metric.score_at(&run.config, &found.stored.metrics, games);
            if found.is_trained && score.is_none() {
                return Err(Error::Failed(format!(
                    "{path} has no checkpoint after {games} games from which to measure {name}"
                )));
            }
            scores[place % self.configurations.len()].push(score.filter(|_| found.is_trained));
        }
        Ok(scores)
    }

    /// The best mean scores carry on, and a setting with a diverged run is out.
    fn choose_survivors(&mut self, found: &[Inspected]) -> Result<()> {
        let (experiment, step) = (self.planner.experiment, self.record.decisions.step);
        let confirm = experiment.confirm.as_ref().expect("only [confirm] tunes");
        let variations = &experiment.variations;
        if self.tuning_metric.is_none() {
            let metric = experiment.deciding_metric(Stage::Tuning, &self.configurations)?;
            self.tuning_metric = Some(metric);
        }
        let metric = self.tuning_metric.as_ref().expect("it has been set");
        let entrants = self.record.decisions.survivors.last().cloned();
        let entrants = entrants.unwrap_or_else(|| (0..variations.len()).collect());
        let mut strengths = HashMap::new();
        for (&number, scores) in entrants.iter().zip(self.scores_now(found, metric)?) {
            if let Some(sample) = scores.into_iter().collect::<Option<Sample>>() {
                strengths.insert(number, metric.sign() * sample.mean());
            }
        }
        let labels = Vec::from_iter(self.record.configurations.iter().map(|it| &*it.label));
        let score = |number: usize| {
            let shown = metric.show(metric.sign() * strengths[&number]);
            format!("{} {shown}", metric.name)
        };
        let no_winner = |member: usize| {
            Error::Failed(format!(
                "no winner can be picked among {} and its rivals: all that were left diverged",
                labels[member]
            ))
        };
        let choice = confirm.choose(step, variations, &strengths);
        let choice = choice.map_err(no_winner)?;
        for tie in &choice.ties {
            let warning = confirm.tie_warning(step, &labels, tie, &score(tie.members[0]));
            self.news.push(warning.clone());
            self.record.tuning_warnings.push(warning);
        }

        if let Some(games) = confirm.rungs.get(step) {
            let (kept, all) = (choice.survivors.len(), entrants.len());
            let news = format!("After {games} games, tuning keeps {kept} of {all} settings.");
            self.news.push(news);
        } else {
            for &winner in &choice.survivors {
                let news = format!("Tuning picked {} ({}).", labels[winner], score(winner));
                self.news.push(news);
            }
            let warnings = confirm.edge_warnings(variations, &labels, &choice.survivors);
            self.record.tuning_warnings.extend(warnings);
        }
        self.record.decisions.survivors.push(choice.survivors);
        Ok(())
    }

    /// Settles the experiment if the table of final scores leaves no pair open.
    fn look(&mut self, found: &[Inspected]) -> Result<()> {
        let experiment = self.planner.experiment;
        let metric = experiment.deciding_metric(Stage::Final, &self.configurations)?;
        let round = self.scores_now(found, &metric)?;
        for (sample, scores) in self.scores.iter_mut().zip(round) {
            for score in scores {
                sample.add(score.map_or(RunScore::Diverged, RunScore::Measured));
            }
        }
        let rules = Rules {
            sign: metric.sign(),
            bounds: metric.bounds(&experiment.game),
            looks: self.record.all_looks(),
            margin: self.record.until().and_then(|until| until.margin),
            baseline: None,
        };
        let comparisons = Comparison::all(&self.scores, &rules);
        let open = comparisons.iter().filter(|it| !it.is_settled()).count();
        let (seeds, all) = (self.record.final_seeds.len(), comparisons.len());
        self.record.decisions.is_settled = open == 0;
        self.news.push(match open {
            0 => format!("After {seeds} seeds every comparison is settled, so no more are needed."),
            _ => format!("After {seeds} seeds, comparisons still open: {open} of {all}."),
        });
        Ok(())
    }
}

pub fn unfinished(run: &PlannedRun) -> Error {
    let (index, title) = (run.index, run.title());
    Error::Failed(format!(
        "the next step cannot be decided until run {index} ({title}) has finished"
    ))
}

/// A run that passes a rung is in several steps. It keeps its first number, and the outcome of its
/// last step.
fn one_for_each_folder(mut outcomes: Vec<Outcome>) -> Vec<Outcome> {
    outcomes.sort_by_key(|outcome| outcome.run.index);
    let (mut kept, mut places) = (Vec::<Outcome>::new(), HashMap::new());
    for mut outcome in outcomes {
        let path = outcome.run.folder.path.clone();
        let place = *places.entry(path).or_insert(kept.len());
        if let Some(earlier) = kept.get_mut(place) {
            outcome.run.index = earlier.run.index;
            *earlier = outcome;
        } else {
            kept.push(outcome);
        }
    }
    kept
}
