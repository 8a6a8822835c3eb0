//! `tdlab evaluate`.

use std::path::PathBuf;

use serde_json::json;
use tdlab_core::error::refuse;
use tdlab_core::stop::thread_pool;
use tdlab_core::{Error, Result, stop};
use tdlab_experiment::rescoring::{Request, evaluate};
use tdlab_experiment::{
    Column, MAX_EVALUATION_GAMES, Quantity, Stage, State, StoredRun, game_of, load_runs,
};
use tdlab_games::GameKind;
use tdlab_play::names;
use tdlab_report::{Table, thousands};

use super::signals::stop_on_signals;
use crate::terminal::arguments;
use crate::terminal::output::{Output, say};
use crate::terminal::paths::runs_meant;
use crate::terminal::progress::counting_bar;
use crate::terminal::which_game::with_game;

/// Score stored checkpoints against an opponent, and add that to their runs
#[derive(clap::Args)]
#[command(
    after_help = "Example: tdlab evaluate checkpoints/first-try --opponent champion --games 2000"
)]
pub struct Args {
    /// The folder of a run, a configuration or an experiment, or several
    #[arg(required = true, value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// Who is played, as for `match`
    #[arg(long, value_name = "PLAYER")]
    opponent: String,
    /// Games at each checkpoint [default: as many as the run's own evaluation]
    #[arg(long, value_name = "N", value_parser = arguments::count)]
    games: Option<u64>,
    /// Score only each run's last checkpoint
    #[arg(long)]
    last: bool,
    /// Threads [default: all cores]
    #[arg(long, short, value_name = "N", value_parser = arguments::jobs)]
    jobs: Option<usize>,
}

impl Args {
    pub fn execute(mut self, output: Output) -> Result<()> {
        for folder in &mut self.folders {
            *folder = runs_meant(folder)?;
        }
        if self.games > Some(MAX_EVALUATION_GAMES) {
            refuse!("--games may be up to {}", thousands(MAX_EVALUATION_GAMES));
        }
        let (runs, unreadable) = load_runs(&self.folders)?;
        if !unreadable.is_empty() {
            refuse!("{}", unreadable.join("\n"));
        }
        with_game(game_of(&runs)?, |game| {
            self.execute_for(game, &runs, output)
        })
    }

    fn execute_for(&self, game: &GameKind, runs: &[StoredRun], output: Output) -> Result<()> {
        let opponent = self.opponent.trim();
        game.player(opponent)?;
        if let Some(note) = names::note_if_unfinished(opponent) {
            say(note);
        }
        let request = Request {
            opponent,
            games: self.games,
            is_last_only: self.last,
        };
        stop_on_signals()?;
        let pool = thread_pool(self.jobs.unwrap_or_else(arguments::cores))?;
        let bar = counting_bar(runs.len() as u64, "runs");
        let mut scored = Vec::new();
        let mut failures = Vec::new();
        for run in runs.iter().take_while(|_| !stop::is_requested()) {
            // A published tuning keeps no checkpoints, and no claim needs it scored.
            if run.status.stage == Stage::Final || !run.folder.checkpoints()?.is_empty() {
                match pool.install(|| evaluate(game, &run.folder, &request)) {
                    Ok(run) => scored.push(run),
                    Err(error) => failures.push(format!("\n  {error}")),
                }
            }
            bar.inc(1);
        }
        drop(bar);
        stop::check()?;
        let mut shared = Column::shared(&Vec::from_iter(&scored)).into_iter();
        let metric = shared.find(|metric| metric.opponent() == Some(opponent));
        let metric = metric.unwrap_or_else(|| Quantity::Points.against(opponent));
        if output.json || !scored.is_empty() || failures.is_empty() {
            print(&scored, opponent, &metric, output)?;
        }
        if failures.is_empty() {
            return Ok(());
        }
        let (count, all, reasons) = (failures.len(), runs.len(), failures.concat());
        let problem = format!("{count} of {all} runs could not be scored:{reasons}");
        Err(Error::Failed(problem))
    }
}

fn print(runs: &[StoredRun], opponent: &str, metric: &Column, output: Output) -> Result<()> {
    let curve = |run: &StoredRun| run.metrics.curve("games", &metric.name);
    let describe = |run: &StoredRun| {
        // The checkpoints of a run that diverged are from before that, and none is its result.
        let has_diverged = run.status.state == State::Diverged;
        let score = metric.score(run).filter(|_| !has_diverged);
        let point = |(games, score): (f64, f64)| json!({ "games": games as u64, "score": score });
        let checkpoints: Vec<_> = curve(run).into_iter().map(point).collect();
        let folder = run.folder.path.to_string_lossy();
        json!({ "dir": folder, "seed": run.seed, "score": score, "checkpoints": checkpoints })
    };
    let row = |run: &StoredRun| {
        let newest = curve(run).pop();
        vec![
            run.folder.path.display().to_string(),
            curve(run).len().to_string(),
            newest.map_or(String::new(), |(games, _)| thousands(games as u64)),
            match run.status.state {
                State::Diverged => "diverged".into(),
                _ => newest.map_or(String::new(), |(_, score)| metric.show(score)),
            },
        ]
    };
    let name = &metric.name;
    let hint = format!("To compare the runs by it, give `tdlab report` the option --metric {name}");
    let header = ["Folder", "Scored", "Newest", "Score"];
    let table = Table::new(metric.title(), &header, runs.iter().map(row)).note(hint);
    let runs: Vec<_> = runs.iter().map(describe).collect();
    let json = json!({ "opponent": opponent, "metric": name, "runs": runs });
    output.print(|| json, || table.narrow())
}
