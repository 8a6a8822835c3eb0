//! The command line: each command parses, calls the library and prints.

mod backgammon;
mod experiments;
mod matches;
mod records;
mod terminal;

use std::process::ExitCode;
use std::sync::atomic::Ordering;

use clap::{Parser, Subcommand};
use tdlab_core::{Error, Result, fault};
use tdlab_net::fingerprints::{IS_TRUSTED, STAMPED_FILES};
use terminal::output::Output;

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
    Match(matches::command::Args),
    Tournament(matches::tournament::Args),
    Hint(backgammon::hint::Args),
    Analyse(backgammon::analyse::Args),
    Show(records::show::Args),
    Export(records::export::Args),
    #[cfg(feature = "viewer")]
    Library(records::library::Args),
    Stats(matches::stats::Args),
    Devices(experiments::devices::Args),
    Bench(experiments::bench::Args),
    Completions(terminal::completions::Args),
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
        terminal::output::say(format!(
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
            terminal::output::say(format!("error: {error}"));
            ExitCode::from(if matches!(error, Error::Input(_)) {
                2
            } else {
                1
            })
        }
    }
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
