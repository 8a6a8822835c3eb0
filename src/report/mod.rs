//! From run folders to answers: comparisons, tables, plots and one HTML page.

mod comparison;
mod curve;
mod export;
mod group;
mod html;
mod plots;
mod sections;
mod table;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use group::{Group, load_runs};
pub use table::{Table, thousands};

use crate::error::refuse;
use crate::experiment::{Metric, Stage, StoredRun};
use crate::{Result, files};
use comparison::Comparison;

/// What to judge by.
#[derive(clap::Args, Default, Clone)]
#[command(next_help_heading = "Report")]
pub struct ReportOptions {
    /// What to compare: points, win_rate, reference_error, or one opponent's, such as points/random
    /// [default: points, or win_rate if a network ignores gammons]
    #[arg(long)]
    pub metric: Option<String>,
    /// The strength whose cost is tabled, such as 0.6 for 60% wins [default: one that every configuration reaches]
    #[arg(long, allow_negative_numbers = true)]
    pub target: Option<f64>,
}

impl ReportOptions {
    pub fn check(&self, metric: &Metric) -> Result<()> {
        let possible = if metric.is_share() { 0.0..=1.0 } else { f64::MIN..=f64::MAX };
        if let Some(target) = self.target.filter(|target| !possible.contains(target)) {
            refuse!("--target {target} is not a possible {}; write 60% wins as 0.6", metric.name);
        }
        Ok(())
    }
}

pub struct Report {
    pub title: String,
    metric: Metric,
    target: Option<f64>,
    /// The configurations that claims are made about.
    groups: Vec<Group>,
    /// Those that only picked the settings of `groups`.
    tuning: Vec<Group>,
    comparisons: Vec<Comparison>,
    /// Folders that could not be read.
    unreadable: Vec<String>,
}

impl Report {
    /// Reports on every run below the folders, finished or not.
    pub fn new(folders: &[PathBuf], options: &ReportOptions) -> Result<Self> {
        let (runs, unreadable) = load_runs(folders)?;
        if let Some(other) = runs.iter().find(|run| run.config.game != runs[0].config.game) {
            refuse!(
                "these are runs of both {} and {}; name the folders of one game",
                runs[0].config.game,
                other.config.game
            );
        }
        Self::from_runs(runs, unreadable, options)
    }

    fn from_runs(runs: Vec<StoredRun>, unreadable: Vec<String>, options: &ReportOptions) -> Result<Self> {
        let mut names: Vec<&str> = runs.iter().map(|run| run.experiment.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        let title = names.join(" + ");
        let metric = Metric::choose(
            options.metric.as_deref(),
            &runs.iter().map(|run| &run.config).collect::<Vec<_>>(),
        )?;
        options.check(&metric)?;
        let (mut tuning, mut finals): (Vec<_>, Vec<_>) =
            runs.into_iter().partition(|run| run.status.stage == Stage::Tuning);
        if finals.is_empty() {
            std::mem::swap(&mut tuning, &mut finals);
        }
        let groups = Group::all(finals);
        let scores: Vec<_> = groups.iter().map(|group| group.final_scores(&metric)).collect();
        let comparisons = Comparison::all(&scores, &metric);
        Ok(Self {
            title,
            metric,
            target: options.target,
            groups,
            tuning: Group::all(tuning),
            comparisons,
            unreadable,
        })
    }

    /// The tables that answer the question, for a terminal.
    pub fn text(&self) -> String {
        self.headline_tables().iter().map(Table::to_string).collect::<Vec<_>>().join("\n\n")
    }

    /// Writes the plots, the CSV files and `report.html`.
    pub fn save(&self, folder: &Path) -> Result<()> {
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
        self.save_csv(folder)?;
        files::save(&folder.join("report.html"), html::page(self, &drawings))
    }

    /// The groups' numbers, strongest first.
    fn ranking(&self) -> Vec<usize> {
        let strength = |&group: &usize| {
            self.groups[group].latest(&self.metric).map_or(f64::MIN, |score| self.metric.sign() * score)
        };
        let mut order: Vec<usize> = (0..self.groups.len()).collect();
        order.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        order
    }
}
