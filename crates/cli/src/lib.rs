//! The command line: each command parses, calls the library and prints.
//!
//! Each folder has the commands on one subject.

mod backgammon;
mod experiments;
mod hint;
mod matches;
mod records;
mod serve;
mod terminal;

use std::process::ExitCode;
use std::sync::atomic::Ordering;

use clap::{CommandFactory, Parser, Subcommand};
use tdlab_core::{Error, Result, fault};
use tdlab_net::fingerprints::{IS_TRUSTED, STAMPED_FILES};
use terminal::output::{Output, say};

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
    /// Vouch that a lab's parts have not changed since an earlier tdlab stored these runs or
    /// checkpoints, and give them fingerprints
    #[arg(long, global = true, help_heading = "Earlier releases")]
    trust: bool,
    /// For the Python package: tell progress in numbers, and stop when standard input ends
    #[arg(long, hide = true)]
    driven: bool,
}

#[derive(Subcommand)]
enum Command {
    New(experiments::new::Args),
    Run(Box<experiments::run::Args>),
    Status(experiments::status::Args),
    Report(experiments::report::Args),
    Evaluate(experiments::evaluate::Args),
    #[cfg(feature = "viewer")]
    View(records::view::Args),
    /// Not in this build: it needs the Cargo feature `viewer`
    #[cfg(not(feature = "viewer"))]
    View {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true, hide = true)]
        _ignored: Vec<String>,
    },
    Match(matches::two_players::Args),
    Tournament(matches::tournament::Args),
    Hint(hint::command::Args),
    Analyse(backgammon::analyse::Args),
    Show(records::show::Args),
    Export(records::export::Args),
    #[cfg(feature = "viewer")]
    Library(records::library::Args),
    Stats(matches::stats::Args),
    Devices(experiments::devices::Args),
    Bench(experiments::bench::Args),
    Completions(terminal::completions::Args),
    /// Answer the Python package's questions about games and networks
    #[command(hide = true)]
    Serve,
}

/// Runs the command that the process was started with.
pub fn execute() -> Result<()> {
    let cli = Cli::parse();
    IS_TRUSTED.store(cli.trust, Ordering::Relaxed);
    let output = Output { json: cli.json };
    let requests = cli.driven.then(terminal::driven::follow_parent);
    let result = fault::catch(|| match cli.command {
        Command::New(args) => args.execute(output),
        Command::Completions(args) => args.execute(Cli::command(), output),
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
        Command::Serve => serve::session::answer_all(requests),
    });
    let files = STAMPED_FILES.load(Ordering::Relaxed);
    if files > 0 || cli.trust && result.is_ok() {
        say(format!(
            "Files that --trust has stamped with this program's fingerprints: {files}."
        ));
    }
    result
}

/// Prints the error, if there is one. Bad input gives 2, and any other failure 1.
pub fn exit_code(result: Result<()>) -> ExitCode {
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading, such as `head`, has all that they wanted.
        Err(Error::Write { cause, .. }) if cause.kind() == std::io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            say(format!("error: {error}"));
            let is_bad_input = matches!(error, Error::Input(_));
            ExitCode::from(if is_bad_input { 2 } else { 1 })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_commands_help_has_an_example() {
        for command in Cli::command().get_subcommands() {
            let name = command.get_name();
            if !command.is_hide_set() && (cfg!(feature = "viewer") || name != "view") {
                let help = command.get_after_help().unwrap().to_string();
                assert!(help.contains(&format!("tdlab {name}")));
            }
        }
    }
}
