//! `tdlab show`.

use std::path::PathBuf;

use serde_json::{Value, json};
use tdlab_any_game::{AnyTranscript, WrittenStep};
use tdlab_core::Result;
use tdlab_core::game::WrittenGame;
use tdlab_experiment::RunFolder;
use tdlab_games::GameKind;
use tdlab_report::games_of;

use super::page::Page;
use crate::terminal::output::Output;
use crate::terminal::paths::{game_files, runs_meant};
use crate::terminal::which_game::{WhichGame, with_game};

/// Print games as text, or write a page on which to step through them
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab show checkpoints/chess/default/seed-1 --out games.html")]
pub struct Args {
    /// A game that tdlab has saved, a backgammon match file, a PGN file, a folder of those, a run
    /// or a checkpoint
    #[arg(value_name = "GAME-FILE")]
    file: PathBuf,
    /// Draw only the last board
    #[arg(long)]
    brief: bool,
    /// Write a page with drawn boards and a network's opinion of each move; it needs no display
    #[arg(
        long,
        visible_alias = "html",
        value_name = "FILE.html",
        conflicts_with = "brief"
    )]
    out: Option<PathBuf>,
    /// Who judges the page's games [default: the checkpoint that played them, or else champion]
    #[arg(long, value_name = "P", requires = "out")]
    player: Option<String>,
    #[command(flatten)]
    game: WhichGame,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let files = self.sources()?;
        with_game(&self.game.given(&files), |game| {
            if let Some(out) = &self.out {
                let (named, judge) = (&*self.file, self.player.as_deref());
                return Page { named, judge, out }.write(game, &files, output);
            }
            let mut games = Vec::new();
            for file in &files {
                for transcript in games_of(game, file)? {
                    let source = (*file != self.file).then(|| file.display().to_string());
                    games.push(Shown { transcript, source });
                }
            }
            print(game, &games, self.brief, output)
        })
    }

    /// Files of games and, where none were recorded, the checkpoints that are to play one. The page
    /// of one run has all its checkpoints, newest first.
    fn sources(&self) -> Result<Vec<PathBuf>> {
        let recorded = game_files(std::slice::from_ref(&self.file));
        if self.file.is_file() && RunFolder::is_checkpoint(&self.file) {
            return Ok(recorded.unwrap_or(vec![self.file.clone()]));
        }
        let meant = runs_meant(&self.file)?;
        let is_whole_run = self.out.is_some() && RunFolder::new(meant.clone()).has_run()?;
        if recorded.is_ok() && !is_whole_run {
            return recorded;
        }
        let mut sources = Vec::new();
        for run in RunFolder::find_all(&meant).into_iter().flatten() {
            let wanted = if is_whole_run { usize::MAX } else { 1 };
            for games in run.checkpoints()?.into_iter().rev().take(wanted) {
                let records = run.records(games);
                sources.extend(records.is_empty().then(|| run.checkpoint_path(games)));
                sources.extend(records);
            }
        }
        if sources.is_empty() {
            recorded
        } else {
            Ok(sources)
        }
    }
}

pub struct Shown {
    pub transcript: Box<dyn AnyTranscript>,
    /// Its file, if the user did not name that.
    pub source: Option<String>,
}

pub fn print(game: &GameKind, games: &[Shown], is_brief: bool, output: Output) -> Result<()> {
    if output.json {
        let games: Value = games.iter().map(Shown::json).collect();
        let json = Value::from_iter([("game", game.facts.name.into()), ("games", games)]);
        return output.print(|| json, String::new);
    }
    // One at a time, since a large file's boards would fill the memory.
    for (at, shown) in games.iter().enumerate() {
        let gap = if at > 0 { "\n" } else { "" };
        let text = shown.text(game.facts.sides, is_brief);
        output.print(Value::default, || format!("{gap}{text}"))?;
    }
    Ok(())
}

impl Shown {
    fn written(&self) -> WrittenGame {
        let mut written = self.transcript.written();
        if let Some(file) = &self.source {
            written.notes.tags.push(("File".into(), file.clone()));
        }
        written
    }

    fn json(&self) -> Value {
        let game = self.written();
        json!({
            "players": game.details.players, "event": game.details.event,
            "place": game.details.place, "date": game.details.date, "tags": game.notes.tags,
            "start": game.notes.start, "moves": game.moves, "problem": game.notes.problem,
            "board": self.transcript.last_board(), "outcome": self.transcript.outcome(),
            "result": self.transcript.result(), "points": game.points,
        })
    }

    fn heading(&self, sides: [&str; 2]) -> Vec<String> {
        let WrittenGame { details, notes, .. } = self.written();
        let mut fields: Vec<(&str, &String)> = sides.into_iter().zip(&details.players).collect();
        let occasion = [
            ("Event", &details.event),
            ("Place", &details.place),
            ("Date", &details.date),
        ];
        fields.extend(occasion.into_iter().filter(|(_, text)| !text.is_empty()));
        for (name, value) in &notes.tags {
            fields.push((name, value));
        }
        fields.extend(notes.start.iter().map(|start| ("Start", start)));
        // No name may pass for another line.
        let line = |(name, value)| format!("{name}: {value}").replace('\n', " ");
        fields.into_iter().map(line).collect()
    }

    fn text(&self, sides: [&str; 2], is_brief: bool) -> String {
        let mut lines = self.heading(sides);
        lines.push(String::new());
        let (mut turn, mut events) = (0, String::new());
        for WrittenStep { mover, text, board } in self.transcript.steps(!is_brief) {
            let Some(side) = mover else {
                events += &format!("({text}) ");
                continue;
            };
            turn += 1;
            lines.push(format!("{turn}. {}: {events}{text}", sides[side.index()]));
            events.clear();
            lines.extend(board.map(|board| board + "\n"));
        }
        if is_brief {
            lines.push(format!("\n{}\n", self.transcript.last_board()));
        }
        if let Some(problem) = self.transcript.problem() {
            lines.push(format!("Problem: {problem}"));
        }
        lines.push(format!("Result: {}", self.transcript.verdict()));
        lines.join("\n")
    }
}
