//! An experiment as steps, each of which waits for the one before: the rungs of the tuning, its
//! end, and the rounds of seeds.
//!
//! Which configurations take part in a step is decided on the way, but how many is known from the
//! start. So every run of every step has its number for `--only` at once, and a whole experiment
//! can be put in a cluster's queue.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::config::experiment::{Experiment, Stage};
use crate::config::settings::Settings;

#[derive(Clone, Debug)]
pub struct Step {
    pub stage: Stage,
    /// Its runs' numbers. Seeds come first in their order, so that an unfinished step already
    /// compares all its configurations, and added seeds leave the earlier numbers as they were.
    pub indices: Range<usize>,
    pub seeds: Vec<u64>,
    /// The number of the rung that its runs train to, unless they train to their end.
    pub rung: Option<usize>,
}

impl Step {
    /// The most configurations that take part.
    pub(crate) fn width(&self) -> usize {
        self.indices.len() / self.seeds.len()
    }
}

/// What the finished steps have decided.
#[derive(Clone, PartialEq, Debug, Default, Serialize, Deserialize)]
pub struct Decisions {
    /// The number of the latest step that may start.
    pub step: usize,
    /// After each step of the tuning, the numbers of the sweep's configurations that carry on. The
    /// last are the winners.
    pub survivors: Vec<Vec<usize>>,
    /// Whether `[until]` has found that the later rounds are not needed.
    pub is_settled: bool,
}

impl Decisions {
    /// Whether a step may start, or is not needed.
    pub(crate) fn reach(&self, step: usize) -> bool {
        step <= self.step || self.is_settled
    }
}

impl Experiment {
    pub fn steps(&self) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        let mut add = |stage, width: usize, seeds: &[u64], rung| {
            let first = steps.last().map_or(0, |step| step.indices.end);
            steps.push(Step {
                stage,
                indices: first..first + width * seeds.len(),
                seeds: seeds.into(),
                rung,
            });
        };
        let mut width = self.variations.len();
        if let Some(confirm) = &self.confirm {
            for step in 0..=confirm.rungs.len() {
                let rung = (step < confirm.rungs.len()).then_some(step);
                add(Stage::Tuning, width, &self.seeds, rung);
                let places = |members: &Vec<usize>| confirm.places(members.len(), step);
                width = confirm.contests.iter().map(places).sum();
            }
            width *= confirm.variations.len();
        }
        let (seeds, mut used) = (self.final_seeds(), 0);
        let looks = self.until.as_ref().map(|until| until.looks(seeds.len()));
        for look in looks.unwrap_or(vec![seeds.len()]) {
            add(Stage::Final, width, &seeds[used..look], None);
            used = look;
        }
        steps
    }

    /// Whether decisions that were read from a file fit this experiment.
    pub(crate) fn could_decide(&self, decisions: &Decisions) -> bool {
        let tuning_steps = self.confirm.as_ref().map_or(0, |it| it.rungs.len() + 1);
        let mut survivors = decisions.survivors.iter().flatten();
        decisions.step < self.steps().len()
            && decisions.survivors.len() == decisions.step.min(tuning_steps)
            && survivors.all(|&number| number < self.variations.len())
    }

    /// The settings of the configurations in a step that may start.
    pub(crate) fn variations_in(&self, step: usize, decisions: &Decisions) -> Vec<Settings> {
        let Some(confirm) = self.confirm.as_ref().filter(|_| step > 0) else {
            return self.variations.clone();
        };
        let last_of_tuning = confirm.rungs.len();
        let numbers = &decisions.survivors[(step - 1).min(last_of_tuning)];
        let survivors = numbers.iter().map(|&number| &self.variations[number]);
        if step <= last_of_tuning {
            survivors.cloned().collect()
        } else {
            survivors.flat_map(|it| confirm.reruns(it)).collect()
        }
    }
}
