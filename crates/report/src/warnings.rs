//! The runs that a report has left out, and what to do about them.

use tdlab_experiment::{Column, Stage, StoredRun};

use super::obstacles::{failed_runs, unfinished_runs};
use super::{Group, Report};

const MOST_OF_A_KIND: usize = 5;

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
        let copies = self
            .groups
            .iter()
            .flat_map(|group| &group.copies)
            .map(|(copy, seed)| {
                format!(
                    "{} repeats seed {seed} of its configuration, so it is counted once.",
                    copy.display()
                )
            });
        let mut warnings = first_few(copies, "folders repeat a seed");
        let failed = failed_runs(&self.groups);
        warnings.extend(
            failed.map(|runs| format!("{runs}. Once the cause is mended, `tdlab run` carries on.")),
        );
        warnings.extend(
            unfinished_runs(&self.groups).map(|runs| format!("{runs}. `tdlab run` carries on.")),
        );
        warnings.extend(self.no_common_opponent());
        warnings.extend(self.unscored_runs());
        warnings
    }

    /// Whether the runs met opponents, but none that they all met.
    pub(super) fn has_no_common_opponent(&self) -> bool {
        let has_played = |run: &StoredRun| {
            run.status
                .measures
                .opponents
                .iter()
                .any(|opponent| opponent.final_games > 0)
        };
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
        self.groups
            .iter()
            .any(|group| group.final_scores(&self.metric).count() > 0)
    }

    fn unscored_runs(&self) -> Option<String> {
        let finished = self.groups.iter().flat_map(Group::finished);
        let unscored: Vec<&StoredRun> = finished
            .filter(|run| self.metric.score(run).is_none())
            .collect();
        let is_expected =
            self.has_scores() || self.metric.opponent().is_some() || self.metric.is_mean();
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

    /// Whether the claims rest on tuning runs, for want of any others.
    pub(super) fn is_only_tuning(&self) -> bool {
        self.groups[0].runs[0].status.stage == Stage::Tuning
    }
}
