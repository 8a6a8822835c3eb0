//! The command line: each command parses, calls the library and prints.

mod advice;
mod analyse;
mod analysis_report;
mod bench;
mod completions;
mod devices;
mod evaluate;
mod export;

mod hint;
mod indices;

#[cfg(feature = "viewer")]
mod library;
mod match_of_seeds;
mod match_warnings;
mod matches;
mod new;
mod output;
mod paths;
mod placement;
mod progress;
mod refusals;
mod report;
mod run;
mod show;
mod signals;
mod slurm;
mod stats;
mod status;
mod tournament;
mod unit;
#[cfg(feature = "viewer")]
mod view;
mod which_game;

use std::process::ExitCode;
use std::sync::atomic::Ordering;

use clap::{Parser, Subcommand};
use output::Output;
use tdlab_core::{Error, Result, fault};
use tdlab_net::fingerprints::{IS_TRUSTED, STAMPED_FILES};

/// Learn games by TD(λ) self-play, and find out which settings learn best
#[derive(Parser)]
#[command(
    name = "tdlab",
    version,
    after_help = "Start with: tdlab new, and then tdlab run experiment.toml"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
    /// Vouch that a lab's parts have not changed since an earlier tdlab stored these runs or checkpoints, and give them fingerprints
    #[arg(long, global = true, help_heading = "Earlier releases")]
    trust: bool,
}

#[derive(Subcommand)]
enum Command {
    New(new::Args),
    Run(Box<run::Args>),
    Status(status::Args),
    Report(report::Args),
    Evaluate(evaluate::Args),
    #[cfg(feature = "viewer")]
    View(view::Args),
    /// Not in this build: it needs the Cargo feature `viewer`
    #[cfg(not(feature = "viewer"))]
    View {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true, hide = true)]
        _ignored: Vec<String>,
    },
    Match(matches::Args),
    Tournament(tournament::Args),
    Hint(hint::Args),
    Analyse(analyse::Args),
    Show(show::Args),
    Export(export::Args),
    #[cfg(feature = "viewer")]
    Library(library::Args),
    Stats(stats::Args),
    Devices(devices::Args),
    Bench(bench::Args),
    Completions(completions::Args),
}

pub fn execute() -> Result<()> {
    let Cli {
        command,
        json,
        trust,
    } = Cli::parse();
    IS_TRUSTED.store(trust, Ordering::Relaxed);
    let output = Output { json };
    let result = fault::catch(|| match command {
        Command::New(args) => args.execute(output),
        Command::Completions(args) => args.execute(output),
        Command::Run(args) => args.execute(output),
        Command::Status(args) => args.execute(output),
        Command::Report(args) => args.execute(output),
        Command::Evaluate(args) => args.execute(output),
        #[cfg(feature = "viewer")]
        Command::View(args) => args.execute(output),
        #[cfg(not(feature = "viewer"))]
        Command::View { .. } => Err(Error::Input(
            "this build has no viewer: build with `--features viewer`".into(),
        )),
        Command::Match(args) => args.execute(output),
        Command::Tournament(args) => args.execute(output),
        Command::Hint(args) => args.execute(output),
        Command::Analyse(args) => args.execute(output),
        Command::Show(args) => args.execute(output),
        #[cfg(feature = "viewer")]
        Command::Library(args) => args.execute(output),
        Command::Stats(args) => args.execute(output),
        Command::Export(args) => args.execute(output),
        Command::Bench(args) => args.execute(output),
        Command::Devices(args) => args.execute(output),
    });
    let files = STAMPED_FILES.load(Ordering::Relaxed);
    if files > 0 || trust && result.is_ok() {
        output::say(format!(
            "Files that --trust has stamped with this program's fingerprints: {files}."
        ));
    }
    result
}

pub fn exit_code(result: Result<()>) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading, such as `head`, has all that they wanted.
        Err(Error::Write { cause, .. }) if cause.kind() == std::io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            output::say(format!("error: {error}"));
            ExitCode::from(if matches!(error, Error::Input(_)) {
                2
            } else {
                1
            })
        }
    }
}

/// Reads a count as people type it: `10000`, `10_000`, `10,000` or `1e4`.
fn count(text: &str) -> Result<u64, String> {
    const MOST: f64 = 1e10;
    let has_groups = text.split(',').skip(1).all(|group| group.len() == 3);
    match text.trim().replace(['_', ','], "").parse::<f64>() {
        Ok(number) if has_groups && number.fract() == 0.0 && (1.0..=MOST).contains(&number) => {
            Ok(number as u64)
        }
        _ => Err(format!("expected a whole number from 1 to {MOST:e}")),
    }
}

fn match_length(text: &str) -> Result<u8, String> {
    const MOST: u8 = tdlab_games::backgammon::Terms::LONGEST_JUDGED_MATCH;
    let length = text
        .trim()
        .parse()
        .ok()
        .filter(|length| (1..=MOST).contains(length));
    length.ok_or_else(|| format!("expected from 1 to {MOST} points"))
}

fn seconds(text: &str) -> Result<f32, String> {
    let seconds = text
        .trim()
        .parse()
        .ok()
        .filter(|seconds| (0.05..=600.0).contains(seconds));
    seconds.ok_or_else(|| "expected seconds from 0.05 to 600".into())
}

fn jobs(text: &str) -> Result<usize, String> {
    let jobs = text
        .trim()
        .parse()
        .ok()
        .filter(|jobs| (1..=1024).contains(jobs));
    jobs.ok_or_else(|| "expected from 1 to 1024 threads".into())
}

/// What the user calls this program, which in a lab is not `tdlab`.
fn program_name() -> String {
    let path = std::path::PathBuf::from(std::env::args_os().next().unwrap_or("tdlab".into()));
    path.file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_commands_help_has_an_example() {
        let cli = super::Cli::command();
        let commands = cli
            .get_subcommands()
            .filter(|command| cfg!(feature = "viewer") || command.get_name() != "view");
        for command in commands {
            assert!(
                command
                    .get_after_help()
                    .unwrap()
                    .to_string()
                    .contains(&format!("tdlab {}", command.get_name()))
            );
        }
    }
}
