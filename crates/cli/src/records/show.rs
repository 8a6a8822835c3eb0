//! `tdlab show`.

use std::path::PathBuf;

use serde_json::{Value, json};
use tdlab_any_game::{AnyTranscript, WrittenStep};
use tdlab_core::Result;
use tdlab_core::game::WrittenGame;
use tdlab_games::GameKind;

use crate::terminal::output::Output;
use crate::terminal::paths::game_files;
use crate::terminal::which_game::{WhichGame, with_game};

/// Print recorded games as text, with the board after every move
#[derive(clap::Args)]
#[command(after_help = "Example: tdlab show checkpoints/chess/default/seed-1 | less")]
pub struct Args {
    /// A game that tdlab has saved, a backgammon match file, a PGN file, or a run for its latest
    /// games
    #[arg(value_name = "GAME-FILE")]
    file: PathBuf,
    /// Draw only the last board
    #[arg(long)]
    brief: bool,
    #[command(flatten)]
    game: WhichGame,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let files = game_files(std::slice::from_ref(&self.file))?;
        with_game(&self.game.given(&files), |game| {
            let mut games = Vec::new();
            for file in &files {
                for transcript in game.load_games(file)? {
                    let source = (*file != self.file).then(|| file.display().to_string());
                    games.push(Shown { transcript, source });
                }
            }
            print(game, &games, self.brief, output)
        })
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
