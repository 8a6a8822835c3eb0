//! Making a report: from folders to runs, and from runs to verdicts.

use std::path::{Path, PathBuf};

use tdlab_core::Result;
use tdlab_core::stats::{Comparison, Rules};
use tdlab_experiment::PlanRecord;

use crate::options::ReportOptions;
use crate::report::Report;
use crate::runs::evidence::{Criterion, Evidence};
use crate::runs::group::Group;
use crate::runs::planning::{Planning, give_looks};
use crate::runs::selection::Scope;
use crate::sorting::unique;
use crate::verdicts::by_setting::{Axes, BySetting};
use crate::verdicts::equal_time::EqualTime;
use crate::verdicts::head_to_head::{HeadToHead, Watcher};
use crate::verdicts::obstacles::Obstacles;

impl Report {
    /// Reports on the planned runs below the folders, finished or not; or on all of them, if the
    /// options say so.
    pub fn new(folders: &[PathBuf], options: &ReportOptions, watcher: Watcher) -> Result<Self> {
        let scope = if options.all {
            Scope::All
        } else {
            Scope::Recorded
        };
        let mut evidence = Evidence::gather(folders, &scope)?;
        let criterion = evidence.criterion(options.metric.as_deref())?;
        evidence.drop_outdated_scores(&criterion.metric)?;
        Self::judge(evidence, criterion, options, watcher)
    }

    /// Reports on the runs that `tdlab run` has just checked and trained in an experiment's folder.
    pub fn of_plan(
        folder: &Path,
        plan: PlanRecord,
        options: &ReportOptions,
        watcher: Watcher,
    ) -> Result<Self> {
        let evidence = Evidence::gather(&[folder.into()], &Scope::Plan(plan.into()))?;
        let criterion = evidence.criterion(options.metric.as_deref())?;
        Self::judge(evidence, criterion, options, watcher)
    }

    /// Reports on an experiment that has more to train. It gives no verdict and plays no match,
    /// since either would be a look at the scores that the plan has not counted.
    pub fn so_far(folders: &[PathBuf], metric: Option<&str>) -> Result<Self> {
        let mut evidence = Evidence::gather(folders, &Scope::UnderWay)?;
        evidence.is_under_way = true;
        evidence.no_verdict = Some("the experiment has not finished".into());
        // A run that is being written can look damaged for a moment.
        evidence.warnings.clear();
        // The runs that have the metric may be yet to begin.
        let criterion = evidence.criterion(metric).or(evidence.criterion(None))?;
        Self::judge(evidence, criterion, &ReportOptions::default(), &|_, _| true)
    }

    pub(crate) fn judge(
        mut evidence: Evidence,
        Criterion { metric, margin }: Criterion,
        options: &ReportOptions,
        watcher: Watcher,
    ) -> Result<Self> {
        options.check_target(&metric)?;
        evidence.keep_to_one_opponent(&metric);
        evidence.check_scored_once(&metric);
        evidence.state_games_of(&metric);
        let experiments = evidence.claims.iter().map(|run| run.experiment.clone());
        let title = unique(experiments.collect()).join(" + ");

        let planning = &evidence.planning;
        let mut groups = Group::examined(evidence.claims, planning)?;
        let mut tuning = Group::examined(evidence.tuning, planning)?;
        give_looks([&mut groups, &mut tuning], &evidence.records);
        let mut no_verdict = evidence.no_verdict;
        if groups[0].is_tuning() {
            no_verdict.get_or_insert("these runs only tune, and claims need fresh seeds".into());
        }
        let obstacles = Obstacles::find(&groups, &metric, no_verdict.clone());
        let labelled = groups.iter().map(|group| (&*group.label, &group.settings));
        let rules = Rules {
            sign: metric.sign(),
            bounds: groups[0].bounds(&metric),
            looks: evidence.looks.max(1),
            margin,
            baseline: options.find_baseline(&Vec::from_iter(labelled))?,
        };
        let set_aside = Group::examined(evidence.set_aside, &Planning::default())?;
        let by_setting = Axes::choose(&groups, &tuning, &evidence.records, options)?.map(|axes| {
            let plotted = if axes.is_of_tuning { &tuning } else { &groups };
            BySetting::new(axes, plotted, &metric, rules.looks, no_verdict.clone())
        });
        let scores: Vec<_> = groups.iter().map(|group| group.scores(&metric)).collect();
        let mut head_to_head = None;
        if !evidence.is_under_way {
            head_to_head = HeadToHead::play(&groups, &metric, &rules, &obstacles, watcher)?;
        }
        let mut report = Self {
            title,
            is_for_a_paper: options.paper,
            target: options.target,
            ranking: Group::ranking(&groups, &metric),
            comparisons: Comparison::all_unless(&scores, &rules, &|pair| obstacles.by_scores(pair)),
            equal_time: EqualTime::find(&groups, &metric, &rules, &obstacles),
            head_to_head,
            awaited: planning.awaited_beside(&groups),
            is_under_way: evidence.is_under_way,
            by_setting,
            rules,
            no_verdict,
            groups,
            tuning,
            set_aside,
            metric,
            records: evidence.records,
            unreadable: evidence.unreadable,
            warnings: evidence.warnings,
        };
        report.warnings.extend(report.find_warnings());
        Ok(report)
    }
}
