//! Runs by their numbers, as a cluster's task asks for them.
//!
//! A task reads the experiment's record and its own folders. Only the first task to need a decision
//! reads the other runs, and it leaves the decision in the record for the rest. So does the first
//! that finds other runs in its folders than the planned ones.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tdlab_core::error::refuse;
use tdlab_core::{Error, Result};
use tdlab_games::GameKind;
use tdlab_net::Device;

use crate::config::experiment::Experiment;
use crate::plan::finder::{Finder, OtherSeeds};
use crate::plan::inspection::{inspect_unlocked, work_for};
use crate::plan::planned_run::PlannedRun;
use crate::plan::planner::{Plan, Planner};
use crate::plan::record::PlanRecord;
use crate::run::pipeline::{Access, Pipeline, unfinished};
use crate::store::lock;

pub struct ClusterTask<'a> {
    pub game: &'a GameKind,
    pub experiment: &'a Experiment,
    pub out: &'a Path,
    pub device: Device,
    /// Is told of any runs that are moved.
    pub tell: &'a dyn Fn(String),
}

impl ClusterTask<'_> {
    /// The runs with these numbers, which rise, but for those that the decisions have left out.
    pub fn find(&self, indices: &[usize]) -> Result<Vec<PlannedRun>> {
        let step = self.step_of(indices[0]);
        if step != self.step_of(indices[indices.len() - 1]) {
            refuse!(
                "--only names runs of several steps, which must wait for each other; --dry-run \
                 shows the steps"
            );
        }
        let record = self.record_that_reaches(step)?;
        let mut runs = match self.runs_if_in_place(indices, &record)? {
            Some(runs) => runs,
            None => self.put_in_place(indices, step)?,
        };
        for run in &mut runs {
            run.work = Some(work_for(run, inspect_unlocked(run)?.as_ref()));
        }
        Ok(runs)
    }

    fn root(&self) -> PathBuf {
        self.experiment.checkpoints_folder(self.out)
    }

    fn step_of(&self, index: usize) -> usize {
        let steps = self.experiment.steps();
        steps.partition_point(|step| step.indices.end <= index)
    }

    fn runs_if_in_place(
        &self,
        indices: &[usize],
        record: &PlanRecord,
    ) -> Result<Option<Vec<PlannedRun>>> {
        let runs = self.runs_numbered(indices, record)?;
        let finder = Finder::new(self.game, self.device, &runs, OtherSeeds::One)?;
        Ok(finder.arrangement.is_empty().then_some(runs))
    }

    fn put_in_place(&self, indices: &[usize], step: usize) -> Result<Vec<PlannedRun>> {
        let _lock = lock::wait_for(&self.root())?;
        // Another task may have seen to it meanwhile.
        if let Some(record) = self.read_record()?.filter(|it| it.decisions.reach(step))
            && let Some(runs) = self.runs_if_in_place(indices, &record)?
        {
            return Ok(runs);
        }
        self.runs_numbered(indices, &self.decide(self.plan()?, step)?)
    }

    /// The numbers are all of one step.
    fn runs_numbered(&self, indices: &[usize], record: &PlanRecord) -> Result<Vec<PlannedRun>> {
        let (number, mut runs) = (self.step_of(indices[0]), Vec::new());
        if number > record.decisions.step {
            return Ok(runs);
        }
        let step = &self.experiment.steps()[number];
        let variations = self.experiment.variations_in(number, &record.decisions);
        let mut planner = Planner::new(self.game, self.experiment, self.out);
        for &index in indices {
            if let Some(variation) = variations.get((index - step.indices.start) % step.width()) {
                let configuration = planner.configuration(step.stage, variation)?;
                let mut run = planner.run(step, &configuration, index)?;
                run.looks = record.looks_in(step.stage);
                runs.push(run);
            }
        }
        Ok(runs)
    }

    fn plan(&self) -> Result<Plan<'_>> {
        Plan::new(self.game, self.experiment, self.out)
    }

    /// A record in which the step may start or is not needed.
    fn record_that_reaches(&self, step: usize) -> Result<PlanRecord> {
        if let Some(record) = self.read_record()?.filter(|it| it.decisions.reach(step)) {
            return Ok(record);
        }
        // A faulty experiment is refused before its folder is made.
        let mut plan = None;
        if !self.root().exists() {
            plan = Some(self.plan()?);
        }
        let _lock = lock::wait_for(&self.root())?;
        match self.read_record()? {
            Some(record) if record.decisions.reach(step) => return Ok(record),
            Some(record) => self.check_obstacle(&record)?,
            None => {}
        }
        self.decide(plan.map_or_else(|| self.plan(), Ok)?, step)
    }

    /// Reads every run, puts it in its place, and records what follows. The caller holds the
    /// experiment's lock.
    fn decide(&self, plan: Plan, step: usize) -> Result<PlanRecord> {
        let pipeline = Pipeline::open(plan, self.device, Access::Locked, self.tell)?;
        pipeline.record.save(&self.root())?;
        match pipeline.obstacle {
            Some(obstacle) if !pipeline.record.decisions.reach(step) => Err(obstacle),
            _ => Ok(pipeline.record),
        }
    }

    /// `None` unless the record is of this very experiment.
    fn read_record(&self) -> Result<Option<PlanRecord>> {
        let is_ours = |record: &PlanRecord| {
            record.fingerprint == self.experiment.fingerprint()
                && self.experiment.could_decide(&record.decisions)
                && self.has_the_opponents_of(record)
        };
        Ok(PlanRecord::read(&self.root())?.filter(is_ours))
    }

    /// The record's decisions rest on scores against them.
    fn has_the_opponents_of(&self, record: &PlanRecord) -> bool {
        let measures = record.configurations.iter().flat_map(|it| &it.measures);
        let opponents = measures.flat_map(|it| &it.opponents);
        let met: HashSet<_> = opponents.map(|it| (&it.name, &it.fingerprint)).collect();
        met.into_iter()
            .all(|(name, then)| (self.game.player_fingerprint(name)).is_ok_and(|now| now == *then))
    }

    /// What stopped an earlier task of this step stops this one too, and that shows without reading
    /// every run.
    fn check_obstacle(&self, record: &PlanRecord) -> Result<()> {
        if let Some(reason) = &record.dead_end {
            return Err(Error::Failed(reason.clone()));
        }
        if let Some(index) = record.waiting_for
            && let Some(run) = self.runs_numbered(&[index], record)?.pop()
            && !inspect_unlocked(&run)?.is_some_and(|found| found.is_done())
        {
            return Err(unfinished(&run));
        }
        Ok(())
    }
}
