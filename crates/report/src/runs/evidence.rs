//! The runs that a report rests on, and which of their scores can be set side by side.

use std::collections::HashMap;

use tdlab_core::Result;
use tdlab_experiment::code::has_changed;
use tdlab_experiment::{Column, GameKind, PlanRecord, StoredRun};

use super::planning::Planning;
use crate::sorting::{grouped, unique};

#[derive(Default)]
pub struct Evidence {
    /// Never empty: while there is nothing else, these are the tuning runs.
    pub claims: Vec<StoredRun>,
    pub tuning: Vec<StoredRun>,
    /// The other runs in the experiments' folders.
    pub set_aside: Vec<StoredRun>,
    pub records: Vec<PlanRecord>,
    pub planning: Planning,
    pub unreadable: Vec<String>,
    pub warnings: Vec<String>,
    /// Completes "There is no verdict, since …", and withholds every verdict of the report.
    pub no_verdict: Option<String>,
    /// Whether more is to be trained, as the report is being written.
    pub is_under_way: bool,
    /// How many looks the verdicts are corrected for, if more than one.
    pub looks: usize,
    /// The opponents that `tdlab evaluate` has played again after `[until]` had decided by their
    /// first matches.
    pub scored_again: Vec<String>,
}

/// What the runs are judged by.
pub struct Criterion {
    pub metric: Column,
    /// A difference that is too small to matter.
    pub margin: Option<f64>,
}

impl Evidence {
    /// The metric that stopped the experiment, with its margin, unless another is asked for.
    pub fn criterion(&self, asked_for: Option<&str>) -> Result<Criterion> {
        let until = self.records.iter().find_map(PlanRecord::until);
        let strengths = Column::shared(&Vec::from_iter(&self.claims));
        let deciding = Column::choose(until.and_then(|until| until.metric.as_deref()), &strengths);
        let deciding = deciding.ok();
        let metric = match asked_for {
            Some(_) => Column::choose(asked_for, &strengths)?,
            None => (deciding.clone()).unwrap_or_else(|| Column::first_of(&strengths)),
        };
        let is_deciding = deciding.as_ref() == Some(&metric);
        let margin = until.and_then(|until| until.margin.filter(|_| is_deciding));
        Ok(Criterion { metric, margin })
    }

    /// The first reason is the one that is given.
    pub fn withhold(&mut self, reason: String) {
        self.no_verdict.get_or_insert(reason);
    }

    /// New scores of the same runs would be one more look, and no record counts it.
    pub fn check_scored_once(&mut self, metric: &Column) {
        if let Some(opponent) = metric.opponent()
            && self.scored_again.iter().any(|name| name == opponent)
        {
            self.withhold(format!(
                "`tdlab evaluate` has scored the runs against {opponent} again after [until] had \
                 looked at them; put that evaluation in the experiment file, and `tdlab run` \
                 counts it as another look"
            ));
        }
    }

    /// Takes out the values of `metric` that this program would not measure, so that their runs
    /// count as unscored.
    pub fn drop_outdated_scores(&mut self, metric: &Column) -> Result<()> {
        let game = GameKind::named(&self.claims[0].config.game)?;
        let is_outdated = |run: &&mut StoredRun| has_changed(&game, run, metric);
        let outdated: Vec<&mut StoredRun> = self.claims.iter_mut().filter(is_outdated).collect();
        if !outdated.is_empty() {
            let name = metric.opponent().unwrap_or(&metric.name);
            self.warnings.push(format!(
                "The code behind `{name}` has changed since {} of the runs were measured.",
                outdated.len()
            ));
        }
        for run in outdated {
            run.metrics.empty_unless(&metric.name, |_| false);
        }
        Ok(())
    }

    /// Makes the runs' settings say how many games `metric` was really measured with, which `tdlab
    /// evaluate` can change.
    pub fn state_games_of(&mut self, metric: &Column) {
        let Some(name) = metric.opponent() else {
            return;
        };
        for run in &mut self.claims {
            if let Some(opponent) = run.status.measures.against(name) {
                run.config.evaluation.games = opponent.games;
                run.config.evaluation.final_games = Some(opponent.final_games);
            }
        }
    }

    /// One file under two paths is one opponent.
    pub fn give_each_opponent_one_name(&mut self) {
        let mut names: HashMap<String, String> = HashMap::new();
        for run in &mut self.claims {
            for place in 0..run.status.measures.opponents.len() {
                let own = run.status.measures.opponents[place].clone();
                let Some(fingerprint) = own.fingerprint.clone() else {
                    continue;
                };
                let name = names.entry(fingerprint).or_insert_with(|| own.name.clone());
                if run.status.measures.against(name).is_none() {
                    run.rename_opponent(place, name.clone());
                }
            }
        }
    }

    /// Two files under one path are two opponents. The scores against the one that most runs met
    /// are kept.
    pub fn keep_to_one_opponent(&mut self, metric: &Column) {
        let mut met = Vec::new();
        for run in &self.claims {
            for opponent in &run.status.measures.opponents {
                met.push((opponent.name.clone(), opponent.fingerprint.clone()));
            }
        }
        for (name, fingerprints) in grouped(met) {
            let versions = unique(fingerprints.clone());
            let times = |version: &&Option<String>| {
                fingerprints.iter().filter(|own| own == version).count()
            };
            let commonest = versions.iter().max_by_key(times);
            let Some(commonest) = commonest.filter(|_| versions.len() > 1) else {
                continue;
            };
            let mut others = Vec::new();
            for run in &mut self.claims {
                if let Some(own) = run.status.measures.against(&name)
                    && own.fingerprint != *commonest
                {
                    for column in own.columns() {
                        run.metrics.empty_unless(&column, |_| false);
                    }
                    others.push(run.folder.path.display());
                }
            }
            if metric.opponent() == Some(&name) {
                self.warnings.push(format!(
                    "The opponent `{name}` was not the same file for all the runs, or some did not \
                     record which it was. The scores of {} of them are left out, such as {}; \
                     `tdlab evaluate` scores them all again.",
                    others.len(),
                    others[0]
                ));
            }
        }
    }
}
