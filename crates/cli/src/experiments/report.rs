//! `tdlab report`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tdlab_core::{Result, files};
use tdlab_experiment::PlanRecord;
use tdlab_report::{Report, ReportOptions};

use crate::terminal::output::{Output, say};
use crate::terminal::paths::runs_meant;
use crate::terminal::progress::watch_matches;

const LONGEST_NAME: usize = 60;

/// Compare the planned runs below some folders, finished or not, and draw their curves
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab report checkpoints/first-try --metric reference_error")]
pub struct Args {
    /// An experiment's folder under checkpoints/, or several
    #[arg(required = true, value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// Where the plots/ folder goes [default: beside the checkpoints/ folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Take in the runs that the experiment's latest plan does not ask for, and those of earlier
    /// code
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Report")]
pub struct ReportArgs {
    /// What to compare: points, win_rate, score, reference_error, a lab's own, or one opponent's,
    /// such as points/random [default: score in a game with draws; else points, or win_rate if a
    /// network ignores gammons]
    #[arg(long)]
    metric: Option<String>,
    /// The strength whose cost is tabled, such as 0.6 for 60% wins [default: one that every
    /// configuration reaches]
    #[arg(long, allow_negative_numbers = true)]
    target: Option<f64>,
    /// Plot the score against this setting, such as learner.lambda [default: chosen by itself for a
    /// sweep of two keys]
    #[arg(long, value_name = "KEY")]
    x: Option<String>,
    /// Draw a line for each value of this setting, and test whether the two interact
    #[arg(long, value_name = "KEY", requires = "x")]
    by: Option<String>,
    /// Compare with this configuration only, such as hidden=80
    #[arg(long, value_name = "LABEL")]
    baseline: Option<String>,
}

impl ReportArgs {
    pub fn options(&self) -> ReportOptions {
        ReportOptions {
            metric: self.metric.clone(),
            target: self.target,
            x: self.x.clone(),
            by: self.by.clone(),
            baseline: self.baseline.clone(),
            all: false,
        }
    }
}

pub fn say_where(plots: &Path) {
    let page = plots.join("report.html");
    say(format!("\nCurves and the full report: {}", page.display()));
}

impl Args {
    pub fn execute(mut self, output: Output) -> Result<()> {
        for folder in &mut self.folders {
            *folder = runs_meant(folder)?;
        }
        let mut options = self.report.options();
        options.all = self.all;
        let report = Report::new(&self.folders, &options, &watch_matches())?;
        let plots = self.plots_folder(&report);
        report.save(&plots)?;
        output.print(|| report.json(), || report.text())?;
        say_where(&plots);
        Ok(())
    }

    /// `A/checkpoints/B` reports to `A/plots/B`. Anything else is named after its experiments, and
    /// never takes the place of one's own report.
    fn plots_folder(&self, report: &Report) -> PathBuf {
        let first = &self.folders[0];
        let mut above = first.ancestors().skip(1);
        let checkpoints = above.find(|folder| folder.ends_with("checkpoints"));
        let root = self.out.as_deref().or(checkpoints.and_then(Path::parent));
        let below = checkpoints.and_then(|above| first.strip_prefix(above).ok());
        let can_mirror = |path: &&Path| self.folders.len() == 1 && path.iter().all(|it| it != "..");
        let title = report.title.replace(" + ", "+");
        let title: String = title.chars().take(LONGEST_NAME).collect();
        let are_whole = self.folders.iter().all(|folder| PlanRecord::is_in(folder))
            && report.title.split(" + ").count() == self.folders.len();

        let mut plots = root.unwrap_or(Path::new("")).join("plots");
        match below.filter(can_mirror) {
            Some(mirrored) => plots.push(mirrored),
            None if are_whole => plots.push(title),
            None => plots.extend([title, format!("selection-{}", self.fingerprint())]),
        }
        plots.extend(self.all.then_some("all"));
        plots
    }

    /// The same for the same folders, however they are named.
    fn fingerprint(&self) -> String {
        let mut folders = BTreeSet::new();
        folders.extend(self.folders.iter().flat_map(|it| it.canonicalize()));
        files::fingerprint([format!("{folders:?}")])[..8].into()
    }
}
