//! `tdlab report`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use tdlab_core::error::refuse;
use tdlab_core::{Error, Result, files, stop};
use tdlab_experiment::PlanRecord;
use tdlab_experiment::overview::Overview;
use tdlab_report::{PAGE, PAPER, Report, ReportOptions, waiting_page};

use super::following::Follower;
use super::signals::stop_on_signals;
use crate::terminal::driven::is_driven;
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
    /// Keep the page up to date until no run is left to train, as on a cluster, and then report
    #[arg(long, conflicts_with = "all")]
    watch: bool,
    /// Print all that the Python package makes a study of, in place of writing the report
    #[arg(long, hide = true)]
    data: bool,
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
    /// Also write figures for a paper's column, as SVG and PDF, and tables as LaTeX
    #[arg(long)]
    paper: bool,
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
            paper: self.paper,
        }
    }
}

pub fn say_where(plots: &Path) {
    if is_driven() {
        return;
    }
    let page = plots.join(PAGE);
    say(format!("\nCurves and the full report: {}", page.display()));
    let paper = plots.join(PAPER);
    if paper.is_dir() {
        say(format!("For a paper: {}", paper.display()));
    }
}

impl Args {
    pub fn execute(mut self, output: Output) -> Result<()> {
        for folder in &mut self.folders {
            *folder = runs_meant(folder)?;
        }
        let mut options = self.report.options();
        options.all = self.all;
        let metric = options.metric.as_deref();
        let _follower = self.watch.then(|| self.follow(metric)).transpose()?;
        if stop::is_requested() {
            return Ok(());
        }
        let report = Report::new(&self.folders, &options, &watch_matches())?;
        if self.data {
            let data = report.data(&self.folders[0])?;
            return output.print(|| data, || report.text());
        }
        let plots = self.plots_folder(&report.title);
        report.save(&plots)?;
        output.print(|| report.json(), || report.text())?;
        say_where(&plots);
        Ok(())
    }

    /// Returns once nothing more will be trained, or a stop is requested.
    fn follow<'a>(&self, metric: Option<&'a str>) -> Result<Follower<'a>> {
        stop_on_signals()?;
        let [folder] = &self.folders[..] else {
            refuse!("--watch follows one experiment, so name one folder");
        };
        let title = Report::so_far(&self.folders, None).map(|report| report.title);
        let has_begun = title.is_ok();
        let name = title.unwrap_or(
            folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
        );
        let plots = self.plots_folder(&name);
        let page = plots.join(PAGE);
        let mut follower = Follower::new(folder, &plots, metric);
        follower.say_where();
        while !Overview::read(folder)?.is_over() {
            match follower.refresh() {
                Ok(()) => {}
                // A cluster's queue may be long.
                Err(Error::Input(_)) if !has_begun && !follower.has_written => {
                    files::save(&page, waiting_page(&name, follower.pause))?
                }
                Err(error) => say(format!("warning: the page was not refreshed: {error}")),
            }
            let clock = Instant::now();
            while clock.elapsed() < follower.pause {
                if stop::is_requested() {
                    return Ok(follower);
                }
                std::thread::sleep(stop::POLL);
            }
        }
        Ok(follower)
    }

    /// `A/checkpoints/B` reports to `A/plots/B`. Anything else is named after its experiments, and
    /// never takes the place of one's own report.
    fn plots_folder(&self, experiments: &str) -> PathBuf {
        let first = &self.folders[0];
        let mut above = first.ancestors().skip(1);
        let checkpoints = above.find(|folder| folder.ends_with("checkpoints"));
        let root = self.out.as_deref().or(checkpoints.and_then(Path::parent));
        let below = checkpoints.and_then(|above| first.strip_prefix(above).ok());
        let can_mirror = |path: &&Path| self.folders.len() == 1 && path.iter().all(|it| it != "..");
        let title = experiments.replace(" + ", "+");
        let title: String = title.chars().take(LONGEST_NAME).collect();
        let are_whole = self.folders.iter().all(|folder| PlanRecord::is_in(folder))
            && experiments.split(" + ").count() == self.folders.len();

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
