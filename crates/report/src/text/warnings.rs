//! The runs that a report has left out, and what to do about them.

use tdlab_experiment::{State, StoredRun};

use crate::figures::choice::OTHER_VALUES;
use crate::report::Report;
use crate::runs::group::Group;
use crate::verdicts::obstacles::runs_not_ended;
use crate::wording::{first_few, only_if};

impl Report {
    pub(crate) fn find_warnings(&self) -> Vec<String> {
        let mut copies = Vec::new();
        for (copy, seed) in self.groups.iter().flat_map(|group| &group.copies) {
            let copy = copy.display();
            copies.push(format!(
                "{copy} repeats seed {seed} of its configuration, so it is counted once."
            ));
        }
        let mut warnings = first_few(copies, "folders repeat a seed");
        if let Some(runs) = runs_not_ended(&self.groups, State::Failed) {
            warnings.push(format!(
                "{runs}. Once the cause is mended, `tdlab run` carries on."
            ));
        }
        if let Some(runs) = runs_not_ended(&self.groups, State::Unfinished)
            && !self.is_under_way
        {
            warnings.push(format!("{runs}. `tdlab run` carries on."));
        }
        if self.has_no_common_opponent() {
            let fallback = format!(", so only their {} is compared", self.metric.name);
            warnings.push(format!(
                "These runs have no opponent in common{}. `tdlab evaluate FOLDER --opponent \
                 PLAYER` gives them one.",
                only_if(self.has_scores(), &fallback)
            ));
        }
        if self.has_unequal_parents() {
            warnings.push(
                "The configurations differ in `start_from`. Their games and CPU times leave out \
                 what went into that, so no curve is drawn against time."
                    .into(),
            );
        }
        if self.metric.name == "value_error" && self.has_training_opponents() {
            warnings.push(OTHER_VALUES.into());
        }
        warnings.extend(self.unscored_runs());
        if let Some(matches) = &self.head_to_head
            && let Some(problem) = matches.problems.first()
        {
            let count = matches.problems.len();
            warnings.push(format!(
                "{count} of the head-to-head matches could not be played: {problem}"
            ));
        }
        warnings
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
            "It is a mean over all the checkpoints that `evaluation.every` calls for. `tdlab run` \
             measures those that are stored; if `output.keep_checkpoints` has deleted some, or \
             `every` has changed, train the runs again."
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
}
