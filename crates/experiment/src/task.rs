//! Runs by their numbers, as a cluster's task asks for them.
//!
//! A task reads the experiment's record and its own folders. Only the first task to need a decision
//! reads the other runs, and it leaves the decision in the record for the rest. So does the first
//! that finds other runs in its folders than the planned ones.

use std::collections::BTreeSet;
use std::path::Path;

use tdlab_core::error::refuse;
use tdlab_core::{Error, Result};
use tdlab_games::GameKind;
use tdlab_net::Device;

use super::arrangement::{Finder, OtherSeeds};
use super::inspection::inspect_unlocked;
use super::pipeline::unfinished;
use super::plan::Planner;
use super::steps::Step;
use super::{Access, Experiment, Pipeline, PlanRecord, PlannedRun, lock};

pub struct Task<'a> {
    game: &'a GameKind,
    experiment: &'a Experiment,
    out: &'a Path,
    device: Device,
    tell: &'a dyn Fn(String),
    steps: Vec<Step>,
}

impl<'a> Task<'a> {
    /// The runs with these numbers, but for those that the decisions have left out. `tell` is told
    /// of any that are moved.
    pub fn find(
        game: &'a GameKind,
        experiment: &'a Experiment,
        out: &'a Path,
        device: Device,
        indices: &BTreeSet<usize>,
        tell: &'a dyn Fn(String),
    ) -> Result<Vec<PlannedRun>> {
        let task = Self {
            game,
            experiment,
            out,
            device,
            tell,
            steps: experiment.steps(),
        };
        let [first, last] =
            [indices.first(), indices.last()].map(|index| task.step_of(*index.unwrap_or(&0)));
        if first != last {
            refuse!(
                "--only names runs of several steps, which must wait for each other; --dry-run shows the steps"
            );
        }
        let root = experiment.checkpoints_folder(out);
        let finder = Finder {
            game,
            root: &root,
            device,
        };
        let runs_in_place = |record: &PlanRecord| -> Result<_> {
            let runs = task.runs_numbered(indices, record)?;
            let is_in_place = finder.in_place(&runs, OtherSeeds::One)?.is_empty();
            Ok(is_in_place.then_some(runs))
        };
        let runs = match runs_in_place(&task.record_that_reaches(first)?)? {
            Some(runs) => runs,
            None => {
                let _lock = lock::wait_for(&root)?;
                // Another task may have seen to it meanwhile.
                let record = task
                    .read_record(&root)?
                    .filter(|record| record.decisions.reach(first));
                match record
                    .map(|record| runs_in_place(&record))
                    .transpose()?
                    .flatten()
                {
                    Some(runs) => runs,
                    None => task.runs_numbered(indices, &task.decide(first, &root)?)?,
                }
            }
        };
        for run in &runs {
            inspect_unlocked(run)?;
        }
        Ok(runs)
    }

    fn runs_numbered(
        &self,
        indices: &BTreeSet<usize>,
        record: &PlanRecord,
    ) -> Result<Vec<PlannedRun>> {
        let mut planner = Planner::new(self.game, self.experiment, self.out);
        indices
            .iter()
            .filter_map(|&index| self.run_numbered(&mut planner, index, record).transpose())
            .collect()
    }

    fn step_of(&self, index: usize) -> usize {
        self.steps.partition_point(|step| step.indices.end <= index)
    }

    fn run_numbered(
        &self,
        planner: &mut Planner,
        index: usize,
        record: &PlanRecord,
    ) -> Result<Option<PlannedRun>> {
        let number = self.step_of(index);
        if number > record.decisions.step {
            return Ok(None);
        }
        let step = &self.steps[number];
        let place = index - step.indices.start;
        let variations = self.experiment.variations_in(number, &record.decisions);
        let Some(variation) = variations.get(place % step.width()) else {
            return Ok(None);
        };
        let configuration = planner.configuration(step.stage, variation)?;
        let run = planner.run(
            &configuration,
            step.seeds[place / step.width()],
            index,
            step.rung,
        )?;
        Ok(Some(PlannedRun {
            looks: record.looks_in(step.stage),
            ..run
        }))
    }

    /// A record in which the step may start or is not needed.
    fn record_that_reaches(&self, step: usize) -> Result<PlanRecord> {
        let root = self.experiment.checkpoints_folder(self.out);
        let reaches = |record: &PlanRecord| record.decisions.reach(step);
        if let Some(record) = self.read_record(&root)?.filter(reaches) {
            return Ok(record);
        }
        // A faulty experiment is refused before its folder is made.
        if !root.exists() {
            self.experiment.plan(self.game, self.out)?;
        }
        let _lock = lock::wait_for(&root)?;
        match self.read_record(&root)? {
            Some(record) if reaches(&record) => return Ok(record),
            Some(record) => self.check_obstacle(&record)?,
            None => {}
        }
        self.decide(step, &root)
    }

    /// Reads every run, puts it in its place, and records what follows. The caller holds the
    /// experiment's lock.
    fn decide(&self, step: usize, root: &Path) -> Result<PlanRecord> {
        let mut pipeline = Pipeline::open(
            self.game,
            self.experiment,
            self.out,
            self.device,
            Access::Locked,
        )?;
        pipeline.take_changes().into_iter().for_each(self.tell);
        let (record, obstacle) = pipeline.into_record();
        record.save(root)?;
        match obstacle {
            Some(obstacle) if !record.decisions.reach(step) => Err(obstacle),
            _ => Ok(record),
        }
    }

    /// `None` unless the record is of this very experiment.
    fn read_record(&self, root: &Path) -> Result<Option<PlanRecord>> {
        let is_ours = |record: &PlanRecord| {
            record.fingerprint == self.experiment.fingerprint()
                && self.experiment.could_decide(&record.decisions)
        };
        Ok(PlanRecord::read(root)?.filter(is_ours))
    }

    /// What stopped an earlier task of this step stops this one too, and that shows without reading
    /// every run.
    fn check_obstacle(&self, record: &PlanRecord) -> Result<()> {
        if let Some(reason) = &record.dead_end {
            return Err(Error::Failed(reason.clone()));
        }
        match self
            .runs_numbered(&record.waiting_for.into_iter().collect(), record)?
            .pop()
        {
            Some(run) if !inspect_unlocked(&run)?.is_some_and(|found| found.is_done()) => {
                Err(unfinished(&run))
            }
            _ => Ok(()),
        }
    }
}
