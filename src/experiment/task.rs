//! Runs by their numbers, as a cluster's task asks for them.
//!
//! A task reads the experiment's record and its own folders. Only the first task to need a decision reads the other
//! runs, and it leaves the decision in the record for the rest.

use std::collections::BTreeSet;
use std::path::Path;

use super::inspection::{check_other_seeds, inspect_unlocked};
use super::pipeline::unfinished;
use super::plan::Planner;
use super::steps::Step;
use super::{Experiment, Pipeline, PlanRecord, PlannedRun, lock};
use crate::error::refuse;
use crate::game::Playable;
use crate::{Error, Result};

pub struct Task<'a, G> {
    game: &'a G,
    experiment: &'a Experiment,
    out: &'a Path,
    steps: Vec<Step>,
}

impl<'a, G: Playable> Task<'a, G> {
    /// The runs with these numbers, but for those that the decisions have left out.
    pub fn find(
        game: &'a G,
        experiment: &'a Experiment,
        out: &'a Path,
        indices: &BTreeSet<usize>,
    ) -> Result<Vec<PlannedRun>> {
        let task = Self { game, experiment, out, steps: experiment.steps() };
        let [first, last] = [indices.first(), indices.last()].map(|index| task.step_of(*index.unwrap_or(&0)));
        if first != last {
            refuse!(
                "--only names runs of several steps, which must wait for each other; --dry-run shows the steps"
            );
        }
        let record = task.record_that_reaches(first)?;
        let mut runs = Vec::new();
        for &index in indices {
            runs.extend(task.run_numbered(index, &record)?);
        }
        for run in &runs {
            inspect_unlocked(run)?;
        }
        check_other_seeds(&runs)?;
        Ok(runs)
    }

    fn step_of(&self, index: usize) -> usize {
        self.steps.partition_point(|step| step.indices.end <= index)
    }

    fn run_numbered(&self, index: usize, record: &PlanRecord) -> Result<Option<PlannedRun>> {
        let number = self.step_of(index);
        if number > record.decisions.step {
            return Ok(None);
        }
        let step = &self.steps[number];
        let place = index - step.indices.start;
        let variations = self.experiment.variations_in(number, &record.decisions);
        let Some(variation) = variations.get(place % step.width()) else { return Ok(None) };
        let mut planner = Planner::new(self.game, self.experiment, self.out);
        let configuration = planner.configuration(step.stage, variation)?;
        let run = planner.run(&configuration, step.seeds[place / step.width()], index, step.rung)?;
        Ok(Some(PlannedRun { looks: record.looks_in(step.stage), ..run }))
    }

    /// A record in which the step may start or is not needed.
    fn record_that_reaches(&self, step: usize) -> Result<PlanRecord> {
        let root = self.experiment.checkpoints_folder(self.out);
        let reaches = |record: &PlanRecord| step <= record.decisions.step || record.decisions.is_settled;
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
        let (record, obstacle) = Pipeline::open(self.game, self.experiment, self.out)?.into_record();
        record.save(&root)?;
        match obstacle {
            Some(obstacle) if !reaches(&record) => Err(obstacle),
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

    /// What stopped an earlier task of this step stops this one too, and that shows without reading every run.
    fn check_obstacle(&self, record: &PlanRecord) -> Result<()> {
        if let Some(reason) = &record.dead_end {
            return Err(Error::Failed(reason.clone()));
        }
        let awaited = record.waiting_for.map(|index| self.run_numbered(index, record)).transpose()?;
        match awaited.flatten() {
            Some(run) if !inspect_unlocked(&run)?.is_some_and(|found| found.is_done()) => {
                Err(unfinished(&run))
            }
            _ => Ok(()),
        }
    }
}
