//! `tdlab export`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::games::{Games, Job};
use super::output::{Output, say};
use super::which_game::WhichGame;
use crate::Result;
use crate::error::refuse;
use crate::game::{Playable, Transcript};
use crate::play::record;

/// Write games for other programs: backgammon as a .mat file, and chess as PGN
#[derive(clap::Args)]
#[command(
    after_help = "Example: tdlab export checkpoints/first-try/hidden=40/seed-1/games/0000012000-*.json --out games.mat"
)]
pub struct Args {
    /// Games that tdlab has saved
    #[arg(required = true, value_name = "GAME-FILE")]
    files: Vec<PathBuf>,
    /// The file to write; it must not exist yet
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    game: WhichGame,
}

impl Args {
    pub fn execute(self, games: &Games, output: Output) -> Result<()> {
        games.execute(&self.game.given(&self.files), Job::Export(&self), output)
    }

    pub fn execute_for<G: Playable>(&self, game: &G, output: Output) -> Result<()> {
        save(game, &load(game, &self.files)?, &self.out, output)
    }
}

/// The games of all the files, with a warning for each that stops early.
pub fn load<G: Playable>(game: &G, files: &[PathBuf]) -> Result<Vec<Transcript<G>>> {
    let mut games = Vec::new();
    for path in files {
        for (number, transcript) in (1..).zip(record::load(game, path)?) {
            if let Some(problem) = &transcript.problem {
                say(format!("warning: {}, game {number}: {problem}", path.display()));
            }
            games.push(transcript);
        }
    }
    Ok(games)
}

pub fn save<G: Playable>(game: &G, games: &[Transcript<G>], out: &Path, output: Output) -> Result<()> {
    if out.exists() {
        refuse!("{} already exists; choose another --out", out.display());
    }
    record::export(game, games, out)?;
    let (count, out) = (games.len(), out.display().to_string());
    output.print(|| json!({ "games": count, "saved": out }), || format!("Games saved in {out}: {count}"))
}
