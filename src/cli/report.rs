//! `tdlab report`.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use super::output::{Output, say};
use super::progress::watch_matches;
use crate::Result;
use crate::report::{Report, ReportOptions};

const LONGEST_NAME: usize = 60;

/// Compare the runs below some folders, finished or not, and draw their curves
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab report checkpoints/first-try --metric reference_error")]
pub struct Args {
    /// An experiment's folder under checkpoints/, or several
    #[arg(required = true, value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// Where the plots/ folder goes [default: beside the checkpoints/ folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    options: ReportOptions,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let report = Report::new(&self.folders, &self.options, &watch_matches(&AtomicBool::new(false)))?;
        let plots = self.plots_folder(&report);
        report.save(&plots)?;
        output.print(|| report.json(), || report.text())?;
        say(format!("\nCurves and the full report: {}", plots.join("report.html").display()));
        Ok(())
    }

    /// `A/checkpoints/B` reports to `A/plots/B`. Anything else is named after its experiments.
    fn plots_folder(&self, report: &Report) -> PathBuf {
        let first = &self.folders[0];
        let checkpoints = first.ancestors().skip(1).find(|folder| folder.ends_with("checkpoints"));
        let root = self.out.as_deref().or(checkpoints.and_then(Path::parent)).unwrap_or(Path::new(""));
        let mirrored =
            checkpoints.filter(|_| self.folders.len() == 1).and_then(|above| first.strip_prefix(above).ok());
        let mirrored = mirrored.filter(|below| below.iter().all(|part| part != ".."));
        let name: String = report.title.replace(" + ", "+").chars().take(LONGEST_NAME).collect();
        root.join("plots").join(mirrored.unwrap_or(Path::new(&name)))
    }
}
