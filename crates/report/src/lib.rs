//! From run folders to answers: comparisons, tables, plots and one HTML page.

mod answer;
mod by_setting;
mod caveats;
mod curve;
mod details;
mod equal_time;
mod evidence;
mod export;
mod group;
mod head_to_head;
mod html;
mod obstacles;
mod options;
mod plots;
mod sections;
mod selection;
mod table;
#[cfg(test)]
mod tests;
mod warnings;

use std::path::{Path, PathBuf};

use by_setting::BySetting;
use equal_time::EqualTime;
use evidence::Evidence;
pub use group::Group;
use head_to_head::HeadToHead;
use obstacles::Obstacles;
pub use options::ReportOptions;
use sections::Medium;
use selection::Scope;
pub use table::{Table, thousands, wrapped};
use tdlab_core::stats::{Bounds, Comparison, Rules};
use tdlab_core::{Result, files};
use tdlab_experiment::{Column, PlanRecord, Stage, StoredRun, litter_in, remove_litter};

/// Is told how many of how many head-to-head matches are over, and says whether to go on.
pub type Watcher<'a> = &'a dyn Fn(usize, usize) -> bool;

pub struct Report {
    pub title: String,
    metric: Column,
    target: Option<f64>,
    /// The configurations that claims are made about, in the order of their settings.
    groups: Vec<Group>,
    /// Their numbers, strongest first.
    ranking: Vec<usize>,
    /// Those that only picked the settings of `groups`.
    tuning: Vec<Group>,
    /// Those whose seeds were not fresh, or that tuning no longer picks.
    set_aside: Vec<Group>,
    /// Of the experiments that the runs belong to.
    records: Vec<PlanRecord>,
    rules: Rules,
    /// Why no pair has a verdict, if one reason holds for them all.
    no_verdict: Option<String>,
    obstacles: Obstacles,
    comparisons: Vec<Comparison>,
    equal_time: EqualTime,
    head_to_head: Option<HeadToHead>,
    by_setting: Option<BySetting>,
    /// Folders that could not be read.
    unreadable: Vec<String>,
    /// What was left out or is amiss, and what to do about it.
    warnings: Vec<String>,
}

impl Report {
    /// Reports on the planned runs below the folders, finished or not; or on all of them, if the
    /// options say so.
    pub fn new(folders: &[PathBuf], options: &ReportOptions, watcher: Watcher) -> Result<Self> {
        let mut evidence = Evidence::gather(
            folders,
            if options.all {
                &Scope::All
            } else {
                &Scope::Recorded
            },
        )?;
        let (metric, _) = Self::choose_metric(&evidence, options)?;
        evidence.drop_outdated_scores(&metric)?;
        let mut report = Self::from_evidence(evidence, options)?;
        report.play_head_to_head(watcher)?;
        Ok(report)
    }

    /// Reports on the runs that `tdlab run` has just checked and trained in an experiment's folder.
    pub fn of_plan(
        folder: &Path,
        plan: PlanRecord,
        options: &ReportOptions,
        watcher: Watcher,
    ) -> Result<Self> {
        let mut report = Self::from_evidence(
            Evidence::gather(&[folder.into()], &Scope::Plan(plan.into()))?,
            options,
        )?;
        report.play_head_to_head(watcher)?;
        Ok(report)
    }

    /// The one that stopped the experiment, unless another is asked for. Also gives its margin, if
    /// it has one.
    fn choose_metric(
        evidence: &Evidence,
        options: &ReportOptions,
    ) -> Result<(Column, Option<f64>)> {
        let until = evidence.records.iter().find_map(PlanRecord::until);
        let strengths = Column::shared(&evidence.claims.iter().collect::<Vec<_>>());
        let deciding = Column::choose(until.and_then(|until| until.metric.as_deref()), &strengths)
            .unwrap_or_else(|_| Column::first_of(&strengths));
        let metric = match &options.metric {
            Some(name) => Column::choose(Some(name), &strengths)?,
            None => deciding.clone(),
        };
        let margin = until
            .and_then(|until| until.margin)
            .filter(|_| metric == deciding);
        Ok((metric, margin))
    }

    fn from_evidence(mut evidence: Evidence, options: &ReportOptions) -> Result<Self> {
        let mut names: Vec<&str> = evidence
            .claims
            .iter()
            .map(|run| run.experiment.as_str())
            .collect();
        names.sort_unstable();
        names.dedup();
        let title = names.join(" + ");
        let (metric, margin) = Self::choose_metric(&evidence, options)?;
        options.check_target(&metric)?;
        evidence.keep_to_one_opponent(&metric);
        evidence.check_scored_once(&metric);
        evidence.state_games_of(&metric);

        let Evidence {
            claims,
            tuning,
            set_aside,
            records,
            unreadable,
            warnings,
            no_verdict,
            looks,
            ..
        } = evidence;
        let groups = Group::examined(claims)?;
        let is_only_tuning = groups[0].runs[0].status.stage == Stage::Tuning;
        let no_verdict = no_verdict
            .or(is_only_tuning.then(|| "these runs only tune, and claims need fresh seeds".into()));
        let obstacles = Obstacles::find(&groups, &metric, no_verdict.clone());
        let rules = Rules {
            sign: metric.sign(),
            bounds: metric.bounds(&groups[0].runs[0].config.game),
            looks: looks.max(1),
            margin,
            baseline: options.find_baseline(
                &groups
                    .iter()
                    .map(|group| (&*group.label, &group.settings))
                    .collect::<Vec<_>>(),
            )?,
        };
        let scores: Vec<_> = groups.iter().map(|group| group.scores(&metric)).collect();
        let mut report = Self {
            title,
            target: options.target,
            ranking: Group::ranking(&groups, &metric),
            tuning: Group::examined(tuning)?,
            set_aside: Group::examined(set_aside)?,
            records,
            comparisons: Comparison::all_unless(&scores, &rules, &|pair| obstacles.by_scores(pair)),
            equal_time: EqualTime::find(&groups, &metric, &rules, &obstacles),
            head_to_head: None,
            by_setting: None,
            rules,
            no_verdict,
            obstacles,
            groups,
            metric,
            unreadable,
            warnings,
        };
        report.by_setting = BySetting::new(&report, options)?;
        report.warnings.extend(report.find_warnings());
        Ok(report)
    }

    fn runs(&self) -> impl Iterator<Item = &StoredRun> {
        self.groups.iter().flat_map(|group| &group.runs)
    }

    fn bounds(&self, metric: &Column) -> Bounds {
        metric.bounds(&self.groups[0].runs[0].config.game)
    }

    /// The answer, the warnings and the tables behind them, for a terminal of 80 columns.
    pub fn text(&self) -> String {
        let mut parts = vec![wrapped(&self.answer())];
        parts.extend(self.findings().iter().map(|finding| wrapped(finding)));
        parts.extend(
            self.warnings
                .iter()
                .map(|warning| wrapped(&format!("Warning: {warning}"))),
        );
        let mut tables = self.main_tables(Medium::Terminal);
        tables.extend(self.unlabelled_differences(Medium::Terminal));
        parts.extend(tables.iter().map(Table::narrow));
        parts.push(wrapped(&format!(
            "Fixed settings: {}.",
            self.fixed_settings_in_brief()
        )));
        parts.extend(self.builds().iter().map(|build| wrapped(build)));
        parts.join("\n\n")
    }

    /// Writes the plots, the CSV files and `report.html`, and removes the plots that an earlier
    /// report had besides.
    pub fn save(&self, folder: &Path) -> Result<()> {
        remove_litter(&litter_in(folder));
        let figures = plots::figures(self);
        let mut drawings = Vec::new();
        for figure in &figures {
            let svg = figure.svg()?;
            if let Some(name) = figure.file_stem {
                files::save(&folder.join(format!("{name}.svg")), &svg)?;
                files::save(&folder.join(format!("{name}.png")), figure.png()?)?;
            }
            drawings.push(svg);
        }
        for stale in plots::FILE_STEMS
            .iter()
            .filter(|&&name| figures.iter().all(|figure| figure.file_stem != Some(name)))
        {
            files::remove(&folder.join(format!("{stale}.svg")))?;
            files::remove(&folder.join(format!("{stale}.png")))?;
        }
        self.save_csv(folder)?;
        files::save(&folder.join("report.html"), html::page(self, &drawings))
    }
}

pub use plots::png;
