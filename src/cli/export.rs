//! `tdlab export`.

use std::path::{Path, PathBuf};

use serde_json::json;
use tdlab_core::Result;
use tdlab_core::error::refuse;
use tdlab_core::game::{Playable, Transcript};
use tdlab_play::record;

use super::games::{Games, Job};
use super::output::{Output, say};
use super::paths::game_files;
use super::which_game::WhichGame;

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
    pub fn execute(mut self, games: &Games, output: Output) -> Result<()> {
        self.files = game_files(&self.files)?;
        games.execute(&self.game.given(&self.files), Job::Export(&self), output)
    }

    pub fn execute_for<G: Playable>(&self, game: &G, output: Output) -> Result<()> {
        let games: Vec<_> = self
            .files
            .iter()
            .map(|path| load(game, path))
            .collect::<Result<_>>()?;
        save(game, &games.concat(), &self.out, output)
    }
}

/// The games of a file, with a warning for each that has a problem.
pub fn load<G: Playable>(game: &G, path: &Path) -> Result<Vec<Transcript<G>>> {
    let games = record::load(game, path)?;
    for (number, transcript) in (1..).zip(&games) {
        if let Some(problem) = &transcript.problem {
            let fate = if transcript.is_unreadable() {
                " is left out"
            } else {
                ""
            };
            say(format!(
                "warning: {}, game {number}{fate}: {problem}",
                path.display()
            ));
        }
    }
    Ok(games)
}

/// Games that could not be read at all are left out.
pub fn save<G: Playable>(
    game: &G,
    games: &[Transcript<G>],
    out: &Path,
    output: Output,
) -> Result<()> {
    if out.exists() {
        refuse!("{} already exists; choose another --out", out.display());
    }
    let readable: Vec<_> = games
        .iter()
        .filter(|transcript| !transcript.is_unreadable())
        .cloned()
        .collect();
    record::export(game, &readable, out)?;
    let (count, left_out) = (readable.len(), games.len() - readable.len());
    let out = out.display().to_string();
    output.print(
        || json!({ "games": count, "left_out": left_out, "saved": out }),
        || {
            format!(
                "Games saved in {out}: {count}{}",
                note_on_left_out(left_out)
            )
        },
    )
}

pub fn note_on_left_out(count: usize) -> String {
    if count == 0 {
        String::new()
    } else {
        format!("; left out as unreadable: {count}")
    }
}
