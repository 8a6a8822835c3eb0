//! What a reader must know about the configurations before trusting a comparison of them.

use std::collections::{HashMap, HashSet};

use super::{Group, Report};
use crate::experiment::{Column, Quantity, Stage, State, StoredRun};

const MOST_OF_A_KIND: usize = 5;
/// A TD error of this many times the largest result cannot come from sensible values.
const RUNAWAY_FACTOR: f64 = 10.0;

/// The first few warnings of one kind, and then how many `more` there are.
pub(super) fn first_few(warnings: impl Iterator<Item = String>, more: &str) -> Vec<String> {
    let mut warnings: Vec<String> = warnings.collect();
    if warnings.len() > MOST_OF_A_KIND {
        let rest = warnings.drain(MOST_OF_A_KIND - 1..).count();
        warnings.push(format!("And {rest} more {more}."));
    }
    warnings
}

impl Report {
    pub(super) fn find_warnings(&self) -> Vec<String> {
        let copies = self.groups.iter().flat_map(|group| &group.copies).map(|(copy, seed)| {
            format!("{} repeats seed {seed} of its configuration, so it is counted once.", copy.display())
        });
        let mut warnings = first_few(copies, "folders repeat a seed");
        warnings.extend(self.failures());
        warnings.extend(self.runaway_values());
        warnings.extend(self.unfinished_runs());
        warnings.extend(self.no_common_opponent());
        warnings.extend(self.unscored_runs());
        warnings.extend(self.unequal_look_ahead());
        warnings.extend(self.unequal_checkpoints());
        warnings.extend(self.single_ancestors());
        warnings
    }

    fn failures(&self) -> Vec<String> {
        let warning = |group: &Group| {
            let (label, all) = (&group.label, group.runs.len());
            let diverged = group.count(State::Diverged);
            let failed = group.count(State::Failed);
            let what = match (diverged, failed) {
                (0, 0) => return None,
                (_, 0) => "diverged",
                (0, _) => "failed",
                _ => "diverged or failed",
            };
            if diverged + failed == all {
                return Some(format!("Every run of {label} {what}, so it has no score."));
            }
            Some(format!(
                "{} of the {all} runs of {label} {what}. Its mean leaves them out, which flatters it.",
                diverged + failed
            ))
        };
        first_few(self.groups.iter().filter_map(warning), "configurations have runs that diverged or failed")
    }

    fn unfinished_runs(&self) -> Option<String> {
        let unfinished = self.runs().filter(|run| run.status.state == State::Unfinished).count();
        let all = self.runs().count();
        (unfinished > 0).then(|| {
            format!("{unfinished} of the {all} runs are unfinished and left out, so the verdicts may change.")
        })
    }

    /// Whether the runs met opponents, but none that they all met.
    pub(super) fn has_no_common_opponent(&self) -> bool {
        let has_played =
            |run: &StoredRun| run.status.measures.opponents.iter().any(|opponent| opponent.final_games > 0);
        let shared = Column::shared(&self.runs().collect::<Vec<_>>());
        self.runs().any(has_played) && shared.iter().all(|metric| metric.opponent().is_none())
    }

    fn no_common_opponent(&self) -> Option<String> {
        let fallback = if self.has_scores() {
            format!(", so only their {} is compared", self.metric.name)
        } else {
            String::new()
        };
        self.has_no_common_opponent().then(|| {
            format!("These runs have no opponent in common{fallback}. `tdlab evaluate FOLDER --opponent PLAYER` gives them one.")
        })
    }

    pub(super) fn has_scores(&self) -> bool {
        self.groups.iter().any(|group| group.final_scores(&self.metric).count() > 0)
    }

    fn unscored_runs(&self) -> Option<String> {
        let finished = self.groups.iter().flat_map(Group::finished);
        let unscored: Vec<&StoredRun> = finished.filter(|run| self.metric.score(run).is_none()).collect();
        let is_expected = self.has_scores() || self.metric.opponent().is_some() || self.metric.is_mean();
        let example = unscored.first().filter(|_| is_expected)?;
        let advice = if self.metric.is_mean() {
            "It is a mean over all the checkpoints that `evaluation.every` calls for. `tdlab run` measures those that \
             are stored; if `output.keep_checkpoints` has deleted some, or `every` has changed, train the runs again."
        } else {
            "`tdlab run` or `tdlab evaluate` measures them."
        };
        Some(format!(
            "{} finished runs have no final {} and are left out, such as {}. {advice}",
            unscored.len(),
            self.metric.name,
            example.folder.path.display()
        ))
    }

    /// An unsquashed output can grow without bound and still be finite, so such a run does not count as diverged.
    fn runaway_values(&self) -> Vec<String> {
        let has_run_away = |run: &&StoredRun| {
            let most_points = Column::from(Quantity::Points).bounds(&run.config.game).most;
            run.metrics.last(Column::TD_ERROR).is_some_and(|error| error > RUNAWAY_FACTOR * most_points)
        };
        let warning = |group: &Group| {
            let count = group.finished().filter(has_run_away).count();
            (count > 0).then(|| {
                format!(
                    "In {count} of the {} runs of {}, the TD error is far larger than any result of the game. Their \
                     values have blown up; try a smaller `learner.alpha`.",
                    group.runs.len(),
                    group.label
                )
            })
        };
        first_few(self.groups.iter().filter_map(warning), "configurations have values that have blown up")
    }

    /// A sweep that tries every look-ahead with every training keeps their effects apart. Anything less does not.
    fn unequal_look_ahead(&self) -> Option<String> {
        let mut tried: HashMap<String, HashSet<u32>> = HashMap::new();
        for run in self.groups.iter().map(|group| &group.runs[0]) {
            tried.entry(run.identity().to_string()).or_default().insert(run.status.measures.look_ahead);
        }
        let depths: HashSet<&u32> = tried.values().flatten().collect();
        tried.values().any(|own| own.len() < depths.len()).then(|| {
            "The configurations were measured with different `evaluation.look_ahead`, which changes a score by itself. \
             Their differences cannot be put down to their training."
                .into()
        })
    }

    /// A mean over early checkpoints is lower than one that leaves them out.
    fn unequal_checkpoints(&self) -> Option<String> {
        let finished = self.groups.iter().flat_map(Group::finished).filter(|_| self.metric.is_mean());
        let timetable = |run: &StoredRun| {
            let games = run.config.games;
            run.config.regular_checkpoints().take_while(|&earlier| earlier < games).chain([games]).collect()
        };
        let timetables: HashSet<Vec<u64>> = finished.map(timetable).collect();
        (timetables.len() > 1).then(|| {
            format!(
                "A run's {} is its mean over its checkpoints, and these runs have theirs after different numbers of \
                 games. That changes a score by itself; give them the same `games` and `evaluation.every`.",
                self.metric.name
            )
        })
    }

    /// Seeds that continue one checkpoint share its luck, and their spread does not show it.
    fn single_ancestors(&self) -> Option<String> {
        let ancestor = |group: &Group| {
            let run = &group.runs[0];
            match &run.status.parent {
                Some(parent) => parent.common_ancestor.clone(),
                None => run.config.start_from.as_ref().map(|path| path.display().to_string()),
            }
        };
        let ancestors: HashSet<Option<String>> = self.groups.iter().map(ancestor).collect();
        (ancestors.len() > 1).then(|| {
            "All the seeds of a configuration continue one checkpoint (`start_from`), and not the same one in every \
             configuration. So this is one run against one run: the intervals leave out the luck of those parents. \
             Give `start_from` a configuration's folder, and each seed continues its own."
                .into()
        })
    }

    /// Whether the claims rest on tuning runs, for want of any others.
    pub(super) fn is_only_tuning(&self) -> bool {
        self.groups[0].runs[0].status.stage == Stage::Tuning
    }
}
