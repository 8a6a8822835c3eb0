//! What a report holds, and the questions that all its forms ask of it.

use tdlab_core::stats::{Comparison, Rules};
use tdlab_experiment::{Column, PlanRecord, Settings, StoredRun};
use tdlab_learn::Opponent;

use crate::runs::group::{Group, runs_of, varied_keys};
use crate::sorting::{grouped, unique};
use crate::verdicts::by_setting::BySetting;
use crate::verdicts::equal_time::EqualTime;
use crate::verdicts::head_to_head::HeadToHead;

pub struct Report {
    pub title: String,
    pub metric: Column,
    pub(crate) is_for_a_paper: bool,
    pub(crate) target: Option<f64>,
    /// The configurations that claims are made about, in the order of their settings.
    pub(crate) groups: Vec<Group>,
    /// The settings of those that the plan has besides, but that have yet to begin.
    pub(crate) awaited: Vec<Settings>,
    pub(crate) is_under_way: bool,
    /// The groups' numbers, strongest first.
    pub(crate) ranking: Vec<usize>,
    /// Those that only picked the settings of `groups`.
    pub(crate) tuning: Vec<Group>,
    /// Those whose seeds were not fresh, or that tuning no longer picks.
    pub(crate) set_aside: Vec<Group>,
    /// Of the experiments that the runs belong to.
    pub(crate) records: Vec<PlanRecord>,
    pub(crate) rules: Rules,
    /// Why no pair has a verdict, if one reason holds for them all.
    pub(crate) no_verdict: Option<String>,
    pub(crate) comparisons: Vec<Comparison>,
    pub(crate) equal_time: EqualTime,
    pub(crate) head_to_head: Option<HeadToHead>,
    pub(crate) by_setting: Option<BySetting>,
    /// Folders that could not be read.
    pub(crate) unreadable: Vec<String>,
    /// What was left out or is amiss, and what to do about it.
    pub(crate) warnings: Vec<String>,
}

impl Report {
    pub(crate) fn runs(&self) -> impl Iterator<Item = &StoredRun> {
        runs_of(&self.groups)
    }

    /// The configurations that claims are made about, strongest first.
    pub fn ranked(&self) -> impl Iterator<Item = &Group> {
        self.ranking.iter().map(|&group| &self.groups[group])
    }

    /// Those that tune, if there are any. Until there are others, they are also the `groups`.
    pub(crate) fn tuning_groups(&self) -> Option<&[Group]> {
        let mut both = [&self.tuning[..], &self.groups].into_iter();
        both.find(|groups| groups.first().is_some_and(Group::is_tuning))
    }

    pub(crate) fn tuned_keys(&self) -> Vec<String> {
        unique(
            self.records
                .iter()
                .flat_map(|it| it.tuned.clone())
                .collect(),
        )
    }

    /// Those of the claims, and then those that only tuned.
    pub(crate) fn listed_groups(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().chain(&self.tuning)
    }

    /// For each group, its place from 1.
    pub(crate) fn ranks(&self) -> Vec<usize> {
        let mut ranks = vec![0; self.groups.len()];
        for (rank, &group) in (1..).zip(&self.ranking) {
            ranks[group] = rank;
        }
        ranks
    }

    pub(crate) fn labels(&self, comparison: &Comparison) -> [&str; 2] {
        comparison.groups.map(|group| &*self.groups[group].label)
    }

    pub(crate) fn has_scores(&self) -> bool {
        self.groups
            .iter()
            .any(|group| group.has_score(&self.metric))
    }

    /// Whether any run has a final score of its own, even if its configuration has none.
    pub(crate) fn has_measured_runs(&self) -> bool {
        let measured = |group: &Group| group.scores(&self.metric).measured.count();
        self.groups.iter().any(|group| measured(group) > 0)
    }

    /// Whether the runs met opponents, but none that they all met.
    pub(crate) fn has_no_common_opponent(&self) -> bool {
        let mut opponents = self.runs().flat_map(|run| &run.status.measures.opponents);
        let strengths = self.strengths();
        opponents.any(|opponent| opponent.final_games > 0)
            && strengths.iter().all(|metric| metric.opponent().is_none())
    }

    /// Whether the configurations had different head starts, which their games and times leave out.
    pub(crate) fn has_unequal_parents(&self) -> bool {
        varied_keys(&self.groups).contains(&"start_from".into())
    }

    /// Whether any has learnt its values against another player, and not in self-play.
    pub(crate) fn has_training_opponents(&self) -> bool {
        let has_one = |run: &StoredRun| run.config.learner.opponent() != Opponent::Itself;
        self.runs().any(has_one)
    }

    pub(crate) fn has_schedules(&self) -> bool {
        self.groups.iter().any(|group| group.schedule().is_some())
    }

    pub(crate) fn strengths(&self) -> Vec<Column> {
        Column::shared(&Vec::from_iter(self.runs()))
    }

    /// What the runs' rules have logged.
    pub(crate) fn logged(&self) -> Vec<Column> {
        let all = self.runs().flat_map(|run| Column::logged_in(&run.metrics));
        let by_name = grouped(all.map(|column| (column.name.clone(), column)).collect());
        by_name.iter().map(|(_, same)| same[0].clone()).collect()
    }

    pub(crate) fn measures(&self) -> Vec<Column> {
        [
            self.strengths(),
            Column::diagnostics().into(),
            self.logged(),
        ]
        .concat()
    }
}
