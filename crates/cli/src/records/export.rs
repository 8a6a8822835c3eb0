//! `tdlab export`.

use std::path::{Path, PathBuf};

use serde_json::json;
use tdlab_any_game::AnyTranscript;
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_games::GameKind;

use crate::terminal::output::{Output, say};
use crate::terminal::paths::game_files;
use crate::terminal::which_game::{WhichGame, with_game};

/// Write games for other programs: backgammon as a .mat file, and chess as PGN
#[derive(clap::Args)]
#[command(
    after_help = "Example: tdlab export checkpoints/first-try/hidden=40/seed-1/games/0000012000-*.json --out games.mat"
)]
pub struct Args {
    /// Games that tdlab has saved, match files, PGN files, or runs for their latest games
    #[arg(required = true, value_name = "GAME-FILE")]
    files: Vec<PathBuf>,
    /// The file to write; it must not exist yet
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    game: WhichGame,
}

impl Args {
    pub fn execute(self, output: Output) -> Result<()> {
        let files = game_files(&self.files)?;
        with_game(&self.game.given(&files), |game| {
            let mut games = Vec::new();
            for path in &files {
                games.extend(load(game, path)?);
            }
            save(game, &games, &self.out, output)
        })
    }
}

/// The games of a file, with a warning for each that has a problem.
pub fn load(game: &GameKind, path: &Path) -> Result<Vec<Box<dyn AnyTranscript>>> {
    let games = game.load_games(path)?;
    for (number, transcript) in (1..).zip(&games) {
        if let Some(problem) = transcript.problem() {
            let mut which = format!("{}, game {number}", path.display());
            if transcript.is_unreadable() {
                which += " is left out";
            }
            say(format!("warning: {which}: {problem}"));
        }
    }
    Ok(games)
}

/// Games that could not be read at all are left out.
pub fn save(
    game: &GameKind,
    games: &[Box<dyn AnyTranscript>],
    out: &Path,
    output: Output,
) -> Result<()> {
    if out.exists() {
        refuse!("{} already exists; choose another --out", out.display());
    }

    let mut readable: Vec<_> = games.iter().map(|transcript| &**transcript).collect();
    readable.retain(|transcript| !transcript.is_unreadable());
    game.export(&readable, out)?;
    let (count, left_out) = (readable.len(), games.len() - readable.len());
    let out = out.display().to_string();
    let note = note_unless_none("left out as unreadable", left_out);
    output.print(
        || json!({ "games": count, "left_out": left_out, "saved": out }),
        || format!("Games saved in {out}: {count}{note}"),
    )
}

pub fn note_unless_none(what: &str, count: usize) -> String {
    match count {
        0 => String::new(),
        _ => format!("; {what}: {count}"),
    }
}
